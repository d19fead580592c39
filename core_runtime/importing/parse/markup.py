"""Text without stray spaces, and the mending of Markdown that pages and cells share."""

import re
from functools import lru_cache

_INVISIBLE = re.compile("\x1b\\[[0-9;]*m|[\x00-\x08\x0e-\x1b\x7f\u00ad\u200b\u200e\u200f\u2060\ufeff]")
CODE_SPAN = r"`[^`\n]+`"
# Bold with a stray space before its end, which Markdown would show with its asterisks.
_PADDED_BOLD = re.compile(rf"({CODE_SPAN})|(?<!\S)\*\*(\w[^*]*[^*\s]) \*\*(?!\S)")
# In a page: what must stay as it is; bold that opens a line but would not close; __init__; and 2*3*4.
_STRAY_MARKS = re.compile(
    r"((?<!`)`++[^`]++`++|\\.|<[^<>]*>|\]\([^()]*\))|^\*\*(?P<bold>[^*\s][^*\n]*[ :.])\*\*(?=[\w:])"
    r"|(?<=.)\b__[a-z]+__\b|(?P<times>(?<=[\w)])\*++(?=[\w(]))",
    re.MULTILINE,
)
_EMPHASIS = re.compile(r"(?<![\w)*])\*++[^\s*]|[^\s*]\*++(?![\w(*])")
# `[text][label]`, but not `a[i][j]` or the pattern `[a-z][0-9]`.
_REFERENCE_LINK = re.compile(
    rf"({CODE_SPAN})|(?<![\w\]])\[((?=[^\[\]]*[^\W\d]{{2}})[\w '’.,/()-]+)\]\[(?!\w-\w)#?(?:\w[\w -]*)?\]"
)


class Plain(str):
    """Text that a parser has given, so that nothing in it is markup."""


def tidy(text: str) -> str:
    """Text on one line, without stray spaces or invisible characters."""
    return " ".join((text if text.isprintable() else _INVISIBLE.sub("", text)).split())


@lru_cache(maxsize=4096)
def header_key(name: str) -> str:
    """A header or key without case, spaces, underscores or hyphens, for comparing."""
    return re.sub(r"[\s_-]", "", name).casefold()


def without_reference_links(text: str) -> str:
    return _REFERENCE_LINK.sub(lambda found: found[1] or found[2], text) if "][" in text else text


def without_padded_bold(text: str) -> str:
    return _PADDED_BOLD.sub(lambda found: found[1] or f"**{found[2]}**", text)


def as_meant(paragraph: str) -> str:
    """A paragraph of Markdown, in which a parser will find the emphasis that its author meant and no other."""
    if "*" not in paragraph and "__" not in paragraph:
        return paragraph
    stressed = _EMPHASIS.search(paragraph)

    def mended(found: re.Match[str]) -> str:
        if found["bold"]:
            return f"<b>{found['bold'].rstrip()}</b>{' ' * (paragraph[found.end()] != ':')}"
        return found[0] if found[1] or (found["times"] and stressed) else re.sub(r"[*_]", r"\\\g<0>", found[0])

    return _STRAY_MARKS.sub(mended, without_padded_bold(paragraph))
