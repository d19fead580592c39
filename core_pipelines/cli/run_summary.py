"""What `core run` prints: a few lines about the team's content, and whatever failed. `verbose` gives the rest."""

from collections import Counter
from collections.abc import Iterator, Sequence

from core_pipelines.cli import results
from core_pipelines.cli.output import FIRST_RELEASE, short_digest
from core_pipelines.report.report_metrics import reach
from core_runtime.assistant.english.terms import counted
from core_runtime.errors import CoreError
from core_runtime.evaluation.lanes import LANES
from core_runtime.evaluation.outcomes import CaseResult, Tally, by_origin, tallies
from core_runtime.lifecycle import Run
from core_runtime.lifecycle.outside.present_state import PresentState
from core_runtime.releases.diff.compare import file_edits
from core_runtime.releases.sides import named_side, release_side

_NAMED, _REMARKS, _TARGETS = 2, 2, 4
_ASKED = {"written": "your questions", "derived": "made from your packs", "generated": "self-tests"}


def run_lines(
    run: Run, before: int | None, live: str | None, targets: Sequence[PresentState], *, verbose: bool
) -> Iterator[str]:
    """`before` is the number of the release that was live as the run began."""
    is_ratified = all(one.report.ratified for one in run.ratifications) and not run.malformed
    if verbose:
        for one in run.imports:
            yield from [f"knowledge/{one.pack_id}, from {one.source}:", *one.report.lines()] if one.report else ()
    else:
        yield from _import_lines(run)
    if (verbose and run.ratifications) or not is_ratified:
        yield from results.ratification_lines(run.ratifications, run.malformed, each=False)
    elif warned := [f"{one.pack.id}: {warning}" for one in run.ratifications for warning in one.report.warnings]:
        yield f"Warning: {warned[0]}" + f" `core ratify` lists {len(warned) - 1:,} more." * bool(warned[1:])
    for lane in run.lanes:
        if verbose or not lane.passed:
            about = LANES[lane.lane].description if lane.lane in LANES else ""
            yield from results.lane_lines(lane, each=False, about=about)
    if run.lanes:
        is_same = live == run.digest and not run.promoted
        yield f"Nothing has changed since release {before}." if is_same else _changes(run, before)
        yield from _findings(run, [answer for one in targets if one.verdict for answer in one.verdict.answers])
    yield from results.reuse_lines(run.ratifications, run.lanes) if verbose else ()
    if (done := run.compaction) and done.files_after < done.files_before:
        yield f"Compacted the warehouse from {done.files_before:,} files to {done.files_after:,}."
    if not run.passed:
        yield from run.reasons if is_ratified and all(lane.passed for lane in run.lanes) else ()
        yield f"Blocked. Release {short_digest(live)} stays live." if live else "Blocked. Nothing is live yet."
    elif run.promoted:
        yield f"Promoted: release {short_digest(live)} is live."
    elif live == run.digest:
        yield f"Passed. Release {short_digest(live)} is already live."
    else:
        yield f"Passed. Candidate {short_digest(run.digest)} goes live with `core promote`."
    yield from _target_lines(targets, verbose=verbose)


def _target_lines(states: Sequence[PresentState], *, verbose: bool) -> Iterator[str]:
    """Those that do not pass come first."""
    states = sorted(states, key=lambda one: (one.result == "passed", one.result == "not_checked"))
    shown = states if verbose or len(states) <= _TARGETS else states[: _TARGETS - 1]
    for one in shown:
        said = " ".join(one.message.split())
        if one.verdict and one.result in ("passed", "failed"):
            counts = tallies(one.verdict.answers, "origin")
            said = "; ".join(f"{name} {_counts(counts[key])}" for key, name in _ASKED.items() if key in counts)
            said += "." if one.result == "passed" else ". `core report` says why."
        elif one.result == "undecided":
            said = f"{said.partition('. ')[0].rstrip('.')}. `core report` says more."
        elif one.result == "not_checked":
            said += f" Run `core test --target {one.name}`."
        yield f"Target {one.name} {_result(one)}: {said}"
    if rest := Counter(map(_result, states[len(shown) :])):
        yield f"Other targets: {', '.join(f'{count} {name}' for name, count in rest.items())}. See `core status`."


def _result(state: PresentState) -> str:
    return state.result.replace("_", " ")


def _import_lines(run: Run) -> Iterator[str]:
    """What an import skipped or doubts is never passed over."""
    if not (done := [(one, one.report) for one in run.imports if one.report]):
        return
    yield f"Imported again: {_some([f'knowledge/{one.pack_id}, from {one.source}' for one, _ in done], '; ')}."
    remarks = [(one, line) for one, report in done for line in report.remarks()]
    yield from (f"  {line.strip()}" for _, line in remarks[: _REMARKS - 1 if remarks[_REMARKS:] else _REMARKS])
    for one, _ in remarks[_REMARKS:][:1]:
        yield f"  … and {len(remarks) - _REMARKS + 1:,} more: see `core import {one.source} --id {one.pack_id}`."


def _changes(run: Run, before: int | None) -> str:
    if before is None:
        return FIRST_RELEASE if run.promoted else "Nothing is live, so there is nothing to compare with."
    try:
        diff = file_edits(named_side(run.workspace, str(before)), release_side(run.candidate(), "the candidate"))
    except CoreError as error:
        return f"What changed since release {before} is not known. {' '.join(str(error).split())}"
    edited = {row.name.partition(":")[0] for row in diff.entries}
    edits = [*diff.entries, *(one for one in diff.packs if one.name not in edited), *diff.cases, *diff.settings]
    if not edits:
        return f"No pack, case or setting has changed since release {before}."
    counts = ", ".join(f"{count:,} {change}" for change, count in Counter(one.change for one in edits).items())
    return f"Since release {before}: {counts} ({_some([f'{one.kind} {one.name}' for one in edits])})."


def _findings(run: Run, answers: Sequence[CaseResult]) -> Iterator[str]:
    own, rows, library = by_origin(run.lanes).values()
    none = "none yet. Write some in packs/cases/, or import with --labels"
    if own.total or not any(one.origin == "written" for one in answers):
        yield f"Your questions: {_counts(own) if own.total else none}."
    if rows.total:
        yield f"Questions made from your packs: {_counts(rows)}."
    packs = reach(run.eval_context(), answers)
    if left := [name for pack in packs for name in pack.unreached]:
        total = sum(pack.rows for pack in packs)
        yield f"Untested: your questions miss {len(left):,} of {total:,} passages and entries ({_some(left)})."
    elif packs:
        yield "Untested: nothing. Your questions reach every passage and entry."
    built_in = {one.name for lane in LANES.values() for one in lane.invariants}
    broken = built_in & {one.invariant for lane in run.lanes for one in lane.invariants if one.status == "failed"}
    cases = [one for lane in run.lanes for one in lane.failures if one.origin == "generated"]
    passed = f"{counted(library.total, 'case')} passed. --verbose lists the lanes"
    yield f"CORE's self-tests: {'failed, as above' if broken or cases else passed}."


def _counts(tally: Tally) -> str:
    others = (f"{count:,} {name}" for name, count in tally.counts.items() if count and name != "correct")
    return ", ".join((f"{tally.correct:,} of {tally.total:,} correct", *others)).replace("_", " ")


def _some(names: Sequence[str], between: str = ", ") -> str:
    more = [f"and {len(names) - _NAMED:,} more"] * (len(names) > _NAMED)
    return " ".join(between.join([*names[:_NAMED], *more]).split())
