import shutil

import pytest
from fastapi.testclient import TestClient

from core_pipelines.server.app import create_app
from core_runtime.serving.service import Service
from core_runtime.workspace.paths import Workspace
from tests.faults.scenario import cap_lanes


@pytest.fixture
def live(first_edition, tmp_path, monkeypatch):
    """A workspace in which a weir is a low dam of pattern 1."""
    cap_lanes(monkeypatch)
    monkeypatch.delenv("CORE_SERVE_TOKEN", raising=False)
    return Workspace.at(shutil.copytree(first_edition, tmp_path / "live"))


@pytest.fixture
def service(live):
    return Service(live, include_content=True)


@pytest.fixture
def client(service):
    with TestClient(create_app(service), base_url="http://127.0.0.1:8000") as opened:
        yield opened
