"""Writes a small workspace in the present formats, for later versions to open.

    python -m tests.formats.make tests/formats/v2

Add a folder when a format changes, and leave the earlier ones as they are. Its journal goes beside it.
"""

import shutil
import sys
import tempfile
from pathlib import Path

import pytest

from core_runtime.assistant.conversation.mount import MountRequest
from core_runtime.serving.service import Service
from core_runtime.warehouse.store import TableStore
from core_runtime.workspace.paths import Workspace
from tests.faults.scenario import import_edition, lifecycle, small_workspace


def make_journal(workspace: Workspace, target: Path) -> None:
    """A conversation with its text, then one redacted turn."""
    service = Service(workspace, include_content=True)
    for prompt in ("What is a weir?", "Rex is a dog.", "Is Rex a dog?", "What is a zork?"):
        service.turn(prompt, "stored", MountRequest(register_pack_id="terse_v1"))
    Service(workspace).turn("What is a dam?")
    shutil.copyfile(service.journal.path, target.with_name(f"{target.name}.journal.jsonl"))


def make(target: Path) -> None:
    """Two releases, the first with its rows in merged files."""
    with tempfile.TemporaryDirectory() as folder, pytest.MonkeyPatch.context() as patch:
        workspace = small_workspace(Path(folder), patch)
        import_edition(workspace, 1)
        lifecycle(workspace, "first")
        import_edition(workspace, 2)
        lifecycle(workspace, "second", compact=True)
        for part in (workspace.packs, workspace.ratified, workspace.releases, TableStore(workspace).root):
            shutil.copytree(part, target / part.relative_to(workspace.root))
        shutil.copy(workspace.root / "core.toml", target)
        shutil.copy(workspace.keys / "signing.pub", target)
        make_journal(workspace, target)
    for seed in target.rglob("empty-*.parquet"):
        seed.unlink()
    (target / ".gitattributes").write_text("* -text\n")


if __name__ == "__main__":
    make(Path(sys.argv[1]))
