"""The packs that are behind their sources."""

from typing import TYPE_CHECKING

from core_runtime.workspace.paths import Workspace

if TYPE_CHECKING:
    from core_runtime.importing.reimport import StalePack


def stale_packs(workspace: Workspace) -> tuple["StalePack", ...]:
    """The readers take a tenth of a second to load, which a workspace that follows no source does not pay."""
    if not (folders := workspace.followed_packs().values()):
        return ()
    from core_runtime.importing.reimport import staleness

    return tuple(filter(None, (staleness(workspace, folder) for folder in folders)))
