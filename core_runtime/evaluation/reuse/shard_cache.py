"""Runs a lane, running only the shards whose inputs have changed."""

from collections.abc import Callable, Iterator
from dataclasses import asdict, replace
from typing import Any, NamedTuple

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


class _CachedShard(NamedTuple):
    run_id: str
    shard: ShardResult


def lane_code(lane: Lane) -> dict[str, str]:
    """A digest of each piece of code that the results of a lane's shards depend on."""
    checks = [
        (one.name, one.key or (one.somewhere, one.on_cells, one.on_context, one.on_answer)) for one in lane.invariants
    ]
    return code_inputs(lane.makes, lane.shares, *(family.name for family in lane.axes), *checks)


def due_shards(lane: Lane, context: EvalContext, policy: ReusePolicy) -> dict[str, str]:
    """The shards that cannot be reused, and why."""
    cache = _ShardCache(lane, policy)
    fresh = policy.fresh or ("a smoke run reuses no lane" if context.scope == "smoke" else None)
    found = ((name, fresh or cache.recall(name, context)) for name in shards_of(lane, context))
    return {name: why for name, why in found if isinstance(why, str)}


def run_lane(lane: Lane, context: EvalContext, policy: ReusePolicy, executor: Executor, sink: Sink) -> LaneResult:
    """A lane's result, which is the same whichever of its shards are reused, and wherever the rest are run."""
    cache, names, due = _ShardCache(lane, policy), list(shards_of(lane, context)), due_shards(lane, context, policy)
    keeps = context.scope == "full" and not policy.audits
    results, audit = executor.run(lane, list(due), context), _Audit(lane, context, cache) if policy.audits else None
    scores, parts, reused = [], [], Score()
    for name in names:
        if name in due:
            origin, shard = None, next(results)
            policy.guard()
            if keeps:
                cache.keep(name, shard)
            if audit:
                audit.see(name, shard)
        else:
            # Read again, so that only one shard's rows are ever in memory.
            earlier = cache.recall(name, context)
            assert isinstance(earlier, _CachedShard), "the workspace lock keeps the cache still"
            origin, shard = earlier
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
    if faults := audit.finish(executor) if audit else ():
        result = replace(result, status="failed", case_reasons=(*result.case_reasons, *faults))
    return replace(result, invariants=invariants, parts=tuple(parts))


class _ShardCache:
    """One lane's cached shards. Only a shard with no failure is reused, so that a failure is always seen afresh."""

    def __init__(self, lane: Lane, policy: ReusePolicy) -> None:
        self.files, self._run_id = Cache(policy.workspace, "lanes", lane.name), policy.run_id
        self._code = lane_code(lane)

    def recall(self, name: str, context: EvalContext) -> _CachedShard | str:
        """The shard as it was run on the same inputs, or why it must run."""
        if isinstance(kept := self.files.get(name), str):
            return kept
        entry = kept.value
        if why := changes(entry["code"], self._code.get) or changes(entry["inputs"], context.digest_of):
            return why
        if entry["score"] is None:
            return FAILED_BEFORE
        return _CachedShard(entry["run_id"], ShardResult(_score_of(entry["score"]), entry["inputs"], kept.attached))

    def keep(self, name: str, shard: ShardResult, *, sound: bool = True) -> None:
        score = asdict(shard.score) if sound and shard.score.is_sound else None
        entry = {"run_id": self._run_id, "code": self._code, "inputs": shard.inputs, "score": score}
        self.files.put(name, entry, shard.rows if score else b"")


def _score_of(stored: dict[str, Any]) -> Score:
    origins, bands = ({name: Tally(**tally) for name, tally in stored[key].items()} for key in ("origins", "bands"))
    rows = ([tuple(cell) if isinstance(cell, list) else cell for cell in row] for row in stored["uncovered"])
    sightings = {name: InvariantTally(**seen) for name, seen in stored["invariants"].items()}
    uncovered = list(map(CaseResult._make, rows))
    return Score(origins, bands, stored["excused"], [], uncovered, sightings, stored["wrong_matches"])


class _Audit:
    """Runs again every shard that an ordinary run would reuse, and compares the two row for row."""

    def __init__(self, lane: Lane, context: EvalContext, cache: _ShardCache) -> None:
        self._lane, self._cache, self._context = lane, cache, context.as_full
        found = {name: cache.recall(name, self._context) for name in shards_of(lane, self._context)}
        self._waiting = {name: one.shard.inputs for name, one in found.items() if isinstance(one, _CachedShard)}
        self._faults: list[str] = []

    def see(self, name: str, shard: ShardResult) -> None:
        """A shard that read neither the scope nor the seed need not be run twice."""
        if self._waiting.get(name) == shard.inputs:
            self._compare(name, shard)

    def finish(self, executor: Executor) -> list[str]:
        names = list(self._waiting)
        for name, shard in zip(names, executor.run(self._lane, names, self._context), strict=True):
            self._compare(name, shard)
        return self._faults

    def _compare(self, name: str, shard: ShardResult) -> None:
        del self._waiting[name]
        earlier = self._cache.recall(name, self._context)
        assert isinstance(earlier, _CachedShard), "the workspace lock keeps the cache still"
        if earlier.shard.score != shard.score or not all(_same_rows(earlier.shard.rows, shard.rows)):
            self._faults.append(disagreement(f"the part '{name}'", earlier.run_id))
            self._cache.keep(name, shard, sound=False)


def _same_rows(one: bytes, other: bytes) -> Iterator[bool]:
    """Equal scores count the same number of rows, so the batches pair off."""
    return (left.equals(right) for left, right in zip(unpacked(one), unpacked(other), strict=True))
