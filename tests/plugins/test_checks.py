"""A team's gates, invariants and scorers count, and are reported, as built-in ones are."""

import json

import dagster as dg
import pytest

from core_pipelines.cli.junit import finished
from core_pipelines.orchestration.instance import open_instance
from core_pipelines.orchestration.launch import run_lifecycle
from core_pipelines.report.page import render
from core_pipelines.report.report_data import gather
from core_runtime import ChatRuntime
from core_runtime.errors import BlockedError, InputError
from core_runtime.extend import Answer, Case, invariant
from core_runtime.lifecycle import Run
from core_runtime.lifecycle.evaluation import Evaluation
from core_runtime.lifecycle.steps import take_steps
from core_runtime.release_format.release import live_folder, read_head
from core_runtime.releases.verification import verify
from core_runtime.review import proposals as review
from core_runtime.review.proposal_list import listing
from tests.lifecycle.steps import promote, release, select
from tests.plugins.steps import name_plugins, plug_in, write_cases

pytestmark = pytest.mark.slow

RULES = """
@gate(family="knowledge")
def has_entries(pack):
    return None if len(pack.entries) >= {entries} else f"{{pack.id}} is thin"

@invariant(lane="cognition")
def is_short(case, answer):
    print("checking", case.id)
    return "too long" if len(answer.text) > {characters} else None

@invariant(lane="house")
def cites_a_row(case, answer):
    return None if answer.evidence and answer.contexts and not answer.refused else "no row"

@scorer
def max_words(case, answer, limit):
    return "wordy" if len(answer.text.split()) > limit else None
"""


def with_rules(workspace, entries=1, characters=900, words=40):
    plug_in(workspace, RULES.format(entries=entries, characters=characters))
    write_cases(workspace, "house", {"scorers": {"max_words": words}})
    return workspace


def evaluated(workspace):
    with Run(workspace, "test") as run:
        take_steps(run, last="lanes")
    return run


def test_passing_checks_are_in_the_signed_release(small, capsys):
    release(with_rules(small))
    folder = live_folder(small)
    evidence = json.loads((folder / "evidence.json").read_text())
    assert (evidence["required"]["cognition"], evidence["required"]["house"]) == (["is_short"], ["cites_a_row"])
    assert evidence["lanes"]["cognition"]["invariants"]["is_short"]["checked"] == 8
    assert '"has_entries"' in (folder / "packs/knowledge/terms/terms.mastery_report.json").read_text()
    assert (verify(None, small).faults, capsys.readouterr().out) == ([], "")
    (folder / "plugins/house_rules.py").write_text("")
    assert any("not the plug-in file that was evaluated" in fault for fault in verify(None, small).faults)


@pytest.mark.parametrize(
    ("strict", "name", "check", "sql"),
    [
        (
            {"entries": 99},
            "has_entries",
            ("ratified_knowledge", "has_entries"),
            "gate from gate_results where not passed",
        ),
        (
            {"characters": 5},
            "is_short",
            ("cognition_lane", "is_short"),
            "invariant from invariant_results where status = 'failed'",
        ),
        ({"words": 2}, "max_words", ("house_lane", "cases_pass"), "detail from case_results where failed"),
    ],
)
def test_failing_check_blocks_and_is_named_everywhere(small, strict, name, check, sql):
    outcome = run_lifecycle(Run(with_rules(small, **strict), "cli"), promote=True)
    assert (outcome.passed, read_head(small), outcome.unusable_input) == (False, None, None)
    with open_instance(small) as instance:
        record = instance.get_latest_asset_check_evaluation_record(dg.AssetCheckKey(dg.AssetKey(check[0]), check[1]))
    assert not record.evaluation.passed
    [(stored,)] = select(small, f"select {sql}")
    for shown in (
        stored,
        outcome.reasons[0],
        finished(Evaluation("run", None, outcome.reasons, outcome.lanes, outcome.ratifications)).decode(),
        render(gather(small)),
    ):
        assert name in shown
    with pytest.raises(BlockedError, match=name):
        promote(small)


@pytest.mark.parametrize(
    ("body", "says"),
    [
        ("1 / 0", "ZeroDivisionError at house_rules.py:3"),
        ("raise SystemExit(0)", "SystemExit"),
        ("return True", "returned True"),
        ("return ''", "returned ''"),
    ],
)
@pytest.mark.parametrize("kind", ['gate("knowledge")', 'invariant("house")', "scorer"])
def test_check_that_breaks_fails_by_name_and_hides_no_other(small, kind, body, says):
    source = f"def broken(*_):\n    {body}\ndef after(*_):\n    yield 'also bad'\n{kind}(broken)\n{kind}(after)\n"
    plug_in(small, source)
    write_cases(small, "house", {"scorers": {"broken": 1, "after": 1}} if kind == "scorer" else {"contains": ["dam"]})
    reasons = "\n".join(evaluated(small).reasons)
    assert "broken: the check " in reasons
    assert says in reasons
    assert "after: " in reasons
    assert "also bad" in reasons


@pytest.mark.parametrize(
    ("source", "says"),
    [
        ("def f(:\n", r"house_rules.py:2: .*SyntaxError"),
        ("import not_installed\n", r"house_rules.py:2: .*No module named 'not_installed'"),
        ("x = 1\n", "declares no check"),
        ("@gate(family='knowlege')\ndef f(pack): ...", r"house_rules.py:2: .*Did you mean 'knowledge'"),
        ("@gate\ndef f(pack): ...", "needs its family"),
        ("@invariant(lane='cogniton')\ndef f(case, answer): ...", r"house_rules.py:2: .*Did you mean 'cognition'"),
        ("@invariant(lane='cognition')\ndef f(answer): ...", r"Write it as f\(case, answer\)"),
        ("@scorer\nasync def f(case, answer): ...", "is async"),
        ("@gate('register')\ndef schema(pack): ...", "also the name of a built-in check"),
        ("@scorer\ndef f(c, a): ...\n@scorer\ndef f(c, a): ...", r"py:4: 'f' is also the name of the check at .*py:2"),
    ],
)
def test_unusable_plugin_is_an_input_error_with_its_place(small, source, says):
    plug_in(small, source)
    with pytest.raises(InputError, match=says):
        evaluated(small)


@pytest.mark.parametrize(
    ("settings", "says"),
    [
        ({"modules": ["house_rule"]}, "Did you mean 'house_rules'"),
        ({"modules": ["checks/house_rules.py"]}, '"checks.house_rules"'),
        ({"modules": ["json"]}, "a module of Python"),
        ({"modules": ["house_rules"], "files": ["../secret"]}, "not a path inside the workspace"),
        ({"modules": ["house_rules"], "files": ["words.txt"]}, "no file 'words.txt'"),
    ],
)
def test_mistaken_setting_names_its_line_and_fix(small, settings, says):
    name_plugins(with_rules(small), **settings)
    with pytest.raises(InputError, match=rf"core.toml:\d+: .*{says}"):
        evaluated(small)


def test_unknown_scorer_names_its_case(small):
    write_cases(with_rules(small), "house", {"scorers": {"max_word": 3}})
    with pytest.raises(InputError, match=r"cases.jsonl:1: .*Did you mean 'max_words'"):
        evaluated(small)


def test_matches_and_cites_judge_the_answer(small):
    right = [{"matches": [r"^A weir is .*(dam|wall)"]}, {"cites": ["weir"]}, {"cites": ["terms:weir"]}]
    write_cases(small, "house", *right, {"matches": ["^a weir"]}, {"cites": ["dam"]})
    evaluated(small)
    found = select(small, "select outcome from case_results where lane = 'house' order by case_id")
    assert [outcome for (outcome,) in found] == ["correct"] * 3 + ["wrong"] * 2
    write_cases(small, "house", {"matches": ["(open"]})
    with pytest.raises(InputError, match=r"cases.jsonl:1: .*not a regular expression"):
        evaluated(small)


def test_review_is_stopped_only_by_what_the_row_breaks(small):
    source = """
    @gate("knowledge")
    def house_style(pack):
        yield None if pack.licence else "no licence"
        yield from (f"{row['lemma']} is rude" for row in pack.entries if "silly" in row["gloss"])
    """
    release(small)
    plug_in(small, source)
    for gloss in ("a silly fence", "a fence in a stream"):
        ChatRuntime.open(small.root).chat(f"No, a weir is {gloss}.")
    rude, plain = listing(small)
    with pytest.raises(BlockedError, match="weir is rude"):
        review.accept(small, rude.id)
    assert review.accept(small, plain.id).status == "accepted"


def test_decorated_function_can_be_called_in_a_teams_own_test():
    @invariant(lane="cognition")
    def echoes(case, answer):
        return None if case.prompt in answer.text else "it does not"

    assert echoes(Case("one", "Why?"), Answer("Because.")) == "it does not"


def test_reason_that_a_generator_returns_counts(small):
    plug_in(small, "@gate('knowledge')\ndef mixed(pack):\n    if pack.entries:\n        return 'wrong'\n    yield None")
    assert evaluated(small).reasons == ("knowledge pack 'terms' failed mixed: wrong",)


def test_module_that_declares_nothing_is_named_beside_one_that_does(small):
    (with_rules(small).root / "forgotten.py").write_text("def check(pack): ...")
    name_plugins(small, modules=["house_rules", "forgotten"])
    with pytest.raises(InputError, match="'forgotten' declares no check"):
        evaluated(small)
