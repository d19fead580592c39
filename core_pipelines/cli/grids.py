"""Tables for the terminal. Every cell is plain text, never markup."""

from collections.abc import Iterable, Sequence
from itertools import groupby

from rich import box
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from core_pipelines.cli.context import printable
from core_runtime.evaluation.tours import Exhibit, Tour


def print_table(headers: Sequence[str], rows: Iterable[Sequence[str]], *, title: str = "", width: int = 120) -> None:
    """`width` is used when the output is not a terminal."""
    columns = [Column(Text(printable(header)), overflow="fold") for header in headers]
    heading = Text(printable(title), style="bold") if title else None
    table = Table(*columns, title=heading, title_justify="left", box=box.SQUARE, show_lines=bool(title))
    for row in rows:
        table.add_row(*(Text(printable(cell)) for cell in row))
    console = Console()
    (console if console.is_terminal else Console(width=width)).print(table)


def print_tour(tour: Tour, exhibits: Sequence[Exhibit]) -> None:
    for prompt, group in groupby(exhibits, key=lambda exhibit: exhibit.prompt):
        shown = list(group)
        null = shown[0]
        rows = []
        for exhibit in shown:
            changed = [pack_id for axis, pack_id in exhibit.packs.items() if pack_id != null.packs[axis]]
            response = exhibit.response
            same = (
                "" if exhibit is null else "\nsame" if response.trace_hash == null.response.trace_hash else "\ndiffers"
            )
            packs = "\n".join(changed or exhibit.packs.values())
            rows.append((packs, response.surface, f"{response.alignment:.2f}", response.trace_hash[:8] + same))
        axis = tour.axes[0].name if len(tour.axes) == 1 else "packs"
        print_table((axis, "answer", "alignment", "trace hash"), rows, title=prompt)
