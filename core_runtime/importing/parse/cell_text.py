"""The HTML or Markdown of a cell as plain text, leaving alone the text that only looks like either."""

import html
import re
from collections.abc import Iterator
from functools import cache
from itertools import dropwhile, pairwise, repeat
from pathlib import Path
from typing import TYPE_CHECKING

from core_runtime.assistant.english.terms import quoted
from core_runtime.importing.parse.document import Block, Document
from core_runtime.importing.parse.markup import CODE_SPAN, Plain, tidy, without_padded_bold, without_reference_links

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

_MARKDOWN = re.compile(
    r"(`[^`\n]+`)|(?:!|(?<![^\W_])(?<!\]))\[([^\[\]]{0,500})\]"
    r"""\(<?((?:[^\s()<>]|\([^\s()]*\))++)>?(?: +("[^"\n]*"|'[^'\n]*'))?\)"""
)
_ADDRESS = r"""\s*=\s*(?:"([^"<>]*)"|'([^'<>]*)'|([^\s"'<>]+))"""
_ANCHOR = re.compile(rf"<a\s[^<>]*?\bhref{_ADDRESS}[^<>]*>((?:(?!</?a[\s>]).)*+)</a>", re.IGNORECASE | re.DOTALL)
_IMAGE = re.compile(rf"<img\s[^<>]*?\bsrc{_ADDRESS}[^<>]*>", re.IGNORECASE)
_ALT = re.compile(rf"\balt{_ADDRESS}", re.IGNORECASE)
_PARAGRAPHS = "blockquote|div|dl|h[1-6]|hr|ol|p|pre|section|table|ul"
_NAMES = (
    f"{_PARAGRAPHS}|a|abbr|b|body|br|cite|code|dd|dfn|dt|em|font|html|i|img|kbd|li|mark|o:p|s|script|small|span|"
    "strong|style|sub|sup|tbody|td|th|thead|tr|tt|u|var"
)
_TAG = rf"</?(?:{_NAMES})(?:\s+[\w:-]+\s*=[^<>]*)?\s*/?>"
# A lone "<p>" or "<T>" is usually part of the prose, so it does not count as HTML.
_SURELY_HTML = re.compile(
    rf"</(?:{_NAMES})>|<[bh]r ?/?>(?! (?:tag|element))|<img\s+\w+=|^\s*<(?:p|div|ul|ol|li)>\S", re.IGNORECASE
)
_TAG_OR_LITERAL = re.compile(rf"({_TAG}|<!--[^<>]*-->|&#?\w+;)|{CODE_SPAN}|[<&]", re.IGNORECASE)
_MAYBE_MARKDOWN = re.compile(r"[*`]|(?<!\w)_|\]\(|&#?\w+;|<\w+:")
# Emphasis on part of a word, as in "**so**und".
_STRESSED_LETTERS = r"\*\*[^\W\d_]+\*\*(?!\d)|(?<![\w*)])\*[^\W\d_]+\*(?=[^\W\d_])"
# Text that only looks like Markdown: arithmetic, __init__, a[i](x), paths and URLs.
_NOT_MARKDOWN = re.compile(
    rf"({CODE_SPAN}|<\w+:[^\s<>]+>|\]\((?:[^\s()\[]|\([^\s()\[]*\))*+\)|{_STRESSED_LETTERS})"
    r"|(?<=[^\W_])\*+(?=[\w(])|(?<=\))\*(?=[\w(])|\b__[a-z]+__\b|\\"
    r"|(?<=[^\W_])\[(?![^\[\]]*\]\((?:https?:|\.{0,2}/|#))"
    r"|https?://[^\s*]+"
)
_WRAPPED_LINK = re.compile(r"(?<!\w)\[[^\[\]\n]*\n[^\[\]\n]*\]\(")
_BULLET = re.compile(r"[-*+] |[•◦▪] ?")
_ITEM = re.compile(rf"\s*(?:{_BULLET.pattern}|\d{{1,4}}[.)] )")
_BLOCK_MARK = re.compile(r"#{1,6} (?![a-z])|> (?!\d)")
_RULE = re.compile(r"(?:```|~~~)\w*|[-*_=]{3,}")


def plain_line(text: str) -> str:
    return " ".join(plain_text(text).split()) if text else ""


def plain_text(text: str, *, nested: bool = False) -> str:
    """Paragraphs divided by a blank line, and list items as lines that start with "- ".

    With `nested`, an item that is written further in than the first of its list stays indented, and an `<ol>` keeps
    its numbers, which an answer may refer to.
    """
    if not text or isinstance(text, Plain):
        return str(text)
    text = _WRAPPED_LINK.sub(lambda found: " ".join(found[0].split()), text)
    text = without_reference_links(text)
    is_html = "<" in text and bool(_SURELY_HTML.search(re.sub(CODE_SPAN, "", text)))
    written = (_from_html(text, numbered=nested).strip() if is_html else text.rstrip()).splitlines()
    written = list(dropwhile(lambda line: not line.strip(), written))
    lines, fenced = [], False
    for line, indent in zip(map(tidy, written), _indents(written) if nested else repeat(""), strict=False):
        marker = ""
        if len(written) > 1 and _RULE.fullmatch(line):
            line, fenced = "", fenced != line.startswith(("```", "~~~"))
        elif len(written) > 1 and not fenced:
            if bullet := _BULLET.match(line):
                marker, line = "- ", line[bullet.end() :]
            elif block := _BLOCK_MARK.match(line):
                line = line[block.end() :]
        lines.append(indent + marker + (line if fenced else _from_markdown(line, entities=not is_html)))
    return re.sub(r"\n{3,}", "\n\n", "\n".join(lines)).strip()


def _indents(lines: list[str]) -> Iterator[str]:
    levels: list[int] = []
    for line in lines:
        depth, is_item = len(line := line.expandtabs(4)) - len(line.lstrip()), bool(_ITEM.match(line))
        if is_item or (line.strip() and not depth):
            levels = [level for level in levels if level < depth] + [depth] * is_item
        yield " " * (depth - levels[0]) if is_item else ""


def _from_html(text: str, *, numbered: bool) -> str:
    """A line for each list item, and a blank line between paragraphs. Text with only inline tags keeps its lines."""
    # Loading Beautiful Soup is slow, and few sheets hold HTML.
    from core_runtime.importing.parse.html_file import add_html

    page, document = _TAG_OR_LITERAL.sub(_as_structure, text), Document(Path(f"the cell {quoted(text, 40)}"))
    if not re.search("<[ou]l", page):
        page = re.sub(r"(?s)<li>(?:.*</li>|.*)", r"<ul>\g<0></ul>", page)
    add_html(page if re.search("<(?!/?s|!)", page) else f"<pre>{page}</pre>", document)
    between = "\n\n" if re.search("<(?:p|div|pre|table)>", re.sub(r"(?s)<[ou]l\b.*</[ou]l>", "", page)) else "\n"
    parts: list[str] = []
    for before, block in pairwise([Block("start", 1), *document.blocks]):
        marker = block.marker and ("- " if block.marker == "-" or not numbered else f"{block.marker} ")
        gap = between if not (before.depth and block.depth) else "\n" if marker else " "
        parts += (gap, marker, "\n".join(" ".join(cell.text for cell in row) for row in block.rows) or block.text)
    return "".join(parts)


def _as_structure(found: re.Match[str]) -> str:
    """A tag with no more than its part in the layout, so that nothing of a cell is taken for a page's furniture."""
    if not (tag := re.match(r"<(/?)([\w:]+)", (found[1] or "").lower())):
        return found[1] or html.escape(found[0], quote=False)
    closes, name = tag.groups()
    if re.fullmatch("p|pre|[ou]l|li|t(?:able|[rdh])|script|style", name):
        start = re.search(r"\bstart=\W?(\d{1,9})", found[0])
        return f"{tag[0]} start={start[1]}>" if start else f"{tag[0]}>"
    if re.fullmatch(_PARAGRAPHS, name):
        return f"<{closes}div>"
    return "" if closes else "<br>" if name in ("br", "dt", "dd") else "^" * (name == "sup")


def _from_markdown(line: str, *, entities: bool) -> str:
    if not _MAYBE_MARKDOWN.search(line):
        return line
    line = without_padded_bold(line)
    escaped = _NOT_MARKDOWN.sub(lambda found: found[1] or re.sub(r"[*_\[\\]", r"\\\g<0>", found[0]), line)
    tokens = _markdown(entities).parseInline(escaped)[0].children or ()
    return tidy("".join(token.content for token in tokens))


@cache
def _markdown(entities: bool) -> "MarkdownIt":
    from markdown_it import MarkdownIt

    rules = ["autolink", "backticks", "emphasis", "escape", "image", "link"]
    return MarkdownIt("zero").enable([*rules, "entity"] if entities else rules)


def link_addresses(text: str) -> list[str]:
    if isinstance(text, Plain) or ("](" not in text and "<" not in text):
        return []
    markdown = [" ".join(filter(None, found.group(3, 4))) for found in _MARKDOWN.finditer(text) if found[3]]
    return [*markdown, *(_value(found) for tag in (_ANCHOR, _IMAGE) for found in tag.finditer(text))]


def with_addresses(text: str) -> str:
    """The same markup, with each link and image written as its words and then its address in brackets."""
    text = _MARKDOWN.sub(lambda found: found[1] or _shown(found[2], " ".join(filter(None, found.group(3, 4)))), text)
    text = _IMAGE.sub(lambda found: f"<span>{_shown(_value(_ALT.search(found[0])), _value(found))}</span>", text)
    return _ANCHOR.sub(lambda found: f"<span>{_shown(found[4], _value(found))}</span>", text)


def _value(attribute: re.Match[str] | None) -> str:
    return (attribute[1] or attribute[2] or attribute[3] or "") if attribute else ""


def _shown(words: str, address: str) -> str:
    if not address or html.unescape(words).strip() == re.sub(r"^(?:mailto|tel):", "", html.unescape(address)):
        return words
    return f"{words} ({address})" if words.strip() else address
