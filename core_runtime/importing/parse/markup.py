"""HTML and Markdown to plain text, leaving alone the text that only looks like either."""

import html
import re
from collections.abc import Iterator
from functools import cache
from itertools import dropwhile, repeat
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

_INVISIBLE = re.compile("\x1b\\[[0-9;]*m|[\x00-\x08\x0e-\x1b\x7f\u00ad\u200b\u200e\u200f\u2060\ufeff]")
_PARAGRAPHS = "blockquote|div|dl|h[1-6]|hr|ol|p|pre|section|table|ul"
_NAMES = (
    f"{_PARAGRAPHS}|a|abbr|b|body|br|cite|code|dd|dfn|dt|em|font|html|i|img|kbd|li|mark|o:p|s|script|small|span|"
    "strong|style|sub|sup|tbody|td|th|thead|tr|tt|u|var"
)
_TAG = rf"</?(?:{_NAMES})(?:\s+[\w:-]+\s*=[^<>]*)?\s*/?>"
_CODE = r"`[^`\n]+`"
# A lone "<p>" or "<T>" is usually part of the prose, so it does not count as HTML.
_SURELY_HTML = re.compile(
    rf"</(?:{_NAMES})>|<[bh]r ?/?>(?! (?:tag|element))|<img\s+\w+=|^\s*<(?:p|div|ul|ol|li)>\S", re.IGNORECASE
)
_TAG_OR_LITERAL = re.compile(rf"({_TAG}|<!--[^<>]*-->|&#?\w+;)|{_CODE}|[<&]", re.IGNORECASE)
_MAYBE_MARKDOWN = re.compile(r"[*`]|(?<!\w)_|\]\(|&#?\w+;|<\w+:")
# Emphasis on part of a word, as in "**so**und".
_STRESSED_LETTERS = r"\*\*[^\W\d_]+\*\*(?!\d)|(?<![\w*)])\*[^\W\d_]+\*(?=[^\W\d_])"
# Text that only looks like Markdown: arithmetic, __init__, a[i](x), paths and URLs.
_NOT_MARKDOWN = re.compile(
    rf"({_CODE}|<\w+:[^\s<>]+>|\]\((?:[^\s()\[]|\([^\s()\[]*\))*+\)|{_STRESSED_LETTERS})"
    r"|(?<=[^\W_])\*+(?=[\w(])|(?<=\))\*(?=[\w(])|\b__[a-z]+__\b|\\"
    r"|(?<=[^\W_])\[(?![^\[\]]*\]\((?:https?:|\.{0,2}/|#))"
    r"|https?://[^\s*]+"
)
# Bold with a stray space before its end, which Markdown would show with its asterisks.
_PADDED_BOLD = re.compile(rf"({_CODE})|(?<!\S)\*\*(\w[^*]*[^*\s]) \*\*(?!\S)")
# In a page: what must stay as it is; bold that opens a line but would not close; __init__; and 2*3*4.
_STRAY_MARKS = re.compile(
    r"((?<!`)`++[^`]++`++|\\.|<[^<>]*>|\]\([^()]*\))|^\*\*(?P<bold>[^*\s][^*\n]*[ :.])\*\*(?=[\w:])"
    r"|(?<=.)\b__[a-z]+__\b|(?P<times>(?<=[\w)])\*++(?=[\w(]))",
    re.MULTILINE,
)
_EMPHASIS = re.compile(r"(?<![\w)*])\*++[^\s*]|[^\s*]\*++(?![\w(*])")
_WRAPPED_LINK = re.compile(r"(?<!\w)\[[^\[\]\n]*\n[^\[\]\n]*\]\(")
# `[text][label]`, but not `a[i][j]` or the pattern `[a-z][0-9]`.
_REFERENCE_LINK = re.compile(
    rf"({_CODE})|(?<![\w\]])\[((?=[^\[\]]*[^\W\d]{{2}})[\w '’.,/()-]+)\]\[(?!\w-\w)#?(?:\w[\w -]*)?\]"
)
_BULLET = re.compile(r"[-*+] |[•◦▪] ?")
_ITEM = re.compile(rf"\s*(?:{_BULLET.pattern}|\d{{1,4}}[.)] )")
_BLOCK_MARK = re.compile(r"#{1,6} (?![a-z])|> (?!\d)")
_RULE = re.compile(r"(?:```|~~~)\w*|[-*_=]{3,}")


class Plain(str):
    """Text that a parser has given, so that nothing in it is markup."""


def tidy(text: str) -> str:
    """Text on one line, without stray spaces or invisible characters."""
    return " ".join((text if text.isprintable() else _INVISIBLE.sub("", text)).split())


def plain_line(text: str) -> str:
    return " ".join(plain_text(text).split()) if text else ""


def plain_text(text: str, *, nested: bool = False) -> str:
    """Paragraphs divided by a blank line, and list items as lines that start with "- ".

    With `nested`, an item that is written further in than the first of its list stays indented.
    """
    if not text or isinstance(text, Plain):
        return str(text)
    text = _WRAPPED_LINK.sub(lambda found: " ".join(found[0].split()), text)
    text = without_reference_links(text)
    is_html = "<" in text and bool(_SURELY_HTML.search(re.sub(_CODE, "", text)))
    written = (_from_html(text).strip() if is_html else text.rstrip()).splitlines()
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


def without_reference_links(text: str) -> str:
    return _REFERENCE_LINK.sub(lambda found: found[1] or found[2], text) if "][" in text else text


def as_meant(paragraph: str) -> str:
    """A paragraph of Markdown, in which a parser will find the emphasis that its author meant and no other."""
    if "*" not in paragraph and "__" not in paragraph:
        return paragraph
    stressed = _EMPHASIS.search(paragraph)

    def mended(found: re.Match[str]) -> str:
        if found["bold"]:
            return f"<b>{found['bold'].rstrip()}</b>{' ' * (paragraph[found.end()] != ':')}"
        return found[0] if found[1] or (found["times"] and stressed) else re.sub(r"[*_]", r"\\\g<0>", found[0])

    return _STRAY_MARKS.sub(mended, _PADDED_BOLD.sub(lambda found: found[1] or f"**{found[2]}**", paragraph))


def _indents(lines: list[str]) -> Iterator[str]:
    levels: list[int] = []
    for line in lines:
        depth, is_item = len(line := line.expandtabs(4)) - len(line.lstrip()), bool(_ITEM.match(line))
        if is_item or (line.strip() and not depth):
            levels = [level for level in levels if level < depth] + [depth] * is_item
        yield " " * (depth - levels[0]) if is_item else ""


def _from_html(text: str) -> str:
    """A line for each list item, and a blank line between paragraphs. Text with only inline tags keeps its lines."""
    from bs4 import BeautifulSoup
    from bs4.element import NavigableString, Tag

    escaped = _TAG_OR_LITERAL.sub(lambda found: found[1] or html.escape(found[0], quote=False), text)
    parts: list[str] = []
    pending: list[object] = [BeautifulSoup(escaped, "html.parser")]
    while pending:
        node = pending.pop()
        if isinstance(node, Tag) and node.name not in ("script", "style"):
            before, after = _tag_replacements(node.name, node.parent.name if node.parent else "")
            pending += [after, *reversed(node.contents), before]
        elif type(node) is NavigableString and "\n" in node and node.find_parent("pre"):
            parts.append(node.replace("\n", "\1"))
        elif type(node) in (str, NavigableString):
            parts.append(str(node))
    has_blocks = "\0" in parts or "\1" in parts
    spaced = "".join(parts) if not has_blocks else re.sub(r"\s+", " ", "".join(parts))
    return re.sub(r"[\0\1][\0\1 ]*", lambda gap: "\n\n" if "\0" in gap[0] else "\n", spaced)


def _tag_replacements(name: str, parent: str) -> tuple[str, str]:
    """The text that replaces an element's opening and closing tags. \\0 is a paragraph break, \\1 a line break."""
    if re.fullmatch(_PARAGRAPHS, name):
        return (" ", " ") if parent == "li" else ("\1", "\1") if name in ("ul", "ol") else ("\0", "\0")
    if name in ("br", "dd", "dt", "tr"):
        return "\1", ""
    return {"li": ("\1- ", "\1"), "td": (" ", " "), "th": (" ", " "), "sup": ("^", "")}.get(name, ("", ""))


def _from_markdown(line: str, *, entities: bool) -> str:
    if not _MAYBE_MARKDOWN.search(line):
        return line
    line = _PADDED_BOLD.sub(lambda found: found[1] or f"**{found[2]}**", line)
    escaped = _NOT_MARKDOWN.sub(lambda found: found[1] or re.sub(r"[*_\[\\]", r"\\\g<0>", found[0]), line)
    tokens = _markdown(entities).parseInline(escaped)[0].children or ()
    return tidy("".join(token.content for token in tokens))


@cache
def _markdown(entities: bool) -> "MarkdownIt":
    from markdown_it import MarkdownIt

    rules = ["autolink", "backticks", "emphasis", "escape", "image", "link"]
    return MarkdownIt("zero").enable([*rules, "entity"] if entities else rules)
