"""Writes a small store in the present formats, for later versions to open.

python -m tests.formats.make_store tests/formats/v2_store
"""

import shutil
import sys
import tempfile
from pathlib import Path

import pytest

from core_runtime.release_format.public_keys import read_public_key
from core_runtime.serving.hand_back import hand_back
from core_runtime.serving.replica import replica_folder
from core_runtime.serving.service import Service
from core_runtime.serving.tokens import TokenFile
from core_runtime.store.objects import open_store
from tests.faults.scenario import small_workspace
from tests.serving.steps import CORRECTION, WEIR, core, promote_edition

TOKEN = "stored-token-for-tests"


def make(target: Path) -> None:
    """Two releases and a rollback, then a replica's turns, feedback and proposal."""
    (store := target.resolve() / "store").mkdir(parents=True)
    with tempfile.TemporaryDirectory() as folder, pytest.MonkeyPatch.context() as patch:
        workspace = small_workspace(Path(folder) / "workspace", patch)
        with (workspace.root / "core.toml").open("a") as settings:
            settings.write(f'[store]\nurl = "{store.as_uri()}"\n')
        for edition in (1, 2):
            promote_edition(workspace, edition)
        core(workspace, "rollback")
        keys = [read_public_key(Path(shutil.copy(workspace.keys / "signing.pub", target)))]
        replica = Service(replica_folder(store.as_uri(), keys, Path(folder) / "replica"), include_content=True)
        replica.feedback(replica.turn(WEIR).turn_id, helpful=False)
        replica.turn_after([WEIR], CORRECTION)
        hand_back(replica.workspace, open_store(store.as_uri()))
        patch.setattr("secrets.token_urlsafe", lambda _: TOKEN)
        TokenFile(target / "tokens.json").add("stored", "ask")
    for lock in list(target.rglob("*.lock")):
        lock.unlink()
    (target / ".gitattributes").write_text("* -text\n")


if __name__ == "__main__":
    make(Path(sys.argv[1]))
