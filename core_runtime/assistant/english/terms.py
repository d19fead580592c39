"""The key under which a term is looked up, and small helpers for writing about terms."""

import re
import unicodedata
from collections.abc import Sequence

_SEPARATORS = str.maketrans(dict.fromkeys('-‐‑–—_,;:()[]"“”„«»?!', " ") | {"’": "'", "‘": "'", "&": " and "})
_LOOSE_MARKS = re.compile(r"(?<=\S)\.(?!\d)|(?<!\w)'|'(?!\w)|\.(?!\w)")


def term_key(text: str) -> str:
    """Normalise a term for lookup, ignoring case, hyphens, quotes, full stops and spacing.

    Other symbols are kept, so "C++" and "C" have different keys.
    """
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text)
    elif text.replace(" ", "").isalnum():
        return " ".join(text.lower().split())
    text = text.casefold().translate(_SEPARATORS).replace("/", " / ")
    if "." in text or "'" in text:
        text = _LOOSE_MARKS.sub("", text)
    return " ".join(text.split())


def listed(items: Sequence[str], conjunction: str = "and") -> str:
    """Join items as an English list: "a, b and c"."""
    return "".join(items) if len(items) < 2 else f"{', '.join(items[:-1])} {conjunction} {items[-1]}"


def quoted(text: str, limit: int | None = None) -> str:
    """Text in quotation marks, on one line, shortened if it is over the limit."""
    text = " ".join(text.split())
    return f"“{text}”" if limit is None or len(text) <= limit else f"“{text[:limit].rstrip()}…”"


def shortened(text: str, limit: int) -> str:
    """Text on one line, cut with "…" if it is over the limit."""
    text = " ".join(text.split())
    return text if len(text) <= limit else f"{text[:limit]}…"


def first_of(items: Sequence[str], most: int) -> list[str]:
    """At most so many items, and then how many are left out: "a", "b", "3 more"."""
    return [*items[:most], f"{len(items) - most:,} more"] if len(items) > most else list(items)


def counted(number: int, noun: str, plural: str | None = None) -> str:
    """A number with its noun in the right form: "1 pack", "2 packs"."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"
