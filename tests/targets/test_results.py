"""A target's results in JUnit, SQL, the diff, the report and Dagster."""

from xml.etree import ElementTree

import dagster as dg
import pytest

from core_pipelines.orchestration.assets.targets import target_key
from tests.lifecycle.steps import select
from tests.serving.steps import core, document
from tests.targets.bot import inventive, running_bot
from tests.targets.steps import failed_checks, point_at, tried


def test_junit_fails_each_wrong_case_and_the_check(team, bot, tmp_path):
    bot.answer = inventive
    result = tried(team, "--junit", str(tmp_path / "junit.xml"), code=1)
    failing = [one.get("name") for one in ElementTree.parse(tmp_path / "junit.xml").iterfind(".//testcase[failure]")]
    wrong = [case["case_id"] for case in result["cases"] if case["outcome"] == "wrong"]
    assert sorted(failing) == sorted([*wrong, *failed_checks(result)])


def test_targets_rows_are_apart_from_the_runtimes(team, bot):
    before = document(team, "status")
    bot.answer = inventive
    result = tried(team, code=1)
    assert select(team, "select target, bool_and(passed) from runs group by all order by 1") == [
        ("bot", False),
        ("builtin", True),
    ]
    assert len(document(team, "sql", "--saved", "target_cases")) == result["wrong"]
    assert document(team, "status") | {"targets": before["targets"]} == before


def test_diff_shows_what_became_wrong_as_text(team, bot):
    tried(team)
    core(team, "promote", "--target", "bot")
    core(team, "diff", "--target", "bot", "--check")
    bot.answer = inventive
    wrong = tried(team, code=1)["wrong"]
    assert f"Newly wrong ({wrong})" in core(team, "diff", "--target", "bot", "--check", code=1).stdout
    markdown = core(team, "diff", "--target", "bot", "--markdown").stdout
    assert ("barge" in markdown, "<b>barge" in markdown) == (True, False)


def test_report_sets_targets_side_by_side_and_marks_the_offending_sentence(team, tmp_path):
    tried(team)
    with running_bot() as other:
        other.answer = inventive
        point_at(team, other, "rival")
        core(team, "test", "--target", "rival", code=1)
    found = document(team, "report", "--out", str(tmp_path / "report.html"))
    page = (tmp_path / "report.html").read_text()
    assert (found["verdict"], list(found["targets"])) == ("live", ["bot", "rival"])
    assert '<th class="n">bot</th><th class="n">rival</th>' in page
    assert 'Good question! <mark class="wrong">A ' in page
    assert "&lt;b&gt;barge&lt;/b&gt;.</mark>" in page


def test_target_is_an_asset_after_the_candidate_with_checks(team, bot, definitions):
    bot.answer = inventive
    found = definitions()
    assert found.resolve_asset_graph().get(target_key("bot")).parent_keys == {dg.AssetKey("candidate")}
    for job in found.resolve_all_job_defs():
        has_target = target_key("bot") in job.asset_layer.executable_asset_keys
        assert has_target == (job.name in ("evaluate_targets", "__ASSET_JOB")), job.name
    run = found.resolve_job_def("evaluate_targets").execute_in_process(raise_on_error=False)
    checks = {one.check_name: one.passed for one in run.get_asset_check_evaluations()}
    assert (run.success, checks["within_max_wrong"], checks["no_errors"]) == (False, False, True)


@pytest.mark.parametrize(("when", "nightly", "on_change"), [("manual", 0, 0), ("nightly", 1, 0), ("on_change", 0, 1)])
def test_target_runs_by_itself_only_if_it_asks_to(team, bot, definitions, when, nightly, on_change):
    point_at(team, bot, run=when)
    found, instance = definitions(), dg.DagsterInstance.ephemeral()
    assert found.resolve_job_def("evaluate").execute_in_process(instance=instance).success
    repository = found.get_repository_def()
    night = found.resolve_schedule_def("targets_every_night").evaluate_tick(
        dg.build_schedule_context(repository_def=repository)
    )
    assert len(night.run_requests) == nightly
    sensor, cursor, requested = found.resolve_sensor_def("targets_on_change"), None, []
    for version in (1, 1, 2):
        point_at(team, bot, run=when, version=version)
        tick = sensor.evaluate_tick(dg.build_sensor_context(instance, cursor, repository_def=repository))
        cursor = tick.cursor
        requested.append(len(tick.run_requests))
    assert (requested, bot.requests) == ([on_change, 0, on_change], [])


def test_core_run_asks_a_changed_target_once_and_is_not_blocked_by_it(team, bot):
    point_at(team, bot, run="on_change")
    bot.answer = inventive
    first, second = (document(team, "run") for _ in range(2))
    assert (first["passed"], [(one["target"], one["passed"]) for one in first["targets"]]) == (True, [("bot", False)])
    assert second["targets"] == []
