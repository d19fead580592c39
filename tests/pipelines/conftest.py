import runpy

import pytest

from tests.lifecycle.steps import slim


@pytest.fixture
def small(bare_workspace, monkeypatch):
    return slim(bare_workspace, monkeypatch)


@pytest.fixture
def load_definitions(small, monkeypatch):
    """Loads the code location afresh, as Dagster would."""
    monkeypatch.setenv("CORE_WORKSPACE", str(small.root))
    return lambda: runpy.run_module("core_pipelines.definitions")["defs"]
