"""Runs a lane, playing only the parts whose inputs have changed."""

from collections.abc import Callable, Iterator
from dataclasses import asdict, replace
from typing import Any, NamedTuple

from core_runtime.evaluation.eval_context import EvalContext
from core_runtime.evaluation.executors.executor import Executor, ShardResult
from core_runtime.evaluation.executors.packed_rows import unpacked
from core_runtime.evaluation.grid import InvariantTally
from core_runtime.evaluation.outcomes import CaseResult, LaneResult, Reuse, Tally
from core_runtime.evaluation.reuse.cache import FAILED_BEFORE, Cache, changes, code_inputs
from core_runtime.evaluation.reuse.policy import ReusePolicy, disagreement
from core_runtime.evaluation.scoreboard import Score
from core_runtime.evaluation.shards import Lane, lane_result, shards_of

Sink = Callable[[bytes, str | None], None]
"""Takes a part's packed rows, and the run that they are reused from."""


class _CachedShard(NamedTuple):
    run_id: str
    played: ShardResult


def run_lane(lane: Lane, context: EvalContext, policy: ReusePolicy, executor: Executor, sink: Sink) -> LaneResult:
    """A lane's result, which is the same whichever of its parts are reused, and wherever the rest are played."""
    shelf, names = _ShardCache(lane, policy), list(shards_of(lane, context))
    fresh = policy.fresh or ("a smoke run reuses no lane" if context.scope == "smoke" else None)
    due = {name: why for name in names if isinstance(why := fresh or shelf.recall(name, context), str)}
    keeps = context.scope == "full" and not policy.audits
    playing, audit = executor.run(lane, list(due), context), _Audit(lane, context, shelf) if policy.audits else None
    scores, parts, reused = [], [], Score()
    for name in names:
        if name in due:
            origin, played = None, next(playing)
            if keeps:
                shelf.keep(name, played)
            if audit:
                audit.see(name, played)
        else:
            # Read again, so that only one part's rows are ever in memory.
            earlier = shelf.recall(name, context)
            assert isinstance(earlier, _CachedShard), "the workspace lock keeps the cache still"
            origin, played = earlier
            reused.add(played.score)
        sink(played.rows, origin)
        scores.append(played.score)
        parts.append(Reuse(name, origin, due.get(name), played.score.tally.total))
    if keeps:
        shelf.cache.keep_only(names)
    result = lane_result(lane, context, scores)
    invariants = tuple(
        replace(one, reused=min(one.checked, seen.checked)) if (seen := reused.invariants.get(one.invariant)) else one
        for one in result.invariants
    )
    if faults := audit.finish(executor) if audit else ():
        result = replace(result, status="failed", case_reasons=(*result.case_reasons, *faults))
    return replace(result, invariants=invariants, parts=tuple(parts))


class _ShardCache:
    """One lane's kept parts. Only a sound part is reused, so that a failure is always seen afresh."""

    def __init__(self, lane: Lane, policy: ReusePolicy) -> None:
        self.cache, self._run_id = Cache(policy.workspace, "lanes", lane.name), policy.run_id
        checks = [field for one in lane.invariants for field in (one.name, one.somewhere, one.on_cells, one.on_context)]
        self._code = code_inputs(lane.makes, lane.shares, *(family.name for family in lane.axes), *checks)

    def recall(self, name: str, context: EvalContext) -> _CachedShard | str:
        """The part as it was played on the same inputs, or why it must run."""
        if isinstance(kept := self.cache.get(name), str):
            return kept
        entry = kept.value
        if why := changes(entry["code"], self._code.get) or changes(entry["inputs"], context.inputs.get):
            return why
        if entry["score"] is None:
            return FAILED_BEFORE
        return _CachedShard(entry["run_id"], ShardResult(_score_of(entry["score"]), entry["inputs"], kept.attached))

    def keep(self, name: str, played: ShardResult, *, sound: bool = True) -> None:
        score = asdict(played.score) if sound and played.score.is_sound else None
        entry = {"run_id": self._run_id, "code": self._code, "inputs": played.inputs, "score": score}
        self.cache.put(name, entry, played.rows if score else b"")


def _score_of(stored: dict[str, Any]) -> Score:
    origins, bands = ({name: Tally(**tally) for name, tally in stored[key].items()} for key in ("origins", "bands"))
    rows = ([tuple(cell) if isinstance(cell, list) else cell for cell in row] for row in stored["uncovered"])
    sightings = {name: InvariantTally(**seen) for name, seen in stored["invariants"].items()}
    return Score(origins, bands, stored["excused"], [], list(map(CaseResult._make, rows)), sightings)


class _Audit:
    """Plays again every part that an ordinary run would reuse, and compares the two row for row."""

    def __init__(self, lane: Lane, context: EvalContext, shelf: _ShardCache) -> None:
        self._lane, self._shelf, self._context = lane, shelf, context.as_full
        found = {name: shelf.recall(name, self._context) for name in shards_of(lane, self._context)}
        self._waiting = {name: one.played.inputs for name, one in found.items() if isinstance(one, _CachedShard)}
        self._faults: list[str] = []

    def see(self, name: str, played: ShardResult) -> None:
        """A part that read neither the scope nor the seed need not be played twice."""
        if self._waiting.get(name) == played.inputs:
            self._compare(name, played)

    def finish(self, executor: Executor) -> list[str]:
        names = list(self._waiting)
        for name, played in zip(names, executor.run(self._lane, names, self._context), strict=True):
            self._compare(name, played)
        return self._faults

    def _compare(self, name: str, played: ShardResult) -> None:
        del self._waiting[name]
        earlier = self._shelf.recall(name, self._context)
        assert isinstance(earlier, _CachedShard), "the workspace lock keeps the cache still"
        if earlier.played.score != played.score or not all(_same_rows(earlier.played.rows, played.rows)):
            self._faults.append(disagreement(f"the part '{name}'", earlier.run_id))
            self._shelf.keep(name, played, sound=False)


def _same_rows(one: bytes, other: bytes) -> Iterator[bool]:
    """Equal scores count the same number of rows, so the batches pair off."""
    return (left.equals(right) for left, right in zip(unpacked(one), unpacked(other), strict=True))
