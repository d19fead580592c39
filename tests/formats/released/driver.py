"""Uses CORE as its users do, through `core` and over HTTP, so that it works on any release."""

import io
import json
import shutil
import subprocess
import sys
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from dataclasses import replace
from unittest.mock import patch

import httpx

from core_pipelines.cli import main
from tests.lifecycle import steps

CASE = {"id": "weir", "prompt": "What is a weir?", "expect": {"contains": ["low dam"]}}


def core(root, *arguments, code=0):
    """What `core` prints. It runs in this process, which spares the imports and lets `short_lanes` reach it."""
    out, err = (io.TextIOWrapper(io.BytesIO(), encoding="utf-8", write_through=True) for _ in range(2))
    argv = ["core", "-C", str(root), *map(str, arguments)]
    with patch("sys.argv", argv), patch.dict("os.environ"), redirect_stdout(out), redirect_stderr(err):
        try:
            main()
        except SystemExit as stop:
            status = stop.code or 0
    printed, errors = (stream.buffer.getvalue().decode() for stream in (out, err))
    assert status == code, f"{argv} exited {status}:\n{errors}{printed[-2000:]}"
    return printed


def core_json(root, *arguments, code=0):
    return json.loads(core(root, *arguments, "--json", code=code))


def short_lanes():
    """A context in which every lane runs, but makes only a few cases."""
    short = {name: replace(lane, makes=lane.makes and steps.capped(lane.makes)) for name, lane in steps.LANES.items()}
    return patch.dict(steps.LANES, short)


def init_small(root):
    """A bare workspace with one written case, and only a register beside the null packs."""
    core(root.parent, "init", root.name, "--bare")
    shutil.rmtree(root / "packs/cases")
    for family in ("identity", "register", "rhetorical_style"):
        for path in (root / "packs" / family).iterdir():
            if not path.name.startswith(("default_", "terse_")):
                shutil.rmtree(path) if path.is_dir() else path.unlink()
    (root / "packs/cases/water").mkdir(parents=True)
    (root / "packs/cases/water/cases.jsonl").write_text(json.dumps(CASE) + "\n")
    return root


def glossary(root, weir, more_rows=""):
    path = root.parent / "terms.csv"
    path.write_text(f"term,definition,parent\nweir,{weir},dam\ndam,a barrier across a river,\n{more_rows}")
    return path


@contextmanager
def served(root):
    """A client of `core serve`, on a free loopback port."""
    argv = [sys.executable, "-m", "core_pipelines.cli", "serve", "--port", "0", "--include-content"]
    with subprocess.Popen(argv, cwd=root, stdout=subprocess.PIPE, text=True) as server:
        try:
            url = server.stdout.readline().strip()
            assert url, "`core serve` did not start."
            with httpx.Client(base_url=url, trust_env=False, timeout=60) as client:
                yield client
        finally:
            server.terminate()
