"""A generated problem, and a stream of distinct ones that takes its bands in turn."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import cycle, islice
from random import Random

from core_runtime.evaluation.arguments.formulas import GoldSentence
from core_runtime.evaluation.arguments.oracle import Gold


@dataclass(frozen=True, slots=True)
class Problem:
    band: str
    prompt: str
    premises: tuple[GoldSentence, ...]
    conclusion: GoldSentence
    gold: Gold


Maker = Callable[[Random], Problem | None]
"""Makes a problem of one band, or None if the attempt must be discarded and made again."""


def interleaved(makers: Sequence[Maker], seed: int, count: int) -> Iterator[Problem]:
    """Yield `count` distinct problems, one from each maker in turn. With the same seed, a smaller count is a prefix."""
    rng = Random(seed)
    seen: set[str] = set()
    for make in islice(cycle(makers), count):
        problem = make(rng)
        while problem is None or problem.prompt in seen:
            problem = make(rng)
        seen.add(problem.prompt)
        yield problem
