"""What a team does around a store."""

import json
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import httpx

from core_runtime.store.objects import open_store
from core_runtime.workspace.paths import Workspace
from tests.serving.steps import WEIR
from tests.store.s3_server import Line


@dataclass
class Team:
    origin: Path
    home: Path
    url: str
    line: Line | None = None

    @property
    def store(self):
        return open_store(self.url)

    @property
    def key(self):
        return self.origin / ".core/keys/signing.pub"

    def clone(self, name, *, with_history=False, new=False):
        """What git would give, or `with_history` the whole folder, in which edition 1 is live.

        A `new` one was committed before anything was released.
        """
        ignored = () if with_history else (".core", "releases", "candidates", "warehouse", *["released.txt"] * new)
        root = shutil.copytree(self.origin, self.home / name, ignore=shutil.ignore_patterns(*ignored))
        with (root / "core.toml").open("a") as settings:
            settings.write(f"\n[store]\nurl = {json.dumps(self.url)}\n")
        return Workspace.at(root)

    def overwrite(self, key, content):
        found = self.store.get(key)
        assert self.store.swap(key, content, found and found.version)

    def release_key(self, candidate):
        return next(key for key in self.store.keys("releases") if candidate in key)

    @contextmanager
    def outage(self):
        folder = self.home / "the store"
        if self.line:
            self.line.is_cut = True
        away = folder.rename(self.home / "unmounted")
        try:
            yield
        finally:
            away.rename(folder)
            if self.line:
                self.line.is_cut = False

    def serve_command(self, name, *flags):
        options = ["--from", self.url, "--key", self.key, "--state", self.home / name, "--port", "0", *flags]
        return [sys.executable, "-m", "core_pipelines.cli", "serve", *options]

    @contextmanager
    def replica(self, name, *flags):
        """Yields its process and a client."""
        with subprocess.Popen(self.serve_command(name, *flags), stdout=subprocess.PIPE, text=True) as server:
            try:
                url = server.stdout.readline().strip()
                assert url.startswith("http://127.0.0.1:")
                with httpx.Client(base_url=url, timeout=60, trust_env=False, verify=False) as client:
                    yield server, client
            finally:
                server.terminate()


def eventually(look):
    deadline = time.monotonic() + 60
    while not (found := look()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return found


def ask(client, prompt=WEIR, **body):
    return client.post("/chat/turn", json={"prompt": prompt, **body}).raise_for_status().json()


def edition_served(client):
    return int(ask(client)["surface"].split("pattern ")[1].split(".")[0])
