"""Reads the `glossary` directives of a reStructuredText page. Nothing is included from another file."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, ClassVar

from docutils import nodes
from docutils.core import publish_doctree
from docutils.parsers.rst import Directive, directives

from core_runtime import limits
from core_runtime.assistant.english.terms import counted, quoted
from core_runtime.errors import InputError
from core_runtime.importing.interpret.grids import read_source, stated_record
from core_runtime.importing.parse.markup import tidy
from core_runtime.importing.parse.tree import too_deep
from core_runtime.importing.records import LeftOut, Options, Reading, Record, Remark

_LONGEST_LINE = 10_000
_SETTINGS = {
    "_disable_config": True,
    "file_insertion_enabled": False,
    "raw_enabled": False,
    "halt_level": 5,
    "report_level": 1,
    "warning_stream": False,
    "doctitle_xform": False,
    "syntax_highlight": "none",
    "line_length_limit": _LONGEST_LINE,
}
_LABELS = {
    "seealso": "See also:",
    "versionadded": "Added in version",
    "versionchanged": "Changed in version",
    "versionremoved": "Removed in version",
    "deprecated": "Deprecated since version",
}
_ROLE = re.compile(r":([\w:.+-]+):`(.*)`", re.DOTALL)
_TITLED = re.compile(r"(.*?\S)\s*<[^<>]*>", re.DOTALL)
_NO_TEXT = re.compile(r"\.\. (?:index|highlight|currentmodule|tabularcolumns)::")
_COLUMNS = {"term": "each term of a glossary directive", "definition": "the text indented under it"}


class _Entry(nodes.container):
    """Holds `term` nodes, and then the blocks that define them."""


class _Glossary(Directive):
    """Sphinx's directive: terms at the margin, one a line, and their definition indented under the last."""

    has_content = True
    option_spec: ClassVar[dict[str, Any]] = {"sorted": directives.flag, "class": directives.class_option}

    def run(self) -> list[nodes.Node]:
        entries: list[nodes.Node] = []
        entry, at = _Entry(), 0
        while at < len(self.content):
            line, number = self.content[at], self.content_offset + at + 1
            block, _, _ = self.content.get_indented(at + 1)
            if line.strip() and line != ".." and not line.startswith(".. "):
                # " : key" after a term only files it in the index.
                term = nodes.term(line, "", *self.state.inline_text(re.split(" +: +", line)[0], number)[0])
                term.line = number
                entry += term
                # A blank line or a definition ends a run of terms that share one.
                if len(block) or at + 1 == len(self.content):
                    self.state.nested_parse(block, number, entry)
                    entries.append(entry)
                    entry = _Entry()
            at += 1 + len(block)
        return [*entries, entry]


class _Labelled(Directive):
    """One of Sphinx's remarks, such as `versionadded`, as text that opens with its label."""

    has_content = True

    def run(self) -> list[nodes.Node]:
        self.assert_has_content()
        name, body = self.name.lower(), nodes.container()
        if name != "seealso":
            version, _, rest = self.content[0].partition(" ")
            more = rest or any(self.content[1:])
            self.content[0] = f"{version}{':' if more else '.'} {rest}"
        self.state.nested_parse(self.content, self.content_offset, body)
        if body.children and isinstance(first := body.children[0], nodes.paragraph):
            first.insert(0, nodes.Text(f"{_LABELS[name]} "))
        else:
            body.insert(0, nodes.paragraph("", _LABELS[name]))
        return [body]


def read_sphinx(path: Path, options: Options) -> Reading:
    text, encoding = read_source(path)
    page = parse_rst(text, path)
    reader = _Reader(path)
    texts = list(reader.read(page, 0))
    outside = " ".join(texts).split()
    if not reader.records:
        raise InputError(f"{path}:1: has no terms in a glossary directive. Indent them under '.. glossary::'.")
    if outside:
        reason = f"{counted(len(outside), 'word')} outside the glossary left out: {quoted(' '.join(outside), 60)}"
        reader.warnings.append(Remark(1, "", reason))
    left_out = [*reader.left_out, *(LeftOut(1, text, "outside the glossary") for text in texts)]
    return Reading(reader.records, _COLUMNS, encoding=encoding, warnings=tuple(reader.warnings), left_out=left_out)


def parse_rst(text: str, path: Path) -> nodes.document:
    for number, line in enumerate(text.split("\n"), start=1):
        if len(line) > _LONGEST_LINE:
            raise InputError(f"{path}:{number}: a line is past the limit of {_LONGEST_LINE:,} characters. Wrap it.")
    directives.register_directive("glossary", _Glossary)
    for name in _LABELS:
        directives.register_directive(name, _Labelled)
    try:
        page: nodes.document = publish_doctree(text, settings_overrides=_SETTINGS | {"traceback": True})
    except RecursionError:
        raise too_deep(path, 1) from None
    return page


class _Reader:
    """Turns a parsed page into records, with a warning for each part that could not be read."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self.records: list[Record] = []
        self.warnings: list[Remark] = []
        self.left_out: list[LeftOut] = []

    def read(self, node: nodes.Node, depth: int) -> Iterator[str]:
        """The node's paragraphs. Those of a glossary entry go into `records` instead."""
        if depth > limits.NESTING:
            raise too_deep(self._path, node.line or 1)
        if isinstance(node, _Entry):
            self._entry(node, depth)
        elif isinstance(node, nodes.system_message):
            self._unread(node)
        elif isinstance(node, nodes.Invisible) or "system-messages" in getattr(node, "attributes", {}).get(
            "classes", ()
        ):
            return
        elif isinstance(node, nodes.literal_block | nodes.doctest_block):
            yield node.astext()
        elif isinstance(node, nodes.TextElement):
            yield tidy(self._inline(node))
        else:
            yield from self._blocks(
                node, [text for child in node.children for text in self.read(child, depth + 1) if text]
            )

    def _blocks(self, node: nodes.Node, texts: list[str]) -> list[str]:
        """Join the texts of a list, a table or an admonition as a gloss has them."""
        if not texts:
            return []
        if isinstance(node, nodes.list_item):
            return ["- " + "".join(("\n" if text.startswith("- ") else " ") + text for text in texts).lstrip()]
        if isinstance(node, nodes.definition_list_item | nodes.field):
            return [f"- {texts[0]}: {' '.join(texts[1:])}"]
        if isinstance(node, nodes.row):
            return [f"- {'; '.join(texts)}"]
        if isinstance(node, nodes.Sequential | nodes.tgroup | nodes.line_block):
            return ["\n".join(texts)]
        if isinstance(node, nodes.Admonition) and not isinstance(node, nodes.admonition):
            return [f"{type(node).__name__.capitalize()}: {texts[0]}", *texts[1:]]
        return texts

    def _entry(self, entry: _Entry, depth: int) -> None:
        terms = [child for child in entry.children if isinstance(child, nodes.term)]
        blocks = (text for child in entry.children[len(terms) :] for text in self.read(child, depth + 1))
        definition = "\n\n".join(filter(None, blocks))
        self.records += [stated_record(term.line or 1, tidy(self._inline(term)), definition) for term in terms]

    def _unread(self, message: nodes.system_message) -> None:
        """docutils leaves the source of a block that it could not read in its message."""
        for block in message.findall(nodes.literal_block):
            if not _NO_TEXT.match(written := tidy(block.astext())):
                reason = f"{quoted(written, 60)} could not be read, and was left out"
                self.warnings.append(Remark(message.get("line") or 1, "", reason))
                self.left_out.append(LeftOut(message.get("line") or 1, written, "a block that could not be read"))

    def _inline(self, node: nodes.Node) -> str:
        if isinstance(node, nodes.problematic):
            return self._unresolved(node)
        if isinstance(node, nodes.footnote_reference):
            return ""
        if isinstance(node, nodes.Text | nodes.image):
            return node.astext()
        return "^" * isinstance(node, nodes.superscript) + "".join(map(self._inline, node.children))

    def _unresolved(self, node: nodes.problematic) -> str:
        """The words of one of Sphinx's roles, or of a link whose target is on another page."""
        written = node.astext()
        if role := _ROLE.fullmatch(written):
            if titled := _TITLED.fullmatch(role[2]):
                return titled[1]
            text = role[2].removeprefix("!")
            return text[1:].rpartition(".")[2] if text.startswith("~") else text
        if written.endswith("_") and not written.startswith(("|", "[")):
            return written.rstrip("_").strip("`")
        if len(written) > 2:
            self.warnings.append(Remark(node.parent.line or 1, "", f"{quoted(written, 60)} was not expanded"))
        return written
