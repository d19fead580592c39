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
from core_runtime.lifecycle import Run
from core_runtime.warehouse import tables
from tests.builders import ROOT
from tests.evaluation.reuse.findings import evaluate, findings, stored
from tests.lifecycle.steps import ratify, select
from tests.plugins.steps import plug_in

pytestmark = pytest.mark.slow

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
    with pytest.raises(InputError, match=r"pip install .core-platform\[cluster\]"):
        executor_for(2, None)


@pytest.fixture
def remote(tmp_path, monkeypatch):
    """A scheduler's process and address, with one worker."""
    monkeypatch.setattr(module, "_CONNECT_SECONDS", 3)
    found = tmp_path / "scheduler.json"
    private = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0", "--scheduler-file", found]
    processes = [
        subprocess.Popen([sys.executable, "-m", f"distributed.cli.{name}", *flags, *private], stderr=subprocess.DEVNULL)
        for name, *flags in (("dask_scheduler", "--port", "0"), ("dask_worker", "--no-nanny", "--nthreads", "1"))
    ]
    try:
        with Client(scheduler_file=str(found), set_as_default=False) as client:
            client.wait_for_workers(1)
            address = client.scheduler.address
        yield processes[0], address
    finally:
        for process in processes:
            process.kill()
            process.wait()


def test_scheduler_lost_between_lanes_is_a_cluster_error(small, remote):
    scheduler, address = remote
    ratify(small)
    with Run(small, "test", executor=DaskExecutor(None, address)) as run:
        assert run.lane("mine").passed
        scheduler.kill()
        scheduler.wait()
        # The client is still reconnecting in the first of these, and has given up by the last.
        for lane in ("register", "cognition", "orthogonality"):
            with pytest.raises(ClusterError, match=f"cluster at {address} was lost .* Check its scheduler"):
                run.lane(lane)


@pytest.mark.parametrize("interrupted", [False, True])
def test_failure_to_close_is_a_cluster_error_but_hides_no_interrupt(small, remote, monkeypatch, caplog, interrupted):
    leave = Client.__exit__

    def time_out(*arguments):
        leave(*arguments)
        raise TimeoutError

    monkeypatch.setattr(Client, "__exit__", time_out)
    ratify(small)
    with (
        pytest.raises(KeyboardInterrupt if interrupted else ClusterError) as raised,
        Run(small, "test", executor=DaskExecutor(None, remote[1])) as run,
    ):
        run.lane("mine")
        if interrupted:
            signal.raise_signal(signal.SIGINT)
    assert "could not be closed" in (caplog.text if interrupted else str(raised.value))


INTERRUPTS_ONCE = """
import os, signal

@invariant("mine")
def interrupts(case, answer):
    if not os.path.exists(os.environ["INTERRUPTED"]):
        os.mkdir(os.environ["INTERRUPTED"])
        {}
"""


def test_shard_interrupted_on_a_worker_is_run_again(small, tmp_path, monkeypatch):
    monkeypatch.setenv("INTERRUPTED", str(tmp_path / "interrupted"))
    plug_in(small, INTERRUPTS_ONCE.format("raise KeyboardInterrupt"))
    assert evaluate(small, ["mine"], executor=DaskExecutor(1, None)).passed
    assert (tmp_path / "interrupted").exists()


def test_interrupt_of_a_run_and_its_workers_leaves_no_verdict(small, tmp_path, monkeypatch):
    monkeypatch.setenv("INTERRUPTED", str(tmp_path / "interrupted"))
    plug_in(small, INTERRUPTS_ONCE.format("os.killpg(0, signal.SIGINT)").replace('"mine"', '"cognition"'))
    command = [sys.executable, "-m", "core_pipelines.cli", "-C", small.root, "test", "--suite", "cognition"]
    done = subprocess.run([*command, "--workers", "1"], start_new_session=True, capture_output=True, check=False)
    assert done.returncode == 130, done.stderr
    assert select(small, "select passed from runs") == [(None,)]
    assert select(small, "from blocks") == select(small, "from lane_summaries") == []
