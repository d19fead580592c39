"""Lanes, scoring and the diff work on any target, through `Answer` alone."""

from dataclasses import replace

from core_runtime.evaluation.case import Case, Expectation
from core_runtime.evaluation.eval_context import EvalContext
from core_runtime.extend import Answer
from core_runtime.packs.families import KNOWLEDGE
from core_runtime.packs.pack_set import PackSet
from core_runtime.releases.diff.compare import compare
from core_runtime.releases.sides import Side
from core_runtime.workspace.settings import Settings
from tests.builders import ROOT, starter_packs
from tests.evaluation.contexts import run_whole

PACKS = PackSet([pack for pack in starter_packs() if pack.family is not KNOWLEDGE], "a test")
CASES = {"mine": [Case(name, f"{name}?", Expectation(contains=("dam",))) for name in ("right", "wrong", "shy", "down")]}


class Scripted:
    def __init__(self, **answers):
        self.answers = {f"{name}?": answer for name, answer in answers.items()}

    def ask(self, query):
        return self.answers[query.prompt]


def context_for(target):
    return EvalContext(PACKS, Settings(), CASES, ROOT, target=target)


def test_lane_scores_an_assistant_that_is_not_the_runtime():
    target = Scripted(right=Answer("A dam."), wrong=Answer("A fish."), shy=Answer("Pass.", refused=True))
    _, rows = run_whole("mine", context_for(target))
    assert [(row.outcome, row.surface) for row in rows] == [
        ("correct", "A dam."),
        ("wrong", "A fish."),
        ("refused", "Pass."),
        ("error", ""),
    ]


def test_lanes_about_the_runtimes_internals_do_not_apply_to_another_target():
    result, rows = run_whole("orthogonality", context_for(Scripted()))
    assert (result.status, rows, {one.status for one in result.invariants}) == (
        "not_applicable",
        [],
        {"not_applicable"},
    )


def test_diff_compares_two_assistants():
    answers = dict.fromkeys(("right", "wrong", "shy", "down"), Answer("A dam."))
    before = Side("one", None, PACKS, Settings(), CASES, target=Scripted(**answers))
    diff = compare(
        before,
        replace(before, target=Scripted(**answers | {"wrong": Answer("A fish."), "right": Answer("A low dam.")})),
    )
    assert {group: [one.case for one in found] for group, found in diff.answers.items() if found} == {
        "newly_wrong": ["mine/wrong"],
        "changed_in_substance": ["mine/right"],
    }
    assert [one.case for one in diff.regressions] == ["mine/wrong"]
