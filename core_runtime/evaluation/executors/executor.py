"""An executor runs the shards of a lane. This one runs them in the present process."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from core_runtime.evaluation.eval_context import EvalContext
from core_runtime.evaluation.executors.packed_rows import Packer
from core_runtime.evaluation.scoreboard import Score
from core_runtime.evaluation.shards import Lane, Shard, score_shard, shards_of


@dataclass(frozen=True, slots=True)
class ShardResult:
    """`rows` is the shard's case results, packed."""

    score: Score
    rows: bytes


def run_shard(lane: Lane, shard: Shard, context: EvalContext) -> ShardResult:
    packer = Packer()
    return ShardResult(score_shard(lane, shard, context, packer.add), packer.packed())


class Executor:
    def expect(self, due: Iterable[tuple[Lane, Iterable[str]]], context: EvalContext) -> None:
        """Hear of shards that `run` will be asked for. An executor with a core to spare may start on them."""

    def run(self, lane: Lane, names: Sequence[str], context: EvalContext) -> Iterator[ShardResult]:
        """Each named shard exactly once, in order."""
        shards = shards_of(lane, context)
        return (run_shard(lane, shards[name], context) for name in names)

    def close(self) -> None:
        """Let go of its processes."""
