"""The sheet of drafted questions, which people edit too, and the record beside it of what was drafted."""

import json
import re
from collections.abc import Callable, Iterable, Mapping, Set
from pathlib import Path

from core_runtime.errors import InputError
from core_runtime.importing.sheets import read_sheet
from core_runtime.packs.canonical import sha256
from core_runtime.targets.outside.sheet_row import SheetRow, column_name, fields_of, sheet_row
from core_runtime.workspace.atomic import write_file
from core_runtime.workspace.csv_files import csv_line, split_rows
from core_runtime.workspace.json_files import read_json
from core_runtime.workspace.text_files import read_export
from core_runtime.workspace.validation import Model, validate_at

COLUMNS = ("prompt", "reference", "setup", "kind", "quote", "document", "section", "written_by")


class _Record(Model):
    """Digests: of each passage that was drafted for, and of each row as it was written, by that of its question."""

    passages: tuple[str, ...] = ()
    rows: dict[str, str]


def words_digest(*texts: object) -> str:
    """It is the same however a spreadsheet saves the texts."""
    return sha256(json.dumps([re.findall(r"\w+", str(text).casefold()) for text in texts]).encode())[:16]


def cell(row: SheetRow, name: str) -> str:
    return next((str(value) for header, value in row.metadata.items() if column_name(header) == name), "")


def _question(row: SheetRow) -> str:
    return words_digest(row.prompt, *row.setup)


def _content(row: SheetRow) -> str:
    texts = (row.prompt, *row.setup, str(row.reference), *map(str, row.metadata.values()))
    return words_digest(*row.checks, *sorted(map(words_digest, texts)))


class DraftSheet:
    """Rows are only ever added at the end or taken out whole, so all else stays as a person left it.

    A record without its sheet counts for nothing, so to delete the sheet is to start again.
    """

    def __init__(self, path: Path) -> None:
        if path.suffix.lower() not in (".csv", ".jsonl") or path.is_dir():
            raise InputError(f"{path}: name a file that ends in .csv or .jsonl.")
        self.path, self.record = path, path.with_name(f"{path.name}.drafted.json")
        self._is_csv, kept = path.suffix.lower() == ".csv", _Record(rows={})
        self.rows = read_sheet(path) if path.exists() else []
        if path.exists() and self.record.exists():
            kept = validate_at(_Record, (document := read_json(self.record)).value, document.place)
        elif any(cell(row, "written_by").startswith("model") for row in self.rows):
            raise InputError(f"{self.record}: is missing, and says what was drafted. Restore it, or name a new sheet.")
        self.passages, self._written = set(kept.passages), dict(kept.rows)
        self._asked = set(map(_question, self.rows))
        self._layout(self._text())

    def is_untouched(self, row: SheetRow) -> bool:
        return self._written.get(_question(row)) == _content(row)

    def remove(self, is_outdated: Callable[[SheetRow], bool], passages: Set[str]) -> int:
        """Take out the outdated rows that no person has touched, and forget all but these `passages`."""
        self.rows = read_sheet(self.path) if self.path.exists() else []
        lines = re.findall(".*\n", self._text())
        gone = [row for row in self.rows if self.is_untouched(row) and is_outdated(row)]
        for row in reversed(gone):
            line = lines.pop(row.line - 1)
            while self._is_csv and line.count('"') % 2 and lines[row.line - 1 :]:
                line += lines.pop(row.line - 1)
            self._written.pop(_question(row), None)
            self._asked.discard(_question(row))
        self.passages &= passages
        if gone:
            self._save("".join(lines))
            self.rows = read_sheet(self.path)
        return len(gone)

    def add(self, passage: str, rows: Iterable[Mapping[str, str]]) -> list[bool]:
        """Says of each row whether it was added. One that is there already, or that a person deleted, is not."""
        text, added = self._text(), []
        written = self._layout(text)
        for cells in rows:
            row = sheet_row(0, dict(cells))
            added.append(is_new := _question(row) not in self._asked and _question(row) not in self._written)
            if is_new:
                self._written[_question(row)] = _content(row)
                text += written(cells)
        self.passages.add(passage)
        self._save(text)
        return added

    def _text(self) -> str:
        text = read_export(self.path)[0] if self.path.exists() else ""
        return text.rstrip("\n") + "\n" if text.strip() else csv_line(COLUMNS) * self._is_csv

    def _layout(self, text: str) -> Callable[[Mapping[str, str]], str]:
        """How to write a row under the header that the text has."""
        if not self._is_csv:
            return lambda cells: json.dumps(cells, ensure_ascii=False) + "\n"
        line = next((one for one in text.split("\n") if re.search("(?i)written.by", one)), "")
        separator = max(",;\t|", key=line.count)
        headers = tuple(one.strip() for _, cells in split_rows(line, separator, self.path) for one in cells)
        fields = {header: field for field, header in fields_of(headers).items()}
        names = [fields.get(header) or column_name(header) for header in headers]
        if not set(COLUMNS) <= set(names):
            raise InputError(f"{self.path}: drafts need the columns {', '.join(COLUMNS)}. Add them, or name another.")
        return lambda cells: separator.join(_csv_cell(cells.get(name, ""), separator) for name in names) + "\n"

    def _save(self, text: str) -> None:
        """The mark at the start of a CSV file tells Excel its encoding."""
        write_file(self.path, text.encode("utf-8-sig" if self._is_csv else "utf-8"))
        record = {"passages": sorted(self.passages), "rows": self._written}
        write_file(self.record, json.dumps(record, indent=1, sort_keys=True).encode() + b"\n")


def _csv_cell(text: str, separator: str) -> str:
    written = csv_line([text]).removesuffix("\n") if text else ""
    return f'"{written}"' if separator in written and not written.startswith('"') else written
