"""An outside target's run and diff, as lines, JSON and Markdown."""

from collections.abc import Iterator
from dataclasses import asdict

from core_runtime.assistant.english.terms import counted, quoted
from core_runtime.evaluation.outcomes import ORIGIN_NAMES
from core_runtime.evaluation.outside.gate import AnswerCounts, CasePassRate
from core_runtime.lifecycle.target_diff import TARGET_GROUPS, ChangedCase, TargetDiff
from core_runtime.lifecycle.target_run import TargetReport
from core_runtime.releases.diff.markdown import as_text, fitting
from core_runtime.releases.target_results import lane_failed

_SHOWN, _QUOTED, _SECTION_CHARACTERS = 10, 300, 15_000


def report_json(report: TargetReport) -> dict[str, object]:
    verdict = report.verdict
    cases = verdict.cases()
    return {
        "target": report.target.name,
        "fingerprint": report.target.fingerprint,
        "passed": verdict.passed,
        **{key: getattr(report, key) for key in ("run_id", "candidate", "calls", "resumed", "skipped", "withdrawn")},
        "stopped": report.stopped or None,
        "reasons": verdict.reasons,
        "checks": {name: not fault for name, fault in verdict.faults.items()},
        **asdict(verdict.counts),
        "origins": {name: asdict(AnswerCounts.of(own)) for name, own in verdict.grouped("origin").items()},
        "lanes": [
            {"lane": lane, "passed": not lane_failed(own, verdict), **asdict(AnswerCounts.of(own))}
            for lane, own in verdict.grouped("lane").items()
        ],
        "paired": verdict.paired and verdict.paired._asdict(),
        "median_latency_ms": verdict.median_latency_ms,
        "flaky": [f"{one.shown.lane}/{one.shown.case_id}" for one in cases if one.is_flaky],
        "cases": list(map(_case_json, cases)),
    }


def _case_json(case: CasePassRate) -> dict[str, object]:
    return case.shown._asdict() | {
        "pass_rate": case.passes / case.repeats,
        "repeats": case.repeats,
        "flaky": case.is_flaky,
    }


def report_lines(report: TargetReport, *, quiet: bool = False, most: int | None = _SHOWN) -> Iterator[str]:
    """Up to `most` cases of each outcome that is not correct are shown."""
    verdict, name = report.verdict, report.target.name
    cases = verdict.cases()
    for outcome in ("wrong", "error") if quiet else ("wrong", "error", "unverified"):
        own = [one for one in cases if one.shown.outcome == outcome]
        limit = most and (most if outcome == "wrong" else most // 3)
        yield from (line for one in own[:limit] for line in case_lines(one))
        if limit and own[limit:]:
            yield f"… and {len(own) - limit:,} more {outcome}: see `core report --target {name}`."
    if flaky := [one for one in cases if one.is_flaky]:
        named = ", ".join(f"{one.shown.case_id} ({one.passes}/{one.repeats})" for one in flaky[:most])
        yield f"Flaky, {counted(len(flaky), 'case')}: {named}{', …' * bool(most and flaky[most:])}"
    if not quiet:
        for lane, answers in verdict.grouped("lane").items():
            yield f"{'FAIL' if lane_failed(answers, verdict) else 'ok':<5}{lane:<17}{AnswerCounts.of(answers)}"
        for origin, answers in verdict.grouped("origin").items():
            yield f"{ORIGIN_NAMES[origin].capitalize()}: {AnswerCounts.of(answers)}."
        latency = f", median {verdict.median_latency_ms:,.0f} ms" if verdict.median_latency_ms is not None else ""
        resumed = f"; {report.resumed:,} more replies were kept from an unfinished run" * bool(report.resumed)
        yield f"{counted(report.calls, 'call')}{latency}{resumed}."
        if report.skipped:
            yield f"Not asked: {counted(report.skipped, 'written case')} with a `mount`, which only CORE's runtime has."
    if report.stopped:
        yield f"Calling stopped, because {report.stopped}. The next run goes on from here."
    yield from verdict.reasons
    yield f"Target {name} {'passed' if verdict.passed else 'failed'}.{' Its approval is withdrawn.' * report.withdrawn}"


def case_lines(case: CasePassRate) -> Iterator[str]:
    one, rate = case.shown, f" ({case.passes} of {case.repeats} correct)" * (case.repeats > 1)
    yield f"{one.outcome} {one.lane}/{one.case_id}{rate}: {' '.join(one.detail.split())}"
    yield f"    asked: {' '.join(one.prompt.split())[:_QUOTED]}"
    if one.surface:
        yield f"    said:  {quoted(' '.join(one.offending) or one.surface, _QUOTED)}"


def diff_json(diff: TargetDiff) -> dict[str, object]:
    about = {"target": diff.name, "against": diff.against, "before": diff.before_run, "after": diff.after_run}
    answers = {
        group: [{"before": one.before and _case_json(one.before), "after": _case_json(one.after)} for one in own]
        for group, own in diff.groups.items()
    }
    counts = {group: len(own) for group, own in diff.groups.items()}
    return about | {"blocked": diff.regressed, "paired": diff.paired._asdict(), "counts": counts, "answers": answers}


def diff_lines(diff: TargetDiff, *, unfold: bool) -> Iterator[str]:
    yield f"Target {diff.name}. {diff.summary}"
    for group, own in diff.groups.items():
        shown = own if unfold else own[:_SHOWN]
        yield from ("", f"{TARGET_GROUPS[group]} ({len(own):,})") if own else ()
        for one in shown:
            yield from (f"  {line}" for line in case_lines(one.after))
            if one.before:
                yield f"      was:   {quoted(one.before.shown.surface, _QUOTED)}"
        if len(shown) < len(own):
            yield f"  … and {len(own) - len(shown):,} more, which --all lists."


def diff_markdown(diff: TargetDiff) -> str:
    lines = [f"## Target {as_text(diff.name)}", "", diff.summary]
    for group, own in diff.groups.items():
        items = fitting(map(_item, own), len(own), _SECTION_CHARACTERS)
        lines += ["", f"### {TARGET_GROUPS[group]} ({len(own):,})", "", *items] if own else []
    return "\n".join(lines)


def _item(change: ChangedCase) -> str:
    now = change.after.shown
    was = f"<del>{as_text(change.before.shown.surface[:_QUOTED])}</del><br>" if change.before else ""
    context = as_text(f"{now.lane}/{now.case_id}: {now.outcome}. {now.detail}")
    return f"- <b>{as_text(now.prompt)}</b><br>{was}<ins>{as_text(now.surface[:_QUOTED])}</ins><br><sub>{context}</sub>"
