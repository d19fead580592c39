"""Turns the items of JSON, YAML and Markdown into records. Field names get roles as table headers do."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from pathlib import Path

from core_runtime.errors import InputError
from core_runtime.importing.interpret.columns import choose_columns, header, unkept_reasons
from core_runtime.importing.interpret.grids import glossary_left_out, records_of
from core_runtime.importing.interpret.held_back import held_back
from core_runtime.importing.parse.cell_text import plain_line
from core_runtime.importing.parse.grid import SKIPPED, RowCells, SourceRow, without_struck_text
from core_runtime.importing.parse.markup import header_key
from core_runtime.importing.records import LeftOut, Line, Link, Options, Reading, Record, Remark, Section, place

Value = str | tuple[str, ...]
Fields = list[tuple[str, Value]]
_REPLACED = "replaced by another value for the same key"
_NO_ENTRY = "a section of a term that has no definition"


@dataclass(eq=False, slots=True)
class Item:
    """One entry as found in a file.

    `fields` holds its keys and values as written. The other attributes come from the file's structure, such as a
    heading or an enclosing key.
    """

    line: int
    fields: Fields = field(default_factory=list)
    term: str = ""
    definition: str = ""
    id: str = ""
    aliases: tuple[str, ...] = ()
    domains: tuple[str, ...] = ()
    under: tuple[str, "Item"] | None = None
    """The relation to the item that this one is nested in."""
    mention: bool = False
    """True for a bare name in a list of children, which may be the id of another item."""
    part: str = ""
    source: str = ""
    skip: str = ""
    passages: tuple[Section, ...] = ()
    """For an entry of a page: its other sections, with no term among their headings yet."""
    unkept: tuple[LeftOut, ...] = ()


@dataclass(slots=True)
class FoundItems:
    """A file's items, and in `unused` the keys outside them that were not read."""

    items: list[Item] = field(default_factory=list)
    questions: list[Item] = field(default_factory=list)
    outweighed: int = 0
    """Counts each entry that has questions of its own, and those questions: they do not make the file an FAQ."""
    unused: list[str] = field(default_factory=list)
    layout: dict[str, str] = field(default_factory=dict)
    """For the report: where terms or definitions came from when not from a field, such as "the keys"."""
    warnings: list[Remark] = field(default_factory=list)
    left_out: list[LeftOut] = field(default_factory=list)
    reshaped: list[str] = field(default_factory=list)
    """The texts that were joined or divided to make a definition."""
    headers: list[str] = field(default_factory=list)
    """The headers, if the items are the rows of arrays."""


def texts_in(value: Value) -> tuple[str, ...]:
    return (value,) if isinstance(value, str) else value


def read_items(found: FoundItems, path: Path, options: Options, source: str = "") -> Reading:
    """`source` is for the passages of an item that names no page of its own."""
    items = found.items
    if not items:
        raise InputError(
            f"{path}:1: holds no terms. List each with its definition, or head a table 'term' and 'definition'."
        )
    table = _Table(found, path, options)
    reading, rows, repeats = Reading([], table.headers, table.unused), [], {}
    for order, item in enumerate(items, start=1):
        row, repeats[item] = table.row(Line(order, item.line, item.part), item)
        shown, struck = without_struck_text(row)
        rows.append(RowCells(replace(shown, skip=held_back(item.fields, options)), table.by_role))
        reading.left_out += (*struck, *glossary_left_out(rows[-1], table.reasons), *table.left_out(row, item))
    records = dict(zip(items, map(_with_item_context, items, records_of(rows, options)), strict=True))
    for item, record in _linked(records).items():
        for name in repeats[item]:
            reading.warn(record.line, record.term, f"the key '{name}' is repeated. The last value is used")
        reading.left_out += (replace(one, line=Line(record.line, one.line, item.part)) for one in item.unkept)
        sections = tuple(_passages(item, record, item.source or source))
        if sections and (record.definition or record.links or record.skip):
            record = replace(record, sections=sections)
        else:
            reading.left_out += (LeftOut(one.line, f"{one.title}\n{one.text}", _NO_ENTRY) for one in sections)
        reading.records.append(record)
    reading.warnings += found.warnings
    reading.left_out += found.left_out
    return reading


def _passages(item: Item, record: Record, source: str) -> Iterator[Section]:
    for one in item.passages:
        line, headings = Line(record.line, one.line, item.part), (record.term, *one.headings)
        yield replace(one, line=line, title=one.title or record.term, headings=headings, source=source)


class _Table:
    """Lays items out as rows, with a cell for each column that has a role.

    The first two cells are the term and definition from the file's structure. A field that gives either empties that
    cell.
    """

    def __init__(self, found: FoundItems, path: Path, options: Options) -> None:
        items, layout = [item for item in found.items if not item.skip], found.layout
        names, column_of = _columns(items, options)
        columns: dict[str, list[int]] = {}
        if items:
            given = [role for role in ("term", "definition") if role in layout]
            always = [role for role in given if all(getattr(item, role) for item in items if item.fields)]
            where = place(path, items[0].line, items[0].part)
            columns = choose_columns(names, options, where, optional=given, settled=always)
        cell_of = {column: at for at, column in enumerate(chain(*columns.values()), start=2)}
        reasons = unkept_reasons(names, columns, options)
        self._cell_of = {key: cell_of[column] for key, column in column_of.items() if column in cell_of}
        self._why_unkept = {key: reasons[column] for key, column in column_of.items()}
        self.reasons = ["", "", *(reasons[column] for column in cell_of)]
        self.by_role = {role: [cell_of[column] for column in own] for role, own in columns.items()}
        for at, role in enumerate(("term", "definition")):
            self.by_role[role] = [at, *self.by_role.get(role, ())]
        chosen = {role: ", ".join(names[column] for column in own) for role, own in columns.items()}
        self.headers = {role: " or ".join(filter(None, (chosen.pop(role, ""), layout[role]))) for role in layout}
        self.headers |= chosen
        unused = (name for column, name in enumerate(names) if column not in cell_of)
        self.unused = tuple(dict.fromkeys((*unused, *found.unused)))

    def row(self, line: Line, item: Item) -> tuple[SourceRow, list[str]]:
        """The item's row, and the keys that it repeats with different values."""
        cells = [item.term, item.definition, *[""] * (len(self.reasons) - 2)]
        single = {at for role in ("term", "definition", "id") for at in self.by_role.get(role, ())}
        lists, clashes = set(), []
        for name, value in item.fields:
            if (at := self._cell_of.get(header_key(name))) is None or not value:
                continue
            if isinstance(value, tuple) and at not in single:
                lists.add(at)
            text = value if isinstance(value, str) else value[0] if at in single else "\n".join(value)
            if at in single and cells[at] not in ("", text):
                clashes.append(name)
            cells[at] = text if at in single or not cells[at] else f"{cells[at]}\n{text}"
        for placed, *named in (self.by_role["term"], self.by_role["definition"]):
            if any(cells[at].strip() for at in named):
                cells[placed] = ""
        return SourceRow(line, tuple(cells), frozenset(lists)), clashes

    def left_out(self, row: SourceRow, item: Item) -> Iterator[LeftOut]:
        """The text of an item that did not reach its row."""
        for name, value in item.fields:
            at = self._cell_of.get(key := header_key(name))
            for text in texts_in(value):
                if at is None and text.strip():
                    yield LeftOut(row.line, text, self._why_unkept.get(key, SKIPPED))
                elif at is not None and text not in row.cells[at]:
                    yield LeftOut(row.line, text, _REPLACED)
        for text, cell in zip((item.term, item.definition), row.cells, strict=False):
            if text and text not in row.cells and not cell:
                yield LeftOut(row.line, text, _REPLACED)


def _columns(items: Sequence[Item], options: Options) -> tuple[list[str], dict[str, int]]:
    """The column names, and the column of each key.

    Keys that clearly name the same role, such as `term` and `name`, share a column if no item has both.
    """
    holders: dict[str, set[Item]] = {}
    spelled: dict[str, str] = {}
    for item in items:
        for name, _ in item.fields:
            holders.setdefault(spelled.setdefault(header_key(name), name), set()).add(item)
    names: list[str] = []
    column_of: dict[str, int] = {}
    firsts: dict[str, tuple[int, set[Item]]] = {}
    for name, having in holders.items():
        role = header(name, options).certain_role
        at, others = firsts.get(role, (len(names), set()))
        if not others.isdisjoint(having):
            at = len(names)
        elif role:
            firsts[role] = at, others | having
        column_of[header_key(name)] = at
        if at == len(names):
            names.append(name)
    return names, column_of


def _with_item_context(item: Item, record: Record) -> Record:
    return replace(
        record,
        id=record.id or item.id,
        source=record.source or item.source,
        aliases=(*record.aliases, *map(plain_line, item.aliases)),
        domains=(*record.domains, *map(plain_line, item.domains)),
        skip=item.skip or record.skip,
    )


def _linked(records: dict[Item, Record]) -> dict[Item, Record]:
    """Link each nested item to its parent. A child given only as an id adds the link to the item with that id."""
    by_id = {record.id: item for item, record in records.items() if record.id}
    linked = dict(records)
    for item, record in records.items():
        if item.under:
            relation, parent = item.under[0], records[item.under[1]]
            child = by_id.get(record.term, item) if item.mention else item
            if child is not item:
                del linked[item]
            if target := parent.id or parent.term:
                linked[child] = replace(linked[child], links=(*linked[child].links, Link(relation, target)))
    return linked
