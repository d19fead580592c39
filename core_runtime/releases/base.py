"""The base of the working files: the latest release that they are known to come from.

A promotion notes it in a file that is committed with the packs. CI commits nothing, so an entry also names its commit.
"""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from core_runtime.errors import IntegrityError
from core_runtime.release_format.library_digest import running_library
from core_runtime.release_format.release import RELEASE_FILE, read_contents
from core_runtime.releases.ledger import LedgerEntry
from core_runtime.warehouse.store import TableStore
from core_runtime.warehouse.tables import RUNS
from core_runtime.workspace.atomic import write_file
from core_runtime.workspace.checkout import Checkout
from core_runtime.workspace.paths import Workspace
from core_runtime.workspace.text_files import read_text

BASE_FILE = "assets/released.txt"
_HEADING = "# The release that these files come from. CORE writes this. Commit it; in a merge, keep both sides.\n"
_LINE = re.compile(r"^release (\d+) entry ([0-9a-f]{64}) candidate ([0-9a-f]{64})\s*$", re.MULTILINE)


class NotedRelease(NamedTuple):
    number: int
    entry_sha256: str
    candidate: str


def note_base(workspace: Workspace, ledger: Sequence[LedgerEntry], number: int) -> None:
    """A clone that tries releases of its own, without the team's history, leaves the team's note as it is."""
    entry = ledger[number - 1]
    line = f"release {entry.number} entry {entry.entry_sha256} candidate {entry.candidate}\n"
    if missing_history(workspace, ledger) and not workspace.store_url():
        write_file(_own_note(workspace), line.encode())
        return
    write_file(path := workspace.root / BASE_FILE, (_HEADING + line).encode())
    if not (attributes := path.with_name(".gitattributes")).exists():
        write_file(attributes, f"{path.name} merge=union\n".encode())


def missing_history(workspace: Workspace, ledger: Sequence[LedgerEntry]) -> NotedRelease | None:
    """The release that the committed note names, if the ledger is not the one that holds it."""
    noted, known = _noted(workspace.root / BASE_FILE), {entry.entry_sha256 for entry in ledger}
    return None if any(one.entry_sha256 in known for one in noted) else max(noted, default=None)


def require_history(workspace: Workspace, stored: Sequence[LedgerEntry], place: str) -> None:
    if noted := missing_history(workspace, stored):
        raise IntegrityError(
            f"{place}: {'lacks' if stored else 'is missing, and so is'} release {noted.number}, which {BASE_FILE} "
            "says that these files come from. Check that the store is mounted and its URL is right. If it is new, run "
            f"`core push` in a workspace that has the releases. To do without that history, delete {BASE_FILE}."
        )


def base_number(workspace: Workspace, ledger: Sequence[LedgerEntry], checkout: Checkout | None) -> int:
    """0 if it is unknown. Git outranks the note, which stays behind on a checkout if it was never committed."""
    noted = {one.entry_sha256 for path in (workspace.root / BASE_FILE, _own_note(workspace)) for one in _noted(path)}
    own = set() if noted else {row["run_id"] for row in TableStore(workspace).rows(RUNS, columns=("promoted",))}
    for entry in reversed(ledger):
        if checkout and entry.commit:
            is_base = checkout.includes(entry.commit)
        else:
            is_base = entry.entry_sha256 in noted or (entry.run_id in own and _left_no_note(workspace, entry))
        if is_base:
            return entry.number
    return 0


def _left_no_note(workspace: Workspace, entry: LedgerEntry) -> bool:
    """Whether the entry is a promotion by another version of CORE, which may have written none."""
    folder = workspace.releases / entry.candidate
    is_held = entry.action == "promote" and (folder / RELEASE_FILE).exists()
    return is_held and read_contents(folder).library != running_library()


def _own_note(workspace: Workspace) -> Path:
    return workspace.state / Path(BASE_FILE).name


def _noted(path: Path) -> list[NotedRelease]:
    found = _LINE.findall(read_text(path)) if path.exists() else []
    return [NotedRelease(int(number), entry, candidate) for number, entry, candidate in found]
