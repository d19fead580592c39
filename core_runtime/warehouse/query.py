"""Users' SQL over the warehouse, read-only."""

import glob
from pathlib import Path
from typing import Any

import duckdb
import pyarrow as pa

from core_runtime.errors import InputError, nearest
from core_runtime.warehouse import parquet
from core_runtime.warehouse.catalog import connect, create_views, ensure_catalog, literal, select_stored
from core_runtime.warehouse.store import TableStore
from core_runtime.warehouse.tables import TABLES, TURNS
from core_runtime.workspace.paths import Workspace
from core_runtime.workspace.text_files import read_text


def query(
    workspace: Workspace, sql: str, unstored_turns: pa.Table | None = None, *, writes: bool = True
) -> tuple[list[str], list[tuple[Any, ...]]]:
    """The column names and rows of one SELECT. It can read the tables and nothing else, and can write nothing.

    `unstored_turns` are added to `turns` for this query alone. Unless it `writes`, the catalog is left as it is.
    """
    store = TableStore(workspace)
    if writes and store.generations.is_writable():
        ensure_catalog(workspace)
    generation = store.root
    # Creating a view opens every file of its table, so only the tables named in the SQL get one. If none is named, as
    # in "show tables", all do.
    tables = [table for name, table in TABLES.items() if name in sql.lower()] or list(TABLES.values())
    # DuckDB ignores the format version, so open each file here to check it.
    files = {table.name: parquet.files_in(generation / table.name) for table in tables}
    paths = [path for own in files.values() for path in own]
    for path in paths:
        with parquet.opened(path):
            pass
    # DuckDB checks both a view's pattern and the files that it matches.
    allowed = ", ".join(map(literal, (generation.as_posix(), glob.escape(generation.as_posix()))))
    with connect() as connection:
        for table in tables:
            if not files[table.name]:
                # A warehouse that cannot be written may lack a table, and DuckDB makes no view of no files.
                connection.from_arrow(table.schema.empty_table()).create(table.name)
        create_views(connection, generation, [table for table in tables if files[table.name]])
        if unstored_turns and TURNS in tables:
            _add_turns(connection, unstored_turns, generation if files[TURNS.name] else None)
        connection.execute(
            f"set TimeZone = 'UTC'; set temp_directory = ''; set allowed_directories = [{allowed}];"
            "set enable_external_access = false; set lock_configuration = true"
        )
        try:
            # Parsing alone reports a syntax error against the user's own text.
            connection.extract_statements(sql)
            result = connection.execute("from query(?)", [sql])
            return [column[0] for column in result.description], result.fetchall()
        except duckdb.Error as error:
            if not isinstance(error, duckdb.ParserException | duckdb.BinderException | duckdb.CatalogException):
                parquet.verify(*paths)
            cause = str(error).split("\n\nLINE 1: from query(?)")[0]
            raise InputError(f"{cause}\nWrite one SELECT over these tables: {', '.join(TABLES)}.") from error


def _add_turns(connection: duckdb.DuckDBPyConnection, turns: pa.Table, generation: Path | None) -> None:
    """`generation` holds the stored turns, if there are any. Each turn counts once, even if it is stored meanwhile."""
    if generation is None:
        connection.from_arrow(turns).insert_into(TURNS.name)
        return
    connection.execute("create schema journal")
    connection.from_arrow(turns).create("journal.unstored")
    connection.execute(
        f"create or replace view {TURNS.name} as with stored as ({select_stored(generation, TURNS)}) "
        "from stored union all by name from journal.unstored anti join stored using (turn_id)"
    )


def saved_query(workspace: Workspace, name: str, *shipped: Path) -> str:
    """The text of `warehouse/queries/<name>.sql`, or else of the query of that name in a `shipped` folder."""
    folder = workspace.warehouse / "queries"
    saved = {path.stem: path for one in (*shipped, folder) for path in one.glob("[!.]*.sql")}
    if name not in saved:
        raise InputError(f"There is no saved query '{name}' in {folder}. {nearest(name, saved)}")
    return read_text(saved[name])
