"""Runs a lane, running only the shards whose inputs have changed."""

from collections.abc import Callable, Iterator
from dataclasses import asdict, replace
from typing import Any

from core_runtime.evaluation.eval_context import EvalContext
from core_runtime.evaluation.executors.executor import Executor, ShardResult
from core_runtime.evaluation.executors.packed_rows import unpacked
from core_runtime.evaluation.invariant import InvariantTally
from core_runtime.evaluation.outcomes import CaseResult, LaneResult, Reuse, Tally
from core_runtime.evaluation.reuse.cache import code_inputs
from core_runtime.evaluation.reuse.results import A_PLUGIN, Inputs, KeptResult, KeptResults, ReusePolicy
from core_runtime.evaluation.scoreboard import Score
from core_runtime.evaluation.shards import WRITTEN, Lane, lane_result, shards_of

Sink = Callable[[bytes, str | None], None]
"""Takes a shard's packed rows, and the run that they are reused from."""


def lane_code(lane: Lane) -> dict[str, str]:
    """A digest of each piece of code that the results of a lane's shards depend on."""
    checks = [part for one in lane.invariants for part in (one.name, one.on_cells or one.on_context or one.on_answer)]
    return code_inputs(lane.makes, lane.shares, *(family.name for family in lane.axes), *checks)


def run_lane(lane: Lane, context: EvalContext, policy: ReusePolicy, executor: Executor, sink: Sink) -> LaneResult:
    """A lane's result, which is the same whichever of its shards are reused, and wherever the rest are run."""
    cache, inputs = _cached(lane, context, policy)
    due, keeps = due_shards(lane, context, policy), context.scope == "full" and not policy.audits
    results = executor.run(lane, list(due), context)
    scores, parts, reused = [], [], Score()
    for name in inputs:
        if name in due:
            origin, shard = None, next(results)
            if keeps:
                score = asdict(shard.score) if shard.score.is_sound else None
                cache.keep(name, inputs[name], score, shard.rows)
        else:
            # Read again, so that only one shard's rows are ever in memory.
            kept = cache.find(name, inputs[name])
            assert isinstance(kept, KeptResult), "the workspace lock keeps the cache still"
            origin, shard = kept.run_id, ShardResult(_score_of(kept.result), kept.rows)
            reused.add(shard.score)
        sink(shard.rows, origin)
        scores.append(shard.score)
        parts.append(Reuse(name, origin, due.get(name), shard.score.tally.total))
    if due:
        policy.guard()
    if keeps:
        cache.save(inputs)
    result = lane_result(lane, context, scores)
    invariants = tuple(
        replace(one, reused=min(one.checked, seen.checked)) if (seen := reused.invariants.get(one.invariant)) else one
        for one in result.invariants
    )
    if faults := list(_audit(lane, context.as_full, policy, executor)) if policy.audits else []:
        result = replace(result, status="failed", case_reasons=(*result.case_reasons, *faults))
    return replace(result, invariants=invariants, parts=tuple(parts))


def _cached(lane: Lane, context: EvalContext, policy: ReusePolicy) -> tuple[KeptResults, dict[str, Inputs]]:
    """Where the lane's results are kept, and the inputs of each of its shards."""
    code, shards = lane_code(lane), shards_of(lane, context)
    inputs: dict[str, Inputs] = {name: [code, context.digests(shard.needs)] for name, shard in shards.items()}
    return KeptResults(policy, "lanes", lane.name), inputs


def due_shards(lane: Lane, context: EvalContext, policy: ReusePolicy) -> dict[str, str]:
    """Why each shard that cannot be reused must run."""
    cache, inputs = _cached(lane, context, policy)
    fresh = policy.fresh or ("a smoke run reuses no lane" if context.scope == "smoke" else None)
    found = {name: fresh or _plugin_in(lane, name, context) or cache.find(name, inputs[name]) for name in inputs}
    return {name: why for name, why in found.items() if isinstance(why, str)}


def _plugin_in(lane: Lane, shard: str, context: EvalContext) -> str | None:
    is_scored = shard == WRITTEN and any(case.expect.scorers for case in context.cases[lane.name])
    return A_PLUGIN if is_scored or any(one.is_plugin for one in lane.invariants) else None


def _score_of(stored: dict[str, Any]) -> Score:
    origins, bands = ({name: Tally(**tally) for name, tally in stored[key].items()} for key in ("origins", "bands"))
    rows = ([tuple(cell) if isinstance(cell, list) else cell for cell in row] for row in stored["uncovered"])
    sightings = {name: InvariantTally(**seen) for name, seen in stored["invariants"].items()}
    uncovered = list(map(CaseResult._make, rows))
    return Score(origins, bands, stored["excused"], [], uncovered, sightings, stored["wrong_matches"])


def _audit(lane: Lane, context: EvalContext, policy: ReusePolicy, executor: Executor) -> Iterator[str]:
    """Run again every shard that an ordinary run would reuse, and compare the two row for row."""
    cache, inputs = _cached(lane, context, policy)
    due = due_shards(lane, context, replace(policy, fresh=None))
    names = [name for name in inputs if name not in due]
    for name, shard in zip(names, executor.run(lane, names, context), strict=True):
        kept = cache.find(name, inputs[name])
        assert isinstance(kept, KeptResult), "the workspace lock keeps the cache still"
        if _score_of(kept.result) != shard.score or not all(_same_rows(kept.rows, shard.rows)):
            yield cache.dispute(name, inputs[name], f"the part '{name}'", kept)
    cache.save(inputs)


def _same_rows(one: bytes, other: bytes) -> Iterator[bool]:
    """Equal scores count the same number of rows, so the batches pair off."""
    return (left.equals(right) for left, right in zip(unpacked(one), unpacked(other), strict=True))
