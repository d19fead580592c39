"""The bookkeeping of a run: its hold on the workspace, the steps that it has taken, and why it is blocked."""

import secrets
import uuid
from collections.abc import Callable
from contextlib import ExitStack
from typing import Any, Self, TypeVar, cast

from core_runtime.errors import BlockedError, CoreError, InputError, PackError
from core_runtime.evaluation.eval_context import Scope
from core_runtime.evaluation.result_rows import store_run
from core_runtime.lifecycle.alerts import report_nightly
from core_runtime.packs.families import KNOWLEDGE
from core_runtime.releases.nightly import NO_VERDICT
from core_runtime.warehouse import tables
from core_runtime.warehouse.catalog import ensure_catalog
from core_runtime.warehouse.store import Stamp, TableStore
from core_runtime.workspace.atomic import recover
from core_runtime.workspace.lock import is_busy, locked
from core_runtime.workspace.paths import Workspace

T = TypeVar("T")


class RunRecord:
    """A context manager. Each step happens once, and gives the same result or error when it is asked for again.

    A failed gate or lane is a result, not an error: see `passed` and `reasons`. An interrupt cancels the run.
    `on_step` hears the name of each step as it starts.
    """

    def __init__(
        self, workspace: Workspace, trigger: str, run_id: str | None, scope: Scope, on_step: Callable[[str], None]
    ) -> None:
        self.workspace, self.trigger, self.scope = workspace, trigger, scope
        self.run_id = run_id or str(uuid.uuid4())
        self.seed = secrets.randbelow(2**31 - 1) + 1 if scope == "nightly" else 0
        self.digest: str | None = None
        self.cancelled = self.promoted = False
        self.errors: list[BaseException] = []
        self._on_step, self._store = on_step, TableStore(workspace)
        self._done: dict[str, Any] = {}
        self._blocks: dict[str, str] = {}

    def __enter__(self) -> Self:
        if is_busy(self.workspace):
            self._on_step("waiting for another run")
        with ExitStack() as held:
            held.enter_context(locked(self.workspace))
            self._started_at = tables.now()
            # A killed import can leave its pack displaced, and no step may take that for a deleted pack.
            recover(self.workspace.packs / KNOWLEDGE.name)
            ensure_catalog(self.workspace)
            self._store.generations.sweep()
            self._held = held.pop_all()
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        with self._held:
            # Raising is how a caller ends a run that is blocked already; that is no further reason.
            if error is not None and (self.passed or not isinstance(error, Exception)):
                self._fail("run", error)
            self._finish()
            blocks = {} if self.cancelled else self._blocks
            row = {"started_at": self._started_at, "trigger": self.trigger, "seed": self.seed}
            is_partial = self.scope == "nightly" and self.passed and not self._ran_every_lane()
            row["scope"] = "partial" if is_partial else self.scope
            verdict = {"passed": None if self.cancelled else self.passed, "promoted": self.promoted}
            store_run(self._store, self.stamp, blocks, **row, **verdict)
            if self.scope == "nightly":
                report_nightly(self.workspace, self.stamp, [one for one in blocks if blocks[one] not in NO_VERDICT])

    @property
    def stamp(self) -> Stamp:
        return Stamp(self.run_id, self.digest)

    @property
    def reasons(self) -> tuple[str, ...]:
        """Why the run is blocked, so far."""
        return tuple(self._blocks)

    @property
    def passed(self) -> bool:
        return not self._blocks and not self.cancelled

    @property
    def unusable_input(self) -> CoreError | None:
        """The mistakes in files or settings that the run met, as one error."""
        found = [
            one
            for one in self.errors
            if isinstance(one, InputError) or (isinstance(one, PackError) and not one.tampered)
        ]
        messages = list(dict.fromkeys(map(str, found)))
        return InputError("\n".join(messages)) if messages[1:] else found[0] if found else None

    def cancel(self) -> None:
        """End with no verdict: `runs.passed` is null, no reason is stored and no alert is sent."""
        self.cancelled = True

    def block(self, step: str, *reasons: str) -> None:
        for reason in reasons:
            self._blocks.setdefault(reason, step)

    def _ran_every_lane(self) -> bool:
        raise NotImplementedError

    def _finish(self) -> None:
        """Write the last rows of the steps, before the run's own."""

    def _once(self, step: str, work: Callable[[], T]) -> T:
        if step not in self._done:
            self._on_step(step)
            try:
                self._done[step] = work()
            except BaseException as error:
                self._done[step] = error
                self._fail(step, error)
                raise
        if isinstance(self._done[step], BaseException):
            raise self._done[step]
        return cast(T, self._done[step])

    def _fail(self, step: str, error: BaseException) -> None:
        self.errors.append(error)
        if not isinstance(error, Exception):
            self.cancel()
        elif isinstance(error, BlockedError) and error.reasons:
            self.block(step, *error.reasons)
        else:
            self.block(step, str(error) if isinstance(error, CoreError) else f"{step} stopped: {error!r}")
