"""The code location that `workspace.yaml` loads."""

import os
import warnings
from pathlib import Path

import dagster as dg
from dagster._core.definitions.definitions_load_context import StateBackedDefinitionsLoader

from core_pipelines.assets import build_assets
from core_pipelines.assets.release import newest_candidate_passes
from core_pipelines.assets.targets import target_assets
from core_pipelines.jobs import IMPORT, JOBS, TARGETS, nightly_schedule
from core_pipelines.outline import Outline, outline_of
from core_pipelines.resources import DaskCluster, run_resource
from core_pipelines.sensors import build_sensors
from core_pipelines.target_triggers import target_schedule, target_watcher
from core_runtime.workspace.paths import Workspace

named = os.environ.get("CORE_WORKSPACE")
workspace = Workspace.at(Path(named)) if named else Workspace.above(Path.cwd())


class _Loader(StateBackedDefinitionsLoader[str]):
    """A run's process builds the graph that the run was planned on, even if a pack or a check has been added since."""

    @property
    def defs_key(self) -> str:
        return "core/outline"

    def fetch_state(self) -> str:
        return outline_of(workspace).model_dump_json()

    def defs_from_state(self, state: str) -> dg.Definitions:
        outline = Outline.model_validate_json(state)
        return dg.Definitions(
            assets=[*build_assets(outline), *target_assets(workspace, outline)],
            asset_checks=[newest_candidate_passes(workspace)],
            jobs=[*JOBS, *[IMPORT] * bool(outline.followed), *[TARGETS] * bool(outline.targets)],
            sensors=[*build_sensors(workspace, outline), *[target_watcher(workspace, outline)] * bool(outline.targets)],
            schedules=[nightly_schedule(outline), *[target_schedule(workspace, outline)] * bool(outline.targets)],
            resources={"run": run_resource(workspace), "cluster": DaskCluster.from_environment()},
            # A run's steps share one lock and one mounted candidate, and a process per step costs 20 times the work.
            executor=dg.in_process_executor,
        )


with warnings.catch_warnings(action="ignore", category=dg.PreviewWarning):
    defs = _Loader().build_defs()
