"""What a gate is, and the context that all the gates of one pack share."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from core_runtime.assistant.conversation.mount import Mount
from core_runtime.assistant.conversation.response import ChatResponse
from core_runtime.assistant.knowledge.index import Knowledge
from core_runtime.packs.conflict import Conflict
from core_runtime.packs.families import KNOWLEDGE
from core_runtime.packs.loader import Pack
from core_runtime.ratification.probes import PROBES, Probe, ask, baseline, mounted

Checks = Iterator[str | None]
"""One item for each thing checked: None if it held, else what went wrong."""


class GateContext:
    """A pack under ratification. `together` is all the workspace's knowledge, with its open `conflicts`."""

    def __init__(self, pack: Pack, together: Knowledge | None = None, conflicts: Sequence[Conflict] = ()) -> None:
        self.pack, self.model, self._together = pack, pack.model, together
        self.conflicts = [one for one in conflicts if any(side.pack_id == pack.id for side in one.sides)]

    @property
    def together(self) -> Knowledge:
        assert self._together is not None
        return self._together

    @cached_property
    def dependencies(self) -> list[Pack]:
        """The packs that this one refers to, directly or not."""
        if self.pack.family is not KNOWLEDGE:
            return []
        ids = [self.pack.id]
        for pack_id in ids:
            ids += sorted((self.together.dependencies[pack_id] & self.together.packs.keys()) - set(ids))
        return [self.together.packs[pack_id] for pack_id in sorted(ids[1:])]

    @cached_property
    def mount(self) -> Mount:
        """A knowledge pack is mounted with only what it refers to, so that an unrelated pack cannot move its report."""
        if self.pack.family is not KNOWLEDGE:
            return mounted(self.pack)
        packs = sorted([self.pack, *self.dependencies], key=lambda pack: pack.id)
        return baseline().knowing(self.together if len(packs) == len(self.together.packs) else Knowledge(packs))

    @cached_property
    def answers(self) -> Sequence[tuple[Probe, ChatResponse, ChatResponse]]:
        """Each probe, with its answer under the pack and under the library's null pack."""
        return [(one, ask(self.mount, one.prompt, one.setup), ask(baseline(), one.prompt, one.setup)) for one in PROBES]


@dataclass(frozen=True, slots=True)
class Gate:
    """`stops` marks a gate that must pass before the pack can be mounted for the later ones.

    A `joint` gate reads all the workspace's knowledge. Any other reads only the pack and those that it refers to.
    For a team's own gate, `plugin_source` is the digest of the plug-in files.
    """

    name: str
    description: str
    check: Callable[[GateContext], Checks]
    stops: bool = False
    joint: bool = False
    plugin_source: str | None = None


def gate_from(check: Callable[[GateContext], Checks], *, stops: bool = False, joint: bool = False) -> Gate:
    """A gate that is named and described by its function."""
    return Gate(check.__name__, " ".join((check.__doc__ or "").split()), check, stops, joint)


def each_of(faults: Sequence[str]) -> Checks:
    """The faults that one check found, or that it held."""
    yield from faults
    if not faults:
        yield None
