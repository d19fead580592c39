"""The bench on which lanes run: one candidate's packs, cases and policy."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

from core_runtime.conversation.mounting import Mount, Mounter, RuntimeConfig
from core_runtime.conversation.response import ChatResponse
from core_runtime.evaluation.scoring import Case
from core_runtime.knowledge.index import Knowledge
from core_runtime.packs.families import ANCHOR_LENS, AXES
from core_runtime.packs.packset import PackSet
from core_runtime.packs.settings import Settings
from core_runtime.ratification.probes import ask, baseline, probe_knowledge

Scope = Literal["smoke", "full", "nightly"]

_NULL_PACKS: dict[str, Any] = {key: family.null_pack for key, family in AXES.items()}
NULL_AXES = RuntimeConfig(**_NULL_PACKS)


class Bench:
    """Mounts are kept, and every case gets a new conversation and a real turn."""

    def __init__(
        self,
        packs: PackSet,
        settings: Settings,
        cases: Mapping[str, Sequence[Case]],
        folder: Path,
        scope: Scope = "full",
        seed: int = 0,
    ) -> None:
        self.packs, self.settings, self.cases = packs, settings, cases
        self.folder, self.scope, self.seed = folder, scope, seed
        self._mounter = Mounter(packs, settings.mount)
        self._mounts: dict[tuple[RuntimeConfig, bool], Mount] = {}
        self.knowledge: Knowledge = self.mount(RuntimeConfig()).knowledge
        self.mount(NULL_AXES)

    @cached_property
    def anchored_lemmas(self) -> list[str]:
        """One term for each lens to engage on."""
        return sorted({lens.model.anchors[0].lemma for lens in self.packs.of(ANCHOR_LENS) if lens.model.anchors})

    @cached_property
    def _probed(self) -> Mount:
        return baseline().knowing(probe_knowledge(self.anchored_lemmas))

    def mount(self, config: RuntimeConfig, on_probes: bool = False) -> Mount:
        if (mount := self._mounts.get((config, on_probes))) is None:
            mount = self._mounter.mount(config)
            if on_probes:
                mount = replace(mount, knowledge=self._probed.knowledge, reader=self._probed.reader)
            self._mounts[config, on_probes] = mount
        return mount

    def ask(self, case: Case, **changes: Any) -> ChatResponse:
        """The response to a case, under its mount with any `changes` made to it."""
        mount = self.mount(case.config, case.on_probes)
        return ask(replace(mount, **changes) if changes else mount, case.prompt, case.setup)
