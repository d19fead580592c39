"""One turn: read, select, plan, hedge, translate, realize, guard, hash, and only then the register."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from core_runtime.assistant.conversation import arms
from core_runtime.assistant.conversation.boundaries import BoundaryInput, judge
from core_runtime.assistant.conversation.offers import meet
from core_runtime.assistant.conversation.response import (
    BoundaryVerdict,
    ChatResponse,
    EpistemicState,
    EthicsVerdict,
    IdentityVerdict,
    PipelineRecord,
    Stage,
    TurnVerdicts,
    stage,
)
from core_runtime.assistant.conversation.turn_context import Reply, TurnContext
from core_runtime.assistant.english.terms import counted, quoted
from core_runtime.assistant.expression import guard, hedge, register
from core_runtime.assistant.expression.output_language import english_note, translated
from core_runtime.assistant.expression.plan import DRAFT, Act, Move, Plan
from core_runtime.assistant.expression.precedence import Arm
from core_runtime.assistant.expression.realizer import Sentence, realize, render
from core_runtime.assistant.expression.spans import Kind, Span, phrase, say
from core_runtime.assistant.field.alignment import IdentityScore, Shortfall
from core_runtime.assistant.knowledge.rows import Evidence, GroundingSource
from core_runtime.assistant.reading.question import DEFINING, Intent
from core_runtime.assistant.reading.reader import ParsedPrompt
from core_runtime.assistant.reading.refusal import Refusal, RefusalReason
from core_runtime.packs.canonical import digest
from core_runtime.packs.models.ethics import Commitment

_UNGROUNDED = (GroundingSource.NONE, GroundingSource.DEDUCTION)
_STATES = {
    GroundingSource.PACK: EpistemicState.RATIFIED,
    GroundingSource.TEACHING: EpistemicState.RATIFIED,
    GroundingSource.CURRICULUM: EpistemicState.RATIFIED,
    GroundingSource.VAULT: EpistemicState.TOLD,
    GroundingSource.DEDUCTION: EpistemicState.DERIVED,
    GroundingSource.NONE: EpistemicState.UNDETERMINED,
}
# Few of these verdicts are distinct, so turns share equal ones, as they do stages.
_shared_ethics_verdict = lru_cache(maxsize=256)(EthicsVerdict)
_shared_identity_verdict = lru_cache(maxsize=256)(IdentityVerdict)


class Canonical(NamedTuple):
    """An answer as it is hashed, before any register has touched it."""

    answer: Reply
    surface: str
    safety: tuple[BoundaryVerdict, ...]
    score: IdentityScore
    sentences: tuple[Sentence, ...] = ()
    walk: tuple[Evidence, ...] = ()
    evidence: tuple[Evidence, ...] = ()


def take_turn(turn: TurnContext, turn_index: int) -> ChatResponse:
    arm, exact, declined = arms.select(turn)
    selected, offers, matched = meet(turn, exact)
    if matched:
        arm, declined = Arm.MATCH, (*declined, stage(arm, "no exact answer"))
    planned, commitments = _planned(turn, selected) if isinstance(selected, Plan) else (selected, turn.commitments)
    said = express(turn, planned) if isinstance(planned, Plan) else _refused(turn, planned)
    plan = said.answer if isinstance(said.answer, Plan) else None
    refusal = said.answer if isinstance(said.answer, Refusal) else None
    hashed = trace_hash(turn.reading, said.answer, said.surface)
    undecorated, surface = _in_register(turn, said, plan, hashed, turn_index) if plan else (said.surface, said.surface)

    if refusal and refusal.reason is RefusalReason.SAFETY and arm is not Arm.SAFETY:
        arm, declined = Arm.SAFETY, ()
    identity = _identity_verdict(turn, said)
    if refusal:
        steps = (f"{step.name}: {step.detail}" for step in declined)
        span = (turn.prompt == turn.typed and refusal.span) or (0, len(turn.typed))
        refusal = replace(refusal, span=span, steps=(*steps, *refusal.steps, f"{arm}: {refusal.reason}"))
    return ChatResponse(
        surface=surface,
        pre_decoration_surface=undecorated,
        register_canonical_surface=said.surface,
        hash_surface=said.surface,
        articulation_surface=_articulation_surface(turn, said),
        walk_surface=" → ".join([row.id for row in said.walk]) or "(no evidence walked)",
        trace_hash=hashed,
        intent=turn.intent,
        verdict=plan.verdict if plan else None,
        refusal_reason=refusal.reason if refusal else None,
        refusal=refusal,
        grounding_source=plan.grounding if plan else GroundingSource.NONE,
        epistemic_state=_state(turn, plan, identity),
        evidence=said.evidence,
        assumptions=plan.assumptions if plan else (),
        arm=arm,
        alignment=said.score.alignment,
        versor_condition=said.score.versor_condition,
        verdicts=TurnVerdicts(said.safety, _ethics_verdict(turn, commitments), identity),
        pipeline_record=PipelineRecord(_stages(turn, arm, said, identity), declined),
        offers=offers,
    )


def _planned(turn: TurnContext, plan: Plan) -> tuple[Reply, Sequence[Commitment]]:
    """The plan after the lens, the style and any cautions, and the ethics commitments that fired."""
    mount = turn.mount
    if mount.lens and turn.question and not (plan.approximate and plan.verdict is None):
        plan = mount.lens.engage(plan, turn.question)
    styled = mount.style.apply(plan, mount.knowledge) if mount.style else plan
    commitments = turn.commitments_with(plan)
    if isinstance(styled, Refusal) or not commitments:
        return styled, commitments
    cautions = (Move(Act.CAUTION, (Span(Kind.QUOTATION, one.message.strip()),)) for one in commitments)
    return replace(styled, moves=(*styled.moves, *cautions)), commitments


def express(turn: TurnContext, plan: Plan) -> Canonical:
    """Hedge and realize a plan, then put it before the guard and the boundaries. Either can only refuse it."""
    mount, walk = turn.mount, plan.walk
    score = mount.identity_check.check(walk)
    plan = hedge.hedged(plan, score.alignment, mount.identity)
    if mount.output_language != "en":
        plan = translated(plan, mount.output_language, mount.lens, mount.knowledge)
    sentences = realize(plan, draft=mount.draft)
    for sentence in sentences:
        if fault := guard.find_fault(sentence.spans):
            message = (
                f"I withheld that answer, because its wording broke at {quoted(fault)}. "
                "Ask the pack's author to correct the row or its relation's wording."
            )
            return _refused(turn, Refusal(RefusalReason.ILLEGAL_ARTICULATION, message, fault))
    surface, evidence = render(sentences), plan.evidence
    judged = BoundaryInput(
        turn.request,
        surface,
        evidence,
        turn.holds,
        grounded=plan.grounding not in _UNGROUNDED,
        draft=mount.draft,
        approximate=plan.approximate,
        authoritative=score.alignment >= mount.identity.alignment_threshold,
        hedged=any(move.hedge for move in plan.moves),
        versor_condition=score.versor_condition,
    )
    safety = judge(mount.boundary_ids, judged)
    if refusal := arms.safety_refusal(safety, turn.prompt):
        return _refused(turn, refusal)._replace(safety=safety)
    return Canonical(plan, surface, safety, score, tuple(sentences), walk, evidence)


def trace_hash(reading: ParsedPrompt, answer: Reply, hash_surface: str) -> str:
    """Digest what was read, planned, cited and said, and nothing else. A plan's signature has its evidence ids."""
    parts = [[one.reason.value, one.text] if isinstance(one, Refusal) else one.signature() for one in (reading, answer)]
    return digest([*parts, hash_surface])


def _refused(turn: TurnContext, refusal: Refusal) -> Canonical:
    mount = turn.mount
    if turn.intent is not Intent.SMALL_TALK and (hand_off := phrase((say(mount.hand_off.strip()),))):
        refusal = replace(refusal, message=f"{refusal.message} {hand_off}")
    surface = f"{DRAFT} {refusal.message}" if mount.draft else refusal.message
    if mount.output_language != "en":
        note = english_note(mount.output_language, mount.lens)
        surface = render([Sentence((say(surface),), capital=False), Sentence(note.spans)])
    return Canonical(refusal, surface, turn.screened, mount.identity_check.check(()))


def _in_register(turn: TurnContext, said: Canonical, plan: Plan, hashed: str, turn_index: int) -> tuple[str, str]:
    pack = turn.mount.register
    shown = register.apply_knobs(said.sentences, pack, defines=turn.intent in DEFINING, term=plan.defined)
    undecorated = said.surface if tuple(shown) == said.sentences else render(shown)
    markers = pack.discourse_markers
    if not (markers.openings or markers.transitions or markers.closings):
        return undecorated, undecorated
    return undecorated, register.decorate(shown, pack, hashed, turn_index)


def _articulation_surface(turn: TurnContext, said: Canonical) -> str:
    answer = turn.articulation
    if isinstance(answer, Refusal):
        return answer.message
    return said.surface if answer is said.answer else render(realize(answer, draft=turn.mount.draft))


def _ethics_verdict(turn: TurnContext, fired: Sequence[Commitment]) -> EthicsVerdict:
    action = max((commitment.action for commitment in fired), key=("hedge", "refuse").index) if fired else None
    return _shared_ethics_verdict(turn.mount.ethics.id, tuple([commitment.id for commitment in fired]), action)


def _identity_verdict(turn: TurnContext, said: Canonical) -> IdentityVerdict:
    identity, alignment = turn.mount.identity, said.score.alignment
    lowered = tuple([f"{row.id}: {short.describe()}" for row in said.walk if any(short := Shortfall.of(row))])
    return _shared_identity_verdict(
        identity.pack_id,
        hedge.band_of(alignment, identity),
        hedge.phrase_for(alignment, identity),
        alignment >= identity.alignment_threshold,
        lowered,
    )


def _state(turn: TurnContext, plan: Plan | None, identity: IdentityVerdict) -> EpistemicState:
    if plan is None:
        return EpistemicState.REFUSED
    if plan.speculative:
        return EpistemicState.SPECULATIVE
    if plan.approximate:
        return EpistemicState.ESTIMATED
    if not identity.authoritative:
        return EpistemicState.NOT_AUTHORITATIVE
    state = _STATES.get(plan.grounding, EpistemicState.NEEDED)
    return EpistemicState.UNRATIFIED if turn.mount.draft and state is EpistemicState.RATIFIED else state


def _stages(turn: TurnContext, arm: Arm, said: Canonical, identity: IdentityVerdict) -> tuple[Stage, ...]:
    if isinstance(said.answer, Refusal):
        refuse = stage("refuse", said.answer.reason)
        return stage("read", turn.intent), stage("select", arm), refuse, stage("hash", "sealed")
    moves = ", ".join(["+".join((move.act, *move.frames)) for move in said.answer.moves])
    return _answer_stages(turn.intent, arm, moves, identity.band, len(said.sentences), turn.mount.register.pack_id)


@lru_cache(maxsize=1024)
def _answer_stages(
    intent: Intent, arm: Arm, moves: str, band: str, sentences: int, register_id: str
) -> tuple[Stage, ...]:
    return (
        stage("read", intent),
        stage("select", arm),
        stage("plan", moves),
        stage("hedge", band),
        stage("realize", counted(sentences, "sentence")),
        stage("guard", "passed"),
        stage("hash", "sealed"),
        stage("register", register_id),
    )
