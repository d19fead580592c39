"""`core diff`."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from core_pipelines.cli.options import AsJson, collect_traffic, outside_target, pulled_workspace
from core_pipelines.cli.output import echo, echo_json, finish, progress, show, warn
from core_runtime.errors import InputError, NoLiveReleaseError, PackError
from core_runtime.workspace.paths import Workspace

_SIDE = "A ledger number, a digest prefix, or the folder of a release or a workspace."


def diff(
    context: typer.Context,
    before: Annotated[str | None, typer.Argument(metavar="[FROM]", help=f"{_SIDE} Default: the live release.")] = None,
    after: Annotated[str | None, typer.Argument(metavar="[TO]", help="The same. Default: the working packs.")] = None,
    target: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="An outside assistant, against its approved run. Give two to compare them."),
    ] = None,
    as_json: AsJson = False,
    markdown: Annotated[bool, typer.Option("--markdown", help="Print a pull-request comment.")] = False,
    unfold: Annotated[bool, typer.Option("--all", help="List every reworded answer and sample too.")] = False,
    check: Annotated[
        bool, typer.Option("--check", help="Exit 1 on a regression, a sure conflict or a stale pack.")
    ] = False,
    journal: Annotated[
        bool,
        typer.Option("--journal", help="Ask a journal's turns. Name it in place of FROM, or take the workspace's."),
    ] = False,
) -> None:
    """Show which packs, entries and answers differ from the live release."""
    from core_runtime.lifecycle.stale_packs import stale_packs
    from core_runtime.releases import sides
    from core_runtime.releases.diff import explain
    from core_runtime.releases.diff.compare import compare, unanswered
    from core_runtime.releases.diff.markdown import as_markdown
    from core_runtime.serving.journal import open_journal
    from core_runtime.serving.traffic import compare_traffic

    if as_json and markdown:
        raise InputError("Give at most one of --json and --markdown.")
    workspace = pulled_workspace(context, needs_live=False)
    if names := [name for name in map(outside_target, target or ()) if name]:
        from core_pipelines.cli.target_diff import diff_json, diff_lines, diff_markdown
        from core_runtime.lifecycle.outside.diff import target_diff, two_targets

        if before or journal:
            raise InputError("--target compares runs of outside assistants. Name no side or journal.")
        if len(names) > 2 or len(set(names)) != len(target or ()):
            raise InputError("Give --target once, or twice with two different [targets.NAME] of core.toml.")
        runs = two_targets(workspace, *names) if names[1:] else target_diff(workspace, *names)
        show(diff_json(runs), [diff_markdown(runs)] if markdown else diff_lines(runs, unfold=unfold), as_json=as_json)
        finish(not (check and runs.regressed))
    if journal and after is not None:
        raise InputError("--journal compares the live release with the working packs. Name at most the journal.")
    if journal and before is None:
        collect_traffic(workspace)
    about: dict[str, object] = {}
    warnings: list[str] = []
    damaged: list[str] = []
    fault = None
    with progress("asking both sides"):
        reading = open_journal(workspace, None if before is None else Path(before)) if journal else None
        old = sides.live_side(workspace) if journal or before is None else sides.named_side(workspace, before)
        if journal and old is None:
            raise NoLiveReleaseError(f"{workspace.root} has no live release to compare with. Run `core run`.")
        new = sides.working_side(workspace) if after is None else sides.named_side(workspace, after)
        try:
            new.check()
            scorers = sides.scorers_for(workspace, old, new)
            if reading is not None and old is not None:
                traffic = compare_traffic(reading, old, new, scorers)
                found, warnings, damaged = traffic.diff, traffic.notices, reading.damaged
                about["journal"] = {
                    "file": reading.path,
                    "turns": traffic.turns,
                    "notices": warnings,
                    "faults": damaged,
                }
            else:
                found = compare(old, new, scorers)
        except (InputError, PackError) as error:
            if journal and isinstance(error, InputError) and not new.faults:
                raise  # The journal is at fault, and the edits are beside the point.
            found, fault = unanswered(old, new, error), error
    # A release has a digest, and no source to be behind.
    stale = () if new.digest else stale_packs(workspace if after is None else Workspace.at(Path(after)))
    said = [one.message for one in stale]
    if as_json:
        echo_json(explain.as_json(found) | about | {"stale": list(map(asdict, stale))})
    else:
        echo(as_markdown(found, said) if markdown else "\n".join([*explain.as_lines(found, unfold=unfold), *said]))
    warn(*warnings, *damaged)
    finish(not damaged and not (check and (found.is_blocked or stale)), fault)
