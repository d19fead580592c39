"""`core mcp`."""

import typer

from core_pipelines.cli.options import workspace_of


def mcp(context: typer.Context) -> None:
    """Serve ask, search and check to a language model, over the Model Context Protocol on standard input and output."""
    from core_pipelines.mcp_server import create_server
    from core_runtime.serving.service import Service

    workspace = workspace_of(context)
    with Service(workspace, include_content=workspace.includes_content()).linked() as service:
        create_server(service).run()
