"""The Dagster instance that `core run` records in and `core ui` shows."""

import os
from pathlib import Path

import dagster as dg
from dagster._core.instance.ref import InstanceRef
from filelock import FileLock

from core_runtime.errors import InputError
from core_runtime.workspace.atomic import write_file
from core_runtime.workspace.paths import Workspace

_SETTINGS = b"""\
telemetry:
  enabled: false
nux:
  enabled: false
# Steps print nothing, and capturing their output would take over the terminal of `core run`.
compute_logs:
  module: dagster._core.storage.noop_compute_log_manager
  class: NoOpComputeLogManager
run_coordinator:
  module: dagster.core.run_coordinator
  class: QueuedRunCoordinator
  config:
    dequeue_interval_seconds: 1
    # The workspace lock orders runs. A limit here would be held for ever by a run that was killed.
    max_concurrent_runs: -1
# The sensors tick every few seconds.
retention:
  sensor:
    purge_after_days:
      skipped: 1
"""


def dagster_home(workspace: Workspace) -> Path:
    """`DAGSTER_HOME` if it is set, or else the workspace's own, which gets its settings on first use."""
    if named := os.environ.get("DAGSTER_HOME"):
        home = Path(named).expanduser()
        if not home.is_dir():
            raise InputError(f"DAGSTER_HOME is {named}, which is not a folder. Make the folder, or unset the variable.")
        return home.resolve()
    home = workspace.state / "dagster"
    if not (home / "dagster.yaml").exists():
        write_file(home / "dagster.yaml", _SETTINGS)
    return home


def open_instance(workspace: Workspace) -> dg.DagsterInstance:
    """The instance, with telemetry off whatever its settings say."""
    home = dagster_home(workspace)
    workspace.state.mkdir(exist_ok=True)
    # Dagster makes its databases on first use, and two processes that do so at once collide.
    with FileLock(workspace.state / "instance.lock"):
        try:
            reference = InstanceRef.from_dir(str(home), overrides={"telemetry": {"enabled": False}})
            instance = dg.DagsterInstance.from_ref(reference)
            instance.get_runs_count()
        except OSError:
            raise
        except Exception as error:
            # Each kind of storage has errors of its own, and they share no base.
            raise InputError(
                f"{home / 'dagster.yaml'}: Dagster's instance cannot be opened: {error}\n"
                "Check these settings, and that the storage that they name is installed and running."
            ) from error
    return instance
