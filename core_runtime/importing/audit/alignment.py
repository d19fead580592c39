"""Finds where each text stands in the source, so that a word is matched in its own context and only once."""

from collections import Counter, deque
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import compress, count, groupby, islice, pairwise, takewhile
from typing import NamedTuple

from core_runtime.importing.audit.words import WordRun, is_negation

FREE, SYNTAX, KEPT = -2, -1, 0
"""The owners of a word of the source. Each reason for leaving text out is a further owner, from 1 up."""
_LONG_RUN, _SHORT_RUN = 8, 3
_MOST_CANDIDATES = 8
_MOST_NEARBY = 40


class _Gap(NamedTuple):
    """Words of a text that have no place yet, and the positions in the source that they should follow and precede."""

    words: WordRun
    after: int | None = None
    before: int | None = None


class Alignment:
    """The source as one run of words. `owners` says of each what became of it, and `starts` where each piece starts."""

    def __init__(self, pieces: Sequence[tuple[WordRun, int]]) -> None:
        self.words: list[str] = []
        self.owners: list[int] = []
        self.starts: list[int] = []
        self._pieces: dict[WordRun, list[int]] = {}
        self._runs: dict[WordRun, deque[int]] = {}
        self._remainders: dict[WordRun, list[list[int]]] = {}
        self._repeats: list[WordRun] = []
        self._syntax = Counter(word for words, owner in pieces if owner == SYNTAX for word in words)
        self._displaced: list[tuple[int, int]] = []
        for words, owner in pieces:
            self.starts.append(len(self.words))
            self.words += words
            self.owners += [owner] * len(words)
        for start, (words, _) in zip(reversed(self.starts), reversed(pieces), strict=True):
            self._pieces.setdefault(words, []).append(start)

    def place(self, texts: Sequence[tuple[WordRun, int]]) -> Iterator[tuple[int, WordRun]]:
        """Give each text's words in the source to its owner. Yields the index and words of what has no place there.

        The pack's long texts go first and then the rest by length, because a longer text's place is the more certain.
        """
        pending = [at for at, text in enumerate(texts) if len(text[0]) < _LONG_RUN or not self.take_piece(*text)]
        pending.sort(key=lambda at: (texts[at][1] != KEPT or len(texts[at][0]) < _LONG_RUN, -len(texts[at][0])))
        self._index({texts[at][0] for at in pending})
        unplaced: list[tuple[int, WordRun]] = []
        for at in pending:
            words, owner = texts[at]
            if not words or self.take_piece(words, owner):
                continue
            gaps = [_Gap(words)]
            longest = min(len(words), _LONG_RUN)
            # A pack may repeat the source, as terms that share a definition do. Left-out text may be syntax.
            for size, may_repeat in ((longest, False), (longest, True), (_SHORT_RUN, owner == KEPT)):
                gaps = [rest for gap in gaps for rest in self._take_runs(gap, size, owner, may_repeat)]
                gaps = [rest for gap in gaps for rest in self._take_nearby(gap, owner)]
            unplaced += [(at, gap.words) for gap in gaps]
        self._note_remainders()
        # Stray words have no context, so they go last: they might take a short line from the text that it belongs to.
        for at, words in sorted(unplaced, key=lambda one: texts[one[0]][1] != KEPT):
            yield from ((at, rest) for rest in self._take_labels(words, texts[at][1]))
        # Where left-out text ends or starts as its neighbour does, the pack may have taken its copy of a word.
        for place, owner in self._displaced:
            near = range(max(place - _MOST_NEARBY, 0), min(place + _MOST_NEARBY, len(self.words)))
            for at in [at for at in near if (self.owners[at], self.words[at]) == (FREE, self.words[place])][:1]:
                self.owners[at] = owner
        # Two texts can take one place where the other's own is broken, as by the end of a page. Its lines are left.
        for words in self._repeats:
            for size in range(min(len(words), 2 * _LONG_RUN), 1, -1):
                for run in filter(self.has_piece, _runs_of(words, size)):
                    self.take_piece(run, KEPT)
            self.take_piece(words[-1:], KEPT)

    def _note_remainders(self) -> None:
        """What is left of a short line, once a struck or hidden word within it is left out, stands as a piece."""
        for start, end in pairwise((*self.starts, len(self.words))):
            if FREE in (owners := self.owners[start:end]) and max(owners) > KEPT:
                free = [at for at in range(start, end) if self.owners[at] == FREE]
                self._remainders.setdefault(tuple(self.words[at] for at in free), []).append(free)

    def has_piece(self, words: WordRun) -> bool:
        return words in self._pieces

    def take_piece(self, words: WordRun, owner: int) -> bool:
        """Take a whole piece with just these words, if one is free."""
        starts = self._pieces.get(words) if words else None
        while starts:
            start = starts.pop()
            if self._is_free(start, len(words)):
                self._take(start, len(words), owner)
                return True
        places = remainders.pop() if (remainders := self._remainders.get(words)) else []
        for at in places:
            self._take(at, 1, owner)
        return bool(places)

    def _is_free(self, start: int, size: int) -> bool:
        return FREE in self.owners[start : start + size]

    def _take(self, start: int, size: int, owner: int) -> None:
        if owner > KEPT and self._is_free(start, size):
            self._displaced += [(at, owner) for at in range(start, start + size) if self.owners[at] == KEPT]
        self.owners[start : start + size] = [owner if old == FREE else old for old in self.owners[start : start + size]]

    def _index(self, texts: set[WordRun]) -> None:
        """Note where the source has each run of words that will be looked for."""
        wanted: set[WordRun] = set()
        for words in texts:
            for size in {min(len(words), _LONG_RUN), _SHORT_RUN} - {0}:
                wanted.update(_runs_of(words, size))
        # Runs are found by their first few words, so that a few passes over the source do for every length.
        sizes: dict[WordRun, set[int]] = {}
        for run in wanted:
            sizes.setdefault(run[:_SHORT_RUN], set()).add(len(run))
        for length in set(map(len, sizes)):
            for at in compress(count(), map(sizes.__contains__, _runs_of(self.words, length))):
                ahead = tuple(self.words[at : at + _LONG_RUN])
                for size in sizes[ahead[:length]]:
                    if size <= len(ahead) and ahead[:size] in wanted:
                        self._runs.setdefault(ahead[:size], deque()).append(at)

    def _take_runs(self, gap: _Gap, size: int, owner: int, may_repeat: bool) -> Iterator[_Gap]:
        """Take the runs of at least `size` words that the source has anywhere."""
        words, after, done, at = gap.words, gap.after, 0, 0
        while at + size <= len(words):
            starts = self._runs.get(words[at : at + size])
            while starts and len(starts) > 1 and not self._is_free(starts[0], size):
                starts.popleft()
            if not starts or not (may_repeat or self._is_free(starts[0], size)):
                at += 1
                continue
            lengths = {start: self._agreeing(words, at, start) for start in islice(starts, _MOST_CANDIDATES)}
            start = max(lengths, key=lambda one: (self.owners[one : one + lengths[one]].count(FREE), one == after))
            if KEPT in self.owners[start : start + lengths[start]] and len(words) > size:
                self._repeats += self._kept_runs(start, lengths[start])
            self._take(start, lengths[start], owner)
            if owner != KEPT:
                self._take_twins(start, start + lengths[start], owner)
            if at > done:
                yield _Gap(words[done:at], after, start)
            after = start + lengths[start]
            done = at = at + lengths[start]
        if done < len(words):
            yield _Gap(words[done:], after, gap.before)

    def _take_twins(self, start: int, end: int, owner: int) -> None:
        """Where left-out text ends as the text before it does, or starts as the next, the pack may have either copy."""
        size = self.owners[start:end].count(KEPT)
        for copy, twin in ((end - size, start - size), (start, end)) if size else ():
            if twin >= 0 and self.words[twin : twin + size] == self.words[copy : copy + size]:
                self._take(twin, size, owner)

    def _kept_runs(self, start: int, size: int) -> Iterator[WordRun]:
        for owner, run in groupby(range(start, start + size), self.owners.__getitem__):
            if owner == KEPT:
                yield tuple(self.words[at] for at in run)

    def _agreeing(self, words: WordRun, at: int, start: int) -> int:
        most = min(len(words) - at, len(self.words) - start)
        return next((n for n in range(most) if words[at + n] != self.words[start + n]), most)

    def _take_nearby(self, gap: _Gap, owner: int) -> Iterator[_Gap]:
        """Take the gap's words from those that are still free beside its neighbours."""
        if len(gap.words) > _MOST_NEARBY:
            yield gap
            return
        reach = len(gap.words) + _MOST_NEARBY  # Far enough to pass a page's footer and the next one's header.
        ahead = [] if gap.after is None else self._untaken(range(gap.after, min(gap.after + reach, len(self.words))))
        behind = [] if gap.before is None else self._untaken(range(gap.before - 1, max(gap.before - reach, 0) - 1, -1))
        near = list(dict.fromkeys([*ahead, *reversed(behind)]))
        beside = [self.words[at] for at in near]
        if self.has_piece(gap.words) and 0 < len(set(gap.words) & set(beside)) < len(set(gap.words)):
            yield gap  # It is a line from further off, which a chance "the" would break up.
            return
        matcher = SequenceMatcher(None, gap.words, beside, autojunk=False)
        for change, start, end, first, last in matcher.get_opcodes():
            words, places = gap.words[start:end], near[first:last]
            for at in places if change == "equal" else (joined := self._spelling(words, places)):
                self._take(at, 1, owner)
            if words and change != "equal" and not joined:
                yield _Gap(words)

    def _untaken(self, positions: range) -> list[int]:
        """The free positions, as far as the first that the pack has."""
        return [at for at in takewhile(lambda at: self.owners[at] != KEPT, positions) if self.owners[at] == FREE]

    def _spelling(self, words: WordRun, places: list[int]) -> list[int]:
        """The first or last of the places that spell the same letters, as a word broken by a hyphen or a tag does."""
        letters = "".join(words)
        for size in range(1, len(places) + 1) if letters.isalpha() else ():
            for some in (places[:size], places[-size:]):
                if "".join(self.words[at] for at in some) == letters:
                    return some
        return []

    def _take_labels(self, words: WordRun, owner: int) -> Iterator[WordRun]:
        """Take the whole pieces among the words, such as a header repeated in each row, and yield the other words."""
        done = at = 0
        while at < len(words):
            for end in range(min(len(words), at + _LONG_RUN), at, -1):
                label = words[at:end]
                if self.take_piece(label, owner) or self._is_label(label):
                    yield from [words[done:at]] if at > done else []
                    done = at = end
                    break
            else:
                at += 1
        if done < len(words):
            yield words[done:]

    def _is_label(self, words: WordRun) -> bool:
        """Whether the words are a piece, or one word of syntax. A number or a negation is good for only one use."""
        if len(words) > 1:
            return words in self._pieces
        if words[0].isdigit() or is_negation(words[0]):
            self._syntax[words[0]] -= 1
            return self._syntax[words[0]] >= 0
        return words in self._pieces or words[0] in self._syntax


def _runs_of(words: Sequence[str], size: int) -> Iterator[WordRun]:
    return zip(*(islice(words, skip, None) for skip in range(size)), strict=False)
