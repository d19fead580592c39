"""Sentences that take something back: "Rex is no longer a dog", "Rex does not bark any more"."""

import re

from core_runtime.assistant.english.lexicon import AUXILIARIES
from core_runtime.assistant.english.verbs import base_of
from core_runtime.text.negation import is_denied

_NO_LONGER = re.compile(r"(?<!\S)(?P<before>\S+)\s+no\s+longer\s+(?P<after>\w+)", re.IGNORECASE)
_ANY_MORE = re.compile(r",? (?:any\s*more|any\s+longer|after\s+all)$", re.IGNORECASE)
_CONDITION = re.compile(r"\b(?:if|unless|when|whenever|who|whoever|which|that|and|or|but)\b", re.IGNORECASE)


def as_denial(sentence: str) -> str | None:
    """The plain denial that one clause of this kind amounts to, or None if the sentence is not one."""
    sentence = " ".join(sentence.split())
    if said := _NO_LONGER.search(sentence):
        before, after = said["before"], said["after"]
        if before.lower() in AUXILIARIES or before.endswith(("'s", "’s")):
            denied = f"{before} not {after}"
        elif after in ("is", "are", "am"):
            denied = f"{before} {after} not"
        else:
            denied = f"{before} {'do' if base_of(after) == after else 'does'} not {base_of(after)}"
        denial = sentence[: said.start()] + denied + sentence[said.end() :]
    elif (ending := _ANY_MORE.search(sentence)) and is_denied(sentence):
        denial = sentence[: ending.start()]
    else:
        return None
    return None if _CONDITION.search(denial) else denial
