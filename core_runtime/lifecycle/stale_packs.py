"""The packs that are behind their sources, and whether the sources and the packs are committed."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from core_runtime.plugins.sources import working_sources
from core_runtime.workspace.checkout import Checkout
from core_runtime.workspace.paths import MARKER, SOURCE_RECORD, Workspace

if TYPE_CHECKING:
    from core_runtime.importing.reimport import Reimport, StalePack


def stale_packs(workspace: Workspace) -> tuple["StalePack", ...]:
    """The readers take a tenth of a second to load, which a workspace that follows no source does not pay."""
    if not (folders := workspace.followed_packs().values()):
        return ()
    from core_runtime.importing.reimport import staleness

    return tuple(filter(None, (staleness(workspace, folder) for folder in folders)))


def import_stale(workspace: Workspace) -> Iterator["Reimport"]:
    """Import each source that has changed. The caller holds the workspace lock."""
    for stale in stale_packs(workspace):
        from core_runtime.importing.reimport import import_again

        yield import_again(workspace, workspace.followed_packs()[stale.pack_id])


def commit_of(workspace: Workspace) -> str | None:
    """The git commit that is checked out, if `core run` in any clone at that commit would form the same candidate."""
    if not (checkout := Checkout.of(workspace.root)):
        return None
    inputs = [workspace.packs, workspace.root / MARKER]
    inputs += working_sources(workspace, workspace.settings().plugins).paths.values()
    imported: list[Path] = []
    for folder in workspace.followed_packs().values():
        from core_runtime.importing.reimport import imported_since
        from core_runtime.importing.write.source_record import read_record

        inputs += (one.within(workspace) for one in read_record(folder).inputs.values())
        imported += imported_since(folder, checkout.file(f"{folder.relative_to(workspace.root)}/{SOURCE_RECORD}"))
    within = [path for path in inputs if path.is_relative_to(workspace.root)]
    return checkout.head if checkout.is_committed(within, imported) else None
