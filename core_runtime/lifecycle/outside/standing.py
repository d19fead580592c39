"""Where an outside target stands: its stored runs, the approval that they give or take, and whether it is due."""

from collections.abc import Collection, Sequence
from dataclasses import asdict, dataclass
from typing import Literal

from core_runtime.errors import BlockedError, IntegrityError
from core_runtime.evaluation.outcomes import CaseResult
from core_runtime.evaluation.outside.gate import TargetVerdict, gate, passes_of
from core_runtime.evaluation.outside.last_word import ReviewerVerdict, VerdictFile, overruled, read_verdicts
from core_runtime.evaluation.result_rows import store_lanes, store_run
from core_runtime.release_format.release import pin_faults, read_head
from core_runtime.releases.approvals import ApprovalEntry, append_entry, baseline_of, latest_entry, read_approvals
from core_runtime.releases.candidate import form_candidate
from core_runtime.releases.sharing.cache import pull
from core_runtime.targets.outside.kinds import load_target
from core_runtime.targets.outside.settings import OutsideTarget, target_tables
from core_runtime.warehouse import tables
from core_runtime.warehouse.store import Stamp, TableStore
from core_runtime.warehouse.tables import TableRow
from core_runtime.workspace.lock import locked
from core_runtime.workspace.paths import Workspace

TargetState = Literal[
    "approved", "never_approved", "withdrawn", "overruled", "target_changed", "packs_changed", "untrusted"
]


@dataclass(frozen=True, slots=True)
class TargetStatus:
    """`entry` is the last one for this fingerprint against the `live` packs. `is_ready` if it only needs promoting."""

    target: OutsideTarget
    live: str | None
    state: TargetState
    entry: ApprovalEntry | None
    is_ready: bool

    @property
    def message(self) -> str:
        name = self.target.name
        again = f"Run `core test --target {name}`, then `core promote --target {name}`."
        again = f"Its latest run passes: run `core promote --target {name}`." if self.is_ready else again
        return {
            "approved": "It is approved against the live packs.",
            "never_approved": f"It has never been approved. {again}",
            "withdrawn": f"A later run failed, so its approval was withdrawn. {again}",
            "overruled": f"The verdicts in assets/verdicts/ no longer bear out its approval. {again}",
            "target_changed": f"Its settings, files or judge have changed since it was approved. {again}",
            "packs_changed": f"It was approved against packs that are not live. Release those, or else: {again}",
            "untrusted": f"Its approval was signed by a key that core.toml does not pin. {again}",
        }[self.state]


def target_status(workspace: Workspace, name: str) -> TargetStatus:
    """It calls no target."""
    pull(workspace, needs_live=False)
    target, ledger, head = load_target(workspace, name), read_approvals(workspace), read_head(workspace)
    live = head.candidate if head else None
    state: TargetState = "never_approved"
    if entry := latest_entry(ledger, name, target.fingerprint, live):
        is_trusted = not pin_faults(entry.signer, workspace.pinned_keys())
        state = "withdrawn" if entry.action == "withdraw" else "approved" if is_trusted else "untrusted"
    elif last := baseline_of(ledger, name):
        state = "packs_changed" if last.fingerprint == target.fingerprint else "target_changed"
    verdicts, runs = read_verdicts(workspace).values(), _runs_on(workspace, target, live)
    # Only a verdict can change what a stored run comes to.
    is_reviewed = bool(verdicts or (entry and entry.verdicts))
    latest = stored_verdict(workspace, target, runs[-1]).result if runs and is_reviewed else None
    if entry and state == "approved" and is_reviewed:
        own = [stored_verdict(workspace, target, row, compared=False) for row in runs if row["run_id"] == entry.run_id]
        stands = own[0].passed if own else _is_borne_out(entry, verdicts)
        state = "approved" if stands and latest != "failed" else "overruled"
    return TargetStatus(target, live, state, entry, latest == "passed")


def _is_borne_out(entry: ApprovalEntry, verdicts: Collection[VerdictFile]) -> bool:
    """For a clone that lacks the approved answers: every verdict that it records stands, and none is new against it."""
    recorded, about = {(one.id, one.verdict) for one in entry.verdicts}, (entry.fingerprint, entry.candidate)
    ids = {one.id for one in entry.verdicts}
    own = {(one.id, one.verdict) for one in verdicts if one.id in ids or (one.fingerprint, one.candidate) == about}
    return recorded <= own and all(verdict != "unfaithful" for _, verdict in own - recorded)


def approvals_of(workspace: Workspace, name: str) -> list[ApprovalEntry]:
    """A target that is no longer configured still has its entries."""
    if not (entries := [one for one in read_approvals(workspace) if one.target == name]):
        load_target(workspace, name)
    return entries


def record_answers(
    workspace: Workspace, target: OutsideTarget, stamp: Stamp, answers: Sequence[CaseResult], scope: str, run: TableRow
) -> tuple[TargetVerdict, bool]:
    """Gate a run and store it, with `run` among its columns. Says too whether it withdrew an approval."""
    store, seed = TableStore(workspace), target.settings.seed
    with locked(workspace):
        ledger, answers = read_approvals(workspace), overruled(answers, read_verdicts(workspace).values())
        baseline, is_full = baseline_of(ledger, target.name), scope == "full"
        verdict = gate(answers, target.settings, baseline.passes if baseline else None, whole=is_full, name=target.name)
        standing = latest_entry(ledger, target.name, target.fingerprint, stamp.candidate)
        if withdraws := bool(is_full and verdict.result == "failed" and standing and standing.action == "approve"):
            append_entry(workspace, "withdraw", stamp, target.fingerprint, {})
        store.append(tables.CASE_RESULTS, stamp, (one._asdict() for one in answers))
        store.append(tables.INVARIANT_RESULTS, stamp, map(asdict, verdict.checks))
        store_lanes(store, stamp, list(verdict.lanes()), scope, seed)
        blocks = {fault: check for check, fault in verdict.faults.items() if fault}
        about = run | {"scope": scope, "seed": seed, "fingerprint": target.fingerprint}
        store_run(store, stamp, blocks, **about, passed=verdict.passed, result=verdict.result, promoted=False)
    return verdict, withdraws


def full_runs(workspace: Workspace, target: str) -> list[TableRow]:
    """The target's rows of `runs` that had every lane, oldest first."""
    rows = TableStore(workspace).rows(tables.RUNS, target=target)
    return sorted((row for row in rows if row["scope"] == "full"), key=lambda row: row["recorded_at"])


def _runs_on(workspace: Workspace, target: OutsideTarget, candidate: str | None) -> list[TableRow]:
    wanted = target.fingerprint, candidate
    return [row for row in full_runs(workspace, target.name) if (row["fingerprint"], row["candidate"]) == wanted]


def stored_answers(workspace: Workspace, run: TableRow) -> list[CaseResult]:
    """Under the verdicts as they now are."""
    store, run_id, target = TableStore(workspace), run["run_id"], run["target"]
    rows = store.rows(tables.CASE_RESULTS, run_id=run_id, target=target, columns=CaseResult._fields)
    answers = [CaseResult._make(row[name] for name in CaseResult._fields) for row in rows]
    lanes = store.rows(tables.LANE_SUMMARIES, run_id=run_id, target=target, columns=("total",))
    if len(answers) != sum(row["total"] for row in lanes):
        raise IntegrityError(f"The warehouse has lost answers of run {run_id}. Run `core test --target {target}`.")
    return overruled(answers, read_verdicts(workspace).values())


def stored_verdict(
    workspace: Workspace, target: OutsideTarget, run: TableRow, *, compared: bool = True
) -> TargetVerdict:
    """The gate on a run's stored answers, as the settings, the verdicts and the baseline now are."""
    baseline = baseline_of(read_approvals(workspace), target.name) if compared else None
    passes = baseline.passes if baseline else None
    return gate(stored_answers(workspace, run), target.settings, passes, whole=True, name=target.name)


def approve(workspace: Workspace, name: str, *, accept_drop: bool = False) -> tuple[ApprovalEntry, bool]:
    """Approve the target against the working packs, by its latest full run. Says too whether the entry is new."""
    with locked(workspace):
        target, candidate = load_target(workspace, name), form_candidate(workspace).digest
        summary, wanted = f"Target '{name}' cannot be approved:", (target.fingerprint, candidate)
        runs = _runs_on(workspace, target, candidate)
        last = latest_entry(read_approvals(workspace), name, *wanted)
        if not runs or (last and last.action == "withdraw" and runs[-1]["recorded_at"] < last.at.replace(tzinfo=None)):
            reason = f"as it now is, it has no full run on these packs. Run `core test --target {name}`."
            raise BlockedError(summary, [reason])
        verdict = stored_verdict(workspace, target, runs[-1], compared=not accept_drop)
        if not verdict.passed:
            advice = ["`--accept-drop` makes this run the baseline."]
            raise BlockedError(summary, verdict.reasons + advice * bool(verdict.faults.get("no_worse_than_baseline")))
        stands = last and last.action == "approve" and not pin_faults(last.signer, workspace.pinned_keys())
        ids, cases = {one.answer_id for one in verdict.answers}, {one.case_key for one in verdict.answers}
        given = tuple(
            ReviewerVerdict(id=one.id, verdict=one.verdict, reviewer=one.reviewer)
            for one in read_verdicts(workspace).values()
            if one.id in ids
            or (one.verdict == "unfair" and one.case_key in cases)
            or (one.fingerprint, one.candidate) == wanted
        )
        if last and stands and (last.run_id, last.verdicts) == (runs[-1]["run_id"], given):
            return last, False
        stamp = Stamp(runs[-1]["run_id"], candidate, name)
        return append_entry(workspace, "approve", stamp, target.fingerprint, passes_of(verdict.answers), given), True


def targets_that_run(workspace: Workspace, when: str) -> list[str]:
    """`when` is `nightly` or `on_change`. A mistake in another setting is left for the target's own run to report."""
    found = ((name, table) for name, table in target_tables(workspace).items() if isinstance(table, dict))
    return [name for name, table in found if table.get("run", "nightly" * (table.get("kind") == "log")) == when]


def has_changed(workspace: Workspace, name: str, candidate: str) -> bool:
    """Whether the target or the packs differ from its latest run. An earlier run says nothing of it now."""
    wanted = load_target(workspace, name).fingerprint, candidate
    return [(run["fingerprint"], run["candidate"]) for run in full_runs(workspace, name)[-1:]] != [wanted]
