"""Replays probes in another process, under another hash seed and locale, and compares the bytes."""

import json
import os
import subprocess
import sys
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

from core_runtime.evaluation.derived_cases import axis_probes
from core_runtime.evaluation.eval_context import EvalContext
from core_runtime.evaluation.grid import configs
from core_runtime.evaluation.invariant import HELD, Invariant, Observation
from core_runtime.evaluation.invariants.axes import FOUR_AXES
from core_runtime.release_format.release import open_release

_LANE = "orthogonality"


def _transcript(context: EvalContext) -> list[list[str]]:
    """Every probe, each under three of the grid's mounts."""
    mounts, lines = configs(context, FOUR_AXES), []
    for at, probe in enumerate(axis_probes(context)):
        for turn in range(3):
            response = context.respond(replace(probe, config=mounts[(37 * at + 41 * turn) % len(mounts)]))
            lines.append([probe.prompt, response.surface, response.trace_hash, repr(response.alignment)])
    return lines


def _second_process(context: EvalContext) -> Future[subprocess.CompletedProcess[bytes]]:
    return context.tracker.shared(_LANE, "second process", lambda: _start(context))


def _start(context: EvalContext) -> Future[subprocess.CompletedProcess[bytes]]:
    hash_seed = "2" if os.environ.get("PYTHONHASHSEED") == "1" else "1"
    library = os.pathsep.join(filter(None, (str(Path(__file__).parents[3]), os.environ.get("PYTHONPATH"))))
    environment = os.environ | {"PYTHONHASHSEED": hash_seed, "LC_ALL": "C", "PYTHONPATH": library}
    command = [sys.executable, "-P", "-m", __name__, str(context.folder), context.scope]
    waiter = ThreadPoolExecutor(1)
    started = waiter.submit(subprocess.run, command, env=environment, capture_output=True, check=False)
    waiter.shutdown(wait=False)
    return started


def _across_processes(context: EvalContext) -> Iterator[Observation]:
    started, own = _second_process(context), _transcript(context)
    other = started.result()
    if other.returncode:
        yield Observation(f"the second process failed: {other.stderr.decode(errors='replace')[-500:]}")
        return
    for here, there in zip(own, json.loads(other.stdout), strict=True):
        yield (
            HELD
            if here == there
            else Observation(f"{here[0]!r} gets {here[1:]} here and {there[1:]} in another process")
        )


REPLAY = Invariant(
    "replay_determinism_across_processes",
    "Another process, with another hash seed and locale, gives the same surfaces, hashes and alignments.",
    on_context=_across_processes,
    head_start=_second_process,
)

if __name__ == "__main__":
    _release = open_release(Path(sys.argv[1]))
    _bench = EvalContext(_release.packs, _release.settings, {}, _release.folder, sys.argv[2])  # type: ignore[arg-type]
    print(json.dumps(_transcript(_bench)))
