"""The code location that `workspace.yaml` loads."""

import os
from pathlib import Path

import dagster as dg

from core_pipelines.assets import ASSETS
from core_pipelines.jobs import JOBS
from core_pipelines.resources import DaskCluster, run_resource
from core_pipelines.sensors import block_recorder, change_watcher, ledger_watcher, nightly_schedule, promotion_requester
from core_runtime.workspace.paths import Workspace

named = os.environ.get("CORE_WORKSPACE")
workspace = Workspace.at(Path(named)) if named else Workspace.above(Path.cwd())

defs = dg.Definitions(
    assets=ASSETS,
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
