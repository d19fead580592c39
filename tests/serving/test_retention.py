"""Old conversations leave the journal and the `turns` table, and nothing else does."""

import os
import shutil
import stat
import threading
from datetime import UTC, datetime, timedelta
from itertools import count

import pytest

from core_runtime.errors import InputError
from core_runtime.serving import journal_retention
from core_runtime.serving.journal import Journal, JournalReader, journal_lock, journal_path
from core_runtime.serving.journal_retention import prune_journal
from core_runtime.serving.turns_table import load_turns
from core_runtime.warehouse import parquet
from core_runtime.warehouse.compaction import compact
from tests.faults.processes import KILLED, Child, die, striking
from tests.serving.steps import WEIR, document, rewrite, rows

KEPT = ["long", "new", "long"]


@pytest.fixture
def aged(live, service):
    """`old` ended 40 days ago, and `long` began before it. Both generations of the table hold every turn."""
    for name, days in (("long", 50), ("old", 41), ("old", 40), ("new", 2), ("long", 1)):
        service.turn(WEIR, name)
        *earlier, last = rows(live)
        rewrite(live, [*earlier, last | {"at": (datetime.now(UTC) - timedelta(days=days)).isoformat()}])
        load_turns(live)
    compact(live)
    return live


def journalled(workspace):
    return [event.content.conversation_id for _, event in JournalReader(journal_path(workspace)).events()]


def in_any_table_file(workspace):
    paths = workspace.warehouse.glob("tables/*/turns/*.parquet")
    return {
        name for path in paths for group in parquet.row_groups(path) for name in group["conversation_id"].to_pylist()
    }


def test_whole_conversations_go_by_their_last_turn(aged):
    assert (prune_journal(aged, 60), prune_journal(aged, 30), prune_journal(aged, 30)) == (0, 2, 0)
    assert (journalled(aged), in_any_table_file(aged)) == (KEPT, set(KEPT))
    assert compact(aged).damaged == ()
    assert [row["conversation_id"] for row in document(aged, "sql", "from turns order by recorded_at")] == KEPT
    assert document(aged, "replay")["matched"] == 3


def test_modes_owners_and_unreadable_lines_are_kept(aged, caplog):
    path, unreadable = journal_path(aged), b'\xff\n{"a": 1}\n{"format_version":1,"turn'
    path.write_bytes(path.read_bytes() + unreadable)
    path.chmod(0o640)
    if os.geteuid() == 0:
        os.chown(path, 1234, 1234)

    def access():
        paths = [path, *aged.warehouse.glob("tables/*/turns/*.parquet")]
        return {one: (stat.S_IMODE(one.stat().st_mode), one.stat().st_uid, one.stat().st_gid) for one in paths}

    before = access()
    assert (prune_journal(aged, 30), access(), path.read_bytes().endswith(unreadable)) == (2, before, True)
    assert caplog.text.count(str(path)) == 3


def test_old_rows_go_even_after_their_journal_was_moved_away(aged, tmp_path):
    journal_path(aged).replace(tmp_path / "archived.jsonl")
    assert (prune_journal(aged, 30), in_any_table_file(aged)) == (0, set(KEPT))


def test_damaged_table_file_is_named_and_stops_nothing(aged, caplog):
    damaged = aged.warehouse / "tables/2/turns/none-a-b.parquet"
    damaged.write_text("damaged")
    assert (prune_journal(aged, 30), str(damaged) in caplog.text) == (2, True)
    damaged.unlink()
    assert in_any_table_file(aged) == set(KEPT)


@pytest.mark.parametrize(("name", "dropped"), [("new", 2), ("old", 0)])
def test_turn_served_during_pruning_is_kept_with_its_conversation(aged, service, monkeypatch, name, dropped):
    replace_journal = journal_retention._replace_journal

    def after_a_turn(*arguments):
        service.turn(WEIR, name)
        return replace_journal(*arguments)

    monkeypatch.setattr(journal_retention, "_replace_journal", after_a_turn)
    assert (prune_journal(aged, 30), journalled(aged).count(name)) == (dropped, 2 if name == "new" else 3)
    assert ("old" in in_any_table_file(aged)) == (name == "old")


def test_turn_that_waits_for_the_lock_goes_to_the_new_file(aged, monkeypatch):
    path, waiting = journal_path(aged), threading.Event()
    journal, (_, event) = Journal(path), next(JournalReader(path).events())
    acquire = journal._processes.acquire
    monkeypatch.setattr(journal._processes, "acquire", lambda **options: waiting.set() or acquire(**options))
    writer = threading.Thread(target=journal.append, args=(event,))
    with journal_lock(path):
        writer.start()
        waiting.wait()
        shutil.copy(path, path.with_name("copy")).replace(path)
    writer.join()
    assert len(journalled(aged)) == 6


def test_killed_pruning_loses_no_kept_turn_and_the_next_finishes_it(aged, tmp_path):
    start, before = shutil.copytree(aged.root, tmp_path / "start"), journalled(aged)
    for step in count():
        code, said = Child(striking(die, step, lambda: prune_journal(aged, 30))).wait()
        if code != KILLED:
            break
        assert journalled(aged) in (before, KEPT)
        assert document(aged, "sql", "select count(*) n from turns where conversation_id != 'old'") == [{"n": 3}]
        prune_journal(aged, 30)
        assert (journalled(aged), in_any_table_file(aged), [*aged.root.rglob("*.pruning")]) == (KEPT, set(KEPT), [])
        shutil.rmtree(aged.root)
        shutil.copytree(start, aged.root)
    assert (code, step > 3) == (0, True), said


def test_workspace_that_never_served_has_nothing_to_prune(bare_workspace):
    assert prune_journal(bare_workspace, 30) == 0
    with pytest.raises(InputError, match="journal_days"):
        prune_journal(bare_workspace, 0)
