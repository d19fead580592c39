"""Tours: a few probes side by side across an axis, and the lane's claims about them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from core_runtime.assistant.conversation.mount import RuntimeConfig
from core_runtime.assistant.conversation.response import ChatResponse
from core_runtime.evaluation.derived_cases import axis_probes
from core_runtime.evaluation.eval_context import NULL_AXES, EvalContext
from core_runtime.evaluation.grid import Cells, configs, has_non_null
from core_runtime.evaluation.invariant import Invariant, InvariantTally
from core_runtime.evaluation.invariants import axes as axis
from core_runtime.evaluation.invariants import field as field
from core_runtime.evaluation.outcomes import InvariantResult
from core_runtime.packs.families import ANCHOR_LENS, IDENTITY, REGISTER, Family


@dataclass(frozen=True, slots=True)
class Tour:
    """Its claims are checked on every probe and every mount; `prompts` are the ones that it shows."""

    name: str
    lesson: str
    axes: tuple[Family, ...]
    prompts: tuple[str, ...]
    claims: tuple[Invariant, ...]


@dataclass(frozen=True, slots=True)
class Exhibit:
    """One prompt's answer under one mount, named by its packs."""

    prompt: str
    packs: dict[str, str]
    response: ChatResponse


def _renamed(invariant: Invariant, register: str) -> Invariant:
    return replace(
        invariant, name=f"{register}_substantively_differs_from_neutral_on_at_least_one_pack_grounded_definition"
    )


TOURS = {
    tour.name: tour
    for tour in (
        Tour(
            "register-tour",
            "A register rewords an answer after it is hashed. Down each table the words change and the hash does not.",
            (REGISTER,),
            ("What is light?", "What is a lantern?", "Tell me about light.", "Does truth require light?"),
            (
                _renamed(axis.TERSE_DISTINCT, "terse"),
                _renamed(axis.CONVIVIAL_DISTINCT, "convivial"),
                axis.EVERY_REGISTER_DISTINCT,
                replace(axis.HASH_CONSTANT, name="trace_hash_constant_across_registers_per_prompt"),
                replace(axis.HASH_CONSTANT, name="all_trace_hashes_identical"),
                axis.CANONICAL_CONSTANT,
                axis.constant(
                    "all_grounding_sources_identical",
                    "No register changes the grounding.",
                    (REGISTER,),
                    "grounding_source",
                ),
            ),
        ),
        Tour(
            "identity-tour",
            "An identity decides how firmly weak evidence is stated. The evidence weakens from one table to the next, "
            "and the lower the alignment, the stronger the hedge.",
            (IDENTITY,),
            ("What is light?", "What is intuition?", "What is a mood?", "What is luck?", "Does talent cause luck?"),
            (
                axis.changes_the_plan("every_identity_changes_a_hedge", IDENTITY),
                field.weak_answers_are_hedged,
                axis.IDENTITY_HASH,
                axis.OUTCOME_CONSTANT,
            ),
        ),
        Tour(
            "anchor-lens-tour",
            "A lens adds what a tradition's own word means. On an anchored term the answer and the hash change; "
            "on any other, nothing does.",
            (ANCHOR_LENS,),
            ("What is light?", "What is truth?", "What is a lantern?"),
            (axis.EVERY_LENS_CHANGES, axis.LENS_HASH, axis.LENS_NULL_LIFT, axis.OUTCOME_CONSTANT),
        ),
        Tour(
            "orthogonality-tour",
            "The four axes are independent. Each row after the first changes one pack, and the last changes all four. "
            "Only a register changes the words and leaves the hash alone.",
            axis.FOUR_AXES,
            ("What is light?", "Does talent cause luck?"),
            (
                axis.HASH_CONSTANT_EVERYWHERE,
                *(axis.LENS_HASH, axis.STYLE_HASH, axis.IDENTITY_HASH),
                *(axis.EVERY_LENS_CHANGES, axis.EVERY_STYLE_CHANGES),
                *(axis.LENS_NULL_LIFT, axis.STYLE_NULL_LIFT),
                axis.OUTCOME_CONSTANT,
            ),
        ),
    )
}


def take_tour(tour: Tour, context: EvalContext) -> tuple[list[Exhibit], list[InvariantResult]]:
    mounts = configs(context, tour.axes)
    # With only null packs on its axes, a tour has nothing to compare.
    compares = has_non_null(*tour.axes)(context)
    claims = [claim if compares else replace(claim, applies=lambda _: False) for claim in tour.claims]
    watched = [(claim, InvariantTally(claim.somewhere)) for claim in claims]
    changes = {config: _changed_axes(config, tour.axes) for config in mounts}
    shown = [config for config in mounts if len(changes[config]) < 2 or config == mounts[-1]]
    shown.sort(key=lambda config: (len(changes[config]), changes[config]))
    exhibits = []
    for probe in axis_probes(context):
        cells = Cells(context, probe, {config: context.respond(replace(probe, config=config)) for config in mounts})
        for claim, seen in watched:
            seen.see(claim.on_cells, cells)
        if probe.prompt in tour.prompts and probe.on_probes:
            exhibits += [Exhibit(probe.prompt, _packs(config, tour.axes), cells.responses[config]) for config in shown]
    exhibits.sort(key=lambda exhibit: tour.prompts.index(exhibit.prompt))
    return exhibits, [claim.result(tour.name, context, seen) for claim, seen in watched]


def _packs(config: RuntimeConfig, axes: Sequence[Family]) -> dict[str, str]:
    return {family.name: getattr(config, str(family.config_key)) for family in axes}


def _changed_axes(config: RuntimeConfig, axes: Sequence[Family]) -> list[int]:
    return [at for at, family in enumerate(axes) if _packs(config, [family]) != _packs(NULL_AXES, [family])]
