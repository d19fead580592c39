"""Evaluates the live release each night, even when the working packs have moved away from it."""

from collections.abc import Callable

from core_runtime.errors import CoreError
from core_runtime.evaluation.executors.executor import Executor
from core_runtime.lifecycle.run import Run
from core_runtime.lifecycle.status import status
from core_runtime.lifecycle.steps import take_steps
from core_runtime.workspace.paths import Workspace


def run_live_nightly(
    workspace: Workspace,
    trigger: str,
    on_step: Callable[[str], None] = lambda step: None,
    executor: Executor | None = None,
) -> Run | None:
    """Call before a nightly run. Returns a nightly run of the live release, unless the coming one will be that."""
    found = status(workspace)
    if found.live in (None, found.candidate):
        return None
    with Run(workspace, trigger, scope="nightly", on_step=on_step, executor=executor) as run:
        try:
            run.adopt_live()
            take_steps(run, first="lanes", last="lanes")
        except CoreError as error:
            # The working packs may be the cure, so their run must still start.
            run.block("live release", str(error))
    return run
