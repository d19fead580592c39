"""The one change that blocks promotion: a written case, still held, that was correct and no longer is."""

from collections.abc import Callable, Hashable, Iterator, Mapping
from dataclasses import dataclass, replace

from core_runtime.evaluation.case import Case
from core_runtime.evaluation.outcomes import Outcome
from core_runtime.evaluation.scorers import Scorer, score
from core_runtime.release_format.release import read_head
from core_runtime.releases.candidate import Candidate
from core_runtime.releases.sides import Side, live_side
from core_runtime.targets.target import Answer
from core_runtime.warehouse.store import TableStore
from core_runtime.warehouse.tables import CASE_RESULTS
from core_runtime.workspace.paths import Workspace
from core_runtime.workspace.settings import Settings


@dataclass(frozen=True, slots=True)
class Regression:
    case: str
    place: str
    prompt: str
    outcome: str
    detail: str

    def reason(self, before: str) -> str:
        return (
            f"{self.place}: case {self.case} was correct on {before} and is now {self.outcome} ({self.detail}). "
            "Mend the packs, or change or delete the case."
        )


def claim(case: Case) -> Hashable:
    """What a case asserts. Renaming it, moving it or adding `may_refuse` leaves this as it was."""
    return case.prompt, case.setup, case.config, case.expect


def regressions(
    before: Side, after: Side, scorers: Mapping[str, Scorer], may_differ: Callable[[Case], bool] = lambda case: True
) -> list[Regression]:
    """A case is passed over unless the two sides' answers to it `may_differ`."""
    return _once_correct(before, list(_shortfalls(after, scorers, may_differ)), scorers)


def regression_blockers(workspace: Workspace, candidate: Candidate) -> list[str]:
    """Why the candidate may not replace the live release.

    That is opened only if a case falls short, so a candidate that gets them all right can replace a damaged one.
    """
    head = read_head(workspace)
    if head is None or head.candidate == candidate.digest:
        return []
    scorers = candidate.registry.scorers
    settings = Settings.model_validate(candidate.contents.policy)
    side = Side("the candidate", candidate.digest, candidate.packs, settings, candidate.cases)
    correct = _known_correct(workspace, candidate)
    due = {claim(case) for name, case in side.written().items() if name not in correct}
    shortfalls = list(_shortfalls(side, scorers, lambda case: claim(case) in due))
    live = live_side(workspace) if shortfalls else None
    return [one.reason(live.label) for one in _once_correct(live, shortfalls, scorers)] if live else []


def _known_correct(workspace: Workspace, candidate: Candidate) -> set[str]:
    """The written cases that every run of this candidate has found correct, and that need not be asked again."""
    columns = ("lane", "case_id", "origin", "outcome")
    rows = TableStore(workspace).rows(CASE_RESULTS, candidate=candidate.digest, columns=columns)
    found = {
        (f"{row['lane']}/{row['case_id']}", row["outcome"] == "correct") for row in rows if row["origin"] != "derived"
    }
    return {name for name, is_correct in found if is_correct and (name, False) not in found}


def score_known(case: Case, answer: Answer, scorers: Mapping[str, Scorer]) -> tuple[Outcome, str]:
    """Score a case from either side with the workspace's own scorers, and pass over any that it does not have.

    So comparing with a release or with another folder never runs their code.
    """
    known = tuple(one for one in case.expect.scorers if one[0] in scorers)
    return score(replace(case, expect=replace(case.expect, scorers=known)), answer, scorers)


def _shortfalls(
    side: Side, scorers: Mapping[str, Scorer], wanted: Callable[[Case], bool]
) -> Iterator[tuple[Case, Regression]]:
    for name, case in side.written().items():
        if not wanted(case):
            continue
        outcome, detail = score_known(case, side.context.ask(case), scorers)
        if outcome != "correct":
            yield case, Regression(name, case.place, case.prompt, outcome, detail)


def _once_correct(
    before: Side, shortfalls: list[tuple[Case, Regression]], scorers: Mapping[str, Scorer]
) -> list[Regression]:
    held = {claim(case) for case in before.written().values()}
    return [
        regression
        for case, regression in shortfalls
        if claim(case) in held and score_known(case, before.context.ask(case), scorers)[0] == "correct"
    ]
