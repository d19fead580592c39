"""Replays probes in another process, under another hash seed and locale, and compares the bytes."""

import json
import os
import sys
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from subprocess import PIPE, STDOUT, Popen

from core_runtime.evaluation.derived_cases import axis_probes
from core_runtime.evaluation.eval_context import EvalContext
from core_runtime.evaluation.grid import configs
from core_runtime.evaluation.invariant import HELD, Observation, on_context
from core_runtime.evaluation.invariants.axes import FOUR_AXES
from core_runtime.packs.families import KNOWLEDGE
from core_runtime.release_format.release import open_release

_SHOWN = 500
_REPLY = b"transcript: "
# Starting the second process costs far more than a replay, so the next replay takes it over. It is kept under its
# parent's id, because a fork must not share its pipes, and it ends when they close.
_idle: dict[int, Popen[bytes]] = {}


def _transcript(context: EvalContext) -> list[list[str]]:
    """Every probe, each under three of the grid's mounts."""
    mounts, lines = configs(context, FOUR_AXES), []
    for at, probe in enumerate(axis_probes(context)):
        for turn in range(3):
            response = context.respond(replace(probe, config=mounts[(37 * at + 41 * turn) % len(mounts)]))
            lines.append([probe.prompt, response.surface, response.trace_hash, repr(response.alignment)])
    return lines


def _second_process() -> Popen[bytes]:
    if (kept := _idle.pop(os.getpid(), None)) and kept.poll() is None:
        return kept
    environment = os.environ | {
        "PYTHONHASHSEED": "2" if os.environ.get("PYTHONHASHSEED") == "1" else "1",
        "LC_ALL": "C",
        "PYTHONPATH": os.pathsep.join(filter(None, (str(Path(__file__).parents[3]), os.environ.get("PYTHONPATH")))),
    }
    command = [sys.executable, "-P", "-m", __name__]
    # In a session of its own it cannot die of Ctrl-C, which would be stored as a failure of this invariant.
    return Popen(command, env=environment, stdin=PIPE, stdout=PIPE, stderr=STDOUT, start_new_session=True)


@on_context(*FOUR_AXES, KNOWLEDGE, waits=True)
def replay_determinism_across_processes(context: EvalContext) -> Iterator[Observation]:
    """Another process, with another hash seed and locale, gives the same surfaces, hashes and alignments."""
    process, said = _second_process(), b""
    assert process.stdin and process.stdout
    os.write(process.stdin.fileno(), json.dumps([str(context.folder.absolute()), context.scope]).encode() + b"\n")
    own = _transcript(context)
    while (line := process.stdout.readline()) and not line.startswith(_REPLY):
        said += line
    if not line:
        process.communicate()
        why = said.decode(errors="replace")[-_SHOWN:] or f"it ended with the code {process.returncode}"
        yield Observation(f"the second process failed: {why}")
        return
    _idle[os.getpid()] = process
    for here, there in zip(own, json.loads(line.removeprefix(_REPLY)), strict=True):
        fault = f"{here[0]!r} gets {here[1:]} here and {there[1:]} in another process"
        yield HELD if here == there else Observation(fault)


if __name__ == "__main__":
    for folder, scope in map(json.loads, sys.stdin):
        transcript = _transcript(EvalContext.of(open_release(Path(folder)), scope))
        print(_REPLY.decode() + json.dumps(transcript), flush=True)
