"""The files of a source that count, and one digest of them that is the same in every clone."""

import time
import unicodedata
from functools import lru_cache
from pathlib import Path

from core_runtime.errors import InputError
from core_runtime.importing.formats import DOCUMENT_SUFFIXES, HTML, database_in, files_in, style_sheets
from core_runtime.packs.canonical import digest, stored_digest
from core_runtime.workspace.paths import Workspace
from core_runtime.workspace.text_files import read_bytes

_EMPTY = stored_digest(b"")
# A file's times are coarse, so they vouch for its content only once they are this old.
_SETTLED_SECONDS = 2


def source_digest(workspace: Workspace, path: Path) -> str:
    """Line ends do not count. Nor does an empty file in a folder, so making one and not yet writing it is no edit."""
    if not path.is_dir() and not database_in(path):
        digests = [_file_digest(file) for file in source_files(workspace, path)]
        return digest(digests) if digests[1:] else digests[0]
    folder = database_in(path) or path
    pages = {_name(file.relative_to(folder)): _page_digest(file) for file in source_files(workspace, path)}
    return digest({name: found for name, found in pages.items() if found != _EMPTY})


def source_files(workspace: Workspace, path: Path) -> list[Path]:
    """A file or a folder's pages, with their style sheets. What CORE writes is left out, so no run is an edit."""
    if database := database_in(path):
        return list(database.glob("*.noun"))
    if not path.is_dir():
        sheets = style_sheets(path, path.parent) if path.suffix.lower() in HTML.suffixes and path.is_file() else ()
        return [path, *(sheet for _, sheet in sheets if sheet)]
    written = {workspace.packs, workspace.ratified, workspace.candidates, workspace.releases, workspace.warehouse}
    files = [one for one in files_in(path, written) if one.is_file()]
    styles = (".css",) * any(one.suffix.lower() in HTML.suffixes for one in files)
    return [one for one in files if one.suffix.lower() in (*DOCUMENT_SUFFIXES, *styles)]


def _page_digest(path: Path) -> str:
    try:
        return _file_digest(path)
    except InputError:
        # An import reports such a page as skipped, and goes on with the others.
        return "unreadable"


def _file_digest(path: Path) -> str:
    """A sensor asks every second, so a file that has not been touched is not read again."""
    status = path.stat()
    settled = time.time() - status.st_ctime > _SETTLED_SECONDS
    read = _digest_at if settled else _digest_at.__wrapped__
    return read(path, (status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino))


@lru_cache(maxsize=1 << 16)
def _digest_at(path: Path, _state: tuple[int, ...]) -> str:
    return stored_digest(read_bytes(path))


def _name(path: Path) -> str:
    return unicodedata.normalize("NFC", path.as_posix().encode(errors="backslashreplace").decode())
