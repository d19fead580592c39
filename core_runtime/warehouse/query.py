"""Users' SQL over the warehouse, read-only."""

import glob
import os
from typing import Any

import duckdb

from core_runtime.errors import InputError, nearest
from core_runtime.warehouse import parquet
from core_runtime.warehouse.catalog import connect, create_views, ensure_catalog, literal
from core_runtime.warehouse.store import TableStore
from core_runtime.warehouse.tables import TABLES
from core_runtime.workspace.paths import Workspace
from core_runtime.workspace.text_files import read_text


def query(workspace: Workspace, sql: str) -> tuple[list[str], list[tuple[Any, ...]]]:
    """The column names and rows of one SELECT. It can read the tables and nothing else, and can write nothing."""
    if os.access(workspace.root, os.W_OK):
        ensure_catalog(workspace)
    store = TableStore(workspace)
    generation = store.root
    # Creating a view opens every file of its table, so only the tables named in the SQL get one. If none is named, as
    # in "show tables", all do.
    tables = [table for name, table in TABLES.items() if name in sql.lower()] or list(TABLES.values())
    # DuckDB ignores the format version, so open each file here to check it.
    for path in (path for table in tables for path in (generation / table.name).glob("*.parquet")):
        with parquet.opened(path):
            pass
    # DuckDB checks both a view's pattern and the files that it matches.
    allowed = ", ".join(map(literal, (generation.as_posix(), glob.escape(generation.as_posix()))))
    with connect() as connection:
        create_views(connection, generation, tables)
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
                store.verify(tables)
            cause = str(error).split("\n\nLINE 1: from query(?)")[0]
            raise InputError(f"{cause}\nWrite one SELECT over these tables: {', '.join(TABLES)}.") from error


def saved_query(workspace: Workspace, name: str) -> str:
    """The text of `warehouse/queries/<name>.sql`."""
    folder = workspace.warehouse / "queries"
    saved = {path.stem: path for path in folder.glob("*.sql")}
    if name not in saved:
        raise InputError(f"There is no saved query '{name}' in {folder}. {nearest(name, saved)}")
    return read_text(saved[name])
