"""An operator's day under `core ui`, with Dagster's real web server and daemon. The steps share one workspace."""

import os
import signal
import socket
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import dagster as dg
import pytest

from core_pipelines.orchestration.instance import open_instance
from core_pipelines.orchestration.ui import serve_ui
from core_pipelines.scaffold import init_workspace
from core_runtime.errors import InputError
from core_runtime.importing import import_glossary
from core_runtime.lifecycle import status
from core_runtime.packs.families import KNOWLEDGE, REGISTER
from core_runtime.release_format.release import open_live, read_head
from core_runtime.workspace.lock import locked
from tests.builders import RIVERS
from tests.lifecycle.steps import edit_register, select, slim, turn_knobs_off, write_case, write_pack
from tests.pipelines.ui_client import eventually, served
from tests.plugins.steps import plug_in

pytestmark = pytest.mark.slow


class Day:
    def __init__(self, workspace, instance, ui, alerts):
        self.workspace, self.instance, self.ui, self.alerts = workspace, instance, ui, alerts

    def finished(self, run_id):
        return eventually(lambda: (run := self.instance.get_run_by_id(run_id)).is_finished and run)

    def after(self, change, job):
        """Make a change, and return the run of `job` that the sensors then start, once it has finished."""
        before = self.instance.get_run_ids(dg.RunsFilter(job_name=job))
        with locked(self.workspace):
            change()
        return self.finished(
            *eventually(lambda: set(self.instance.get_run_ids(dg.RunsFilter(job_name=job))) - set(before))
        )

    def turns_green(self):
        eventually(lambda: (self.ui.stale(), set(self.ui.checks().values())) == (set(), {"SUCCEEDED"}))

    def metadata(self, *path):
        return self.instance.get_latest_materialization_event(dg.AssetKey(path)).asset_materialization.metadata


@pytest.fixture(scope="module")
def day(tmp_path_factory):
    alerts = []

    class Hook(BaseHTTPRequestHandler):
        def do_POST(self):
            alerts.append(self.rfile.read(int(self.headers["Content-Length"])))
            self.send_response(204)
            self.end_headers()

    with pytest.MonkeyPatch.context() as patch:
        workspace = slim(init_workspace(tmp_path_factory.mktemp("day"), bare=True), patch)
    write_pack(workspace, RIVERS)
    with HTTPServer(("127.0.0.1", 0), Hook) as hook, open_instance(workspace) as instance:
        threading.Thread(target=hook.serve_forever, daemon=True).start()
        with (workspace.root / "core.toml").open("a") as settings:
            settings.write(f'[alerts]\nwebhook = "http://127.0.0.1:{hook.server_port}/"\n')
        with served(workspace) as ui:
            day = Day(workspace, instance, ui, alerts)
            assert day.finished(*eventually(lambda: instance.get_run_ids(dg.RunsFilter(job_name="promote")))).is_success
            yield day
        hook.shutdown()


def test_first_start_makes_everything_green(day):
    day.turns_green()


def test_one_pack_is_ratified_alone(day):
    run = day.finished(day.ui.materialize("register/formal_v1"))
    assert run.is_success
    assert select(day.workspace, f"select pack_id from ratifications where run_id = '{run.run_id}'") == [("formal_v1",)]
    assert day.metadata("register", "formal_v1")["mastery_report"].data["ratified"]
    assert day.ui.stale() == set()


def test_edit_is_followed_to_its_release(day):
    promoted = day.after(
        lambda: edit_register(day.workspace, version=2, discourse_markers={"closings": ["Over."]}), "promote"
    )
    assert (promoted.is_success, open_live(day.workspace).packs.get(REGISTER, "terse_v1").model.version) == (True, 2)
    shown = day.metadata("live_release")
    assert shown["changed_packs"].text == "register/terse_v1 (changed)"
    assert "Over" in shown["changed_answers"].records[0].data["answer"]
    assert day.instance.get_run_by_id(shown["evaluated_by"].run_id).job_name == "evaluate"
    assert day.ui.stale() == set()


def test_missing_comma_fails_one_pack_and_says_where(day):
    path, live = day.workspace.packs / "register" / "formal_v1.json", read_head(day.workspace)
    good = path.read_text()
    failed = day.after(lambda: path.write_text(good.replace('",\n', '"\n', 1)), "evaluate")
    assert day.ui.red_checks() == {
        "register/formal_v1:ratified",
        "ratified_register:schema",
        "live_release:newest_candidate_passes",
    }
    assert day.ui.stale() == {"register/formal_v1", "candidate"}
    [failure] = day.instance.all_logs(failed.run_id, of_type=dg.DagsterEventType.STEP_FAILURE)
    assert "formal_v1.json:3: " in failure.dagster_event.step_failure_data.error.message
    assert {status for name, status in day.ui.checks().items() if "_lane" in name} == {"EXECUTION_FAILED"}
    key = dg.AssetCheckKey(dg.AssetKey(["register", "formal_v1"]), "ratified")
    shown = day.instance.get_latest_asset_check_evaluation_record(key).evaluation.metadata["counterexample"].text
    assert "formal_v1.json:3: " in shown
    assert "Add the missing comma" in shown
    assert day.after(lambda: path.write_text(good), "promote").is_success
    day.turns_green()
    assert read_head(day.workspace) == live


def test_failed_invariant_is_red_and_the_release_cannot_be_forced(day):
    live, undo = read_head(day.workspace), []
    assert day.after(lambda: undo.append(turn_knobs_off(day.workspace)), "evaluate").is_failure
    assert "register_lane:invariant_terse_substantively_distinct_from_neutral" in day.ui.red_checks()
    forced = day.finished(day.ui.materialize("live_release"))
    assert (forced.is_failure, read_head(day.workspace)) == (True, live)
    assert select(day.workspace, f"select distinct step from blocks where run_id = '{forced.run_id}'") == [("promote",)]
    noted = eventually(lambda: day.instance.fetch_observations(dg.AssetKey("live_release"), limit=1).records)
    assert noted[0].asset_observation.metadata["blocked_because"].text
    broken = day.workspace.packs / "register" / "broken_v1.json"
    assert day.after(lambda: broken.write_text("{"), "evaluate").is_failure
    assert "register_lane:invariant_terse_substantively_distinct_from_neutral" in day.ui.red_checks()
    assert day.after(lambda: (broken.unlink(), undo[0]()), "promote").is_success


def test_new_and_deleted_things_show_without_a_restart(day):
    workspace = day.workspace

    def change():
        (workspace.packs / "register" / "convivial_v1.json").rename(workspace.root / "convivial.json")
        (workspace.packs / "register" / "warm_v1.json").write_text(
            (workspace.root / "convivial.json").read_text().replace("convivial_v1", "warm_v1")
        )
        write_case(workspace, "house", refusal=True)
        plug_in(workspace, "invariant('house', name='is_polite')(lambda case, answer: None)")
        settings = workspace.root / "core.toml"
        settings.write_text(settings.read_text().replace('"02:00"', '"03:15"'))

    assert day.after(change, "promote").is_success
    checks = eventually(lambda: "house_lane:is_polite" in (found := day.ui.checks()) and found)
    assert (checks["house_lane:is_polite"], checks["register/warm_v1:ratified"]) == ("SUCCEEDED", "SUCCEEDED")
    assert "register/convivial_v1" not in day.ui.nodes()
    assert day.instance.get_latest_materialization_event(dg.AssetKey(["register", "convivial_v1"]))
    assert (day.ui.cron(), day.ui.stale()) == (["15 3 * * *"], set())


def test_source_is_followed_to_its_release_but_never_over_a_hand_edit(day):
    workspace, source = day.workspace, day.workspace.root / "locks.csv"
    entries = workspace.packs / "knowledge" / "locks" / "entries.jsonl"

    def save(definition):
        source.write_text(f"term,definition\npound lock,{definition}\n")

    def first_import_and_edits():
        save("A chamber.")
        import_glossary(workspace, source, "locks")
        entries.write_text(entries.read_text().replace("A chamber.", "A basin."))
        save("A gate.")

    assert day.after(first_import_and_edits, "import_sources").is_failure
    assert ("origin/locks_origin:imported" in day.ui.red_checks(), "A basin." in entries.read_text()) == (True, True)
    assert [one.cause for one in status(workspace).stale] == ["hand_edited"]
    assert day.after(lambda: save("A basin.\nflash lock,A gate."), "import_sources").is_success
    eventually(lambda: status(workspace).state == "live" and not day.ui.stale())
    assert len(open_live(workspace).packs.get(KNOWLEDGE, "locks").rows("entries.jsonl")) == 2
    eventually(lambda: not day.ui.red_checks())
    assert len(day.instance.get_run_ids(dg.RunsFilter(job_name="import_sources"))) == 2


def started_nightly(day):
    run_id = day.ui.materialize(job="nightly")
    steps = lambda: day.instance.all_logs(run_id, of_type=dg.DagsterEventType.STEP_START)  # noqa: E731
    eventually(lambda: "deduction_lane" in [event.step_key for event in steps()])
    return run_id


def test_nightly_from_the_button_is_real_and_cancelling_it_is_no_verdict(day):
    run_id = started_nightly(day)
    day.ui.terminate(run_id)
    assert day.finished(run_id).status is dg.DagsterRunStatus.CANCELED
    [(scope, seed, passed)] = select(day.workspace, f"select scope, seed, passed from runs where run_id = '{run_id}'")
    assert (scope, seed > 0, passed) == ("nightly", True, None)
    assert select(day.workspace, f"select distinct reused_from from reuse where run_id = '{run_id}'") == [(None,)]
    assert (status(day.workspace).alarms, day.alerts, day.ui.red_checks()) == ((), [], set())
    eventually(lambda: set(day.ui.checks().values()) == {"SUCCEEDED"})


def test_nightly_whose_process_is_killed_fails_and_alerts(day):
    run_id = started_nightly(day)
    events = day.instance.all_logs(run_id, of_type=dg.DagsterEventType.ENGINE_EVENT)
    os.kill(
        next(
            int(found["pid"].value)
            for one in events
            if "pid" in (found := one.dagster_event.engine_event_data.metadata)
        ),
        signal.SIGKILL,
    )
    assert day.finished(run_id).is_failure
    assert b"nightly_failed" in eventually(lambda: day.alerts)[0]
    eventually(lambda: "live_release:no_alarms" in day.ui.red_checks())


def test_busy_port_is_explained(small):
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(InputError, match="Choose another with --port"):
        serve_ui(small, taken.getsockname()[1], print)
