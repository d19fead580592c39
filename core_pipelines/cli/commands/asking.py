"""`core ask`, `core chat` and `core search`."""

import sys
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict
from importlib import import_module
from typing import Annotated

import typer

from core_pipelines.cli.conversation import ExplainFlag, mounting, open_runtime, show_response
from core_pipelines.cli.options import AsJson
from core_pipelines.cli.output import echo, echo_json, show
from core_pipelines.reply_text import marked_text
from core_runtime import RuntimeConfig
from core_runtime.assistant.english.terms import shortened

_SHOWN = 160


@mounting()
def ask(
    context: typer.Context,
    prompt: Annotated[str, typer.Argument(metavar="PROMPT", help="The question, in quotes.")],
    config: RuntimeConfig,
    explain: ExplainFlag = False,
    as_json: AsJson = False,
) -> None:
    """Ask the live release one question."""
    response = open_runtime(context, config).chat(prompt)
    if as_json:
        echo_json(response.as_dict())
    else:
        show_response(response, explain)


@mounting()
def chat(context: typer.Context, config: RuntimeConfig, explain: ExplainFlag = False) -> None:
    """Hold a conversation with the live release, one prompt a line."""
    runtime = open_runtime(context, config)
    for prompt in _prompts():
        show_response(runtime.chat(prompt), explain)


def _prompts() -> Iterator[str]:
    if interactive := sys.stdin.isatty():
        echo("Ask a question. Leave with /quit or Ctrl-D.")
        # Loading readline gives `input` line editing and history. Some builds of Python lack it.
        with suppress(ImportError):
            import_module("readline")
    sys.stdin.reconfigure(encoding="utf-8", errors="replace")  # type: ignore[union-attr]
    while True:
        try:
            prompt = input("> " if interactive else "").strip()
        except EOFError:
            if interactive:
                echo("")
            return
        if prompt in ("/quit", "/exit"):
            return
        if prompt:
            yield prompt


@mounting("ethics_pack_id", "draft")
def search(
    context: typer.Context,
    query: Annotated[str, typer.Argument(metavar="QUERY", help="What to look for, in quotes.")],
    limit: Annotated[int, typer.Option(metavar="N", help="The most results to give.")] = 10,
    *,
    config: RuntimeConfig,
    as_json: AsJson = False,
) -> None:
    """List the live release's closest entries and passages."""
    results = open_runtime(context, config).search(query, limit)
    lines = ["[draft: these packs are not ratified]"] if config.draft else []
    for number, one in enumerate(results, start=1):
        lines += [f"{number}. {one.title}", f"   {shortened(marked_text(one), _SHOWN)}", f"   {one.id}; {one.source}"]
    lines += [] if results else ["Nothing in the packs is close to that."]
    show({"query": query, "draft": config.draft, "results": list(map(asdict, results))}, lines, as_json=as_json)
