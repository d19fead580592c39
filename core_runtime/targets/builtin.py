"""CORE's own runtime as a target."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

from core_runtime.assistant.conversation.mount import Mount, Mounter, RuntimeConfig
from core_runtime.assistant.conversation.response import ChatResponse
from core_runtime.assistant.expression.precedence import Arm
from core_runtime.assistant.knowledge.index import Knowledge
from core_runtime.errors import raise_if_interrupted
from core_runtime.packs.families import ANCHOR_LENS
from core_runtime.packs.pack_set import PackSet
from core_runtime.ratification.probes import ask, probe_knowledge
from core_runtime.targets.target import Answer, Query
from core_runtime.workspace.settings import Settings


class BuiltinTarget:
    """Answers each query with a real turn in a new conversation. Mounts are made once and kept."""

    def __init__(self, packs: PackSet, settings: Settings) -> None:
        lenses = packs.of(ANCHOR_LENS)
        self.anchored_lemmas = sorted({lens.model.anchors[0].lemma for lens in lenses if lens.model.anchors})
        self._mounter = Mounter.of(packs, settings)
        self._mounts: dict[tuple[RuntimeConfig, bool], Mount] = {}

    def ask(self, query: Query) -> Answer:
        return answer_of(self.respond(query))

    def answers(self, queries: Sequence[Query]) -> list[Answer]:
        found = []
        for query in queries:
            try:
                found.append(self.ask(query))
            except Exception as error:  # noqa: BLE001 - it is this query's result, and the others go on
                raise_if_interrupted(error)
                found.append(Answer("", error=f"{type(error).__name__}: {error}"))
        return found

    def respond(self, query: Query, **changes: Any) -> ChatResponse:
        """The whole response, for checks on the runtime's internals. `changes` replace fields of the mount."""
        mount = self.mount(query.config, query.on_probes)
        return ask(replace(mount, **changes) if changes else mount, query.prompt, query.setup)

    def mount(self, config: RuntimeConfig, on_probes: bool) -> Mount:
        if (mount := self._mounts.get((config, on_probes))) is None:
            mount = self._mounter.mount(config)
            mount = self._mounts[config, on_probes] = mount.knowing(self._probes) if on_probes else mount
        return mount

    @cached_property
    def _probes(self) -> Knowledge:
        return probe_knowledge(self.anchored_lemmas)


def answer_of(response: ChatResponse) -> Answer:
    return Answer(
        text=response.surface,
        verdict=response.verdict and str(response.verdict),
        refused=response.refusal is not None,
        evidence=response.evidence,
        contexts=tuple([row.text for row in response.evidence]),
        refusal_reason=response.refusal_reason and str(response.refusal_reason),
        grounding_source=str(response.grounding_source),
        intent=str(response.intent),
        trace_hash=response.trace_hash,
        raw=response,
        offers=tuple([offer.id for offer in response.offers]),
        matched=response.arm is Arm.MATCH,
    )
