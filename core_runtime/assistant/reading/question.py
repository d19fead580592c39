"""Typed questions about terms."""

from dataclasses import dataclass
from enum import StrEnum
from operator import attrgetter
from typing import Literal

from core_runtime.assistant.english.terms import term_key
from core_runtime.assistant.knowledge.rows import Relation, Sense

_SENSES = attrgetter("senses")


class Intent(StrEnum):
    DEFINITION = "definition"
    RECALL = "recall"
    COMPARISON = "comparison"
    PROCEDURE = "procedure"
    CORRECTION = "correction"
    NARRATIVE = "narrative"
    EXAMPLE = "example"
    CAUSE = "cause"
    VERIFICATION = "verification"
    STATEMENT = "statement"
    DEDUCTION = "deduction"
    LOOKUP = "lookup"
    SMALL_TALK = "small_talk"
    UNKNOWN = "unknown"


DEFINING = (Intent.DEFINITION, Intent.RECALL)


@dataclass(frozen=True, slots=True)
class Term:
    """A stretch of the prompt that names something. It has no senses if the packs do not know it."""

    text: str
    span: tuple[int, int]
    senses: tuple[Sense, ...]
    counted: bool = False
    """Whether the prompt put "a" or "an" before it."""
    inferred: bool = False
    """Whether it is none of its senses' listed names, so that the answer must say what it was taken for."""


Wanted = Literal["meaning", "expansion", "subjects", "objects", "causes", "reason", "truth", "link"]


@dataclass(frozen=True, slots=True)
class Question:
    """What is asked about which terms. With two terms and a relation, it is about the claim that they make.

    `of_existence` is true of "Is there an X?", and `expects_yes` of "Isn't an X a Y?".
    """

    intent: Intent
    wanted: Wanted
    terms: tuple[Term, ...]
    relation: Relation | None = None
    negated: bool = False
    of_existence: bool = False
    expects_yes: bool = False

    @property
    def unknown(self) -> list[Term]:
        return [term for term in self.terms if not term.senses]

    @property
    def is_known(self) -> bool:
        """Whether the packs know every term."""
        return all(map(_SENSES, self.terms))

    @property
    def asks_about_one_topic(self) -> bool:
        """Whether it is like "What is X?" or "Tell me about X"."""
        return self.intent in (*DEFINING, Intent.NARRATIVE) and self.wanted == "meaning" and len(self.terms) == 1

    @property
    def senses(self) -> list[Sense]:
        return [sense for term in self.terms for sense in term.senses]

    def signature(self) -> list[object]:
        """The parts of the question that go into the trace hash. They do not depend on how it was phrased."""
        terms = [[sense.id for sense in term.senses] or term_key(term.text) for term in self.terms]
        return [str(self.intent), self.wanted, terms, self.relation and self.relation.wording, self.negated]
