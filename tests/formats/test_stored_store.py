"""A store that an earlier version wrote still serves, and a workspace of the first release can move into one."""

import shutil
from pathlib import Path

from core_runtime.release_format.public_keys import read_public_key
from core_runtime.serving.replica import replica_folder
from core_runtime.serving.service import Service
from core_runtime.serving.tokens import Principal, TokenFile
from core_runtime.workspace.paths import Workspace
from tests.formats.make_store import TOKEN
from tests.serving.steps import WEIR, core, document

HERE = Path(__file__).parent


def name_store(workspace, folder):
    with (workspace.root / "core.toml").open("a") as settings:
        settings.write(f'\n[store]\nurl = "{folder.as_uri()}"\n')


def served_from(folder, keys, state):
    return Service(replica_folder(folder.as_uri(), map(read_public_key, keys), state), is_replica=True)


def test_stored_store_still_serves_and_gives_up_its_history_and_traffic(bare_workspace, tmp_path):
    stored = shutil.copytree(HERE / "v1_store", tmp_path / "stored")
    replica = served_from(stored / "store", [stored / "signing.pub"], tmp_path / "replica")
    assert "pattern 1" in replica.turn(WEIR).surface
    assert TokenFile(stored / "tokens.json").holder_of(f"core_{TOKEN}") == Principal("ask", "stored")
    name_store(bare_workspace, stored / "store")
    assert [one["action"] for one in document(bare_workspace, "releases")] == ["promote", "promote", "rollback"]
    assert document(bare_workspace, "replay")["matched"] == 3
    assert document(bare_workspace, "review")[0]["text"] == "A weir is a fish trap."
    assert document(bare_workspace, "review", "gaps")["gaps"][0]["disliked"] == 1


def test_unsigned_ledger_of_the_first_release_is_pushed_served_and_rolled_back(tmp_path):
    old = Workspace.at(shutil.copytree(HERE / "v1", tmp_path / "old"))
    (store := tmp_path / "store").mkdir()
    name_store(old, store)
    assert document(old, "push")["written"] == 2
    keys = [old.root / "signing.pub", old.keys / "signing.pub"]
    assert "pattern 2" in served_from(store, keys, tmp_path / "replica").turn(WEIR).surface
    core(old, "rollback")
    assert "pattern 1" in served_from(store, keys, tmp_path / "replica").turn(WEIR).surface
