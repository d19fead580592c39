import os

import pytest

from core_pipelines.scaffold import init_workspace

os.environ["DAGSTER_DISABLE_TELEMETRY"] = "1"
os.environ.pop("DAGSTER_HOME", None)


@pytest.fixture
def workspace(tmp_path):
    return init_workspace(tmp_path / "starter", bare=False)


@pytest.fixture
def bare_workspace(tmp_path):
    return init_workspace(tmp_path / "bare", bare=True)
