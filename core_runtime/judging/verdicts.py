"""Judges whole texts: by the rules where they are sure, and otherwise by a judge, many texts at a time."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from core_runtime import limits
from core_runtime.errors import InputError
from core_runtime.judging.calibration import SETTLED, Signals, verdicts_of
from core_runtime.judging.changed_values import asserted_values
from core_runtime.judging.claim import CheckResult, Claim, ClaimEvidence, ClaimVerdict, Stance
from core_runtime.judging.disputed import disputed
from core_runtime.judging.judge import Entailment, Judge, Opinion
from core_runtime.judging.reply import plain_claim, without_markup
from core_runtime.judging.rules import Doubt, RuledText, Truth, rule_on
from core_runtime.judging.stance import corrects_a_value, plain_side, premise_of
from core_runtime.packs.conflict import Conflict
from core_runtime.statements.words import content_keys
from core_runtime.text.reasoning_tags import without_reasoning
from core_runtime.text.sentences import TextSpan

RULES = "rules"
_CANNOT_ANSWER = "I don't know."
_STANCE_WORDS = 80
_Opinions = dict[Entailment, Opinion]


class TextToJudge(NamedTuple):
    """`premise` is what a yes would affirm, if the caller knows that better than the question's grammar tells."""

    text: str
    truth: Truth
    question: str = ""
    premise: str = ""


class JudgedText(NamedTuple):
    """`claims` are those of the `result`, without the courtesies around them.

    It `declines` if any part of it does. `is_plain` says that rules read the stance.
    `error` says why the judge gave no verdict on some claim. `nearest` has what the sources say of each claim, by its
    span, which is the same under any judge.
    """

    result: CheckResult
    claims: Sequence[Claim]
    declines: bool
    is_plain: bool
    error: str
    nearest: dict[TextSpan, tuple[ClaimEvidence, ...]]


class _Pending(NamedTuple):
    text: str
    ruled: RuledText
    side: Stance | None
    agreement: Entailment | None
    is_an_answer: bool
    conflicts: Sequence[Conflict]


def check_text(text: str, truth: Truth, judge: Judge | None = None, question: str | None = None) -> CheckResult:
    pending = _pending(TextToJudge(text, truth, question or ""))
    if judge and len(pending.ruled.doubts) > limits.JUDGED_CLAIMS:
        raise InputError(f"The text has over {limits.JUDGED_CLAIMS:,} claims for the judge. Check it in parts.")
    return _weighed([pending], judge)[0].result


def judge_texts(texts: Iterable[TextToJudge], judge: Judge | None) -> list[JudgedText]:
    """With no `judge`, what the rules leave is unverified."""
    return _weighed([_pending(one) for one in texts], judge)


def _weighed(pending: Sequence[_Pending], judge: Judge | None) -> list[JudgedText]:
    """A judge that does not grade is asked once, about everything, so that its calls are known beforehand."""
    doubts = [doubt for one in pending for doubt in one.ruled.doubts.values() if doubt.excerpt.best]
    opinions = _Opinions()

    def weigh(questions: Iterable[Entailment]) -> None:
        if judge and (due := list(dict.fromkeys(one for one in questions if one not in opinions))):
            opinions.update(zip(due, judge.weigh(due), strict=True))

    agreements = [one.agreement for one in pending if one.agreement]
    if judge and judge.grades:
        weigh([*agreements, *(doubt.close for doubt in doubts)])
        weigh(_as_a_yes(one) for one in agreements if not _side(opinions[one]))
        weigh(doubt.wide for doubt in doubts if opinions[doubt.close].support < SETTLED)
        weigh(Entailment(doubt.claim, _CANNOT_ANSWER) for one in pending for doubt in _may_decline(one, opinions))
    else:
        weigh([*agreements, *(doubt.wide for doubt in doubts)])
    return [_judged(one, judge, opinions) for one in pending]


def _pending(one: TextToJudge) -> _Pending:
    ruled, premise = rule_on(one.text, one.truth, one.question), one.premise or premise_of(one.question)
    reply = without_markup(without_reasoning(one.text))
    side, agreement = None, None
    if premise and (ruled.claims or not ruled.declines):
        side = plain_side(premise, reply)
        if not side and reply.strip() and not corrects_a_value(premise, reply):
            agreement = Entailment(" ".join(reply.split()[:_STANCE_WORDS]), premise[:1].upper() + premise[1:])
    return _Pending(one.text, ruled, side, agreement, bool(one.question), one.truth.conflicts)


def _as_a_yes(agreement: Entailment) -> Entailment:
    """For a reply that takes a side without repeating the premise."""
    return Entailment(f"Is it true? {agreement.claim} Answer: {agreement.evidence}", "The answer is yes.")


def _opinions_on(doubt: Doubt, opinions: _Opinions) -> list[Opinion]:
    return [opinions[one] for one in (doubt.close, doubt.wide) if one in opinions] or [Opinion()]


def _may_decline(one: _Pending, opinions: _Opinions) -> list[Doubt]:
    """The unsupported claims of a short reply, which may be a way of declining that the rules do not know."""
    doubts = one.ruled.doubts.values() if len(one.ruled.claims) <= 2 else ()
    found = (doubt for doubt in doubts if not doubt.signals.new_values)
    return [doubt for doubt in found if max(own.support for own in _opinions_on(doubt, opinions)) < SETTLED]


def _judged(one: _Pending, judge: Judge | None, opinions: _Opinions) -> JudgedText:
    claims, doubts = dict(enumerate(one.ruled.claims)), dict(one.ruled.doubts if judge else {})
    declines = one.ruled.declines
    for at, doubt in list(doubts.items()):
        if opinions.get(Entailment(doubt.claim, _CANNOT_ANSWER), Opinion()).support > 0.5:
            declines = True
            del claims[at], doubts[at]
    found = {at: _opinions_on(doubt, opinions) for at, doubt in doubts.items()}
    signals = [_signals(doubt, found[at]) for at, doubt in doubts.items()]
    verdicts = list(map(_outright, signals))
    if judge and judge.grades:
        is_a_guess = declines and len(claims) <= 2
        verdicts = verdicts_of(signals, among=len(claims), is_an_answer=one.is_an_answer and not is_a_guess)
    for (at, doubt), verdict in zip(doubts.items(), verdicts, strict=True):
        claims[at] = _with_verdict(claims[at], doubt, verdict, found[at][-1])
    claims = {at: disputed(claim, one.text[slice(*claim.span)], one.conflicts) for at, claim in claims.items()}
    agreed = opinions.get(one.agreement, Opinion()) if one.agreement else Opinion()
    stance = one.side or _side(agreed)
    if not stance and one.agreement and opinions.get(_as_a_yes(one.agreement), Opinion()).support > 0.5:
        stance = "yes"
    gives_a_value = any(asserted_values(plain_claim(one.text[slice(*claim.span)])) for claim in claims.values())
    is_silent = not claims and (not one.agreement or one.text.rstrip().endswith("?"))
    if ((declines and not gives_a_value) or is_silent) and not (one.side or (stance and claims)):
        stance = "unknown"
    error = next((last.error for last in (agreed, *(some[-1] for some in found.values())) if last.error), "")
    result = _result(one.text, list(claims.values()), judge.name if judge else RULES, stance)
    own = [replace(claim, text=one.text[slice(*claim.span)].strip()) for claim in claims.values()]
    is_plain = bool(one.side) or (one.ruled.declines and not one.ruled.claims)
    nearest = {claim.span: claim.evidence or _near(one.ruled.doubts[at]) for at, claim in enumerate(one.ruled.claims)}
    return JudgedText(result, own, declines or stance == "unknown", is_plain, error, nearest)


def _near(doubt: Doubt) -> tuple[ClaimEvidence, ...]:
    return tuple(one.evidence() for one in doubt.excerpt.best if content_keys(one.text) & content_keys(doubt.claim))


def _signals(doubt: Doubt, found: Sequence[Opinion]) -> Signals:
    support, contradiction = max(one.support for one in found), min(one.contradiction for one in found)
    return doubt.signals._replace(support=support, contradiction=contradiction)


def _outright(claim: Signals) -> ClaimVerdict:
    return "supported" if claim.support else "contradicted" if claim.contradiction else "unsupported"


def _side(agreed: Opinion) -> Stance | None:
    return "yes" if agreed.support > max(agreed.contradiction, 0.3) else "no" if agreed.contradiction > 0.5 else None


def _with_verdict(claim: Claim, doubt: Doubt, verdict: ClaimVerdict, opinion: Opinion) -> Claim:
    if opinion.error:
        return replace(claim, reason=f"the judge failed: {opinion.error}")
    relied_on = doubt.excerpt.best
    if opinion.quote:
        relied_on = [max(doubt.excerpt.sentences, key=lambda one: len(one.content & content_keys(opinion.quote)))]
    evidence = tuple(one.evidence() for one in relied_on)
    if doubt.unknown_term:
        return Claim("", claim.span, "unsupported", "model", reason="it speaks of a term that no source has")
    if verdict == "supported" and (rule := doubt.dropped_exception):
        both = ClaimEvidence(rule.of.id, rule.of.source, f"{rule.text} {rule.exception}")
        return Claim("", claim.span, "unsupported", "model", (both,), reason="it leaves out the source's exception")
    if verdict == "supported":
        return Claim("", claim.span, verdict, "model", evidence)
    reason = "the sources seem to say otherwise" if verdict == "contradicted" else "the sources do not seem to say so"
    shown = evidence if verdict == "contradicted" or opinion.quote else _near(doubt)
    return Claim("", claim.span, verdict, "model", shown, doubt.marked, reason)


def _result(text: str, claims: Sequence[Claim], judge: str, stance: Stance | None) -> CheckResult:
    """What only frames the answer joins the claim beside it. A bare yes or no cannot be judged by its own words."""
    whole = len(text) - len(text.lstrip()), len(text.rstrip())
    if not claims:
        nothing = (Claim(text.strip(), whole, "unverified", reason="it claims nothing"),) * bool(text.strip())
        return CheckResult(nothing, True if nothing and stance == "unknown" else None, judge, stance)
    starts = [whole[0], *(claim.span[0] for claim in claims[1:])]
    spans = [(start, start + len(text[start:end].rstrip())) for start, end in pairwise((*starts, whole[1]))]
    placed = (replace(claim, text=text[slice(*span)], span=span) for claim, span in zip(claims, spans, strict=True))
    verdicts = {claim.verdict for claim in claims}
    faithful = False if verdicts & {"contradicted", "unsupported"} else None if "unverified" in verdicts else True
    return CheckResult(tuple(placed), faithful, judge, stance)
