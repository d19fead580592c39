"""Dealing words to one argument, so that none is used for two things."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from random import Random
from typing import TypeVar

from core_runtime.evaluation.arguments import phrases, vocabulary
from core_runtime.evaluation.arguments.phrases import Event, Property, WordedClause
from core_runtime.evaluation.arguments.quantifiers import General

Claim = WordedClause | General
DrawnArgument = tuple[list[Claim], Claim]
"""Premises and a conclusion."""
_Deniable = TypeVar("_Deniable", Event, Property)


@dataclass(frozen=True, slots=True)
class Cast:
    """The words that a band draws on. `lead_nouns`, if any, supplies the first noun only."""

    events: Sequence[str] = vocabulary.PRESENT_EVENTS
    individuals: Sequence[str] = vocabulary.NAMES
    adjectives: Sequence[str] = vocabulary.PERSON_ADJECTIVES
    nouns: Sequence[str] = vocabulary.ROLES
    lead_nouns: Sequence[str] = ()
    contracted: bool = False


class Draw:
    """Remembers what it has dealt, so that a distractor can touch the argument."""

    def __init__(self, rng: Random, cast: Cast) -> None:
        self.rng = rng
        self.cast = cast
        self.dealt_events: list[Event] = []
        self.dealt_individuals: list[str] = []
        self.dealt_nouns: list[Property] = []
        self._used: set[str] = set()

    def fresh(self, pool: Sequence[str]) -> str:
        word = self.rng.choice([word for word in pool if word not in self._used])
        self._used.add(word)
        return word

    def signed(self, item: _Deniable, denied: float = 0.5) -> _Deniable:
        return ~item if self.rng.random() < denied else item

    def event(self, denied: float = 0.0) -> Event:
        self.dealt_events.append(phrases.event(self.fresh(self.cast.events), self.cast.contracted))
        return self.signed(self.dealt_events[-1], denied)

    def events(self, count: int, denied: float = 0.0) -> list[Event]:
        return [self.event(denied) for _ in range(count)]

    def individual(self) -> str:
        self.dealt_individuals.append(self.fresh(self.cast.individuals))
        return self.dealt_individuals[-1]

    def adjective(self) -> Property:
        return self._voiced(phrases.adjective(self.fresh(self.cast.adjectives)))

    def adjectives(self, count: int) -> list[Property]:
        return [self.adjective() for _ in range(count)]

    def noun(self) -> Property:
        pool = self.cast.nouns if self.dealt_nouns else self.cast.lead_nouns or self.cast.nouns
        self.dealt_nouns.append(self._voiced(phrases.noun(self.fresh(pool))))
        return self.dealt_nouns[-1]

    def nouns(self, count: int) -> list[Property]:
        nouns = [self.noun() for _ in range(count)]
        self.rng.shuffle(nouns)
        return nouns

    def action(self, verbs: Sequence[str], target: str) -> Property:
        return self._voiced(phrases.action(self.fresh(verbs), target))

    def _voiced(self, said: Property) -> Property:
        return replace(said, contracted=True) if self.cast.contracted else said
