"""The files of a candidate as rows, the units in which one person's edit can undo another's. No I/O."""

import json
import re
from collections.abc import Iterator, Mapping
from difflib import SequenceMatcher
from pathlib import Path
from typing import Any

from core_runtime.packs.loader import REPORT_SUFFIX, SEAL_KEY
from core_runtime.release_format.release import PLUGINS_FOLDER, RELEASE_FILE
from core_runtime.workspace.json_files import parse_json, parse_json_lines, without_comments

_TOKENS = re.compile(r"\w+|\S")
_WordChange = tuple[int, int, tuple[str, ...]]


def has_rows(name: str) -> bool:
    """Whether people write a release's file of this name, as they do not its reports and evidence."""
    return name == RELEASE_FILE or ("/" in name and not name.endswith(REPORT_SUFFIX))


def row_name(row: Mapping[str, Any]) -> str:
    """The id by which evidence cites a row. A label has none, and goes by its question."""
    if "subject" in row and not row.get("id"):
        return f"{row['subject']}.{'not_' * bool(row.get('negated'))}{row['relation']}.{row['object']}"
    return str(row.get("id") or row.get("prompt") or _text(row))


def rows_of(name: str, content: bytes | None) -> dict[str, str]:
    """Each line of a JSON Lines file, key of a JSON file or setting, as text. A plug-in is one row."""
    if content is None:
        return {}
    text = content.decode("utf-8-sig", errors="replace")
    if name.startswith(f"{PLUGINS_FOLDER}/"):
        return {"its code": text}
    if name.endswith(".jsonl"):
        rows = [line.value for line in parse_json_lines(text, Path(name))]
        # A row's source has its line number, which an edit of any row above it moves.
        return {row_name(row): _text(row | {"source": None}) for row in rows if isinstance(row, dict)}
    value = parse_json(without_comments(text), Path(name)).value
    fields = dict(_settings(value["contents"]["policy"])) if name == RELEASE_FILE else value
    return {key: _text(one) for key, one in fields.items() if key != SEAL_KEY} if isinstance(fields, dict) else {}


def goes_back(live: str | None, coming: str | None, earlier: str | None) -> bool:
    """Whether replacing a row's live text puts back any of the words that it had earlier. None is no such row."""
    if live is None or coming is None or earlier is None:
        return live != coming and (coming is None) == (earlier is None)
    return not _changes(live, coming).isdisjoint(_changes(live, earlier))


def _changes(before: str, after: str) -> set[_WordChange]:
    old, new = _TOKENS.findall(before), _TOKENS.findall(after)
    found = SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
    return {(start, end, tuple(new[first:last])) for kind, start, end, first, last in found if kind != "equal"}


def _settings(policy: Mapping[str, Any]) -> Iterator[tuple[str, object]]:
    for table, keys in policy.items():
        yield from ((f"{table}.{key}", one) for key, one in keys.items()) if isinstance(keys, dict) else [(table, keys)]


def _text(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, sort_keys=True)
