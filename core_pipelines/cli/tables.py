"""Tables for the terminal. Every cell is plain text, never markup."""

import shutil
import textwrap
from collections.abc import Iterable, Sequence
from itertools import groupby

from rich import box
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from core_pipelines.cli.output import echo, printable
from core_pipelines.cli.results import invariant_lines
from core_runtime.evaluation.outcomes import InvariantResult
from core_runtime.evaluation.tours import Exhibit, Tour

_WIDEST = 120
_NARROWEST_COLUMN = 24
_PROBES = "The questions are about a small glossary that is built into CORE, so a tour works in any workspace."
_HASH = "The trace hash is a digest of what was asked, cited and claimed; 'same' and 'differs' refer to the first row."
_ALIGNMENT = "Alignment is 1 for certain, undisputed evidence, and falls toward 0 as the evidence weakens."


def _print_table(headers: Sequence[str], rows: Iterable[Sequence[str]], *, width: int, ruled: bool = False) -> None:
    columns = [Column(Text(printable(header)), overflow="fold") for header in headers]
    table = Table(*columns, box=box.SQUARE, show_lines=ruled)
    for row in rows:
        table.add_row(*(Text(printable(cell)) for cell in row))
    console = Console(width=width, color_system=None)
    with console.capture() as drawn:
        console.print(table)
    echo(drawn.get().rstrip("\n"))


def _screen_width(otherwise: int) -> int:
    """`COLUMNS`, or the width of the terminal that output goes to."""
    return max(shutil.get_terminal_size((otherwise, 0)).columns, 40)


def print_rows(headers: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    """A table, or a block for each row where the screen would crush the columns."""
    width = _screen_width(10_000)
    needed = sum(min(max(map(len, column)), _NARROWEST_COLUMN) + 3 for column in zip(headers, *rows, strict=True))
    if needed < width or not rows:
        _print_table(headers, rows, width=width)
        return
    margin = max(map(len, headers))
    for row in rows:
        echo(*(f"{header:<{margin}}  {cell}".rstrip() for header, cell in zip(headers, row, strict=True)), "")


def print_tour(tour: Tour, exhibits: Sequence[Exhibit], claims: Sequence[InvariantResult]) -> None:
    width = min(_screen_width(_WIDEST), _WIDEST)
    scored = any(exhibit.response.alignment < 1 for exhibit in exhibits)
    echo(textwrap.fill(tour.lesson, width), "")
    echo(textwrap.fill(" ".join((_PROBES, _HASH, *[_ALIGNMENT] * scored)), width))
    headers = (tour.axes[0].name if len(tour.axes) == 1 else "packs", "answer", *["alignment"] * scored, "trace hash")
    for prompt, group in groupby(exhibits, key=lambda exhibit: exhibit.prompt):
        shown = list(group)
        echo("", prompt)
        _print_table(headers, (_row(exhibit, shown[0], scored) for exhibit in shown), width=width, ruled=True)
    if len(exhibits) == len(tour.prompts):
        echo("", "This workspace has no other pack to compare. `core init DIR` makes one that does.")
    echo("", "Claims, checked on every probe question under every pack:")
    for claim, result in zip(tour.claims, claims, strict=True):
        echo(*invariant_lines(result), textwrap.indent(textwrap.fill(claim.description, width - 9), " " * 9))
    failed = sum(claim.status == "failed" for claim in claims)
    echo("", f"{failed} of {len(claims)} claims failed." if failed else "No claim failed.")


def _row(exhibit: Exhibit, null: Exhibit, scored: bool) -> tuple[str, ...]:
    response = exhibit.response
    changed = {axis: pack_id for axis, pack_id in exhibit.packs.items() if pack_id != null.packs[axis]}
    packs = list((changed or exhibit.packs).values())
    if len(changed) == 1 < len(exhibit.packs):
        packs += [f"({axis})" for axis in changed]
    same = "" if exhibit is null else "\nsame" if response.trace_hash == null.response.trace_hash else "\ndiffers"
    return "\n".join(packs), response.surface, *[f"{response.alignment:.2f}"] * scored, response.trace_hash[:8] + same
