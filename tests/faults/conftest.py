import shutil

import pytest

from core_runtime.warehouse.catalog import ensure_catalog
from core_runtime.workspace.paths import Workspace
from tests.faults.scenario import cap_lanes


@pytest.fixture
def live(first_edition, tmp_path, monkeypatch):
    """A workspace in which edition 1 of a glossary is live."""
    cap_lanes(monkeypatch)
    workspace = Workspace.at(shutil.copytree(first_edition, tmp_path / "live"))
    ensure_catalog(workspace)
    return workspace
