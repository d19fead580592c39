"""Kills the lifecycle at random moments, and checks the workspace and its store after each kill and after recovery.

    python -m benchmarks.kills [--kills 1000] [--seed 1]

Run it from the checkout, after `make s3-server`. It shares the small workspace and the capped lanes of tests/faults,
and the S3 server of tests/store. See docs/benchmarks.md.
"""

import argparse
import os
import random
import signal
import tempfile
import time
from collections import Counter
from pathlib import Path

import pytest

from core_runtime.release_format.public_keys import read_public_key
from core_runtime.release_format.release import read_head
from core_runtime.releases.sharing.cache import pull
from core_runtime.serving.replica import replica_folder
from core_runtime.workspace.paths import Workspace
from tests.faults import scenario
from tests.faults.processes import KILLED, Child
from tests.store.s3_server import BUCKET, ENVIRONMENT, find_weed, running_s3

# A new workspace every so often keeps the check of every row quick.
_KILLS_PER_WORKSPACE = 20
# The other rounds start from what a kill left and are killed in turn, so recovery is struck too.
_KILLS_PER_WHOLE_ROUND = 4


def _round(workspace: Workspace, edition: int) -> Child:
    """Import, compact, ratify, evaluate and promote, noting each step beside the workspace."""

    def note(step: str) -> None:
        with workspace.root.with_suffix(".steps").open("a") as steps:
            print(step.split()[0], file=steps)

    def work() -> None:
        scenario.import_edition(workspace, edition)
        scenario.lifecycle(workspace, compact=True, on_step=note)

    note("import")
    return Child(work)


def _finish(workspace: Workspace, edition: int) -> float:
    started = time.monotonic()
    code, said = _round(workspace, edition).wait()
    seconds = time.monotonic() - started
    assert code == 0, said
    assert scenario.live_edition(workspace) == edition
    scenario.assert_each_release_has_one_row(workspace)
    return seconds


def _kill_rounds(workspace: Workspace, kills: int, chance: random.Random) -> Counter[str]:
    """How many kills fell in each step. A round that ends before its kill is not counted."""
    scenario.import_edition(workspace, 1)
    scenario.lifecycle(workspace)
    edition, served, struck = 2, 2, Counter[str]()
    seconds, rows = _finish(workspace, edition), scenario.all_rows(workspace)
    keys = [read_public_key(workspace.keys / "signing.pub")]
    replica = replica_folder(workspace.store_url(), keys, workspace.root.with_name("replica"))
    while struck.total() < kills:
        edition += 1
        child = _round(workspace, edition)
        time.sleep(chance.uniform(0, seconds))
        os.kill(child.pid, signal.SIGKILL)
        code, said = child.wait()
        assert code in (0, KILLED), said
        if code == KILLED:
            struck[workspace.root.with_suffix(".steps").read_text().split()[-1]] += 1
        pull(replica)
        earlier, served = served, scenario.live_edition(replica)
        assert served in (earlier, edition)
        # The workspace's cache may be a step behind the store, but it is whole and never ahead.
        assert scenario.live_edition(workspace) <= served and read_head(workspace).number <= read_head(replica).number
        rows = scenario.assert_rows_kept(workspace, rows)
        if code == KILLED and (struck.total() % _KILLS_PER_WHOLE_ROUND == 0 or struck.total() == kills):
            seconds, served = _finish(workspace, edition), edition
            rows = scenario.assert_rows_kept(workspace, rows)
    return struck


def main() -> None:
    parser = argparse.ArgumentParser(description="Kill the lifecycle at random moments.")
    parser.add_argument("--kills", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=1)
    given = parser.parse_args()
    chance, struck = random.Random(given.seed), Counter[str]()
    with tempfile.TemporaryDirectory() as data, running_s3(find_weed(), Path(data)) as port:
        os.environ.update(ENVIRONMENT, AWS_ENDPOINT_URL=f"http://127.0.0.1:{port}")
        while (left := given.kills - struck.total()) > 0:
            with tempfile.TemporaryDirectory() as folder, pytest.MonkeyPatch.context() as patch:
                workspace = scenario.small_workspace(Path(folder) / "workspace", patch)
                with (workspace.root / "core.toml").open("a") as settings:
                    settings.write(f'[store]\nurl = "s3://{BUCKET}/{struck.total()}"\n')
                struck += _kill_rounds(workspace, min(left, _KILLS_PER_WORKSPACE), chance)
            print(f"{struck.total()} kills, no check failed: {dict(struck.most_common())}", flush=True)


if __name__ == "__main__":
    main()
