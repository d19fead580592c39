"""A shard is given only the inputs that it declares, and the built-in ones declare all that they use."""

import pytest

from core_runtime.assistant.conversation.mount import RuntimeConfig
from core_runtime.evaluation.case_files import load_cases
from core_runtime.evaluation.eval_context import EVERYTHING, NULL_AXES, EvalContext, UndeclaredInputError
from core_runtime.evaluation.executors.executor import run_shard
from core_runtime.evaluation.lanes import LANES
from core_runtime.evaluation.shards import shards_of
from core_runtime.packs.families import REGISTER
from core_runtime.packs.pack_set import PackSet
from core_runtime.workspace.paths import Workspace
from tests.builders import ROOT


@pytest.fixture(scope="module")
def context():
    starter = Workspace.at(ROOT)
    return EvalContext(
        PackSet.from_sources(starter.packs), starter.settings(), load_cases(starter.cases), ROOT, "smoke"
    )


@pytest.mark.parametrize("lane", LANES.values(), ids=LANES)
def test_shard_finds_with_its_needs_what_it_finds_with_everything(context, lane):
    waiting = [one.name for one in lane.invariants if one.waits]
    for name, shard in shards_of(lane, context).items():
        if name not in waiting:
            generous = shard._replace(needs=(*shard.needs, *EVERYTHING))
            assert run_shard(lane, shard, context) == run_shard(lane, generous, context), name


def test_undeclared_input_is_absent_or_refused(context):
    part = context.holding(["register/terse_v1"])
    assert (part.packs.ids(REGISTER), part.cases) == (["default_neutral_v1", "terse_v1"], {})
    assert part.mount(NULL_AXES, True)
    for name, reach in {
        "knowledge/en_core_cognition_v1": lambda: part.knowledge,
        "knowledge/en_core_teaching_v1": lambda: part.all_knowledge,
        "wordings": lambda: part.wordings,
        "register/formal_v1": lambda: part.mount(RuntimeConfig(register_pack_id="formal_v1"), True),
    }.items():
        with pytest.raises(UndeclaredInputError, match=name):
            reach()
