"""The history of runs as bars, measured in per cent of a plot so that it fits any screen."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from core_runtime.evaluation.outcomes import ORIGIN_NAMES, Tally
from core_runtime.warehouse.tables import OUTCOMES, TableRow

_FEWEST_SLOTS = 12


@dataclass(frozen=True, slots=True)
class Bar:
    x: float
    y: float
    width: float
    height: float
    kind: str
    label: str


@dataclass(frozen=True, slots=True)
class Plot:
    title: str
    top: str
    kinds: tuple[str, ...]
    bars: list[Bar]


def origin_tally(lanes: Sequence[TableRow], origin: str) -> Tally:
    """The outcomes of one origin in some rows of `lane_summaries`."""
    return Tally(*(sum(lane[f"{origin}_{outcome}"] for lane in lanes) for outcome in OUTCOMES))


def plots(runs: Sequence[TableRow]) -> list[Plot]:
    """Of the runs that passed a lane or failed. A cancelled run's counts are partial, and a promotion has none."""
    runs = [run for run in runs if run["passed"] is False or (run["passed"] and run["lanes"])]
    if not runs:
        return []

    def count(origin: str, run: TableRow, kind: str) -> float:
        return sum(lane[f"{origin}_{kind}"] for lane in run["lanes"])

    def bound(run: TableRow, _: str) -> float:
        tally = origin_tally(run["lanes"], "written")
        return tally.wrong_upper_95 if tally.total else 0

    people, *others = (
        _plot(name.capitalize(), runs, OUTCOMES, partial(count, origin), "{:,.0f}")
        for origin, name in ORIGIN_NAMES.items()
    )
    return [
        people,
        _plot("Wrong rate on people's questions, 95% upper bound", runs, ("bound",), bound, "{:.2%}"),
        *others,
    ]


def _plot(
    title: str, runs: Sequence[TableRow], kinds: tuple[str, ...], measure: Callable[[TableRow, str], float], form: str
) -> Plot:
    values = [[measure(run, kind) for kind in kinds] for run in runs]
    top = max(map(sum, values), default=0) or 1
    slot = 100 / max(len(runs), _FEWEST_SLOTS)
    bars = []
    for at, (run, stack) in enumerate(zip(runs, values, strict=True)):
        y = 100.0
        for kind, value in zip(kinds, stack, strict=True):
            if value:
                y -= (height := 100 * value / top)
                label = f"{run['recorded_at']:%Y-%m-%d %H:%M}: {form.format(value)} {kind}"
                bars.append(Bar(slot * (at + 0.15), y, slot * 0.7, height, kind, label))
    return Plot(title, form.format(top), kinds, bars)
