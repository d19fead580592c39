"""`core push`."""

from dataclasses import asdict

import typer

from core_pipelines.cli.options import AsJson, workspace_of
from core_pipelines.cli.output import echo, echo_json, progress, short_digest, warn
from core_runtime.assistant.english.terms import counted


def push(context: typer.Context, as_json: AsJson = False) -> None:
    """Move this workspace's releases and ledgers into its store.

    The store must be empty, or hold the same history. In the second case, this mends what the store has lost.
    """
    from core_runtime.releases.sharing import publisher
    from core_runtime.workspace.lock import locked

    workspace = workspace_of(context)
    with progress("pushing"), locked(workspace):
        pushed = publisher.push(workspace)
    warn(
        *(
            f"Release {short_digest(one)} is whole neither here nor there, and cannot go live again."
            for one in pushed.lost
        )
    )
    if as_json:
        echo_json(asdict(pushed))
    else:
        echo(f"{pushed.url} is at release {pushed.entries}, with {counted(pushed.written, 'release')} written.")
        echo(f"Its head is signed by {pushed.signer}.")
