"""Opening a release, read-only."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import Field

from core_runtime.errors import InputError, IntegrityError, NoLiveReleaseError
from core_runtime.packs.canonical import digest, stored_digest
from core_runtime.packs.families import FAMILIES
from core_runtime.packs.pack_set import PackSet
from core_runtime.release_format.attestation import file_faults, read_attestation
from core_runtime.workspace.json_files import JsonDocument, read_json
from core_runtime.workspace.paths import MARKER, Workspace
from core_runtime.workspace.settings import Settings
from core_runtime.workspace.validation import Model, ModelT, validate, validate_at

RELEASE_FILE = "release.json"
HEAD_FILE = "HEAD.json"
LEDGER_FILE = "ledger.jsonl"
NEXT_HEAD_FILE = "HEAD.first.json"
"""The first head, or one that is several entries on, until it is committed.

It tells a write that was cut short from a head that was lost or put back.
"""
PLUGINS_FOLDER = "plugins"
Digest = Annotated[str, Field(pattern=r"^[0-9a-f]{64}$")]


class SealedPack(Model):
    pack_source_sha256: Digest
    report_sha256: Digest


class Contents(Model):
    """All that a candidate digest covers. `cases` and `plugins` give a digest for each file."""

    format_version: Literal[1] = 1
    packs: dict[str, dict[str, SealedPack]]
    cases: dict[str, Digest]
    policy: dict[str, Any]
    library: Digest
    plugins: dict[str, Digest] = Field(default_factory=dict, exclude_if=lambda files: not files)

    def digest(self) -> str:
        return digest(self.model_dump(mode="json"))


class _ReleaseFile(Model):
    candidate: Digest
    contents: Contents


class Head(Model):
    """The ledger's last entry, and so the live release."""

    format_version: Literal[1] = 1
    number: int
    entry_sha256: Digest
    candidate: Digest


@dataclass(frozen=True, slots=True)
class Release:
    """A verified, self-contained folder: a promoted release, or a candidate on its way to being one."""

    folder: Path
    candidate: str
    contents: Contents
    packs: PackSet
    settings: Settings


def read_stored(model: type[ModelT], path: Path) -> tuple[ModelT, JsonDocument]:
    """A file that the platform wrote. A mistake in it is damage, not a typing error."""
    try:
        document = read_json(path)
        return validate(model, document), document
    except InputError as error:
        raise IntegrityError(
            f"{error}\nThis file is written by CORE and is damaged: restore it from a copy."
        ) from error


def read_head(workspace: Workspace) -> Head | None:
    """None if nothing has gone live yet. A ledger that has lost its head is an `IntegrityError`."""
    path = workspace.releases / HEAD_FILE
    if has_lost_head(workspace):
        last = sum(1 for line in (workspace.releases / LEDGER_FILE).read_bytes().splitlines() if line.strip())
        raise IntegrityError(
            f"{path}: is missing, although {LEDGER_FILE} records what went live. Restore it from a copy, or run "
            f"`core rollback --to {last}`, which verifies the ledger's last release and makes it live again."
        )
    return read_stored(Head, path)[0] if path.exists() else None


def has_lost_head(workspace: Workspace) -> bool:
    ledger, first, head = (workspace.releases / name for name in (LEDGER_FILE, NEXT_HEAD_FILE, HEAD_FILE))
    # In this order, a first promotion that is under way cannot look like a loss to a reader that holds no lock.
    return ledger.exists() and not first.exists() and not head.exists() and bool(ledger.read_bytes().strip())


def live_folder(workspace: Workspace) -> Path:
    head = read_head(workspace)
    if head is None:
        raise NoLiveReleaseError(
            f"{workspace.root} has no live release yet. Run `core run` to evaluate and promote the packs, "
            "or try them unratified with --draft."
        )
    return workspace.releases / head.candidate


def open_live(workspace: Workspace) -> Release:
    folder = live_folder(workspace)
    return _trusted(open_release(folder, expected=folder.name), workspace.pinned_keys())


def open_folder(folder: Path) -> Release:
    """Open a release to serve it. One that stands in a workspace's `assets/` is held to that workspace's pins."""
    above = folder.resolve().parents
    in_workspace = len(above) > 2 and above[1].name == "assets" and (above[2] / MARKER).is_file()
    return _trusted(open_release(folder), Workspace(above[2]).pinned_keys() if in_workspace else frozenset())


def pin_faults(signer: str | None, pinned: frozenset[str]) -> list[str]:
    """Why the runtime would refuse what this key signs."""
    if not pinned or signer in pinned:
        return []
    return [
        f"its signer, {signer}, is not among the keys that {MARKER} pins. Add it to `keys` under [trust], "
        "or set CORE_SIGNING_KEY to a pinned key and run `core promote`."
    ]


def _trusted(release: Release, pinned: frozenset[str]) -> Release:
    if pinned:
        attestation = read_attestation(release.folder)
        faults = [*pin_faults(attestation.signer, pinned), *file_faults(release.folder, attestation)]
        if attestation.predicate.candidate != release.candidate:
            faults.append("its signature is for another candidate.")
        if faults:
            raise IntegrityError("\n  - ".join((f"{release.folder} is not trusted:", *faults)))
    return release


def read_contents(folder: Path) -> Contents:
    """What a release says that it holds."""
    return _read_release_file(folder, None).contents


def _read_release_file(folder: Path, expected: str | None) -> _ReleaseFile:
    stored, document = read_stored(_ReleaseFile, folder / RELEASE_FILE)
    if digest(document.value["contents"]) != stored.candidate or expected not in (None, stored.candidate):
        raise IntegrityError(f"{document.path}: does not match its candidate digest. Restore it, or run `core run`.")
    return stored


def open_release(folder: Path, *, expected: str | None = None) -> Release:
    """Open a release, with every pack, report and the candidate digest recomputed. Its signature is not checked."""
    stored = _read_release_file(folder, expected)
    packs = PackSet.from_seals(folder / "packs")
    for family in FAMILIES.values():
        found = {pack.id: (pack.digest, pack.named_report) for pack in packs.of(family)}
        listed = {
            pack_id: (seal.pack_source_sha256, seal.report_sha256)
            for pack_id, seal in stored.contents.packs.get(family.name, {}).items()
        }
        for pack_id in sorted(found.keys() | listed.keys()):
            if found.get(pack_id) != listed.get(pack_id):
                fault = "is not the one that was released" if pack_id in found else "is missing"
                raise family.error(
                    f"{folder}: the {family.name} pack '{pack_id}' {fault}. Restore the folder, or run `core run`.",
                    tampered=True,
                )
    settings = validate_at(Settings, stored.contents.policy, lambda _: str(folder / RELEASE_FILE))
    return Release(folder, stored.candidate, stored.contents, packs, settings)


def file_faults_in(folder: Path, listed: Mapping[str, str]) -> Iterator[str]:
    """Each listed case file or plug-in file that is missing, or does not match its digest."""
    for name, expected in listed.items():
        if not (path := folder / name).is_file():
            yield f"{path}: is missing."
        elif stored_digest(path.read_bytes()) != expected:
            kind = "plug-in" if folder.name == PLUGINS_FOLDER else "case"
            yield f"{path}: is not the {kind} file that was evaluated."
