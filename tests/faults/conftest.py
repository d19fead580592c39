import shutil

import pytest

from core_runtime.packs.workspace import Workspace
from core_runtime.results.catalog import ensure_catalog
from tests.faults.scenario import cap_lanes


@pytest.fixture
def live(first_edition, tmp_path, monkeypatch):
    """A workspace in which edition 1 of a glossary is live."""
    cap_lanes(monkeypatch)
    workspace = Workspace.at(shutil.copytree(first_edition, tmp_path / "live"))
    ensure_catalog(workspace)
    return workspace
