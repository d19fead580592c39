"""Reads a candidate's evidence from the warehouse."""

from collections import Counter
from collections.abc import Mapping

from core_runtime.releases.candidate import Candidate
from core_runtime.releases.evidence import InvariantEvidence, LaneEvidence, blockers
from core_runtime.releases.nightly import nightly_failures
from core_runtime.warehouse.store import TableStore
from core_runtime.warehouse.tables import CASE_RESULTS, INVARIANT_RESULTS, LANE_SUMMARIES, OUTCOMES
from core_runtime.workspace.paths import Workspace


def required_lanes(candidate: Candidate) -> dict[str, list[str]]:
    """Every lane that the candidate must pass, with its invariants."""
    registry, cases = candidate.registry, candidate.cases
    return {name: [one.name for one in registry.lane(name, cases).invariants] for name in registry.lane_names(cases)}


def gather_evidence(workspace: Workspace, candidate: str) -> dict[str, LaneEvidence]:
    """Each lane's latest result for exactly this digest. A smoke run samples the cases, so it is no evidence."""
    store = TableStore(workspace)
    summaries = sorted(store.rows(LANE_SUMMARIES, candidate=candidate), key=lambda row: row["recorded_at"])
    latest = {row["lane"]: row for row in summaries if row["scope"] != "smoke"}
    evidence = {}
    for run_id in sorted({row["run_id"] for row in latest.values()}):
        cases = store.rows(CASE_RESULTS, candidate=candidate, run_id=run_id, columns=("lane", "outcome", "failed"))
        stored = Counter((row["lane"], row["outcome"], row["failed"]) for row in cases)
        invariants = list(store.rows(INVARIANT_RESULTS, candidate=candidate, run_id=run_id))
        for lane, summary in latest.items():
            if summary["run_id"] == run_id:
                evidence[lane] = LaneEvidence(
                    **{key: summary[key] for key in LaneEvidence.model_fields if key in summary},
                    outcomes={outcome: summary[outcome] for outcome in OUTCOMES},
                    stored_outcomes={
                        outcome: stored[lane, outcome, True] + stored[lane, outcome, False] for outcome in OUTCOMES
                    },
                    wrong_matches=stored[lane, "wrong", False],
                    invariants={
                        row["invariant"]: InvariantEvidence(**{key: row[key] for key in InvariantEvidence.model_fields})
                        for row in invariants
                        if row["lane"] == lane
                    },
                )
    return evidence


def evidence_blockers(workspace: Workspace, candidate: Candidate, evidence: Mapping[str, LaneEvidence]) -> list[str]:
    """Every way in which the stored results keep a candidate from going live."""
    nightly = nightly_failures(workspace, candidate.digest)
    reasons = blockers(required_lanes(candidate), evidence)
    reasons = [reason for reason in reasons if not any(failure.endswith(reason) for failure in nightly)]
    if not evidence and (latest := TableStore(workspace).latest(LANE_SUMMARIES)):
        reasons.append(
            "its latest results are from a smoke run, which only samples the cases."
            if latest["candidate"] == candidate.digest
            else f"the latest results are stale or foreign: they are for candidate {latest['candidate'][:12]}, "
            "whose packs, cases, policy, plug-ins or library differ."
        )
    return reasons + nightly
