"""The words that negate."""

from core_runtime.text.tokens import words_in

NEGATIONS = frozenset(("neither", "never", "no", "nor", "not"))
"""Those that do nothing else."""
DENIALS = NEGATIONS | {"nobody", "none", "nothing", "nowhere"}
"""Those that deny a whole clause."""
NEGATIVE_WORDS = DENIALS | {"non", "without"}
"""With those that deny one word or phrase."""


def is_denied(text: str) -> bool:
    return not DENIALS.isdisjoint(words_in(text))
