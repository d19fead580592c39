"""A ledger without `HEAD.json`: lost, or never written."""

import shutil

import pytest

from core_runtime.errors import NoLiveReleaseError
from core_runtime.release_format.release import open_live
from core_runtime.releases.ledger import read_ledger, withdrawn
from core_runtime.serving.service import Service
from core_runtime.warehouse.store import TableStore
from core_runtime.warehouse.tables import RELEASES
from tests.faults.processes import Child, core
from tests.faults.scenario import assert_each_release_has_one_row, import_edition, lifecycle, live_edition
from tests.faults.test_kills import kills
from tests.lifecycle.steps import promote

COMMANDS = (["ask", "What is a weir?"], ["status"], ["verify"], ["releases"], ["promote"], ["rollback"], ["diff"])


def second_edition(workspace):
    import_edition(workspace, 2)
    lifecycle(workspace)


@pytest.mark.parametrize("editions", [1, 2])
def test_lost_head_is_named_and_the_advised_rollback_replaces_it(live, editions):
    if editions == 2:
        second_edition(live)
    service, head = Service(live), live.releases / "HEAD.json"
    head.unlink()
    for command in COMMANDS:
        code, said = Child(core(live, *command)).wait()
        assert (code, f"{head}: is missing" in said, " yet" in said) == (1, True, False), said
        assert f"`core rollback --to {editions}`" in said
    assert f"{head}: is missing" in service.follower.current().fault
    assert Child(core(live, "rollback", "--to", editions)).wait()[0] == 0
    assert (live_edition(live), withdrawn(read_ledger(live)), service.follower.current().fault) == (editions, {}, None)
    assert Child(core(live, "verify")).wait()[0] == 0
    assert_each_release_has_one_row(live)


def test_lost_head_does_not_let_a_shortened_ledger_through(live):
    second_edition(live)
    ledger = live.releases / "ledger.jsonl"
    ledger.write_text(ledger.read_text().splitlines(keepends=True)[0])
    (live.releases / "HEAD.json").unlink()
    code, said = Child(core(live, "rollback", "--to", 1)).wait()
    assert (code, "entry 2, which the warehouse recorded" in said) == (1, True)


def test_killed_first_promotion_is_no_lost_head_and_can_be_retried(live):
    shutil.rmtree(live.releases)
    shutil.rmtree(TableStore(live).folder(RELEASES))
    between = 0
    for _ in kills(live, core(live, "promote")):
        if not (live.releases / "HEAD.json").exists():
            between += (live.releases / "ledger.jsonl").exists()
            with pytest.raises(NoLiveReleaseError):
                open_live(live)
        assert (promote(live).number, live_edition(live)) == (1, 1)
        assert not (live.releases / "HEAD.first.json").exists()
    assert between
