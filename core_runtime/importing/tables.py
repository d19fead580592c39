"""Turns the rows of any table into records."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from core_runtime.assistant.english.lexicon import closed
from core_runtime.assistant.english.terms import term_key
from core_runtime.errors import InputError
from core_runtime.importing.columns import RELATIONS, choose_columns, header_score
from core_runtime.importing.languages import is_language, language_code
from core_runtime.importing.markup import plain_line, plain_text, tidy
from core_runtime.importing.records import Link, Options, Reading, Record, Remark, place
from core_runtime.workspace.text_files import decode_export, read_bytes

HEADER_ROWS = 30
UNCALCULATED = "#UNCALCULATED!"
"""Stands for a formula that has no saved result."""
_PLACEHOLDERS = closed("- -- – — ? n/a #n/a null none nan tbd")
_SPREADSHEET_ERRORS = closed("#NAME? #REF! #VALUE! #DIV/0! #N/A #ERROR! #NUM! #NULL! #SPILL!") | {UNCALCULATED}
_NO = closed("0 0.0 f false n no active current")
_RETIRED = re.compile(r"\W*(deprecated|obsolete|retired|superseded|withdrawn|archived|deleted|rejected)\b", re.I)
_MARKED_RETIRED = re.compile(r"[(\[](?i:deprecated|obsolete)[)\]]|(?i:deprecated|obsolete)[.:]|DEPRECATED|OBSOLETE")
_LIST_MARK = re.compile(r"[;|\n]")
_LIST_COMMA = re.compile(r"(?:(?<!\d),|,(?!\d))(?![^()]{0,80}\))")
_PARTS_OF_SPEECH = {"n": "noun", "v": "verb", "adj": "adjective", "adv": "adverb", "noun phrase": "noun"}


@dataclass(frozen=True, slots=True)
class SourceRow:
    """A row that is not blank, and the line on which it starts."""

    line: int
    cells: tuple[str, ...]
    lists: frozenset[int] = frozenset()
    """The positions of cells that were lists already, with an item on each line."""


def read_source(path: Path) -> tuple[str, str]:
    """A glossary's text, and the encoding that it was in."""
    content = read_bytes(path)
    if content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise InputError(
            f"{path}:1: this is a workbook or an archive, not text. Name it .xlsx, or save it as CSV UTF-8."
        )
    text, encoding = decode_export(content, path)
    return text.removesuffix("\x1a"), encoding


def find_header(rows: Sequence[SourceRow], options: Options) -> tuple[int, int]:
    """The index of the header row, below any titles, and its `header_score`."""
    tops = [[tidy(cell) for cell in row.cells] for row in rows[:HEADER_ROWS]]
    scores = {at: header_score(cells, options) for at, cells in enumerate(tops) if sum(map(bool, cells)) > 1}
    first, best = min(scores, default=0), max(scores, key=scores.__getitem__, default=0)
    # A later row needs more than one header word to win, since a glossary may define a term such as "name".
    at = best if scores.get(best, 0) > 2 else first
    return at, scores.get(at, 0)


def read_table(rows: Sequence[SourceRow], path: Path, options: Options, *, ragged: bool = False) -> Reading:
    """Find the header row, choose the columns, and return a record for each row below it.

    Pass `ragged` for a source such as a workbook, where an unquoted separator cannot shift cells. A row with extra
    cells then gets a warning instead of being skipped.
    """
    if not rows:
        raise InputError(f"{path}:1: the file is empty. Add a header row, such as 'term,definition', and the terms.")
    at, _ = find_header(rows, options)
    header, body = rows[at], rows[at + 1 :]
    names = [tidy(cell) for cell in header.cells]
    columns = choose_columns(names, options, place(path, header.line))
    named = max(position for position, name in enumerate(names) if name) + 1
    usual = Counter(len(row.cells) for row in body).most_common(1)
    width = max(len(names), usual[0][0] if usual else 0)

    records, warnings = [], []
    for row, record in zip(body, records_of(body, columns, options), strict=True):
        skip = (
            (not ragged and _extra_cells_reason(row, names[:named], width))
            or _repeated_header_reason(row, names[:named])
            or record.skip
        )
        records.append(replace(record, skip=skip))
        if ragged and not skip and len(row.cells) > named:
            warnings.append(Remark(row.line, record.term, "a cell has no header above it, and was not read"))
        elif not skip and len(row.cells) > width:
            reason = f"{len(row.cells)} cells under {len(names)} columns. The last are empty; check that none has moved"
            warnings.append(Remark(row.line, records[-1].term, reason))
    used = {position for positions in columns.values() for position in positions}
    return Reading(
        records,
        {role: ", ".join(names[position] for position in positions) for role, positions in columns.items()},
        tuple(name for position, name in enumerate(names) if name and position not in used),
        warnings=tuple(warnings),
    )


def records_of(rows: Sequence[SourceRow], columns: Mapping[str, list[int]], options: Options) -> list[Record]:
    """A record for each row, given the positions of the columns for each role."""
    wanted = language_code(options.language)
    multilingual = any(language_code(_Cells(row, columns).one("language")) == wanted for row in rows)
    records = []
    for row in rows:
        cells = _Cells(row, columns)
        skip = _skip_reason(cells)
        if multilingual and is_language(code := language_code(cells.one("language"))) and code != wanted:
            skip = skip or f"in another language ({cells.one('language')})"
        records.append(_record(row.line, cells, skip))
    return records


def stated_record(line: int, term: str, definition: str) -> Record:
    """The record for a term and a definition that are plain text already."""
    return Record(line, term, definition, skip="deprecated" if _says_retired(term, definition) else "")


@dataclass(frozen=True, slots=True)
class _Cells:
    """A row's cells by role."""

    row: SourceRow
    columns: Mapping[str, list[int]]

    def written(self, role: str) -> str:
        cells = (self.row.cells[at] for at in self.columns.get(role, ()) if at < len(self.row.cells))
        return "\n".join(filter(None, cells))

    def one(self, role: str) -> str:
        text = tidy(self.written(role))
        return "" if _is_blank(text) else text

    def items(self, role: str, *, commas: bool = False) -> tuple[str, ...]:
        """The items of a list. Commas divide one only where nothing else does."""
        items: list[str] = []
        for at in self.columns.get(role, ()):
            cell = self.row.cells[at] if at < len(self.row.cells) else ""
            if at in self.row.lists:
                items += map(plain_line, cell.split("\n"))
                continue
            for line in plain_text(cell).split("\n"):
                divider = _LIST_COMMA if commas and not _LIST_MARK.search(line) else _LIST_MARK
                items += (
                    item for item in map(str.strip, divider.split(line.removeprefix("- "))) if not _is_blank(item)
                )
        return tuple(filter(None, items))


def _is_blank(text: str) -> bool:
    return text.lower() in _PLACEHOLDERS or text in _SPREADSHEET_ERRORS


def _record(line: int, cells: _Cells, skip: str) -> Record:
    pos = cells.one("pos").lower().rstrip(".")
    examples = plain_text(cells.written("examples")) if cells.one("examples") else ""
    name, shown = plain_line(cells.written("term")), plain_line(cells.one("display name"))
    term, *other_names = (shown, name) if shown and term_key(shown) != term_key(name) else (name,)
    return Record(
        line,
        term=term,
        definition=plain_text(cells.written("definition")) if cells.one("definition") else "",
        id=_without_point_zero(cells.one("id")),
        url=cells.one("url"),
        source=cells.one("source"),
        pos=_PARTS_OF_SPEECH.get(pos, pos),
        plural=cells.one("plural"),
        aliases=(*filter(None, other_names), *cells.items("aliases", commas=True)),
        domains=cells.items("domains", commas=True),
        examples=tuple(example.removeprefix("- ") for example in examples.split("\n") if example),
        links=tuple(
            Link(relation, _without_point_zero(target)) for relation in RELATIONS for target in cells.items(relation)
        ),
        skip=skip,
    )


def _without_point_zero(name: str) -> str:
    """Data tools write the id 12 as 12.0 in a column that has gaps, as a column of parents does."""
    return name[:-2] if name.endswith(".0") and name[:-2].isdigit() else name


def _extra_cells_reason(row: SourceRow, names: list[str], width: int) -> str:
    spills = any(map(str.strip, row.cells[len(names) :]))
    # A comma typed in prose leaves a cell that starts with a space, and pushes an empty cell past the last column.
    shifted = len(row.cells) > width and any(cell[:1] == " " and cell.strip() for cell in row.cells[1:])
    if spills or shifted:
        return (
            f"{len(row.cells)} cells under {len(names)} headers. "
            "Put double quotes around text that holds the separator, or give the extra column a header"
        )
    return ""


def _repeated_header_reason(row: SourceRow, names: list[str]) -> str:
    if [tidy(cell).lower() for cell in row.cells[: len(names)]] == [name.lower() for name in names]:
        return "repeats the header"
    return ""


def _skip_reason(cells: _Cells) -> str:
    term, definition = tidy(cells.written("term")), tidy(cells.written("definition"))
    if UNCALCULATED in (term, definition):
        return "holds a formula with no saved result. Open the workbook and save it again"
    if broken := next((text for text in (term, definition) if text in _SPREADSHEET_ERRORS), None):
        return f"holds the spreadsheet error {broken}. Correct the cell"
    if successor := cells.one("superseded"):
        return f"deprecated in favour of {successor}"
    flagged = any(flag.lower() not in _NO for flag in cells.items("deprecated"))
    retired = flagged or _says_retired(term, definition) or any(map(_RETIRED.match, cells.items("status")))
    return "deprecated" if retired else ""


def _says_retired(term: str, definition: str) -> bool:
    return bool(_MARKED_RETIRED.match(definition)) or term.lower().endswith(("(deprecated)", "(obsolete)"))
