"""`core sql`."""

import math
import sys
from decimal import Decimal
from typing import Annotated

import typer

from core_pipelines.cli.options import AsJson, collect_traffic, workspace_of
from core_pipelines.cli.output import echo_json, warn
from core_runtime.errors import InputError
from core_runtime.workspace.csv_files import csv_line


def sql(
    context: typer.Context,
    text: Annotated[str | None, typer.Argument(metavar="[QUERY]", help="One SELECT, in quotes.")] = None,
    saved: Annotated[str | None, typer.Option(metavar="NAME", help="A query in warehouse/queries/.")] = None,
    as_json: AsJson = False,
    as_csv: Annotated[bool, typer.Option("--csv", help="Print CSV.")] = False,
) -> None:
    """Query the warehouse, read-only."""
    from core_runtime.serving.turns_table import catch_up
    from core_runtime.warehouse.query import query, saved_query

    if (text is None) == (saved is None) or (as_json and as_csv):
        raise InputError("Give one query or --saved NAME, and at most one of --json and --csv.")
    workspace = workspace_of(context)
    statement = saved_query(workspace, saved) if saved is not None else str(text)
    if "turns" in statement.lower():
        collect_traffic(workspace)
    unstored, warnings = catch_up(workspace) if "turns" in statement.lower() else (None, [])
    warn(*warnings)
    columns, rows = query(workspace, statement, unstored)
    if as_json:
        echo_json([dict(zip(columns, map(_json_cell, row), strict=True)) for row in rows])
    elif as_csv:
        sys.stdout.writelines(map(csv_line, (columns, *rows)))
    else:
        from core_pipelines.cli.tables import print_rows

        print_rows(columns, [["" if cell is None else str(cell) for cell in row] for row in rows])


def _json_cell(cell: object) -> object:
    """JSON has no word for infinity or NaN, no decimal type, and only text for keys."""
    if isinstance(cell, dict):
        return {str(key): _json_cell(value) for key, value in cell.items()}
    if isinstance(cell, list | tuple):
        return list(map(_json_cell, cell))
    if isinstance(cell, float) and not math.isfinite(cell):
        return str(cell)
    return float(cell) if isinstance(cell, Decimal) else cell
