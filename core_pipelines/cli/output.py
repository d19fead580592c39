"""How a command prints, shows progress and exits."""

import json
import re
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

import typer

from core_runtime.errors import CoreError

if TYPE_CHECKING:
    from core_runtime.releases.promotion import Promotion

FIRST_RELEASE = "This is the first release here, so there was nothing to compare it with for regressions."
_LOG_SECONDS = 10
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def printable(text: str) -> str:
    """Text from a pack or a prompt cannot drive the terminal."""
    return _CONTROLS.sub("\ufffd", text)


def echo(*lines: str) -> None:
    for line in lines:
        print(printable(line), flush=True)


def warn(*messages: str) -> None:
    for message in messages:
        print(f"warning: {printable(message)}", file=sys.stderr)


def print_error(error: object) -> None:
    print(f"error: {printable(str(error))}", file=sys.stderr, flush=True)


def with_error(document: dict[str, object], unusable: Exception | None) -> dict[str, object]:
    return document | {"error": str(unusable)} if unusable else document


def echo_json(document: object) -> None:
    print(json.dumps(document, indent=2, ensure_ascii=False, default=str))


def show(document: object, lines: Iterable[str], *, as_json: bool) -> None:
    if as_json:
        echo_json(document)
    else:
        echo(*lines)


def echo_json_list(items: Sequence[object]) -> None:
    """The same of a list of dataclasses, one at a time, so that a long document is never held whole."""
    from pydantic_core import to_json

    for at, item in enumerate(items):
        # Within a list of its own, an item is indented as it is in the whole.
        print("," if at else "[", to_json([item], indent=2)[1:-2].decode(), sep="", end="")
    print("\n]" if items else "[]")


def finish(passed: bool, unusable: CoreError | None = None) -> None:
    """Exit. `unusable` is a mistake in the input that did not stop the command from giving its other results."""
    if unusable:
        print_error(unusable)
        raise typer.Exit(2)
    raise typer.Exit(0 if passed else 1)


@contextmanager
def progress(doing: str, target: str | None = None) -> Iterator[Callable[[str], None]]:
    """On a terminal, a spinner that names the step in hand. Elsewhere, calls to a `target` get a line now and then."""
    doing, last = f"{doing} {target}" if target else doing, time.monotonic()

    def log(step: str) -> None:
        nonlocal last
        if target and time.monotonic() - last > _LOG_SECONDS:
            last = time.monotonic()
            print(f"{doing}: {step}", file=sys.stderr, flush=True)

    if not sys.stderr.isatty():
        yield log
        return
    from rich.console import Console
    from rich.text import Text

    with Console(stderr=True).status(Text(doing)) as spinner:
        yield lambda step: spinner.update(Text(step))


def short_digest(digest: str | None) -> str:
    return (digest or "")[:12]


def note_first_release(promotion: "Promotion | None", *, as_json: bool) -> None:
    if promotion and promotion.changed and promotion.number == 1:
        print(FIRST_RELEASE, file=sys.stderr if as_json else sys.stdout, flush=True)
