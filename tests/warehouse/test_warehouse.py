"""The Parquet store, its catalog and users' SQL."""

import re
import shutil
import subprocess
import sys
from datetime import datetime

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from core_runtime.errors import InputError, IntegrityError
from core_runtime.warehouse.catalog import ensure_catalog
from core_runtime.warehouse.query import query, saved_query
from core_runtime.warehouse.store import BATCH_ROWS, Stamp, TableStore
from core_runtime.warehouse.tables import BLOCKS, TABLES
from core_runtime.workspace.paths import Workspace

STAMP = Stamp("run-1", "a" * 64)
HOLD_CATALOG = """
import duckdb, sys
held = duckdb.connect(sys.argv[1])
print("open", flush=True)
input()
print(held.sql("select count(*) from blocks").fetchall()[0][0])
"""


def block(workspace, reason, stamp=STAMP):
    TableStore(workspace).append(BLOCKS, stamp, [{"step": "test", "reason": reason}])


def through_catalog(workspace, sql):
    with duckdb.connect(workspace.warehouse / "core.duckdb", read_only=True) as connection:
        return connection.sql(sql).fetchall()


def test_empty_warehouse_has_every_table_and_the_shared_columns(bare_workspace):
    for name in TABLES:
        columns, rows = query(bare_workspace, f"select * from {name};")
        assert (columns[:3], rows) == (["run_id", "candidate", "recorded_at"], [])
    assert query(bare_workspace, "show tables")[1] == [(name,) for name in sorted(TABLES)]


def test_streamed_rows_are_all_written_in_batches(bare_workspace):
    store, count = TableStore(bare_workspace), 2 * BATCH_ROWS + 1
    store.append(BLOCKS, STAMP, ({"step": "test", "reason": str(number)} for number in range(count)))
    assert query(bare_workspace, "select count(*), count(distinct reason) from blocks")[1] == [(count, count)]
    assert pq.ParquetFile(store.files(BLOCKS)[0]).num_row_groups == 3


def test_interrupted_writer_leaves_no_file(bare_workspace):
    store = TableStore(bare_workspace)
    with pytest.raises(KeyboardInterrupt), store.appending_batches(BLOCKS, STAMP) as add:
        add(pa.record_batch({"reason": ["cut short"] * (BATCH_ROWS + 1)}), {"step": "test"})
        raise KeyboardInterrupt
    assert list(store.generations.home.rglob("*")) == []


def test_time_is_stored_as_a_plain_timestamp(bare_workspace):
    block(bare_workspace, "x")
    [(kind, at)] = query(bare_workspace, "select typeof(recorded_at), recorded_at from blocks")[1]
    assert (kind, type(at)) == ("TIMESTAMP", datetime)


@pytest.mark.parametrize("name", ["plain", "it's [odd] *", "lane=x"])
def test_catalog_follows_a_moved_workspace(bare_workspace, tmp_path, name):
    block(bare_workspace, "kept")
    ensure_catalog(bare_workspace)
    moved = Workspace.at(shutil.move(bare_workspace.root, tmp_path / name))
    assert query(moved, "select * exclude (recorded_at, target) from blocks")[1] == [
        ("run-1", "a" * 64, "test", "kept")
    ]
    assert through_catalog(moved, "select reason from blocks") == [("kept",)]


def test_deleted_catalog_is_rebuilt(bare_workspace):
    ensure_catalog(bare_workspace)
    (bare_workspace.warehouse / "core.duckdb").unlink()
    ensure_catalog(bare_workspace)
    assert through_catalog(bare_workspace, "select count(*) from runs") == [(0,)]


def test_catalog_follows_a_new_generation(bare_workspace):
    block(bare_workspace, "old")
    ensure_catalog(bare_workspace)
    (bare_workspace.warehouse / "tables" / "2").mkdir()
    block(bare_workspace, "new")
    ensure_catalog(bare_workspace)
    assert through_catalog(bare_workspace, "select reason from blocks") == [("new",)]


def test_writer_proceeds_while_a_client_holds_the_catalog(bare_workspace):
    ensure_catalog(bare_workspace)
    command = [sys.executable, "-c", HOLD_CATALOG, str(bare_workspace.warehouse / "core.duckdb")]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as client:
        assert client.stdout.readline() == "open\n"
        (bare_workspace.warehouse / ".catalog").unlink()
        block(bare_workspace, "written")
        assert query(bare_workspace, "select reason from blocks")[1] == [("written",)]
        assert client.communicate("\n")[0] == "1\n"


@pytest.mark.parametrize(
    "sql",
    [
        "copy (select 1) to '{tables}/out.csv'",
        "select 1; copy (select 1) to '{tables}/out.csv'",
        "with made as (copy (select 1) to '{tables}/out.csv') select 1",
        "attach '{tables}/out.csv'",
        "select * from read_text('{root}/core.toml')",
        "drop view runs",
        "selct 1",
        "select nothing from runs",
        "select 'x'::int",
        "",
    ],
)
def test_anything_but_a_valid_select_over_the_tables_is_rejected(bare_workspace, sql):
    tables = TableStore(bare_workspace).root
    with pytest.raises(InputError, match="Write one SELECT"):
        query(bare_workspace, sql.format(tables=tables, root=bare_workspace.root))
    assert not (tables / "out.csv").exists()


def test_damaged_file_is_named_and_other_tables_still_answer(bare_workspace):
    ensure_catalog(bare_workspace)
    block(bare_workspace, "x")
    [path] = TableStore(bare_workspace).files(BLOCKS)
    path.write_bytes(path.read_bytes()[:-20])
    with pytest.raises(IntegrityError, match=re.escape(str(path))):
        query(bare_workspace, "select * from blocks")
    assert query(bare_workspace, "select count(*) from runs")[1] == [(0,)]


def test_misspelt_saved_query_gets_a_suggestion(bare_workspace):
    with pytest.raises(InputError, match="Did you mean 'lane_trends'"):
        saved_query(bare_workspace, "lane_trend")
