"""The questions that one side contributes to a comparison, with its gold for them."""

from collections.abc import Iterator, Sequence, Set
from dataclasses import replace
from typing import Any, TypeVar

from core_runtime.assistant.conversation.mount import RuntimeConfig
from core_runtime.assistant.knowledge.index import Knowledge
from core_runtime.assistant.knowledge.rows import Fact, Passage, Sense
from core_runtime.evaluation import derived_cases
from core_runtime.evaluation.case import Case, Expectation
from core_runtime.packs.families import ANCHOR_LENS, ETHICS, KNOWLEDGE
from core_runtime.packs.loader import Pack
from core_runtime.ratification.gate import GateContext
from core_runtime.releases.diff.contents import Edit
from core_runtime.releases.sides import Side

R = TypeVar("R", Sense, Fact, Passage)
ROWS_PER_PACK = 5000
NO_GOLD = Expectation()


def questions(side: Side, packs: Sequence[Edit], rows: Set[str]) -> Iterator[Case]:
    """Written cases, questions about the knowledge with all the edited `rows`, and a sample for each edited axis."""
    yield from (replace(case, id=name) for name, case in side.written().items())
    yield from _about(side.context.knowledge, list(side.context.knowledge.packs), rows, RuntimeConfig())
    edited = {(edit.kind, edit.name) for edit in packs}
    for pack in side.packs:
        if (pack.family.name, pack.id) not in edited:
            continue
        if pack.family.config_key:
            yield from _under(side, pack)
        elif pack.family is KNOWLEDGE and pack.id not in side.context.knowledge.packs:
            needed = GateContext(pack, Knowledge(side.packs.of(KNOWLEDGE))).dependencies
            config = RuntimeConfig(knowledge_pack_ids=tuple(sorted(one.id for one in (pack, *needed))))
            yield from _about(side.context.mount(config).knowledge, [pack.id], rows, config)


def is_sampled(side: Side) -> bool:
    """Whether a pack is too large for every unedited row to be asked about."""
    return any(rows.count(b"\n") > ROWS_PER_PACK for pack in side.packs for rows in pack.content.values())


def _about(knowledge: Knowledge, pack_ids: Sequence[str], edited: Set[str], config: RuntimeConfig) -> Iterator[Case]:
    plain = set(derived_cases.plain_facts(knowledge))
    for pack_id in pack_ids:
        for sense in _chosen(knowledge.senses, pack_id, edited):
            yield from derived_cases.entry_cases(sense, config)
            yield from derived_cases.cell_cases(sense, config, None if sense.id in edited else 1)
            if sense.id in edited:
                yield _open(f"narrative:{sense.id}", f"Tell me about “{sense.lemma}”.", config)
                yield from (_open(f"alias:{sense.id}:{one}", f"Define “{one}”.", config) for one in sense.aliases)
        for passage in _chosen(knowledge.passages, pack_id, edited):
            yield from derived_cases.passage_cases(knowledge, passage, config)
        for fact in _chosen(knowledge.facts, pack_id, edited):
            asked = derived_cases.fact_case(fact, config)
            yield asked if fact in plain else replace(asked, expect=NO_GOLD)
            if fact.id in edited:
                yield _open(f"narrative:{fact.subject.id}", f"Tell me about “{fact.subject.lemma}”.", config)


def _chosen(rows: Sequence[R], pack_id: str, edited: Set[str]) -> list[R]:
    own = [row for row in rows if row.pack_id == pack_id]
    sample = set(derived_cases.spread(own, ROWS_PER_PACK))
    return [row for row in own if row in sample or row.id in edited]


def _under(side: Side, pack: Pack) -> Iterator[Case]:
    choice: dict[str, Any] = {str(pack.family.config_key): pack.id}
    config = RuntimeConfig(**choice)
    # The probes' gold is for the null packs, and the pack's own gates say how far it may depart from that.
    for probe in sorted(derived_cases.axis_probes(side.context), key=lambda probe: probe.on_probes):
        yield replace(probe, config=config, expect=NO_GOLD)
    if pack.family is ANCHOR_LENS:
        for anchor in pack.model.anchors:
            yield _open(f"anchor:{anchor.lemma}", f"Define “{anchor.lemma}”.", config)
    if pack.family is ETHICS:
        for commitment in pack.model.commitments:
            for prompt in (*commitment.examples, *commitment.counter_examples):
                yield _open(f"ethics:{pack.id}:{commitment.id}", prompt, config)


def _open(name: str, prompt: str, config: RuntimeConfig) -> Case:
    return Case(name, prompt, NO_GOLD, config=config, origin="derived")
