"""`core search`."""

from dataclasses import asdict
from typing import Annotated

import typer

from core_pipelines.cli.conversation import DraftOption, EthicsOption, open_runtime
from core_pipelines.cli.options import AsJson
from core_pipelines.cli.output import echo, echo_json

_SHOWN = 160


def search(
    context: typer.Context,
    query: Annotated[str, typer.Argument(metavar="QUERY", help="What to look for, in quotes.")],
    limit: Annotated[int, typer.Option(metavar="N", help="The most results to give.")] = 10,
    ethics: EthicsOption = None,
    draft: DraftOption = False,
    as_json: AsJson = False,
) -> None:
    """List the live release's closest entries and passages."""
    results = open_runtime(context, None, None, None, None, ethics, "en", draft).search(query, limit)
    if as_json:
        echo_json({"query": query, "draft": draft, "results": [asdict(one) for one in results]})
        return
    if draft:
        echo("[draft: these packs are not ratified]")
    for number, one in enumerate(results, start=1):
        text = " ".join(one.text.split())
        echo(f"{number}. {one.title}", f"   {text[:_SHOWN]}{'…' * bool(text[_SHOWN:])}", f"   {one.id}; {one.source}")
    if not results:
        echo("Nothing in the packs is close to that.")
