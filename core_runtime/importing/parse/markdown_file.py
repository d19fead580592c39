"""Reads a Markdown page into blocks, by way of HTML."""

import html
import re
import textwrap
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from markdown_it import MarkdownIt

from core_runtime import limits
from core_runtime.assistant.english.lexicon import closed
from core_runtime.importing.interpret.grids import read_source
from core_runtime.importing.parse.document import SourceDocument, TextBlock, keywords_in
from core_runtime.importing.parse.front_matter import front_matter
from core_runtime.importing.parse.held_text import CODE, without_held_text
from core_runtime.importing.parse.html_file import BLOCK_TAGS, add_html
from core_runtime.importing.parse.markup import tidy
from core_runtime.importing.parse.template_tags import without_tags
from core_runtime.importing.parse.tree import List, Node, Scalar, too_deep

_HTML_TAGS = BLOCK_TAGS | closed(
    "a abbr audio b big br button cite code col colgroup del dfn em font i iframe img input ins kbd mark path picture "
    "q s samp small source span strike strong sub sup svg time tt u var video wbr"
)
_URL_KEYS = ("url", "permalink", "canonical_url")
_INDENTED = r"(?:\n(?:[ \t]*\n)*+(?: {2}|\t).*)*+"
# What site generators add to Markdown.
_EXTENSION = re.compile(
    rf"{CODE}|^\[\^(?P<note>[^\[\]\s]+)\]:[ \t]*(?P<body>.*(?:\n(?!\[\^|#)[ \t]*\S.*)*+{_INDENTED})"
    rf"|^(?:!!!|\?\?\?\+?|===) (?P<box>[\w\"].*)(?P<boxed>{_INDENTED})"
    r"|^[ \t]*:::++[ \t]*(?P<fenced>.*)|(?<=> )\[!(?P<alert>[A-Za-z]+)\]"
    r"|(?P<silent>[ \t]?\{(?::|[ ]?#|\.(?=\w))[^{}\n]*\}|^\[\[?_?(?:TOC|toc)_?\]\]?$"
    r"|^import .* from ['\"].*|^\([\w-]+\)=$)"
    r"|(?<=\S)[ \t]*+\n(?P<own_line>:[^\S\n]|(?=[*_]{0,2}(?:Q|A|Question|Answer) ?\d*[*_]{0,2}:))",
    re.MULTILINE,
)


def read_markdown_file(path: Path) -> SourceDocument:
    text, encoding = read_source(path)
    front, end = front_matter(text, path)
    stated = {key.text.lower(): tidy(value.text) for key, value in front.pairs if isinstance(value, Scalar)}
    url_key = next((key for key in _URL_KEYS if stated.get(key)), "")
    keys = frozenset(key.text.lower() for key, _ in front.pairs)
    document = SourceDocument(
        path, title=stated.get("title", ""), url=stated.get(url_key, ""), keys=keys, encoding=encoding
    )
    for key, value in front.pairs:
        if key.text.lower() in ("keywords", "tags"):
            document.keywords += keywords_in(_texts(value))
        if key.text.lower() not in ("title", url_key) or not isinstance(value, Scalar):
            for written in _texts(value):
                document.leave_out(key.line, written, "front matter")
    body, held = without_held_text("\n" * text.count("\n", 0, end) + text[end:])
    document.left_out += held
    body = without_tags(body, stated, document)
    notes: list[tuple[str, str]] = []
    body = _without_extensions(body, notes, document)
    references: dict[str, object] = {}
    add_html(_as_html(body, path, references), path, document)
    for marker, written in notes:
        note = SourceDocument(path, left_out=document.left_out)
        add_html(_as_html(written, path, references), path, note)
        line = text.count("\n", 0, max(text.find(f"[^{marker}]:"), 0)) + 1
        document.blocks.append(TextBlock("note", line, " ".join(one.text for one in note.blocks), marker=marker))
    return document


def _texts(node: Node) -> Iterator[str]:
    if isinstance(node, Scalar):
        yield node.text
    else:
        for inner in node.members if isinstance(node, List) else (one for pair in node.pairs for one in pair):
            yield from _texts(inner)


def _without_extensions(text: str, notes: list[tuple[str, str]], document: SourceDocument) -> str:
    """Plain Markdown, on the same lines. Footnotes are moved to `notes`."""
    line, counted_to = 1, 0

    def replacement(found: re.Match[str]) -> str:
        nonlocal line, counted_to
        line, counted_to = line + text.count("\n", counted_to, found.start()), found.start()
        if found["code"]:
            return found[0]
        if found["own_line"] is not None:
            return "  \n" + found["own_line"]
        if found["note"]:
            notes.append((found["note"], re.sub(r"(?m)^[ \t]+", "", found["body"])))
            return "\n" * found[0].count("\n")
        label = found["box"] or found["fenced"] or found["alert"] or ""
        if found["silent"] or label.startswith("{"):
            document.leave_out(line, found[0], "a site generator's markup")
            return ""
        kind, title = re.split(r"[^\w-]|$", label, maxsplit=1)
        label = " ".join(filter(None, (kind and f"{kind.capitalize()}:", title.strip(' "[]'))))
        return label + textwrap.dedent(found["boxed"] or "")

    return _EXTENSION.sub(replacement, text)


def _as_html(text: str, path: Path, references: dict[str, object]) -> str:
    tokens = _parser().parse(text, references)
    for token in tokens:
        line = token.map[0] + 1 if token.map else 1
        if token.level > 2 * limits.NESTING:
            raise too_deep(path, line)
        if token.map and token.nesting >= 0:
            token.attrSet("data-line", line)
        for inner in (token, *(token.children or ())):
            if inner.type == "html_inline" or (inner.type == "html_block" and not _is_script(inner.content)):
                inner.content = re.sub(r"</?([a-z][\w-]*)[^<>]*>", _unless_html, inner.content)
            if inner.type == "html_block":
                inner.content = re.sub(r"^\s*<\w+", rf'\g<0> data-line="{line}"', inner.content)
    rendered: str = _parser().renderer.render(tokens, _parser().options, references)
    return rendered


def _is_script(content: str) -> bool:
    return bool(re.search(r"<(?:script|style|svg)\b", content))


def _unless_html(tag: re.Match[str]) -> str:
    """A placeholder such as <your name> is text."""
    return tag[0] if tag[1] in _HTML_TAGS else html.escape(tag[0])


@cache
def _parser() -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"maxNesting": 2 * limits.NESTING + 4})
    return parser.enable(["table", "strikethrough"])
