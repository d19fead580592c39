"""How an outside target's latest full run differs from its approved one. Nothing is called."""

from dataclasses import dataclass

from core_runtime.errors import InputError
from core_runtime.evaluation.outside.gate import CasePassRate, pass_rates, passes_of
from core_runtime.evaluation.outside.paired_test import Paired, paired_test
from core_runtime.lifecycle.outside.standing import full_runs, stored_answers
from core_runtime.releases.approvals import baseline_of, read_approvals
from core_runtime.targets.outside.kinds import load_target
from core_runtime.workspace.paths import Workspace

TARGET_GROUPS = {"newly_wrong": "Newly wrong", "worse": "Correct less often", "better": "Correct more often"}


@dataclass(frozen=True, slots=True)
class ChangedCase:
    """`before` is None for a case that is new, or whose truth has changed."""

    before: CasePassRate | None
    after: CasePassRate


@dataclass(frozen=True, slots=True)
class TargetDiff:
    """`against` says what the earlier run is."""

    name: str
    against: str
    before_run: str | None
    after_run: str
    paired: Paired
    groups: dict[str, list[ChangedCase]]

    @property
    def regressed(self) -> bool:
        return self.paired.is_worse or bool(self.groups["newly_wrong"])

    @property
    def summary(self) -> str:
        paired = self.paired
        return (
            f"Against {self.against}: {len(self.groups['newly_wrong']):,} newly wrong. Of {paired.cases:,} shared "
            f"cases, {paired.worse:,} did worse and {paired.better:,} better (p = {paired.chance:.2g} for a drop)."
        )


def target_diff(workspace: Workspace, name: str) -> TargetDiff:
    """With no approved run in the warehouse, the run before stands in for it, and the result says so."""
    load_target(workspace, name)
    if not (runs := full_runs(workspace, name)):
        raise InputError(f"'{name}' has no full run to compare. Run `core test --target {name}`.")
    baseline = baseline_of(read_approvals(workspace), name)
    approved = [row for row in runs if baseline and row["run_id"] == baseline.run_id]
    earlier = approved or runs[-2:-1]
    against = (
        f"approval {baseline.number}" if baseline and approved else "the run before" if earlier else "no earlier run"
    )
    old, new = stored_answers(workspace, earlier[0]) if earlier else [], stored_answers(workspace, runs[-1])
    known = {one.shown.case_key: one for one in pass_rates(old)}
    groups: dict[str, list[ChangedCase]] = {group: [] for group in TARGET_GROUPS}
    for after in pass_rates(new):
        before = known.get(after.shown.case_key)
        if after.shown.outcome == "wrong" and not (before and before.shown.outcome == "wrong"):
            groups["newly_wrong"].append(ChangedCase(before, after))
        elif before and (gain := after.passes * before.repeats - before.passes * after.repeats):
            groups["better" if gain > 0 else "worse"].append(ChangedCase(before, after))
    paired = paired_test(passes_of(old), passes_of(new))
    return TargetDiff(name, against, earlier[0]["run_id"] if earlier else None, runs[-1]["run_id"], paired, groups)
