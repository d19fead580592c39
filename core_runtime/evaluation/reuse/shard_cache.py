"""Runs a lane, running only the shards whose inputs have changed."""

from collections.abc import Callable, Iterator
from dataclasses import asdict, replace
from typing import Any

from core_runtime.evaluation.eval_context import EvalContext
from core_runtime.evaluation.executors.executor import Executor, ShardResult
from core_runtime.evaluation.executors.packed_rows import unpacked
from core_runtime.evaluation.invariant import InvariantTally
from core_runtime.evaluation.outcomes import CaseResult, LaneResult, Reuse, Tally
from core_runtime.evaluation.reuse.cache import FAILED_BEFORE, Cache, changes, code_inputs
from core_runtime.evaluation.reuse.policy import ReusePolicy, disagreement
from core_runtime.evaluation.scoreboard import Score
from core_runtime.evaluation.shards import Lane, lane_result, shards_of

Sink = Callable[[bytes, str | None], None]
"""Takes a shard's packed rows, and the run that they are reused from."""


def lane_code(lane: Lane) -> dict[str, str]:
    """A digest of each piece of code that the results of a lane's shards depend on."""
    checks = [
        (one.name, one.key or (one.somewhere, one.on_cells, one.on_context, one.on_answer)) for one in lane.invariants
    ]
    return code_inputs(lane.makes, lane.shares, *(family.name for family in lane.axes), *checks)


def due_shards(lane: Lane, context: EvalContext, policy: ReusePolicy) -> Iterator[str]:
    """The shards that cannot be reused."""
    yield from _ShardCache(lane, context, policy).due()


def run_lane(lane: Lane, context: EvalContext, policy: ReusePolicy, executor: Executor, sink: Sink) -> LaneResult:
    """A lane's result, which is the same whichever of its shards are reused, and wherever the rest are run."""
    cache, keeps = _ShardCache(lane, context, policy), context.scope == "full" and not policy.audits
    names, due = list(cache.inputs), cache.due()
    results = executor.run(lane, list(due), context)
    scores, parts, reused = [], [], Score()
    for name in names:
        if name in due:
            origin, shard = None, next(results)
            policy.guard()
            if keeps:
                cache.keep(name, shard)
        else:
            # Read again, so that only one shard's rows are ever in memory.
            origin, shard = cache.reuse(name)
            reused.add(shard.score)
        sink(shard.rows, origin)
        scores.append(shard.score)
        parts.append(Reuse(name, origin, due.get(name), shard.score.tally.total))
    if keeps:
        cache.files.keep_only(names)
    result = lane_result(lane, context, scores)
    invariants = tuple(
        replace(one, reused=min(one.checked, seen.checked)) if (seen := reused.invariants.get(one.invariant)) else one
        for one in result.invariants
    )
    if faults := list(_audit(lane, context.as_full, policy, executor)) if policy.audits else []:
        result = replace(result, status="failed", case_reasons=(*result.case_reasons, *faults))
    return replace(result, invariants=invariants, parts=tuple(parts))


class _ShardCache:
    """One lane's cached shards. Only a shard with no failure is reused, so that a failure is always seen afresh."""

    def __init__(self, lane: Lane, context: EvalContext, policy: ReusePolicy) -> None:
        self.files, self._run_id = Cache(policy.workspace, "lanes", lane.name), policy.run_id
        self.inputs = {name: context.digests(shard.needs) for name, shard in shards_of(lane, context).items()}
        self._fresh = policy.fresh or ("a smoke run reuses no lane" if context.scope == "smoke" else None)
        self._code = lane_code(lane)

    def due(self) -> dict[str, str]:
        return {name: why for name in self.inputs if (why := self._fresh or self.stale(name))}

    def stale(self, name: str) -> str | None:
        """Why a shard has no result to reuse, if it has none."""
        if isinstance(kept := self.files.get(name), str):
            return kept
        why = changes(kept.value["code"], self._code) or changes(kept.value["inputs"], self.inputs[name])
        return why or (None if kept.value["score"] else FAILED_BEFORE)

    def reuse(self, name: str) -> tuple[str, ShardResult]:
        """The run that a shard's result is from, and the result."""
        kept = self.files.get(name)
        assert not isinstance(kept, str), "the workspace lock keeps the cache still"
        return kept.value["run_id"], ShardResult(_score_of(kept.value["score"]), kept.attached)

    def keep(self, name: str, shard: ShardResult, *, sound: bool = True) -> None:
        score = asdict(shard.score) if sound and shard.score.is_sound else None
        entry = {"run_id": self._run_id, "code": self._code, "inputs": self.inputs[name], "score": score}
        self.files.put(name, entry, shard.rows if score else b"")


def _score_of(stored: dict[str, Any]) -> Score:
    origins, bands = ({name: Tally(**tally) for name, tally in stored[key].items()} for key in ("origins", "bands"))
    rows = ([tuple(cell) if isinstance(cell, list) else cell for cell in row] for row in stored["uncovered"])
    sightings = {name: InvariantTally(**seen) for name, seen in stored["invariants"].items()}
    uncovered = list(map(CaseResult._make, rows))
    return Score(origins, bands, stored["excused"], [], uncovered, sightings, stored["wrong_matches"])


def _audit(lane: Lane, context: EvalContext, policy: ReusePolicy, executor: Executor) -> Iterator[str]:
    """Run again every shard that an ordinary run would reuse, and compare the two row for row."""
    cache = _ShardCache(lane, context, policy)
    names = [name for name in cache.inputs if not cache.stale(name)]
    for name, shard in zip(names, executor.run(lane, names, context), strict=True):
        run_id, earlier = cache.reuse(name)
        if earlier.score != shard.score or not all(_same_rows(earlier.rows, shard.rows)):
            cache.keep(name, shard, sound=False)
            yield disagreement(f"the part '{name}'", run_id)


def _same_rows(one: bytes, other: bytes) -> Iterator[bool]:
    """Equal scores count the same number of rows, so the batches pair off."""
    return (left.equals(right) for left, right in zip(unpacked(one), unpacked(other), strict=True))
