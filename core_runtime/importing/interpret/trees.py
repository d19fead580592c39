"""Reads a JSON or YAML tree as a glossary, an FAQ or a table of attributes."""

from dataclasses import replace
from pathlib import Path

from core_runtime.errors import InputError
from core_runtime.importing.formats import parse_file
from core_runtime.importing.interpret.columns import best_for, header
from core_runtime.importing.interpret.grid_kinds import kind_of, table_hint
from core_runtime.importing.interpret.grids import read_grid
from core_runtime.importing.interpret.held_back import held_back, held_whole, marks_of
from core_runtime.importing.interpret.items import FoundItems, Item, read_items, texts_in
from core_runtime.importing.interpret.questions import is_question, mostly_questions
from core_runtime.importing.interpret.shapes import find_items
from core_runtime.importing.interpret.tree_rows import as_grid, table_rows
from core_runtime.importing.interpret.unread_nodes import unread
from core_runtime.importing.parse.grid import SAMPLE_ROWS, SKIPPED
from core_runtime.importing.parse.tree import List, Map, Tree, members_of
from core_runtime.importing.records import Options, Reading, Remark, SourceKind

_SHAPES = {
    "faq": "questions. List objects with 'question' and 'answer', or map each question to its answer",
    "documents": "documents. List objects with 'title' and 'text'",
    "table": "rows. List an object for each thing, with its name and attributes",
}


def read(path: Path, options: Options) -> Reading:
    tree, encoding, broken = parse_file(path)
    if reason := _held_group(tree, options):
        raise held_whole(path, reason)
    held: list[tuple[Tree, str]] = []
    reading = _read_shown(_without_held_groups(tree, options, held), path, options)
    for node, reason in held:
        reading.skipped.append(Remark(node.line, "", reason))
        reading.left_out += (replace(text, reason=reason) for text in unread(node, (), (), options))
    for line in broken:
        reading.skipped.append(Remark(line.line, "", line.reason))
        reading.leave_out(line.line, line.text, SKIPPED)
    return replace(reading, encoding=encoding)


def _held_group(node: Tree, options: Options) -> str:
    """Why an object is left out with the objects in it, or "". One that holds none is a row, and is judged as one."""
    if not isinstance(node, Map):
        return ""
    inner = (one for value in node.values for one in members_of(value))
    return held_back(marks_of(node), options, of_a_thing=True) if any(isinstance(one, Map) for one in inner) else ""


def _without_held_groups(node: Tree, options: Options, held: list[tuple[Tree, str]]) -> Tree:
    def is_shown(value: Tree, whole: Tree) -> bool:
        if reason := _held_group(value, options):
            held.append((whole, reason))
        return not reason

    if isinstance(node, List):
        return List(node.line, [_without_held_groups(one, options, held) for one in node.members if is_shown(one, one)])
    if isinstance(node, Map):
        shown = [(key, value) for key, value in node.pairs if is_shown(value, Map(key.line, [(key, value)]))]
        return Map(node.line, [(key, _without_held_groups(value, options, held)) for key, value in shown])
    return node


def _read_shown(tree: Tree, path: Path, options: Options) -> Reading:
    may_ask = options.kind in ("faq", "documents") or not (options.kind or options.term or options.parent)
    found = find_items(tree, options, mostly_questions if may_ask else None)
    if rows := found.questions:
        is_faq = not found.headers if options.kind else _is_mostly_faq(found, options)
        if is_faq:
            return _read_rows(tree, rows, path, replace(options, kind=options.kind or "faq"))
        found = find_items(tree, options)
    kind = options.kind or _kind_of(found, path, options)
    if kind == "glossary":
        return _read_glossary(tree, found, path, options)
    if found.headers:
        rows = _item_rows(found)
    elif kind == "table":
        rows = table_rows(tree, options)
    else:
        rows = rows or _item_rows(found) or find_items(tree, options, asks=bool).questions
    if not rows and options.kind:
        raise InputError(f"{path}:1: holds no {_SHAPES[kind]}.")
    return _read_rows(tree, rows or _item_rows(found), path, replace(options, kind=kind))


def _is_mostly_faq(found: FoundItems, options: Options) -> bool:
    """Whether a file's questions outnumber its definitions. A glossary may also define "question" and "answer"."""

    def defines(item: Item) -> bool:
        names = [name for name, _ in item.fields]
        by_key = " " in item.definition and not header(item.term, options).faq_role
        return by_key or ("@type" not in names and bool(best_for("definition", names, options)))

    rows = found.questions
    texts = (text for _, value in rows[0].fields for text in texts_in(value))
    definitions = found.outweighed + sum(map(defines, found.items))
    return (len(rows) > 1 or any(map(is_question, texts))) and len(rows) > definitions


def _item_rows(found: FoundItems) -> list[Item]:
    """The objects and the rows of arrays that a glossary's reader found, each with its key as a name."""
    return [
        replace(item, fields=[*[("name", item.term)] * bool(item.term), *item.fields])
        for item in found.items
        if item.fields
    ]


def _kind_of(found: FoundItems, path: Path, options: Options) -> SourceKind:
    """Definitions that no key names, and nested entries, are found only in a glossary."""
    rows = _item_rows(found)
    items = [item for item in found.items if not item.mention]
    if 2 * len(rows) <= len(items) or any(item.under for item in items):
        return "glossary"
    grid = as_grid(rows[:SAMPLE_ROWS], path)
    has_children = len(items) < len(found.items) and best_for("definition", grid.names, options)
    return "glossary" if has_children else kind_of(grid, options)


def _read_rows(tree: Tree, rows: list[Item], path: Path, options: Options) -> Reading:
    reading = read_grid(as_grid(rows, path), options)
    headings = {heading for row in rows for heading in row.domains}
    outside = unread(tree, (row.fields for row in rows), (), options)
    reading.left_out += (text for text in outside if text.text not in headings)
    return reading


def _read_glossary(tree: Tree, found: FoundItems, path: Path, options: Options) -> Reading:
    reading = read_items(found, path, options)
    placed = [text for item in found.items for text in (item.term, item.id, item.definition)]
    placed += (*{domain for item in found.items for domain in item.domains}, *found.reshaped)
    reading.left_out += unread(tree, (item.fields for item in found.items), placed, options)
    keys = [name for name in reading.unused_columns if name not in found.unused]
    return replace(reading, advice=table_hint(keys, options))
