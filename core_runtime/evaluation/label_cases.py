"""The packs' labelled questions, as cases."""

from collections.abc import Iterator

from core_runtime.assistant.conversation.mount import RuntimeConfig
from core_runtime.assistant.knowledge.index import Knowledge
from core_runtime.assistant.knowledge.labels import LABELS, labels_of
from core_runtime.assistant.knowledge.rows import Passage, Row
from core_runtime.evaluation.case import Case, LabelGold
from core_runtime.evaluation.eval_context import NULL_AXES, EvalContext


def has_labels(context: EvalContext) -> bool:
    return bool(_labelled(context))


def label_cases(context: EvalContext, *, only_sampled: bool = False) -> Iterator[Case]:
    """Each label, to be asked of the packs that are mounted by default. One of another pack is asked of them all."""
    for pack_id in _labelled(context):
        config = NULL_AXES if pack_id in context.knowledge.packs else context.all_knowledge
        yield from _of_pack(context.mount(config).knowledge, pack_id, config, only_sampled)


def _labelled(context: EvalContext) -> list[str]:
    return [
        name for name, pack in context.mount(context.all_knowledge).knowledge.packs.items() if pack.content.get(LABELS)
    ]


def _of_pack(knowledge: Knowledge, pack_id: str, config: RuntimeConfig, only_sampled: bool) -> Iterator[Case]:
    sections: dict[Row, list[Passage]] = {}
    for passage in knowledge.passages:
        if passage.entry:
            sections.setdefault(passage.entry, []).append(passage)
    for label in labels_of(knowledge.packs[pack_id]):
        if label.sampled or not only_sampled:
            named = f"{pack_id}:{label.answered_by}"
            rows = [row for find in (knowledge.latest, knowledge.row) if label.answered_by and (row := find(named))]
            ids = dict.fromkeys(one.id for row in rows for one in (row, *sections.get(row, ())))
            yield Case(
                f"label:{pack_id}:{label.position + 1}",
                label.prompt,
                config=config,
                may_refuse=True,
                place=f"packs/knowledge/{pack_id}/{LABELS}, label {label.position + 1}",
                label=LabelGold(pack_id, tuple(ids)),
            )
