"""Decides whether a text spells an acronym, which is the only ground for saying that one stands for the other."""

import re
from functools import lru_cache

from core_runtime.assistant.english.lexicon import ARTICLES, PREPOSITIONS, closed
from core_runtime.text.tokens import without_marks

_MINOR = ARTICLES | PREPOSITIONS | closed("and or de du des la le et")
_REMARK = re.compile(r"\([^()]*\)")
# A word, and the hyphen or apostrophe that ties it to the word before.
_WORD = re.compile(r"((?<=\w)[-'’])?([^\W_]+)")
_MOST_LETTERS = 20


@lru_cache(maxsize=4096)
def spells(text: str, acronym: str) -> bool:
    """Whether the words of a text give the acronym's letters in order, each word from its own first letter.

    Minor words, the later parts of a hyphenated word and remarks in brackets may give none. One liberty is allowed
    for every three letters: a letter from the middle of a word, as the T of "Hypertext" is, or, in a long acronym, a
    word passed over between two others. A text that holds the acronym itself describes it, and does not spell it.
    """
    letters = "".join(filter(str.isalnum, without_marks(acronym).lower()))
    words = _WORD.findall(without_marks(_REMARK.sub(" ", text)))
    if len(letters) > _MOST_LETTERS or len(words) > 2 * len(letters) + 2:
        return False
    if any(word.lower() == letters and not word.istitle() and not word.islower() for _, word in words):
        return False
    # For each count of letters spelled so far, the fewest liberties taken.
    reached = {0: 0}
    for tie, word in words:
        after = dict(reached) if tie or word.lower() in _MINOR else {}
        if not after and len(letters) > 3:
            after = {done: inner + 1 for done, inner in reached.items() if 0 < done < len(letters)}
        for done, inner in reached.items():
            for count, more in _given_by(word, letters[done:]).items():
                after[done + count] = min(inner + more, after.get(done + count, _MOST_LETTERS))
        reached = after
    # The "s" of a plural acronym is the last letter of a word.
    allowed = max(len(letters) // 3, 1) + (acronym.endswith("s") and acronym[:-1].isupper())
    return reached.get(len(letters), _MOST_LETTERS) <= allowed


def _given_by(word: str, letters: str) -> dict[int, int]:
    """For each count of the opening `letters` that a word can give, how many of them come from its middle."""
    if letters[:1] == "x" and word[:2].lower() == "ex":
        word = word[1:]
    given: dict[int, int] = {}
    lower, at, inner = word.lower(), -1, 0
    for count, letter in enumerate(letters, start=1):
        before, at = at, lower.find(letter, at + 1)
        if at < 0 or (count == 1 and at):
            break
        inner += at > before + 1 and word[at : at + 1].islower()
        given[count] = inner
    return given
