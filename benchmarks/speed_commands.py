"""The rows of the speed benchmark that run `core` in new processes, each on a starter workspace of its own."""

import json
import os
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from itertools import count, islice
from pathlib import Path

from scale import core
from speed_setup import STARTER_ENTRIES, Measured, Setup, json_lines, read_rows, slowdown

from core_runtime.release_format.release import read_head
from core_runtime.workspace.atomic import remove
from core_runtime.workspace.paths import Workspace

# Each edit leaves content that the workspace has not held before.
_ADDITIONS = (f"as in case {number}" for number in count(1))
_EDITS, _REGISTERS = 5, 100
_PASSED = "Suite full passed."
_POLL_SECONDS, _SETTLE_SECONDS, _PATIENCE_SECONDS = 0.05, 5, 300


def _save(path: Path, text: str) -> None:
    """As an editor saves, so that a sensor never reads half a file."""
    scratch = path.with_name(".saving")
    scratch.write_text(text, "utf-8")
    scratch.replace(path)


def edit_register(workspace: Path, words: str) -> None:
    path = workspace / "packs" / "register" / "terse_v1.json"
    register = json.loads(path.read_text("utf-8"))
    register["discourse_markers"]["transitions"] = [f"{words.capitalize()},"]
    _save(path, json.dumps(register, indent=2))


def edit_entry(workspace: Path, words: str) -> None:
    rows = read_rows(workspace / STARTER_ENTRIES)
    rows[len(rows) // 2]["gloss"] += f", {words}"
    _save(workspace / STARTER_ENTRIES, json_lines(rows))


def after_a_run(times: int, arguments: list[str], setup: Setup) -> Measured:
    """After an ordinary run, so that there is a live release, and there are stored results to audit."""
    pairs = [[core("-C", one, *arguments, tree=tree).wall for one, tree in setup.starters] for _ in range(times)]
    return slowdown(pairs, "processes" if times > 1 else "process")


def _seconds_to_live(folder: Path, words: str, ui: subprocess.Popen[str]) -> float:
    workspace = Workspace.at(folder)
    before, start = read_head(workspace), time.perf_counter()
    edit_entry(folder, words)
    while read_head(workspace) == before:
        if ui.poll() is not None or time.perf_counter() - start > _PATIENCE_SECONDS:
            sys.exit(f"The edit did not go live:\n{(workspace.state / 'ui.log').read_text('utf-8')[-4000:]}")
        time.sleep(_POLL_SECONDS)
    return time.perf_counter() - start


def after_edit(command: str, edit: Callable[[Path, str], None], setup: Setup) -> Measured:
    def timed(workspace: Path, tree: Path, words: str) -> float:
        edit(workspace, words)
        return core("-C", workspace, command, tree=tree).wall

    return slowdown([[timed(*side, words) for side in setup.starters] for words in islice(_ADDITIONS, _EDITS)], "edits")


def first_run(setup: Setup) -> Measured:
    times = [
        [core("-C", setup.new_workspace(tree=tree), "run", tree=tree).wall for tree in setup.trees] for _ in range(2)
    ]
    return slowdown(times, "new workspaces")


@contextmanager
def _running(workspace: Path, *arguments: str, tree: Path) -> Iterator[subprocess.Popen[str]]:
    command = [sys.executable, "-m", "core_pipelines.cli", "-C", str(workspace), *arguments]
    # Dagster's processes start in the workspace, so they must be told of another tree.
    environment = os.environ | {"PYTHONPATH": str(tree)}
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, cwd=tree, env=environment) as process:
        try:
            yield process
        finally:
            process.terminate()


def _await_line(process: subprocess.Popen[str], start: str) -> None:
    if not any(line.startswith(start) for line in process.stdout or ()):
        sys.exit(f"{process.args!r} ended without printing {start!r}.")


def watched_edit(setup: Setup) -> Measured:
    def timed(workspace: Path, watching: subprocess.Popen[str], words: str) -> float:
        start = time.perf_counter()
        edit_entry(workspace, words)
        _await_line(watching, _PASSED)
        return time.perf_counter() - start

    with ExitStack() as stack:
        sides = [
            (one, stack.enter_context(_running(one, "test", "--watch", tree=tree))) for one, tree in setup.starters
        ]
        for _, watching in sides:
            _await_line(watching, _PASSED)
        return slowdown([[timed(*side, words) for side in sides] for words in islice(_ADDITIONS, 2 * _EDITS)], "edits")


def _saves_to_live(workspace: Path, tree: Path) -> list[float]:
    """The first edit may find the daemon still starting, so it is left out."""
    times = []
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with _running(workspace, "ui", "--port", str(port), tree=tree) as ui:
        _await_line(ui, "http://")
        for words in islice(_ADDITIONS, 1 + _EDITS):
            times.append(_seconds_to_live(workspace, words, ui))
            # A run goes on for a moment after its release is live.
            time.sleep(_SETTLE_SECONDS)
    return times[1:]


def save_to_live(setup: Setup) -> Measured:
    return slowdown(list(zip(*(_saves_to_live(*side) for side in setup.starters), strict=True)), "edits")


def _dagsters_share(workspace: Path, words: str) -> float:
    """CPU seconds of a `core run` after an edit, less those spent in the library's steps."""
    edit_register(workspace, words)
    command = [sys.executable, Path(__file__).with_name("speed_dagster_share.py"), "-C", workspace, "run"]
    return float(subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines()[-1])


def dagster_with_many_registers(setup: Setup) -> Measured:
    few, many = setup.new_workspace("--bare"), setup.new_workspace("--bare")
    register = (many / "packs" / "register" / "formal_v1.json").read_text("utf-8")
    for at in range(_REGISTERS - 4):
        (many / "packs" / "register" / f"copy_{at}.json").write_text(
            register.replace("formal_v1", f"copy_{at}"), "utf-8"
        )
    for workspace in (few, many):
        # The other axes only multiply the first run, which is not measured.
        for path in (*workspace.glob("packs/identity/*_first_v1.json"), *workspace.glob("packs/rhetorical_style/en_*")):
            remove(path)
        core("-C", workspace, "run")
    return slowdown(
        [[_dagsters_share(one, words) for one in (few, many)] for words in islice(_ADDITIONS, _EDITS)],
        "edits, in CPU time",
    )
