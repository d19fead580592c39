"""The outside targets that have asked to be run by themselves."""

from core_runtime.lifecycle.target_status import full_runs
from core_runtime.targets.outside.kinds import load_target
from core_runtime.targets.outside.settings import target_tables
from core_runtime.workspace.paths import Workspace


def targets_that_run(workspace: Workspace, when: str) -> list[str]:
    """`when` is `nightly` or `on_change`. A mistake in another setting is left for the target's own run to report."""
    return [
        name for name, table in target_tables(workspace).items() if isinstance(table, dict) and table.get("run") == when
    ]


def has_changed(workspace: Workspace, name: str, candidate: str) -> bool:
    """Whether the target, as it now is, has yet to be run against the candidate."""
    wanted = load_target(workspace, name).fingerprint, candidate
    return wanted not in [(row["fingerprint"], row["candidate"]) for row in full_runs(workspace, name)]
