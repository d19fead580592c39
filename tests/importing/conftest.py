import shutil
from pathlib import Path

import pytest

from core_runtime.importing import import_glossary
from core_runtime.packs.families import KNOWLEDGE
from core_runtime.packs.loader import load_pack
from core_runtime.workspace.paths import Workspace

CHECKOUT = Path(__file__).parents[2]


class Desk:
    """A workspace and one glossary file, which a test saves and imports."""

    def __init__(self, root):
        self.workspace = Workspace(root)
        self.folder = root / "packs" / "knowledge" / "terms"

    def run(self, content, *, name="terms.csv", pack_id="terms", **flags):
        path = self.workspace.root / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return import_glossary(self.workspace, path, pack_id, **flags)

    @property
    def pack(self):
        return load_pack(self.folder, KNOWLEDGE)

    @property
    def entries(self):
        return self.pack.rows("entries.jsonl")

    @property
    def facts(self):
        return [(row["subject"], row["relation"], row["object"]) for row in self.pack.rows("facts.jsonl")]

    def ask(self, prompt):
        from core_runtime import ChatRuntime, RuntimeConfig

        shutil.copy(CHECKOUT / "core.toml", self.workspace.root)
        ignore = shutil.ignore_patterns("knowledge", "cases")
        shutil.copytree(CHECKOUT / "packs", self.workspace.packs, ignore=ignore, dirs_exist_ok=True)
        return ChatRuntime.open(self.workspace.root, RuntimeConfig(draft=True)).chat(prompt)


@pytest.fixture
def desk(tmp_path):
    return Desk(tmp_path)
