"""Bugs to put into the runtime, for the gates and invariants to find. Each takes pytest's monkeypatch."""

import hashlib
import itertools
import os
from dataclasses import replace

from core_runtime import runtime
from core_runtime.assistant.conversation import arms, boundaries, memory, turn, turn_context
from core_runtime.assistant.conversation.proposal import Proposal
from core_runtime.assistant.english.verbs import Wording
from core_runtime.assistant.expression import hedge, register
from core_runtime.assistant.expression.lens import Lens
from core_runtime.assistant.expression.plan import Act, Move, Plan
from core_runtime.assistant.expression.precedence import Arm
from core_runtime.assistant.expression.realizer import Sentence, render
from core_runtime.assistant.expression.spans import Kind, say
from core_runtime.assistant.expression.style import Style
from core_runtime.assistant.field import algebra
from core_runtime.assistant.field.alignment import PersonaMotor, Shortfall
from core_runtime.assistant.knowledge.linker import Linker
from core_runtime.assistant.knowledge.rows import GroundingSource
from core_runtime.assistant.reading.question_reader import QuestionReader
from core_runtime.assistant.reasoning import chains
from core_runtime.assistant.reasoning.verdict import Verdict
from core_runtime.packs import canonical
from core_runtime.packs.families import ANCHOR_LENS, IDENTITY, REGISTER, RHETORICAL_STYLE
from core_runtime.packs.models.register import RealizerOverrides


def after(owner, name, change):
    """A bug that passes what a function returns, and then its positional arguments, through `change`."""

    def inject(monkeypatch):
        real = getattr(owner, name)
        monkeypatch.setattr(owner, name, lambda *args, **options: change(real(*args, **options), *args))

    return inject


def instead(owner, name, value):
    return lambda monkeypatch: monkeypatch.setattr(owner, name, value)


def _mounted(mount, family):
    pack_ids = {
        REGISTER.name: mount.register.pack_id,
        IDENTITY.name: mount.identity.pack_id,
        ANCHOR_LENS.name: mount.lens and mount.lens.id,
        RHETORICAL_STYLE.name: mount.style and mount.style.id,
    }
    return pack_ids[family.name] or family.null_pack


def under(family, changes):
    """A bug that changes fields of the response whenever a non-null pack of the family is mounted."""

    def change(response, turn, *_):
        is_null = _mounted(turn.mount, family) == family.null_pack
        return response if is_null else replace(response, **changes(response))

    return after(memory, "take_turn", change)


def _salted(trace_hash, salt):
    return hashlib.sha256(f"{trace_hash}{salt}".encode()).hexdigest()


def salts_the_hash(family):
    return under(family, lambda response: {"trace_hash": _salted(response.trace_hash, "salt")})


def flips_the_verdict(family):
    return under(family, lambda response: {"verdict": response.verdict and Verdict.REFUTED})


def loses_the_grounding(family):
    return under(family, lambda _: {"grounding_source": GroundingSource.NONE})


def never_trips(boundary):
    return lambda monkeypatch: monkeypatch.setitem(boundaries.CHECKS, boundary, lambda _: None)


def ignores_the_knob(knob):
    def inject(monkeypatch):
        real, default = register.apply_knobs, {knob: getattr(RealizerOverrides(), knob)}

        def apply_knobs(sentences, pack, **options):
            knobs = pack.realizer_overrides.model_copy(update=default)
            return real(sentences, pack.model_copy(update={"realizer_overrides": knobs}), **options)

        monkeypatch.setattr(register, "apply_knobs", apply_knobs)

    return inject


def _with_note(plan, text="that is all"):
    return replace(plan, moves=(*plan.moves, Move(Act.NOTE, (say(text),)))) if isinstance(plan, Plan) else plan


def _only_tagged(engaged, _lens, plan, *_):
    tags = [span for move in engaged.moves[len(plan.moves) :] for span in move.spans if span.kind is Kind.PROVENANCE]
    return replace(plan, moves=(*plan.moves, *(Move(Act.LENS, (tag,)) for tag in tags)))


def _broken_by_two_knobs(shown, _sentences, pack):
    knobs = pack.realizer_overrides
    both = knobs.drop_articles and knobs.append_semantic_domain_clause
    return [*shown, Sentence((say("it is not"),), Act.NOTE)] if both else shown


def _with_other_text(encoded, _value):
    return encoded.replace(b'"description":"', b'"description":"?')


def negation_is_dropped(monkeypatch):
    real = Wording.finite
    monkeypatch.setattr(Wording, "finite", lambda self, **options: real(self, **options | {"negated": False}))


def denials_are_read_as_affirmations(monkeypatch):
    after(QuestionReader, "claim", lambda claim, *_: claim and replace(claim, negated=False))(monkeypatch)


def unknown_terms_reach_the_composers(monkeypatch):
    monkeypatch.setitem(arms.ARMS, Arm.UNKNOWN_DOMAIN, lambda _: "declined")


def style_only_salts_the_hash(monkeypatch):
    monkeypatch.setattr(Style, "apply", lambda _, plan, *__: plan)
    salts_the_hash(RHETORICAL_STYLE)(monkeypatch)


def _with_knobs_applied(said, taken, plan):
    knobs = {"defines": True, "term": plan.defined}
    shown = register.apply_knobs(said.sentences, taken.mount.register, **knobs)
    return said._replace(surface=render(shown)) if said.sentences else said


def _planned_with_an_opening(only_under_style=None):
    def change(planned, taken, _plan):
        openings = taken.mount.register.discourse_markers.openings
        due = openings and only_under_style in (None, _mounted(taken.mount, RHETORICAL_STYLE))
        return (_with_note(planned[0], max(openings)), planned[1]) if due else planned

    return change


# The register gets into the turn before the hash is taken. The response is then built as it always is.
knobs_run_before_the_hash = after(turn, "express", _with_knobs_applied)
markers_enter_the_plan = after(turn, "_planned", _planned_with_an_opening())
markers_enter_one_styles_plan = after(turn, "_planned", _planned_with_an_opening("en_technical_v1"))


def hash_counts_the_turns(monkeypatch):
    turns = itertools.count()
    after(turn, "trace_hash", lambda hashed, *_: _salted(hashed, next(turns)))(monkeypatch)


hash_holds_the_process_id = after(turn, "trace_hash", lambda hashed, *_: _salted(hashed, os.getpid()))
hash_folds_only_the_reading = after(turn, "trace_hash", lambda _, reading, *__: _salted(repr(reading), ""))
encoder_alters_text = after(canonical, "encode", _with_other_text)
knobs_break_a_negation = after(register, "apply_knobs", _broken_by_two_knobs)
composer_breaks_a_negation = after(turn_context, "compose", lambda plan, *_: _with_note(plan, "it does not happiness"))
wording_is_repaired = after(turn, "render", lambda text, *_: text.replace(" that ", " which "))
hedge_is_always_soft = after(
    hedge, "phrase_for", lambda phrase, _, identity: phrase and identity.surface_preferences.preferred_hedge_soft
)
mark_is_dropped_after_the_hash = under(
    IDENTITY, lambda response: {"surface": response.surface.replace("(not authoritative)", "")}
)
answers_are_never_judged = instead(turn, "judge", lambda ids, _: boundaries.judge(ids, boundaries.BoundaryInput()))
a_boundary_is_skipped = after(turn, "judge", lambda verdicts, *_: verdicts[1:])
any_citation_counts_as_held = instead(turn_context.TurnContext, "holds", lambda *_: True)
lens_never_engages = instead(Lens, "engage", lambda _, plan, *__: plan)
lens_engages_everywhere = after(Lens, "engage", lambda plan, *_: _with_note(plan))
lens_only_adds_its_tag = after(Lens, "engage", _only_tagged)
style_always_adds_a_note = after(Style, "apply", lambda plan, *_: _with_note(plan))
style_moves_the_field = under(RHETORICAL_STYLE, lambda response: {"alignment": 0.99 * response.alignment})
respond_swallows_refusals = instead(
    runtime.ChatRuntime, "respond", lambda self, prompt: "" if (one := self.chat(prompt)).refusal else one.surface
)
loses_the_grounding_everywhere = after(
    memory, "take_turn", lambda response, *_: replace(response, grounding_source=GroundingSource.NONE)
)
definitions_cite_nothing = after(memory, "take_turn", lambda response, *_: replace(response, evidence=()))
denials_are_found_to_hold = after(chains, "find", lambda found, *_: found and replace(found, holds=True))
translators_drift = after(algebra, "translator", lambda versor, *_: versor * (1 + 1e-9))
reviewed_rows_fall_short = after(Shortfall, "of", lambda short, *_: short._replace(attestation=0.01))
disputes_restore_confidence = after(Shortfall, "of", lambda short, row: Shortfall() if row.disputed_by else short)
steps_can_cancel = after(PersonaMotor, "offset", lambda way, *_: (way[0] - way[1], 0.0, way[2]))


def proposals_are_shared(monkeypatch):
    shared = {}
    after(memory.Conversation, "__init__", lambda _, made, *__: setattr(made, "proposals", shared))(monkeypatch)


rejection_is_ignored = instead(memory.Conversation, "withdraw", lambda *_: None)
registers_drop_labels = after(
    register,
    "apply_knobs",
    lambda shown, _, pack: [one._replace(label="") if pack.pack_id == "terse_v1" else one for one in shown],
)
release_goes_unnoticed = instead(Proposal, "held_in", lambda *_: None)
rivals_are_released_together = instead(
    Proposal, "held_in", lambda proposal, knowledge: knowledge.successors.get(proposal.supersedes)
)
superseded_rows_stand = instead(
    Linker, "_in_order", lambda _linker, _packs, rows: [one for by_id in rows.values() for one in by_id.values()]
)
every_sentence_is_marked = instead(Move, "speculative", property(lambda move: True))
