"""Chooses the few sentences of the sources that a judge reads beside a claim."""

from collections.abc import Iterable, Sequence, Set
from itertools import groupby
from typing import NamedTuple

from core_runtime.judging.sources import SourceIndex, SourceSentence
from core_runtime.statements.framing import ADDRESS
from core_runtime.statements.scope import REFERS_BACK, HeadingPath
from core_runtime.statements.words import Keys

_MOST_CHOSEN, _CLOSE_WORDS, _WIDE_WORDS, _SENTENCE_WORDS, _NEXT_BEST = 4, 110, 200, 150, 6


class SourceExcerpt(NamedTuple):
    """`close` and `wide` have sentences in their order, under their headings and lead-ins.

    `sentences` are those of the wide text, and `best` the closest of them. With no source, all are empty.
    """

    close: str = ""
    wide: str = ""
    sentences: Sequence[SourceSentence] = ()
    best: Sequence[SourceSentence] = ()


def excerpt_for(
    index: SourceIndex, claim: Keys, topic: Keys, barred: Set[HeadingPath], *, may_deny: bool
) -> SourceExcerpt:
    """The sentences that cover most of a claim's words, and the same among their neighbours.

    `topic` has the words of the question and of the sentence before. Only a claim that `may_deny` gets to see a myth.
    """
    sentences = index.sentences

    def is_usable(at: int) -> bool:
        one = sentences[at] if 0 <= at < len(sentences) else None
        return bool(one and not one.of.is_a_copy and one.section not in barred and (may_deny or not one.is_disowned))

    def weight(keys: Keys, at: int) -> float:
        return round(sum(map(index.rarity, keys & sentences[at].content)), 6)

    def size(places: Iterable[int]) -> int:
        return sum(len(sentences[at].text.split()) for at in places)

    closeness = {
        at: weight(claim, at) / (1 + len(sentences[at].content) / 60) + 0.15 * weight(topic - claim, at)
        for at in filter(is_usable, index.pool(claim | topic) or range(min(len(sentences), _NEXT_BEST)))
    }
    chosen, left = list[int](), claim
    while len(chosen) < min(_MOST_CHOSEN, len(closeness)):
        best = max((at for at in closeness if at not in chosen), key=lambda at: weight(left, at) + closeness[at] / 4)
        if chosen and ((chosen[1:] and not weight(left, best)) or size([*chosen, best]) > _CLOSE_WORDS):
            break
        chosen.append(best)
        left -= sentences[best].content
    if not chosen:
        return SourceExcerpt()

    def beside(steps: Iterable[int], places: Iterable[int]) -> list[int]:
        found = ((at, at + step) for step in steps for at in places)
        return [other for at, other in found if is_usable(other) and sentences[other].of is sentences[at].of]

    close = {*chosen, *beside([1], [at for at in chosen[:2] if sentences[at].exception])}
    close |= {*beside([-1], [at for at in chosen[:2] if REFERS_BACK.match(sentences[at].text)])}
    wide, next_best = set(close), sorted(closeness, key=lambda at: -closeness[at])[:_NEXT_BEST]
    for at in (*beside((-1, 1), chosen[:2]), *next_best, *beside((-1, 1, -2, 2), chosen), *filter(is_usable, [0])):
        wide |= {at} if size(wide | {at}) <= _WIDE_WORDS else set()
    links = not claim.isdisjoint(("http", "https", "www"))
    own, wider = ([sentences[at] for at in sorted(places)] for places in (close, wide))
    return SourceExcerpt(_written(own, links), _written(wider, links), wider, [sentences[at] for at in chosen])


def _written(sentences: Iterable[SourceSentence], with_addresses: bool) -> str:
    lines: list[str] = []
    for section, own in groupby(sentences, lambda one: one.of.section and one.section[-2:]):
        lines += [f"{' > '.join(section)}:"] * bool(section)
        for one in own:
            lines += [one.opening] * bool(one.opening and one.opening not in lines)
            lines.append("It is false that: " * one.is_disowned + one.text)
    lines = lines if with_addresses else [ADDRESS.sub("", line) for line in lines]
    return " ".join(word for line in lines for word in line.split()[:_SENTENCE_WORDS])
