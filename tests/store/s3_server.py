"""SeaweedFS on loopback, as a real S3 server, and a line to it that can be cut."""

import os
import select
import shutil
import socket
import socketserver
import subprocess
import threading
import time
from contextlib import ExitStack, contextmanager, suppress

import boto3
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError

from tests.builders import ROOT

BUCKET = "releases"
ENVIRONMENT = {
    "AWS_ACCESS_KEY_ID": "tester",
    "AWS_SECRET_ACCESS_KEY": "a-secret-for-loopback-only",
    "AWS_DEFAULT_REGION": "us-east-1",
    "AWS_EC2_METADATA_DISABLED": "true",
    "NO_PROXY": "127.0.0.1",
}
_SERVERS = ("master", "volume", "filer", "s3")


def find_weed():
    return shutil.which("weed", path=os.pathsep.join((str(ROOT / ".venv/seaweedfs/bin"), os.environ["PATH"])))


def _free_ports(count):
    with ExitStack() as held:
        return [held.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1] for _ in range(count)]


@contextmanager
def running_s3(weed, folder):
    """Yields the port, once the bucket can be written to."""
    names = [f"{server}.port{kind}" for server in _SERVERS for kind in ("", ".grpc")]
    ports = dict(zip(names, _free_ports(len(names)), strict=True))
    flags = ["-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-master.telemetry=false", "-s3", "-s3.port.iceberg=0"]
    flags += [
        "-master.volumeSizeLimitMB=256",
        "-volume.max=100",
        "-volume.minFreeSpace=0",
        "-master.electionTimeout=1s",
    ]
    flags += [f"-dir={folder}", *(f"-{name}={port}" for name, port in ports.items())]
    with (
        (folder / "log").open("w") as log,
        subprocess.Popen([weed, "server", *flags], env=ENVIRONMENT, cwd=folder, stdout=log, stderr=log) as server,
    ):
        try:
            _await_bucket(server, ports["s3.port"], folder)
            yield ports["s3.port"]
        finally:
            server.kill()


def _await_bucket(server, port, folder):
    keys = {name.lower(): ENVIRONMENT[name] for name in ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY")}
    config = Config(region_name="us-east-1", retries={"total_max_attempts": 1}, proxies={})
    client = boto3.client("s3", endpoint_url=f"http://127.0.0.1:{port}", config=config, **keys)
    deadline = time.monotonic() + 120
    while server.poll() is None and time.monotonic() < deadline:
        with suppress(BotoCoreError, ClientError):
            client.create_bucket(Bucket=BUCKET)
        with suppress(BotoCoreError, ClientError):
            return client.put_object(Bucket=BUCKET, Key="ready", Body=b"x" * 100_000)
        time.sleep(0.2)
    raise AssertionError((folder / "log").read_text()[-3000:])


class Line(socketserver.ThreadingTCPServer):
    """Passes bytes to a port. While `is_cut`, it hangs up on everyone."""

    daemon_threads = True

    def __init__(self, port):
        super().__init__(("127.0.0.1", 0), _Passer)
        self.port, self.is_cut = port, False
        self.url = f"http://127.0.0.1:{self.server_address[1]}"


class _Passer(socketserver.BaseRequestHandler):
    def handle(self):
        with suppress(OSError), socket.create_connection(("127.0.0.1", self.server.port)) as upstream:
            other = {self.request: upstream, upstream: self.request}
            for end in other:
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            while True:
                for end in select.select(list(other), [], [])[0]:
                    if self.server.is_cut or not (data := end.recv(1 << 16)):
                        return
                    other[end].sendall(data)


@contextmanager
def in_thread(server):
    threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
    with server:
        yield server
        server.shutdown()
