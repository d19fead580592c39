"""What a lane runs against: one candidate's packs, cases and policy, and the runtime that answers from them."""

from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from copy import copy
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

from core_runtime.assistant.conversation.mount import Mount, RuntimeConfig
from core_runtime.assistant.conversation.response import ChatResponse
from core_runtime.assistant.knowledge.index import Knowledge
from core_runtime.assistant.knowledge.rows import BUILT_IN
from core_runtime.evaluation.case import Case
from core_runtime.evaluation.scorers import BUILT_IN_SCORERS, Scorer
from core_runtime.packs.canonical import sha256
from core_runtime.packs.families import AXES, FAMILIES, KNOWLEDGE, SAFETY, Family
from core_runtime.packs.pack_set import PackSet
from core_runtime.release_format.release import Release
from core_runtime.targets.builtin import BuiltinTarget, answer_of
from core_runtime.targets.target import Answer
from core_runtime.workspace.settings import Settings

Scope = Literal["smoke", "full", "nightly"]
_NULL_PACKS: dict[str, Any] = {key: family.null_pack for key, family in AXES.items()}
NULL_AXES = RuntimeConfig(**_NULL_PACKS)
_DEFAULTS, _HAND_OFF, _ANCHORS = "[mount] in core.toml", "[refusals] in core.toml", "the lenses' first anchors"
WORDINGS = "the relations' wordings"

Need = Family | str
"""Every pack of a family, or one input by its name. A name reads well in "ran because ... changed"."""
EVERYTHING: tuple[Need, ...] = (*FAMILIES.values(), WORDINGS)


def pack_input(family: Family, pack_id: str | None) -> str:
    return f"{family.name}/{pack_id}"


_ALWAYS = (_HAND_OFF, _ANCHORS, *(pack_input(family, family.null_pack) for family in AXES.values()))


class UndeclaredInputError(LookupError):
    """A shard asked for an input that is not among its `needs`."""


class EvalContext:
    """A check reaches the candidate only through this class. A shard is given one that is `holding` only its inputs."""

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
        self.packs, self.settings, self.cases, self.folder, self.scorers = packs, settings, cases, folder, scorers
        self.scope, self.seed = scope, seed
        self._part_of: EvalContext | None = None
        self._held = frozenset[str]()
        self._builtin = BuiltinTarget(packs, settings)
        self._mounts: dict[tuple[RuntimeConfig, bool], Mount] = {}
        self._shared: dict[Hashable, dict[Hashable, Any]] = {}
        self.mount(RuntimeConfig())
        self.mount(NULL_AXES)

    @classmethod
    def of(
        cls,
        release: Release,
        scope: Scope,
        seed: int = 0,
        cases: Mapping[str, Sequence[Case]] | None = None,
        scorers: Mapping[str, Scorer] = BUILT_IN_SCORERS,
    ) -> "EvalContext":
        return cls(release.packs, release.settings, cases or {}, release.folder, scope, seed, scorers=scorers)

    @cached_property
    def as_full(self) -> "EvalContext":
        """The same candidate, with the scope and seed of an ordinary run."""
        full = copy(self)
        full.scope, full.seed = "full", 0
        return full

    def holding(self, needs: Iterable[Need]) -> "EvalContext":
        """This context with only the inputs that `digests` covers. The rest are absent, and cannot be mounted."""
        part, held = copy(self), self._names(needs)
        part._part_of, part._held, part._mounts = self._whole, held, {}
        part.packs = PackSet((one for one in self.packs if pack_input(one.family, one.id) in held), self.packs.where)
        part.cases = {lane: cases for lane, cases in self.cases.items() if f"cases/{lane}" in held}
        part.settings = Settings(refusals=self.settings.refusals)
        return part

    def digests(self, needs: Iterable[Need]) -> dict[str, str]:
        """The digest of each input that is needed. It is empty if the candidate has no such input."""
        found = {name: self._whole._digests.get(name, "") for name in sorted(self._names(needs))}
        return found | {"the scope": self.scope, "the seed": str(self.seed)}

    def mount_inputs(self, config: RuntimeConfig, on_probes: bool) -> Iterator[Need]:
        """What a turn under this mount needs, besides what every shard is given."""
        defaults = self._whole.settings.mount
        for key, family in AXES.items():
            yield pack_input(family, (chosen := getattr(config, key)) or getattr(defaults, key) or family.null_pack)
            yield from () if chosen else (_DEFAULTS,)
        if on_probes:
            return
        if (ids := config.knowledge_pack_ids) is None:
            yield _DEFAULTS
            ids = defaults.knowledge_pack_ids
        yield from (KNOWLEDGE,) if ids is None else (pack_input(KNOWLEDGE, pack_id) for pack_id in ids)

    def written_inputs(self, lane: str) -> Iterator[Need]:
        """What a lane's written cases need: their files and their mounts."""
        yield f"cases/{lane}"
        for mount in {(case.config, case.on_probes) for case in self.cases[lane]}:
            yield from self.mount_inputs(*mount)

    def shared_in(self, lane: str) -> dict[Hashable, Any]:
        """Where a lane's shards keep what several of them would make alike. It lasts until another lane asks."""
        if (key := (lane, self.scope, self.seed)) not in self._shared:
            self._shared.clear()
        return self._shared.setdefault(key, {})

    @property
    def knowledge(self) -> Knowledge:
        return self.mount(NULL_AXES).knowledge

    @property
    def all_knowledge(self) -> RuntimeConfig:
        """The null axes, with every knowledge pack mounted."""
        self._require([KNOWLEDGE])
        return replace(NULL_AXES, knowledge_pack_ids=tuple(self.packs.ids(KNOWLEDGE)))

    @property
    def anchored_lemmas(self) -> list[str]:
        """One term for each lens to engage on."""
        return self._builtin.anchored_lemmas

    @property
    def wordings(self) -> list[str]:
        """How the mounted packs word the relations that they declare."""
        self._require([WORDINGS])
        return sorted({one.wording for one in self._whole.knowledge.relations if one.id not in BUILT_IN})

    def ask(self, case: Case) -> Answer:
        return answer_of(self.respond(case))

    def answers(self, cases: Sequence[Case]) -> list[Answer]:
        """Like `ask` for each, but an error of the runtime is that case's answer."""
        for case in cases:
            self.mount(case.config, case.on_probes)
        return self._builtin.answers([case.query for case in cases])

    def respond(self, case: Case, **changes: Any) -> ChatResponse:
        """The whole response of CORE's runtime, for a check on its internals. `changes` replace parts of the mount."""
        self.mount(case.config, case.on_probes)
        return self._builtin.respond(case.query, **changes)

    def mount(self, config: RuntimeConfig, on_probes: bool = False) -> Mount:
        if (mount := self._mounts.get((config, on_probes))) is None:
            self._require(self.mount_inputs(config, on_probes))
            mount = self._mounts[config, on_probes] = self._builtin.mount(config, on_probes)
        return mount

    @property
    def _whole(self) -> "EvalContext":
        return self._part_of or self

    def _require(self, needs: Iterable[Need]) -> None:
        if self._part_of and (missing := self._names(needs) - self._held):
            raise UndeclaredInputError(f"{', '.join(sorted(missing))} must be among the `needs` of this check")

    def _names(self, needs: Iterable[Need]) -> frozenset[str]:
        """Every shard is given the safety packs, the null packs, the hand-off and the terms that the probes hold."""
        names = set(_ALWAYS)
        for need in (SAFETY, *needs):
            if isinstance(need, str):
                names.add(need)
            else:
                names.update(pack_input(need, pack_id) for pack_id in self._whole.packs.ids(need))
                names.update([_DEFAULTS] if need is KNOWLEDGE else ())
        return frozenset(names)

    @cached_property
    def _digests(self) -> Mapping[str, str]:
        values: dict[str, object] = {_DEFAULTS: self.settings.mount, _HAND_OFF: self.settings.refusals}
        values |= {_ANCHORS: self.anchored_lemmas, WORDINGS: self.wordings}
        values |= {pack_input(one.family, one.id): (one.digest, one.grants) for one in self.packs}
        values |= {f"cases/{lane}": list(cases) for lane, cases in self.cases.items()}
        return {name: sha256(ascii(value).encode()) for name, value in values.items()}
