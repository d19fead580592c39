"""The `core` command. Each command imports what it needs when it runs, so that `core ask` starts quickly."""

import atexit
import gc
import json
import logging
import os
import sys
from collections.abc import Callable
from itertools import takewhile
from pathlib import Path
from typing import Annotated, NoReturn

import typer

from core_pipelines.cli.commands import (
    asking,
    authoring,
    check,
    conflicts,
    diff,
    questions,
    releasing,
    reporting,
    review,
    running,
    serving,
    testing,
)
from core_pipelines.cli.output import echo, print_error
from core_pipelines.cli.typer_overrides import Commands, TextCommand
from core_runtime.errors import BlockedError, CoreError, IntegrityError, PackError

app = typer.Typer(
    cls=Commands,
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        echo(f"core {version('core-platform')}")
        raise typer.Exit


@app.callback()
def _root(
    context: typer.Context,
    directory: Annotated[
        Path | None, typer.Option("-C", metavar="DIR", help="The workspace. Default: the nearest one upward.")
    ] = None,
    _version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version and exit.")
    ] = False,
) -> None:
    """Ratify, evaluate and promote the packs behind an assistant that answers with evidence or refuses.

    Exit codes: 0 done (a refusal included), 1 a gate, invariant or verification failed, 2 unusable input.
    """
    context.obj = directory


_COMMANDS: dict[str, Callable[..., None]] = {
    "init": authoring.init,
    "import": authoring.import_,
    "questions": questions.questions,
    "ratify": testing.ratify,
    "conflicts": conflicts.conflicts,
    "test": testing.test,
    "eval": testing.evaluate,
    "demo": testing.demo,
    "run": running.run,
    "ui": running.ui,
    "ask": asking.ask,
    "chat": asking.chat,
    "search": asking.search,
    "check": check.check,
    "sql": reporting.sql,
    "status": reporting.status,
    "diff": diff.diff,
    "report": reporting.report,
    "promote": releasing.promote,
    "rollback": releasing.rollback,
    "push": releasing.push,
    "releases": releasing.releases,
    "verify": releasing.verify,
    "serve": serving.serve,
    "mcp": serving.mcp,
    "token": serving.token,
    "replay": serving.replay,
}
for _name, _command in _COMMANDS.items():
    # Left to itself, the list of commands cuts each summary short.
    _summary = (_command.__doc__ or "").partition("\n")[0]
    app.command(_name, cls=TextCommand if _name in ("ask", "check", "search", "sql") else None, short_help=_summary)(
        _command
    )
app.add_typer(review.review, name="review")


def exit_code(error: CoreError) -> int:
    failed = isinstance(error, BlockedError | IntegrityError) or (isinstance(error, PackError) and error.tampered)
    return 1 if failed else 2


def main() -> None:
    # Pydantic would otherwise read the metadata of every installed package, in search of plugins.
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "__all__")
    # Imports, packs and turns make many objects and few cycles, so most collections would find nothing.
    gc.set_threshold(50_000)
    # The process is ending, so a last collection would only cost `core run` a tenth of its time.
    atexit.register(gc.freeze)
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(encoding="utf-8", errors="replace")  # type: ignore[union-attr]
    # What a judge is about to cost is said beforehand.
    judging = logging.getLogger("core_runtime.judging")
    judging.handlers, judging.propagate = [logging.StreamHandler()], False
    judging.setLevel(logging.INFO)
    try:
        sys.exit(app(prog_name="core", standalone_mode=False))
    except CoreError as error:
        _fail(str(error), exit_code(error))
    except OSError as error:
        _fail(f"{error.filename or 'a file'}: {error.strerror or error}. Check the path, permissions and disk.", 2)
    except typer.TyperException as error:
        if not sys.argv[1:]:
            print(error.format_message(), file=sys.stderr)
            sys.exit(2)
        command = context.command_path if (context := getattr(error, "ctx", None)) else "core"
        _fail(f"{error.format_message()}\nSee `{command} --help`.", 2)


def _fail(message: str, code: int) -> NoReturn:
    print_error(message)
    if "--json" in takewhile(lambda arg: arg != "--", sys.argv):
        print(json.dumps({"error": message}))
    sys.exit(code)
