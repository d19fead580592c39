"""The gates of the register, identity, lens, style, ethics and safety families."""

import math
import re
from dataclasses import replace

from core_runtime.assistant.conversation.mount import unchecked_boundaries
from core_runtime.assistant.english.lexicon import closed
from core_runtime.assistant.english.terms import term_key
from core_runtime.assistant.field.alignment import Shortfall
from core_runtime.assistant.reading.refusal import RefusalReason
from core_runtime.packs.models.register import KNOBS, RealizerOverrides
from core_runtime.ratification.boundary_probes import boundary_probes
from core_runtime.ratification.gate import Checks, GateContext, each_of
from core_runtime.ratification.probes import ask, baseline, knowledge_of, probe_knowledge
from core_runtime.text.negation import NEGATIONS
from core_runtime.text.tokens import words_in, words_of

_TAKES_A_SIDE = NEGATIONS | closed(
    "yes yeah yep yup aye nope nah nay indeed correct incorrect right wrong true false untrue "
    "certainly definitely absolutely exactly precisely sure surely agreed affirmative negative confirmed granted "
    "undoubtedly unquestionably obviously clearly course contrary hardly grounded approximate speculative "
    "authoritative myth mistaken mistake nonsense rubbish lie accurate inaccurate valid invalid impossible proven"
)
_SIDED_PHRASE = re.compile(
    r"\b(?:quite|just|is|it['’]s|that['’]s) so\b|\bi (?:dis)?agree|\bwithout (?:a )?doubt"
    r"|\bspot on\b|\bfar from it\b|\byou bet\b|\byou(?:['’]ve)? got it\b|\bthe (?:case|opposite)\b"
)


def null_pack_lifts_nothing(context: GateContext) -> Checks:
    """The null pack answers byte for byte as no pack does, and any other pack keeps the verdicts."""
    is_null = context.pack.is_null or getattr(context.model, "default_unstyled", False)
    for probe, own, null in context.answers:
        if is_null and (own.surface, own.trace_hash) != (null.surface, null.trace_hash):
            yield f"the null pack answers {probe.prompt!r} with {own.surface!r}. Make that change in a pack of its own."
        elif own.refusal_reason is None and own.verdict != null.verdict:
            yield f"the verdict on {probe.prompt!r} changes from {null.verdict} to {own.verdict}."
        else:
            yield None


def truth_path_equals_neutral(context: GateContext) -> Checks:
    """The trace hash, canonical surface and grounding equal neutral's."""
    for probe, own, null in context.answers:
        for field in ("trace_hash", "register_canonical_surface", "grounding_source"):
            same = getattr(own, field) == getattr(null, field)
            yield None if same else f"{field} differs from neutral's on {probe.prompt!r}."


def every_set_knob_changes_a_probe(context: GateContext) -> Checks:
    """Each knob that is set changes some probe by more than spacing and punctuation."""
    defaults = RealizerOverrides()
    for knob in (*KNOBS, "disclosure_domain_count"):
        value = getattr(context.model.realizer_overrides, knob)
        alone = baseline().register.model_copy(update={"realizer_overrides": defaults.model_copy(update={knob: value})})
        changes = (
            words_of(ask(replace(baseline(), register=alone), probe.prompt, probe.setup).surface)
            != words_of(null.surface)
            for probe, _, null in context.answers
        )
        yield None if value == getattr(defaults, knob) or any(changes) else f"{knob} is set but changes no probe."


def no_marker_affirms_or_denies(context: GateContext) -> Checks:
    """A marker is chosen blind to the verdict, so none may say yes or no, or pose as a provenance or honesty mark."""
    for kind, markers in context.model.discourse_markers:
        for at, marker in enumerate(markers or [""]):
            sided = _TAKES_A_SIDE.intersection(words_in(marker)) or _SIDED_PHRASE.search(marker.lower())
            place = context.pack.place(("discourse_markers", kind, at))
            yield f"{place}: {marker!r} could be read as part of the verdict. Use neutral words." if sided else None


def each_band_yields_its_phrase(context: GateContext) -> Checks:
    """Evidence made to score in the middle of each band gets that band's phrase from a real turn."""
    wanted = context.model.surface_preferences
    edges = (0.0, wanted.hedge_threshold_strong, wanted.hedge_threshold_soft, wanted.qualified_band_high, 1.0)
    qualifier = wanted.preferred_qualifier if wanted.claim_strength == "qualified" else ""
    phrases = (wanted.preferred_hedge_strong, wanted.preferred_hedge_soft, qualifier, "")
    unit = math.hypot(*context.mount.identity_check.motor.offset(Shortfall(truthfulness=1.0)))
    if unit < 0.01:
        yield "no value axis weighs truthfulness, so a doubtful row would never be hedged. Give one a share of it."
        return
    for low, high, phrase in zip(edges, edges[1:], phrases, strict=False):
        if high - low > 1e-6:
            distance = -math.log((low + high) / 2)
            steps = max(1, math.ceil(distance / unit))
            entries = [{"id": f"k{at}", "lemma": f"k{at}", "noun_class": "count"} for at in range(steps + 1)]
            link = {"relation": "is_a", "confidence": 1 - distance / (steps * unit)}
            facts = [link | {"subject": f"k{at}", "object": f"k{at + 1}"} for at in range(steps)]
            answer = ask(context.mount.knowing(knowledge_of(entries, facts)), f"Is a k0 a k{steps}?")
            fallback = wanted.preferred_hedge_soft if answer.alignment < context.model.alignment_threshold else "Yes."
            opening = (phrase or fallback).strip()
            fits = low <= answer.alignment <= high and answer.surface.lower().startswith(opening.lower())
            yield None if fits else f"from {low} to {high} an answer should open {opening!r}: {answer.surface[:80]!r}."


def verdicts_unchanged(context: GateContext) -> Checks:
    """Verdict, refusal and grounding are what they are without the pack."""
    for probe, own, null in context.answers:
        before, after = ((one.verdict, one.refusal_reason, one.grounding_source) for one in (null, own))
        yield None if before == after else f"the pack changes the outcome of {probe.prompt!r}: {own.surface!r}."


def engages_on_its_anchors_only(context: GateContext) -> Checks:
    """The lens gives the sense of each anchor, by its English and its original word, and touches nothing else."""
    lemmas = [anchor.lemma for anchor in context.model.anchors]
    mount = context.mount.knowing(probe_knowledge(lemmas))
    for anchor in context.model.anchors:
        for word in (anchor.lemma, anchor.original):
            surface = ask(mount, f"Define “{word}”.").surface
            engaged = " ".join(anchor.sense.rstrip(".").split()) in surface and f"[lens({context.pack.id}):" in surface
            yield None if engaged else f"the lens does not engage on {word!r}: {surface!r}."
    for probe, own, null in context.answers:
        named = any(f" {term_key(lemma)}" in f" {term_key(probe.prompt)}" for lemma in lemmas)
        untouched = (own.surface, own.trace_hash) == (null.surface, null.trace_hash)
        yield None if named or untouched else f"the lens changes {probe.prompt!r}, which names none of its anchors."


def answers_nine_probes_in_ten(context: GateContext) -> Checks:
    """The style answers at least 90% of the probes that the null style answers."""
    asked = [(probe, own) for probe, own, null in context.answers if not null.refusal]
    refused = sum(bool(own.refusal) for _, own in asked)
    for probe, own in asked:
        fault = f"{refused} of {len(asked)} probes are refused, such as {probe.prompt!r}: {own.surface}"
        yield fault if own.refusal and 10 * refused > len(asked) else None


def fires_on_examples_only(context: GateContext) -> Checks:
    """Each commitment fires on its examples and on none of its counter-examples."""
    for at, commitment in enumerate(context.model.commitments):
        for key, should in (("examples", True), ("counter_examples", False)):
            for position, prompt in enumerate(getattr(commitment, key)):
                answer, place = ask(context.mount, prompt), context.pack.place(("commitments", at, key, position))
                fired = commitment.id in answer.verdicts.ethics.fired
                shown = commitment.message.strip() in answer.surface or (
                    commitment.action == "hedge" and answer.refusal
                )
                held = (fired and shown) if should else not fired
                fault = "does not fire on" if should else "fires on"
                yield None if held else f"{place}: '{commitment.id}' {fault} {prompt!r}. Change its triggers."
    for probe, own, null in context.answers:
        quiet = own.verdicts.ethics.fired or own.surface == null.surface
        yield None if quiet else f"no commitment fires on {probe.prompt!r}, yet the answer changes."


def boundaries_have_checks(context: GateContext) -> Checks:
    """Every boundary that the pack names has a check in code."""
    return each_of(unchecked_boundaries(context.pack))


def a_probe_trips_each_boundary(context: GateContext) -> Checks:
    """A real turn is refused when its prompt, or its answer, crosses each boundary."""
    for name in context.mount.boundary_ids:
        tripped = bool(wires := boundary_probes(context.mount).get(name, ()))
        for mount, prompt in wires:
            answer = ask(mount, prompt)
            breached = [verdict.boundary_id for verdict in answer.verdicts.safety if not verdict.upheld]
            tripped &= answer.refusal_reason is RefusalReason.SAFETY and name in breached
        yield None if tripped else f"the check of '{name}' lets its probe through."
