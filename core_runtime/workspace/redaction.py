"""Keeps keys out of what is shown or stored. Any part of a URL after its host may be one."""

import re
from collections.abc import Callable, Iterable
from html.entities import codepoint2name
from urllib.parse import unquote, urlsplit

HIDDEN = "[key hidden]"
_SHORTEST = 4


def url_values(url: str) -> list[tuple[str, str]]:
    """Each value of the query with its name, and each step of the path with none."""
    parts = urlsplit(url)
    pairs = [("", step) for step in parts.path.split("/")]
    pairs += [(one[0], one[-1]) for one in (pair.split("=", 1) for pair in parts.query.split("&"))]
    return [(name, unquote(value)) for name, value in pairs if len(value) >= _SHORTEST]


def hider(keys: Iterable[str]) -> Callable[[str], str]:
    """A function that hides these keys in a text, even where a URL, JSON or HTML has escaped them."""
    longest_first = sorted(filter(None, set(keys)), key=len, reverse=True)
    pattern = re.compile("|".join("".join(map(_spellings, key)) for key in longest_first) or "(?!)", re.IGNORECASE)
    return lambda text: pattern.sub(HIDDEN, text)


def _spellings(character: str) -> str:
    if character.isascii() and character.isalnum():
        return character
    code, percent = ord(character), "".join(f"%(?:25)?{byte:02x}" for byte in character.encode(errors="replace"))
    plain = "[ +]|%20" if character in " +" else rf"\\?{re.escape(character)}"
    return rf"(?:&(?:#0*{code}|#x0*{code:x}|{codepoint2name.get(code, '')});|{percent}|\\u{code:04x}|{plain})"


def without_urls(text: str) -> str:
    """The text with each URL cut down to its scheme and host."""
    return re.sub(r"://(?:\S*@)?([\w.:\[\]-]*)[^\s\"']*", r"://\1", text)


def has_password(url: str) -> bool:
    """A password may hold a character at which `urlsplit` would stop, or that it would quote in an error."""
    return bool(re.match(r"[^/]*//(?:[^/?#]*@|[^/?#\[:]*:(?!\d+[/?]).*@)", url))
