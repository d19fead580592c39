"""A small workspace's round from glossary to release, and what must hold whatever happens to it."""

from collections import Counter
from dataclasses import replace

from core_pipelines.scaffold import init_workspace
from core_runtime import ChatRuntime
from core_runtime.evaluation.lanes import LANES
from core_runtime.importing import import_glossary
from core_runtime.lifecycle import Run
from core_runtime.packs.families import KNOWLEDGE
from core_runtime.release_format.release import open_live
from core_runtime.releases.ledger import read_ledger
from core_runtime.warehouse.store import TableStore
from core_runtime.warehouse.tables import TABLES
from core_runtime.workspace.lock import locked
from tests.lifecycle.steps import capped, ratify, slim

KEPT_LANES = ("cognition", "deductive_logic")


def cap_lanes(monkeypatch):
    """Have this process and its forks know only two lanes, of at most eight made cases each."""
    kept = {name: LANES[name] for name in KEPT_LANES}
    # Each is deleted, last first, so that undoing it restores their order.
    for name in reversed(list(LANES)):
        monkeypatch.delitem(LANES, name)
    for name, lane in kept.items():
        monkeypatch.setitem(LANES, name, replace(lane, makes=lane.makes and capped(lane.makes)))


def small_workspace(folder, monkeypatch):
    """A ratified bare workspace with one register beside the null one, and capped lanes."""
    workspace = slim(init_workspace(folder, bare=True), monkeypatch)
    for name in ("convivial_v1", "formal_v1"):
        (workspace.packs / "register" / f"{name}.json").unlink()
    cap_lanes(monkeypatch)
    ratify(workspace)
    return workspace


def glossary(workspace, edition):
    path = workspace.root / "terms.csv"
    path.write_text(f"term,definition,parent\nweir,a low dam of pattern {edition},dam\ndam,a barrier across a river,\n")
    return path


def import_edition(workspace, edition):
    with locked(workspace):
        import_glossary(workspace, glossary(workspace, edition), "terms")


def lifecycle(workspace, run_id=None, *, compact=False, **options):
    """Only knowledge is put through its gates again: the other seals stand, and their gates are most of the work."""
    with Run(workspace, "test", run_id, **options) as run:
        if compact:
            run.compact()
        run.ratify(KNOWLEDGE)
        for name in run.lane_names():
            run.lane(name)
        run.promote()
    assert run.passed, run.reasons
    return run


def live_edition(workspace):
    """The edition that the live release answers from, once its digests and the ledger have been checked."""
    assert open_live(workspace).candidate == read_ledger(workspace)[-1].candidate
    return int(ChatRuntime.open(workspace.root).respond("What is a weir?").split("pattern ")[1].split(".")[0])


def all_rows(workspace):
    store = TableStore(workspace)
    return Counter((name, row["run_id"], repr(row)) for name, table in TABLES.items() for row in store.rows(table))


def assert_rows_kept(workspace, before):
    """No earlier row is gone, and no row is there twice. Returns the rows."""
    after = all_rows(workspace)
    assert not before - after
    assert set(after.values()) == {1}
    return after


def assert_each_release_has_one_row(workspace):
    numbers = sorted(row["number"] for row in TableStore(workspace).rows(TABLES["releases"]))
    assert numbers == [entry.number for entry in read_ledger(workspace)]
