"""Compaction keeps every row, once, for every kind of reader and writer."""

import re

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from typer.testing import CliRunner

from core_pipelines.cli import app
from core_pipelines.orchestration.assets.warehouse import compacted_tables
from core_pipelines.orchestration.instance import open_instance
from core_runtime.errors import IntegrityError, NewerFormatError
from core_runtime.warehouse import compaction
from core_runtime.warehouse.catalog import ensure_catalog
from core_runtime.warehouse.compaction import compact
from core_runtime.warehouse.store import Stamp, TableStore
from core_runtime.warehouse.tables import BLOCKS, Table
from tests.faults.scenario import import_edition, small_workspace
from tests.lifecycle.steps import edit_register, evaluate, promote, select

REASONS = "select reason from blocks order by reason"


def write(workspace, *reasons):
    """A run for each reason, whose candidate is the reason's first letter."""
    for reason in reasons:
        TableStore(workspace).append(BLOCKS, Stamp(reason, reason[0] * 64), [{"step": "test", "reason": reason}])


def stored(workspace):
    return [reason for (reason,) in select(workspace, REASONS)]


def test_merged_rows_are_found_by_candidate_and_run(bare_workspace):
    store = TableStore(bare_workspace)
    for night in (("a1", "b1"), ("a2", "b2")):
        write(bare_workspace, *night)
        compact(bare_workspace)
    assert len(store.files(BLOCKS)) == 1
    assert sorted(row["reason"] for row in store.rows(BLOCKS, candidate="a" * 64)) == ["a1", "a2"]
    assert [row["reason"] for row in store.rows(BLOCKS, run_id="b1")] == ["b1"]
    assert store.measure(BLOCKS, "b1")[0] == 1
    assert store.files(BLOCKS, candidate="c" * 64) == list(store.rows(BLOCKS, candidate="a" * 64, run_id="b1")) == []
    assert [path.name for path in store.generations.kept()] == ["2", "3"]


def test_full_or_lone_file_is_left_as_it_is(bare_workspace, monkeypatch):
    write(bare_workspace, "a1")
    assert compact(bare_workspace).generation == 1
    write(bare_workspace, "a2")
    monkeypatch.setattr(compaction, "FULL_BYTES", 100)
    assert compact(bare_workspace).generation == 1


def test_rows_written_during_a_compaction_are_kept(bare_workspace, monkeypatch):
    write(bare_workspace, "a1", "a2")
    merge = compaction._merge
    monkeypatch.setattr(compaction, "_merge", lambda *given: (merge(*given), write(bare_workspace, "during")))
    with TableStore(bare_workspace).appending_batches(BLOCKS, Stamp("slow", None)) as add:
        add(pa.record_batch({"reason": ["across"]}), {"step": "test"})
        compact(bare_workspace)
    assert stored(bare_workspace) == ["a1", "a2", "across", "during"]


def test_open_reader_sees_each_row_once_across_one_compaction(bare_workspace):
    write(bare_workspace, "a1", "a2")
    ensure_catalog(bare_workspace)
    rows = TableStore(bare_workspace).rows(BLOCKS)
    first = next(rows)
    with duckdb.connect(bare_workspace.warehouse / "core.duckdb", read_only=True) as client:
        compact(bare_workspace)
        assert sorted(row["reason"] for row in (first, *rows)) == ["a1", "a2"]
        write(bare_workspace, "a3")
        assert client.sql(REASONS).fetchall() == [("a1",), ("a2",), ("a3",)]
        compact(bare_workspace)
        with pytest.raises(duckdb.IOException, match="No files found"):
            client.sql(REASONS).fetchall()


def test_damaged_file_is_kept_and_named(bare_workspace):
    write(bare_workspace, "a1", "a2", "b1")
    ensure_catalog(bare_workspace)
    [path] = TableStore(bare_workspace).files(BLOCKS, run_id="b1")
    whole = path.read_bytes()
    column = pq.read_metadata(path).row_group(0).column(0)
    at = column.dictionary_page_offset + column.total_compressed_size - 1
    path.write_bytes(whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1 :])
    done = compact(bare_workspace)
    kept = TableStore(bare_workspace).folder(BLOCKS) / path.name
    assert (done.generation, [fault.partition(": ")[0] for fault in done.damaged]) == (2, [str(kept)])
    with pytest.raises(IntegrityError, match=re.escape(str(kept))):
        list(TableStore(bare_workspace).rows(BLOCKS))
    kept.write_bytes(whole)
    assert stored(bare_workspace) == ["a1", "a2", "b1"]


def test_column_that_only_some_files_have_is_kept(bare_workspace):
    store = TableStore(bare_workspace)
    other = Table("blocks", "", BLOCKS.schema.remove(3).append(pa.field("extra", pa.int64())))
    store.append(other, Stamp("other", None), [{"reason": "b1", "extra": 7}])
    assert [row["step"] for row in store.rows(BLOCKS)] == [None]
    write(bare_workspace, "a1")
    compact(bare_workspace)
    assert select(bare_workspace, "select step, extra from blocks order by reason") == [("test", None), (None, 7)]


def test_file_of_a_newer_version_asks_for_an_upgrade(bare_workspace):
    write(bare_workspace, "a1", "a2")
    path = TableStore(bare_workspace).files(BLOCKS)[0]
    assert pq.read_metadata(path).metadata[b"core.format_version"] == b"1"
    pq.write_table(pq.ParquetFile(path).read().replace_schema_metadata({"core.format_version": "2"}), path)
    for use in (compact, stored, lambda workspace: list(TableStore(workspace).rows(BLOCKS))):
        with pytest.raises(NewerFormatError, match=f"{path.name}: format_version is 2.*Upgrade CORE"):
            use(bare_workspace)


def test_compacted_evidence_promotes_and_a_failing_nightly_run_still_compacts(tmp_path, monkeypatch):
    workspace = small_workspace(tmp_path, monkeypatch)
    import_edition(workspace, 1)
    run = evaluate(workspace)
    compact(workspace)
    assert promote(workspace).candidate == run.digest
    edit_register(workspace, discourse_markers={"openings": ["Yes —"]})
    cases = f"select * from case_results where run_id = '{run.run_id}' order by all"
    before = select(workspace, cases)
    result = CliRunner().invoke(app, ["-C", str(workspace.root), "run", "--nightly"], catch_exceptions=False)
    assert (result.exit_code, "Compacted the warehouse" in result.stdout) == (1, True)
    assert select(workspace, cases) == before
    with open_instance(workspace) as instance:
        shown = instance.get_latest_materialization_event(compacted_tables.key).asset_materialization
    assert (shown.metadata["generation"].value, shown.metadata["damaged_files"].value) == (3, 0)
