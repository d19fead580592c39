"""SIGKILL before each write step in turn, each time from the same files."""

import shutil
from itertools import count

import duckdb
import pytest

from core_runtime.lifecycle import Run
from core_runtime.packs.families import KNOWLEDGE, REGISTER
from core_runtime.releases.evidence_reader import gather_evidence
from core_runtime.warehouse.compaction import compact
from core_runtime.warehouse.store import TableStore
from core_runtime.warehouse.tables import TABLES
from tests.faults.processes import KILLED, Child, core, die, striking
from tests.faults.scenario import (
    all_rows,
    assert_each_release_has_one_row,
    assert_rows_kept,
    glossary,
    import_edition,
    lifecycle,
    live_edition,
)
from tests.lifecycle.steps import edit_register, evaluate, promote, ratify

pytestmark = pytest.mark.slow


def kills(workspace, work):
    """Yield after each kill. The work is then done once more with no kill."""
    start = shutil.copytree(workspace.root, workspace.root.with_name("start"))
    rows = all_rows(workspace)
    for step in count():
        code, said = Child(striking(die, step, work)).wait()
        if code != KILLED:
            assert (code, step > 3) == (0, True), said
            return
        assert_rows_kept(workspace, rows)
        yield
        assert_rows_kept(workspace, rows)
        shutil.rmtree(workspace.root)
        shutil.copytree(start, workspace.root)


def files(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_killed_import_leaves_the_old_pack_or_the_new_one(live):
    old, found = files(live.packs), []
    for _ in kills(live, core(live, "import", glossary(live, 2), "--id", "terms")):
        assert live_edition(live) == 1
        with Run(live, "test"):
            found.append(files(live.packs))
    new = files(live.packs)
    assert old != new
    assert found == [old] * found.count(old) + [new] * found.count(new)


def test_killed_ratification_is_repaired_by_the_next(live):
    def work():
        with Run(live, "test") as run:
            run.ratify(KNOWLEDGE)
            run.ratify(REGISTER)

    import_edition(live, 2)
    edit_register(live, description="Edited.")
    mended = []
    for _ in kills(live, work):
        assert live_edition(live) == 1
        work()
        mended.append(files(live.ratified))
    assert mended == [files(live.ratified)] * len(mended)


def test_killed_lane_counts_as_evidence_only_with_all_its_rows(live):
    def work():
        with Run(live, "test") as run:
            run.lane("cognition")
        return run

    import_edition(live, 2)
    ratify(live)
    with Run(live, "test") as formed:
        formed.candidate()
    for _ in kills(live, work):
        assert live_edition(live) == 1
        assert all(lane.outcomes == lane.stored_outcomes for lane in gather_evidence(live, formed.digest).values())
        again = work()
        lane = gather_evidence(live, formed.digest)["cognition"]
        assert (lane.run_id, lane.status, lane.stored_outcomes) == (again.run_id, "passed", lane.outcomes)


def test_killed_compaction_keeps_each_row_once(live, monkeypatch):
    for _ in range(2):
        lifecycle(live, compact=True)
    # Every table takes the same steps, so two stand for all.
    kept = {name: TABLES[name] for name in ("runs", "case_results")}
    for module in ("core_runtime.warehouse.store", "core_runtime.warehouse.catalog", "tests.faults.scenario"):
        monkeypatch.setattr(f"{module}.TABLES", kept)
    for folder in list(live.warehouse.glob("tables/*/*")):
        if folder.name not in kept:
            shutil.rmtree(folder)
    rows = all_rows(live)
    cases = sum(table == "case_results" for table, _, _ in rows)
    for _ in kills(live, lambda: compact(live)):
        with duckdb.connect(live.warehouse / "core.duckdb", read_only=True) as client:
            assert client.sql("select count(*) from case_results").fetchall() == [(cases,)]
        assert compact(live).damaged == ()
        assert sorted(path.name for path in TableStore(live).generations.home.glob("[!.]*")) == ["3", "4"]
    assert (all_rows(live), live_edition(live)) == (rows, 1)


def test_killed_promotion_leaves_a_working_release_and_can_be_retried(live):
    import_edition(live, 2)
    evaluate(live)
    served = []
    for _ in kills(live, core(live, "promote")):
        served.append(live_edition(live))
        assert promote(live).number == 2
        assert live_edition(live) == 2
        assert_each_release_has_one_row(live)
    assert (served, set(served)) == (sorted(served), {1, 2})
