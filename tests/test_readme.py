"""The README's commands work as printed, in order, and print what it shows."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[1]
README = (ROOT / "README.md").read_text(encoding="utf-8")
BLOCKS = re.findall(r"^```\w*\n(.*?)^```", README, re.S | re.M)
# The first is what runs this test, and PATH stands for the second.
SKIPPED = ("make test", ". .venv/bin/activate")


@pytest.fixture
def clone(tmp_path):
    """The checkout's workspace and Makefile, with this environment standing as the one that `make` builds."""
    shutil.copytree(ROOT / "packs", tmp_path / "packs")
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    for name in ("core.toml", "Makefile", "requirements.lock", "pyproject.toml"):
        shutil.copy(ROOT / name, tmp_path)
    (tmp_path / ".venv").mkdir()
    (tmp_path / ".venv/bin").symlink_to(Path(sys.executable).parent)
    for stamp in (".ready", ".features"):
        (tmp_path / ".venv" / stamp).touch()
    return tmp_path


@pytest.mark.parametrize("block", BLOCKS, ids=lambda block: block.split("#")[0].splitlines()[0].strip("$ "))
def test_commands_succeed_and_print_what_is_shown(block, clone):
    environment = os.environ | {"PATH": f"{clone / '.venv/bin'}{os.pathsep}{os.environ['PATH']}"}
    assert block.startswith("$ "), "A block of the README must be a transcript, so that it can be run."
    folder = clone
    for command, shown in re.findall(r"^\$ (.*)\n((?:(?!\$).*\n)*)", block, re.M):
        if command.startswith("cd "):
            folder /= command.removeprefix("cd ")
        elif not command.startswith(SKIPPED):
            done = subprocess.run(command, shell=True, cwd=folder, env=environment, capture_output=True, text=True)
            assert done.returncode == 0, f"{command}\n{done.stdout}{done.stderr}"
            assert not shown or done.stdout == shown, command
