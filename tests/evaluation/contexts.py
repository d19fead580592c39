"""Contexts in memory, and one lane or invariant run on them."""

from dataclasses import replace
from unittest.mock import patch

from core_runtime.evaluation.eval_context import EvalContext
from core_runtime.evaluation.lanes import LANES
from core_runtime.evaluation.registry import Registry
from core_runtime.evaluation.shards import lane_result, score_shard, shards_of
from core_runtime.packs.families import KNOWLEDGE
from core_runtime.packs.pack_set import PackSet
from core_runtime.workspace.settings import Settings
from tests.ratification.packs import CHECKOUT, starter_packs


def _is_no_knowledge(pack):
    return pack.family is not KNOWLEDGE


def context_of(*packs, cases=None, keep=_is_no_knowledge, folder=CHECKOUT, scope="smoke", **settings):
    """A context of the starter packs that `keep` takes, with `packs` added or put in their place."""
    chosen = PackSet([*filter(keep, starter_packs()), *packs], "the test")
    return EvalContext(chosen, Settings.model_validate(settings), cases or {}, folder, scope)


def run_whole(lane, context):
    """A lane's result, and its rows."""
    rows, lane = [], Registry().lane(lane, context.cases)
    scores = [score_shard(lane, part, context, rows.append) for part in shards_of(lane, context).values()]
    return lane_result(lane, context, scores), rows


def watch(name, context):
    """The result of the lane that holds an invariant, run with no other invariant."""
    [(lane, invariant)] = [(lane, one) for lane in LANES.values() for one in lane.invariants if one.name == name]
    alone = replace(lane, invariants=(invariant,), axes=lane.axes if invariant.on_cells else ())
    with patch.dict(LANES, {lane.name: alone}):
        return run_whole(lane.name, context)[0]
