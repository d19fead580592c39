"""`core serve`."""

from pathlib import Path
from typing import Annotated

import typer

from core_pipelines.cli.options import workspace_of
from core_pipelines.cli.output import echo
from core_runtime.errors import InputError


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
        bool, typer.Option("--include-content", help="Keep prompts and answers, as gaps, labels and replay need.")
    ] = False,
    store: Annotated[
        str | None, typer.Option("--from", metavar="URL", help="Serve from this store, with no workspace.")
    ] = None,
    keys: Annotated[
        list[Path] | None, typer.Option("--key", metavar="FILE", help="With --from, a public key to trust. Repeat it.")
    ] = None,
    state: Annotated[
        Path | None, typer.Option(metavar="DIR", help="With --from, where to keep the cache and unsent traffic.")
    ] = None,
    tokens: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Named tokens: a copy of a workspace's .core/tokens.json.")
    ] = None,
    requests_per_minute: Annotated[int | None, typer.Option(min=1, metavar="N", help="Each client's limit.")] = None,
    drain: Annotated[
        float, typer.Option(min=0, metavar="SECONDS", help="After SIGTERM, fail /ready and serve on for this long.")
    ] = 0,
) -> None:
    """Serve the live release over HTTP, with the workbench at / and the API's reference at /docs."""
    from core_pipelines.server import http_server
    from core_pipelines.server.access import access_for
    from core_pipelines.server.app import create_app
    from core_runtime.release_format.public_keys import read_public_key
    from core_runtime.serving.replica import replica_folder
    from core_runtime.serving.service import Service
    from core_runtime.serving.tokens import TokenFile, tokens_path

    if store is None and (keys or state):
        raise InputError("--key and --state go with --from URL. A workspace pins its keys under [trust].")
    if store is not None and not keys:
        raise InputError("--from needs --key FILE: the public key that signs releases, such as .core/keys/signing.pub.")
    if tokens and not TokenFile(tokens).listed():
        raise InputError(f"{tokens}: holds no token. Copy .core/tokens.json here, after `core token add`.")
    workspace = (
        workspace_of(context) if store is None else replica_folder(store, map(read_public_key, keys or ()), state)
    )
    access = access_for(host, allow_host or (), TokenFile(tokens or tokens_path(workspace)))
    http_server.log_to_standard_error()
    keeping = include_content or workspace.includes_content()
    service = Service(workspace, include_content=keeping, is_replica=store is not None)
    app = create_app(service, access, requests_per_minute or workspace.requests_per_minute())
    http_server.serve(app, service, host, port, drain_seconds=drain, say=echo)
