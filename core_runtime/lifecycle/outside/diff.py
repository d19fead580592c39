"""How an outside target's latest full run differs from its approved one or another target's. Nothing is called."""

from collections.abc import Sequence
from dataclasses import dataclass

from core_runtime.assistant.english.terms import counted
from core_runtime.errors import InputError
from core_runtime.evaluation.outcomes import CaseResult
from core_runtime.evaluation.outside.gate import CasePassRate, pass_rates, passes_of
from core_runtime.evaluation.outside.paired_test import LEVEL, Paired, paired_test
from core_runtime.lifecycle.outside.standing import full_runs, stored_answers
from core_runtime.releases.approvals import baseline_of, read_approvals
from core_runtime.targets.outside.kinds import load_target
from core_runtime.warehouse.tables import TableRow
from core_runtime.workspace.paths import Workspace

TARGET_GROUPS = {"newly_wrong": "Newly wrong", "worse": "Correct less often", "better": "Correct more often"}


@dataclass(frozen=True, slots=True)
class ChangedCase:
    """`before` is None for a case that is new, or whose truth has changed."""

    before: CasePassRate | None
    after: CasePassRate


@dataclass(frozen=True, slots=True)
class TargetDiff:
    """`against` says what the earlier run is. Between two targets, it has the `reverse` test too, and `notes`."""

    name: str
    against: str
    before_run: str | None
    after_run: str
    paired: Paired
    groups: dict[str, list[ChangedCase]]
    reverse: Paired | None = None
    notes: Sequence[str] = ()

    @property
    def titles(self) -> dict[str, str]:
        return TARGET_GROUPS | ({"newly_wrong": f"Wrong only from {self.name}"} if self.reverse else {})

    @property
    def two_sided(self) -> float | None:
        """The p-value for a difference either way."""
        return self.reverse and min(2 * self.paired.chance, 2 * self.reverse.chance, 1.0)

    @property
    def regressed(self) -> bool:
        return self.paired.is_worse or bool(self.groups["newly_wrong"])

    @property
    def summary(self) -> str:
        paired = self.paired
        if (chance := self.two_sided) is not None:
            side = "worse" if paired.is_worse else "better"
            verdict = "Chance could explain that" if chance > LEVEL else f"{self.name} is {side}"
            counts = f"of {paired.cases:,} shared cases, {paired.worse:,} did worse and {paired.better:,} better"
            return " ".join((f"Against {self.against}: {counts}. {verdict} (p = {chance:.2g}).", *self.notes))
        return (
            f"Against {self.against}: {len(self.groups['newly_wrong']):,} newly wrong. Of {paired.cases:,} shared "
            f"cases, {paired.worse:,} did worse and {paired.better:,} better (p = {paired.chance:.2g} for a drop)."
        )


def target_diff(workspace: Workspace, name: str) -> TargetDiff:
    """With no approved run in the warehouse, the run before stands in for it, and the result says so."""
    runs = _runs(workspace, name)
    baseline = baseline_of(read_approvals(workspace), name)
    approved = [row for row in runs if baseline and row["run_id"] == baseline.run_id]
    earlier = approved or runs[-2:-1]
    stand_in = "the run before" if earlier else "no earlier run"
    against = f"approval {baseline.number}" if baseline and approved else stand_in
    old, new = stored_answers(workspace, earlier[0]) if earlier else [], stored_answers(workspace, runs[-1])
    paired, before_run = paired_test(passes_of(old), passes_of(new)), earlier[0]["run_id"] if earlier else None
    return TargetDiff(name, against, before_run, runs[-1]["run_id"], paired, _groups(old, new))


def two_targets(workspace: Workspace, first: str, second: str) -> TargetDiff:
    """Their latest full runs, on the cases that both were asked and judged on."""
    runs = [_runs(workspace, name)[-1] for name in (first, second)]
    old, new = (stored_answers(workspace, run) for run in runs)
    ours, theirs = ({one.case_key for one in answers} for answers in (old, new))
    unjudged = {one.case_key for one in (*old, *new) if one.outcome in ("error", "unverified", "set_aside")}
    if not (shared := (ours & theirs) - unjudged):
        raise InputError(
            f"The latest runs of '{first}' and '{second}' have no case that was judged for both. "
            "Give them the same `questions`, `sample` and `seed`, and test both on the same packs."
        )
    left_out = {"that only one was asked": ours ^ theirs, "that either has no verdict on": ours & theirs & unjudged}
    notes = [f"Left out: {counted(len(keys), 'case')} {why}." for why, keys in left_out.items() if keys]
    notes += ["The two were tested on different packs."] * (runs[0]["candidate"] != runs[1]["candidate"])
    old, new = ([one for one in answers if one.case_key in shared] for answers in (old, new))
    before, after = passes_of(old), passes_of(new)
    found = paired_test(before, after), _groups(old, new), paired_test(after, before), notes
    return TargetDiff(second, first, runs[0]["run_id"], runs[1]["run_id"], *found)


def _runs(workspace: Workspace, name: str) -> list[TableRow]:
    load_target(workspace, name)
    if not (runs := full_runs(workspace, name)):
        raise InputError(f"'{name}' has no full run to compare. Run `core test --target {name}`.")
    return runs


def _groups(old: Sequence[CaseResult], new: Sequence[CaseResult]) -> dict[str, list[ChangedCase]]:
    known = {one.shown.case_key: one for one in pass_rates(old)}
    groups: dict[str, list[ChangedCase]] = {group: [] for group in TARGET_GROUPS}
    for after in pass_rates(new):
        before = known.get(after.shown.case_key)
        if after.shown.outcome == "wrong" and not (before and before.shown.outcome == "wrong"):
            groups["newly_wrong"].append(ChangedCase(before, after))
        elif before and (gain := after.passes * before.repeats - before.passes * after.repeats):
            groups["better" if gain > 0 else "worse"].append(ChangedCase(before, after))
    return groups
