import shutil

import pytest

from core_pipelines.scaffold import init_workspace
from tests.builders import RIVERS, ROOT
from tests.lifecycle.steps import slim, write_case, write_pack


def furnished(folder, monkeypatch):
    """A small workspace that has a pack of every family to edit."""
    workspace = slim(init_workspace(folder, bare=True), monkeypatch)
    for name in ("convivial_v1", "formal_v1"):
        (workspace.packs / "register" / f"{name}.json").unlink()
    for name in ("anchor_lens/grc_logos_v1.json", "ethics/medical_ethics_v1.json"):
        shutil.copy(ROOT / "packs" / name, workspace.packs / name)
    write_pack(workspace, RIVERS)
    write_case(workspace, "mine", refusal="unknown_term")
    return workspace


@pytest.fixture
def small(tmp_path, monkeypatch):
    return furnished(tmp_path / "small", monkeypatch)
