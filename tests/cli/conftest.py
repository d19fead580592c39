"""The command line is tested as a user runs it: in a process of its own."""

import os
import shutil
import subprocess
import sys

import pytest

# A user's terminal sets none of these, and without cached bytecode every process would compile the package again.
UNSET = ("COLUMNS", "PYTHONUNBUFFERED", "PYTHONDONTWRITEBYTECODE")
GLOSSARY = """\
term,definition,parent
dam,A barrier that holds back water.,
weir,A low dam that raises the level of a river.,dam
"""


class Core:
    """Runs `core` in a folder, and checks its exit code."""

    argv = (sys.executable, "-m", "core_pipelines.cli")

    def __init__(self, folder):
        self.folder = folder
        self.environment = {key: value for key, value in os.environ.items() if key not in UNSET}

    def __call__(self, *arguments, code=0, stdin=b"", **variables):
        done = subprocess.run(
            [*self.argv, *arguments],
            cwd=self.folder,
            env=self.environment | variables,
            input=stdin,
            capture_output=True,
        )
        done.stdout, done.stderr = done.stdout.decode(), done.stderr.decode()
        assert done.returncode == code, done.stdout + done.stderr
        assert "Traceback" not in done.stderr
        return done

    def start(self, *arguments, **streams):
        return subprocess.Popen([*self.argv, *arguments], cwd=self.folder, env=self.environment, **streams)

    def edit(self, name, old, new):
        path = self.folder / name
        text = path.read_text(encoding="utf-8")
        assert old in text
        path.write_text(text.replace(old, new), encoding="utf-8")


@pytest.fixture(scope="session")
def live(tmp_path_factory):
    """A bare workspace with an imported glossary, promoted by `core run`. Tests only read it."""
    parent = tmp_path_factory.mktemp("cli")
    (parent / "water.csv").write_text(GLOSSARY)
    Core(parent)("init", "my workspace", "--bare")
    core = Core(parent / "my workspace")
    # Each pack of an axis multiplies the orthogonality lane.
    shutil.rmtree(core.folder / "packs/rhetorical_style/en_academic_v1")
    for name in ("identity/generosity_first_v1.json", "register/formal_v1.json"):
        (core.folder / "packs" / name).unlink()
    core("import", "../water.csv", "--id", "water")
    core.first_run = core("run")
    return core


@pytest.fixture
def copy(live, tmp_path):
    """The same workspace, for a test that changes it."""
    return Core(shutil.copytree(live.folder, tmp_path / "copy", ignore=shutil.ignore_patterns(".core")))


@pytest.fixture
def outside(tmp_path):
    return Core(tmp_path)
