"""The rows of the speed benchmark that time a lane and single turns."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from itertools import cycle, islice
from pathlib import Path
from statistics import median

from scale import core
from speed_setup import Measured, Setup, slowdown

from core_runtime.evaluation.arguments.prose import prose_problems
from core_runtime.evaluation.arguments.vocabulary import NAMES, ROLES

LATE = 10_000
_BATCH, _LANE_RUNS = 50, 5
_TIMED, _TOLD, _PROBLEMS, _PEER_SAMPLES = 1000, 100, 3000, 1000

Asker = subprocess.Popen[str]
Turn = tuple[float, str | None, str | None]
"""Its milliseconds, its verdict and its refusal."""


def _script(name: str) -> Path:
    return Path(__file__).absolute().with_name(name)


def _ratified(setup: Setup, tree: Path) -> Path:
    workspace = shutil.copytree(setup.glossary, tempfile.mkdtemp(dir=setup.scratch), dirs_exist_ok=True)
    core("-C", workspace, "ratify", tree=tree)
    return Path(workspace)


def _lane(workspace: Path, tree: Path) -> tuple[int, float]:
    """The cognition lane's cases, one from each entry, and their CPU seconds."""
    command, environment = [sys.executable, _script("speed_lane.py"), workspace], os.environ | {"PYTHONPATH": str(tree)}
    cases, seconds = subprocess.check_output(command, env=environment).split()
    return int(cases), float(seconds)


def lane(setup: Setup) -> Measured:
    sides = [(_ratified(setup, tree), tree) for tree in setup.trees]
    return slowdown([[_lane(*side)[1] for side in sides] for _ in range(_LANE_RUNS)], "lanes, in CPU time")


def throughput(setup: Setup) -> Measured:
    """Neither side is timed while it imports or opens."""
    cases, seconds = _lane(_ratified(setup, setup.trees[1]), setup.trees[1])
    ours = cases / seconds
    samples = [(f"What does “{row['lemma']}” mean?", row["gloss"]) for row in setup.entries[:_PEER_SAMPLES]]
    version, theirs = setup.peer_rate(samples)
    detail = f"{ours:,.0f} a CPU second over {cases:,} cases; Inspect {version}: {theirs:,.0f} over {_PEER_SAMPLES:,}"
    return Measured(ours / theirs, detail)


@contextmanager
def _askers(setup: Setup, *options: str) -> Iterator[list[Asker]]:
    """The released commit and this one, each in a process of its own with the glossary open."""
    with ExitStack() as stack:
        yield [
            stack.enter_context(
                subprocess.Popen(
                    [sys.executable, _script("speed_asker.py"), setup.glossary, *options],
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    text=True,
                    env=os.environ | {"PYTHONPATH": str(tree)},
                )
            )
            for tree in setup.trees
        ]


def _ask(asker: Asker, prompts: Sequence[str]) -> list[Turn]:
    assert asker.stdout
    print(json.dumps(prompts), file=asker.stdin, flush=True)
    return [(milliseconds, verdict, refusal) for milliseconds, verdict, refusal in json.loads(asker.stdout.readline())]


def _compared(askers: list[Asker], cases: Sequence[tuple[str, str | None]], what: str) -> Measured:
    """Each case is a prompt and its verdict or refusal. The sides take short turns, so that a busy spell slows both."""
    times: tuple[list[float], list[float]] = [], []
    for start in range(0, len(cases), _BATCH):
        prompts, due = zip(*cases[start : start + _BATCH], strict=True)
        for asker, side in zip(askers, times, strict=True):
            for prompt, wanted, (milliseconds, verdict, refusal) in zip(
                prompts, due, _ask(asker, prompts), strict=True
            ):
                if (verdict or refusal) != wanted:
                    sys.exit(f"{prompt!r} gave {verdict or refusal}, and not {wanted}.")
                side.append(milliseconds)
    old, new = map(median, times)
    return Measured(new / old, f"{new:.3f} ms against {old:.3f} ms; {len(cases):,} {what}")


def _definitions(setup: Setup) -> list[str]:
    return [f"What is {row['lemma']}?" for row in setup.entries]


def first_turn(setup: Setup) -> Measured:
    with _askers(setup) as askers:
        return _compared(askers, [(prompt, None) for prompt in _definitions(setup)[:_TIMED]], "new terms")


def late_turn(setup: Setup) -> Measured:
    prompts = _definitions(setup)
    told = [f"{name} is a {role}." for name in NAMES for role in ROLES[:5]][:_TOLD]
    with _askers(setup, "--one-conversation") as askers:
        for asker in askers:
            _ask(asker, [*islice(cycle(prompts[_TIMED:]), LATE - 1 - len(told)), *told])
        return _compared(
            askers, [(prompt, None) for prompt in prompts[:_TIMED]], f"new terms, after {_TOLD} told facts"
        )


def argument(setup: Setup) -> Measured:
    problems = [one for one in prose_problems(0, _PROBLEMS) if len(one.premises) == 3]
    cases = [(one.prompt, "inconsistent_premises" if one.gold == "inconsistent" else one.gold) for one in problems]
    with _askers(setup) as askers:
        return _compared(askers, cases, "distinct arguments")
