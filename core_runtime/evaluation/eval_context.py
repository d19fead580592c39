"""The bench on which lanes run: one candidate's packs, cases and policy, and a trace of which of them are read."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, TypeVar, cast

from core_runtime.assistant.conversation.mount import Mount, Mounter, RuntimeConfig
from core_runtime.assistant.conversation.response import ChatResponse
from core_runtime.assistant.knowledge.index import Knowledge
from core_runtime.assistant.knowledge.rows import BUILT_IN
from core_runtime.evaluation.case import Case
from core_runtime.packs.canonical import sha256
from core_runtime.packs.families import ANCHOR_LENS, AXES, FAMILIES, KNOWLEDGE, SAFETY, Family
from core_runtime.packs.loader import Pack
from core_runtime.packs.pack_set import PackSet
from core_runtime.ratification.probes import ask, baseline, probe_knowledge
from core_runtime.workspace.settings import Settings

T = TypeVar("T")
Scope = Literal["smoke", "full", "nightly"]

_NULL_PACKS: dict[str, Any] = {key: family.null_pack for key, family in AXES.items()}
NULL_AXES = RuntimeConfig(**_NULL_PACKS)

_SCOPE, _SEED, _DEFAULTS = "the scope", "the seed", "[mount] in core.toml"
_ANCHORS, _WORDINGS = "the lenses' first anchors", "the relations' wordings"


def _listing(family: Family) -> str:
    return f"the list of {family.name} packs"


def _written(lane: str) -> str:
    return f"cases/{lane}"


class _TracedPacks(PackSet):
    def __init__(self, packs: PackSet, read: Callable[[Iterable[str]], None]) -> None:
        super().__init__(packs, packs.where)
        self._read = read

    def __iter__(self) -> Iterator[Pack]:
        return (pack for family in FAMILIES.values() for pack in self.of(family))

    def ids(self, family: Family) -> list[str]:
        self._read([_listing(family)])
        return super().ids(family)

    def has(self, family: Family, pack_id: str) -> bool:
        return pack_id in self.ids(family)

    def of(self, family: Family) -> list[Pack]:
        self._read(f"{family.name}/{pack_id}" for pack_id in self.ids(family))
        return super().of(family)

    def get(self, family: Family, pack_id: str) -> Pack:
        self._read([f"{family.name}/{pack_id}"])
        return super().get(family, pack_id)


class EvalContext:
    """Mounts are kept, and every case gets a new conversation and a real turn.

    A check reaches the candidate only through `packs`, `mount`, `written` and the properties here. Each notes the
    inputs that it gives out, so that `tracing` can say what a result depends on.
    """

    def __init__(
        self,
        packs: PackSet,
        settings: Settings,
        cases: Mapping[str, Sequence[Case]],
        folder: Path,
        scope: Scope = "full",
        seed: int = 0,
    ) -> None:
        self.settings, self.cases, self.folder = settings, cases, folder
        self._packs, self._scope, self._seed = packs, scope, seed
        self._reads: set[str] = set()
        self.packs: PackSet = _TracedPacks(packs, lambda names: self._reads.update(names))
        self._mounter = Mounter(packs, settings.mount)
        self._mounts: dict[tuple[RuntimeConfig, bool], tuple[Mount, frozenset[str]]] = {}
        self._made: dict[Hashable, tuple[Any, set[str]]] = {}
        self._lane = ""
        self.mount(RuntimeConfig())
        self.mount(NULL_AXES)

    @cached_property
    def as_full(self) -> "EvalContext":
        """The same candidate, as an ordinary run has it."""
        return EvalContext(self._packs, self.settings, self.cases, self.folder)

    @property
    def scope(self) -> Scope:
        self._reads.add(_SCOPE)
        return self._scope

    @property
    def seed(self) -> int:
        self._reads.add(_SEED)
        return self._seed

    @property
    def knowledge(self) -> Knowledge:
        return self.mount(NULL_AXES).knowledge

    @property
    def anchored_lemmas(self) -> list[str]:
        """One term for each lens to engage on."""
        self._reads.add(_ANCHORS)
        return self._anchored_lemmas

    @property
    def wordings(self) -> list[str]:
        """How the mounted packs word the relations that they declare."""
        self._reads.add(_WORDINGS)
        return self._wordings

    def written(self, lane: str) -> Sequence[Case]:
        self._reads.add(_written(lane))
        return self.cases.get(lane, ())

    def mount(self, config: RuntimeConfig, on_probes: bool = False) -> Mount:
        if (found := self._mounts.get((config, on_probes))) is None:
            found = self._mounts[config, on_probes] = self._mounted(config, on_probes)
        self._reads |= found[1]
        return found[0]

    def ask(self, case: Case, **changes: Any) -> ChatResponse:
        """The response to a case, under its mount with any `changes` made to it."""
        mount = self.mount(case.config, case.on_probes)
        return ask(replace(mount, **changes) if changes else mount, case.prompt, case.setup)

    def once(self, lane: str, key: Hashable, make: Callable[[], T]) -> T:
        """What several parts of a lane need. It is kept until another lane asks, and each use reads what it read."""
        if lane != self._lane:
            self._lane, self._made = lane, {}
        if key not in self._made:
            with self.tracing() as reads:
                self._made[key] = make(), reads
        self._reads |= self._made[key][1]
        return cast(T, self._made[key][0])

    @contextmanager
    def tracing(self) -> Iterator[set[str]]:
        """Yield the names of the inputs that the block reads."""
        outer, self._reads = self._reads, set()
        try:
            yield self._reads
        finally:
            outer |= self._reads
            self._reads = outer

    @cached_property
    def inputs(self) -> Mapping[str, str]:
        """A digest of each input, by name."""
        values: dict[str, object] = {_SCOPE: self._scope, _SEED: self._seed, _DEFAULTS: self.settings.mount}
        values |= {_ANCHORS: self._anchored_lemmas, _WORDINGS: self._wordings}
        values |= {_listing(family): self._packs.ids(family) for family in FAMILIES.values()}
        values |= {
            f"{pack.family.name}/{pack.id}": (pack.digest, sorted(pack.licensed_relations)) for pack in self._packs
        }
        values |= {_written(lane): list(cases) for lane, cases in self.cases.items()}
        return {name: sha256(ascii(value).encode()) for name, value in values.items()}

    @cached_property
    def _anchored_lemmas(self) -> list[str]:
        return sorted({lens.model.anchors[0].lemma for lens in self._packs.of(ANCHOR_LENS) if lens.model.anchors})

    @cached_property
    def _wordings(self) -> list[str]:
        relations = self._mounts[NULL_AXES, False][0].knowledge.relations
        return sorted({relation.wording for relation in relations if relation.id not in BUILT_IN})

    @cached_property
    def _probed(self) -> Mount:
        return baseline().knowing(probe_knowledge(self._anchored_lemmas))

    def _mounted(self, config: RuntimeConfig, on_probes: bool) -> tuple[Mount, frozenset[str]]:
        mount = self._mounter.mount(config)
        reads = {_listing(SAFETY), *(f"{SAFETY.name}/{pack_id}" for pack_id in self._packs.ids(SAFETY))}
        for key, family in AXES.items():
            chosen = getattr(config, key)
            reads.add(f"{family.name}/{chosen or getattr(self.settings.mount, key) or family.null_pack}")
            reads |= set() if chosen else {_DEFAULTS}
        if on_probes:
            mount = replace(mount, knowledge=self._probed.knowledge, reader=self._probed.reader)
            return mount, frozenset((*reads, _ANCHORS))
        reads |= {f"{KNOWLEDGE.name}/{pack_id}" for pack_id in mount.knowledge.packs}
        return mount, frozenset(
            reads | ({_DEFAULTS, _listing(KNOWLEDGE)} if config.knowledge_pack_ids is None else set())
        )
