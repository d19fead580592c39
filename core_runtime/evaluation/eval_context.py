"""What a lane runs against: one candidate's packs, cases and policy, and the runtime that answers from them."""

from collections.abc import Iterator, Mapping, Sequence
from copy import copy
from dataclasses import replace
from functools import cache, cached_property
from pathlib import Path
from typing import Any, Literal

from core_runtime.assistant.conversation.mount import Mount, RuntimeConfig
from core_runtime.assistant.conversation.response import ChatResponse
from core_runtime.assistant.knowledge.index import Knowledge
from core_runtime.assistant.knowledge.rows import BUILT_IN
from core_runtime.evaluation.case import Case
from core_runtime.evaluation.gloss_inputs import glosses, outline, outline_input, trace_glosses, whole_input
from core_runtime.evaluation.input_tracker import InputTracker, TrackedPacks, listing_input, pack_input
from core_runtime.evaluation.outcomes import Outcome
from core_runtime.evaluation.scorers import BUILT_IN_SCORERS, Scorer, score
from core_runtime.packs.canonical import sha256
from core_runtime.packs.families import AXES, FAMILIES, KNOWLEDGE, SAFETY
from core_runtime.packs.pack_set import PackSet
from core_runtime.targets.builtin import BuiltinTarget
from core_runtime.targets.target import Answer
from core_runtime.workspace.settings import Settings

Scope = Literal["smoke", "full", "nightly"]
_NULL_PACKS: dict[str, Any] = {key: family.null_pack for key, family in AXES.items()}
NULL_AXES = RuntimeConfig(**_NULL_PACKS)
_SCOPE, _SEED, _DEFAULTS = "the scope", "the seed", "[mount] in core.toml"
_HAND_OFF = "[refusals] in core.toml"
_ANCHORS, _WORDINGS = "the lenses' first anchors", "the relations' wordings"


class EvalContext:
    """A check reaches the candidate only through this class, whose `tracker` notes each input that is given out."""

    def __init__(
        self,
        packs: PackSet,
        settings: Settings,
        cases: Mapping[str, Sequence[Case]],
        folder: Path,
        scope: Scope = "full",
        seed: int = 0,
        *,
        scorers: Mapping[str, Scorer] = BUILT_IN_SCORERS,
    ) -> None:
        self.settings, self.cases, self.folder, self.scorers = settings, cases, folder, scorers
        self.tracker = InputTracker()
        self.packs: PackSet = TrackedPacks(packs, self.tracker)
        self._packs, self._scope, self._seed = packs, scope, seed
        self._builtin = BuiltinTarget(packs, settings)
        self._mounts: dict[tuple[RuntimeConfig, bool], tuple[Mount, frozenset[str]]] = {}
        self._traced = cache(trace_glosses)
        self.mount(RuntimeConfig())
        self.mount(NULL_AXES)

    @cached_property
    def as_full(self) -> "EvalContext":
        """The same candidate, with the scope and seed of an ordinary run."""
        full = copy(self)
        full.tracker, full._scope, full._seed = InputTracker(), "full", 0
        full.packs = TrackedPacks(self._packs, full.tracker)
        vars(full).pop("_inputs", None)
        return full

    @property
    def address(self) -> tuple[Path, Scope, int]:
        """What another process needs to make the same context. Reading it is not traced."""
        return self.folder, self._scope, self._seed

    @property
    def scope(self) -> Scope:
        self.tracker.read([_SCOPE])
        return self._scope

    @property
    def seed(self) -> int:
        self.tracker.read([_SEED])
        return self._seed

    @property
    def knowledge(self) -> Knowledge:
        return self.mount(NULL_AXES).knowledge

    @property
    def all_knowledge(self) -> RuntimeConfig:
        """The null axes, with every knowledge pack mounted."""
        return replace(NULL_AXES, knowledge_pack_ids=tuple(self.packs.ids(KNOWLEDGE)))

    @property
    def anchored_lemmas(self) -> list[str]:
        """One term for each lens to engage on."""
        self.tracker.read([_ANCHORS])
        return self._builtin.anchored_lemmas

    @property
    def wordings(self) -> list[str]:
        """How the mounted packs word the relations that they declare."""
        self.tracker.read([_WORDINGS])
        return self._wordings

    def written(self, lane: str) -> Sequence[Case]:
        self.tracker.read([f"cases/{lane}"])
        return self.cases.get(lane, ())

    def ask(self, case: Case) -> Answer:
        self.mount(case.config, case.on_probes)
        return self._builtin.ask(case.query)

    def ask_all(self, cases: Sequence[Case]) -> list[Answer | Exception]:
        for case in cases:
            self.mount(case.config, case.on_probes)
        return self._builtin.ask_all([case.query for case in cases])

    def score(self, case: Case, answer: Answer) -> tuple[Outcome, str]:
        if case.expect.scorers:
            self.tracker.read([f"the scorer {name}" for name, _ in case.expect.scorers])
        return score(case, answer, self.scorers)

    def respond(self, case: Case, **changes: Any) -> ChatResponse:
        """The whole response of CORE's runtime, for a check on its internals. `changes` replace parts of the mount."""
        self.mount(case.config, case.on_probes)
        return self._builtin.respond(case.query, **changes)

    def mount(self, config: RuntimeConfig, on_probes: bool = False) -> Mount:
        if (found := self._mounts.get((config, on_probes))) is None:
            mount = self._builtin.mount(config, on_probes)
            found = self._mounts[config, on_probes] = mount, frozenset(self._inputs_of(mount, config, on_probes))
        self.tracker.read(found[1])
        return found[0]

    def digest_of(self, name: str) -> str:
        """The digest of an input, which is empty if there is no such input."""
        if name in self._inputs or whole_input(name) == name:
            return self._inputs.get(name, "")
        return sha256(ascii(self._glosses[name]).encode()) if name in self._glosses else ""

    @cached_property
    def _glosses(self) -> Mapping[str, str]:
        return {name: gloss for pack in self._packs.of(KNOWLEDGE) for name, gloss in glosses(pack)}

    @cached_property
    def _inputs(self) -> Mapping[str, str]:
        values: dict[str, object] = {_SCOPE: self._scope, _SEED: self._seed, _DEFAULTS: self.settings.mount}
        values |= {
            _ANCHORS: self._builtin.anchored_lemmas,
            _WORDINGS: self._wordings,
            _HAND_OFF: self.settings.refusals,
        }
        values |= {listing_input(family): self._packs.ids(family) for family in FAMILIES.values()}
        values |= {pack_input(one.family, one.id): (one.digest, one.grants) for one in self._packs}
        values |= {outline_input(one.id): outline(one) for one in self._packs.of(KNOWLEDGE)}
        values |= {f"cases/{lane}": list(cases) for lane, cases in self.cases.items()}
        values |= {f"the scorer {name}": scorer.key for name, scorer in self.scorers.items()}
        return {name: sha256(ascii(value).encode()) for name, value in values.items()}

    @cached_property
    def _wordings(self) -> list[str]:
        relations = self._builtin.mount(NULL_AXES, False).knowledge.relations
        return sorted({relation.wording for relation in relations if relation.id not in BUILT_IN})

    def _inputs_of(self, mount: Mount, config: RuntimeConfig, on_probes: bool) -> Iterator[str]:
        yield _HAND_OFF
        yield listing_input(SAFETY)
        yield from (pack_input(SAFETY, pack_id) for pack_id in self._packs.ids(SAFETY))
        for key, family in AXES.items():
            chosen = getattr(config, key)
            yield pack_input(family, chosen or getattr(self.settings.mount, key) or str(family.null_pack))
            yield from () if chosen else (_DEFAULTS,)
        if on_probes:
            yield _ANCHORS
        else:
            yield from self._traced(mount.knowledge)
            yield from (_DEFAULTS, listing_input(KNOWLEDGE)) if config.knowledge_pack_ids is None else ()
