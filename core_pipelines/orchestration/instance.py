"""The Dagster instance that `core run` records in and `core ui` shows."""

import os
import sqlite3
from contextlib import closing
from pathlib import Path

import dagster as dg
import yaml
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
    """The instance, with telemetry off whatever its settings say, and the faster event log unless they choose one."""
    home = dagster_home(workspace)
    workspace.state.mkdir(exist_ok=True)
    # Dagster makes its databases on first use, and two processes that do so at once collide.
    with FileLock(workspace.state / "instance.lock"):
        try:
            # Despite its name, this opens a lasting instance when it is given a folder.
            instance = dg.DagsterInstance.local_temp(str(home), _overrides(home))
            instance.get_run_records(limit=1)
            instance.get_asset_keys(limit=1)
        except OSError:
            raise
        except Exception as error:
            # Each kind of storage has errors of its own, and they share no base.
            raise InputError(_damaged_database(home) or _unusable_settings(home, error)) from error
    return instance


def _overrides(home: Path) -> dict[str, object]:
    settings = home / "dagster.yaml"
    chosen = (settings.exists() and yaml.safe_load(settings.read_bytes())) or {}
    overrides: dict[str, object] = {"telemetry": {"enabled": False}}
    if not any(name.endswith("storage") and name != "local_artifact_storage" for name in chosen):
        pooled = {"module": f"{__package__}.storage", "class": "PooledEventLog"}
        overrides["event_log_storage"] = pooled | {"config": {"base_dir": f"{home}/history/runs"}}
    return overrides


def _damaged_database(home: Path) -> str | None:
    for name in ("history/runs.db", "history/runs/index.db", "schedules/schedules.db"):
        try:
            if (home / name).exists():
                with closing(sqlite3.connect(home / name)) as database:
                    if (found := database.execute("pragma quick_check(1)").fetchone()[0]) != "ok":
                        raise sqlite3.DatabaseError(found)
        except sqlite3.DatabaseError as error:
            return (
                f"{home / name}: this database of Dagster's is damaged ({error}). Stop `core ui`, then restore it "
                f"or delete the folder {home / name.partition('/')[0]}. That loses only the history that the UI shows: "
                "releases and the warehouse are kept elsewhere."
            )
    return None


def _unusable_settings(home: Path, error: Exception) -> str:
    return (
        f"{home / 'dagster.yaml'}: Dagster's instance cannot be opened: {error}\n"
        "Check these settings, and that the storage that they name is installed and running."
    )
