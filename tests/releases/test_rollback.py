"""Going back, and reading the ledger."""

import json

import dagster as dg
import pytest
from typer.testing import CliRunner

from core_pipelines.cli import app
from core_pipelines.orchestration import sensors, tags
from core_runtime.errors import BlockedError, InputError, IntegrityError
from core_runtime.lifecycle import Run, status
from core_runtime.lifecycle.input_digests import inputs_digest
from core_runtime.release_format.release import open_live
from core_runtime.releases.ledger import commit, read_ledger
from tests.lifecycle.steps import edit_register, promote, release, select


def core(workspace, *arguments, code=0):
    done = CliRunner().invoke(app, ["-C", str(workspace.root), *arguments, "--json"], catch_exceptions=False)
    assert done.exit_code == code, done.output
    return json.loads(done.stdout)


def test_rollback_appends_to_the_ledger_and_goes_forward_only_when_told(twice):
    first, second = read_ledger(twice)
    assert core(twice, "rollback") == {"live": first.candidate, "number": 3, "restores": 1}
    assert (read_ledger(twice)[:2], open_live(twice).candidate) == ([first, second], first.candidate)
    assert select(twice, "select action, restores from releases where number = 3") == [("rollback", 1)]
    assert core(twice, "verify")["trusted"] is True
    for options, reason in (((), "no earlier"), (("--to", "0"), "no release 0"), (("--to", "1"), "live now")):
        with pytest.raises(InputError, match=reason):
            core(twice, "rollback", *options)
    assert core(twice, "rollback", "--to", "2")["live"] == second.candidate


def test_rollback_to_a_damaged_release_is_blocked(twice):
    first, second = read_ledger(twice)
    (twice.releases / first.candidate / "cases/mine/cases.jsonl").write_text("")
    with pytest.raises(BlockedError, match=r"cases\.jsonl"):
        core(twice, "rollback")
    assert open_live(twice).candidate == second.candidate


def test_only_a_person_can_promote_a_rolled_back_release(twice):
    bad = open_live(twice).candidate
    core(twice, "rollback")
    run = dg.DagsterRun("evaluate", tags={tags.CANDIDATE: bad, tags.INPUTS: inputs_digest(twice)})
    event = dg.DagsterEvent(dg.DagsterEventType.RUN_SUCCESS.value, "evaluate")
    context = dg.build_run_status_sensor_context("promote_on_pass", event, dg.DagsterInstance.ephemeral(), run)
    assert "rolled back in entry 3" in sensors.promotion_requester(twice)(context).skip_message
    with pytest.raises(BlockedError, match="rolled back in entry 3"), Run(twice, "sensor") as requested_earlier:
        requested_earlier.promote(bad)
    assert "rolled back in entry 3" in status(twice).notices[0]
    assert (promote(twice, accept_revert=True).number, open_live(twice).candidate, status(twice).notices) == (
        4,
        bad,
        (),
    )


def test_rollback_is_shown_once_in_dagster(twice):
    core(twice, "rollback")
    show, instance = sensors.ledger_watcher(twice), dg.DagsterInstance.ephemeral()
    tick = show.evaluate_tick(dg.build_sensor_context(instance=instance))
    [shown] = [event.metadata for event in tick.asset_events]
    assert (shown["action"].value, shown["signer"].value) == ("rollback", read_ledger(twice)[0].signer)
    assert [record.data["restores"] for record in shown["ledger"].records] == [1, None, None]
    assert not show.evaluate_tick(dg.build_sensor_context(instance=instance, cursor=tick.cursor)).asset_events


def test_releases_at_names_the_release_that_was_live_then(twice):
    first, second = core(twice, "releases")
    assert (first["live"], second["live"]) == (False, True)
    for moment, expected in (("2001-01-01", []), (first["at"], [first]), ("2999-01-01T00:00+02:00", [second])):
        assert core(twice, "releases", "--at", moment) == expected
    with pytest.raises(InputError, match="not a time"):
        core(twice, "releases", "--at", "teatime")


def test_ledger_cut_back_with_its_head_is_caught_by_the_warehouse(twice):
    commit(twice, [], read_ledger(twice)[0])
    for command in ("verify", "releases", "promote", "rollback"):
        with pytest.raises(IntegrityError, match="entry 2, which the warehouse recorded"):
            core(twice, command)
    assert "entry 2" in core(twice, "status", code=1)["alarms"][0]


def test_slow_run_of_an_older_edit_leaves_the_newer_release_live(twice):
    older = open_live(twice).candidate
    edit_register(twice, version=3)
    newer = release(twice).candidate
    with pytest.raises(BlockedError, match="have changed"), Run(twice, "sensor") as slow:
        slow.promote(older)
    assert open_live(twice).candidate == newer
