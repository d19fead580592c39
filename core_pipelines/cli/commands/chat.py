"""`core chat`."""

import sys
from collections.abc import Iterator
from contextlib import suppress
from importlib import import_module

import typer

from core_pipelines.cli.conversation import (
    DraftOption,
    EthicsOption,
    ExplainOption,
    IdentityOption,
    LanguageOption,
    LensOption,
    RegisterOption,
    StyleOption,
    open_runtime,
    show_response,
)
from core_pipelines.cli.output import echo


def chat(
    context: typer.Context,
    identity: IdentityOption = None,
    register: RegisterOption = None,
    lens: LensOption = None,
    style: StyleOption = None,
    ethics: EthicsOption = None,
    output_language: LanguageOption = "en",
    draft: DraftOption = False,
    explain: ExplainOption = False,
) -> None:
    """Hold a conversation with the live release, one prompt a line."""
    runtime = open_runtime(context, identity, register, lens, style, ethics, output_language, draft)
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
