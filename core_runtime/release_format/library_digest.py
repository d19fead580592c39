"""The digest of the library's code and data that can change an answer or a verdict."""

import os
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from core_runtime.packs.canonical import digest, stored_digest
from core_runtime.workspace.file_manager_files import is_file_manager_file

LIBRARY = Path(__file__).parents[1]

NOT_COVERED = frozenset(
    {
        "importing",
        "serving",
        "warehouse",
        "lifecycle",
        "review",
        "releases/diff",
        "evaluation/tours.py",
        "packs/editor_schemas.py",
    }
)
"""What only writes packs, serves, stores or shows results, or calls the rest. All else is covered, new files too."""


def library_digest(folder: Path = LIBRARY) -> str:
    """Covers the files as they are now, line ends aside, but no cache, hidden file or file manager's file."""
    return digest({name: stored_digest((folder / name).read_bytes()) for name in covered_files(folder)})


def covered_files(folder: Path = LIBRARY, prefix: str = "") -> Iterator[str]:
    with os.scandir(folder / prefix) as entries:
        for entry in entries:
            name = prefix + entry.name
            stray = entry.name == "__pycache__" or entry.name.startswith(".") or is_file_manager_file(Path(entry))
            if name not in NOT_COVERED and not stray:
                yield from covered_files(folder, f"{name}/") if entry.is_dir() else [name]


@cache
def running_library() -> str:
    """The digest for this process, which goes on running the code that it loaded even if the files change."""
    return library_digest()
