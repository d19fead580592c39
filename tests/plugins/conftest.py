import pytest

from tests.builders import RIVERS
from tests.faults.scenario import small_workspace
from tests.lifecycle.steps import write_pack


@pytest.fixture
def small(tmp_path, monkeypatch):
    workspace = small_workspace(tmp_path / "small", monkeypatch)
    write_pack(workspace, RIVERS)
    return workspace
