"""Replays probes in another process, under another hash seed and locale, and compares the bytes."""

import json
import os
import sys
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from subprocess import PIPE, Popen
from typing import cast

from core_runtime.evaluation.derived_cases import axis_probes
from core_runtime.evaluation.eval_context import EvalContext, Scope
from core_runtime.evaluation.grid import configs
from core_runtime.evaluation.invariant import HELD, Observation, on_context
from core_runtime.evaluation.invariants.axes import FOUR_AXES
from core_runtime.packs.families import KNOWLEDGE
from core_runtime.release_format.release import open_release

_SHOWN = 500


def _transcript(context: EvalContext) -> list[list[str]]:
    """Every probe, each under three of the grid's mounts."""
    mounts, lines = configs(context, FOUR_AXES), []
    for at, probe in enumerate(axis_probes(context)):
        for turn in range(3):
            response = context.respond(replace(probe, config=mounts[(37 * at + 41 * turn) % len(mounts)]))
            lines.append([probe.prompt, response.surface, response.trace_hash, repr(response.alignment)])
    return lines


@on_context(*FOUR_AXES, KNOWLEDGE, waits=True)
def replay_determinism_across_processes(context: EvalContext) -> Iterator[Observation]:
    """Another process, with another hash seed and locale, gives the same surfaces, hashes and alignments."""
    variables = {
        "PYTHONHASHSEED": "2" if os.environ.get("PYTHONHASHSEED") == "1" else "1",
        "LC_ALL": "C",
        "PYTHONPATH": os.pathsep.join(filter(None, (str(Path(__file__).parents[3]), os.environ.get("PYTHONPATH")))),
    }
    command = [sys.executable, "-P", "-m", __name__, str(context.folder), context.scope]
    # In a session of its own it cannot die of Ctrl-C, which would be stored as a failure of this invariant.
    with Popen(command, env=os.environ | variables, stdout=PIPE, stderr=PIPE, start_new_session=True) as process:
        own, (printed, errors) = _transcript(context), process.communicate()
    if process.returncode:
        why = errors.decode(errors="replace")[-_SHOWN:] or f"it ended with the code {process.returncode}"
        yield Observation(f"the second process failed: {why}")
        return
    for here, there in zip(own, json.loads(printed), strict=True):
        fault = f"{here[0]!r} gets {here[1:]} here and {there[1:]} in another process"
        yield HELD if here == there else Observation(fault)


if __name__ == "__main__":
    release, scope = open_release(Path(sys.argv[1])), cast(Scope, sys.argv[2])
    json.dump(_transcript(EvalContext(release.packs, release.settings, {}, release.folder, scope)), sys.stdout)
