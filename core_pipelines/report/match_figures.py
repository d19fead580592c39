"""For each pack with labels: how coverage trades against wrong matches, and which rows are taken for each other."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from core_runtime.assistant.knowledge.labels import LABELS
from core_runtime.evaluation.derived_cases import spread
from core_runtime.evaluation.label_cases import label_cases
from core_runtime.evaluation.ways import WAYS, Way, way_of
from core_runtime.packs.families import KNOWLEDGE
from core_runtime.ratification.match_licence import PlayedLabel, label_trials
from core_runtime.releases.sides import Side

_POINTS, _EXAMPLES = 100, 3


@dataclass(frozen=True, slots=True)
class CurvePoint:
    """At one threshold: the share of the counted labels that match, and the share of those that are wrong."""

    coverage: float
    wrong: float


@dataclass(frozen=True, slots=True)
class Confusion:
    """Two rows, or a row and None for "no answer", and the labels of one whose closest row is the other."""

    rows: tuple[str | None, str | None]
    count: int
    examples: list[str]


@dataclass(frozen=True, slots=True)
class MatchFigures:
    """`top` is the wrong rate at the top of the plot, and `chosen` is where the licence stands, if there is one."""

    pack_id: str
    licence: str
    ways: dict[Way, int]
    max_wrong: float
    top: float
    curve: Sequence[CurvePoint]
    chosen: CurvePoint | None
    confusions: list[Confusion]


def match_figures(side: Side) -> Iterator[MatchFigures]:
    ways = Counter(
        (case.label.pack_id, way_of(case.label, side.context.ask(case)))
        for case in label_cases(side.context)
        if case.label
    )
    for pack in (pack for pack in side.packs.of(KNOWLEDGE) if pack.content.get(LABELS)):
        played, threshold, max_wrong = list(label_trials(pack)), pack.match_threshold, pack.model.max_wrong
        curve = list(_curve(played))
        served = [one.trial.wrong for one in played if threshold is not None and one.trial.confidence > threshold]
        yield MatchFigures(
            pack.id,
            pack.match_summary,
            {way: ways[pack.id, way] for way in WAYS},
            max_wrong,
            min(max([2 * max_wrong, *(point.wrong for point in curve)]), 1),
            [*spread(curve, _POINTS), *curve[-1:]],
            CurvePoint(len(served) / len(played), sum(served) / len(served)) if served else None,
            _confusions(played),
        )


def _curve(played: Sequence[PlayedLabel]) -> Iterator[CurvePoint]:
    matched = wrong = 0
    surest_first = sorted((one.trial for one in played if one.trial.confidence > 0), reverse=True)
    for _, tied in groupby(surest_first, key=lambda trial: trial.confidence):
        for trial in tied:
            matched, wrong = matched + 1, wrong + trial.wrong
        yield CurvePoint(matched / len(played), wrong / matched)


def _confusions(played: Sequence[PlayedLabel]) -> list[Confusion]:
    prompts: dict[tuple[str | None, str | None], list[str]] = {}
    for label, best, trial in sorted(played, key=lambda one: -one.trial.confidence):
        if trial.wrong and best and best != label.answered_by:
            pair = (min(best, label.answered_by), max(best, label.answered_by)) if label.answered_by else (best, None)
            prompts.setdefault(pair, []).append(label.prompt)
    found = (Confusion(pair, len(own), own[:_EXAMPLES]) for pair, own in prompts.items())
    return sorted(found, key=lambda one: -one.count)
