"""What counts as a word. The same rule is applied to the source, the pack and the text that was left out."""

import html
import re
import unicodedata
from typing import NamedTuple

WordRun = tuple[str, ...]

LIST_NUMBER = re.compile(r"^[ \t>#*]{0,40}(?:- )?(?:\d{1,3}|[a-zA-Z]|[ivx]{2,5})[.)](?=\s)", re.MULTILINE)
INLINE_TAGS = "a|abbr|b|cite|code|dfn|em|font|i|kbd|mark|s|small|span|strong|sub|tt|u|var"
_OTHER_TAGS = "blockquote|body|br|d[dlt]|del|div|h[1-6r]|html|img|li|o:p|[ou]l|p|pre|section|sup|t[dhr]|table"
_OTHER_TAGS += "|tbody|thead"
_ATTRIBUTES = r"(?:\s+[\w:-]+\s*=[^<>]*)?\s*/?>"
_JOINS = re.compile(rf"</?(?:{INLINE_TAGS}){_ATTRIBUTES}|[\u00ad\u200b\u200e\u200f\u2060\ufeff]|(?<=[a-z])\*+(?=[a-z])")
_DIVIDES = re.compile(
    rf"</?(?:{_OTHER_TAGS}){_ATTRIBUTES}|\]\((?:[^\s()]|\([^\s()]*\)){{0,2000}}+(?: +\"[^\"\n]*\")?\)"
    r"|\(https?://[^\s<>\"\]()]+\)|https?://[^\s<>\"\]`]+"
    r"|\]\[[^\[\]\n]*\]|\x1b\[[0-9;]*m|\[\d+\](?![(\[])|\([\w.+-]+@[\w.-]+\)"
    r"|\(/[^\s()]*\)|<(script|style)\b[^<>]*>[^<]*</\1>"
)
_SET_APART = re.compile(r"<(?:s|strike|span [^<>]*(?:line-through|none)[^<>]*)>([^<]*)</\w+>")
_MAY_HAVE_MARKUP = re.compile(r"[<*@/\]\x1b]")
_WORD = re.compile(r"\d+|[^\W\d_]+(?:'t\b)?")
_NEGATIONS = frozenset(
    ("no", "not", "never", "none", "nor", "neither", "nobody", "nothing", "nowhere", "cannot", "without", "non")
) | {"except", "unless"}


class Piece(NamedTuple):
    """A cell, value or line of the source. `part` is its page or sheet, where there are several.

    Syntax, such as a key or the name of a macro, may be in the pack but need not be, and its words are not counted.
    """

    line: int
    text: str
    is_syntax: bool = False
    part: str = ""


def words_of(text: str) -> WordRun:
    """The runs of letters and of digits, in lower case, without tags and link targets."""
    if "&" in text:
        text = html.unescape(html.unescape(text))
    text = _SET_APART.sub(r" \1 ", text.lower()) if "</" in text else text.lower()
    if not text.isascii():
        text = _JOINS.sub("", unicodedata.normalize("NFKC", text).casefold().replace("’", "'"))
    if _MAY_HAVE_MARKUP.search(text):
        text = _DIVIDES.sub(" ", _JOINS.sub("", text))
    return tuple(_WORD.findall(text))


def is_negation(word: str) -> bool:
    return word in _NEGATIONS or word.endswith("n't")
