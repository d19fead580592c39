"""The texts that claims are checked against, cut into sentences that can be found by their words."""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import chain, islice
from typing import NamedTuple

from core_runtime.judging.claim import ClaimEvidence
from core_runtime.statements.framing import bare
from core_runtime.statements.scope import HeadingPath, disowns_what_follows, is_an_exception, is_disowned
from core_runtime.statements.words import ClaimWord, Keys, Role, claim_words, content_keys, plain_words, without_links
from core_runtime.text.sentences import TextSpan, sentences_of

_PRONOUN = re.compile(r"(?i)\b(?:it|its|they|them|their|this|these)\b")
_HEADING = re.compile(r"(#{1,6}) .*|\*\*[^*]+\*\*:?|[^\W\d][^.!?|:,]{0,50}[\w)]")
_CANDIDATES, _POOL, _LONGEST_KEPT = 8, 400, 20_000


class SourceText(NamedTuple):
    """`id` is a row's, or the number of a text that was given. A claim may borrow the words of `heading`.

    A text that `is_a_copy` says another's content in CORE's own wording, and a judge need not read both.
    """

    id: str
    source: str
    text: str
    heading: str = ""
    section: HeadingPath = ()
    is_a_copy: bool = False


class SourceSentence(NamedTuple):
    """`near` has the keys of the heading and of what a pronoun may stand for, and `whole` those of all the source.

    `opening` is the line above its list, or its table's header. `lead_in` is that line, if it holds a negation, a modal
    or a condition that governs this item. `exception` is the next sentence, if that takes part of this one back.
    """

    of: SourceText
    text: str
    plain: tuple[str, ...]
    words: tuple[ClaimWord, ...]
    found_by: frozenset[object]
    content: Keys
    near: Keys
    whole: Keys
    opening: str
    lead_in: str
    section: HeadingPath
    exception: str
    is_disowned: bool

    def evidence(self, marked: tuple[TextSpan, ...] = ()) -> ClaimEvidence:
        return ClaimEvidence(self.of.id, self.of.source, self.text, marked)


class SourceIndex:
    """`sentences` are in the order of their texts."""

    def __init__(self, sources: Iterable[SourceText] = ()) -> None:
        self.sentences: list[SourceSentence] = []
        self._added: set[SourceText] = set()
        self._quoted: dict[tuple[str, ...], list[SourceSentence]] = {}
        self._holders: dict[object, list[int]] = {}
        self._heading_keys: set[object] = set()
        self.add(sources)

    def add(self, sources: Iterable[SourceText]) -> None:
        for source in sources:
            if source not in self._added:
                self._added.add(source)
                self._heading_keys |= content_keys(source.heading)
                for sentence in (_cut if len(source.text) <= _LONGEST_KEPT else _cut.__wrapped__)(source):
                    self._quoted.setdefault(sentence.plain, []).append(sentence)
                    for key in sentence.found_by:
                        self._holders.setdefault(key, []).append(len(self.sentences))
                    self.sentences.append(sentence)

    def quoting(self, plain: tuple[str, ...]) -> Sequence[SourceSentence]:
        return self._quoted.get(plain, ())

    def holds(self, key: object) -> bool:
        return key in self._holders or key in self._heading_keys

    def rarity(self, key: object) -> float:
        return math.log(1 + len(self.sentences) / (len(self._holders.get(key, ())) + 0.5))

    def pool(self, keys: Iterable[object]) -> list[int]:
        """The places of the sentences with the rarest of some words, so that a claim costs the same in any source."""
        holders = sorted((self._holders.get(key, []) for key in keys), key=lambda own: (len(own), own[:1]))
        return sorted(set(islice(chain(*holders), _POOL)))

    def near(self, words: Sequence[ClaimWord]) -> list[SourceSentence]:
        """The sentences that share the most words, and at least two. A question asserts nothing, so none is one."""
        keys = {self._key(word) for word in without_links(words)}
        shared = {at: len(self.sentences[at].found_by & keys) for at in self.pool(keys)}
        best = sorted(shared, key=lambda at: (-shared[at], len(self.sentences[at].words), at))[:_CANDIDATES]
        return [one for at in best if shared[at] > 1 and not (one := self.sentences[at]).text.endswith("?")]

    def _key(self, word: ClaimWord) -> object:
        """A value is found in any spelling."""
        is_held = word.value and word.role is Role.NUMBER and word.value.meaning in self._holders
        return word.value.meaning if word.value and is_held else word.key


@lru_cache(maxsize=4096)
def _cut(source: SourceText) -> tuple[SourceSentence, ...]:
    spans = list(sentences_of(source.text))
    texts = [source.text[start:end] for start, end in spans]
    words = [tuple(claim_words(bare(text))) for text in texts]
    heading = frozenset(word.key for word in claim_words(source.heading))
    whole = heading.union(word.key for own in words for word in own)
    breaks = [source.text.count("\n", spans[at - 1][1], start) if at else 1 for at, (start, _) in enumerate(spans)]
    sentences, opening, lead_in, is_denied = list[SourceSentence](), "", "", False
    for at, (text, section) in enumerate(zip(texts, _sections(source, texts, breaks), strict=True)):
        is_an_item = not bare(text)[:1].strip() or text.startswith("|")
        if at and (
            section != sentences[-1].section or (breaks[at] > 1 and texts[at - 1] != opening and not is_an_item)
        ):
            opening, lead_in, is_denied = "", "", False
        near = heading.union(word.key for word in words[at - 1]) if at and _PRONOUN.search(text) else heading
        following = "".join(texts[at + 1 : at + 2])
        by_section = is_denied or any(disowns_what_follows(one, is_heading=True) for one in section)
        exception = following if following and breaks[at + 1] < 2 and is_an_exception(following, text) else ""
        values = (word.value.meaning for word in words[at] if word.value)
        found_by = frozenset((*(word.key for word in without_links(words[at])), *values))
        read = plain_words(bare(text)), words[at], found_by, content_keys(bare(text)), near, whole
        scope = opening, lead_in, section, exception, is_disowned(text, following, by_section=by_section)
        sentences.append(SourceSentence(source, text, *read, *scope))
        if disowns_what_follows(text, is_heading=text.endswith(":")):
            opening, is_denied = text, True
        elif text.endswith(":") and text.removesuffix(":") != source.heading:
            governs = any(word.role in (Role.NEGATION, Role.MODAL, Role.CONDITION) for word in words[at])
            opening, lead_in, is_denied = text, text if governs else "", False
        elif text.startswith("|") and not opening.startswith("|"):
            opening = text
    return tuple(sentences)


def _sections(source: SourceText, texts: Sequence[str], breaks: Sequence[int]) -> Iterator[HeadingPath]:
    """A heading within a text is a line of its own: marked with "#", bold, or short, unended and after a gap."""
    above: dict[int, str] = {}
    for at, text in enumerate(texts):
        is_a_line = breaks[at] and all(breaks[at + 1 : at + 2]) and at + 1 < len(texts)
        if is_a_line and (found := _HEADING.fullmatch(text)) and (text[0] in "#*" or breaks[at] > 1 or not at):
            level = len(found[1] or "#######")
            above = {depth: one for depth, one in above.items() if depth < level} | {level: text.strip("#*: ")}
        yield (*source.section, *filter(None, above.values()))
