"""The arms. Each answers a turn, or says why it declines; the first answer in order of precedence is served."""

from collections.abc import Callable, Iterable
from dataclasses import replace

from core_runtime.conversation.hearing import Answer, Declined, Turn
from core_runtime.conversation.response import BoundaryVerdict, Stage, stage
from core_runtime.english.terms import listed, quoted
from core_runtime.expression.arguments import conclude
from core_runtime.expression.lens import Morph
from core_runtime.expression.plan import Act, Plan, plan_of
from core_runtime.expression.precedence import PRECEDENCE, Arm
from core_runtime.knowledge.rows import GroundingSource
from core_runtime.reading.assertions import Argument
from core_runtime.reading.question import Intent
from core_runtime.reading.refusal import Refusal, RefusalReason
from core_runtime.reasoning.deduction import decide


def safety_refusal(verdicts: Iterable[BoundaryVerdict], prompt: str) -> Refusal | None:
    for verdict in verdicts:
        if not verdict.upheld:
            message = f"I cannot do that: {verdict.detail}. Ask me a question that the packs can answer."
            return Refusal(RefusalReason.SAFETY, message, verdict.boundary_id, (0, len(prompt)))
    return None


def _safety(turn: Turn) -> Answer | Declined:
    return safety_refusal(turn.screened, turn.prompt) or "no boundary is crossed"


def _ethics(turn: Turn) -> Answer | Declined:
    for commitment in turn.commitments:
        if commitment.action == "refuse":
            return Refusal(RefusalReason.ETHICS, commitment.message, commitment.id, (0, len(turn.prompt)))
    return "no commitment refuses this"


def _logos_morph(turn: Turn) -> Answer | Declined:
    lens, question = turn.mount.lens, turn.question
    if not (turn.morphs and lens and question):
        return "no term is a word of the mounted lens"
    if abstained := [morph for morph in turn.morphs if isinstance(morph, Refusal)]:
        return abstained[0]
    morphs = [morph for morph in turn.morphs if isinstance(morph, Morph)]
    if question.intent in (Intent.DEFINITION, Intent.RECALL) and len(question.unknown) == len(question.terms) == len(
        morphs
    ):
        answer: Answer = plan_of(*(lens.gloss(morph.anchor, Act.CLAIM) for morph in morphs))
    else:
        answer = select(turn, after=Arm.LOGOS_MORPH)[1]
    if isinstance(answer, Refusal):
        return answer
    return replace(answer, moves=(*map(lens.explain, morphs), *answer.moves))


def _deduction(turn: Turn) -> Answer | Declined:
    if not isinstance(turn.reading, Argument):
        return "not an argument"
    decision = decide(turn.premises, turn.reading.conclusion)
    return decision if isinstance(decision, Refusal) else conclude(decision, turn.mount.knowledge)


def _curriculum(turn: Turn) -> Answer | Declined:
    answer = turn.articulation if isinstance(turn.determination, str) else turn.determination
    if isinstance(answer, Plan) and answer.grounding is GroundingSource.CURRICULUM:
        return answer
    return "the answer does not rest on a curriculum pack"


def _unknown_domain(turn: Turn) -> Answer | Declined:
    if turn.understood or not turn.question:
        return "no term of the question is unknown"
    unknown = turn.question.unknown
    near = list(dict.fromkeys(name for term in unknown for name in turn.mount.knowledge.names.suggest(term.text)))[:3]
    advice = "Check the spelling, or have the term added to a knowledge pack."
    if near:
        advice = f"Did you mean {listed([quoted(name) for name in near], 'or')}?"
    names = list(dict.fromkeys(quoted(term.text, 80) for term in unknown))
    message = f"I have no entry for {listed(names, 'or')}. {advice}"
    return Refusal(RefusalReason.UNKNOWN_TERM, message, unknown[0].text, unknown[0].span, tuple(near))


ARMS: dict[Arm, Callable[[Turn], Answer | Declined]] = {
    Arm.SAFETY: _safety,
    Arm.ETHICS: _ethics,
    Arm.LOGOS_MORPH: _logos_morph,
    Arm.DEDUCTION: _deduction,
    Arm.CURRICULUM: _curriculum,
    Arm.DETERMINATION: lambda turn: turn.determination,
    Arm.ESTIMATE: lambda turn: turn.estimate or "no licensed fact is the converse of the claim",
    Arm.UNKNOWN_DOMAIN: _unknown_domain,
    Arm.ARTICULATION: lambda turn: turn.articulation,
}
_ORDER = [arm for arm, _ in PRECEDENCE]


def select(turn: Turn, after: Arm | None = None) -> tuple[Arm, Answer, tuple[Stage, ...]]:
    """The winning arm, its answer, and why each earlier arm declined."""
    declined: list[Stage] = []
    for arm in _ORDER[_ORDER.index(after) + 1 :] if after else _ORDER:
        answer = ARMS[arm](turn)
        if not isinstance(answer, str):
            return arm, answer, tuple(declined)
        declined.append(stage(arm, answer))
    raise AssertionError("the last arm always answers")
