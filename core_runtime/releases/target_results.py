"""An outside target's runs in the warehouse: writing one, and reading it back."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict

from core_runtime.errors import IntegrityError
from core_runtime.evaluation.outside.gate import AnswerCounts, TargetVerdict
from core_runtime.evaluation.outside.target_case import ScoredAnswer
from core_runtime.warehouse import tables
from core_runtime.warehouse.store import Stamp, TableStore
from core_runtime.warehouse.tables import ORIGINS, OUTCOMES, TableRow
from core_runtime.workspace.paths import Workspace


def store_run(workspace: Workspace, stamp: Stamp, verdict: TargetVerdict, run: TableRow) -> None:
    """`run` is the row of `runs`. It goes last, so that a run that was cut short is no evidence."""
    store = TableStore(workspace)
    cases = (one._asdict() | {"failed": one.outcome in ("wrong", "error")} for one in verdict.answers)
    store.append(tables.CASE_RESULTS, stamp, cases)
    lanes = verdict.grouped("lane")
    store.append(tables.BAND_SUMMARIES, stamp, (row for lane, own in lanes.items() for row in _band_rows(lane, own)))
    store.append(tables.LANE_SUMMARIES, stamp, (_lane_row(lane, own, verdict, run) for lane, own in lanes.items()))
    checks = (
        {"invariant": name, "status": "failed" if fault else "passed", "counterexample": fault or None}
        for name, fault in verdict.faults.items()
    )
    store.append(tables.INVARIANT_RESULTS, stamp, (row | {"checked": len(verdict.answers)} for row in checks))
    store.append(tables.BLOCKS, stamp, ({"step": name, "reason": one} for name, one in verdict.faults.items() if one))
    store.append(tables.RUNS, stamp, [run | {"passed": verdict.passed, "promoted": False}])


def lane_failed(answers: Sequence[ScoredAnswer], verdict: TargetVerdict) -> bool:
    """The gate judges the whole run. A lane fails with it, if it has an answer of the kind that the run failed for."""
    blamed = {"within_max_wrong": ["wrong"], "no_errors": ["error"], "reaches_min_correct": ["refused", "unverified"]}
    outcomes = {outcome for check, own in blamed.items() if verdict.faults[check] for outcome in own}
    return any(one.outcome in outcomes for one in answers)


def _lane_row(lane: str, answers: Sequence[ScoredAnswer], verdict: TargetVerdict, run: TableRow) -> TableRow:
    origins = {origin: AnswerCounts.of(one for one in answers if one.origin == origin) for origin in ORIGINS}
    by_origin = {
        f"{origin}_{name}": getattr(own, name) for origin, own in origins.items() for name in (*OUTCOMES, "total")
    }
    status = "failed" if lane_failed(answers, verdict) else "passed"
    about = {"lane": lane, "status": status, "scope": run["scope"], "seed": run["seed"], "reused": 0}
    return about | asdict(AnswerCounts.of(answers)) | by_origin


def _band_rows(lane: str, answers: Sequence[ScoredAnswer]) -> Iterator[TableRow]:
    for band in dict.fromkeys(one.band for one in answers if one.band):
        yield {"lane": lane, "band": band, **asdict(AnswerCounts.of(one for one in answers if one.band == band))}


def full_runs(workspace: Workspace, target: str) -> list[TableRow]:
    """The target's rows of `runs` that had every lane, oldest first."""
    rows = TableStore(workspace).rows(tables.RUNS, target=target)
    return sorted((row for row in rows if row["scope"] == "full"), key=lambda row: row["recorded_at"])


def stored_answers(workspace: Workspace, run: TableRow) -> list[ScoredAnswer]:
    store = TableStore(workspace)
    rows = store.rows(tables.CASE_RESULTS, run_id=run["run_id"], target=run["target"], columns=ScoredAnswer._fields)
    answers = [ScoredAnswer._make(row[name] for name in ScoredAnswer._fields) for row in rows]
    lanes = store.rows(tables.LANE_SUMMARIES, run_id=run["run_id"], target=run["target"], columns=("total",))
    if len(answers) != sum(row["total"] for row in lanes):
        raise IntegrityError(
            f"The warehouse has lost answers of run {run['run_id']}. Run `core test --target {run['target']}`."
        )
    return answers
