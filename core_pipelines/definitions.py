"""The code location that `workspace.yaml` loads."""

import os
from pathlib import Path

import dagster as dg

from core_pipelines.assets import build_assets
from core_pipelines.jobs import JOBS
from core_pipelines.resources import DaskCluster, run_resource
from core_pipelines.sensors import block_recorder, change_watcher, ledger_watcher, nightly_schedule, promotion_requester
from core_runtime.errors import InputError
from core_runtime.evaluation.registry import Registry
from core_runtime.workspace.paths import Workspace

named = os.environ.get("CORE_WORKSPACE")
workspace = Workspace.at(Path(named)) if named else Workspace.above(Path.cwd())
try:
    registry = Registry.of(workspace)
except InputError as error:
    # The location must load, so that the sensor sees the file mended. Every run fails with this error until then.
    dg.get_dagster_logger().warning(f"Only the built-in checks are shown. {error}")
    registry = Registry()

defs = dg.Definitions(
    assets=build_assets(registry),
    jobs=JOBS,
    sensors=[
        change_watcher(workspace),
        promotion_requester(workspace),
        block_recorder(workspace),
        ledger_watcher(workspace),
    ],
    schedules=[nightly_schedule(workspace)],
    resources={"run": run_resource(workspace), "cluster": DaskCluster.from_environment()},
    # A run's steps share one lock and one mounted candidate, and a process per step costs 20 times the work.
    executor=dg.in_process_executor,
)
