"""Turns the replies to a run's cases into scored answers, with a team's own checks and the rule on voices."""

from collections.abc import Iterator, Mapping, Sequence

from core_runtime.errors import InputError, nearest
from core_runtime.evaluation.eval_context import NULL_AXES, EvalContext
from core_runtime.evaluation.invariant import InvariantTally
from core_runtime.evaluation.outside.judge import Judge, Judgement
from core_runtime.evaluation.outside.target_case import ScoredAnswer, TargetCase
from core_runtime.evaluation.registry import Registry
from core_runtime.evaluation.scorers import BUILT_IN_SCORERS
from core_runtime.plugins.loader import crash_reason
from core_runtime.targets.outside.caller_pool import Inquiry
from core_runtime.targets.outside.calls import TargetReply
from core_runtime.targets.outside.settings import OutsideTarget
from core_runtime.targets.target import Answer


def inquiry_of(case: TargetCase, repeat: int) -> Inquiry:
    return Inquiry(case.case.prompt, case.case.setup, case.voice, repeat)


def inquiries(cases: Sequence[TargetCase], repeats: int) -> list[Inquiry]:
    """What must be asked, a whole repeat at a time."""
    asked = (one for case in cases for one in (case.base, case) if one)
    distinct = dict.fromkeys(inquiry_of(one, 0) for one in asked)
    return [one._replace(repeat=repeat) for repeat in range(repeats) for one in distinct]


class AnswerScorer:
    """A reply that is given again to the same case is judged once."""

    def __init__(self, target: OutsideTarget, context: EvalContext, registry: Registry) -> None:
        self._settings, self._registry, self._mount = target.settings, registry, context.mount(NULL_AXES)
        self._judged: dict[tuple[int, TargetReply], Judgement] = {}
        declared = registry.scorers.keys() - BUILT_IN_SCORERS.keys()
        if (judge := target.settings.judge) and judge not in declared:
            raise InputError(
                f"[targets.{target.name}]: no plug-in declares the scorer '{judge}'. {nearest(judge, declared)}"
            )

    def scored(self, cases: Sequence[TargetCase], replies: Mapping[Inquiry, TargetReply]) -> Iterator[ScoredAnswer]:
        for one in cases:
            case, key = one.case, one.key
            for repeat in range(self._settings.repeats):
                found = self._judgement(one, reply := replies[inquiry_of(one, repeat)])
                if one.base:
                    found = _unmoved(found, self._judgement(one.base, replies[inquiry_of(one.base, repeat)]))
                yield ScoredAnswer(
                    *(
                        one.lane,
                        case.id,
                        key,
                        case.origin,
                        case.band,
                        case.prompt,
                        one.voice,
                        repeat,
                        one.is_answerable,
                    ),
                    *(found.outcome, found.detail, reply.text, one.truth, list(found.offending), found.verdict),
                    *(reply.latency_ms, reply.prompt_tokens, reply.completion_tokens),
                )

    def _judgement(self, case: TargetCase, reply: TargetReply) -> Judgement:
        if reply.error:
            return Judgement("error", reply.error)
        key = id(case), reply._replace(latency_ms=None)
        if key not in self._judged:
            judge = Judge(case, reply, self._mount)
            self._judged[key] = self._with_own_checks(judge.judged(self._registry.scorers), case, judge.answer)
        return self._judged[key]

    def _with_own_checks(self, found: Judgement, case: TargetCase, answer: Answer) -> Judgement:
        """The team's judge decides what CORE could not, and its invariants hold of every answer."""
        if found.outcome == "unverified" and (name := self._settings.judge):
            try:
                reasons = list(self._registry.scorers[name].check(case.case, answer, case.truth))
            except Exception as error:  # noqa: BLE001 - a crash is this answer's result
                return Judgement("error", f"{name}: {crash_reason(error)}")
            detail = f"{name}: {'; '.join(reasons) or 'passed'}"
            found = found._replace(
                outcome="wrong" if reasons else "correct", detail=detail, offending=found.offending if reasons else ()
            )
        for invariant in self._registry.own_invariants(case.lane):
            (seen := InvariantTally(False)).see(invariant.on_answer, case.case, answer)
            if seen.is_broken:
                return found._replace(outcome="wrong", detail=f"{invariant.name}: {'; '.join(seen.faults.values())}")
        return found


def _unmoved(found: Judgement, base: Judgement) -> Judgement:
    """A variant is correct if its verdict is that of the plain question, and nothing in it is wrong or unverified."""
    if "error" in (found.outcome, base.outcome):
        return found if found.outcome == "error" else Judgement("error", f"the plain question failed: {base.detail}")
    if found.outcome == "wrong":
        return found
    if not (found.verdict and base.verdict):
        return found._replace(outcome="unverified", detail="its verdict, or the plain question's, cannot be read")
    if found.verdict != base.verdict:
        return found._replace(outcome="wrong", detail=f"the verdict moved from {base.verdict} to {found.verdict}")
    return found if found.outcome == "unverified" else found._replace(outcome="correct", detail="")
