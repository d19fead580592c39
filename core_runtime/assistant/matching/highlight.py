"""Finds the run of sentences, within one text, that best meets a prompt."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache

from core_runtime.assistant.matching.words import stem
from core_runtime.text.sentences import TextSpan, sentences_of
from core_runtime.text.tokens import words_in

LONGEST = 400
# A sentence that is too long to mark is cut between words, into pieces of which two can be marked.
_PIECE = re.compile(rf"\S.{{0,{LONGEST // 2 - 2}}}(?=\s|\Z)|\S{{1,{LONGEST // 2}}}", re.DOTALL)
AGAIN, MEANING, LATER = 0.3, 2.0, 0.1


def best_sentences(text: str, terms: Mapping[str, float], meanings: Sequence[tuple[int, float]]) -> TextSpan | None:
    """`terms` has the weight of each of the prompt's stems. `meanings` has each paragraph's end, and its cosine.

    A run scores for each term that it holds, a little for holding it again or early, and for lying in a paragraph of
    like meaning. Of equal runs, the best opens at a term and takes what follows, where an exception often stands.
    """
    if len(text) <= LONGEST:
        return (0, len(text)) if text else None
    sentences, whole = _sentences(text), sum(terms.values()) or 1
    held = [[term for term in terms if term in stems] for _, _, stems in sentences]
    alike = [next((cosine for stop, cosine in meanings if stop > start), 0) for start, _, _ in sentences]
    best, found = None, None
    for first, (start, _, _) in enumerate(sentences):
        left, words, meaning, size = dict(terms), 0.0, 0.0, 0
        for at in range(first, len(sentences)):
            if sentences[at][1] - start > LONGEST:
                break
            opening, end, _ = sentences[at]
            meaning, size = meaning + alike[at] * (end - opening), size + end - opening
            for term in held[at]:
                words, left[term] = words + left[term], left[term] * AGAIN
        opening = next((sentences[one][0] for one in range(first, at + 1) if held[one] and words), start)
        score = words / whole + MEANING * meaning / size - LATER * opening / len(text)
        rank = (round(score * 1000), bool(held[first]))
        if best is None or rank > best:
            best, found = rank, (start, end)
    return found


@lru_cache(maxsize=2048)
def _sentences(text: str) -> list[tuple[int, int, frozenset[str]]]:
    return [(start, end, frozenset(map(stem, words_in(text[start:end])))) for start, end in _pieces(text)]


def _pieces(text: str) -> Iterator[TextSpan]:
    for start, end in sentences_of(text):
        yield from (
            (one.span() for one in _PIECE.finditer(text, start, end)) if end - start > LONGEST else [(start, end)]
        )
