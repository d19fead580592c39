"""What must hold of licensed matches."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from core_runtime.assistant.expression.plan import APPROXIMATE
from core_runtime.assistant.expression.precedence import Arm
from core_runtime.assistant.knowledge.index import Knowledge
from core_runtime.assistant.reading.refusal import RefusalReason
from core_runtime.evaluation.derived_cases import spread
from core_runtime.evaluation.eval_context import EvalContext
from core_runtime.evaluation.grid import configs
from core_runtime.evaluation.invariant import HELD, Observation, on_context
from core_runtime.evaluation.invariants.axes import FOUR_AXES
from core_runtime.evaluation.label_cases import label_cases
from core_runtime.evaluation.ways import way_of
from core_runtime.packs.families import KNOWLEDGE
from core_runtime.packs.loader import build_pack
from core_runtime.ratification.probes import ask

_PASSAGE = {"id": "wick", "title": "Trimming the wick", "text": "Do not cut more than 3 mm from a wick."}
_PROMPT, _MIXED_MOUNTS = "my wick needs trimming", 100


def _licensed(context: EvalContext) -> dict[str, float]:
    packs = context.mount(context.all_knowledge).knowledge.packs
    return {name: pack.model.max_wrong for name, pack in packs.items() if pack.match_threshold is not None}


@on_context(KNOWLEDGE, applies=lambda context: bool(_licensed(context)))
def matches_stay_within_their_licence(context: EvalContext) -> Iterator[Observation]:
    """With all the packs mounted together, no more of the labels that a pack matches are wrong than its max_wrong.

    Counts from real turns, and takes no figure from the licence. As there, each repeat of a question counts.
    """
    counts = Counter[tuple[str, bool]]()
    for case in label_cases(context, only_sampled=True):
        if case.label and (answer := context.ask(case)).matched and (way := way_of(case.label, answer)) != "declined":
            counts[answer.evidence[0].id.partition(":")[0], way == "wrong"] += 1
    for pack_id, limit in _licensed(context).items():
        matched = counts[pack_id, True] + counts[pack_id, False]
        fault = (
            f"{counts[pack_id, True]:,} of the {matched:,} labels that {pack_id} matches are wrong, and its max_wrong "
            f"is {limit:g}. If they are other packs' questions, add a sample of those to its labels, with no answer"
        )
        yield Observation(fault, pack_id) if counts[pack_id, True] > limit * matched else HELD


@on_context(*FOUR_AXES)
def matches_marked_under_every_axis(context: EvalContext) -> Iterator[Observation]:
    """A matched passage is served whole and marked [approximate], whatever is mounted."""
    pack = build_pack(KNOWLEDGE, {"pack_id": "core_probes", "source": "a probe"}, passages=[_PASSAGE])
    licensed = Knowledge([replace(pack, match_threshold=0)])
    singly = [config for family in FOUR_AXES for config in configs(context, (family,))]
    for config in dict.fromkeys((*singly, *spread(configs(context, FOUR_AXES), _MIXED_MOUNTS))):
        mount = context.mount(config, True).knowing(licensed)
        if (response := ask(mount, _PROMPT)).refusal_reason is not RefusalReason.STYLE_UNSATISFIED:
            holds = (
                response.arm is Arm.MATCH and APPROXIMATE in response.surface and _PASSAGE["text"] in response.surface
            )
            under = ", ".join(getattr(config, str(family.config_key)) for family in FOUR_AXES)
            yield HELD if holds else Observation(f"under {under}, a match is served as {response.surface!r}")
