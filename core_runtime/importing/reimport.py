"""Whether a pack is behind the source that it follows, and importing it again."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from core_runtime.assistant.knowledge.linker import ENTRIES, FACTS, PASSAGES, VECTORS
from core_runtime.errors import CoreError, InputError
from core_runtime.importing.importer import import_source
from core_runtime.importing.report import ImportReport
from core_runtime.importing.write.destination import imported_rows
from core_runtime.importing.write.losses import HandEditError, differing
from core_runtime.importing.write.source_digest import source_digest, source_files
from core_runtime.importing.write.source_record import SOURCE, UNFOLLOWED_RECORD, read_record
from core_runtime.packs.canonical import digest
from core_runtime.workspace.atomic import write_file
from core_runtime.workspace.paths import SOURCE_RECORD, Workspace
from core_runtime.workspace.text_files import read_text

StaleCause = Literal["changed", "missing", "hand_edited", "failed"]
ReimportOutcome = Literal["imported", "unchanged", "kept", "hand_edited", "failed"]


@dataclass(frozen=True, slots=True)
class StalePack:
    """A pack that is behind its source, which is None if the record cannot be read. `message` says what to do."""

    pack_id: str
    source: str | None
    cause: StaleCause
    message: str


@dataclass(frozen=True, slots=True)
class SourceState:
    """A pack's inputs as they are now, by path. A missing one has no digest. `fault` is why they cannot be read."""

    pack_id: str
    source: str | None
    digests: dict[str, str | None]
    changed: tuple[str, ...]
    fault: str = ""

    @property
    def is_stale(self) -> bool:
        return bool(self.changed or self.fault)

    @property
    def version(self) -> str:
        return digest([list(self.digests.values()), ascii(self.fault)])


@dataclass(frozen=True, slots=True)
class Reimport:
    """What became of one pack. `kept` has a hand edit and an unchanged source. Without a `report`, see `message`."""

    pack_id: str
    source: str | None
    outcome: ReimportOutcome
    report: ImportReport | None = None
    message: str = ""

    @property
    def passed(self) -> bool:
        return self.outcome not in ("hand_edited", "failed")


def source_state(workspace: Workspace, folder: Path) -> SourceState:
    """Of the pack in `folder`. No mistake in the workspace makes this raise."""
    source = None
    try:
        record = read_record(folder)
        source = record.inputs[SOURCE].path
        paths = {one.path: one.within(workspace) for one in record.inputs.values()}
        digests = {name: source_digest(workspace, path) if path.exists() else None for name, path in paths.items()}
    except (CoreError, OSError) as error:
        return SourceState(folder.name, source, {}, (), _relative(workspace, error))
    changed = tuple(one.path for one in record.inputs.values() if one.sha256 != digests[one.path])
    return SourceState(folder.name, source, digests, changed)


def followed_files(workspace: Workspace, folder: Path) -> list[Path]:
    """The record of the pack in `folder`, and the files of its inputs."""
    paths = (one.within(workspace) for one in read_record(folder).inputs.values())
    return [folder / SOURCE_RECORD, *(file for path in paths for file in source_files(workspace, path))]


def imported_since(folder: Path, earlier: bytes | None) -> list[Path]:
    """The files that anyone would write by importing, who had the `earlier` record and the present source."""
    record = read_record(folder)
    is_due = earlier is not None and any(one.sha256.encode() not in earlier for one in record.inputs.values())
    if not is_due or differing(record.rows, imported_rows(folder)):
        return []
    return [folder / name for name in (SOURCE_RECORD, ENTRIES, FACTS, PASSAGES, VECTORS)]


def staleness(workspace: Workspace, folder: Path) -> StalePack | None:
    """Writes nothing, takes no lock and parses no source."""
    state = source_state(workspace, folder)
    if not state.is_stale:
        return None
    cause, why = _diagnosis(workspace, folder, state)
    return StalePack(folder.name, state.source, cause, f"knowledge/{folder.name} is stale: {why}")


def import_again(workspace: Workspace, folder: Path, *, force: bool = False) -> Reimport:
    """Repeat a pack's last import. Only `force` overwrites a hand edit. The caller holds the workspace lock."""
    pack_id, state = folder.name, source_state(workspace, folder)
    if unusable := state.fault or _missing(state):
        return Reimport(pack_id, state.source, "failed", message=unusable)
    record, failure = read_record(folder), _failure_file(workspace, state)
    for earlier in failure.parent.glob("*"):
        earlier.unlink()
    try:
        path, options = record.arguments(workspace)
        report = import_source(workspace, path, pack_id, options, force=force)
    except HandEditError as error:
        return Reimport(pack_id, state.source, "hand_edited" if state.is_stale else "kept", message=str(error))
    except (CoreError, OSError) as error:
        write_file(failure, (message := _relative(workspace, error)).encode(errors="replace"))
        return Reimport(pack_id, state.source, "failed", message=message)
    return Reimport(pack_id, state.source, "imported" if report.changed else "unchanged", report)


def _diagnosis(workspace: Workspace, folder: Path, state: SourceState) -> tuple[StaleCause, str]:
    if state.fault:
        return "failed", state.fault
    if missing := _missing(state):
        return "missing", missing
    changed = f"{' and '.join(state.changed)} changed since the last import."
    try:
        edited = sorted(differing(read_record(folder).rows, imported_rows(folder)))
        if (failure := _failure_file(workspace, state)).is_file():
            earlier = read_text(failure)
            return "failed", f"{changed} It did not import. Mend this, then run `core import --all`: {earlier}"
    except InputError as error:
        return "failed", f"{changed} Mend this, then run `core import --all`: {_relative(workspace, error)}"
    if edited:
        return "hand_edited", f"{changed} {HandEditError(folder.name, edited)}"
    return "changed", f"{changed} Run `core import --all`."


def _missing(state: SourceState) -> str:
    """What to do about the inputs that are gone. Empty if none is."""
    if not (gone := [name for name, found in state.digests.items() if found is None]):
        return ""
    return (
        f"{' and '.join(gone)} is missing. Restore it, or name its new place with `core import PATH --id "
        f"{state.pack_id}`. To keep the pack without it, rename packs/knowledge/{state.pack_id}/{SOURCE_RECORD} "
        f"to {UNFOLLOWED_RECORD}."
    )


def _failure_file(workspace: Workspace, state: SourceState) -> Path:
    """Holds the error of the last attempt on these very inputs, so that it can be shown without another."""
    return workspace.state / "import_errors" / state.pack_id / state.version


def _relative(workspace: Workspace, error: Exception) -> str:
    return str(error).replace(f"{workspace.root}/", "")
