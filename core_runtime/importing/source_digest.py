"""The files of a source that count, and one digest of them that is the same in every clone."""

import os
import unicodedata
from collections.abc import Iterator
from pathlib import Path

from core_runtime.errors import InputError
from core_runtime.importing.formats import format_of
from core_runtime.importing.formats.wordnet.reader import database_in
from core_runtime.packs.canonical import digest, stored_digest
from core_runtime.workspace.paths import Workspace
from core_runtime.workspace.text_files import read_bytes

# Hidden files, Word's locks, and what archivers and package managers unpack.
_DROPPINGS = (".", "~$", "__MACOSX", "node_modules")


def source_digest(workspace: Workspace, path: Path) -> str:
    """Line ends do not count. Nor does an empty file in a folder, so making one and not yet writing it is no edit."""
    if not path.is_dir() and not database_in(path):
        return stored_digest(read_bytes(path))
    folder = database_in(path) or path
    contents = ((file, read_bytes(file)) for file in source_files(workspace, path))
    return digest({_name(file.relative_to(folder)): stored_digest(content) for file, content in contents if content})


def source_files(workspace: Workspace, path: Path) -> Iterator[Path]:
    """A file, or the pages of a folder. The folders that CORE writes are left out, so no import or run is an edit."""
    if database := database_in(path):
        yield from database.glob("*.noun")
        return
    if not path.is_dir():
        yield path
        return
    suffixes = format_of(path).suffixes
    written = {workspace.packs, workspace.ratified, workspace.candidates, workspace.releases, workspace.warehouse}
    for parent, folders, names in os.walk(path, onerror=_unreadable):
        folders[:] = (name for name in folders if not name.startswith(_DROPPINGS) and Path(parent, name) not in written)
        pages = (Path(parent, name) for name in names if not name.startswith(_DROPPINGS))
        yield from (page for page in pages if page.suffix.lower() in suffixes and page.is_file())


def _unreadable(error: OSError) -> None:
    raise InputError(f"{error.filename}: cannot be read ({error.strerror}). Check its permissions.") from error


def _name(path: Path) -> str:
    return unicodedata.normalize("NFC", path.as_posix().encode(errors="backslashreplace").decode())
