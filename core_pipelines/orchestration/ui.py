"""Dagster's code server, web server and daemon on loopback, started and stopped together, for `core ui`.

`dagster dev` starts the same two services, but it is superseded, and when one does not stop it kills that process
alone, not the code servers and runs under it.
"""

import json
import os
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

import dagster as dg
import httpx

from core_pipelines.orchestration import tags
from core_pipelines.orchestration.instance import dagster_home, open_instance
from core_pipelines.orchestration.outline import outline_key
from core_pipelines.orchestration.sensors import RELOADS_VARIABLE
from core_runtime.errors import CoreError, InputError
from core_runtime.workspace.paths import Workspace

HOST = "127.0.0.1"
_DEFINITIONS, _LOCATION, _SOCKET = "core_pipelines.definitions", "core", "code"
_RELOAD = f'mutation {{ reloadRepositoryLocation(repositoryLocationName: "{_LOCATION}") {{ __typename }} }}'
# Runs an installed program in this interpreter, whether or not its folder is on PATH.
_PROGRAM = "import sys, importlib.metadata as m; m.entry_points(group='console_scripts')[sys.argv.pop(1)].load()()"
_RELOAD_SECONDS = 180
_POLL_SECONDS = 0.5
_GRACE_SECONDS = 10
_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
_IN_FLIGHT = [dg.DagsterRunStatus.STARTING, dg.DagsterRunStatus.STARTED, dg.DagsterRunStatus.CANCELING]


def serve_ui(workspace: Workspace, port: int, announce: Callable[[str], None]) -> None:
    """Serve until a signal comes. `announce` gets the UI's address once it answers.

    Dagster prints every event of every run, so its output goes to a file, which the error names if a service dies.
    """
    _check_port(port)
    location = workspace.root / "workspace.yaml"
    if not location.is_file():
        raise InputError(f"{location} is missing. Copy it from a new workspace made with `core init DIR`.")
    with _stop_requests() as stopping, open_instance(workspace) as instance, ExitStack() as running:
        running.callback(_close_runs, instance)
        scratch = Path(running.enter_context(tempfile.TemporaryDirectory(prefix="core-ui-")))
        locations = [word for path in _served_locations(location, scratch) for word in ("--workspace", str(path))]
        log = running.enter_context((workspace.state / "ui.log").open("wb"))
        services: list[subprocess.Popen[bytes]] = []
        running.callback(_stop, services)

        def start(*command: str) -> None:
            shared = ("--instance-ref", dg.serialize_value(instance.get_ref()), "--log-level", "warning")
            services.append(_start(workspace, [*command, *shared], log))

        def is_running() -> bool:
            time.sleep(_POLL_SECONDS)
            return not stopping and all(service.poll() is None for service in services)

        loaded = outline_key(workspace)
        start("dagster", "code-server", "start", "--module-name", _DEFINITIONS, "--socket", str(scratch / _SOCKET))
        while not (scratch / _SOCKET).exists() and is_running():
            pass
        start("dagster-webserver", "--host", HOST, "--port", str(port), *locations)
        start("dagster-daemon", "run", *locations)
        announced = False
        while is_running():
            if not announced and (announced := _answers(port)):
                announce(f"http://{HOST}:{port}")
            if announced and (key := outline_key(workspace)) != loaded and _reload(port, log):
                loaded = key
        if not stopping:
            raise CoreError(f"One of Dagster's services stopped by itself. {log.name} says why.")


def _served_locations(location: Path, scratch: Path) -> list[Path]:
    """`workspace.yaml`, then a file that takes over its location `core`.

    That puts the web server and the daemon on one code server, so that one reload reaches both.
    """
    own = {"grpc_server": {"socket": str(scratch / _SOCKET), "location_name": _LOCATION}}
    (scratch / location.name).write_text(json.dumps({"load_from": [own]}), encoding="utf-8")
    return [location, scratch / location.name]


def _reload(port: int, log: BinaryIO) -> bool:
    try:
        url = f"http://{HOST}:{port}/graphql"
        httpx.post(url, json={"query": _RELOAD}, timeout=_RELOAD_SECONDS, trust_env=False).raise_for_status()
    except httpx.HTTPError as error:
        os.write(log.fileno(), f"The definitions were not reloaded, and will be asked for again: {error}\n".encode())
        return False
    return True


def _check_port(port: int) -> None:
    try:
        socket.create_server((HOST, port)).close()
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno else error
        raise InputError(f"Port {port} on {HOST} cannot be used: {cause}. Choose another with --port.") from error


def _answers(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex((HOST, port)) == 0


@contextmanager
def _stop_requests() -> Iterator[list[int]]:
    """The signals received so far. Handling SIGINT also lets the services hear it, if our parent ignored it."""
    received: list[int] = []
    heard = [each for each in _STOP_SIGNALS if each != signal.SIGHUP or signal.getsignal(each) != signal.SIG_IGN]
    before = {each: signal.signal(each, lambda number, _: received.append(number)) for each in heard}
    try:
        yield received
    finally:
        for each, handler in before.items():
            signal.signal(each, handler)


def _start(workspace: Workspace, command: list[str], log: BinaryIO) -> subprocess.Popen[bytes]:
    """Each service leads a process group, which holds its code servers and their runs too."""
    environment = os.environ | {
        "CORE_WORKSPACE": str(workspace.root),
        "DAGSTER_HOME": str(dagster_home(workspace)),
        RELOADS_VARIABLE: "1",
        "DAGSTER_DISABLE_TELEMETRY": "1",
    }
    return subprocess.Popen(
        [sys.executable, "-c", _PROGRAM, *command],
        cwd=workspace.root,
        env=environment,
        stdin=subprocess.DEVNULL,
        stdout=log,
        stderr=log,
        start_new_session=True,
    )


def _stop(services: list[subprocess.Popen[bytes]]) -> None:
    for service in services:
        service.send_signal(signal.SIGINT)
    deadline = time.monotonic() + _GRACE_SECONDS
    for service in services:
        with suppress(subprocess.TimeoutExpired):
            service.wait(max(0, deadline - time.monotonic()))
    for service in services:
        # The group is gone already if everything in it stopped when asked.
        with suppress(ProcessLookupError):
            os.killpg(service.pid, signal.SIGKILL)
        service.wait()


def _close_runs(instance: dg.DagsterInstance) -> None:
    """Mark the runs that stopped with the services, so that the sensor evaluates their edit at the next start."""
    for run in (record.dagster_run for record in instance.get_run_records(dg.RunsFilter(statuses=_IN_FLIGHT))):
        origin = run.remote_job_origin
        if origin and origin.location_name == _LOCATION:
            instance.add_run_tags(run.run_id, {tags.INPUTS: tags.INTERRUPTED})
            instance.report_run_canceled(run, "The run was cut short when `core ui` stopped.")
