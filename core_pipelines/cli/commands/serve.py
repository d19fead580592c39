"""`core serve`."""

from typing import Annotated

import typer

from core_pipelines.cli.options import workspace_of
from core_pipelines.cli.output import echo


def serve(
    context: typer.Context,
    port: Annotated[int, typer.Option(min=0, max=65535, metavar="N", help="The port; 0 takes any free one.")] = 8000,
    host: Annotated[
        str, typer.Option(metavar="ADDRESS", help="Where to listen. Beyond loopback, it needs a token.")
    ] = "127.0.0.1",
    allow_host: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Another host name to answer to. It needs a token.")
    ] = None,
    include_content: Annotated[
        bool, typer.Option("--include-content", help="Keep prompts and answers in the journal, as replay needs.")
    ] = False,
) -> None:
    """Serve the live release over HTTP, with the workbench at / and the API's reference at /docs."""
    from core_pipelines.server import http_server
    from core_pipelines.server.access import access_for
    from core_runtime.serving.tokens import TokenFile, tokens_path

    workspace = workspace_of(context)
    access = access_for(host, allow_host or (), TokenFile(tokens_path(workspace)))
    keeping = include_content or workspace.includes_content()
    http_server.serve(workspace, host, port, access, include_content=keeping, say=echo)
