"""Digests of the working files as bytes. They need no parsing, so a malformed file has one too."""

from pathlib import Path

from core_runtime.errors import InputError
from core_runtime.packs.canonical import digest, stored_digest
from core_runtime.packs.loader import visible
from core_runtime.plugins.sources import working_sources
from core_runtime.release_format.library_digest import library_digest
from core_runtime.workspace.paths import MARKER, SOURCE_RECORD, Workspace


def file_digests(root: Path, path: Path) -> dict[str, str]:
    """The digest of each file at or under `path`, by its name within `root`. Notes and editors' files are left out."""
    if path.is_dir():
        return {name: found for child in visible(path) for name, found in file_digests(root, child).items()}
    name = path.relative_to(root).as_posix()
    try:
        return {name: stored_digest(path.read_bytes())}
    except FileNotFoundError:
        return {}
    except OSError as error:
        # The run that this starts reports the file.
        return {name: f"unreadable: {error.strerror}"}


def plugin_digests(workspace: Workspace) -> dict[str, str]:
    """The digest of each plug-in file. No plug-in is run."""
    try:
        return working_sources(workspace, workspace.settings().plugins).digests
    except InputError as error:
        # The run that this starts reports the cause.
        return {MARKER: str(error)}


def inputs_digest(workspace: Workspace) -> str:
    """Changes whenever an input of the candidate does: `packs/`, `core.toml`, a plug-in or the library."""
    # An import that changes only its record ends a pack's staleness, which may have stopped a promotion.
    records = (folder / SOURCE_RECORD for folder in workspace.followed_packs().values())
    files = [file_digests(workspace.root, path) for path in (workspace.packs, workspace.root / MARKER, *records)]
    return digest([files, plugin_digests(workspace), library_digest()])
