"""Runs shards in this process and, when many are due, in one child process beside it."""

import os
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

from core_runtime.evaluation.child_process import ChildError, ChildProcess
from core_runtime.evaluation.eval_context import EvalContext, Scope
from core_runtime.evaluation.executors.executor import ShardResult, run_shard, start_ahead
from core_runtime.evaluation.lanes import LANES
from core_runtime.evaluation.reuse.shard_cache import lane_code
from core_runtime.evaluation.shards import MADE, WRITTEN, Lane, Shard, shards_of
from core_runtime.release_format.release import open_release

# Fewer shards than this are usually done before a new child has imported the library.
_WORTH_A_CHILD = 8


@dataclass(eq=False, slots=True)
class _Task:
    """`result` is None if the child took the task and could not do it."""

    lane: Lane
    name: str
    shard: Shard
    context: EvalContext
    code: dict[str, str]
    result: "Future[ShardResult | None]" = field(default_factory=Future)

    @property
    def is_portable(self) -> bool:
        """The child loads no plug-in and no case file, and what has a head start has it in this process."""
        started = (one.name for one in self.lane.invariants if one.head_start)
        own_checks = any(one.key for one in self.lane.invariants)
        return not own_checks and self.name not in (WRITTEN, *started)


class TwoCoreExecutor:
    """This process takes lanes from the front of the queue and the child from the back, so they share little setup.

    The child only saves time. This process runs any shard that the child fails on, or would run with other code.
    With `keep_warm` the child outlives `close`, for the next run, until `shut_down`.
    """

    def __init__(self, *, keep_warm: bool = False) -> None:
        self._keep_warm = keep_warm
        self._tasks: dict[tuple[EvalContext, str, str], _Task] = {}
        self._child: ChildProcess | None = None
        self._lock = threading.Lock()
        self._queue: list[_Task] = []
        self._feeder: threading.Thread | None = None

    def expect(self, lane: Lane, names: Sequence[str], context: EvalContext) -> None:
        if not (new := [name for name in names if (context, lane.name, name) not in self._tasks]):
            return
        start_ahead(lane, new, context)
        shards, code = shards_of(lane, context), lane_code(lane)
        tasks = {(context, lane.name, name): _Task(lane, name, shards[name], context, code) for name in new}
        self._tasks |= tasks
        with self._lock:
            self._queue += tasks.values()
        self._start_feeding(context)

    def run(self, lane: Lane, names: Sequence[str], context: EvalContext) -> Iterator[ShardResult]:
        self.expect(lane, names, context)
        return (self._finished(self._tasks.pop((context, lane.name, name))) for name in names)

    def close(self) -> None:
        with self._lock:
            self._queue.clear()
            feeder = self._feeder
        abandoned, self._tasks = self._tasks, {}
        if self._child and (abandoned or not self._keep_warm):
            self._child.kill()
        if feeder:
            feeder.join()
        if self._child and (abandoned or not self._keep_warm or not self._child.is_alive):
            self._child.close()
            self._child = None

    def shut_down(self) -> None:
        self._keep_warm = False
        self.close()

    def _finished(self, task: _Task) -> ShardResult:
        """While the child has the task, this process gets on with later ones."""
        while not task.result.done() and (taken := self._take(task)):
            try:
                taken.result.set_result(run_shard(taken.lane, taken.shard, taken.context))
            except Exception as error:  # noqa: BLE001 - it is raised in its own lane's step
                taken.result.set_exception(error)
        return task.result.result() or run_shard(task.lane, task.shard, task.context)

    def _take(self, wanted: _Task) -> _Task | None:
        with self._lock:
            return self._queue.pop(self._queue.index(wanted) if wanted in self._queue else 0) if self._queue else None

    def _start_feeding(self, context: EvalContext) -> None:
        with self._lock:
            worth_it = self._keep_warm or (len(self._queue) >= _WORTH_A_CHILD and context.scope != "smoke")
            if self._child is None and worth_it and _cores() > 1:
                self._child = ChildProcess(__name__)
            if self._child and self._queue and not self._feeder:
                self._feeder = threading.Thread(target=self._feed, args=(self._child, context), daemon=True)
                self._feeder.start()

    def _feed(self, child: ChildProcess, context: EvalContext) -> None:
        # No task is taken until the child is ready, so that this process never waits for it to start.
        try:
            child.send(_open, *context.address)()
        except ChildError:
            child.kill()
        while task := self._take_for(child):
            result = None
            try:
                result = child.send(_run, task.context.address, task.lane.name, task.name, task.code)()
            except ChildError:
                continue
            finally:
                task.result.set_result(result)

    def _take_for(self, child: ChildProcess) -> _Task | None:
        """The next shard of the last lane. An uncut lane goes first: it may be long, and would hold up the end."""
        with self._lock:
            portable = [task for task in self._queue if task.is_portable] if child.is_alive else []
            if not portable:
                self._feeder = None
                return None
            uncut = [one for one in portable if one.name == MADE]
            task = (uncut or [one for one in portable if one.lane.name == portable[-1].lane.name])[0]
            self._queue.remove(task)
            return task


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@lru_cache(maxsize=2)
def _context(folder: Path, scope: Scope, seed: int) -> EvalContext:
    release = open_release(folder, expected=folder.name)
    return EvalContext(release.packs, release.settings, {}, folder, scope, seed)


def _open(folder: Path, scope: Scope, seed: int) -> None:
    _context(folder, scope, seed)


def _run(address: tuple[Path, Scope, int], lane_name: str, name: str, code: dict[str, str]) -> ShardResult | None:
    lane, context = LANES[lane_name], _context(*address)
    return run_shard(lane, shards_of(lane, context)[name], context) if lane_code(lane) == code else None
