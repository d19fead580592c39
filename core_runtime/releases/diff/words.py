"""Marks the words that differ between two texts."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from typing import Literal

_TOKEN = re.compile(r"\w+|\s+|[^\w\s]")
# Matching can take quadratic time, so past this many tokens the commonest are not used as anchors.
_LONG = 1000


@dataclass(frozen=True, slots=True)
class MarkedWords:
    mark: Literal["same", "removed", "added"]
    text: str


def replaced(before: str, after: str) -> tuple[MarkedWords, ...]:
    """Each text whole, for two that share words only by chance."""
    return tuple(run for run in (MarkedWords("removed", before), MarkedWords("added", after)) if run.text)


def marked(before: str, after: str) -> tuple[MarkedWords, ...]:
    """Runs that spell `before` without the added ones, and `after` without the removed ones."""
    old, new = _TOKEN.findall(before), _TOKEN.findall(after)
    runs: list[MarkedWords] = []
    removed = added = ""
    steps = SequenceMatcher(None, old, new, autojunk=len(new) > _LONG).get_opcodes()
    for at, (step, start, end, new_start, new_end) in enumerate(steps):
        text = "".join(old[start:end])
        # A shared space or comma between two edits would only cut one phrase into pieces.
        if step == "equal" and (at in (0, len(steps) - 1) or any(map(str.isalnum, text))):
            runs += [MarkedWords("removed", removed), MarkedWords("added", added), MarkedWords("same", text)]
            removed = added = ""
        else:
            removed, added = removed + text, added + "".join(new[new_start:new_end])
    return tuple(run for run in (*runs, MarkedWords("removed", removed), MarkedWords("added", added)) if run.text)


def abridged(runs: Sequence[MarkedWords], kept: int) -> tuple[MarkedWords, ...]:
    """The runs with only `kept` unchanged words on each side of a change, and "…" for the rest. No change is cut."""
    shown = list(runs)
    for at, run in enumerate(runs):
        words = list(re.finditer(r"\S+", run.text)) if run.mark == "same" and len(runs) > 1 else []
        if len(words) > 2 * kept:
            start = run.text[: words[kept].start()] if at else ""
            end = run.text[words[-kept - 1].end() :] if at < len(runs) - 1 else ""
            shown[at] = MarkedWords("same", f"{start}…{end}")
    return tuple(shown)
