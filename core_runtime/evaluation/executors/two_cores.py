"""Runs shards in this process and, when many are due, in one child process beside it."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future, ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import ExitStack
from functools import lru_cache
from pathlib import Path

from core_runtime.evaluation.eval_context import EvalContext, Scope
from core_runtime.evaluation.executors.executor import Executor, ShardResult, run_shard
from core_runtime.evaluation.lanes import LANES
from core_runtime.evaluation.reuse.shard_cache import lane_code
from core_runtime.evaluation.shards import WRITTEN, Lane, Shard, shards_of
from core_runtime.packs.families import KNOWLEDGE
from core_runtime.release_format.release import open_release

# The self-tests, which need no knowledge, are the long shards. Fewer than this are done before a child has started.
_SELF_TESTS_FOR_A_CHILD = 8
_Key = tuple[EvalContext, str, str]
_Address = tuple[Path, Scope, int]


class TwoCoreExecutor(Executor):
    """This process takes shards from the front, and the child from the back, until they meet.

    The child only saves time. This process runs any shard that the child fails on, or would run with other code.
    """

    def __init__(self) -> None:
        self._open = ExitStack()
        self._expected: dict[_Key, tuple[Lane, Shard]] = {}
        self._offered: dict[_Key, Future[ShardResult | None]] = {}
        self._child: tuple[ProcessPoolExecutor, ThreadPoolExecutor] | None = None

    def expect(self, lane: Lane, names: Iterable[str], context: EvalContext) -> None:
        shards, waiting = shards_of(lane, context), [one.name for one in lane.invariants if one.waits]
        for name in names:
            if (key := (context, lane.name, name)) in self._offered:
                continue
            if name in waiting:
                self._offered[key] = self._thread().submit(run_shard, lane, shards[name], context)
            # The child loads no plug-in and no case file.
            elif name != WRITTEN and not any(one.key for one in lane.invariants):
                self._expected[key] = lane, shards[name]

    def run(self, lane: Lane, names: Sequence[str], context: EvalContext) -> Iterator[ShardResult]:
        self.expect(lane, names, context)
        self._offer_to_child(context)
        shards = shards_of(lane, context)
        for name in names:
            offered = self._offered.pop((context, lane.name, name), None)
            taken = offered and not offered.cancel() and not offered.exception() and offered.result()
            yield taken or run_shard(lane, shards[name], context)

    def close(self) -> None:
        self._expected, self._offered, self._child = {}, {}, None
        self._open.close()

    def _thread(self) -> ThreadPoolExecutor:
        thread = ThreadPoolExecutor(1)
        self._open.callback(thread.shutdown, cancel_futures=True)
        return thread

    def _offer_to_child(self, context: EvalContext) -> None:
        """A thread hands the child one shard at a time, so that all the others can still be taken back."""
        tasks, self._expected = self._expected, {}
        self_tests = sum(KNOWLEDGE not in shard.needs for _, shard in tasks.values())
        if not self._child and self_tests >= _SELF_TESTS_FOR_A_CHILD and context.scope != "smoke" and _cores() > 1:
            # Spawned and not forked, because this process has threads.
            pool = ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), _end_with_parent)
            self._child = _, feeder = self._open.enter_context(pool), self._thread()
            # No shard is handed over until the child is ready, so that this process never waits for it to start.
            feeder.submit(lambda: pool.submit(_open, _address(context)).result())
        if self._child:
            pool, feeder = self._child
            self._offered |= {key: feeder.submit(_hand_over, pool, tasks[key][0], key) for key in reversed(tasks)}


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _address(context: EvalContext) -> _Address:
    return context.folder, context.scope, context.seed


def _hand_over(pool: ProcessPoolExecutor, lane: Lane, key: _Key) -> ShardResult | None:
    context, _, name = key
    return pool.submit(_run, _address(context), lane.name, name, lane_code(lane)).result()


def _end_with_parent() -> None:
    """Ctrl-C ends the child without a traceback, and so does the death of its parent."""

    def watch() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_DFL)
    threading.Thread(target=watch, daemon=True).start()


@lru_cache(maxsize=2)
def _context(folder: Path, scope: Scope, seed: int) -> EvalContext:
    return EvalContext.of(open_release(folder, expected=folder.name), scope, seed)


def _open(address: _Address) -> None:
    _context(*address)


def _run(address: _Address, lane_name: str, name: str, code: dict[str, str]) -> ShardResult | None:
    lane, context = LANES[lane_name], _context(*address)
    return run_shard(lane, shards_of(lane, context)[name], context) if lane_code(lane) == code else None
