"""The commands of the README and the guides work as printed, in order, and print what is shown."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[1]
README = ROOT / "README.md"
# The first is what runs this test, and PATH stands for the second.
SKIPPED = ("make test", ". .venv/bin/activate")


def blocks_of(page):
    return re.findall(r"^```(\w*)\n(.*?)^```", page.read_text(encoding="utf-8"), re.S | re.M)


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


def follow(blocks, clone):
    """A block of TOML is added to core.toml. In what is shown, a line "..." stands for any lines."""
    environment = os.environ | {"PATH": f"{clone / '.venv/bin'}{os.pathsep}{os.environ['PATH']}"}
    folder = clone
    for language, block in blocks:
        if language == "toml":
            with (folder / "core.toml").open("a", encoding="utf-8") as settings:
                settings.write(f"\n{block}")
            continue
        assert block.startswith("$ "), "A block must be a transcript, so that it can be run."
        for command, shown in re.findall(r"^\$ (.*)\n((?:(?!\$).*\n)*)", block, re.M):
            if command.startswith("cd "):
                folder /= command.removeprefix("cd ")
            elif not command.startswith(SKIPPED):
                done = subprocess.run(command, shell=True, cwd=folder, env=environment, capture_output=True, text=True)
                assert done.returncode == ("# exits 1" in command), f"{command}\n{done.stdout}{done.stderr}"
                pattern = "(?:.*\n)*".join(map(re.escape, re.split(r"(?m)^\.\.\.\n", shown)))
                assert not shown or re.fullmatch(pattern, done.stdout), f"{command}\n{done.stdout}"


@pytest.mark.model
@pytest.mark.parametrize("block", blocks_of(README), ids=lambda one: one[1].split("#")[0].splitlines()[0].strip("$ "))
def test_commands_succeed_and_print_what_is_shown(block, clone):
    follow([block], clone)


@pytest.mark.model
@pytest.mark.parametrize("guide", sorted((ROOT / "docs").glob("guide-*.md")), ids=lambda page: page.stem)
def test_guide_can_be_followed(guide, clone):
    follow(blocks_of(guide), clone)
