"""`core verify`."""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from core_pipelines.cli.options import AsJson, pulled_workspace, workspace_of
from core_pipelines.cli.output import echo, echo_json, finish
from core_runtime.workspace.paths import MARKER


def verify(
    context: typer.Context,
    folder: Annotated[Path | None, typer.Argument(metavar="[RELEASE_DIR]", help="Default: the live release.")] = None,
    key: Annotated[Path | None, typer.Option(metavar="FILE", help="The public key that must have signed it.")] = None,
    as_json: AsJson = False,
) -> None:
    """Check a release's seals, cases, evidence and signature, and the ledger."""
    from core_runtime.releases import verification

    in_workspace = context.obj or any((above / MARKER).is_file() for above in (Path.cwd(), *Path.cwd().parents))
    opened = workspace_of if folder else partial(pulled_workspace, or_cached=True)
    found = verification.verify(folder, opened(context) if in_workspace else None, key)
    if as_json:
        echo_json(
            {key: getattr(found, key) for key in ("folder", "candidate", "signer", "trusted_by", "same_code", "faults")}
            | {"passed": not found.faults, "trusted": found.trusted_by is not None}
            | {"checks": {name: not faults for name, faults in found.checks.items()}}
        )
        finish(not found.faults)
    echo(f"release    {found.folder}", f"signer     {found.signer or 'unknown'}")
    for name, faults in found.checks.items():
        echo(f"{name:<10} {'FAILED' if faults else 'ok'}", *(f"  - {fault}" for fault in faults))
    if found.same_code is False:
        echo("code       differs from the code that evaluated it, so a server replays its cases before it serves.")
    if found.faults:
        echo("The release does not verify.")
    elif found.trusted_by:
        echo(f"Verified: the signer is among {found.trusted_by}.")
    else:
        echo("Consistent, but UNTRUSTED: anyone could have signed it. Give the signer's public key with --key FILE.")
    finish(not found.faults)
