"""An append-only list in which each entry holds the digest of the one before, as releases and approvals are kept."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Generic, Literal, Self, TypeVar

from pydantic import AwareDatetime

from core_runtime.errors import InputError, IntegrityError
from core_runtime.packs.canonical import digest, encode
from core_runtime.release_format.release import Digest
from core_runtime.warehouse.store import Stamp, TableStore
from core_runtime.warehouse.tables import Table
from core_runtime.workspace.json_files import parse_json_lines
from core_runtime.workspace.paths import Workspace
from core_runtime.workspace.validation import Model, validate


class ChainEntry(Model):
    format_version: Literal[1] = 1
    number: int
    at: AwareDatetime
    candidate: Digest
    run_id: str
    previous_sha256: Digest | None
    entry_sha256: str = ""

    @classmethod
    def after(cls, entries: Sequence[Self], **fields: Any) -> Self:
        now, last = datetime.now(UTC), entries[-1] if entries else None
        # A clock that was set back must not put the entries out of order.
        at, previous = (max(now, last.at), last.entry_sha256) if last else (now, None)
        return cls(number=len(entries) + 1, at=at, previous_sha256=previous, **fields).sealed()

    def digest(self) -> str:
        return digest(self.model_dump(mode="json", exclude={"entry_sha256", "signature"}))

    def sealed(self) -> Self:
        return self.model_copy(update={"entry_sha256": self.digest()})

    def is_whole(self) -> bool:
        return self.entry_sha256 == self.digest()

    def stamp(self) -> Stamp:
        return Stamp(self.run_id, self.candidate)


EntryT = TypeVar("EntryT", bound=ChainEntry)


def broken_link(entries: Sequence[ChainEntry]) -> str | None:
    previous = None
    for number, entry in enumerate(entries, start=1):
        if (entry.number, entry.previous_sha256) != (number, previous) or not entry.is_whole():
            return f"entry {number} was edited, moved or removed"
        previous = entry.entry_sha256
    return None


def continues(later: Sequence[ChainEntry], earlier: Sequence[ChainEntry]) -> bool:
    """Whether one log is the other, or the other with more entries."""
    return [one.entry_sha256 for one in later[: len(earlier)]] == [one.entry_sha256 for one in earlier]


def lines_of(entries: Iterable[ChainEntry]) -> bytes:
    return b"".join(encode(entry.model_dump(mode="json")) + b"\n" for entry in entries)


@dataclass(frozen=True)
class ChainedLog(Generic[EntryT]):
    """A file of `assets/releases/`, and its copy in the warehouse, which shows a log that was cut back."""

    entry: type[EntryT]
    file: str
    table: Table
    restore = "Restore assets/releases/ from a copy."

    def path(self, workspace: Workspace) -> Path:
        return workspace.releases / self.file

    def read(self, workspace: Workspace) -> list[EntryT]:
        """The entries as they are stored. The caller checks their links."""
        path = self.path(workspace)
        return self.parse(path.read_bytes(), path) if path.exists() else []

    def parse(self, content: bytes, place: Path) -> list[EntryT]:
        try:
            return [validate(self.entry, line) for line in parse_json_lines(content.decode(errors="replace"), place)]
        except InputError as error:
            raise IntegrityError(f"{error}\nThe ledger is damaged. {self.restore}") from error

    def recorded(self, workspace: Workspace) -> set[tuple[int, str]]:
        """A row is written after its entry, so reading the rows first needs no lock."""
        return {(row["number"], row["entry_sha256"]) for row in TableStore(workspace).rows(self.table, target=None)}

    def require_kept(self, workspace: Workspace, recorded: set[tuple[int, str]], entries: Sequence[EntryT]) -> None:
        if lost := recorded - {(entry.number, entry.entry_sha256) for entry in entries}:
            raise IntegrityError(
                f"{self.path(workspace)}: entry {min(lost)[0]}, which the warehouse recorded, was removed or "
                f"rewritten. {self.restore} To accept the loss, delete {TableStore(workspace).folder(self.table)}."
            )

    def record(self, workspace: Workspace, entries: Sequence[EntryT]) -> None:
        """Give each entry its row, if it has none: a kill can fall between the commit and the row."""
        store, recorded = TableStore(workspace), self.recorded(workspace)
        for entry in entries:
            if (entry.number, entry.entry_sha256) not in recorded:
                store.append(self.table, entry.stamp(), [entry.model_dump() | {"at": entry.at.replace(tzinfo=None)}])
