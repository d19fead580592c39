"""A small released workspace, and `core serve` running on it."""

import json
import os
import re
import subprocess
import sys
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

import pytest

from core_pipelines.scaffold import init_workspace
from core_runtime.workspace.paths import Workspace
from tests.builders import ROOT, entry
from tests.lifecycle.steps import release, slim

MARKUP = "<img src=x onerror=alert(1)><b>bold</b>"
ENTRIES = [
    entry("weir", "a fence of stakes set in a stream", semantic_domains=["rivers"]),
    entry("dam", "a barrier that holds back water"),
    entry("ford", "a shallow crossing"),
    entry("levee", "a bank beside a river"),
    entry("light", "what the eye can see", noun_class="mass"),
    entry("eddy", "a small whirlpool", confidence=0.5),
    entry("tag", f"a mark such as {MARKUP} in a page"),
]


@dataclass(frozen=True)
class Site:
    workspace: Workspace
    url: str
    tabs: ExitStack
    """Closed before the server stops, or a page that polls would find nobody there."""


def run(workspace):
    """Ratify, evaluate and promote, on a few cases of each lane."""
    with pytest.MonkeyPatch.context() as patch:
        release(slim(workspace, patch))
    return workspace


def released(root: Path):
    workspace = init_workspace(root, bare=True)
    pack = workspace.packs / "knowledge" / "rivers"
    pack.mkdir(parents=True)
    manifest = {"pack_id": "rivers", "version": 1, "role": "reference", "language": "en", "source": "A handbook"}
    (pack / "manifest.json").write_text(json.dumps(manifest))
    (pack / "entries.jsonl").write_text("".join(json.dumps(row) + "\n" for row in ENTRIES))
    for lens in (ROOT / "packs" / "anchor_lens").glob("*_logos_v1.json"):
        source = json.loads(lens.read_text(encoding="utf-8"))
        source["anchors"] = [anchor for anchor in source["anchors"] if anchor["lemma"] == "light"]
        (workspace.packs / "anchor_lens" / lens.name).write_text(json.dumps(source))
    return run(workspace)


@contextmanager
def serving(workspace, token=None, flags=()):
    environment = {name: value for name, value in os.environ.items() if name != "CORE_SERVE_TOKEN"}
    if token:
        environment["CORE_SERVE_TOKEN"] = token
    command = [sys.executable, "-m", "core_pipelines.cli", "-C", workspace.root, "serve", "--port", "0", *flags]
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as server:
        try:
            url = next((line.strip() for line in server.stdout if re.fullmatch(r"http://\S+\n", line)), None)
            assert url, "core serve ended without printing its address"
            with ExitStack() as tabs:
                yield Site(workspace, url.rstrip("/"), tabs)
        finally:
            server.terminate()
