"""Where an outside target stands, and its approval."""

from dataclasses import dataclass
from typing import Literal

from core_runtime.errors import BlockedError
from core_runtime.evaluation.outside.gate import TargetVerdict, gate, passes_of
from core_runtime.release_format.release import pin_faults, read_head
from core_runtime.releases.approvals import ApprovalEntry, append_entry, baseline_of, latest_entry, read_approvals
from core_runtime.releases.candidate import form_candidate
from core_runtime.releases.sharing.cache import pull
from core_runtime.releases.target_results import full_runs, stored_answers
from core_runtime.targets.outside.settings import OutsideTarget, load_target
from core_runtime.warehouse.store import Stamp
from core_runtime.warehouse.tables import TableRow
from core_runtime.workspace.lock import locked
from core_runtime.workspace.paths import Workspace

TargetState = Literal["approved", "never_approved", "withdrawn", "target_changed", "packs_changed", "untrusted"]


@dataclass(frozen=True, slots=True)
class TargetStatus:
    """`entry` is the last one for this fingerprint against the `live` packs."""

    target: OutsideTarget
    live: str | None
    state: TargetState
    entry: ApprovalEntry | None

    @property
    def message(self) -> str:
        name = self.target.name
        again = f"Run `core test --target {name}`, then `core promote --target {name}`."
        return {
            "approved": "It is approved against the live packs.",
            "never_approved": f"It has never been approved. {again}",
            "withdrawn": f"A later run failed, so its approval was withdrawn. {again}",
            "target_changed": f"Its settings or files have changed since it was approved. {again}",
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
    return TargetStatus(target, live, state, entry)


def stored_verdict(
    workspace: Workspace, target: OutsideTarget, run: TableRow, *, compared: bool = True
) -> TargetVerdict:
    """The gate on a run's stored answers, as the settings and the baseline now are."""
    baseline = baseline_of(read_approvals(workspace), target.name) if compared else None
    return gate(stored_answers(workspace, run), target.settings, baseline.passes if baseline else None, whole=True)


def approve(workspace: Workspace, name: str, *, accept_drop: bool = False) -> tuple[ApprovalEntry, bool]:
    """Approve the target against the working packs, by its latest full run. Says too whether the entry is new."""
    with locked(workspace):
        target, candidate = load_target(workspace, name), form_candidate(workspace).digest
        summary, wanted = f"Target '{name}' cannot be approved:", (target.fingerprint, candidate)
        runs = [row for row in full_runs(workspace, name) if (row["fingerprint"], row["candidate"]) == wanted]
        last = latest_entry(read_approvals(workspace), name, *wanted)
        if not runs or (last and last.action == "withdraw" and runs[-1]["recorded_at"] < last.at.replace(tzinfo=None)):
            raise BlockedError(
                summary, [f"as it now is, it has no full run on these packs. Run `core test --target {name}`."]
            )
        verdict = stored_verdict(workspace, target, runs[-1], compared=not accept_drop)
        if not verdict.passed:
            advice = ["`--accept-drop` makes this run the baseline."] * bool(
                verdict.faults.get("no_worse_than_baseline")
            )
            raise BlockedError(summary, [*verdict.reasons, *advice])
        stands = last and last.action == "approve" and not pin_faults(last.signer, workspace.pinned_keys())
        if last and stands and last.run_id == runs[-1]["run_id"]:
            return last, False
        stamp = Stamp(runs[-1]["run_id"], candidate, name)
        return append_entry(workspace, "approve", stamp, target.fingerprint, passes_of(verdict.answers)), True
