"""Which packs, rows, cases and settings differ between two sides. It asks no question."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, TypeVar

from core_runtime.packs.loader import Pack
from core_runtime.releases.diff.words import MarkedWords, marked
from core_runtime.releases.regressions import claim
from core_runtime.releases.rows import row_name
from core_runtime.releases.sides import Side
from core_runtime.workspace.settings import WORKSPACE_TABLES

K = TypeVar("K", str, tuple[str, str])
Change = Literal["added", "changed", "removed"]
_ROW_KINDS = {
    "entries.jsonl": "entry",
    "facts.jsonl": "fact",
    "passages.jsonl": "passage",
    "calibration.jsonl": "calibration",
}


@dataclass(frozen=True, slots=True)
class MarkedField:
    field: str
    words: tuple[MarkedWords, ...]


@dataclass(frozen=True, slots=True)
class Edit:
    """`kind` is a pack's family, a kind of row, `case`, `plug-in` or `setting`. `fields` are the keys that differ.

    `marked` has the words that differ in each field of a row. It is empty if the row's whole pack came or went.
    """

    change: Change
    kind: str
    name: str
    fields: tuple[str, ...] = ()
    marked: tuple[MarkedField, ...] = field(default=(), compare=False)


def pack_edits(before: Side | None, after: Side) -> Iterator[Edit]:
    old, new = _packs(before), _packs(after)
    for key, change in changes(*({key: pack.digest for key, pack in side.items()} for side in (old, new))):
        if _is_unread("/".join(key), before, after):
            continue
        fields = _fields(*({**side[key].header, **side[key].content} for side in (old, new) if key in side))
        yield Edit(change, *key, fields)


def row_edits(before: Side | None, after: Side) -> Iterator[Edit]:
    """Each is named by the id that evidence cites. A row that only moved within its file is no edit."""
    packs = _packs(before), _packs(after)
    for pack in pack_edits(before, after):
        for file, kind in _ROW_KINDS.items():
            old, new = (_rows(side.get((pack.kind, pack.name)), file) for side in packs)
            for key, change in changes(old, new):
                fields = _fields(*(side[key] for side in (old, new) if key in side))
                words = _marked_fields(old.get(key, {}), new.get(key, {})) if pack.change == "changed" else ()
                yield Edit(change, kind, key, fields, words)


def case_edits(before: Side | None, after: Side) -> Iterator[Edit]:
    old, new = (
        {name: (claim(case), case.may_refuse) for name, case in (side.written() if side else {}).items()}
        for side in (before, after)
    )
    if not _is_unread("cases", before, after):
        yield from (Edit(change, "case", name) for name, change in changes(old, new))


def setting_edits(before: Side, after: Side) -> Iterator[Edit]:
    if not _is_unread("plug-ins", before, after):
        yield from (Edit(change, "plug-in", name) for name, change in changes(before.plugins, after.plugins))
    if _is_unread("settings", before, after):
        return
    # A release holds none of the workspace's own tables, so against one they would always look changed.
    own = set(WORKSPACE_TABLES) if before.digest or after.digest else set()
    old, new = (side.settings.model_dump(mode="json", exclude=own) for side in (before, after))
    for table, change in changes(old, new):
        tables = isinstance(old[table], dict) and isinstance(new[table], dict)
        yield Edit(change, "setting", table, _fields(old[table], new[table]) if tables else ())


def _is_unread(part: str, *sides: Side | None) -> bool:
    """What a side could not read is not known to differ."""
    return any(part in side.unread for side in sides if side)


def _packs(side: Side | None) -> dict[tuple[str, str], Pack]:
    return {(pack.family.name, pack.id): pack for pack in side.packs} if side else {}


def _rows(pack: Pack | None, file: str) -> dict[str, dict[str, Any]]:
    return {f"{pack.id}:{row_name(row)}": row for row in pack.each_row(file)} if pack else {}


def changes(old: Mapping[K, object], new: Mapping[K, object]) -> Iterator[tuple[K, Change]]:
    for key in sorted(old.keys() | new.keys()):
        if old.get(key) != new.get(key):
            yield key, "added" if key not in old else "changed" if key in new else "removed"


def _fields(*versions: Mapping[str, object]) -> tuple[str, ...]:
    """The keys that differ, if there are two versions."""
    return tuple(key for key, _ in changes(*versions)) if len(versions) == 2 else ()


def _marked_fields(old: Mapping[str, object], new: Mapping[str, object]) -> tuple[MarkedField, ...]:
    """A row's id is left out, because it names the edit."""
    keys = (key for key in _fields(old, new) if key != "id")
    return tuple(MarkedField(key, marked(_as_text(old.get(key)), _as_text(new.get(key)))) for key in keys)


def _as_text(value: object) -> str:
    return "" if value is None else value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
