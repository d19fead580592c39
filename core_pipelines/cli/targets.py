"""What each command does when it is given `--target`."""

from collections.abc import Collection, Sequence
from pathlib import Path

from core_pipelines.cli import junit, target_results
from core_pipelines.cli.output import echo, echo_json, finish, progress, short_digest, warn
from core_runtime.errors import CoreError, InputError
from core_runtime.evaluation.case import Case
from core_runtime.lifecycle.due_targets import has_changed, targets_that_run
from core_runtime.lifecycle.target_diff import target_diff
from core_runtime.lifecycle.target_run import TargetRun
from core_runtime.lifecycle.target_status import approve, target_status
from core_runtime.releases.approvals import ApprovalEntry, read_approvals
from core_runtime.targets.outside.caller_pool import system_prompt
from core_runtime.targets.outside.kinds.recorded import RecordedAnswer, recorded_file
from core_runtime.targets.outside.settings import load_target
from core_runtime.workspace.atomic import write_file
from core_runtime.workspace.paths import Workspace


def refuse_flags(**given: object) -> None:
    if unusable := [name for name, value in given.items() if value]:
        raise InputError(f"--{unusable[0]} does not go with --target. Leave one of them out.")


def test_target(
    workspace: Workspace,
    name: str,
    *,
    lanes: Collection[str] | None = None,
    written: Sequence[Case] | None = None,
    smoke: bool = False,
    fresh: bool = False,
    quiet: bool = False,
    as_json: bool = False,
    junit_file: Path | None = None,
    trigger: str = "test",
) -> None:
    if junit_file:
        write_file(junit_file, junit.unfinished())
    with progress(f"testing {name}", logged=True) as step:
        run = TargetRun(workspace, name, lanes=lanes, written=written, smoke=smoke, on_step=step)
        report = run.run(trigger, fresh=fresh)
    if junit_file:
        write_file(junit_file, junit.of_target(report))
    if as_json:
        echo_json(target_results.report_json(report))
    else:
        lines = target_results.report_lines
        echo(*(lines(report, most=None) if trigger == "eval" else lines(report, quiet=quiet)))
    finish(report.verdict.passed)


def write_prompts(workspace: Workspace, name: str, path: Path, *, as_json: bool) -> None:
    """Rows for a recorded target's file, with their answers left to fill in."""
    if path.exists() and path.stat().st_size:
        raise InputError(f"{path}: is there already, and may hold recorded answers. Name a new file.")
    path.parent.mkdir(parents=True, exist_ok=True)
    path.touch()  # It may be the file that the target names.
    run = TargetRun(workspace, name)
    rows = [
        RecordedAnswer(
            prompt=one.prompt, answer="", setup=one.setup, voice=one.voice, system=system_prompt(run.target, one.voice)
        )
        for one in run.inquiries
    ]
    write_file(path, recorded_file(rows, path))
    if as_json:
        echo_json({"file": str(path), "prompts": len(run.inquiries)})
    else:
        echo(f"Wrote {len(run.inquiries):,} prompts to {path}. Nothing was called.")


def run_due_targets(workspace: Workspace, candidate: str, *, nightly: bool) -> list[dict[str, object]]:
    """The targets that asked to follow `core run`. No failure or mistake in one changes that run's verdict."""
    results: list[dict[str, object]] = []
    every_night = targets_that_run(workspace, "nightly") if nightly else []
    for name in (*every_night, *targets_that_run(workspace, "on_change")):
        try:
            if name in every_night or has_changed(workspace, name, candidate):
                with progress(f"testing {name}", logged=True) as step:
                    report = TargetRun(workspace, name, on_step=step).run("cli")
                passed, reasons = report.verdict.passed, report.verdict.reasons
                results.append({"target": name, "passed": passed, "reasons": reasons, "withdrawn": report.withdrawn})
        except CoreError as error:
            warn(str(error))
            results.append({"target": name, "passed": False, "reasons": [str(error)], "withdrawn": False})
    return results


def promote_target(workspace: Workspace, name: str, *, accept_drop: bool, as_json: bool) -> None:
    entry, is_new = approve(workspace, name, accept_drop=accept_drop)
    is_live = target_status(workspace, name).live == entry.candidate
    if as_json:
        echo_json(_entry_json(entry) | {"approved": True, "promoted": is_new, "live": is_live})
        return
    packs = f"{'the live packs,' if is_live else 'candidate'} {short_digest(entry.candidate)}"
    now = "now" if is_new else "already"
    echo(f"Target {name} ({short_digest(entry.fingerprint)}) is {now} approved against {packs}.")
    if not is_live:
        echo(f"`core status --target {name}` passes once those packs are live.")


def show_status(workspace: Workspace, name: str, *, as_json: bool) -> None:
    found = target_status(workspace, name)
    if as_json:
        about = {"target": name, "fingerprint": found.target.fingerprint, "live": found.live, "state": found.state}
        echo_json(about | {"approved": found.state == "approved", "entry": found.entry and _entry_json(found.entry)})
    else:
        echo(f"target     {name} ({short_digest(found.target.fingerprint)})")
        echo(f"live       {short_digest(found.live) or 'nothing yet'}", found.message)
    finish(found.state == "approved")


def show_approvals(workspace: Workspace, name: str, *, as_json: bool) -> None:
    """A target that is no longer configured still has its entries."""
    if not (entries := [one for one in read_approvals(workspace) if one.target == name]):
        load_target(workspace, name)
    if as_json:
        echo_json(list(map(_entry_json, entries)))
        return
    for one in entries:
        digests = f"{short_digest(one.fingerprint)} on {short_digest(one.candidate)}"
        echo(f"{one.number:>4}  {one.at:%Y-%m-%dT%H:%M:%SZ}  {one.action:<9} {digests}  {one.signer[:20]}")
    if not entries:
        echo(f"Target {name} has never been approved.")


def show_diff(workspace: Workspace, name: str, *, as_json: bool, markdown: bool, unfold: bool, check: bool) -> None:
    diff = target_diff(workspace, name)
    if as_json:
        echo_json(target_results.diff_json(diff))
    else:
        echo(*([target_results.diff_markdown(diff)] if markdown else target_results.diff_lines(diff, unfold=unfold)))
    finish(not (check and diff.regressed))


def _entry_json(entry: ApprovalEntry) -> dict[str, object]:
    return entry.model_dump(mode="json", exclude={"passes"})
