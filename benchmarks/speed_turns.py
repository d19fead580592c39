"""The rows of the speed benchmark that time a lane and single turns."""

import gc
import json
import os
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from itertools import cycle, islice
from pathlib import Path
from statistics import median

from speed_setup import Measured, Setup

from core_runtime.evaluation.arguments.prose import prose_problems
from core_runtime.evaluation.arguments.vocabulary import NAMES, ROLES
from core_runtime.lifecycle import Run
from core_runtime.workspace.paths import Workspace

LATE = 10_000
_BATCH = 50
_TIMED, _TOLD, _PROBLEMS, _PEER_SAMPLES = 1000, 100, 3000, 1000

Asker = subprocess.Popen[str]
Turn = tuple[float, str | None, str | None]
"""Its milliseconds, its verdict and its refusal."""


def _lane_rate(setup: Setup) -> tuple[int, float]:
    """The cognition lane's cases, and how many it runs in a CPU second with the collector set as `core run` sets it."""
    thresholds = gc.get_threshold()
    gc.set_threshold(100_000)
    with Run(Workspace.at(setup.glossary), "test", fresh=True) as run:
        run.eval_context()
        start = time.process_time()
        cases = run.lane("cognition").tally.total
        seconds = time.process_time() - start
    gc.set_threshold(*thresholds)
    if not run.passed:
        sys.exit("\n".join(run.reasons))
    return cases, cases / seconds


def throughput(setup: Setup) -> Measured:
    """The cognition lane derives one question from each entry. Neither side is timed while it imports or opens."""
    cases, ours = _lane_rate(setup)
    samples = [(f"What does “{row['lemma']}” mean?", row["gloss"]) for row in setup.entries[:_PEER_SAMPLES]]
    version, theirs = setup.peer_rate(samples)
    detail = f"{ours:,.0f} a CPU second over {cases:,} cases; Inspect {version}: {theirs:,.0f} over {_PEER_SAMPLES:,}"
    return Measured(ours / theirs, detail)


@contextmanager
def _askers(setup: Setup, *options: str) -> Iterator[list[Asker]]:
    """The released commit and this one, each in a process of its own with the glossary open."""
    script = Path(__file__).absolute().with_name("speed_asker.py")
    sides = ((setup.released, setup.glossary_of(setup.released)), (script.parents[1], setup.glossary))
    with ExitStack() as stack:
        yield [
            stack.enter_context(
                subprocess.Popen(
                    [sys.executable, script, workspace, *options],
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    text=True,
                    env=os.environ | {"PYTHONPATH": str(tree)},
                )
            )
            for tree, workspace in sides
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
    return Measured(old / new, f"{old:.3f} ms against {new:.3f} ms; {len(cases):,} {what}")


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
