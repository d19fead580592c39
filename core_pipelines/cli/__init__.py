"""The `core` command. Each command imports what it needs when it runs, so that `core ask` starts quickly."""

import json
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Annotated

import typer

from core_pipelines.cli import asking, authoring, checking, operating
from core_pipelines.cli.context import printable
from core_runtime.errors import BlockedError, CoreError, IntegrityError, PackError

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)


@app.callback()
def _root(
    context: typer.Context,
    directory: Annotated[
        Path | None, typer.Option("-C", metavar="DIR", help="The workspace. Default: the nearest one upward.")
    ] = None,
) -> None:
    """Ratify, evaluate and promote the packs behind an assistant that answers with evidence or refuses.

    Exit codes: 0 done (a refusal included), 1 a gate, invariant or verification failed, 2 unusable input.
    """
    context.obj = directory


_COMMANDS: dict[str, Callable[..., None]] = {
    "init": authoring.init,
    "import": authoring.import_,
    "ratify": checking.ratify,
    "test": checking.test,
    "eval": checking.evaluate,
    "demo": checking.demo,
    "run": operating.run,
    "ui": operating.ui,
    "ask": asking.ask,
    "chat": asking.chat,
    "sql": operating.sql,
    "status": operating.status,
    "promote": operating.promote,
}
for _name, _command in _COMMANDS.items():
    app.command(_name)(_command)


def exit_code(error: CoreError | OSError) -> int:
    failed = isinstance(error, BlockedError | IntegrityError) or (isinstance(error, PackError) and error.tampered)
    return 1 if failed else 2


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(encoding="utf-8", errors="replace")  # type: ignore[union-attr]
    try:
        app(prog_name="core")
    except (CoreError, OSError) as error:
        message = str(error)
        if isinstance(error, OSError):
            message = f"{error.filename or 'a file'}: {error.strerror or error}. Check permissions and free space."
        print(f"error: {printable(message)}", file=sys.stderr)
        if "--json" in sys.argv:
            print(json.dumps({"error": message}))
        sys.exit(exit_code(error))
