"""Faults around a run: the disk, other processes, an editor, a damaged file and a move."""

import os
import shutil
import subprocess
import sys

import duckdb
import pytest

from core_runtime.warehouse.compaction import compact
from core_runtime.warehouse.store import TableStore
from core_runtime.warehouse.tables import RELEASES
from core_runtime.workspace.paths import Workspace
from tests.faults.processes import Child, core, fill_disk, striking
from tests.faults.scenario import (
    all_rows,
    assert_each_release_has_one_row,
    assert_rows_kept,
    glossary,
    import_edition,
    lifecycle,
    live_edition,
)
from tests.lifecycle.steps import edit_register, evaluate, ratify, select

HOLD_CATALOG = """
import duckdb, sys
held = duckdb.connect(sys.argv[1])
print("open", flush=True)
input()
print(held.sql("select count(*) from runs where passed").fetchall()[0][0])
"""


def on_full_disk(work):
    return Child(lambda: (fill_disk(), work())).wait()


def test_full_disk_is_reported_and_leaves_the_workspace_intact(live):
    rows = all_rows(live)

    def assert_named(code, said):
        named = said.removeprefix("error: ").partition(": ")[0]
        assert (code, named.startswith(f"{live.root}/"), ".tmp-" in named) == (2, True, False), said
        assert live_edition(live) == 1
        assert_rows_kept(live, rows)

    assert_named(*on_full_disk(core(live, "import", glossary(live, 2), "--id", "terms")))
    import_edition(live, 2)
    for step in (0, 5, 15):
        assert_named(*Child(striking(fill_disk, step, core(live, "test"))).wait())
    evaluate(live)
    for step in (0, 8):
        assert_named(*Child(striking(fill_disk, step, core(live, "promote"))).wait())
    code, said = on_full_disk(lambda: compact(live))
    assert (code, "OSError" in said, TableStore(live).root.name) == (70, True, "1")
    (live.warehouse / "core.duckdb").unlink()
    assert_named(*on_full_disk(core(live, "promote")))
    assert list(live.root.rglob(".tmp-*")) == []
    lifecycle(live, compact=True)
    assert live_edition(live) == 2
    assert_rows_kept(live, rows)


def two_runs(workspace):
    """The second starts while the first holds the workspace, and the first goes on only once the second waits."""
    (started, starts), (waiting, waits) = os.pipe(), os.pipe()

    def first():
        def pause(step):
            if step == "candidate":
                os.close(waits)
                os.write(starts, b".")
                assert os.read(waiting, 1)

        lifecycle(workspace, "first", on_step=pause)

    def second():
        lifecycle(workspace, "second", compact=True, on_step=lambda step: "waiting" in step and os.write(waits, b"."))

    children = [Child(first)]
    os.close(starts)
    os.read(started, 1)
    children.append(Child(second))
    for end in (started, waiting, waits):
        os.close(end)
    assert [child.wait() for child in children] == [(0, "")] * 2


def test_two_runs_at_once_take_turns_and_promote_once(live):
    rows = all_rows(live)
    import_edition(live, 2)
    two_runs(live)
    assert select(live, "select run_id, promoted from runs order by started_at offset 2") == [
        ("first", True),
        ("second", False),
    ]
    assert len(set(select(live, "select count(*) from case_results group by run_id"))) == 1
    assert live_edition(live) == 2
    assert_rows_kept(live, rows)
    assert_each_release_has_one_row(live)


def test_client_holding_the_catalog_lets_two_runs_finish_and_sees_their_rows(live):
    rows = all_rows(live)
    import_edition(live, 2)
    command = [sys.executable, "-c", HOLD_CATALOG, str(live.warehouse / "core.duckdb")]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as client:
        assert client.stdout.readline() == "open\n"
        two_runs(live)
        assert client.communicate("\n")[0] == "4\n"
    assert live_edition(live) == 2
    assert_rows_kept(live, rows)


@pytest.mark.parametrize("moment", ["candidate", "lane cognition", "promote"])
def test_pack_edited_in_mid_run_blocks_promotion(live, moment):
    def edit(step):
        if step == moment:
            assert Child(lambda: edit_register(live, description="Edited.")).wait() == (0, "")

    rows = all_rows(live)
    import_edition(live, 2)
    code, said = Child(lambda: lifecycle(live, on_step=edit)).wait()
    assert (code, "register pack 'terse_v1' has changed" in said, live_edition(live)) == (70, True, 1)
    ratify(live)
    lifecycle(live)
    assert live_edition(live) == 2
    assert_rows_kept(live, rows)


def test_damaged_parquet_file_is_named_and_runs_resume_once_it_is_deleted(live):
    [path] = TableStore(live).files(RELEASES)
    path.write_bytes(path.read_bytes()[:-20])
    import_edition(live, 2)
    evaluate(live)
    for command in (["promote"], ["sql", "--saved", "pack_lineage"]):
        code, said = Child(core(live, *command)).wait()
        assert (code, f"{path}: this Parquet file is damaged" in said) == (1, True), said
    assert live_edition(live) == 1
    path.unlink()
    lifecycle(live)
    assert live_edition(live) == 2
    assert_each_release_has_one_row(live)


def test_moved_workspace_works_from_its_new_place(live, tmp_path):
    lifecycle(live, compact=True)
    rows = all_rows(live)
    moved = Workspace.at(shutil.move(live.root, tmp_path / "it's [moved]"))
    assert live_edition(moved) == 1
    import_edition(moved, 2)
    assert Child(lambda: lifecycle(moved, compact=True)).wait() == (0, "")
    assert (live_edition(moved), live.root.exists()) == (2, False)
    assert_rows_kept(moved, rows)
    with duckdb.connect(moved.warehouse / "core.duckdb", read_only=True) as client:
        assert client.sql("select count(*) from runs").fetchall() == [(4,)]
