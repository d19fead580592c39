"""What Dagster records of each pack, and what it does not."""

import json
import shutil

import dagster as dg
import pytest

from core_pipelines.orchestration import tags
from core_pipelines.orchestration.instance import dagster_home, open_instance
from core_pipelines.orchestration.launch import run_lifecycle
from core_runtime.errors import InputError
from core_runtime.lifecycle import Run
from core_runtime.serving.service import Service
from tests.builders import RIVERS, fact, knowledge
from tests.faults.scenario import small_workspace
from tests.lifecycle.steps import edit_register, evaluate, release, select, write_case, write_pack
from tests.plugins.steps import plug_in

pytestmark = pytest.mark.slow


@pytest.fixture
def small(tmp_path, monkeypatch):
    workspace = small_workspace(tmp_path / "small", monkeypatch)
    write_pack(workspace, RIVERS)
    write_pack(workspace, knowledge(fact("terms:rain", "part_of", "terms:water"), pack_id="notes", relations={}))
    return workspace


def launch(workspace, promote=True):
    return run_lifecycle(Run(workspace, "cli"), promote=promote)


def materialize(definitions, workspace, job, names=None, **options):
    selection = names and [dg.AssetKey.from_user_string(name) for name in names]
    found = definitions.resolve_job_def(job) if job else definitions.resolve_implicit_global_asset_job_def()
    with open_instance(workspace) as instance:
        return found.execute_in_process(instance=instance, asset_selection=selection, raise_on_error=False, **options)


def packs_made(workspace, run_id):
    with open_instance(workspace) as instance:
        events = instance.all_logs(run_id, of_type=dg.DagsterEventType.ASSET_MATERIALIZATION)
    return {key.to_user_string() for event in events if (key := event.dagster_event.asset_key).path[1:]}


def last_check(workspace, asset, name):
    with open_instance(workspace) as instance:
        key = dg.AssetCheckKey(dg.AssetKey.from_user_string(asset), name)
        return instance.get_latest_asset_check_evaluation_record(key).evaluation


def edit_entries(workspace, old, new):
    path = workspace.packs / "knowledge/terms/entries.jsonl"
    path.write_text(path.read_text().replace(old, new))


def test_run_records_only_the_packs_that_an_edit_reaches(small):
    assert len(packs_made(small, launch(small).run_id)) == 9
    edit_register(small, version=2)
    assert packs_made(small, launch(small).run_id) == {"register/terse_v1"}
    edit_entries(small, "a clear liquid", "a liquid")
    assert packs_made(small, launch(small).run_id) == {"knowledge/terms", "knowledge/notes"}


def test_edit_gives_a_new_version_to_its_own_sources_only(small, load_definitions):
    launch(small)
    edit_entries(small, "a clear liquid", "a liquid")
    definitions = load_definitions()
    with open_instance(small) as instance:
        events = definitions.resolve_sensor_def("show_edits")(dg.build_sensor_context(instance=instance)).asset_events
    edited = {event.asset_key for event in events}
    assert {key.to_user_string() for key in edited} == {"source/knowledge/terms_source", "knowledge_sources"}
    specs = definitions.resolve_all_asset_specs()
    stale = {spec.key.to_user_string() for spec in specs if edited & {dep.asset_key for dep in spec.deps}}
    assert stale == {"knowledge/terms", "knowledge/notes", "ratified_knowledge"}


def test_regression_turns_a_check_red_before_any_promotion(small):
    (small.cases / "mine").mkdir(parents=True)
    case = {"id": "boat", "prompt": "What is navigable?", "expect": {"contains": ["deep"]}, "may_refuse": True}
    (small.cases / "mine/cases.jsonl").write_text(json.dumps(case))
    launch(small)
    edit_entries(small, '"lemma":"navigable"', '"lemma":"passable"')
    outcome = launch(small, promote=False)
    assert all(lane.passed for lane in outcome.lanes)
    assert (
        "mine/boat was correct" in last_check(small, "live_comparison", "no_regression").metadata["counterexample"].text
    )
    assert (outcome.passed, last_check(small, "live_release", "newest_candidate_passes").passed) == (False, False)


def test_failing_lane_is_red_even_with_its_checks_deselected(small, load_definitions):
    write_case(small, "mine", contains=["no such words"])
    launch(small)
    lane = dg.AssetSelection.assets("mine_lane").without_checks()
    definitions = dg.Definitions.merge(load_definitions(), dg.Definitions(jobs=[dg.define_asset_job("alone", lane)]))
    result = materialize(definitions, small, "alone")
    shown = last_check(small, "mine_lane", "cases_pass")
    assert (result.success, shown.passed, shown.metadata["run"].run_id) == (False, False, result.run_id)


def test_red_check_stays_red_through_runs_that_do_not_reach_it(small, load_definitions):
    write_case(small, "mine", contains=["no such words"])
    passed = next(one.lane for one in launch(small).lanes if one.passed)
    shown = last_check(small, "mine_lane", "cases_pass").metadata["counterexample"]
    (small.packs / "register/terse_v1.json").write_text("{")
    stopped = launch(small).run_id
    again = last_check(small, "mine_lane", "cases_pass")
    assert (again.passed, again.metadata["counterexample"]) == (False, shown)
    assert again.metadata["not_reached_by"].run_id == stopped
    definitions = load_definitions()
    with open_instance(small) as instance:
        green = instance.get_latest_asset_check_evaluation_record(
            dg.AssetCheckKey(dg.AssetKey(f"{passed}_lane"), "cases_pass")
        )
        assert (green.run_id, green.status.value) == (stopped, "PLANNED")
        queued = instance.create_run_for_job(definitions.resolve_job_def("evaluate"))
        event = instance.report_run_canceled(queued)
        context = dg.build_run_status_sensor_context("record_cancel", event, instance, queued)
        definitions.resolve_sensor_def("record_cancel")(context)
    again = last_check(small, "mine_lane", "cases_pass")
    assert (again.passed, again.metadata["not_reached_by"].run_id) == (False, queued.run_id)
    assert select(small, f"select passed from runs where run_id = '{queued.run_id}'") == [(None,)]


def test_table_is_green_only_once_it_has_rows(small, load_definitions):
    assert not materialize(load_definitions(), small, None, ["case_results"]).success
    run_id = evaluate(small).run_id
    [event] = materialize(load_definitions(), small, None, ["case_results"]).get_asset_materialization_events()
    assert run_id in event.materialization.metadata["query"].text


def test_broken_pack_that_is_ratified_alone_is_not_materialized(small, load_definitions):
    (small.packs / "register/terse_v1.json").write_text("{")
    result = materialize(load_definitions(), small, None, ["register/terse_v1"])
    assert (result.success, result.get_asset_materialization_events()) == (False, [])
    assert "terse_v1.json:1" in last_check(small, "register/terse_v1", "ratified").metadata["counterexample"].text
    assert materialize(load_definitions(), small, None, ["register/default_neutral_v1"]).success


def test_materializing_everything_records_each_pack_once(small, load_definitions):
    result = materialize(load_definitions(), small, None)
    made = [event.asset_key for event in result.get_asset_materialization_events()]
    assert (result.success, len(made)) == (True, len(set(made)))
    assert select(small, f"select count(*) from ratifications where run_id = '{result.run_id}'") == [(9,)]


def test_lane_and_checks_that_are_newer_than_the_graph_still_count_and_show(small, load_definitions):
    definitions = load_definitions()
    (small.cases / "late").mkdir(parents=True)
    (small.cases / "late/cases.jsonl").write_text(
        '{"id": "a", "prompt": "What is a dam?", "expect": {"cites": ["dam"]}}'
    )
    plug_in(small, "invariant('late', name='never')(lambda *_: 'no')\ngate('safety', name='fine')(lambda pack: None)")
    materialize(definitions, small, "lifecycle")
    assert (last_check(small, "late_lane", "never").passed, last_check(small, "ratified_safety", "fine").passed) == (
        False,
        True,
    )
    assert select(small, "select count(*) from releases") == [(0,)]


@pytest.mark.parametrize("text", ['{"pack_id": "terse_v1", "version": 9}', "{"])
def test_save_just_after_a_passing_run_makes_no_red_promotion(small, load_definitions, text):
    evaluated = evaluate(small).digest
    (small.packs / "register/terse_v1.json").write_text(text)
    result = materialize(load_definitions(), small, "promote", tags={tags.EXPECTED: evaluated})
    assert (result.success, result.get_asset_materialization_events()) == (True, [])
    assert select(small, f"select passed, promoted from runs where run_id = '{result.run_id}'") == [(None, False)]


def test_interrupted_run_exits_as_one_and_leaves_no_verdict(small, monkeypatch):
    def interrupted(*_):
        raise dg.DagsterExecutionInterruptedError

    monkeypatch.setattr(Run, "lane", interrupted)
    with pytest.raises(KeyboardInterrupt):
        run_lifecycle(Run(small, "cli", scope="nightly"), promote=True)
    assert select(small, "select passed from runs where scope = 'nightly'") == [(None,)]
    assert select(small, "select * from blocks") == []


def test_old_runs_are_pruned_unless_an_asset_still_rests_on_them(small):
    first, second, third = (launch(small).run_id for _ in range(3))
    with open_instance(small) as instance:
        assert instance.get_runs_count() == 3
        with (small.root / "core.toml").open("a") as settings:
            settings.write("[retention]\nhistory_days = 1e-9\n")
        last = launch(small)
        assert (set(instance.get_run_ids()), last.promoted) == ({first, last.run_id}, False)
    assert not [path for path in dagster_home(small).rglob("*.db*") if path.name.startswith((second, third))]


@pytest.mark.parametrize("name", ["history/runs.db", "history/runs/index.db", "schedules/schedules.db"])
def test_damaged_database_is_named_and_the_way_out_works(small, name):
    open_instance(small).dispose()
    (dagster_home(small) / name).write_bytes(b"damaged" * 999)
    with pytest.raises(InputError, match=f"{name}: .*damaged") as raised:
        open_instance(small)
    shutil.rmtree(str(raised.value).partition("delete the folder ")[2].partition(". That")[0])
    with open_instance(small) as instance:
        assert instance.get_runs_count() == 0


def test_history_opens_with_dagsters_own_storage(small):
    run_id = launch(small).run_id
    with dg.DagsterInstance.from_config(str(dagster_home(small))) as plain:
        assert plain.get_run_by_id(run_id).is_success
        assert plain.get_latest_materialization_event(dg.AssetKey("live_release")).run_id == run_id


@pytest.mark.parametrize(("setting", "lines"), [("", 1), ("[retention]\njournal_days = 1e-9\n", 0)])
def test_compaction_prunes_the_journal_only_if_asked(small, load_definitions, setting, lines):
    release(small)
    service = Service(small)
    service.turn("What is a weir?")
    with (small.root / "core.toml").open("a") as settings:
        settings.write(setting)
    assert materialize(load_definitions(), small, None, ["compacted_tables"]).success
    assert len(service.journal.path.read_bytes().splitlines()) == lines
