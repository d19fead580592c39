"""Ratifications and lane results as text and JSON."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import Any

from core_runtime.assistant.english.terms import counted
from core_runtime.evaluation.outcomes import ORIGIN_NAMES, InvariantResult, LaneResult, by_origin
from core_runtime.evaluation.result_rows import reuse_rows
from core_runtime.evaluation.ways import ways_of
from core_runtime.lifecycle.stale_packs import stale_packs
from core_runtime.ratification.ratifier import MalformedPack, Ratification
from core_runtime.workspace.paths import Workspace

_SHOWN = 8
_MARKS = {"passed": "ok  ", "failed": "FAIL", "not_applicable": "n/a "}


def ratification_lines(
    ratifications: Sequence[Ratification], malformed: Sequence[MalformedPack], *, each: bool
) -> Iterator[str]:
    for one in ratifications:
        if each or not one.report.ratified or one.report.warnings or one.report.match_licence:
            yield f"{_MARKS['passed' if one.report.ratified else 'failed']} {one.report.family}/{one.report.pack_id}"
            yield from (f"       {reason}" for reason in one.report.failure_reasons)
            yield from (f"       warning: {warning}" for warning in one.report.warnings)
            yield from (f"       {licence.describe()}" for licence in [one.report.match_licence] if licence)
    yield from (f"{_MARKS['failed']} {one.family.name}/{one.pack_id}: it cannot be read" for one in malformed)
    total = counted(len(ratifications) + len(malformed), "pack")
    yield f"{sum(one.report.ratified for one in ratifications)} of {total} ratified."


def invariant_lines(invariant: InvariantResult) -> Iterator[str]:
    reused = f", {invariant.reused:,} of them reused" if invariant.reused else ""
    yield f"  {_MARKS[invariant.status]} {invariant.invariant} ({invariant.checked:,} checked{reused})"
    if invariant.counterexample:
        yield f"         {invariant.counterexample}"


def lane_lines(lane: LaneResult, *, each: bool) -> Iterator[str]:
    counts = [f"{ORIGIN_NAMES[origin]}: {tally}" for origin, tally in by_origin([lane]).items() if tally.total]
    lines = counts or ["no pack that it tests" if lane.status == "not_applicable" else "no case"]
    lines[-1] += f" ({lane.reused:,} of {lane.tally.total:,} reused)" if lane.reused else ""
    if ways := ways_of(lane):
        lines.append("labels: " + ", ".join(f"{count:,} {way}" for way, count in ways.items()))
    head = f"{_MARKS[lane.status]} {lane.lane:<16} "
    yield from ((" " * len(head) if at else head) + line for at, line in enumerate(lines))
    for case in lane.failures:
        yield f"  {case.outcome} {case.case_id}: {case.detail}"
        yield f"         asked: {case.prompt[:300]}"
        yield f"         got:   {case.surface[:500]}"
    yield from (f"  FAIL {reason}" for reason in lane.case_reasons)
    for invariant in lane.invariants:
        if each or invariant.status == "failed":
            yield from invariant_lines(invariant)


def origin_lines(lanes: Sequence[LaneResult]) -> Iterator[str]:
    """The totals of each origin, kept apart."""
    for origin, tally in by_origin(lanes).items() if lanes else ():
        nothing = (
            "none. Write some in packs/cases/, or import --labels, to measure how useful it is"
            if origin == "written"
            else "none"
        )
        yield f"{ORIGIN_NAMES[origin].capitalize() + ':':<26}{tally if tally.total else nothing}."


def reuse_lines(ratifications: Sequence[Ratification], lanes: Sequence[LaneResult]) -> Iterator[str]:
    """What was reused, and for each reason to run, the steps that had it."""
    found = list(reuse_rows(ratifications, lanes))
    ran: dict[str, dict[str, None]] = {}
    for row in found:
        if row["why"]:
            action, _, name = row["step"].partition(" ")
            ran.setdefault(row["why"], {})[f"the gates of {row['part']}" if action == "ratify" else name] = None
    reused = sum(bool(row["reused_from"]) for row in found)
    if not reused and len(ran) <= 1:
        yield from (f"Reused nothing, because {why}." for why in ran)
        return
    yield f"Reused {reused:,} of {counted(len(found), 'result')} from earlier runs."
    for why, steps in ran.items():
        more = [f"{len(steps) - _SHOWN} more"] if len(steps) > _SHOWN else []
        yield f"  ran because {why}: {', '.join([*list(steps)[:_SHOWN], *more])}"


def stale_lines(workspace: Workspace) -> list[str]:
    return [one.message for one in stale_packs(workspace)]


def stale_json(workspace: Workspace) -> dict[str, Any]:
    return {"stale": list(map(asdict, stale_packs(workspace)))}


def lane_json(lane: LaneResult) -> dict[str, Any]:
    return {
        "lane": lane.lane,
        "status": lane.status,
        "passed": lane.passed,
        **asdict(lane.tally),
        "wrong_upper_95": lane.tally.wrong_upper_95,
        "origins": {origin: asdict(tally) for origin, tally in lane.origins.items()},
        "bands": {band: asdict(tally) for band, tally in lane.bands.items()},
        **({"ways": ways} if (ways := ways_of(lane)) else {}),
        "reasons": lane.reasons,
        "reused": lane.reused,
        "parts": [asdict(part) for part in lane.parts],
        "failures": [case._asdict() for case in lane.failures],
        "invariants": [asdict(invariant) for invariant in lane.invariants],
    }


def results_json(ratifications: Sequence[Ratification], lanes: Sequence[LaneResult]) -> dict[str, Any]:
    return {
        "origins": {origin: asdict(tally) for origin, tally in by_origin(lanes).items()},
        "packs": [one.report.model_dump(mode="json") for one in ratifications],
        "lanes": list(map(lane_json, lanes)),
        "reuse": list(reuse_rows(ratifications, lanes)),
    }
