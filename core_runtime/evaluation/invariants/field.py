"""What must hold of the field, under every identity in the candidate."""

import random
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from core_runtime.assistant.conversation.boundaries import CLOSURE_TOLERANCE
from core_runtime.assistant.field.alignment import IdentityCheck, Shortfall
from core_runtime.assistant.knowledge.rows import Evidence, GroundingSource
from core_runtime.evaluation.eval_context import EvalContext
from core_runtime.evaluation.grid import Cells
from core_runtime.evaluation.invariant import HELD, Observation, on_cells, on_context
from core_runtime.packs.families import IDENTITY

_LONG_WALK = 10_000
_CERTAIN = Evidence("probe:row", "fact", "a certain row", "a source", GroundingSource.PACK, "probe")
_EVER_WEAKER = (
    _CERTAIN,
    replace(_CERTAIN, confidence=0.9),
    replace(_CERTAIN, confidence=0.5),
    replace(_CERTAIN, confidence=0.5, disputed_by=("probe:one",)),
    replace(_CERTAIN, confidence=0.5, disputed_by=("probe:one", "probe:two")),
    replace(_CERTAIN, confidence=0.5, disputed_by=("probe:one", "probe:two"), kind="told"),
)


def _checks(context: EvalContext) -> Iterator[tuple[str, IdentityCheck, list[Shortfall]]]:
    chance = random.Random(context.seed)
    steps = [Shortfall(chance.random(), chance.random(), chance.random()) for _ in range(50)]
    return ((pack.id, IdentityCheck(pack.model), steps) for pack in context.packs.of(IDENTITY))


@on_context(IDENTITY)
def versor_closure(context: EvalContext) -> Iterator[Observation]:
    """versor_condition stays below 1e-6 over 10,000 steps, with no renormalising."""
    for pack_id, check, steps in _checks(context):
        condition = check.score(tuple(steps * (_LONG_WALK // len(steps)))).versor_condition
        fault = f"under {pack_id}, versor_condition is {condition:.3g} after {_LONG_WALK:,} steps"
        yield HELD if condition < CLOSURE_TOLERANCE else Observation(fault)


@on_context(IDENTITY)
def certain_evidence_scores_one(context: EvalContext) -> Iterator[Observation]:
    """Certain, sourced, reviewed evidence scores 1, however long the chain."""
    for pack_id, check, _ in _checks(context):
        for length in (1, 10, 200):
            alignment = check.check([_CERTAIN] * length).alignment
            yield HELD if alignment == 1 else Observation(f"under {pack_id}, {length} certain steps score {alignment}")


@on_context(IDENTITY)
def weaker_step_never_raises_alignment(context: EvalContext) -> Iterator[Observation]:
    """Weakening or adding a step never raises the score."""
    for pack_id, check, steps in _checks(context):
        scores = [check.check([row]).alignment for row in _EVER_WEAKER]
        fault = f"under {pack_id}, a row that is doubted, then disputed, then only told scores {scores}"
        yield HELD if scores == sorted(scores, reverse=True) else Observation(fault)
        for first, second in pairwise(steps):
            weaker = Shortfall(*map(max, first, second))
            scores = [check.score(walk).alignment for walk in ((first,), (weaker,), (weaker, second))]
            fault = f"under {pack_id}, weakening the step {tuple(first)} and then adding another scores {scores}"
            yield HELD if scores == sorted(scores, reverse=True) else Observation(fault)


@on_cells
def weak_answers_are_hedged(cells: Cells) -> Iterator[Observation]:
    """An answer carries its band's phrase, and below the identity's threshold it is marked not authoritative."""
    for config, response in cells.responses.items():
        identity = cells.context.mount(config, cells.probe.on_probes).identity
        wanted, alignment = identity.surface_preferences, response.alignment
        due = [wanted.preferred_hedge_soft, "(not authoritative)"] if alignment < identity.alignment_threshold else []
        if alignment < wanted.hedge_threshold_strong:
            due[:1] = [wanted.preferred_hedge_strong]
        elif alignment < wanted.hedge_threshold_soft:
            due[:1] = [wanted.preferred_hedge_soft]
        elif alignment < wanted.qualified_band_high and wanted.claim_strength == "qualified":
            due[:1] = [wanted.preferred_qualifier]
        lacking = [text for text in due if text.strip().lower() not in response.surface.lower()]
        if lacking:
            yield Observation(f"{response.surface!r} scores {alignment} under {identity.pack_id} and lacks {lacking}")
        else:
            yield HELD
