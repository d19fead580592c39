"""One order for all of a dictionary's senses that keeps each word's common senses first."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from graphlib import TopologicalSorter

from core_runtime.importing.records import Record


@dataclass(frozen=True, slots=True)
class Ranking:
    """The ids of one word's senses, from the most common. Only the first `attested` were counted in real text."""

    senses: Sequence[str]
    attested: int


def common_first(records: Sequence[Record], rankings: Iterable[Ranking]) -> list[Record]:
    """Sort records to follow each word's ranking. In a conflict, attested ranks win, and then higher ones."""
    before: dict[str, list[str]] = {record.id: [] for record in records}
    for *_, earlier, later in sorted(pair for ranking in rankings for pair in _pairs(ranking)):
        if earlier in before and later in before and not _precedes(later, earlier, before):
            before[later].append(earlier)
    places = {sense: place for place, sense in enumerate(TopologicalSorter(before).static_order())}
    return sorted(records, key=lambda record: places[record.id])


def _pairs(ranking: Ranking) -> Iterator[tuple[bool, int, int, str, str]]:
    """Ordering constraints that put each sense after the first sense and after the one before it.

    Each is three sort keys, which put the strongest constraints first, and then the earlier and the later id.
    """
    for at, later in enumerate(ranking.senses[1:], start=1):
        for rank in {0, at - 1}:
            yield rank >= ranking.attested, rank, -ranking.attested, ranking.senses[rank], later


def _precedes(one: str, other: str, before: Mapping[str, Sequence[str]]) -> bool:
    pending, seen = [other], {other}
    while pending and one not in seen:
        found = [sense for sense in before[pending.pop()] if sense not in seen]
        seen.update(found)
        pending += found
    return one in seen
