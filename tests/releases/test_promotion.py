"""Promotion, on the evidence of real runs."""

import re
import shutil
from dataclasses import replace

import pytest

from core_runtime.errors import BlockedError, IntegrityError
from core_runtime.evaluation.reuse.shard_cache import run_lane
from core_runtime.lifecycle import Run
from core_runtime.release_format.release import open_live, open_release, read_head
from core_runtime.releases.promotion import Promotion
from core_runtime.warehouse.store import TableStore
from core_runtime.warehouse.tables import CASE_RESULTS, INVARIANT_RESULTS, LANE_SUMMARIES, RELEASES
from core_runtime.workspace.paths import Workspace
from tests.lifecycle.steps import edit_register, evaluate, promote, ratify, release, select, slim, write_case

pytestmark = pytest.mark.slow


@pytest.fixture
def small(bare_workspace, monkeypatch) -> Workspace:
    return slim(bare_workspace, monkeypatch)


def assert_blocked(workspace, reason):
    head = read_head(workspace)
    with pytest.raises(BlockedError, match=reason):
        promote(workspace)
    assert read_head(workspace) == head


def test_copied_release_opens_without_its_workspace(small, tmp_path):
    promotion = release(small)
    copy = shutil.copytree(open_live(small).folder, tmp_path / "copy")
    shutil.rmtree(small.root)
    assert open_release(copy).candidate == promotion.candidate
    assert (copy / "evidence.json").is_file()


def test_promotion_needs_more_than_a_smoke_run(small):
    evaluate(small, "smoke")
    assert_blocked(small, "no full result for any lane")


def test_skipped_or_failed_custom_lane_blocks_promotion(small):
    write_case(small, "mine", contains=["no such words"])
    evaluate(small, skip=["mine"])
    assert_blocked(small, "no full result for mine")
    with Run(small, "test") as run:
        run.lane("mine")
    assert_blocked(small, "lane mine: 1 case ended refused")


def test_promotion_needs_evidence_for_the_same_candidate(small):
    release(small)
    edit_register(small, version=2)
    ratify(small)
    assert_blocked(small, "no full result for any lane")


def test_later_failure_outweighs_an_earlier_pass(small, monkeypatch):
    evaluate(small)

    def failing(*arguments):
        return replace(run_lane(*arguments), status="failed", case_reasons=("a new seed found a fault",))

    monkeypatch.setattr("core_runtime.lifecycle.run.run_lane", failing)
    with Run(small, "test", scope="nightly") as run:
        run.lane("refusal")
    assert_blocked(small, "a new seed found a fault")


@pytest.mark.parametrize(("table", "reason"), [(CASE_RESULTS, "do not add up"), (INVARIANT_RESULTS, "has no result")])
def test_summary_without_its_rows_blocks_promotion(small, table, reason):
    evaluate(small)
    for path in TableStore(small).files(table):
        path.unlink()
    assert_blocked(small, reason)


def test_damaged_evidence_file_is_named(small):
    evaluate(small)
    path = TableStore(small).files(LANE_SUMMARIES)[0]
    path.write_bytes(b"not Parquet")
    with pytest.raises(IntegrityError, match=re.escape(str(path))):
        promote(small)
    path.unlink()
    assert release(small).changed


def test_packs_edited_during_a_run_block_its_promotion(small):
    evaluate(small)
    with Run(small, "test") as run:
        run.candidate()
        write_case(small, "mine", refusal=True)
        with pytest.raises(BlockedError, match="have changed since it was evaluated"):
            run.promote()
    assert read_head(small) is None


def test_promoting_the_live_release_again_only_repairs_it(small):
    live = release(small).candidate
    folder = small.releases / live
    evidence = (folder / "evidence.json").read_bytes()
    assert release(small) == Promotion(live, 1, changed=False)
    assert (folder / "evidence.json").read_bytes() == evidence
    for name in ("packs/register/terse_v1.json", "evidence.json"):
        (folder / name).write_text("{}")
        assert promote(small) == Promotion(live, 1, changed=False, repaired=True)
        assert open_live(small).candidate == live
    assert select(small, "select number from releases") == [(1,)]


def test_return_to_an_earlier_release_gets_a_new_ledger_entry(small):
    first = release(small).candidate
    revert = edit_register(small, version=2)
    second = release(small).candidate
    revert()
    assert release(small) == Promotion(first, 3, changed=True)
    assert open_live(small).candidate == first
    assert select(small, "select candidate from releases order by number") == [(first,), (second,), (first,)]


def test_promotion_takes_back_its_own_edit_but_stops_before_it_undoes_a_rollback(small):
    release(small)
    revert = edit_register(small, version=2)
    release(small)
    revert()
    release(small)
    edit_register(small, version=3)
    release(small)
    with Run(small, "rollback") as run:
        run.roll_back(None)
    write_case(small, "cognition", refusal=True)
    with pytest.raises(BlockedError, match=r"rolled back in entry 5: .*register/terse_v1"):
        release(small)
    revert()
    assert release(small).changed


def test_lost_release_row_is_restored_by_the_next_promotion(small):
    release(small)
    TableStore(small).files(RELEASES)[0].unlink()
    promote(small)
    assert select(small, "select number, action from releases") == [(1, "promote")]
