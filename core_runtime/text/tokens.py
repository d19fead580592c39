"""Cuts text into words, and opens contractions."""

import re
import unicodedata

_COUNTED = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen "
    "eighteen nineteen twenty thirty forty fifty sixty seventy eighty ninety hundred thousand million billion dozen"
)
NUMBER_WORDS = dict(zip(_COUNTED.split(), (*range(20), *range(20, 101, 10), 10**3, 10**6, 10**9, 12), strict=True))
_WORD = re.compile(r"[^\W_]+[+#]*")
_AS_WRITTEN = re.compile(r"[^\W_]+")
_ASCII_MARKS = "".join(letter if letter.isalnum() else " " for letter in map(chr, range(128)))
_POSSESSIVE = re.compile(r"(?<=\w)['’]s\b")
_IRREGULAR = {"cannot": "can not", "can't": "can not", "won't": "will not", "shan't": "shall not"}
_ENDINGS = {"n't": "not", "'m": "am", "'re": "are", "'ve": "have", "'ll": "will", "'d": "would", "'s": "is"}
_CONTRACTION = re.compile(
    r"\b(?:cannot|(?:can|won|shan)['’]t)\b|(?<=\w)(?:n['’]t|['’](?:m|re|ve|ll|d))\b"
    r"|\b(it|s?he|that|t?here|what|who|where|when|why|how|(?:any|every|no|some)(?:one|body|thing))['’]s\b"
)


def open_contractions(text: str) -> str:
    """Lower-case text with "can't" as "can not" and "it's" as "it is". After a noun, "'s" stays."""
    return _CONTRACTION.sub(_opened, text) if "'" in text or "’" in text or "cannot" in text else text


def _opened(found: re.Match[str]) -> str:
    short, host = found[0].replace("’", "'"), found[1] or ""
    return _IRREGULAR.get(short) or f"{host} {_ENDINGS[short.removeprefix(host)]}"


def words_in(text: str) -> list[str]:
    """Every word in lower case, without accents or a possessive ending. "Don't" is "do" and "not"."""
    text = text.lower() if text.isascii() else without_marks(unicodedata.normalize("NFKC", text).casefold())
    return _WORD.findall(_POSSESSIVE.sub("", open_contractions(text)))


def words_of(text: str) -> list[str]:
    """A text apart from spacing, punctuation and case, to tell whether it was kept as written."""
    text = text.casefold()
    return text.translate(_ASCII_MARKS).split() if text.isascii() else _AS_WRITTEN.findall(text)


def without_marks(text: str) -> str:
    """Text without accents, breathings or vowel points."""
    return "".join(letter for letter in unicodedata.normalize("NFD", text) if not unicodedata.combining(letter))
