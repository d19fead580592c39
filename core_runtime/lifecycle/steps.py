"""The order of a run's steps. The commands and the nightly run follow it, and Dagster's graph is built from it."""

from collections.abc import Callable, Collection, Sequence
from typing import Literal

from core_runtime.errors import CoreError, PackError
from core_runtime.evaluation.executors.executor import Executor
from core_runtime.lifecycle.run import Run
from core_runtime.lifecycle.status import status
from core_runtime.packs.families import FAMILIES, SAFETY, Family
from core_runtime.packs.loader import check_families
from core_runtime.packs.pack_set import PackSet
from core_runtime.workspace.paths import Workspace

RunStep = Literal["ratify", "candidate", "lanes", "regressions", "promote"]
LaneChoice = Sequence[str] | None
"""The lanes to run. None is every lane."""


def ratify_readable(run: Run, family: Family, only: Collection[str] | None = None) -> None:
    """A malformed pack blocks the run, but must not hide the verdicts of the other packs and families."""
    try:
        run.ratify(family, only)
    except PackError:
        if not any(one.family is family for one in run.malformed):
            raise


def _ratify(run: Run, _: LaneChoice) -> None:
    for family in FAMILIES.values():
        ratify_readable(run, family)
    check_families(run.workspace.packs)
    present = PackSet((one.pack for one in run.ratifications), str(run.workspace.packs))
    if not run.malformed and not present.has(SAFETY, str(SAFETY.null_pack)):
        present.get(SAFETY, str(SAFETY.null_pack))


STEPS: dict[RunStep, Callable[[Run, LaneChoice], object]] = {
    "ratify": _ratify,
    "candidate": lambda run, _: run.eval_context(),
    "lanes": lambda run, lanes: run.run_lanes(run.lane_names() if lanes is None else lanes),
    "regressions": lambda run, _: run.check_regressions(),
    "promote": lambda run, _: run.promote(),
}


def take_steps(run: Run, *, first: RunStep = "ratify", last: RunStep, lanes: LaneChoice = None) -> None:
    """Take the steps from `first` to `last`. Each one runs to its end, and none starts once the run is blocked."""
    order = list(STEPS)
    for step in order[order.index(first) : order.index(last) + 1]:
        if run.passed:
            STEPS[step](run, lanes)


def run_live_nightly(
    workspace: Workspace,
    trigger: str,
    on_step: Callable[[str], None] = lambda step: None,
    executor: Executor | None = None,
    run_id: str | None = None,
) -> Run | None:
    """Call before a nightly run. Evaluates the live release, if the working packs have moved away from it."""
    found = status(workspace)
    if found.live in (None, found.candidate):
        return None
    with Run(workspace, trigger, run_id, "nightly", on_step=on_step, executor=executor) as run:
        try:
            run.adopt_live()
            take_steps(run, first="lanes", last="lanes")
        except CoreError as error:
            # The working packs may be the cure, so their run must still start.
            run.block("live release", str(error))
    return run
