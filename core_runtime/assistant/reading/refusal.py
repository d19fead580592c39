"""Refusals and their reasons. A refusal is returned as a value, and never raised."""

from dataclasses import dataclass
from enum import StrEnum

REPHRASE = "Restate it with plain “all”, “some”, “no”, “if”, “and”, “or” and “not”."
NO_QUANTITIES = "I do not model quantities other than all, some and none"


class RefusalReason(StrEnum):
    UNKNOWN_TERM = "unknown_term"
    UNREADABLE = "unreadable"
    AMBIGUOUS = "ambiguous"
    NO_EVIDENCE = "no_evidence"
    INCONSISTENT_PREMISES = "inconsistent_premises"
    TOO_LARGE = "too_large"
    SAFETY = "safety"
    ETHICS = "ethics"
    STYLE_UNSATISFIED = "style_unsatisfied"
    ILLEGAL_ARTICULATION = "illegal_articulation"


@dataclass(frozen=True, slots=True)
class Refusal:
    """Why there is no answer.

    `message` is the sentence that is served, and says what to do next. `text` is what blocked the answer, and `span`
    is where it stands in the prompt. `steps` holds what each step found.
    """

    reason: RefusalReason
    message: str
    text: str = ""
    span: tuple[int, int] | None = None
    suggestions: tuple[str, ...] = ()
    steps: tuple[str, ...] = ()
