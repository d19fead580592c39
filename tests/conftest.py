import os
import signal

import pytest

from core_pipelines.scaffold import init_workspace
from tests.faults.scenario import import_edition, lifecycle, small_workspace

os.environ["DAGSTER_DISABLE_TELEMETRY"] = "1"
os.environ.pop("DAGSTER_HOME", None)
# A shell's background job ignores SIGINT, and so would every process that a test starts and interrupts.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(autouse=True)
def default_judge(request, monkeypatch):
    """The rules judge, as on a machine without the extra, unless a test is marked for the real model."""
    if not request.node.get_closest_marker("model"):
        monkeypatch.setattr("core_runtime.judging.judges.is_installed", lambda: False)


@pytest.fixture(autouse=True, scope="session")
def no_default_encoder():
    """Imports match by words, as on a machine without the extra. A test that starts `core` passes --no-encoder."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("core_runtime.importing.write.match_files.missing_libraries", lambda: ["onnxruntime"])
        yield


@pytest.fixture
def workspace(tmp_path):
    return init_workspace(tmp_path / "starter", bare=False)


@pytest.fixture
def bare_workspace(tmp_path):
    return init_workspace(tmp_path / "bare", bare=True)


@pytest.fixture(scope="session")
def first_edition(tmp_path_factory):
    """A small workspace in which edition 1 of a glossary is live, for tests to copy."""
    with pytest.MonkeyPatch.context() as patch:
        workspace = small_workspace(tmp_path_factory.mktemp("first_edition"), patch)
        import_edition(workspace, 1)
        lifecycle(workspace)
    return workspace.root
