"""Runs shards in this process and, when many are due, in one child process beside it."""

import os
import signal
import threading
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Future, ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import ExitStack
from functools import lru_cache
from multiprocessing import get_context, parent_process
from pathlib import Path

from core_runtime.evaluation.eval_context import EvalContext, Scope
from core_runtime.evaluation.executors.executor import Executor, ShardResult, run_shard
from core_runtime.evaluation.lanes import LANES
from core_runtime.evaluation.reuse.shard_cache import lane_code
from core_runtime.evaluation.shards import WRITTEN, Lane, shards_of
from core_runtime.packs.families import KNOWLEDGE
from core_runtime.release_format.release import open_release

# Fewer shards than this are done before a child has started.
_SHARDS_FOR_A_CHILD = 8
_Key = tuple[EvalContext, str, str]
_Address = tuple[Path, Scope, int]


class TwoCoreExecutor(Executor):
    """This process takes shards from the front, and the child from the back, until they meet.

    The child only saves time. This process runs any shard that the child fails on, or would run with other code.
    A `lasting` one keeps its child from run to run, until this process ends.
    """

    def __init__(self, *, lasting: bool = False) -> None:
        self._lasting, self._threads = lasting, ExitStack()
        self._offered: dict[_Key, Future[ShardResult | None]] = {}
        self._child: ProcessPoolExecutor | None = None

    def expect(self, due: Iterable[tuple[Lane, Iterable[str]]], context: EvalContext) -> None:
        tasks: dict[_Key, Lane] = {}
        worth_a_child = 0
        for lane, names in due:
            shards, waiting = shards_of(lane, context), [one.name for one in lane.invariants if one.waits]
            for name in names:
                if (key := (context, lane.name, name)) in self._offered:
                    continue
                if name in waiting:
                    self._offered[key] = self._thread().submit(run_shard, lane, shards[name], context)
                # The child loads no plug-in and no case file.
                elif name != WRITTEN and not any(one.is_plugin for one in lane.invariants):
                    tasks[key] = lane
                    # The self-tests, which need no knowledge, are the long shards.
                    worth_a_child += self._lasting or KNOWLEDGE not in shards[name].needs
        if worth_a_child >= _SHARDS_FOR_A_CHILD and context.scope != "smoke" and _cores() > 1:
            self._offer_to_child(tasks, context)

    def run(self, lane: Lane, names: Sequence[str], context: EvalContext) -> Iterator[ShardResult]:
        self.expect([(lane, names)], context)
        shards = shards_of(lane, context)
        for name in names:
            offered = self._offered.pop((context, lane.name, name), None)
            taken = offered and not offered.cancel() and not offered.exception() and offered.result()
            yield taken or run_shard(lane, shards[name], context)

    def close(self) -> None:
        self._offered = {}
        self._threads.close()
        if self._child and not self._lasting:
            self._child.shutdown()
            self._child = None

    def _thread(self) -> ThreadPoolExecutor:
        thread = ThreadPoolExecutor(1)
        self._threads.callback(thread.shutdown, cancel_futures=True)
        return thread

    def _offer_to_child(self, tasks: Mapping[_Key, Lane], context: EvalContext) -> None:
        """A thread hands the child one shard at a time, so that all the others can still be taken back."""
        # Spawned and not forked, because this process has threads.
        self._child = child = self._child or ProcessPoolExecutor(1, get_context("spawn"), _end_with_parent)
        feeder = self._thread()
        # No shard is handed over until the child is ready, so that this process never waits for it to start.
        feeder.submit(lambda: child.submit(_open, _address(context)).result())
        self._offered |= {key: feeder.submit(_hand_over, child, tasks[key], key) for key in reversed(list(tasks))}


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
        if parent := parent_process():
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
