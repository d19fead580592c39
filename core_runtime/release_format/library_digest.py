"""The digest of the library's code and data that can change an answer or a verdict."""

import os
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

from core_runtime.packs.canonical import digest, stored_digest
from core_runtime.workspace.file_manager_files import is_file_manager_file

LIBRARY = Path(__file__).parents[1]

_EDITS_PACKS = "importing review packs/editor_schemas.py"
_CARRIES_RESULTS = (
    "store warehouse serving releases/sharing releases/diff releases/signer.py releases/evidence_file.py "
    "releases/rollback.py releases/verification.py evaluation/tours.py lifecycle/alerts.py "
    "lifecycle/failed_runs.py lifecycle/input_digests.py lifecycle/status.py lifecycle/watch.py"
)
_ASKS_TARGETS = "models/endpoint models/pins.py targets/outside lifecycle/outside releases/approvals.py"
JUDGES_TARGETS = ("judging", "evaluation/outside", "models/classifier.py", "text/reasoning_tags.py")
NOT_COVERED = frozenset((*f"{_EDITS_PACKS} {_CARRIES_RESULTS} {_ASKS_TARGETS}".split(), *JUDGES_TARGETS))
"""What can change neither an answer nor a release's verdict. All else is covered, new files too."""


def library_digest(folder: Path = LIBRARY, parts: Sequence[str] = ("",)) -> str:
    """Covers the files as they are now, line ends aside, but no cache, hidden file or file manager's file."""
    files = [part for part in parts if (folder / part).is_file()]
    names = files + [name for part in parts if part not in files for name in covered_files(folder, part and f"{part}/")]
    return digest({name: stored_digest((folder / name).read_bytes()) for name in names})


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


@cache
def running_judges() -> str:
    """The same of the code that judges an outside target, which is part of that target's fingerprint."""
    return library_digest(parts=(*JUDGES_TARGETS, "statements"))
