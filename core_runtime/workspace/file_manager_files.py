"""The files that Finder, Explorer and Dolphin leave in a folder. CORE never reads one as content."""

from pathlib import Path

_NAMES = frozenset(
    {".ds_store", ".localized", "icon\r", "thumbs.db", "ehthumbs.db", "ehthumbs_vista.db", "desktop.ini", ".directory"}
)
_APPLE_DOUBLE = b"\x00\x05\x16\x07"


def is_file_manager_file(path: Path) -> bool:
    """A folder or a link is never one, whatever its name.

    The `._NAME` that macOS writes beside a file can have any suffix, so it must also begin as an AppleDouble file does.
    """
    named = path.name.lower() in _NAMES
    if not (named or path.name.startswith("._")) or path.is_symlink() or not path.is_file():
        return False
    if named:
        return True
    with path.open("rb") as file:
        return file.read(len(_APPLE_DOUBLE)) == _APPLE_DOUBLE
