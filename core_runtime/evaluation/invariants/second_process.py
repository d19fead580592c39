"""Replays probes in another process, under another hash seed and locale, and compares the bytes."""

import atexit
import os
import threading
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path

from core_runtime.evaluation.child_process import ChildError, ChildProcess
from core_runtime.evaluation.derived_cases import axis_probes
from core_runtime.evaluation.eval_context import EvalContext, Scope
from core_runtime.evaluation.grid import configs
from core_runtime.evaluation.invariant import HELD, Invariant, Observation
from core_runtime.evaluation.invariants.axes import FOUR_AXES
from core_runtime.release_format.release import open_release


def _transcript(context: EvalContext) -> list[list[str]]:
    """Every probe, each under three of the grid's mounts."""
    mounts, lines = configs(context, FOUR_AXES), []
    for at, probe in enumerate(axis_probes(context)):
        for turn in range(3):
            response = context.respond(replace(probe, config=mounts[(37 * at + 41 * turn) % len(mounts)]))
            lines.append([probe.prompt, response.surface, response.trace_hash, repr(response.alignment)])
    return lines


def _replay(folder: Path, scope: Scope) -> list[list[str]]:
    release = open_release(folder)
    return _transcript(EvalContext(release.packs, release.settings, {}, folder, scope))


class _SecondProcess:
    """Starting it costs far more than a replay, so one serves every run of this process."""

    def __init__(self) -> None:
        self._lock = threading.RLock()
        self._child: ChildProcess | None = None

    def start(self) -> ChildProcess:
        with self._lock:
            if not (self._child and self._child.is_alive):
                self.stop()
                hash_seed = "2" if os.environ.get("PYTHONHASHSEED") == "1" else "1"
                self._child = ChildProcess(__name__, {"PYTHONHASHSEED": hash_seed, "LC_ALL": "C"})
            return self._child

    def stop(self) -> None:
        if child := self._child:
            self._child = None
            child.close()

    def transcripts(self, context: EvalContext) -> tuple[list[list[str]], list[list[str]]]:
        """This process's and the other's, made at the same time."""
        with self._lock:
            try:
                other = self.start().send(_replay, context.folder, context.scope)
                return _transcript(context), other()
            except BaseException:
                # An unread reply would be taken for the next one.
                self.stop()
                raise


@cache
def _second_process_of(pid: int) -> _SecondProcess:
    """A fork must not share its parent's pipes."""
    second = _SecondProcess()
    atexit.register(second.stop)
    return second


def _across_processes(context: EvalContext) -> Iterator[Observation]:
    try:
        own, other = _second_process_of(os.getpid()).transcripts(context)
    except ChildError as error:
        yield Observation(f"the second process failed: {error}")
        return
    for here, there in zip(own, other, strict=True):
        yield (
            HELD
            if here == there
            else Observation(f"{here[0]!r} gets {here[1:]} here and {there[1:]} in another process")
        )


REPLAY = Invariant(
    "replay_determinism_across_processes",
    "Another process, with another hash seed and locale, gives the same surfaces, hashes and alignments.",
    on_context=_across_processes,
    head_start=lambda _: _second_process_of(os.getpid()).start(),
)
