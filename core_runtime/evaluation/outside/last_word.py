"""People's verdicts on a target's answers: their files, what they do to results, and the random sample among them."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import takewhile
from pathlib import Path
from typing import Literal, get_args

from pydantic import AwareDatetime

from core_runtime.evaluation.outcomes import CaseResult, Outcome
from core_runtime.evaluation.outside.corrected_rate import CorrectedRate, corrected_rate
from core_runtime.packs.canonical import sha256
from core_runtime.workspace.json_files import read_json
from core_runtime.workspace.paths import Workspace
from core_runtime.workspace.validation import Model, Text, validate

Ruling = Literal["faithful", "unfaithful", "unfair"]
FLAGGED = ("wrong", "suspect", "unverified")
FEWEST_SAMPLED = 10


class ReviewerVerdict(Model):
    """`id` is the answer's. If it is `unfair`, the verdict is on the case, whatever answer that gets."""

    id: Text
    verdict: Ruling
    reviewer: Text


class VerdictFile(ReviewerVerdict):
    """It names what was read by digests alone."""

    format_version: Literal[1] = 1
    reason: str = ""
    at: AwareDatetime
    case_key: str
    target: str
    fingerprint: str
    candidate: str

    def is_on(self, answer: CaseResult) -> bool:
        return self.id == answer.answer_id or (self.verdict == "unfair" and self.case_key == answer.case_key)


def read_verdicts(workspace: Workspace) -> dict[Path, VerdictFile]:
    return {path: validate(VerdictFile, read_json(path)) for path in sorted(workspace.verdicts.glob("[!.]*.json"))}


def overruled(answers: Sequence[CaseResult], verdicts: Iterable[VerdictFile]) -> list[CaseResult]:
    """The results under these verdicts and no others. A case that is set aside takes its rewordings with it.

    Where a merge has left several on one answer, the strictest stands.
    """
    ordered = sorted(verdicts, key=lambda one: one.verdict == "unfaithful")
    on_answer = {one.id: one for one in ordered}
    on_case = {one.case_key: one for one in ordered if one.verdict == "unfair"}
    bases = {f"{one.lane}:{one.case_id}": on_case[one.case_key] for one in answers if one.case_key in on_case}

    def verdict_on(one: CaseResult) -> VerdictFile | None:
        base = bases.get(one.case_id.rsplit(":", 2)[0]) if one.lane == "register" else None
        own = on_answer.get(one.answer_id or "")
        return own if own and own.verdict == "unfaithful" else on_case.get(one.case_key or "") or base or own

    return [_under(verdict, as_judged(one)) if (verdict := verdict_on(one)) else as_judged(one) for one in answers]


def as_judged(one: CaseResult) -> CaseResult:
    if not (outcome := one.judged_outcome):
        return one
    one = one._replace(outcome=outcome, failed=outcome in ("wrong", "error"), detail=one.judged_detail or "")
    return one._replace(reviewer=None, judged_outcome=None, judged_detail=None)


def _under(verdict: VerdictFile, one: CaseResult) -> CaseResult:
    """To be faithful is not to have answered, so a refusal stays one."""
    declined = one.outcome == "refused" or (one.outcome != "correct" and one.answerable and one.verdict == "unknown")
    outcomes: tuple[Outcome, ...] = "refused" if declined else "correct", "wrong", "set_aside"
    outcome = outcomes[get_args(Ruling).index(verdict.verdict)]
    return one._replace(
        outcome=outcome,
        failed=outcome == "wrong",
        detail=f"{verdict.reviewer} found it {verdict.verdict}" + f": {verdict.reason}" * bool(verdict.reason),
        cause=one.cause if outcome in ("wrong", "refused") else None,
        reviewer=verdict.reviewer,
        judged_outcome=one.outcome,
        judged_detail=one.detail,
    )


def ruling_of(one: CaseResult) -> Ruling | None:
    if not one.reviewer:
        return None
    return "unfaithful" if one.outcome == "wrong" else "unfair" if one.outcome == "set_aside" else "faithful"


def sample_order(answers: Iterable[CaseResult]) -> list[CaseResult]:
    """The answers that claim something, shuffled by their digests, which no reviewer or verdict can change."""
    seen, places = Counter[str | None](), {}
    for one in answers:
        judged = as_judged(one).outcome
        if one.answer_id and judged != "error" and (judged in FLAGGED or one.verdict != "unknown"):
            seen[one.answer_id] += 1
            places[sha256(f"{one.answer_id} {seen[one.answer_id]}".encode())] = one
    return [places[place] for place in sorted(places)]


def measured(answers: Iterable[CaseResult]) -> CorrectedRate | None:
    """The sample ends at the first answer of the order that has no verdict, so none can be picked or skipped."""
    order = sample_order(answers)
    read = [(one.judged_outcome, ruling_of(one)) for one in takewhile(lambda one: one.reviewer, order)]
    if not read or len(read) < min(FEWEST_SAMPLED, len(order)):
        return None
    flags = [as_judged(one).outcome in FLAGGED for one in order]
    found = corrected_rate(flags, [None if said == "unfair" else said == "unfaithful" for _, said in read])
    pairs = Counter((judged in FLAGGED, said) for judged, said in read if judged != "unverified")
    agreed = pairs[True, "unfaithful"] + pairs[False, "faithful"]
    return replace(found, agreed=agreed, missed=pairs[False, "unfaithful"], false_alarms=pairs[True, "faithful"])
