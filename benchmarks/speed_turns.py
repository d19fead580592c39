"""The rows of the speed benchmark that are measured in this process: a lane, and single turns."""

import sys
import time
from collections.abc import Iterable, Iterator
from itertools import cycle, islice
from statistics import median
from typing import TypeVar

from speed_setup import Measured, Setup

from core_runtime import ChatResponse, ChatRuntime
from core_runtime.assistant.reading.discourse import sentences
from core_runtime.evaluation.arguments.prose import prose_problems
from core_runtime.evaluation.arguments.vocabulary import NAMES, ROLES
from core_runtime.lifecycle import Run
from core_runtime.workspace.paths import Workspace

T = TypeVar("T")
LATE = 10_000
_BATCH, _PAUSE_SECONDS = 100, 1
_TIMED, _TOLD, _PROBLEMS, _PEER_SAMPLES = 1000, 100, 3000, 1000


def throughput(setup: Setup) -> Measured:
    """The cognition lane derives one question from each entry. Neither side is timed while it imports or opens."""
    with Run(Workspace.at(setup.glossary), "test", fresh=True) as run:
        run.eval_context()
        start = time.process_time()
        cases = run.lane("cognition").tally.total
        ours = cases / (time.process_time() - start)
    if not run.passed:
        sys.exit("\n".join(run.reasons))
    samples = [(f"What does “{row['lemma']}” mean?", row["gloss"]) for row in setup.entries[:_PEER_SAMPLES]]
    version, theirs = setup.peer_rate(samples)
    detail = f"{ours:,.0f} a CPU second over {cases:,} cases; Inspect {version}: {theirs:,.0f} over {_PEER_SAMPLES:,}"
    return Measured(ours / theirs, detail)


def _paced(items: Iterable[T]) -> Iterator[T]:
    """A thousand turns take a fraction of a second, so they are spread out, or one busy spell would set the median."""
    for count, item in enumerate(items, start=1):
        yield item
        if count % _BATCH == 0:
            time.sleep(_PAUSE_SECONDS)


def _timed(conversation: ChatRuntime, prompt: str) -> tuple[float, ChatResponse]:
    start = time.perf_counter()
    response = conversation.chat(prompt)
    return 1000 * (time.perf_counter() - start), response


def _definitions(setup: Setup) -> list[str]:
    return [f"What is {row['lemma']}?" for row in setup.entries]


def _median_definition(turns: Iterable[tuple[ChatRuntime, str]]) -> float:
    times = []
    for conversation, prompt in _paced(turns):
        milliseconds, response = _timed(conversation, prompt)
        if response.refusal:
            sys.exit(f"{prompt!r} was refused: {response.surface}")
        times.append(milliseconds)
    return median(times)


def first_turn(setup: Setup) -> Measured:
    runtime = ChatRuntime.open(setup.glossary)
    turns = ((runtime.new_conversation(), prompt) for prompt in _definitions(setup)[:_TIMED])
    return Measured(_median_definition(turns), f"{_TIMED:,} terms, none asked before, each in a new conversation")


def late_turn(setup: Setup) -> Measured:
    conversation, prompts = ChatRuntime.open(setup.glossary), _definitions(setup)
    told = [f"{name} is a {role}." for name in NAMES for role in ROLES[:5]][:_TOLD]
    for prompt in islice(cycle(prompts[2 * _TIMED :]), LATE - 1 - len(told)):
        conversation.chat(prompt)
    kept = sum(not conversation.chat(statement).refusal for statement in told)
    turns = ((conversation, prompt) for prompt in prompts[_TIMED : 2 * _TIMED])
    detail = f"{_TIMED:,} terms, none asked before, in one conversation that holds {kept} told facts"
    return Measured(_median_definition(turns), detail)


def argument(setup: Setup) -> Measured:
    """The reader remembers sentences, so arguments with no sentence of an earlier one are also given apart."""
    runtime, seen = ChatRuntime.open(setup.glossary), set[str]()
    times, all_new = [], []
    for problem in _paced([one for one in prose_problems(0, _PROBLEMS) if len(one.premises) == 3]):
        milliseconds, response = _timed(runtime.new_conversation(), problem.prompt)
        if (response.verdict or response.refusal_reason) not in (problem.gold, f"{problem.gold}_premises"):
            sys.exit(f"{problem.prompt!r} is {problem.gold}, but the answer was: {response.surface}")
        said = {problem.prompt[start:end] for start, end in sentences(problem.prompt)}
        times.append(milliseconds)
        if seen.isdisjoint(said):
            all_new.append(milliseconds)
        seen |= said
    detail = f"{len(times):,} distinct arguments; {median(all_new):.2f} ms for the {len(all_new)} with no sentence seen"
    return Measured(median(times), detail)
