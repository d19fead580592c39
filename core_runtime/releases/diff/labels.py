"""Where each labelled question goes, before and after. No I/O."""

from collections import Counter
from dataclasses import dataclass

from core_runtime.evaluation.label_cases import label_cases
from core_runtime.evaluation.ways import WAYS, Way, destination, way_of
from core_runtime.releases.diff.asker import Asker
from core_runtime.releases.sides import Side


@dataclass(frozen=True, slots=True)
class MovedQuestion:
    """`before` and `after` are the ids of the rows shown first, as the answer or as an offer."""

    prompt: str
    labelled: str | None
    before: str | None
    after: str | None
    was: Way
    now: Way


@dataclass(frozen=True, slots=True)
class LabelChanges:
    """`ways` is how many more labels go each way than before, and leaves out the ways that are as they were."""

    moved: tuple[MovedQuestion, ...]
    ways: dict[Way, int]


def label_changes(after: Side, asker: Asker) -> LabelChanges:
    """The later side's labels judge both sides. Those that are newly wrong come first."""
    moved, ways = [], Counter[Way]()
    for case in label_cases(after.context):
        old, new = asker.answers(case) or (None, None)
        if case.label and old and new:
            was, now = way_of(case.label, old), way_of(case.label, new)
            ways.update({was: -1, now: 1} if was != now else {})
            if destination(old) != destination(new):
                labelled = next(iter(case.label.rows), None)
                moved.append(MovedQuestion(case.prompt, labelled, destination(old), destination(new), was, now))
    moved.sort(key=lambda one: (one.now != "wrong", one.now != "missed"))
    return LabelChanges(tuple(moved), {way: ways[way] for way in WAYS if ways[way]})
