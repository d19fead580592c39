"""Draws random words for one argument, without replacement, so that no word stands for two things."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from random import Random
from typing import TypeVar

from core_runtime.evaluation.arguments import phrases, vocabulary
from core_runtime.evaluation.arguments.phrases import Event, Property, WordedClause
from core_runtime.evaluation.arguments.quantifiers import QuantifiedClause

DrawnClaim = WordedClause | QuantifiedClause
DrawnArgument = tuple[list[DrawnClaim], DrawnClaim]
"""Premises and a conclusion."""
_Deniable = TypeVar("_Deniable", Event, Property)


@dataclass(frozen=True, slots=True)
class WordPools:
    """The words that a band draws on. `lead_nouns`, if any, supplies the first noun only."""

    events: Sequence[str] = vocabulary.PRESENT_EVENTS
    individuals: Sequence[str] = vocabulary.NAMES
    adjectives: Sequence[str] = vocabulary.PERSON_ADJECTIVES
    nouns: Sequence[str] = vocabulary.ROLES
    lead_nouns: Sequence[str] = ()
    contracted: bool = False


class Draw:
    """The random choices for one argument. It records what has been drawn, so that a distractor can reuse it."""

    def __init__(self, rng: Random, pools: WordPools) -> None:
        self.rng = rng
        self.pools = pools
        self.drawn_events: list[Event] = []
        self.drawn_individuals: list[str] = []
        self.drawn_nouns: list[Property] = []
        self._used: set[str] = set()

    def fresh(self, pool: Sequence[str]) -> str:
        word = self.rng.choice([word for word in pool if word not in self._used])
        self._used.add(word)
        return word

    def signed(self, item: _Deniable, denied: float = 0.5) -> _Deniable:
        """The item, negated with probability `denied`."""
        return ~item if self.rng.random() < denied else item

    def event(self, denied: float = 0.0) -> Event:
        self.drawn_events.append(phrases.event(self.fresh(self.pools.events), self.pools.contracted))
        return self.signed(self.drawn_events[-1], denied)

    def events(self, count: int, denied: float = 0.0) -> list[Event]:
        return [self.event(denied) for _ in range(count)]

    def individual(self) -> str:
        self.drawn_individuals.append(self.fresh(self.pools.individuals))
        return self.drawn_individuals[-1]

    def adjective(self) -> Property:
        return self._with_contractions(phrases.adjective(self.fresh(self.pools.adjectives)))

    def adjectives(self, count: int) -> list[Property]:
        return [self.adjective() for _ in range(count)]

    def noun(self) -> Property:
        pool = self.pools.nouns if self.drawn_nouns else self.pools.lead_nouns or self.pools.nouns
        self.drawn_nouns.append(self._with_contractions(phrases.noun(self.fresh(pool))))
        return self.drawn_nouns[-1]

    def nouns(self, count: int) -> list[Property]:
        nouns = [self.noun() for _ in range(count)]
        self.rng.shuffle(nouns)
        return nouns

    def action(self, verbs: Sequence[str], target: str) -> Property:
        return self._with_contractions(phrases.action(self.fresh(verbs), target))

    def _with_contractions(self, said: Property) -> Property:
        return replace(said, contracted=True) if self.pools.contracted else said
