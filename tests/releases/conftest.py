"""A workspace with two releases, made once and copied for each test."""

import shutil

import pytest

from core_pipelines.scaffold import init_workspace
from core_runtime.workspace.paths import Workspace
from tests.lifecycle.steps import edit_register, release, slim, write_case


@pytest.fixture(autouse=True)
def no_operator_key(monkeypatch):
    monkeypatch.delenv("CORE_SIGNING_KEY", raising=False)


@pytest.fixture(scope="session")
def _two_releases(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("CORE_SIGNING_KEY", raising=False)
        workspace = slim(init_workspace(tmp_path_factory.mktemp("released"), bare=True), patch)
        write_case(workspace, "mine", refusal=True)
        release(workspace)
        edit_register(workspace, version=2)
        release(workspace)
    return workspace


@pytest.fixture
def twice(_two_releases, tmp_path, monkeypatch):
    workspace = slim(Workspace.at(shutil.copytree(_two_releases.root, tmp_path / "twice")), monkeypatch)
    write_case(workspace, "mine", refusal=True)
    return workspace
