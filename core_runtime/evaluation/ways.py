"""How a labelled question was met."""

from typing import Literal

from core_runtime.evaluation.case import LabelGold
from core_runtime.evaluation.outcomes import LaneResult, Outcome
from core_runtime.targets.target import Answer

QUESTIONS = "questions"
Way = Literal["exact", "matched", "offered", "missed", "wrong", "declined"]
WAYS: dict[Way, Outcome] = {
    "exact": "correct",
    "matched": "correct",
    "offered": "refused",
    "missed": "refused",
    "wrong": "wrong",
    "declined": "correct",
}
"""The outcome that each way counts as. `declined` is for a question that the pack rightly leaves unanswered."""


def rows_served(answer: Answer) -> list[str]:
    """The packs' rows that were given as the answer. An undecided verdict answers nothing, whatever it cites."""
    return [] if answer.refused or answer.verdict == "unknown" else [row.id for row in answer.evidence if row.pack_id]


def destination(answer: Answer) -> str | None:
    """The row that a person is shown first."""
    return next(iter((*rows_served(answer), *answer.offers)), None)


def way_of(label: LabelGold, answer: Answer) -> Way:
    """A label with no answer speaks only for its own pack, so another pack may answer it."""
    served = rows_served(answer)
    if not label.rows:
        return "wrong" if any(row.startswith(f"{label.pack_id}:") for row in served) else "declined"
    if served:
        return "wrong" if set(served).isdisjoint(label.rows) else "matched" if answer.matched else "exact"
    return "missed" if set(answer.offers).isdisjoint(label.rows) else "offered"


def shortfall(label: LabelGold, answer: Answer, way: Way) -> str:
    """What was amiss, or nothing if the way counts as correct."""
    if WAYS[way] == "correct":
        return ""
    wanted = f"its label names {label.rows[0]}" if label.rows else "its label says that nothing answers"
    if way != "wrong":
        return f"{wanted}, which was {'only' if way == 'offered' else 'not'} offered"
    if answer.matched:
        return f"{wanted}, and it was matched to {destination(answer)}"
    return f"{wanted}, and {destination(answer)} answers it exactly. Correct the label, or the wording that it repeats"


def ways_of(lane: LaneResult) -> dict[Way, int]:
    """How many labels went each way. It is empty for a lane that played none."""
    counts = {way: lane.bands[way].total if way in lane.bands else 0 for way in WAYS}
    return counts if lane.lane == QUESTIONS and any(counts.values()) else {}
