"""Reads a reStructuredText page into blocks, by way of HTML. Nothing is included from another file."""

import re
import textwrap
from html import escape
from pathlib import Path

from docutils import nodes

from core_runtime import limits
from core_runtime.assistant.english.terms import quoted
from core_runtime.importing.interpret.glossary.old_sphinx import parse_rst
from core_runtime.importing.interpret.grids import read_source
from core_runtime.importing.parse.document import SourceDocument
from core_runtime.importing.parse.held_text import NOT_FOR_READERS, is_held_directive
from core_runtime.importing.parse.html_file import add_html
from core_runtime.importing.parse.tree import too_deep
from core_runtime.importing.records import Remark

_TAGS = {
    **dict.fromkeys(("literal_block", "doctest_block", "math_block"), "pre"),
    **dict.fromkeys(("definition_list", "field_list", "option_list"), "dl"),
    **dict.fromkeys(("term", "field_name", "option_group"), "dt"),
    **dict.fromkeys(("definition", "field_body", "description"), "dd"),
    "bullet_list": "ul",
    "enumerated_list": "ol",
    "list_item": "li",
    "table": "table",
    "row": "tr",
    "entry": "td",
    "strong": "b",
    "superscript": "sup",
    "reference": "a",
    "paragraph": "p",
}
_NUMBER_STYLES = {"loweralpha": "a", "upperalpha": "A", "lowerroman": "i", "upperroman": "I"}
_DIRECTIVE = re.compile(r"\.\. +([\w:-]+?)::[ \t]*(.*)((?:\n[ \t]+:[\w-]+:.*)*)((?s:.*))")
_NO_TEXT = re.compile(r"toctree|index|raw|\w*include|auto\w+|highlight|(?:py:)?(?:current)?module|image|csv-table")
_CODE = re.compile(r"code|code-block|sourcecode|doctest|test(?:code|output)|math")
_ROLE = re.compile(r":[\w:.+-]+:`[~!]?(.*?)(?:\s+<[^<>]*>)?`", re.DOTALL)


def read_rst_file(path: Path) -> SourceDocument:
    text, encoding = read_source(path)
    document = SourceDocument(path, encoding=encoding)
    add_html(_HtmlWriter(path, document).write(parse_rst(text, path), 0, 0), path, document)
    return document


class _HtmlWriter:
    def __init__(self, path: Path, document: SourceDocument) -> None:
        self._path, self._document = path, document
        self._line, self._offset = 1, 0

    def write(self, node: nodes.Node, depth: int, rank: int) -> str:
        if depth > limits.NESTING:
            raise too_deep(self._path, self._line)
        if not isinstance(node, nodes.Element):
            return escape(node.astext())
        line = self._line = self._offset + node.line if node.line else self._line
        if (special := self._special(node, depth, rank)) is not None:
            return special
        rank += isinstance(node, nodes.section)
        inner = "".join(self.write(child, depth + 1, rank) for child in node.children)
        if isinstance(node, nodes.footnote_reference):
            return f'<a role="doc-noteref" href="#{escape(node.get("refid", ""))}">{inner}</a>'
        if isinstance(node, nodes.footnote):
            return f'<aside id="{escape("".join(node["ids"][:1]))}" data-line="{line}">{inner}</aside>'
        if isinstance(node, nodes.Admonition) and not isinstance(node, nodes.admonition):
            return f"<p>{node.tagname.capitalize()}:</p>{inner}"
        if isinstance(node, nodes.line):
            return f"{inner}<br>"
        tag = _TAGS.get(node.tagname, "span" if isinstance(node, nodes.Inline) else "div")
        if isinstance(node, nodes.title) and isinstance(node.parent, nodes.section):
            tag = f"h{min(rank, 6)}"
        elif isinstance(node, nodes.rubric):
            tag = f"h{min(max(rank, 1) + 1, 6)}"
        attributes = {
            "data-line": line,
            "href": node.get("refuri"),
            "start": node.get("start"),
            "type": _NUMBER_STYLES.get(node.get("enumtype", "")),
            "colspan": node.get("morecols", 0) and node["morecols"] + 1,
            "rowspan": node.get("morerows", 0) and node["morerows"] + 1,
        }
        stated = "".join(f' {key}="{escape(str(value))}"' for key, value in attributes.items() if value)
        return f"<{tag}{stated}>{inner}</{tag}>"

    def _special(self, node: nodes.Element, depth: int, rank: int) -> str | None:
        """The HTML of a node whose children are not simply its text."""
        if isinstance(node, nodes.system_message):
            blocks = list(node.findall(nodes.literal_block)) if node["level"] > 2 else []
            self._line = self._offset + (node.get("line") or 1)
            if node["level"] == 2 and "disabled" in node.astext():
                self._document.leave_out(self._line, node.children[-1].astext(), "a directive that includes other text")
            return "".join(self._directive(block.astext(), depth, rank) for block in blocks)
        if isinstance(node, nodes.problematic):
            written = node.astext()
            if written.startswith("|"):
                self._document.warnings.append(Remark(self._line, "", f"{quoted(written, 60)} was not expanded"))
            role = _ROLE.fullmatch(written)
            return escape(role[1] if role else written.rstrip("_").strip("`") if len(written) > 2 else written)
        if isinstance(node, nodes.image):
            self._document.leave_out(self._line, node.get("alt", ""), "an image")
        elif isinstance(node, nodes.comment):
            self._document.leave_out(self._line, node.astext(), "a comment")
        elif isinstance(node, nodes.topic) and "contents" in node["classes"]:
            self._document.leave_out(self._line, node.astext(), "navigation")
        elif not (
            isinstance(node, nodes.substitution_definition)
            or (isinstance(node, nodes.label) and isinstance(node.parent, nodes.footnote) and node.parent["backrefs"])
            or "system-messages" in node["classes"]
        ):
            return None
        return ""

    def _directive(self, written: str, depth: int, rank: int) -> str:
        """A block that docutils does not know, such as one of Sphinx's directives, keeps its argument and content."""
        found = _DIRECTIVE.fullmatch(written)
        if not found:
            return f"<pre>{escape(written)}</pre>"
        name, argument, options, content = found.groups()
        if is_held_directive(name, argument):
            self._document.leave_out(self._line, written, NOT_FOR_READERS)
            return ""
        if _NO_TEXT.fullmatch(name):
            self._document.leave_out(self._line, written, "a directive that shows no text of this page")
            return ""
        if _CODE.fullmatch(name):
            self._document.leave_out(self._line, f"{name} {argument} {options}", "a directive's name and options")
            return f"<pre>{escape(textwrap.dedent(content))}</pre>"
        self._document.leave_out(self._line, options, "a directive's name and options")
        before, self._offset = self._offset, self._line - 1 + options.count("\n")
        inner = self.write(parse_rst(textwrap.dedent(content), self._path), depth + 1, rank)
        self._offset = before
        if name == "only":
            self._document.leave_out(self._line, argument, "a directive's name and options")
            return inner
        return f"<p>{escape(name.rpartition(':')[2].capitalize())}: {escape(argument)}</p>{inner}"
