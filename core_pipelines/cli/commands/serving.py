"""`core serve`, `core mcp`, `core token` and `core replay`."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Literal

import typer

from core_pipelines.cli.options import AsJson, collect_traffic, pulled_workspace, workspace_of
from core_pipelines.cli.output import echo, progress, show
from core_runtime.assistant.english.terms import counted
from core_runtime.errors import InputError

_MOST_SHOWN = 20
_TokenAction = Literal["list", "add", "revoke"]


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


def mcp(context: typer.Context) -> None:
    """Serve ask, search and check to a language model, over the Model Context Protocol on standard input and output."""
    from core_pipelines.mcp_server import create_server
    from core_runtime.serving.service import Service

    workspace = workspace_of(context)
    with Service(workspace, include_content=workspace.includes_content()).linked() as service:
        create_server(service).run()


def token(
    context: typer.Context,
    action: Annotated[_TokenAction, typer.Argument(metavar="[list|add|revoke]", show_default=False)] = "list",
    name: Annotated[str | None, typer.Argument(metavar="[NAME]", help="Who holds it. Decisions carry this.")] = None,
    role: Annotated[Literal["ask", "review"] | None, typer.Option(help="What a new token may do.")] = None,
    as_json: AsJson = False,
) -> None:
    """List, add or revoke the server's named tokens.

    Once a token has been added, the server needs one. A change holds at once, with no restart.
    """
    from core_runtime.serving.tokens import TokenFile, tokens_path

    if (action == "list") != (name is None) or (action == "add") != (role is not None):
        raise InputError(
            "Write `core token list`, `core token add NAME --role ask|review` or `core token revoke NAME`."
        )
    tokens = TokenFile(tokens_path(workspace_of(context)))
    if name is None:
        listed, lines = tokens.listed(), []
        for one in listed:
            revoked = f", revoked {one.revoked_at:%Y-%m-%d}" if one.revoked_at else ""
            lines.append(f"{one.name}  {one.role}; added {one.created_at:%Y-%m-%d}{revoked}")
        nothing = "There is no token. Add one with `core token add NAME --role ask|review`."
        show([one.model_dump(mode="json", exclude={"sha256"}) for one in listed], lines or [nothing], as_json=as_json)
        return
    if role:
        changed, secret = tokens.add(name, role)
        shown, lines = {"token": secret}, [f"The token of {name}, who may {role}. It is shown only this once:", secret]
    else:
        changed, shown, lines = tokens.revoke(name), {}, [f"Revoked the token of {name}."]
    show(changed.model_dump(mode="json", exclude={"sha256"}) | shown, lines, as_json=as_json)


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
    document = {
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
    lines = []
    for one in found.mismatches[:_MOST_SHOWN]:
        lines.append(f"FAIL line {one.line}, on release {one.release[:12]}: {one.prompt[:300]}")
        lines.append(f"       served:   {one.served.trace_hash[:12]} {one.served.surface[:500]}")
        lines.append(f"       replayed: {one.replayed.trace_hash[:12]} {one.replayed.surface[:500]}")
    lines += (f"FAIL {fault}" for fault in found.faults[:_MOST_SHOWN])
    if max(len(found.mismatches), len(found.faults)) > _MOST_SHOWN:
        lines.append("… and more, which --json lists.")
    counts = f"{found.matched:,} matched, {len(found.mismatches):,} mismatched, {skipped:,} not replayed"
    show(document, [*lines, *found.notices(), f"{counted(found.turns, 'turn')}: {counts}."], as_json=as_json)
    raise typer.Exit(0 if found.passed else 1 if found.failed else 2)
