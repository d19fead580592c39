"""How a case ends, and when a lane passes."""

from dataclasses import replace

import pytest

from core_runtime import RuntimeConfig
from core_runtime.assistant.conversation import memory
from core_runtime.errors import InputError, KnowledgePackError, RegisterPackError
from core_runtime.evaluation.case import Case, Expectation
from core_runtime.evaluation.lanes import LANES, run_cases
from core_runtime.evaluation.outcomes import Tally
from core_runtime.packs.families import KNOWLEDGE
from tests.evaluation.contexts import context_of, run_whole
from tests.ratification import injections as bugs
from tests.ratification.packs import fact, knowledge

ANIMALS = knowledge(fact("whale is_a mammal"), fact("fish disjoint_with mammal"))
KNOWN, UNKNOWN = "What is a whale?", "What is a zzyzx?"


def case(prompt, **expect):
    return Case("one", prompt, Expectation(**expect), place="cases.jsonl:3")


def run(*cases, **settings):
    return run_cases("mine", cases, context_of(ANIMALS, scope="full", **settings))


@pytest.mark.parametrize(
    ("prompt", "expect", "outcome", "detail"),
    [
        (KNOWN, {"contains": ("LARGE Mammal",), "excludes": ("gills",), "grounding_source": "pack"}, "correct", ""),
        ("Is a whale a fish?", {"verdict": "refuted"}, "correct", ""),
        (UNKNOWN, {"refusal": True}, "correct", ""),
        (UNKNOWN, {"refusal": "unknown_term"}, "correct", ""),
        (UNKNOWN, {"contains": ("zzyzx",)}, "refused", "expected an answer, got the refusal unknown_term"),
        (UNKNOWN, {"excludes": ("whale",)}, "refused", "expected an answer, got the refusal unknown_term"),
        (UNKNOWN, {"refusal": "safety"}, "wrong", "expected the refusal safety, got unknown_term"),
        (KNOWN, {"refusal": True}, "wrong", "expected a refusal, got an answer"),
        (KNOWN, {"contains": ("sea", "gills")}, "wrong", "lacks 'gills'"),
        (KNOWN, {"excludes": ("SEA",)}, "wrong", "should not contain 'SEA'"),
        (KNOWN, {"grounding_source": "teaching"}, "wrong", "expected grounding teaching, got pack"),
        (KNOWN, {"intent": "cause"}, "wrong", "expected the intent cause, got definition"),
        (KNOWN, {"verdict": "entailed"}, "wrong", "expected the verdict entailed, got None"),
        (KNOWN, {"cites": ("animals:fish",)}, "wrong", "does not cite animals:fish"),
        (KNOWN, {"keeps": ("sea", "mammal")}, "wrong", "drops the word 'mammal'"),
        ("Is a mammal a whale?", {"verdict": "refuted"}, "wrong", "expected the verdict refuted, got unknown"),
    ],
)
def test_case_is_scored_against_its_expectation(prompt, expect, outcome, detail):
    result = run(case(prompt, **expect))
    assert result.tally == Tally(**{outcome: 1})
    assert result.status == ("passed" if outcome == "correct" else "failed")
    assert [row.detail for row in result.failures] == ([f"cases.jsonl:3: {detail}"] if detail else [])


def crash_on(prompt, monkeypatch):
    real = memory.read_turn
    monkeypatch.setattr(memory, "read_turn", lambda typed, *rest: 1 / 0 if typed == prompt else real(typed, *rest))


def test_crash_counts_as_an_error_and_the_lane_continues(monkeypatch):
    crash_on(UNKNOWN, monkeypatch)
    result = run(replace(case(UNKNOWN, refusal=True), may_refuse=True), case(KNOWN, contains=("sea",)))
    assert (result.status, result.tally) == ("failed", Tally(correct=1, error=1))
    assert result.reasons == ("1 case ended error, such as one (cases.jsonl:3: ZeroDivisionError: division by zero)",)


def test_long_lane_keeps_each_answer_with_its_case_and_its_rows_in_order(monkeypatch):
    crash_on("", monkeypatch)
    asked = [(KNOWN, "correct"), (UNKNOWN, "refused"), ("", "error")] * 91
    cases = [Case(str(at), prompt, Expectation(contains=("sea",))) for at, (prompt, _) in enumerate(asked)]
    _, rows = run_whole("mine", context_of(ANIMALS, scope="full", cases={"mine": cases}))
    assert [row.case_id for row in rows] == [one.id for one in cases]
    assert [(row.prompt, row.outcome) for row in rows] == asked


def test_may_refuse_excuses_only_a_refusal_and_still_counts_it():
    right, refused, wrong = (
        replace(case(prompt, contains=(word,)), may_refuse=True)
        for prompt, word in ((KNOWN, "sea"), (UNKNOWN, "sea"), (KNOWN, "gills"))
    )
    result = run(right, refused)
    assert (result.status, result.tally) == ("passed", Tally(correct=1, refused=1))
    assert run(right, wrong).status == "failed"


@pytest.mark.parametrize("origin", ["derived", "generated"])
@pytest.mark.parametrize(
    ("floor", "refused", "shown"),
    [(None, 2, None), (None, 3, "99%"), (None, 200, "99%"), (0.995, 2, "99.5%"), (0.55, 90, None), (0.55, 91, "55%")],
)
def test_lane_fails_exactly_when_coverage_is_below_the_floor(origin, floor, refused, shown):
    prompts = [UNKNOWN] * refused + [KNOWN] * (200 - refused)
    cases = [replace(case(prompt, contains=("sea",)), origin=origin) for prompt in prompts]
    result = run(*cases, promotion={"coverage_floor": floor} if floor else {})
    reason = f"{refused} of 200 {origin} cases were refused, and the coverage floor is {shown}"
    assert (result.status, result.reasons) == (("failed", (reason,)) if shown else ("passed", ()))
    assert bool(result.failures) == bool(shown)


def test_coverage_floor_applies_to_each_origin_separately():
    good, refused = case(KNOWN, contains=("sea",)), case(UNKNOWN, contains=("sea",))
    result = run(*[good, replace(good, origin="derived")] * 100, replace(refused, origin="generated"))
    assert result.status == "failed"
    assert result.origins == {"written": Tally(100), "derived": Tally(100), "generated": Tally(refused=1)}


def test_one_wrong_answer_fails_the_lane():
    good, wrong = (replace(case(KNOWN, contains=(word,)), origin="derived") for word in ("sea", "gills"))
    assert run(*[good] * 199, wrong).status == "failed"


def test_empty_lane_fails():
    for result in (run(), run_whole("mine", context_of(ANIMALS, cases={"mine": []}))[0]):
        assert result.status == "failed"
        assert result.reasons[0].startswith("the lane has no case")


def test_built_in_lane_with_no_case_fails_unless_it_is_not_applicable(monkeypatch):
    monkeypatch.setitem(LANES, "cognition", replace(LANES["cognition"], makes=lambda _: ()))
    assert run_whole("cognition", context_of(ANIMALS))[0].status == "failed"
    assert (
        run_whole("cognition", context_of(keep=lambda pack: pack.family is not KNOWLEDGE))[0].status == "not_applicable"
    )


def test_derived_cases_catch_a_dropped_citation(monkeypatch):
    result, rows = run_whole("cognition", context_of(ANIMALS))
    assert (result.status, result.origins) == ("passed", {"derived": Tally(correct=6)})
    assert [row.verdict for row in rows if row.band == "fact"] == ["entailed", "refuted"]
    bugs.definitions_cite_nothing(monkeypatch)
    assert run_whole("cognition", context_of(ANIMALS))[0].tally == Tally(correct=2, wrong=4)


def test_misspelt_lane_is_rejected_with_a_suggestion():
    with pytest.raises(InputError, match="Did you mean 'cognition'"):
        run_whole("cognitoin", context_of())


def test_case_with_an_unknown_pack_is_reported_with_its_line():
    with pytest.raises(RegisterPackError, match=r"cases\.jsonl:3: .*Did you mean 'terse_v1'"):
        run(replace(case(KNOWN, refusal=True), config=RuntimeConfig(register_pack_id="terse")))


def test_case_whose_packs_fail_to_mount_is_reported_with_its_line():
    notes = knowledge(fact("fish is_a animal"), pack_id="notes", entries=())
    pinned = replace(case(KNOWN, refusal=True), config=RuntimeConfig(knowledge_pack_ids=("notes",)))
    with pytest.raises(KnowledgePackError, match=r"^cases\.jsonl:3: .*'fish' names no entry"):
        run_cases("mine", [pinned], context_of(ANIMALS, notes))


@pytest.mark.parametrize(
    ("tally", "bound"),
    [
        (Tally(), 1.0),
        (Tally(refused=50, error=5), 1.0),
        (Tally(wrong=4), 1.0),
        (Tally(correct=1), 0.95),
        (Tally(correct=100), 0.029513),
        (Tally(correct=100, refused=900), 0.029513),
        (Tally(correct=1_000_000), 2.99573e-6),
        (Tally(correct=1, wrong=1), 0.95**0.5),
        (Tally(correct=9, wrong=1), 0.394163),
        (Tally(correct=5, wrong=5), 0.777559),
        (Tally(correct=95, wrong=5), 0.102253),
    ],
    ids=str,
)
def test_upper_bound_matches_clopper_pearson(tally, bound):
    assert tally.wrong_upper_95 == pytest.approx(bound, rel=1e-5)
