"""When the sensors hold back. `test_daemon` shows them acting."""

import dagster as dg
import pytest

from core_pipelines.orchestration import tags
from core_runtime.lifecycle.input_digests import inputs_digest
from core_runtime.workspace.lock import locked
from tests.faults.scenario import glossary, import_edition
from tests.lifecycle.steps import edit_register, release
from tests.serving.steps import core


def test_watcher_skips_what_is_live_and_picks_up_an_edit_made_under_the_lock(small, load_definitions):
    release(small)
    watch = load_definitions().resolve_sensor_def("evaluate_on_change")
    context = dg.build_sensor_context(instance=dg.DagsterInstance.ephemeral())
    assert watch(context) == dg.SkipReason("The working packs are live already.")
    with locked(small):
        edit_register(small, version=2)
        assert isinstance(watch(context), dg.SkipReason)
    assert isinstance(watch(context), dg.RunRequest)
    assert watch(context) == dg.SkipReason("No input has changed.")


def test_source_is_imported_once_it_stands_still_and_a_failure_is_not_retried(small, load_definitions):
    import_edition(small, 1)
    definitions, instance = load_definitions(), dg.DagsterInstance.ephemeral()
    watch, origin = definitions.resolve_sensor_def("import_on_change"), dg.AssetKey(["origin", "terms_origin"])
    context = dg.build_sensor_context(instance=instance)

    def ticks():
        return [getattr(watch(context), "asset_selection", None) for _ in range(3)]

    assert definitions.resolve_asset_graph().get(dg.AssetKey(["source", "knowledge", "terms_source"])).parent_keys == {
        origin
    }
    assert (ticks(), instance.has_asset_key(origin)) == ([None] * 3, True)
    (small.root / "terms.csv").unlink()
    assert ticks() == [None, [origin], None]
    glossary(small, 2)
    assert ticks() == [None, [origin], None]
    given = {tags.SENSOR: "import_on_change", tags.INPUTS: tags.INTERRUPTED}
    instance.add_run(dg.DagsterRun("import_sources", status=dg.DagsterRunStatus.CANCELED, tags=given))
    assert watch(context).asset_selection == [origin]


def test_watcher_waits_for_a_starting_run_until_it_times_out(load_definitions, monkeypatch):
    instance = dg.DagsterInstance.ephemeral()
    given = {tags.SENSOR: "evaluate_on_change", tags.INPUTS: "older"}
    instance.add_run(dg.DagsterRun("evaluate", status=dg.DagsterRunStatus.STARTING, tags=given))
    watch = load_definitions().resolve_sensor_def("evaluate_on_change")
    assert isinstance(watch(dg.build_sensor_context(instance=instance)), dg.SkipReason)
    monkeypatch.setattr("core_pipelines.orchestration.sensors._START_SECONDS", 0)
    assert isinstance(watch(dg.build_sensor_context(instance=instance)), dg.RunRequest)


@pytest.mark.parametrize(
    ("mode", "given", "skipped"),
    [
        ("automatic", {}, None),
        ("manual", {}, "manual"),
        ("automatic", {tags.TRIGGER: "cli"}, "decides on promotion itself"),
        ("automatic", {tags.INPUTS: "older"}, "have changed"),
    ],
)
def test_promotion_is_requested_only_when_allowed(small, load_definitions, mode, given, skipped):
    (small.root / "core.toml").write_text(f'[promotion]\nmode = "{mode}"\n')
    run = dg.DagsterRun("evaluate", tags={tags.CANDIDATE: "abc", tags.INPUTS: inputs_digest(small), **given})
    event = dg.DagsterEvent(dg.DagsterEventType.RUN_SUCCESS.value, "evaluate")
    context = dg.build_run_status_sensor_context("promote_on_pass", event, dg.DagsterInstance.ephemeral(), run)
    answer = load_definitions().resolve_sensor_def("promote_on_pass")(context)
    assert skipped in answer.skip_message if skipped else answer.tags == {tags.EXPECTED: "abc"}


def test_origin_names_the_pages_that_changed(small, load_definitions):
    (folder := small.root / "handbook").mkdir()
    for name in ("meals", "leave", "travel"):
        (folder / f"{name}.md").write_text(f"# {name.title()}\n\nThe limit on {name} is 45 a year.\n")
    core(small, "import", str(folder), "--id", "handbook")
    job, instance = load_definitions().resolve_job_def("import_sources"), dg.DagsterInstance.ephemeral()
    job.execute_in_process(instance=instance)
    (folder / "meals.md").write_text("# Meals\n\nThe limit on meals is 55 a year.\n")
    (folder / "travel.md").unlink()
    [event] = job.execute_in_process(instance=instance).get_asset_materialization_events()
    changed = {one.data["file"]: one.data["change"] for one in event.materialization.metadata["changed"].records}
    assert changed == {"handbook/meals.md": "changed", "handbook/travel.md": "removed"}
