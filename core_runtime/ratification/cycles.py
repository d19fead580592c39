"""Finds the cycles in a hierarchy."""

from collections.abc import Hashable, Iterable, Iterator
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise
from typing import TypeVar

_MOST_CYCLES = 20
_Member = TypeVar("_Member", bound=Hashable)
_Edge = TypeVar("_Edge")


def cycles(links: Iterable[tuple[_Member, _Member, _Edge]]) -> Iterator[list[_Edge]]:
    """Given each child, its parent and the row that links them, the rows of up to 20 cycles, from child to parent."""
    parents: dict[_Member, dict[_Member, _Edge]] = {}
    for child, parent, row in links:
        parents.setdefault(child, {})[parent] = row
    for _ in range(_MOST_CYCLES):
        try:
            TopologicalSorter(parents).prepare()
        except CycleError as error:
            members = error.args[1][::-1]
            yield [parents[child][parent] for child, parent in pairwise(members)]
            del parents[members[0]][members[1]]
        else:
            return
