"""Cuts text into the words and stems that are searched."""

import re
import unicodedata
from functools import lru_cache

from Stemmer import Stemmer

from core_runtime.assistant.english.lexicon import FUNCTION_WORDS, closed
from core_runtime.assistant.english.terms import without_marks

_WORD = re.compile(r"[^\W_]+[+#]*")
_CLITIC = re.compile(r"(?<=\w)['’](?:s|m|d|ll|re|ve)\b")
_NEGATED = re.compile(r"\b(?:can|won)['’]t\b|n['’]t\b")
# What says how a thing is asked, and not what is asked about.
_ASKING = closed("have get got need want know tell please thanks hi hello whats im dont cant ok okay mean means")
_NOT_SEARCHED = (FUNCTION_WORDS | _ASKING) - closed("off out over")


def words_in(text: str) -> list[str]:
    """Every word in lower case, without accents. "Don't" is "do" and "not"."""
    text = text.lower() if text.isascii() else without_marks(unicodedata.normalize("NFKC", text).casefold())
    if "'" in text or "’" in text:
        text = _NEGATED.sub(" not", _CLITIC.sub("", text))
    return _WORD.findall(text)


def is_searched(word: str) -> bool:
    return word not in _NOT_SEARCHED


@lru_cache(maxsize=1 << 16)
def stem(word: str) -> str:
    """The Snowball stem. A stemmer may not be shared between threads, so each call makes its own."""
    return str(Stemmer("english", 0).stemWord(word))
