"""Stops an import that would lose what the pack holds."""

import os
from collections.abc import Sequence
from pathlib import Path

from core_runtime.assistant.english.terms import listed
from core_runtime.assistant.knowledge.linker import ENTRIES, PASSAGES
from core_runtime.errors import CoreError, InputError
from core_runtime.importing.records import Damage, HeldBack, Line, Reading, Remark, causes, located
from core_runtime.importing.write.destination import Destination, RowDigests
from core_runtime.importing.write.source_record import SOURCE, SourceRecord
from core_runtime.workspace.paths import Workspace

_NAMED = 5


class HandEditError(CoreError):
    """Importing again would overwrite rows that were edited in the pack."""

    def __init__(self, pack_id: str, rows: Sequence[str], *, followed: bool = True) -> None:
        self.rows = tuple(rows)
        again = f"core import {'--all' if followed else 'PATH'}"
        super().__init__(
            f"Importing again would overwrite a hand edit of {_named(rows)}. Make the same edit in the source and run "
            f"`{again}{f' --id {pack_id}' * (not followed)}`, or discard it with `{again} --id {pack_id} --force`."
        )


def _named(rows: Sequence[str]) -> str:
    return listed([*rows[:_NAMED], *[f"{len(rows) - _NAMED:,} more"] * (len(rows) > _NAMED)])


def differing(before: RowDigests, after: RowDigests) -> set[str]:
    return {name for name, _ in before.items() ^ after.items()}


def with_outcome(record: SourceRecord, rows: RowDigests, reading: Reading, remarks: list[Remark]) -> SourceRecord:
    """The record of an import, with what the next one needs to know what it would lose."""
    lines = [one.line for one in reading.sections] + [row.line for row in reading.records if not row.skip]
    pages = sorted({part for part, _ in map(located, lines) if part and not part.startswith("sheet '")})
    damaged = sum(isinstance(remark.reason, Damage) for remark in remarks)
    return record.model_copy(update={"rows": rows, "pages": tuple(pages), "damaged": damaged})


def check_losses(
    workspace: Workspace, pack: Destination, path: Path, coming: SourceRecord, remarks: list[Remark], *, force: bool
) -> None:
    """`force` gives up hand edits and another source's rows, but never those of a page that is only damaged."""
    last, present = pack.record, pack.present
    if last and not _is_same_source(workspace, last, coming):
        if force:
            return
        raise InputError(
            f"knowledge/{pack.id} was made from {last.inputs[SOURCE].path}, and importing {path} would replace it. "
            "Choose another --id, or replace it with --force."
        )
    if not (force and last and last.options.kind != coming.options.kind):
        _check_damage(pack, path, coming, remarks)
    if force:
        return
    # A hand edit that the source now makes too is not lost.
    if last and (lost := sorted(differing(last.rows, present) & differing(present, coming.rows))):
        raise HandEditError(pack.id, lost, followed=last.is_followed)
    if not last and (lost := sorted(differing(present, coming.rows) & present.keys())):
        raise InputError(
            f"knowledge/{pack.id} has no record of its last import, from {pack.manifest.get('source')}, so these rows "
            f"may be hand edits or another source's: {_named(lost)}. Choose another --id, or replace them with --force."
        )


def _is_same_source(workspace: Workspace, last: SourceRecord, coming: SourceRecord) -> bool:
    """A source that has moved is known by its content, or by its name and most of its rows."""
    before, now = last.inputs[SOURCE], coming.inputs[SOURCE]
    old, new = workspace.root / before.path, workspace.root / now.path
    if before.sha256 == now.sha256 or os.path.realpath(old) == os.path.realpath(new):
        return True
    return not old.exists() and old.name == new.name and 2 * len(last.rows.keys() & coming.rows) > len(last.rows)


def _check_damage(pack: Destination, path: Path, coming: SourceRecord, remarks: list[Remark]) -> None:
    last = pack.record
    # A record of 0.1.0 lists no pages, but the source of a row starts with its folder and its page.
    sources = (
        str(row.get("source")).rsplit("#", 1)[0].partition("/") for row in pack.rows[ENTRIES] + pack.rows[PASSAGES]
    )
    before = {page for folder, _, page in sources if folder == path.name and page} | set(last.pages if last else ())
    told = {remark.located().part: remark for remark in remarks}
    lost = [
        told.get(page) or Remark(Line(1, 1, page), "", "not read, since the folder is now read as another kind")
        for page in sorted(before - set(coming.pages))
        if os.path.lexists(path / page)
    ]
    if coming.damaged > (last.damaged if last else 0) and pack.present.keys() - coming.rows.keys():
        lost += [remark for remark in remarks if isinstance(remark.reason, Damage)]
    if lost := [remark for remark in lost if not isinstance(remark.reason, HeldBack)]:
        raise InputError(
            f"{path}: what was imported before cannot be read now, so knowledge/{pack.id} is left as it was. "
            f"Mend it, or delete it from the source.{causes(path, lost)}"
        )
