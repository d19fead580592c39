"""Records which of a candidate's inputs a piece of work reads, so that its result can be reused while they stand."""

from collections.abc import Callable, Hashable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, TypeVar, cast

from core_runtime.packs.families import FAMILIES, Family
from core_runtime.packs.loader import Pack
from core_runtime.packs.pack_set import PackSet

T = TypeVar("T")
_tracked: ContextVar[set[str] | None] = ContextVar("tracked", default=None)


def note_read(name: str) -> None:
    """Count an input as read by the block that this thread is tracking, if there is one."""
    if (reads := _tracked.get()) is not None:
        reads.add(name)


def pack_input(family: Family, pack_id: str) -> str:
    return f"{family.name}/{pack_id}"


def listing_input(family: Family) -> str:
    return f"the list of {family.name} packs"


class InputTracker:
    """An input is known by a name that reads well in "ran because ... changed"."""

    def __init__(self) -> None:
        self._reads: set[str] = set()
        self._shared: dict[Hashable, tuple[Any, set[str]]] = {}
        self._lane = ""

    def read(self, names: Iterable[str]) -> None:
        self._reads.update(names)

    @contextmanager
    def tracking(self) -> Iterator[set[str]]:
        """Yield the names of the inputs that the block reads."""
        outer, self._reads = self._reads, set()
        token = _tracked.set(self._reads)
        try:
            yield self._reads
        finally:
            _tracked.reset(token)
            outer |= self._reads
            self._reads = outer

    def shared(self, lane: str, key: Hashable, make: Callable[[], T]) -> T:
        """A value that several shards of a lane need, made once and kept until another lane asks for one.

        Every shard that uses it counts as having read the inputs that it was made from.
        """
        if lane != self._lane or key not in self._shared:
            self.share(lane, key, make)
        self.read(self._shared[key][1])
        return cast(T, self._shared[key][0])

    def share(self, lane: str, key: Hashable, make: Callable[[], T]) -> T:
        """Make a value in any case, and keep it for the shards that ask for it as `shared`."""
        if lane != self._lane:
            self._lane, self._shared = lane, {}
        with self.tracking() as reads:
            self._shared[key] = (value := make()), reads
        return value


class TrackedPacks(PackSet):
    """The same packs, which tell a tracker whenever one of them, or the list of a family, is read."""

    def __init__(self, packs: PackSet, tracker: InputTracker) -> None:
        super().__init__(packs, packs.where)
        self._tracker = tracker

    def __iter__(self) -> Iterator[Pack]:
        return (pack for family in FAMILIES.values() for pack in self.of(family))

    def ids(self, family: Family) -> list[str]:
        self._tracker.read([listing_input(family)])
        return super().ids(family)

    def has(self, family: Family, pack_id: str) -> bool:
        return pack_id in self.ids(family)

    def of(self, family: Family) -> list[Pack]:
        self._tracker.read([pack_input(family, pack_id) for pack_id in self.ids(family)])
        return super().of(family)

    def get(self, family: Family, pack_id: str) -> Pack:
        self._tracker.read([pack_input(family, pack_id)])
        return super().get(family, pack_id)
