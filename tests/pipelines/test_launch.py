"""`run_lifecycle`: one quiet Dagster run."""

import dagster as dg
import pytest

from core_pipelines.orchestration.instance import open_instance
from core_pipelines.orchestration.launch import run_lifecycle
from core_runtime.errors import InputError, RegisterPackError
from core_runtime.lifecycle import Run
from core_runtime.release_format.release import read_head
from tests.lifecycle.steps import promote, select, write_case

pytestmark = pytest.mark.slow


def launch(workspace, nightly=False, promote=True):
    return run_lifecycle(Run(workspace, "cli", scope="nightly" if nightly else "full"), promote=promote)


def test_run_is_quiet_recorded_and_promoted(small, capfd):
    outcome = launch(small)
    assert (outcome.passed, outcome.promoted, read_head(small).candidate) == (True, True, outcome.digest)
    assert capfd.readouterr() == ("", "")
    assert select(small, "select run_id, trigger, passed, promoted from runs") == [(outcome.run_id, "cli", True, True)]
    with open_instance(small) as instance:
        assert instance.get_run_by_id(outcome.run_id).is_success
        assert not instance.telemetry_enabled
        for name in ("candidate", "live_release"):
            made = instance.get_latest_materialization_event(dg.AssetKey(name)).asset_materialization
            assert made.tags["dagster/data_version"] == outcome.digest


@pytest.mark.parametrize(("mode", "asked"), [("manual", True), ("automatic", False)])
def test_manual_mode_or_no_promote_leaves_the_candidate_unpromoted(small, mode, asked):
    (small.root / "core.toml").write_text(f'[promotion]\nmode = "{mode}"\n')
    outcome = launch(small, promote=asked)
    assert (outcome.passed, outcome.promoted, read_head(small)) == (True, False, None)
    assert promote(small).candidate == outcome.digest


def test_failing_custom_lane_blocks_promotion_and_shows_its_case(small):
    write_case(small, "mine", contains=["**no such words**"])
    outcome = launch(small, nightly=True)
    assert (outcome.passed, read_head(small), outcome.unusable_input) == (False, None, None)
    assert select(small, "select scope, status from lane_summaries where lane = 'mine'") == [("nightly", "failed")]
    with open_instance(small) as instance:
        check = instance.get_latest_asset_check_evaluation_record(
            dg.AssetCheckKey(dg.AssetKey("custom_lanes"), "cases_pass")
        ).evaluation
    assert not check.passed
    assert isinstance(check.metadata["counterexample"], dg.TextMetadataValue)
    assert [record.data["question"] for record in check.metadata["failing_cases"].records] == ["What is a zzyzx?"]


@pytest.mark.parametrize(
    ("name", "error"), [("core.toml", InputError), ("packs/register/terse_v1.json", RegisterPackError)]
)
def test_malformed_file_is_returned_as_an_input_error(small, name, error):
    (small.root / name).write_text("{")
    outcome = launch(small)
    assert isinstance(outcome.unusable_input, error)
    assert f"{name}:1" in str(outcome.unusable_input)
    assert select(small, "select reason from blocks") == [(str(outcome.unusable_input),)]


def test_bug_in_a_step_is_raised_and_fails_the_run(small, monkeypatch):
    monkeypatch.setattr("core_runtime.evaluation.reuse.gate_cache.ratify_family", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        launch(small)
    assert select(small, "select passed from runs") == [(False,)]


def test_unusable_dagster_storage_is_explained(small, tmp_path, monkeypatch):
    (tmp_path / "dagster.yaml").write_text("run_storage: {module: not_installed, class: Storage}\n")
    monkeypatch.setenv("DAGSTER_HOME", str(tmp_path))
    with pytest.raises(InputError, match=r"dagster\.yaml: Dagster's instance cannot be opened"):
        open_instance(small)
