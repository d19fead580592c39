"""Reads a reStructuredText page into blocks, by way of HTML. Nothing is included from another file."""

import re
import textwrap
from html import escape
from pathlib import Path
from typing import Any, ClassVar

from docutils import nodes
from docutils.core import publish_doctree
from docutils.parsers.rst import Directive, directives

from core_runtime import limits
from core_runtime.errors import InputError
from core_runtime.importing.parse.document import IMAGE, INCLUDES, Document
from core_runtime.importing.parse.front_matter import FIELD, open_page
from core_runtime.importing.parse.held_text import NOT_FOR_READERS, is_held_directive
from core_runtime.importing.parse.html_file import add_html
from core_runtime.importing.parse.link_titles import ROLES, LinkTitles
from core_runtime.importing.parse.page_parts import END, IS_TAB, part
from core_runtime.importing.parse.tree import too_deep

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
    "subscript": "sub",
    "reference": "a",
    "paragraph": "p",
}
_NUMBER_STYLES = {"loweralpha": "a", "upperalpha": "A", "lowerroman": "i", "upperroman": "I"}
_DIRECTIVE = re.compile(r"\.\. +([\w:-]+?)::[ \t]*(.*)((?:\n[ \t]+:[\w-]+:.*)*)((?s:.*))")
_NO_TEXT = re.compile(r"toctree|index|raw|\w*include|auto\w+|highlight|(?:py:)?(?:current)?module|image|csv-table")
_CODE = re.compile(r"code|code-block|sourcecode|doctest|test(?:code|output)|math")
_ROLE = re.compile(r":[\w:.+-]+:`(?:~(?:[^`<]*\.)?|!)?(.+?)(?:\s*<[^<>]*>)?`", re.DOTALL)
# The fields under a title, with what may stand before them.
_HEADER = re.compile(r"(?:\s*\n|\.\. .*\n|[ \t]*:[\w -]+:.*\n|[ \t]+\S.*\n|(?:.+\n)?([=#*~^-])\1+[ \t]*\n)*+")
_LONGEST_LINE = 10_000
_SETTINGS = {
    "_disable_config": True,
    "file_insertion_enabled": False,
    "raw_enabled": False,
    "halt_level": 5,
    "traceback": True,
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


def parse(path: Path, titles: LinkTitles | None = None) -> Document:
    document, text, _ = open_page(path)
    header = _HEADER.match(text)
    document.marks += ((key, value or "true") for key, value in FIELD.findall(header[0] if header else ""))
    add_html(_HtmlWriter(document, titles or LinkTitles([path])).write(_doctree(text, path), 0, 0), document)
    return document


def _doctree(text: str, path: Path) -> nodes.document:
    for number, line in enumerate(text.split("\n"), start=1):
        if len(line) > _LONGEST_LINE:
            raise InputError(f"{path}:{number}: a line is past the limit of {_LONGEST_LINE:,} characters. Wrap it.")
    directives.register_directive("glossary", _Glossary)
    for name in _LABELS:
        directives.register_directive(name, _Labelled)
    try:
        page: nodes.document = publish_doctree(text, settings_overrides=_SETTINGS)
    except RecursionError:
        raise too_deep(path, 1) from None
    return page


class _Glossary(Directive):
    """Sphinx's directive: terms at the margin, one a line, and their definition indented under the last."""

    has_content = True
    option_spec: ClassVar[dict[str, Any]] = {"sorted": directives.flag, "class": directives.class_option}

    def run(self) -> list[nodes.Node]:
        entries, at = nodes.definition_list(classes=["glossary"]), 0
        while at < len(self.content):
            line, number = self.content[at], self.content_offset + at + 1
            block, _, _ = self.content.get_indented(at + 1)
            if line.strip() and line != ".." and not line.startswith(".. "):
                # " : key" after a term only files it in the index.
                term = nodes.term(line, "", *self.state.inline_text(re.split(" +: +", line)[0], number)[0])
                term.line = number
                entries += term
                # A blank line or a definition ends a run of terms that share one.
                if len(block):
                    entries += (definition := nodes.definition())
                    self.state.nested_parse(block, number, definition)
            at += 1 + len(block)
        return [entries]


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


class _HtmlWriter:
    def __init__(self, document: Document, titles: LinkTitles) -> None:
        self._document, self._titles = document, titles
        self._line, self._offset = 1, 0

    def write(self, node: nodes.Node, depth: int, rank: int) -> str:
        if depth > limits.NESTING:
            raise too_deep(self._document.path, self._line)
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
            return f"<div data-box><p>{node.tagname.capitalize()}:</p>{inner}</div>"
        if isinstance(node, nodes.line):
            return f"{inner}<br>"
        tag = _TAGS.get(node.tagname, "span" if isinstance(node, nodes.Inline) else "div")
        if isinstance(node, nodes.inline) and {"strike", "strikethrough", "del", "deleted"} & set(node["classes"]):
            tag = "s"
        elif isinstance(node, nodes.title) and isinstance(node.parent, nodes.section):
            tag = f"h{min(rank, 6)}"
        elif isinstance(node, nodes.rubric):
            tag = f"h{min(max(rank, 1) + 1, 6)}"
        is_glossary = tag == "dl" and "glossary" in node["classes"]
        self._document.declares_glossary |= is_glossary
        attributes = {
            "class": "glossary" * is_glossary,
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
                self._document.leave_out(self._line, node.children[-1].astext(), INCLUDES)
            return "".join(self._directive(block.astext(), depth, rank) for block in blocks)
        if isinstance(node, nodes.problematic):
            written = node.astext()
            if written.startswith("|"):
                self._document.warn(self._line, written, "was not expanded")
            if (link := re.fullmatch(r":(?:std:)?(\w+):`([^<>]+)`", written)) and link[1] in ROLES:
                return escape(self._titles.shown(link[1], link[2], self._document, self._line))
            role = _ROLE.fullmatch(written)
            return escape(role[1] if role else written.rstrip("_").strip("`") if len(written) > 2 else written)
        if isinstance(node, nodes.image):
            self._document.leave_out(self._line, node.get("alt", ""), IMAGE)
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
            caption = "".join(re.findall(r":caption: (.*)", options))
            self._document.leave_out(self._line, f"{name} {argument} {options}", "a directive's name and options")
            return f"<p>{escape(caption)}</p><pre>{escape(textwrap.dedent(content))}</pre>"
        self._document.leave_out(self._line, options, "a directive's name and options")
        before, self._offset = self._offset, self._line - 1 + options.count("\n")
        inner = self.write(_doctree(textwrap.dedent(content), self._document.path), depth + 1, rank)
        self._offset = before
        if name == "only":
            self._document.leave_out(self._line, argument, "a directive's name and options")
            return inner
        if IS_TAB.fullmatch(name) or name in ("tabs", "tab-set", "dropdown"):
            return part(argument, tab=name != "dropdown") + inner + END
        label = f"{name.rpartition(':')[2].capitalize()}: {argument}"
        return f"<div data-box><p>{escape(label)}</p>{inner}</div>"
