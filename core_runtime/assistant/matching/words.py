"""Which words are searched, and their stems."""

from functools import lru_cache

from Stemmer import Stemmer

from core_runtime.assistant.english.lexicon import FUNCTION_WORDS, closed

# What says how a thing is asked, and not what is asked about.
_ASKING = closed("have get got need want know tell please thanks hi hello whats im dont cant ok okay mean means")
_NOT_SEARCHED = (FUNCTION_WORDS | _ASKING) - closed("off out over")


def is_searched(word: str) -> bool:
    return word not in _NOT_SEARCHED


@lru_cache(maxsize=1 << 16)
def stem(word: str) -> str:
    """The Snowball stem. A stemmer may not be shared between threads, so each call makes its own."""
    return str(Stemmer("english", 0).stemWord(word))
