"""`warehouse/core.duckdb`: a view over each table's Parquet files."""

import errno
import glob
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from core_runtime.packs.canonical import digest
from core_runtime.warehouse import parquet
from core_runtime.warehouse.store import TableStore
from core_runtime.warehouse.tables import TABLES, Table
from core_runtime.workspace.atomic import replacing, write_file
from core_runtime.workspace.paths import Workspace
from core_runtime.workspace.settings import BUILTIN

# Most runs find the catalog as it should be, and never pay to import DuckDB.
if TYPE_CHECKING:
    import duckdb

CATALOG = "core.duckdb"
# A digest of the catalog's views and schemas. It is a separate file, because the catalog cannot be opened while a
# client holds it.
_BUILT_FROM = ".catalog"


@contextmanager
def connect() -> Iterator["duckdb.DuckDBPyConnection"]:
    """An empty database in memory, which never fetches an extension."""
    import duckdb

    with duckdb.connect(config={"autoinstall_known_extensions": False, "autoload_known_extensions": False}) as opened:
        try:
            yield opened
        except BaseException as error:
            # DuckDB turns Ctrl-C into an ordinary error, and closing would wait for the statement to finish.
            opened.interrupt()
            if isinstance(error, RuntimeError) and str(error) == "Query interrupted":
                raise KeyboardInterrupt from error
            raise


def literal(text: str) -> str:
    """Text as an SQL string."""
    return "'" + text.replace("'", "''") + "'"


def create_views(connection: "duckdb.DuckDBPyConnection", generation: Path, tables: Iterable[Table]) -> None:
    import duckdb

    for table in tables:
        try:
            connection.execute(_view(generation, table))
        except duckdb.Error:
            parquet.verify(*sorted((generation / table.name).glob(parquet.FILES)))
            raise


def ensure_catalog(workspace: Workspace) -> None:
    """Build the catalog if it is missing, or was built for another place, generation or schema."""
    store = TableStore(workspace)
    store.seed()
    path, record = workspace.warehouse / CATALOG, workspace.warehouse / _BUILT_FROM
    with store.generations.held() as generation:
        built_from = digest([[_view(generation, table), str(table.schema)] for table in TABLES.values()]).encode()
        if path.is_file() and record.is_file() and record.read_bytes() == built_from:
            return
        with replacing(path) as scratch:
            _build(scratch, generation)
        write_file(record, built_from)


def _build(path: Path, generation: Path) -> None:
    import duckdb

    try:
        with connect() as connection:
            # The oldest storage format, so that older clients can open it too.
            connection.execute(f"attach {literal(str(path))} as core (storage_version 'v1.0.0'); use core")
            create_views(connection, generation, TABLES.values())
            # Closing would checkpoint too, but would not report an error such as a full disk.
            connection.execute("checkpoint core")
    except (duckdb.IOException, duckdb.TransactionException, duckdb.FatalException) as error:
        raise OSError(errno.EIO, str(error)) from error
    finally:
        path.with_name(f"{path.name}.wal").unlink(missing_ok=True)


def _view(generation: Path, table: Table) -> str:
    return f"create view {table.name} as {select_stored(generation, table)}"


def select_stored(generation: Path, table: Table) -> str:
    """The SELECT that reads a table's files."""
    files = literal(glob.escape((generation / table.name).as_posix()) + f"/{parquet.FILES}")
    # Rows from before there were other targets have none.
    columns = f"* replace (coalesce(target, '{BUILTIN}') as target)" if table.has_target else "*"
    return f"select {columns} from read_parquet({files}, union_by_name = true, hive_partitioning = false)"
