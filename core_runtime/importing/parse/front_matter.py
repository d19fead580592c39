"""Splits a Markdown page into front matter and blocks, dropping site generators' shortcodes."""

import re
import textwrap
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from core_runtime import limits
from core_runtime.errors import InputError
from core_runtime.importing.interpret.grids import SourceRow
from core_runtime.importing.parse.held_text import without_held_text
from core_runtime.importing.parse.json_file import json_tree
from core_runtime.importing.parse.old_shortcodes import without_shortcodes
from core_runtime.importing.parse.tree import List, Map, Node, Scalar, too_deep
from core_runtime.importing.parse.yaml_file import yaml_trees
from core_runtime.importing.records import LeftOut, Remark

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

_FRONT_MATTER = re.compile(r"\s*(---|\+\+\+)[ \t]*\n(.*?)^(?:\1|\.\.\.)[ \t]*$", re.DOTALL | re.MULTILINE)
_JSON_FRONT_MATTER = re.compile(r'\{\s*".*?^\}[ \t]*$', re.DOTALL | re.MULTILINE)
_GLOSSARY = re.compile(r"^(`{3,}|:{3,}) ?\{glossary\}[ \t]*$(.*?)(?:^\1[ \t]*$|\Z)", re.DOTALL | re.MULTILINE)
_HTML_TERM = re.compile(r"<dt\b[^<>]*>", re.IGNORECASE)
_HTML_DEFINITION = re.compile(r"<dd\b[^<>]*>", re.IGNORECASE)
_HTML_LIST_END = re.compile(r"</?d[dlt]\b[^<>]*>", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Block:
    """`text` is still Markdown. `level` is a heading's rank, or else how many lists the block is inside."""

    kind: Literal["heading", "paragraph", "item", "code", "table"]
    line: int
    text: str = ""
    level: int = 0
    rows: tuple[SourceRow, ...] = ()
    marker: str = ""
    """An item's bullet or number."""


@dataclass(frozen=True, slots=True)
class Page:
    front: Map
    blocks: list[Block]
    warnings: list[Remark]
    left_out: list[LeftOut]


def parse_page(text: str, path: Path) -> Page:
    front, end = front_matter(text, path)
    body, held = without_held_text("\n" * text.count("\n", 0, end) + text[end:])
    body, warnings, left_out = without_shortcodes(_GLOSSARY.sub(_from_glossary, body))
    body = _HTML_LIST_END.sub("", _HTML_DEFINITION.sub(": ", _as_definition_list(body))) if "<dt" in body else body
    return Page(front, _with_descriptions(_blocks(_parser().parse(body), path)), warnings, [*held, *left_out])


def prose(blocks: Sequence[Block]) -> str:
    """Blocks as one text, with each paragraph on one line."""
    parts = []
    for block in blocks:
        text = " ".join(block.text.split("\n"))
        if block.kind == "code":
            text = f"```\n{block.text}```"
        elif block.kind == "table":
            text = "\n".join(f"- {'; '.join(filter(None, row.cells))}" for row in block.rows)
        parts += [
            "\n" if block.kind == "item" else "\n\n",
            f"- {text}" if block.kind == "item" and len(blocks) > 1 else text,
        ]
    return "".join(parts).strip()


def _with_descriptions(blocks: Iterable[Block]) -> list[Block]:
    """Join a bullet and the "- : description" nested in it into one bullet, "name: description"."""
    joined: list[Block] = []
    for block in blocks:
        last = joined[-1] if joined else block
        if block.kind == last.kind == "item" and block.level > last.level and block.text.startswith(": "):
            joined[-1] = replace(last, text=last.text.removesuffix(":") + block.text)
        else:
            joined.append(block)
    return joined


def _from_glossary(directive: re.Match[str]) -> str:
    """The content of MyST's `{glossary}` directive as a definition list, on the same lines."""
    lines, after_term = [], False
    for line in textwrap.dedent(directive[2]).split("\n"):
        if re.match(r":\w+:", line):
            line = ""
        elif line.strip():
            indented = line[0].isspace()
            line = f": {line.lstrip()}" if indented and after_term else line
            after_term = not indented and not line.startswith(": ")
        lines.append(line)
    return "\n".join(lines)


def _as_definition_list(body: str) -> str:
    """Each <dt> and <dd> at the start of a line, as a Markdown definition list has them."""
    body = re.sub(r"(?im)^[ \t]+(?=</?d[dlt]\b)", "", body)
    body = re.sub(r"(?i)(?<=[^\n])(?=<d[dt]\b)", "\n", body)
    return _HTML_TERM.sub("", body)


def front_matter(text: str, path: Path) -> tuple[Map, int]:
    """The keys, and the offset at which the body starts."""
    trees: list[Node]
    if found := _FRONT_MATTER.match(text):
        written = "\n" * text.count("\n", 0, found.start(2)) + found[2]
        trees = yaml_trees(written, path) if found[1] == "---" else [_toml(written, path)]
    elif found := _JSON_FRONT_MATTER.match(text):
        trees = [json_tree(found[0], path)]
    elif re.match(r"\s*---[ \t]*\n\w+:", text):
        raise InputError(f"{path}:1: the front matter is not closed. Put a line of --- after it.")
    else:
        return Map(1, []), 0
    if not trees:
        return Map(1, []), found.end()
    # Prose between two rules is not front matter.
    return (trees[0], found.end()) if isinstance(trees[0], Map) else (Map(1, []), 0)


def _toml(text: str, path: Path) -> Node:
    import tomllib

    def node(value: object, depth: int) -> Node:
        if depth > limits.NESTING:
            raise too_deep(path, 1)
        if isinstance(value, dict):
            return Map(1, [(Scalar(1, key), node(inner, depth + 1)) for key, inner in value.items()])
        return (
            List(1, [node(inner, depth + 1) for inner in value]) if isinstance(value, list) else Scalar(1, str(value))
        )

    try:
        return node(tomllib.loads(text, parse_float=str), 0)
    except RecursionError:
        raise too_deep(path, 1) from None
    except ValueError as error:
        raise InputError(f"{path}:1: the front matter is not valid TOML ({error}). Correct it.") from None


def _blocks(tokens: Sequence["Token"], path: Path) -> Iterator[Block]:
    lists = quotes = line = 0
    marker = ""
    table: Block | None = None
    rows: list[tuple[int, list[str]]] = []
    for at, token in enumerate(tokens):
        line = token.map[0] + 1 if token.map else line
        lists += token.nesting * (token.tag == "li")
        quotes += token.nesting * (token.tag == "blockquote")
        if lists + quotes > limits.NESTING:
            raise too_deep(path, line)
        if token.tag == "li":
            marker = "" if token.nesting < 0 else f"{token.info}." if token.info else "-"
        elif token.type == "table_open":
            table, rows = Block("table", line, level=lists), []
        elif token.type == "tr_open":
            rows.append((line, []))
        elif token.type == "table_close" and table:
            yield replace(table, rows=tuple(SourceRow(number, tuple(cells)) for number, cells in rows))
            table = None
        elif token.type == "inline" and table:
            rows[-1][1].append(token.content)
        elif token.type == "inline" and tokens[at - 1].type == "heading_open":
            yield Block("heading", line, token.content.rstrip("¶ "), int(tokens[at - 1].tag[1]))
        elif token.type == "inline" and token.content:
            text = re.sub(r"\\\n", "\n", token.content)
            yield Block("item" if marker else "paragraph", line, text, lists, marker=marker)
            marker = ""
        elif token.type == "fence":
            yield Block("code", line, token.content, lists)


@cache
def _parser() -> "MarkdownIt":
    """A parser of blocks only. Indented text is read as prose, since definition lists and admonitions indent it."""
    from markdown_it import MarkdownIt

    parser = MarkdownIt("commonmark", {"html": False, "maxNesting": 2 * limits.NESTING + 4})
    return parser.enable("table").disable(["code", "inline"])
