"""A part of a lane that has been played, and the player that does so in this process."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Protocol

from core_runtime.evaluation.bench import Bench
from core_runtime.evaluation.parts import Lane, Part, parts_of, play_part
from core_runtime.evaluation.scoreboard import Score
from core_runtime.results.packing import Packer


@dataclass(frozen=True, slots=True)
class Played:
    """`inputs` has a digest of all that the part read, and `rows` is its case results, packed."""

    score: Score
    inputs: dict[str, str]
    rows: bytes


class Player(Protocol):
    def play(self, lane: Lane, names: Sequence[str], bench: Bench) -> Iterator[Played]:
        """Each named part exactly once, in order."""

    def close(self) -> None: ...


def play(lane: Lane, part: Part, bench: Bench) -> Played:
    packer = Packer()
    score, inputs = play_part(lane, part, bench, packer.add)
    return Played(score, inputs, packer.packed())


class InProcess:
    def play(self, lane: Lane, names: Sequence[str], bench: Bench) -> Iterator[Played]:
        parts = parts_of(lane, bench)
        for invariant in lane.invariants:
            if invariant.head_start and invariant.name in names:
                invariant.head_start(bench)
        return (play(lane, parts[name], bench) for name in names)

    def close(self) -> None:
        """It holds nothing."""
