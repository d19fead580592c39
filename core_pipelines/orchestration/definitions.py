"""A workspace's assets, jobs, sensors and schedules, together."""

import dagster as dg

from core_pipelines.orchestration.assets import build_assets
from core_pipelines.orchestration.assets.release import release_checks
from core_pipelines.orchestration.assets.targets import target_asset
from core_pipelines.orchestration.assets.trend import trend_asset
from core_pipelines.orchestration.internals import as_planned
from core_pipelines.orchestration.jobs import IMPORT, JOBS, TARGETS, nightly_schedule
from core_pipelines.orchestration.outline import Outline, outline_of
from core_pipelines.orchestration.resources import DaskCluster, run_resource
from core_pipelines.orchestration.sensors import build_sensors
from core_pipelines.orchestration.shown_state import state_watcher
from core_pipelines.orchestration.target_triggers import target_schedule, target_watcher
from core_runtime.workspace.paths import Workspace


def build_definitions(workspace: Workspace) -> dg.Definitions:
    def build(described: str) -> dg.Definitions:
        outline = Outline.model_validate_json(described)
        targets = [target_asset(workspace, name) for name in outline.targets]
        return dg.Definitions(
            assets=[*build_assets(outline), *targets, trend_asset(workspace, outline)],
            asset_checks=[release_checks(workspace)],
            jobs=[*JOBS, *[IMPORT] * bool(outline.followed), *[TARGETS] * bool(outline.targets)],
            sensors=[
                *build_sensors(workspace, outline),
                state_watcher(workspace, outline),
                *[target_watcher(workspace, outline)] * bool(outline.targets),
            ],
            schedules=[nightly_schedule(outline), *[target_schedule(workspace, outline)] * bool(outline.targets)],
            resources={"run": run_resource(workspace), "cluster": DaskCluster.from_environment()},
            # A run's steps share one lock and one mounted candidate, and a process per step costs 20 times the work.
            executor=dg.in_process_executor,
        )

    return as_planned(lambda: outline_of(workspace).model_dump_json(), build)
