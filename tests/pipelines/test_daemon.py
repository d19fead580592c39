"""`serve_ui`, with Dagster's real web server and daemon."""

import json
import signal
import socket
import subprocess
import sys
import time
import urllib.request
from contextlib import contextmanager

import dagster as dg
import pytest

from core_pipelines.instance import open_instance
from core_pipelines.ui import serve_ui
from core_runtime.errors import InputError
from core_runtime.packs.families import REGISTER
from core_runtime.release_format.release import open_live, read_head
from tests.lifecycle.steps import edit_register, release, select, turn_knobs_off

SERVE = """
import sys
from pathlib import Path
from core_pipelines.ui import serve_ui
from core_runtime.workspace.paths import Workspace
sys.exit(serve_ui(Workspace.at(Path(sys.argv[1])), int(sys.argv[2]), lambda url: print(url, flush=True)))
"""
MATERIALIZE_RELEASE = """
mutation {
  launchRun(executionParams: {selector: {
    repositoryLocationName: "core", repositoryName: "__repository__", jobName: "__ASSET_JOB",
    assetSelection: [{path: ["live_release"]}], assetCheckSelection: []
  }}) { ... on LaunchRunSuccess { run { runId } } }
}
"""
# Not a limit on speed: it only ends a test that would otherwise hang.
PATIENCE_SECONDS = 240


def eventually(found):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (value := found()):
        assert time.monotonic() < deadline, "the daemon never got there"
        time.sleep(0.5)
    return value


@contextmanager
def served(workspace):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [sys.executable, "-c", SERVE, str(workspace.root), str(port)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            assert process.stdout.readline() == f"http://127.0.0.1:{port}\n"
            yield port
        finally:
            process.send_signal(signal.SIGTERM)
    assert process.returncode == 0
    socket.create_server(("127.0.0.1", port)).close()


def materialize_release(port):
    body = json.dumps({"query": MATERIALIZE_RELEASE}).encode()
    request = urllib.request.Request(f"http://127.0.0.1:{port}/graphql", body, {"Content-Type": "application/json"})
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as response:
        return json.load(response)["data"]["launchRun"]["run"]["runId"]


def test_daemon_promotes_a_good_edit_and_blocks_a_bad_one(small):
    release(small)
    with open_instance(small) as instance, served(small) as port:

        def finished(job, count):
            runs = instance.get_runs(dg.RunsFilter(job_name=job))
            return runs[0] if len(runs) == count and all(run.is_finished for run in runs) else None

        edit_register(small, version=2)
        assert eventually(lambda: finished("promote", 1)).is_success
        good = read_head(small)
        assert (good.number, open_live(small).packs.get(REGISTER, "terse_v1").model.version) == (2, 2)

        revert = turn_knobs_off(small)
        bad = eventually(lambda: finished("evaluate", 2))
        assert bad.is_failure
        failed = select(small, "select invariant, counterexample from invariant_results where status = 'failed'")
        assert any("terse_v1" in counterexample for _, counterexample in failed)
        for invariant, counterexample in failed:
            key = dg.AssetCheckKey(dg.AssetKey("register_lane"), invariant)
            check = instance.get_latest_asset_check_evaluation_record(key).evaluation
            assert (check.passed, check.metadata["counterexample"].text) == (False, counterexample)
        [noted] = eventually(lambda: instance.fetch_observations(dg.AssetKey("live_release"), limit=1).records)
        assert "terse_v1" in noted.asset_observation.metadata["blocked_because"].text

        alone = materialize_release(port)
        assert eventually(lambda: finished("__ASSET_JOB", 1)).is_failure
        assert select(small, f"select distinct step from blocks where run_id = '{alone}'") == [("promote",)]
        assert read_head(small) == good

        revert()
        assert eventually(lambda: finished("promote", 2)).is_success
        assert finished("evaluate", 3).is_success
        assert read_head(small) == good


def test_busy_port_is_explained(small):
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(InputError, match="Choose another with --port"):
        serve_ui(small, taken.getsockname()[1], print)
