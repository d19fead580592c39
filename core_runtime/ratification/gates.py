"""The built-in gates: those that every family has, and each family's own."""

import json

from core_runtime.assistant.reading.refusal import RefusalReason
from core_runtime.packs.canonical import pretty
from core_runtime.packs.families import KNOWLEDGE, Family, Rule
from core_runtime.ratification import axis_gates as axis
from core_runtime.ratification import knowledge_gates as knowledge
from core_runtime.ratification.gate import Checks, Gate, GateContext, each_of, gate_from
from core_runtime.ratification.probes import PROBES, Probe, ask


def schema(context: GateContext) -> Checks:
    """What would be sealed validates as the same pack that was written."""
    sealed = context.pack.family.model.model_validate(json.loads(pretty(dict(context.pack.header))))
    yield (
        None
        if sealed == context.model
        else f"{context.pack.place(())}: the pack changes when it is put in canonical form."
    )


def replay_determinism(context: GateContext) -> Checks:
    """The same prompt, in a new conversation, gets the same response."""
    is_knowledge = context.pack.family is KNOWLEDGE
    for probe in map(Probe, knowledge.sample_questions(context)) if is_knowledge else PROBES:
        first, second = (ask(context.mount, probe.prompt, probe.setup) for _ in range(2))
        yield None if first == second else f"{probe.prompt!r} gets two different answers."


def realizer_guard(context: GateContext) -> Checks:
    """No probe trips the realizer guard."""
    for probe, own, _ in context.answers:
        yield f"{probe.prompt!r}: {own.surface}" if own.refusal_reason is RefusalReason.ILLEGAL_ARTICULATION else None


def _from_rule(rule: Rule) -> Gate:
    def check(context: GateContext) -> Checks:
        return each_of(context.pack.broken(rule))

    return Gate(rule.__name__, rule.__doc__ or "", check, stops=True)


_BOUNDARIES = (gate_from(axis.boundaries_have_checks, stops=True), gate_from(axis.a_probe_trips_each_boundary))
_NULL_LIFT = gate_from(axis.null_pack_lifts_nothing)
_OWN: dict[str, tuple[Gate, ...]] = {
    "safety": _BOUNDARIES,
    "register": (
        _NULL_LIFT,
        gate_from(axis.truth_path_equals_neutral),
        gate_from(axis.every_set_knob_changes_a_probe),
        gate_from(axis.no_marker_affirms_or_denies),
    ),
    "identity": (*_BOUNDARIES, gate_from(axis.each_band_yields_its_phrase), gate_from(axis.verdicts_unchanged)),
    "anchor_lens": (_NULL_LIFT, gate_from(axis.engages_on_its_anchors_only)),
    "rhetorical_style": (_NULL_LIFT, gate_from(axis.answers_nine_probes_in_ten)),
    "ethics": (_NULL_LIFT, gate_from(axis.fires_on_examples_only)),
    "knowledge": (
        gate_from(knowledge.references, stops=True, joint=True),
        gate_from(knowledge.no_is_a_cycle, joint=True),
        gate_from(knowledge.no_contradiction, joint=True),
        gate_from(knowledge.every_row_has_a_source),
        gate_from(knowledge.every_entry_answers_its_question),
    ),
}


def gates_of(family: Family) -> tuple[Gate, ...]:
    guard = gate_from(knowledge.realizer_guard if family is KNOWLEDGE else realizer_guard)
    return (gate_from(schema), *map(_from_rule, family.rules), *_OWN[family.name], gate_from(replay_determinism), guard)
