"""What each axis may change, and what it may not."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product

from core_runtime.assistant.conversation.response import ChatResponse
from core_runtime.assistant.conversation.turn_context import read_turn
from core_runtime.assistant.expression.guard import find_fault
from core_runtime.assistant.expression.plan import Plan
from core_runtime.assistant.expression.realizer import realize, render
from core_runtime.assistant.expression.spans import say
from core_runtime.assistant.knowledge.rows import GroundingSource
from core_runtime.assistant.reading.question import Intent
from core_runtime.assistant.reading.refusal import RefusalReason
from core_runtime.evaluation.eval_context import NULL_AXES
from core_runtime.evaluation.grid import Cells, has_non_null
from core_runtime.evaluation.invariant import HELD, Invariant, Observation, on_cells
from core_runtime.packs.families import ANCHOR_LENS, IDENTITY, REGISTER, RHETORICAL_STYLE, Family
from core_runtime.packs.models.register import KNOBS, RealizerOverrides
from core_runtime.text.tokens import words_of

FOUR_AXES = (REGISTER, ANCHOR_LENS, RHETORICAL_STYLE, IDENTITY)


def constant(name: str, description: str, families: tuple[Family, ...], *fields: str) -> Invariant:
    """Some fields of the response do not move along some axes, `style_unsatisfied` aside."""

    def observe(cells: Cells) -> Iterator[Observation]:
        for family in families:
            for pack_id, own, null in cells.along(family):
                if not (family is RHETORICAL_STYLE and own.refusal_reason is RefusalReason.STYLE_UNSATISFIED):
                    moved = next((field for field in fields if getattr(own, field) != getattr(null, field)), None)
                    fault = moved and cells.differ(pack_id, moved, getattr(own, moved), getattr(null, moved))
                    yield Observation(fault) if fault else HELD

    return Invariant(name, description, observe, applies=has_non_null(*families))


def hash_follows_answer(name: str, family: Family) -> Invariant:
    def observe(cells: Cells) -> Iterator[Observation]:
        for pack_id, own, null in cells.along(family):
            same_words, same_hash = own.hash_surface == null.hash_surface, own.trace_hash == null.trace_hash
            fault = "moves the hash but not the answer" if same_words else "changes the answer but not the hash"
            yield HELD if same_words == same_hash else Observation(f"{cells.probe.prompt!r}: {pack_id} {fault}")

    description = f"The trace hash differs exactly where the {family.name} pack changes the canonical surface."
    return Invariant(name, description, observe, applies=has_non_null(family))


def changes_the_plan(name: str, family: Family) -> Invariant:
    def observe(cells: Cells) -> Iterator[Observation]:
        for pack_id, own, null in cells.along(family):
            changed = not own.refusal and _untagged(own) != _untagged(null)
            yield Observation(
                "" if changed else f"{pack_id} changes no probe's words, such as {own.surface!r}", pack_id
            )

    description = f"Every non-null {family.name} pack changes the words of some answer, tags aside."
    return Invariant(name, description, observe, somewhere=True, applies=has_non_null(family))


def _untagged(response: ChatResponse) -> list[str]:
    return words_of(" ".join(word for word in response.hash_surface.split() if not word.startswith("[lens(")))


def null_lift(name: str, family: Family, slot: str) -> Invariant:
    def observe(cells: Cells) -> Iterator[Observation]:
        for config, own in cells.responses.items():
            if getattr(config, str(family.config_key)) == family.null_pack:
                bare = cells.context.respond(replace(cells.probe, config=config), **{slot: None})
                same = (own.surface, own.trace_hash) == (bare.surface, bare.trace_hash)
                got = f"{own.surface!r} ({own.trace_hash[:12]}), not {bare.surface!r} ({bare.trace_hash[:12]})"
                yield HELD if same else Observation(f"{cells.probe.prompt!r}: {family.null_pack} gives {got}")

    return Invariant(name, f"Under {family.null_pack}, surface and hash are byte-identical to no pack at all.", observe)


def distinct_from_neutral(name: str, only: str | None = None, field: str = "surface") -> Invariant:
    """`field` is what is compared: a terse register may not pass on its markers."""

    def observe(cells: Cells) -> Iterator[Observation]:
        for pack_id, own, null in cells.along(REGISTER):
            defined = null.intent is Intent.DEFINITION and null.grounding_source is GroundingSource.PACK
            if defined and only in (None, pack_id) and all(row.text.partition(": ")[2] for row in null.evidence):
                same = words_of(getattr(own, field)) == words_of(getattr(null, field))
                fault = (
                    f"{pack_id} words every pack-grounded definition as neutral does. {cells.probe.prompt!r} gets "
                    f"{null.surface!r} under both. Turn on one of its realizer_overrides"
                )
                yield Observation(fault if same else "", pack_id)

    description = (
        f"{only or 'Every register but the null one'} differs from neutral on a pack-grounded definition, by more than "
        "spacing and punctuation."
    )
    applies = (lambda context: context.packs.has(REGISTER, only)) if only else has_non_null(REGISTER)
    return Invariant(name, description, observe, somewhere=True, applies=applies)


@on_cells
def invariant_realizer_no_illegal_articulation(cells: Cells) -> Iterator[Observation]:
    """The guard passes under every combination of the four knobs."""
    neutral = cells.context.mount(NULL_AXES, True).register
    for values in product((False, True), repeat=len(KNOBS)) if NULL_AXES in cells.responses else ():
        knobs = RealizerOverrides.model_validate(dict(zip(KNOBS, values, strict=True)))
        response = cells.context.respond(cells.probe, register=neutral.model_copy(update={"realizer_overrides": knobs}))
        # Read as plain text, a name such as "Do Not Track" trips the guard: count only what the knobs bring in.
        fault = not find_fault([say(response.hash_surface)]) and find_fault([say(response.surface)])
        if fault or response.refusal_reason is RefusalReason.ILLEGAL_ARTICULATION:
            on = [knob for knob in KNOBS if getattr(knobs, knob)]
            yield Observation(f"{cells.probe.prompt!r} with the knobs {on} gets {response.surface!r}")
        else:
            yield HELD


@on_cells
def invariant_realizer_guard_byte_identity_on_currently_passing_cases(cells: Cells) -> Iterator[Observation]:
    """What the guard lets through is byte for byte what the composer wrote."""
    if not (served := cells.responses.get(NULL_AXES)):
        return
    plan = read_turn(cells.probe.prompt, cells.context.mount(NULL_AXES, cells.probe.on_probes)).articulation
    if served.alignment == 1 and served.arm == "articulation" and isinstance(plan, Plan) and not cells.probe.setup:
        unguarded = render(realize(plan))
        fault = f"{cells.probe.prompt!r}: the composer wrote {unguarded!r}, and {served.hash_surface!r} was hashed"
        yield HELD if unguarded == served.hash_surface else Observation(fault)


CANONICAL_CONSTANT = constant(
    "invariant_register_canonical_surface_constant_across_registers",
    "No register reaches the canonical surface.",
    (REGISTER,),
    "register_canonical_surface",
)
HASH_CONSTANT = constant(
    "invariant_trace_hash_constant_across_registers_per_prompt",
    "No register moves the trace hash.",
    (REGISTER,),
    "trace_hash",
)
TERSE_DISTINCT = distinct_from_neutral(
    "invariant_terse_substantively_distinct_from_neutral", "terse_v1", "pre_decoration_surface"
)
CONVIVIAL_DISTINCT = distinct_from_neutral("invariant_convivial_substantively_distinct_from_neutral", "convivial_v1")
EVERY_REGISTER_DISTINCT = distinct_from_neutral("register_substantively_distinct_from_neutral")
HASH_CONSTANT_EVERYWHERE = constant(
    "trace_hash_constant_across_registers_in_every_cell",
    "Under every lens, style and identity, no register moves the hash or the canonical surface.",
    (REGISTER,),
    "trace_hash",
    "register_canonical_surface",
)
OUTCOME_CONSTANT = constant(
    "verdict_and_grounding_unchanged_by_axes",
    "No register, lens, style or identity changes a verdict, a refusal or the grounding, style_unsatisfied aside.",
    FOUR_AXES,
    "verdict",
    "refusal_reason",
    "grounding_source",
)
ALIGNMENT_CONSTANT = constant(
    "only_identity_moves_the_field",
    "No register, lens or style changes the walk or the alignment.",
    FOUR_AXES[:3],
    "walk_surface",
    "alignment",
)
LENS_NULL_LIFT = null_lift("anchor_lens_byte_identity_null_lift", ANCHOR_LENS, "lens")
STYLE_NULL_LIFT = null_lift("rhetorical_style_null_lift", RHETORICAL_STYLE, "style")
LENS_HASH = hash_follows_answer("trace_hash_distinct_where_lens_changes_plan", ANCHOR_LENS)
STYLE_HASH = hash_follows_answer("trace_hash_distinct_where_style_changes_plan", RHETORICAL_STYLE)
IDENTITY_HASH = hash_follows_answer("trace_hash_distinct_where_hedge_differs", IDENTITY)
EVERY_LENS_CHANGES = changes_the_plan("every_lens_changes_the_plan", ANCHOR_LENS)
EVERY_STYLE_CHANGES = changes_the_plan("every_style_changes_the_plan", RHETORICAL_STYLE)
