"""The folder that an import writes, and what it keeps of the pack already there."""

import json
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from core_runtime.assistant.knowledge.labels import LABELS
from core_runtime.assistant.knowledge.linker import ENTRIES, FACTS, PASSAGES, VECTORS
from core_runtime.errors import CoreError, InputError
from core_runtime.importing.interpret.columns import RELATIONS
from core_runtime.importing.records import grouped
from core_runtime.importing.write.source_record import UNFOLLOWED_RECORD, SourceRecord, read_record
from core_runtime.packs.canonical import digest
from core_runtime.packs.families import KNOWLEDGE
from core_runtime.packs.loader import MANIFEST
from core_runtime.workspace import atomic
from core_runtime.workspace.file_manager_files import is_file_manager_file
from core_runtime.workspace.json_files import read_json, read_json_lines
from core_runtime.workspace.paths import SOURCE_RECORD, Workspace
from core_runtime.workspace.text_files import read_bytes
from core_runtime.workspace.validation import PACK_ID, validate

_MADE_BY = "Made by `core import` from "
_DIGITS = 12
_Rows = list[dict[str, Any]]
RowFiles = Mapping[str, _Rows]
RowDigests = Mapping[str, str]


class Destination:
    """The pack folder to write. A pack there that no import made is replaced whole, and only by `force`."""

    def __init__(self, workspace: Workspace, pack_id: str, *, force: bool) -> None:
        if not re.fullmatch(PACK_ID, pack_id):
            usable = re.sub(r"[^a-z0-9]+", "_", pack_id.lower()).strip("_")[:64] or "my_glossary"
            raise InputError(
                f"{pack_id!r} cannot be a pack id. Use up to 64 lower-case letters, digits and underscores, "
                f"such as --id {usable}."
            )
        self.id, self._folder = pack_id, workspace.packs / KNOWLEDGE.name / pack_id
        atomic.recover(self._folder.parent)
        self.manifest = self._earlier_manifest(force=force)
        names = (ENTRIES, PASSAGES, FACTS, LABELS, VECTORS)
        self.rows = {name: _rows(self._folder, name) if self.manifest else [] for name in names}
        self.present = row_digests(self.rows)
        self.record = self._earlier_record() if self.manifest else None

    def with_added(self, facts: _Rows) -> _Rows:
        """The facts of an import, and those that a person added to the pack."""
        by_hand = _facts(self.rows, by_hand=True)
        stated = set(map(_claim, by_hand))
        return [*(fact for fact in facts if _claim(fact) not in stated), *by_hand]

    def write(self, rows: RowFiles, settings: Mapping[str, Any], file_name: str, record: SourceRecord) -> bool:
        """Replace the imported rows, and keep what a person added. Returns whether more than the record changed."""
        folder = self._folder
        kept = [path for path in folder.rglob("*") if path.is_file() and self.manifest]
        files = {path.relative_to(folder).as_posix(): read_bytes(path) for path in kept}
        for name in (SOURCE_RECORD, UNFOLLOWED_RECORD):
            files.pop(name, None)
        before = dict(files)
        manifest = self._updated_manifest(file_name, record.options.language) | dict(settings)
        manifest = {key: value for key, value in manifest.items() if key not in settings or value is not None}
        if manifest != self.manifest:
            files[MANIFEST] = json.dumps(manifest, indent=2, ensure_ascii=False).encode() + b"\n"
        if rows[LABELS] != self.rows[LABELS]:
            files[LABELS] = _json_lines(rows[LABELS])
        for name in (ENTRIES, FACTS, PASSAGES, VECTORS):
            files[name] = _json_lines(rows[name])
            if not files[name]:
                del files[name]
        changed = _with_plain_line_ends(files) != _with_plain_line_ends(before)
        files[SOURCE_RECORD if record.is_followed else UNFOLLOWED_RECORD] = record.stored()
        try:
            atomic.write_folder(folder, files)
            folder.with_suffix(".json").unlink(missing_ok=True)
        except OSError as error:
            raise InputError(
                f"{folder}: cannot be written ({error.strerror}). Check its permissions and the free space."
            ) from error
        return changed

    def _earlier_record(self) -> SourceRecord | None:
        """None if it is missing or damaged. An import then changes no row without `force`, and writes a new one."""
        for name in (SOURCE_RECORD, UNFOLLOWED_RECORD):
            with suppress(CoreError):
                return read_record(self._folder, name)
        return None

    def _earlier_manifest(self, *, force: bool) -> dict[str, Any]:
        folder, as_file = self._folder, self._folder.with_suffix(".json")
        taken = not all(map(is_file_manager_file, folder.iterdir())) if folder.is_dir() else folder.exists()
        if not as_file.exists() and not taken:
            return {}
        manifest = read_json(folder / MANIFEST).value if (folder / MANIFEST).is_file() else None
        if isinstance(manifest, dict) and str(manifest.get("provenance")).startswith(_MADE_BY) and not as_file.exists():
            return manifest
        if force:
            return {}
        raise InputError(
            f"{folder}: this pack was not made by `core import`, so importing would overwrite someone's work. "
            "Choose another --id, or replace the whole pack with --force."
        )

    def _updated_manifest(self, file_name: str, language: str) -> dict[str, Any]:
        earlier = self.manifest
        defaults = {"version": 1, "role": "reference", "source": file_name, "depends_on": []}
        ours = {"pack_id": self.id, "language": language, "provenance": _MADE_BY + file_name}
        if earlier.get("provenance") == f"{_MADE_BY}{earlier.get('source')}":
            ours["source"] = file_name
        return {"pack_id": self.id} | defaults | earlier | ours


def imported_rows(folder: Path) -> RowDigests:
    """The digests of those rows of a pack that an import replaces."""
    return row_digests({name: _rows(folder, name) for name in (ENTRIES, FACTS, PASSAGES)})


def row_digests(files: RowFiles) -> RowDigests:
    """A digest for each imported row, by its file and its id or claim. Spacing and the order of keys do not count."""
    named = [(f"{ENTRIES}: {row['id']}", row) for row in files[ENTRIES]]
    named += ((f"{FACTS}: {' '.join(_claim(row)[:3])}", row) for row in _facts(files, by_hand=False))
    named += ((f"{PASSAGES}: {row['id']}", row) for row in files[PASSAGES])
    return {name: digest(rows)[:_DIGITS] for name, rows in grouped(named).items()}


def _rows(folder: Path, name: str) -> _Rows:
    documents = list(read_json_lines(folder / name)) if (folder / name).is_file() else []
    for document in documents:
        validate(KNOWLEDGE.row_files[name], document)
    return [document.value for document in documents]


def _with_plain_line_ends(files: Mapping[str, bytes]) -> dict[str, bytes]:
    return {name: content.replace(b"\r\n", b"\n") for name, content in files.items()}


def _claim(fact: Mapping[str, Any]) -> tuple[str, str, str, bool]:
    return fact["subject"], fact["relation"], fact["object"], fact.get("negated", False)


def _facts(rows: RowFiles, *, by_hand: bool) -> _Rows:
    """The facts that an import keeps, or else those that it replaces."""
    sources = {entry["id"]: entry.get("source") for entry in rows[ENTRIES]}
    return [fact for fact in rows[FACTS] if _added_by_hand(fact, sources) == by_hand]


def _added_by_hand(fact: Mapping[str, Any], sources: Mapping[str, str | None]) -> bool:
    """Whether a fact is unlike any that an import writes. `sources` has the source of each imported entry."""
    if fact.keys() != {"subject", "relation", "object", "source"}:
        return True
    # A sheet cannot state disjointness, so people add it; an ontology's rows carry their subject's source.
    if fact["relation"] == "disjoint_with":
        return bool(fact["source"] != sources.get(fact["subject"]))
    return fact["relation"] not in RELATIONS


def _json_lines(rows: Iterable[Mapping[str, Any]]) -> bytes:
    return "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows).encode()
