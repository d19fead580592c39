"""CORE's runtime and outside assistants share a protocol, a result and a tally."""

import pytest

from core_runtime.evaluation.outcomes import OUTCOMES, WORST_FIRST, CaseResult, Tally
from core_runtime.release_format.release import open_live
from core_runtime.targets.builtin import BuiltinTarget
from core_runtime.targets.outside.caller_pool import CallerPool
from core_runtime.targets.outside.kinds import load_target
from core_runtime.targets.outside.reply_log import ReplyLog
from core_runtime.targets.target import Query
from core_runtime.warehouse import tables
from tests.targets.bot import GLOSSARY


def test_runtime_and_endpoint_answer_the_same_queries_in_order(team, tmp_path):
    live, terms = open_live(team), [*list(GLOSSARY)[:2], next(iter(GLOSSARY))]
    pool = CallerPool(load_target(team, "bot"), ReplyLog(tmp_path / "replies.jsonl"), lambda done, due: None)
    for target in (BuiltinTarget(live.packs, live.settings), pool):
        answers = target.answers([Query(f"What does “{term}” mean?") for term in terms])
        assert [term in one.text.lower() for term, one in zip(terms, answers, strict=True)] == [True] * 3
    assert pool.calls == 2


def test_repeats_of_a_case_count_once_in_the_bound():
    said = {"a": ["correct"] * 3, "b": ["correct", "wrong", "wrong"], "c": ["refused", "unverified", "error"]}
    results = [
        CaseResult("lane", key, "derived", "", "", outcome, False, "", "", case_key=key)
        for key, outcomes in said.items()
        for outcome in outcomes
    ]
    tally = Tally.of(results)
    assert (tally.total, tally.wrong) == (9, 2)
    assert tally.wrong_upper_95 == pytest.approx(Tally(correct=1, wrong=1).wrong_upper_95)


def test_every_field_of_a_result_and_a_tally_is_stored():
    assert set(CaseResult._fields) <= set(tables.CASE_RESULTS.schema.names)
    assert set(Tally().columns) <= set(tables.LANE_SUMMARIES.schema.names) & set(tables.BAND_SUMMARIES.schema.names)
    assert sorted(WORST_FIRST) == sorted(OUTCOMES)
