"""The order of a run's steps. The commands and the nightly run follow it, and Dagster's graph is built from it."""

from collections.abc import Callable, Sequence
from typing import Literal

from core_runtime.errors import PackError
from core_runtime.lifecycle.run import Run
from core_runtime.packs.families import FAMILIES, SAFETY
from core_runtime.packs.loader import check_families
from core_runtime.packs.pack_set import PackSet

RunStep = Literal["ratify", "candidate", "lanes", "regressions", "promote"]
LaneChoice = Sequence[str] | None
"""The lanes to run. None is every lane."""


def _ratify(run: Run, _: LaneChoice) -> None:
    for family in FAMILIES.values():
        try:
            run.ratify(family)
        except PackError:
            # A malformed pack blocks the run, but must not hide the verdicts of the other families.
            if not any(one.family is family for one in run.malformed):
                raise
    check_families(run.workspace.packs)
    present = PackSet((one.pack for one in run.ratifications), str(run.workspace.packs))
    if not run.malformed and not present.has(SAFETY, str(SAFETY.null_pack)):
        present.get(SAFETY, str(SAFETY.null_pack))


def _lanes(run: Run, lanes: LaneChoice) -> None:
    names = run.lane_names() if lanes is None else lanes
    run.expect_lanes(names)
    for name in names:
        run.lane(name)


STEPS: dict[RunStep, Callable[[Run, LaneChoice], object]] = {
    "ratify": _ratify,
    "candidate": lambda run, _: run.eval_context(),
    "lanes": _lanes,
    "regressions": lambda run, _: run.check_regressions(),
    "promote": lambda run, _: run.promote(),
}


def take_steps(run: Run, *, first: RunStep = "ratify", last: RunStep, lanes: LaneChoice = None) -> None:
    """Take the steps from `first` to `last`. Each one runs to its end, and none starts once the run is blocked."""
    order = list(STEPS)
    for step in order[order.index(first) : order.index(last) + 1]:
        if run.passed:
            STEPS[step](run, lanes)
