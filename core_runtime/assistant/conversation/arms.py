"""The arms. Each answers a turn, or says why it declines; the first answer in order of precedence is served."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import lru_cache

from core_runtime.assistant.conversation.response import BoundaryVerdict, Stage, stage
from core_runtime.assistant.conversation.turn_context import Declined, Reply, TurnContext
from core_runtime.assistant.english.terms import listed, quoted
from core_runtime.assistant.expression.arguments import conclude
from core_runtime.assistant.expression.lens import Morph
from core_runtime.assistant.expression.plan import Act, Plan, plan_of
from core_runtime.assistant.expression.precedence import PRECEDENCE, Arm
from core_runtime.assistant.expression.verification import estimate
from core_runtime.assistant.knowledge.rows import GroundingSource
from core_runtime.assistant.reading.assertions import Argument
from core_runtime.assistant.reading.budget import TooLargeError
from core_runtime.assistant.reading.question import DEFINING
from core_runtime.assistant.reading.refusal import Refusal, RefusalReason
from core_runtime.assistant.reasoning.deduction import decide


def safety_refusal(verdicts: Iterable[BoundaryVerdict], prompt: str) -> Refusal | None:
    for verdict in verdicts:
        if not verdict.upheld:
            message = f"I cannot do that: {verdict.detail}. Ask me a question that the packs can answer."
            return Refusal(RefusalReason.SAFETY, message, verdict.boundary_id, (0, len(prompt)))
    return None


def _safety(turn: TurnContext) -> Reply | Declined:
    return safety_refusal(turn.screened, turn.prompt) or "no boundary is crossed"


def _ethics(turn: TurnContext) -> Reply | Declined:
    for commitment in turn.commitments:
        if commitment.action == "refuse":
            return Refusal(RefusalReason.ETHICS, commitment.message, commitment.id, (0, len(turn.prompt)))
    return "no commitment refuses this"


def _logos_morph(turn: TurnContext) -> Reply | Declined:
    lens, question = turn.mount.lens, turn.question
    if not (turn.morphs and lens and question):
        return "no term is a word of the mounted lens"
    if abstained := [morph for morph in turn.morphs if isinstance(morph, Refusal)]:
        return abstained[0]
    morphs = [morph for morph in turn.morphs if isinstance(morph, Morph)]
    if question.intent in DEFINING and len(question.unknown) == len(question.terms) == len(morphs):
        answer: Reply = plan_of(*(lens.gloss(morph.anchor, Act.CLAIM) for morph in morphs))
    else:
        answer = select(turn, after=Arm.LOGOS_MORPH)[1]
    if isinstance(answer, Refusal):
        return answer
    return replace(answer, moves=(*map(lens.explain, morphs), *answer.moves))


def _deduction(turn: TurnContext) -> Reply | Declined:
    if not isinstance(turn.reading, Argument):
        return "not an argument"
    try:
        decision = decide(turn.premises, turn.reading.conclusion)
        return decision if isinstance(decision, Refusal) else conclude(decision, turn.mount.knowledge)
    except TooLargeError as error:
        return error.refusal()


def _curriculum(turn: TurnContext) -> Reply | Declined:
    answer = turn.articulation if isinstance(turn.determination, str) else turn.determination
    if isinstance(answer, Plan) and answer.grounding is GroundingSource.CURRICULUM:
        return answer
    return "the answer does not rest on a curriculum pack"


def _estimate(turn: TurnContext) -> Reply | Declined:
    asked = turn.question
    plan = estimate(turn.mount.knowledge, asked) if asked and asked.wanted == "truth" and asked.is_known else None
    return plan or "no licensed fact is the converse of the claim"


def _unknown_domain(turn: TurnContext) -> Reply | Declined:
    if not turn.question or turn.question.is_known:
        return "no term of the question is unknown"
    unknown = turn.question.unknown
    near = list(dict.fromkeys(name for term in unknown for name in turn.mount.knowledge.names.suggest(term.text)))[:3]
    advice = "Check the spelling, or have the term added to a knowledge pack."
    if near:
        advice = f"Did you mean {listed([quoted(name) for name in near], 'or')}?"
    names = list(dict.fromkeys(quoted(term.text, 80) for term in unknown))
    message = f"I have no entry for {listed(names, 'or')}. {advice}"
    return Refusal(RefusalReason.UNKNOWN_TERM, message, unknown[0].text, unknown[0].span, tuple(near))


ARMS: dict[Arm, Callable[[TurnContext], Reply | Declined]] = {
    Arm.SAFETY: _safety,
    Arm.ETHICS: _ethics,
    Arm.LOGOS_MORPH: _logos_morph,
    Arm.DEDUCTION: _deduction,
    Arm.CURRICULUM: _curriculum,
    Arm.DETERMINATION: lambda turn: turn.determination,
    Arm.ESTIMATE: _estimate,
    Arm.UNKNOWN_DOMAIN: _unknown_domain,
    Arm.ARTICULATION: lambda turn: turn.articulation,
}
_ORDER = [arm for arm, _ in PRECEDENCE if arm in ARMS]


def select(turn: TurnContext, after: Arm | None = None) -> tuple[Arm, Reply, tuple[Stage, ...]]:
    """The winning exact arm, its answer, and why each earlier arm declined."""
    first = _ORDER.index(after) + 1 if after else 0
    reasons: list[Declined] = []
    for arm in _ORDER[first:]:
        answer = ARMS[arm](turn)
        if not isinstance(answer, str):
            return arm, answer, _declined(first, *reasons)
        reasons.append(answer)
    raise AssertionError("the last arm always answers")


@lru_cache(maxsize=256)
def _declined(first: int, *reasons: Declined) -> tuple[Stage, ...]:
    return tuple(map(stage, _ORDER[first:], reasons))
