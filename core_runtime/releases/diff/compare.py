"""Asks both sides the questions of both, and groups the answers that changed. No I/O."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from core_runtime.errors import CoreError
from core_runtime.evaluation.case import Case
from core_runtime.evaluation.scorers import BUILT_IN_SCORERS, Scorer
from core_runtime.packs.conflict import Conflict
from core_runtime.packs.families import AXES
from core_runtime.releases.diff import contents
from core_runtime.releases.diff.asker import Asker
from core_runtime.releases.diff.contents import Edit
from core_runtime.releases.diff.labels import LabelChanges, label_changes
from core_runtime.releases.diff.questions import NO_GOLD, is_sampled, questions
from core_runtime.releases.diff.words import MarkedWords, marked, replaced
from core_runtime.releases.regressions import Regression, regressions, score_known
from core_runtime.releases.sides import Side
from core_runtime.targets.target import Answer

GROUPS = {
    "newly_wrong": "Newly wrong",
    "newly_refused": "Newly refused",
    "newly_answered": "Newly answered",
    "changed_in_substance": "Changed in substance",
    "reworded_only": "Reworded only",
}


@dataclass(frozen=True, slots=True)
class ComparedAnswer:
    surface: str
    trace_hash: str | None
    verdict: str | None
    refusal_reason: str | None


@dataclass(frozen=True, slots=True)
class ChangedAnswer:
    """`mount` names the packs chosen over the defaults. An answer is None where its side lacks one of them.

    `times` counts the journalled turns that change in just this way.
    """

    case: str
    origin: str
    prompt: str
    setup: tuple[str, ...]
    mount: tuple[str, ...]
    before: ComparedAnswer | None
    after: ComparedAnswer | None
    words: tuple[MarkedWords, ...]
    fault: str
    times: int = 1


@dataclass(frozen=True, slots=True)
class SideName:
    label: str
    digest: str | None


@dataclass(frozen=True, slots=True)
class Diff:
    """With no `before`, everything is added and nothing is asked. `sampled` says that unedited rows were left out.

    With a `fault`, nothing could be asked, and only the edits are known.
    """

    before: SideName | None
    after: SideName
    packs: tuple[Edit, ...]
    entries: tuple[Edit, ...]
    cases: tuple[Edit, ...]
    settings: tuple[Edit, ...]
    asked: int = 0
    sampled: bool = False
    answers: dict[str, list[ChangedAnswer]] = field(default_factory=lambda: {group: [] for group in GROUPS})
    regressions: tuple[Regression, ...] = ()
    fault: str = ""
    labels: LabelChanges = field(default_factory=lambda: LabelChanges((), {}))
    conflicts: tuple[Conflict, ...] = ()
    """The open ones that block, or that `before` did not have."""

    @property
    def is_blocked(self) -> bool:
        return bool(self.regressions) or any(one.blocks for one in self.conflicts)


def edits(before: Side | None, after: Side, scorers: Mapping[str, Scorer] = BUILT_IN_SCORERS) -> Diff:
    """What differs in the files, and the regressions. No other question is asked yet."""
    found = tuple(regressions(before, after, scorers)) if before else ()
    return replace(file_edits(before, after), regressions=found)


def unanswered(before: Side | None, after: Side, fault: CoreError) -> Diff:
    """All that can be said when `fault` stops the questions: the edits, which need no mount."""
    return replace(file_edits(before, after), fault=str(fault))


def file_edits(before: Side | None, after: Side) -> Diff:
    known = {one.id for one in before.conflicts} if before else ()
    return Diff(
        before=SideName(before.label, before.digest) if before else None,
        after=SideName(after.label, after.digest),
        packs=tuple(contents.pack_edits(before, after)),
        entries=tuple(contents.row_edits(before, after)),
        cases=tuple(contents.case_edits(before, after)),
        settings=tuple(contents.setting_edits(before, after)) if before else (),
        conflicts=tuple(one for one in after.conflicts if one.blocks or one.id not in known),
    )


def compare(before: Side | None, after: Side, scorers: Mapping[str, Scorer] = BUILT_IN_SCORERS) -> Diff:
    """Raises a `CoreError` if a side cannot be read or mounted. See `unanswered`."""
    after.check()
    diff = file_edits(before, after)
    if before is None:
        return diff
    asker = Asker(before, after)
    regressed = regressions(before, after, scorers, lambda case: asker.answers(case) is not None)
    asked: dict[Hashable, tuple[list[Case], list[Case]]] = {}
    edited = {row.name for row in diff.entries}
    for at, side in enumerate((before, after)):
        for case in questions(side, diff.packs, edited):
            asked.setdefault((case.prompt, case.setup, case.config, case.on_probes), ([], []))[at].append(case)
    for old_cases, new_cases in asked.values():
        case = min((*new_cases, *old_cases), key=lambda one: one.origin != "written")
        if (answers := asker.answers(case)) is None:
            continue
        old, new = answers
        fault = _fault(new_cases, new, scorers)
        if group := group_of(old, new, newly_wrong=bool(fault) and not _fault(old_cases or new_cases, old, scorers)):
            diff.answers[group].append(changed_answer(case, old, new, fault))
    sampled = is_sampled(before) or is_sampled(after)
    labels = label_changes(after, asker)
    return replace(diff, asked=len(asked), sampled=sampled, regressions=tuple(regressed), labels=labels)


def _fault(cases: Sequence[Case], answer: Answer | None, scorers: Mapping[str, Scorer]) -> str:
    """How an answer is wrong by the gold of these cases. Empty if it is not."""
    scores = (score_known(case, answer, scorers) for case in cases if answer and case.expect != NO_GOLD)
    return next((detail for outcome, detail in scores if outcome == "wrong"), "")


def group_of(old: Answer | None, new: Answer | None, *, newly_wrong: bool) -> str | None:
    if _answer(old) == _answer(new):
        return None
    if newly_wrong:
        return "newly_wrong"
    was_answered, is_answered = (one is not None and not one.refused for one in (old, new))
    if was_answered != is_answered:
        return "newly_answered" if is_answered else "newly_refused"
    if old is None or new is None:
        return None
    return "reworded_only" if old.trace_hash and old.trace_hash == new.trace_hash else "changed_in_substance"


def _answer(answer: Answer | None) -> ComparedAnswer | None:
    if answer is None:
        return None
    return ComparedAnswer(answer.text, answer.trace_hash, answer.verdict, answer.refusal_reason)


def changed_answer(case: Case, old: Answer | None, new: Answer | None, fault: str) -> ChangedAnswer:
    mount = (*filter(None, (getattr(case.config, key) for key in AXES)), *(case.config.knowledge_pack_ids or ()))
    mark = marked if old and new and old.refused == new.refused else replaced
    words = mark(old.text if old else "", new.text if new else "")
    origin = "probe" if case.on_probes else case.origin
    return ChangedAnswer(case.id, origin, case.prompt, case.setup, mount, _answer(old), _answer(new), words, fault)
