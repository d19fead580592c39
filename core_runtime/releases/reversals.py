"""Finds the rows in which a candidate would undo a release or a rollback that its working files have not seen."""

import logging
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import groupby

from core_runtime.assistant.english.terms import first_of, listed
from core_runtime.assistant.knowledge.linker import VECTORS
from core_runtime.errors import InputError, IntegrityError
from core_runtime.release_format.attestation import file_faults, read_attestation
from core_runtime.release_format.release import RELEASE_FILE
from core_runtime.releases.base import base_number
from core_runtime.releases.candidate import Candidate
from core_runtime.releases.ledger import LedgerEntry, withdrawn
from core_runtime.releases.rows import goes_back, has_rows, rows_of
from core_runtime.releases.sharing.cache import release_folder
from core_runtime.workspace.checkout import Checkout
from core_runtime.workspace.paths import MARKER, Workspace

_log = logging.getLogger(__name__)
_NAMED = 5
_Files = Mapping[str, bytes]
_Versions = list[tuple[LedgerEntry, str | None]]
"""Each entry that changed a row, with the row's text from then on."""


def reversals(workspace: Workspace, ledger: Sequence[LedgerEntry], candidate: Candidate) -> list[str]:
    """A reason for each entry that the candidate would undo. Files that come from the live release undo nothing."""
    if not ledger or ledger[-1].candidate == candidate.digest:
        return []
    checkout = Checkout.of(workspace.root)
    if (base := base_number(workspace, ledger, checkout)) == len(ledger):
        return []
    # Only a whole history shows for certain that the files are behind.
    is_behind = bool(base and checkout and not checkout.is_shallow)
    undone: dict[int, list[str]] = {}
    recent = _versions(workspace, ledger[max(base, 1) - 1 :], candidate.files)
    if suspects := [row for row, (coming, versions) in recent.items() if _undoes(coming, versions, is_behind)]:
        seen = _seen_in_git(workspace, ledger, candidate.files, suspects, checkout) if checkout else set()
        for row in (row for row in suspects if row not in seen):
            undone.setdefault(recent[row][1][-1][0].number, []).append(_named(*row))
    elif not recent and (number := withdrawn(ledger).get(candidate.digest, 0)) > base:
        undone[number] = ["the whole release"]
    return [_reason(ledger[number - 1], rows, checkout) for number, rows in sorted(undone.items())]


def _undoes(coming: str | None, versions: _Versions, is_behind: bool) -> bool:
    """Other words in a row that was rolled back may be its cure. Over an unseen edit, they would lose that edit."""
    *earlier, (entry, live) = versions
    overwrites = is_behind and entry.action == "promote"
    return any(overwrites or goes_back(live, coming, text) for _, text in earlier)


def _seen_in_git(
    workspace: Workspace, ledger: Sequence[LedgerEntry], files: _Files, rows: list[tuple[str, str]], checkout: Checkout
) -> set[tuple[str, str]]:
    """The rows that this branch has changed to their live text as often as the releases have, as before a revert."""
    released, seen = _versions(workspace, ledger, files), set()
    for file, own in groupby(rows, key=lambda row: row[0]):
        committed: dict[str, list[str | None]] = {name: [None] for _, name in own}
        for content in checkout.versions(file if file.startswith("packs/") else f"packs/{file}"):
            # A commit may hold a malformed file, which was never released.
            with suppress(InputError):
                found = rows_of(file, content)
                for name, texts in committed.items():
                    texts.append(found.get(name))
        for name, texts in committed.items():
            history = [text for _, text in released[file, name][1]]
            if _arrivals(texts, history[-1]) >= _arrivals([None, *history], history[-1]):
                seen.add((file, name))
    return seen


def _arrivals(texts: Iterable[str | None], wanted: str | None) -> int:
    return sum(text == wanted for text, _ in groupby(texts))


def _versions(
    workspace: Workspace, entries: Sequence[LedgerEntry], files: _Files
) -> dict[tuple[str, str], tuple[str | None, _Versions]]:
    """For each row, by file and name, in which `files` differ from the last entry: its text there, and its versions."""
    releases = _whole_releases(workspace, entries[::-1])
    if not (newest := next(releases, None)):
        return {}
    found: dict[tuple[str, str], tuple[str | None, _Versions]] = {}
    for file in sorted(filter(has_rows, files.keys() | newest[1].keys())):
        if files.get(file) != newest[1].get(file) and not file.endswith(f"/{VECTORS}"):
            coming, live = rows_of(file, files.get(file)), rows_of(file, newest[1].get(file))
            for name in sorted({name for name, _ in coming.items() ^ live.items()}):
                found[file, name] = coming.get(name), [(newest[0], live.get(name))]
    for entry, held in releases if found else ():
        rows = {file: rows_of(file, held.get(file)) for file in {file for file, _ in found}}
        for (file, name), (_, versions) in found.items():
            text = rows[file].get(name)
            versions[: int(versions[0][1] == text)] = [(entry, text)]
    return found


def _whole_releases(workspace: Workspace, entries: Iterable[LedgerEntry]) -> Iterator[tuple[LedgerEntry, _Files]]:
    """A damaged release must not keep a sound one from replacing it."""
    for entry in entries:
        try:
            attestation = read_attestation(folder := release_folder(workspace, entry.candidate))
            for fault in file_faults(folder, attestation):
                raise IntegrityError(fault)
        except IntegrityError as error:
            _log.warning("Release %d is left out of the search for undone edits. %s", entry.number, error)
        else:
            yield entry, {name: (folder / name).read_bytes() for name in attestation.files if has_rows(name)}


def _named(file: str, name: str) -> str:
    return f"{name} in {MARKER if file == RELEASE_FILE else file.removeprefix('packs/')}"


def _reason(entry: LedgerEntry, rows: Sequence[str], checkout: Checkout | None) -> str:
    what = listed(first_of(rows, _NAMED))
    if entry.action == "rollback":
        said = f"It brings back what was rolled back in entry {entry.number}: {what}. Mend the working files"
    else:
        said = f"It undoes release {entry.number}, which the working files have not seen: {what}. Bring them up to date"
    shallow = " This clone is shallow: `git fetch --unshallow` lets its history show a deliberate revert."
    return f"{said}, or go on with --accept-revert.{shallow if checkout and checkout.is_shallow else ''}"
