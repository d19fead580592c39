"""The evaluation of any target, as text and JSON."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import Any

from core_runtime.assistant.english.terms import counted, first_of
from core_runtime.evaluation.outcomes import (
    ORIGIN_NAMES,
    WORST_FIRST,
    CaseResult,
    InvariantResult,
    LaneResult,
    Tally,
    by_origin,
    tallies,
)
from core_runtime.evaluation.outside.causes import Retrieval, why_lines
from core_runtime.evaluation.outside.gate import CasePassRate, pass_rates
from core_runtime.evaluation.result_rows import reuse_rows
from core_runtime.evaluation.ways import ways_of
from core_runtime.lifecycle.evaluation import Calls, Evaluation, Request
from core_runtime.lifecycle.stale_packs import stale_packs
from core_runtime.ratification.ratifier import MalformedPack, Ratification
from core_runtime.workspace.paths import Workspace

_SHOWN, _SHOWN_CASES = 8, 10
_MARKS = {"passed": "ok  ", "failed": "FAIL", "undecided": "?   ", "not_applicable": "n/a "}


def ratification_lines(
    ratifications: Sequence[Ratification], malformed: Sequence[MalformedPack], *, each: bool
) -> Iterator[str]:
    for one in ratifications:
        if each or not one.report.ratified or one.report.warnings or one.report.match_licence:
            yield f"{_MARKS['passed' if one.report.ratified else 'failed']} {one.report.family}/{one.report.pack_id}"
            yield from (f"       {reason}" for reason in one.report.failure_reasons)
            yield from (f"       warning: {warning}" for warning in one.report.warnings)
            if one.report.ratified and one.report.match_licence:
                yield f"       {one.report.match_licence.describe()}"
    yield from (f"{_MARKS['failed']} {one.family.name}/{one.pack_id}: it cannot be read" for one in malformed)
    total = counted(len(ratifications) + len(malformed), "pack")
    yield f"{sum(one.report.ratified for one in ratifications)} of {total} ratified."


def invariant_lines(invariant: InvariantResult) -> Iterator[str]:
    reused = f", {invariant.reused:,} of them reused" if invariant.reused else ""
    yield f"  {_MARKS[invariant.status]} {invariant.invariant} ({invariant.checked:,} checked{reused})"
    if invariant.counterexample:
        yield f"         {invariant.counterexample}"


def case_lines(case: CaseResult) -> Iterator[str]:
    yield f"  {case.outcome} {case.case_id}: {case.detail}"
    yield f"         asked: {case.prompt[:300]}"
    yield f"         got:   {case.surface[:500]}"
    yield from (f"         {line}" for line in why_lines(case))


def rate_lines(case: CasePassRate) -> Iterator[str]:
    """An outside target's text is kept to one line, and to its offending sentences with any "Yes," before them."""
    one, rate = case.shown, f" ({case.passes} of {case.repeats} correct)" * (case.repeats > 1)
    opening = one.surface.partition(one.offending[0])[0] if one.offending else ""
    texts = one.detail, one.prompt, opening * (len(opening) < 10) + " ".join(one.offending or [one.surface])
    detail, prompt, said = (" ".join(text.split()) for text in texts)
    return case_lines(
        one._replace(case_id=f"{one.lane}/{one.case_id}{rate}", detail=detail, prompt=prompt, surface=said)
    )


def lane_lines(lane: LaneResult, *, each: bool, about: str = "") -> Iterator[str]:
    counts = [f"{ORIGIN_NAMES[origin]}: {tally}" for origin, tally in by_origin([lane]).items() if tally.total]
    lines = counts or ["no pack that it tests" if lane.status == "not_applicable" else "no case"]
    lines[-1] += f" ({lane.reused:,} of {lane.tally.total:,} reused)" if lane.reused else ""
    if ways := ways_of(lane):
        lines.append("labels: " + ", ".join(f"{count:,} {way}" for way, count in ways.items()))
    head = f"{_MARKS[lane.status]} {lane.lane:<16} "
    yield from ((" " * len(head) if at else head) + line for at, line in enumerate([about] * bool(about) + lines))
    yield from (line for case in lane.failures for line in case_lines(case))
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
        yield f"  ran because {why}: {', '.join(first_of(list(steps), _SHOWN))}"


def stale_json(workspace: Workspace) -> dict[str, Any]:
    return {"stale": list(map(asdict, stale_packs(workspace)))}


def lane_json(lane: LaneResult) -> dict[str, Any]:
    return {
        "lane": lane.lane,
        "status": lane.status,
        "passed": lane.passed,
        **lane.tally.columns,
        "origins": {origin: tally.counts for origin, tally in lane.origins.items()},
        "bands": {band: tally.counts for band, tally in lane.bands.items()},
        **({"ways": ways} if (ways := ways_of(lane)) else {}),
        "reasons": lane.reasons,
        "reused": lane.reused,
        "parts": [asdict(part) for part in lane.parts],
        "failures": [case._asdict() for case in lane.failures],
        "invariants": [asdict(invariant) for invariant in lane.invariants],
    }


def results_json(ratifications: Sequence[Ratification], lanes: Sequence[LaneResult]) -> dict[str, Any]:
    return {
        "origins": {origin: tally.counts for origin, tally in by_origin(lanes).items()},
        "packs": [one.report.model_dump(mode="json") for one in ratifications],
        "lanes": list(map(lane_json, lanes)),
        "reuse": list(reuse_rows(ratifications, lanes)),
    }


def evaluation_json(found: Evaluation, request: Request) -> dict[str, Any]:
    """A lone lane of CORE's runtime is given as that lane."""
    document = {"passed": found.passed, "run_id": found.run_id, "candidate": found.candidate, "reasons": found.reasons}
    document |= results_json(found.ratifications, found.lanes)
    if not (calls := found.calls):
        return document | stale_json(request.workspace) if request.is_suite else lane_json(found.lanes[0])
    verdict, cases = calls.verdict, pass_rates(calls.verdict.answers)
    return document | {
        "target": calls.target.name,
        "result": verdict.result,
        "judge": next((one.judge for one in verdict.answers), None),
        "fingerprint": calls.target.fingerprint,
        "calls": calls.made,
        **{key: getattr(calls, key) for key in ("resumed", "skipped", "withdrawn")},
        "unreached": {"count": len(calls.unreached), "first": calls.unreached[:_SHOWN]},
        "stopped": calls.stopped or None,
        "checks": {name: not fault for name, fault in verdict.faults.items()},
        **Tally.of(verdict.answers).columns,
        "origins": {name: tally.columns for name, tally in tallies(verdict.answers, "origin").items()},
        "paired": verdict.paired and verdict.paired._asdict(),
        **Retrieval.of(verdict.answers).columns,
        "corrected": verdict.corrected and asdict(verdict.corrected),
        "median_latency_ms": verdict.median_latency_ms,
        "flaky": [f"{one.shown.lane}/{one.shown.case_id}" for one in cases if one.is_flaky],
        **_own_json(calls),
        "cases": [one.columns for one in cases],
    }


def evaluation_lines(found: Evaluation, request: Request, *, quiet: bool = False, each: bool = True) -> Iterator[str]:
    """With `each`, the lanes and invariants that passed are listed too. A suite also has its packs and its totals."""
    is_suite, calls = request.is_suite, found.calls
    if calls:
        yield from _answer_lines(calls, _SHOWN_CASES if is_suite else None, quiet=quiet)
    elif is_suite and (not quiet or found.malformed or not all(one.report.ratified for one in found.ratifications)):
        yield from ratification_lines(found.ratifications, found.malformed, each=False)
    for lane in found.lanes:
        yield from lane_lines(lane, each=each) if each or not lane.passed else ()
    if not quiet:
        yield from origin_lines(found.lanes if is_suite else ())
        yield from reuse_lines(found.ratifications if is_suite else (), found.lanes)
    if calls:
        yield from _call_lines(calls, quiet=quiet)
    elif is_suite:
        yield from (one.message for one in stale_packs(request.workspace))


def _answer_lines(calls: Calls, most: int | None, *, quiet: bool) -> Iterator[str]:
    """Up to `most` cases of each outcome that is not correct are shown."""
    cases = pass_rates(calls.verdict.answers)
    for outcome in WORST_FIRST[: WORST_FIRST.index("unverified" if quiet else "refused")]:
        own = [one for one in cases if one.shown.outcome == outcome]
        limit = most and (most if outcome in ("wrong", "suspect") else most // 3)
        yield from (line for one in own[:limit] for line in rate_lines(one))
        if limit and own[limit:]:
            yield f"… and {len(own) - limit:,} more {outcome}: see `core report --target {calls.target.name}`."
    if flaky := [one for one in cases if one.is_flaky]:
        named = ", ".join(f"{one.shown.case_id} ({one.passes}/{one.repeats})" for one in flaky[:most])
        yield f"Flaky, {counted(len(flaky), 'case')}: {named}{', …' * bool(most and flaky[most:])}"


def _call_lines(calls: Calls, *, quiet: bool) -> Iterator[str]:
    verdict = calls.verdict
    if not quiet:
        latency = f", median {verdict.median_latency_ms:,.0f} ms" if verdict.median_latency_ms is not None else ""
        resumed = f"; {calls.resumed:,} more replies were kept from the last run" * bool(calls.resumed)
        yield f"{counted(calls.made, 'call')}{latency}{resumed}."
        yield from (f"Judged by {one.judge}." for one in verdict.answers[:1])
        if left := calls.unreached:
            first = ", ".join(left[:_SHOWN]) + ", …" * bool(left[_SHOWN:])
            yield f"No case reaches {len(left):,} of the passages and entries: {first}"
        if reviewed := sum(bool(one.reviewer) for one in verdict.answers):
            yield f"Reviewers had the last word on {counted(reviewed, 'answer')}."
        yield from (f"{found} {found.agreement}" for found in [verdict.corrected] if found)
        if calls.skipped:
            yield f"Not asked: {counted(calls.skipped, 'written case')} with a `mount`, which only CORE's runtime has."
    yield from _own_lines(calls)
    yield from Retrieval.of(verdict.answers).lines
    if calls.stopped:
        yield f"Calling stopped, because {calls.stopped}. The next run goes on from here."
    yield from verdict.reasons
    withdrawn = " Its approval is withdrawn." * calls.withdrawn
    yield f"Target {calls.target.name} {'is ' * (verdict.result == 'undecided')}{verdict.result}.{withdrawn}"


def _own_json(calls: Calls) -> dict[str, Any]:
    own = calls.own
    log = {"rows": own.rows, "new_rows": len(own.seen[1]), "bad_rows": own.bad_rows} if own.seen else None
    return {"out_of_date": _out_of_date(calls), "unchecked": own.unchecked, "log": log and log | {"named": own.named}}


def _own_lines(calls: Calls) -> Iterator[str]:
    own, old = calls.own, _out_of_date(calls)
    if own.seen:
        judged = sum(bool(case.place) for case in own.cases)
        yield f"The log has {counted(own.rows, 'row')}, {len(own.seen[1]):,} of them new. Judged {judged:,}."
    elif bare := sum(case.wanted == "faithful" for case in own.cases):
        yield f"With no reference, and so judged by the packs alone: {counted(bare, 'golden question')}."
    yield from _listed(f"{counted(own.bad_rows, 'bad row')} could not be judged", own.named)
    yield from _listed(f"{counted(len(old), 'reference')} out of date, so the packs alone decide", old)
    yield from _listed(f"{counted(len(own.unchecked), 'assertion')} that CORE does not check", own.unchecked)


def _out_of_date(calls: Calls) -> list[str]:
    places = {case.key: case.place for case in calls.own.cases}
    found = {places[str(one.case_key)]: one.out_of_date for one in calls.verdict.answers if one.out_of_date}
    return [f"{place}: {' '.join(why.split())}" for place, why in found.items()]


def _listed(heading: str, items: Sequence[str]) -> list[str]:
    more = ["  … `--json` names more."] * (len(items) > _SHOWN_CASES)
    return [f"{heading}:", *(f"  {one}" for one in items[:_SHOWN_CASES]), *more] if items else []
