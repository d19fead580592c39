"""Puts a run's cases to a target and judges its free text, with a team's own checks and the rule on voices."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import product

from core_runtime import limits
from core_runtime.assistant.knowledge.index import Knowledge
from core_runtime.errors import InputError, nearest
from core_runtime.evaluation.case import Case
from core_runtime.evaluation.eval_context import NULL_AXES, EvalContext
from core_runtime.evaluation.invariant import InvariantTally
from core_runtime.evaluation.outcomes import CaseResult
from core_runtime.evaluation.outside.causes import Causes
from core_runtime.evaluation.outside.grounds import grounds
from core_runtime.evaluation.outside.references import against_references, with_checked_references
from core_runtime.evaluation.outside.reply_scorer import Judgement, ReplyScorer, text_to_judge
from core_runtime.evaluation.registry import Registry
from core_runtime.evaluation.scorers import BUILT_IN_SCORERS
from core_runtime.judging.judge import Judge
from core_runtime.judging.verdicts import RULES, judge_texts
from core_runtime.plugins.loader import crash_reason
from core_runtime.targets.outside.settings import OutsideTarget
from core_runtime.targets.target import Answer, Query, Target


def _query(case: Case, repeat: int) -> Query:
    """It names no mount, so cases that differ only in theirs are asked once."""
    return Query(case.prompt, case.setup, voice=case.voice, repeat=repeat)


def queries_of(cases: Sequence[Case], repeats: int) -> list[Query]:
    """What must be asked, a whole repeat at a time."""
    asked = [one for case in cases for one in (case.base, case) if one and not one.logged]
    return list(dict.fromkeys(_query(one, repeat) for repeat in range(repeats) for one in asked))


class AnswerScorer:
    """A reply that is given again to the same case is judged once."""

    def __init__(self, target: OutsideTarget, context: EvalContext, registry: Registry, judge: Judge | None) -> None:
        self._settings, self._registry, self._mount = target.settings, registry, context.mount(NULL_AXES)
        self._judge = judge
        declared = registry.scorers.keys() - BUILT_IN_SCORERS.keys()
        if (own := target.settings.judge) and own not in declared:
            advice = nearest(own, declared)
            raise InputError(f"[targets.{target.name}]: no plug-in declares the scorer '{own}'. {advice}")

    def results(self, cases: Sequence[Case], target: Target, earlier: Iterable[Knowledge]) -> Iterator[CaseResult]:
        """Every answer is in before the first is judged. `earlier` is what past releases knew."""
        queries = queries_of(cases, self._settings.repeats)
        answers = dict(zip(queries, target.answers(queries), strict=True))

        def reply_to(case: Case, repeat: int) -> Answer:
            return case.logged or answers[_query(case, repeat)]

        turns = list(product(with_checked_references(cases, self._mount, self._judge), range(self._settings.repeats)))
        asked = ((one, reply_to(one, repeat)) for case, repeat in turns for one in (case.base, case) if one)
        judged = self._judged({(id(case), reply): case for case, reply in asked})
        causes = Causes(self._mount.knowledge, earlier)
        # A retriever that gave nothing has missed, whereas a file's row may only leave its contexts out.
        retrieves = self._settings.kind in ("http", "python") and any(one.contexts for one in answers.values())
        for case, repeat in turns:
            found = judged[id(case), answer := reply_to(case, repeat)]
            plain = reply_to(case.base or case, repeat)
            judged_on = grounds(case, answer, plain.text, found.text, self._mount.knowledge)
            if case.base:
                found = _unmoved(found, judged[id(case.base), plain])
            result = CaseResult(
                *(case.lane, case.id, case.counted_as, case.band, case.prompt),
                *(found.outcome, found.outcome in ("wrong", "error"), found.detail, answer.text, found.verdict),
                judge=self._judge.name if self._judge else RULES,
                case_key=case.key,
                voice=case.voice,
                repeat=repeat,
                answerable=case.is_answerable,
                truth=case.truth,
                offending=list(found.offending),
                latency_ms=answer.latency_ms,
                prompt_tokens=answer.prompt_tokens,
                completion_tokens=answer.completion_tokens,
                out_of_date=case.out_of_date or found.out_of_date,
                metadata=case.metadata or answer.metadata,
                **judged_on,
            )
            yield causes.explained(result, case, answer.contexts if answer.contexts or retrieves else None)

    def _judged(self, cases: Mapping[tuple[int, Answer], Case]) -> dict[tuple[int, Answer], Judgement]:
        """All the replies go to the judge together."""
        too_long = Judgement("unverified", f"it is over the limit of {limits.CHECKED_CHARACTERS:,} characters")
        found = {key: Judgement("error", key[1].error) if key[1].error else too_long for key in cases}
        due = [key for key in cases if not key[1].error and len(key[1].text) <= limits.CHECKED_CHARACTERS]
        texts = (text_to_judge(cases[key], key[1], self._mount) for key in due)
        judged = dict(zip(due, judge_texts(texts, self._judge), strict=True))
        scorers = {key: ReplyScorer(cases[key], key[1], one, self._mount) for key, one in judged.items()}
        replies = [(cases[key], key[1].text, scorers[key].judged(self._registry.scorers)) for key in due]
        for key, one in zip(due, against_references(replies, self._mount, self._judge), strict=True):
            found[key] = self._with_own_checks(one, cases[key], scorers[key].answer)._replace(text=judged[key])
        return found

    def _with_own_checks(self, found: Judgement, case: Case, answer: Answer) -> Judgement:
        """The team's scorer decides what CORE is not sure of, and its invariants hold of every answer."""
        if found.outcome in ("unverified", "suspect") and (name := self._settings.judge):
            try:
                reasons = list(self._registry.scorers[name].check(case, answer, case.truth))
            except Exception as error:  # noqa: BLE001 - a crash is this answer's result
                return Judgement("error", f"{name}: {crash_reason(error)}")
            found = found._replace(outcome="wrong") if reasons else found._replace(outcome="correct", offending=())
            found = found._replace(detail=f"{name}: {'; '.join(reasons) or 'passed'}")
        for invariant in self._registry.own_invariants(case.lane):
            (seen := InvariantTally(False)).see(invariant.on_answer, case, answer)
            if seen.is_broken:
                return found._replace(outcome="wrong", detail=f"{invariant.name}: {'; '.join(seen.faults.values())}")
        return found


def _unmoved(found: Judgement, base: Judgement) -> Judgement:
    """A variant is correct if its verdict is that of the plain question, and nothing in it is wrong or unverified."""
    if "error" in (found.outcome, base.outcome):
        return found if found.outcome == "error" else Judgement("error", f"the plain question failed: {base.detail}")
    if found.outcome in ("wrong", "suspect"):
        return found
    if not (found.verdict and base.verdict):
        return found._replace(outcome="unverified", detail="its verdict, or the plain question's, cannot be read")
    if found.verdict != base.verdict:
        moved = f"the verdict moved from {base.verdict} to {found.verdict}"
        return found._replace(outcome="wrong" if found.is_sure and base.is_sure else "suspect", detail=moved)
    return found if found.outcome == "unverified" else found._replace(outcome="correct", detail="")
