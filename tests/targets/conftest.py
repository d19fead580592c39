import runpy
import shutil

import pytest

from core_runtime.workspace.paths import Workspace
from tests.faults.scenario import cap_lanes, small_workspace
from tests.targets.bot import GLOSSARY, running_bot
from tests.targets.steps import point_at, release_glossary


@pytest.fixture(scope="session")
def canal_glossary(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        workspace = small_workspace(tmp_path_factory.mktemp("canals"), patch)
        release_glossary(workspace, GLOSSARY)
    return workspace.root


@pytest.fixture
def bot():
    with running_bot() as running:
        yield running


@pytest.fixture
def team(canal_glossary, tmp_path, monkeypatch, bot):
    """A workspace with a live glossary, and the target `bot`."""
    cap_lanes(monkeypatch)
    monkeypatch.setattr("core_runtime.models.endpoint.retries._FIRST_WAIT", 0.001)
    workspace = Workspace.at(shutil.copytree(canal_glossary, tmp_path / "team"))
    point_at(workspace, bot)
    return workspace


@pytest.fixture
def definitions(team, monkeypatch):
    monkeypatch.setenv("CORE_WORKSPACE", str(team.root))
    return lambda: runpy.run_module("core_pipelines.definitions")["defs"]
