"""Lanes on a real Dask cluster, on loopback."""

import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import threading

import psutil
import pytest
from distributed import Client, LocalCluster

from core_runtime.errors import ClusterError, InputError
from core_runtime.evaluation.executors import cluster as module
from core_runtime.evaluation.executors.cluster import DaskExecutor, executor_for
from core_runtime.warehouse import tables
from tests.builders import ROOT
from tests.evaluation.reuse.findings import evaluate, findings, stored

LANES = ["orthogonality", "register", "mine"]


def local(workers):
    private = {"host": "127.0.0.1", "dashboard_address": None, "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"}}
    return LocalCluster(n_workers=workers, threads_per_worker=1, **private)


@pytest.fixture
def wide(small):
    """Enough registers that both workers have parts in hand."""
    terse = json.loads((small.packs / "register/terse_v1.json").read_text())
    for number in range(8):
        (small.packs / f"register/r{number}.json").write_text(json.dumps(terse | {"pack_id": f"r{number}"}))
    return small


def test_results_match_a_local_run_after_a_worker_is_killed(wide):
    alone = evaluate(wide, LANES)
    with local(2) as running, Client(running, set_as_default=False) as client:
        pids, killed, over = client.run(os.getpid), [], threading.Event()

        def kill_one_at_work():
            while not killed and not over.wait(0.01):
                for address, keys in client.processing().items():
                    done = any(key.startswith("orthogonality") for key in client.who_has())
                    if done and any(key.startswith("orthogonality") for key in keys):
                        os.kill(pids[address], signal.SIGKILL)
                        killed.append(address)
                        break

        killer = threading.Thread(target=kill_one_at_work)
        killer.start()
        try:
            spread = evaluate(wide, LANES, fresh=True, executor=DaskExecutor(None, running.scheduler_address))
        finally:
            over.set()
            killer.join()
    assert len(killed) == 1
    assert spread.passed and len(stored(spread, tables.CASE_RESULTS)) > 1000
    assert findings(spread) == findings(alone)


def test_own_cluster_listens_only_on_loopback_and_ends_with_its_run(small):
    me, listening = psutil.Process(), []
    before = {child.pid for child in me.children(recursive=True)}

    class Watched(DaskExecutor):
        def close(self):
            self.started = [child for child in me.children(recursive=True) if child.pid not in before]
            for process in (me, *self.started):
                listening.extend(one.laddr.ip for one in process.net_connections() if one.status == "LISTEN")
            super().close()

    executor = Watched(1, None)
    assert evaluate(small, ["mine"], executor=executor).passed
    assert set(listening) == {"127.0.0.1"}
    assert not [one for one in executor.started if one.is_running() and "spawn_main" in " ".join(one.cmdline())]


def test_worker_with_another_library_is_rejected(small, tmp_path, monkeypatch):
    other = tmp_path / "other"
    shutil.copytree(ROOT / "core_runtime", other / "core_runtime")
    with (other / "core_runtime/limits.py").open("a") as limits:
        limits.write("NESTING = 63\n")
    with local(0) as running:
        command = ["distributed.cli.dask_worker", running.scheduler_address, "--no-nanny", "--host", "127.0.0.1"]
        command += ["--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        worker = subprocess.Popen([sys.executable, "-m", *command], cwd=other, stderr=subprocess.DEVNULL)
        try:
            # The first run starts before the worker has joined, so the task checks. The second asks it beforehand.
            for _ in range(2):
                with pytest.raises(ClusterError, match=r"has the library .* so it may not run"):
                    evaluate(small, ["mine"], executor=DaskExecutor(None, running.scheduler_address))
        finally:
            worker.kill()
            worker.wait()
        monkeypatch.setattr(module, "_NO_WORKER_SECONDS", 1)
        with pytest.raises(ClusterError, match="has had no worker"):
            evaluate(small, ["mine"], executor=DaskExecutor(None, running.scheduler_address))


def test_unusable_cluster_is_explained(small, monkeypatch):
    monkeypatch.setattr(module, "_CONNECT_SECONDS", 1)
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        for address in (f"tcp://127.0.0.1:{unused.getsockname()[1]}", "nonsense://"):
            with pytest.raises(ClusterError, match="No Dask scheduler answers"):
                evaluate(small, ["mine"], executor=executor_for(None, address))
    with pytest.raises(InputError, match="not both"):
        executor_for(2, "tcp://127.0.0.1:1")
    monkeypatch.setattr(module, "find_spec", lambda _: None)
    with pytest.raises(InputError, match="`cluster` extra"):
        executor_for(2, None)
