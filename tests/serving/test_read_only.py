"""`core sql` in a workspace that it may not write to."""

import json
import os
import shutil
import subprocess

import pytest

from core_runtime.serving.journal import journal_path
from core_runtime.serving.turns_table import load_turns
from tests.serving.steps import WEIR, command

# Without these capabilities, root is held to a file's mode like anyone else.
HELD_TO_MODES = ["setpriv", "--bounding-set=-dac_override,-dac_read_search"] if os.geteuid() == 0 else []
pytestmark = pytest.mark.skipif(bool(HELD_TO_MODES) and not shutil.which("setpriv"), reason="root needs setpriv")


def count_turns(workspace, read_only):
    """The rows and the warnings."""
    modes = {path: path.stat().st_mode for path in (read_only, *read_only.rglob("*"))}
    for path, mode in modes.items():
        path.chmod(mode & ~0o222)
    sql = command(workspace, "sql", "select count(*) as turns, count(distinct prompt) as prompts from turns", "--json")
    done = subprocess.run([*HELD_TO_MODES, *sql], capture_output=True, text=True, check=False)
    for path, mode in modes.items():
        path.chmod(mode)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout), done.stderr


@pytest.mark.parametrize("read_only", [".", "warehouse", ".core"])
def test_read_only_workspace_gives_each_turn_once(live, service, read_only):
    service.turn(WEIR)
    load_turns(live)
    service.turn("What is a dam?")
    assert count_turns(live, live.root / read_only) == ([{"turns": 2, "prompts": 2}], "")


def test_read_only_workspace_with_no_warehouse_gives_the_journalled_turns(live, service):
    service.turn(WEIR)
    shutil.rmtree(live.warehouse)
    assert count_turns(live, live.root) == ([{"turns": 1, "prompts": 1}], "")


def test_unreadable_journal_is_named_as_the_reason_for_missing_turns(live, service):
    service.turn(WEIR)
    journal_path(live).chmod(0)
    rows, warning = count_turns(live, live.root)
    assert (rows[0]["turns"], f"{journal_path(live)}: this account cannot read" in warning) == (0, True)
