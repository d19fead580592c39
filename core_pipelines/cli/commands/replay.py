"""`core replay`."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from core_pipelines.cli.options import AsJson, collect_traffic, pulled_workspace
from core_pipelines.cli.output import echo, echo_json, progress
from core_runtime.assistant.english.terms import counted

_MOST_SHOWN = 20


def replay(
    context: typer.Context,
    journal: Annotated[Path | None, typer.Argument(metavar="[JOURNAL]", help="Default: the workspace's.")] = None,
    as_json: AsJson = False,
) -> None:
    """Rerun a journal on the releases that served it, and compare hashes and surfaces."""
    from core_runtime.serving import replay as replaying
    from core_runtime.serving.journal import open_journal

    workspace = pulled_workspace(context, or_cached=True)
    if journal is None:
        collect_traffic(workspace)
    with progress("replaying"):
        found = replaying.replay(workspace, open_journal(workspace, journal))
    skipped = found.turns - found.matched - len(found.mismatches)
    if as_json:
        echo_json(
            {
                "passed": found.passed,
                "journal": found.reading.path,
                "turns": found.turns,
                "matched": found.matched,
                "mismatched": len(found.mismatches),
                "skipped": skipped,
                "redacted": found.obstacles["redacted"],
                "missing_evidence": found.missing_evidence,
                "ranked_by_encoder": found.ranked_by_encoder,
                "torn": len(found.reading.torn),
                "other_libraries": list(found.other_libraries),
                "mismatches": list(map(asdict, found.mismatches)),
                "faults": found.faults,
                "notices": list(found.notices()),
            }
        )
    else:
        for one in found.mismatches[:_MOST_SHOWN]:
            echo(f"FAIL line {one.line}, on release {one.release[:12]}: {one.prompt[:300]}")
            echo(f"       served:   {one.served.trace_hash[:12]} {one.served.surface[:500]}")
            echo(f"       replayed: {one.replayed.trace_hash[:12]} {one.replayed.surface[:500]}")
        echo(*(f"FAIL {fault}" for fault in found.faults[:_MOST_SHOWN]))
        if max(len(found.mismatches), len(found.faults)) > _MOST_SHOWN:
            echo("… and more, which --json lists.")
        counts = f"{found.matched:,} matched, {len(found.mismatches):,} mismatched, {skipped:,} not replayed"
        echo(*found.notices(), f"{counted(found.turns, 'turn')}: {counts}.")
    raise typer.Exit(0 if found.passed else 1 if found.failed else 2)
