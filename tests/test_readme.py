"""The commands of the README and the guides work as printed, in order, and print what is shown."""

import os
import re
import shutil
import socket
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[1]
README = ROOT / "README.md"
# The first is what runs this test, and PATH stands for the second.
SKIPPED = ("make test", ". .venv/bin/activate")
ID = re.compile(r"\b[0-9a-f]{12}\b")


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


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as held:
        return held.getsockname()[1]


def start_server(command, port, stack, **place):
    server = stack.enter_context(subprocess.Popen(f"exec {command}", shell=True, **place))
    stack.callback(server.terminate)
    ready = f"curl -sSf --retry 120 --retry-delay 1 --retry-connrefused http://127.0.0.1:{port}/ready"
    subprocess.run(ready.split(), capture_output=True, check=True)


def ids_printed(shown, printed):
    """In what is shown, a line "..." stands for any lines, and twelve hex digits for any id of that length."""
    pattern = "(?:.*\n)*".join(map(re.escape, re.split(r"(?m)^\.\.\.\n", shown)))
    found = re.fullmatch(ID.sub(lambda _: f"({ID.pattern})", pattern), printed)
    assert found, f"{shown}\nwas printed as\n{printed}"
    return dict(zip(ID.findall(shown), found.groups(), strict=True))


def follow(blocks, clone):
    """A block of TOML is added to core.toml. A command that ends in "&" is a server, and port 8000 is any free port."""
    environment = os.environ | {"PATH": f"{clone / '.venv/bin'}{os.pathsep}{os.environ['PATH']}"}
    folder, port, ids = clone, free_port(), {}
    with ExitStack() as stack:
        for language, block in blocks:
            if language == "toml":
                with (folder / "core.toml").open("a", encoding="utf-8") as settings:
                    settings.write(f"\n{block}")
                continue
            assert block.startswith("$ "), "A block must be a transcript, so that it can be run."
            for typed, shown in re.findall(r"^\$ (.*)\n((?:(?!\$).*\n)*)", block, re.M):
                command = ID.sub(lambda one: ids[one[0]], re.sub(r"\b8000\b", str(port), typed))
                place = {"cwd": folder, "env": environment}
                if command.startswith("cd "):
                    folder /= command.removeprefix("cd ")
                elif exported := re.fullmatch(r"export (\w+)=(\S+)", command):
                    environment[exported[1]] = exported[2].replace("$PWD", str(folder))
                elif command.endswith(" &"):
                    start_server(command.removesuffix(" &"), port, stack, **place)
                elif not command.startswith(SKIPPED):
                    done = subprocess.run(command, shell=True, capture_output=True, text=True, **place)
                    assert done.returncode == ("# exits 1" in command), f"{command}\n{done.stdout}{done.stderr}"
                    if shown:
                        ids.update(ids_printed(shown, done.stdout))


@pytest.mark.model
@pytest.mark.parametrize("block", blocks_of(README), ids=lambda one: one[1].split("#")[0].splitlines()[0].strip("$ "))
def test_commands_succeed_and_print_what_is_shown(block, clone):
    follow([block], clone)


@pytest.mark.model
@pytest.mark.parametrize("guide", sorted((ROOT / "docs").glob("guide-*.md")), ids=lambda page: page.stem)
def test_guide_can_be_followed(guide, clone):
    follow(blocks_of(guide), clone)
