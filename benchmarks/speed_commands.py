"""The rows of the speed benchmark that run `core` in new processes, each on a starter workspace of its own."""

import json
import os
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from statistics import median

from scale import core
from speed_setup import STARTER_ENTRIES, Measured, Setup, json_lines, read_rows

from core_runtime.release_format.release import read_head
from core_runtime.workspace.atomic import remove
from core_runtime.workspace.paths import Workspace

# Each edit leaves content that the workspace has not held before.
_ADDITIONS = ("in the usual sense", "as commonly understood", "in ordinary use", "broadly speaking")
_COLD_RUNS, _REGISTERS = 15, 100
_POLL_SECONDS, _SETTLE_SECONDS, _PATIENCE_SECONDS = 0.05, 5, 300


def _save(path: Path, text: str) -> None:
    """As an editor saves, so that a sensor never reads half a file."""
    scratch = path.with_name(".saving")
    scratch.write_text(text, "utf-8")
    scratch.replace(path)


def _edit_register(workspace: Path, words: str) -> None:
    path = workspace / "packs" / "register" / "terse_v1.json"
    register = json.loads(path.read_text("utf-8"))
    register["discourse_markers"]["transitions"] = [f"{words.capitalize()},"]
    _save(path, json.dumps(register, indent=2))


def _edit_entry(workspace: Path, words: str) -> None:
    rows = read_rows(workspace / STARTER_ENTRIES)
    rows[len(rows) // 2]["gloss"] += f", {words}"
    _save(workspace / STARTER_ENTRIES, json_lines(rows))


def _after_a_run(setup: Setup, times: int, *arguments: str) -> Measured:
    sides = [(setup.new_workspace(tree=tree), tree) for tree in (setup.released, None)]
    for workspace, tree in sides:
        core("-C", workspace, "run", tree=tree)
    pairs = [[core("-C", workspace, *arguments, tree=tree).wall for workspace, tree in sides] for _ in range(times)]
    return _speedup(pairs, "processes" if times > 1 else "process")


def cold_ask(setup: Setup) -> Measured:
    return _after_a_run(setup, _COLD_RUNS, "ask", "What is light?")


def _seconds_to_live(folder: Path, words: str, ui: subprocess.Popen[str]) -> float:
    workspace = Workspace.at(folder)
    before, start = read_head(workspace), time.perf_counter()
    _edit_entry(folder, words)
    while read_head(workspace) == before:
        if ui.poll() is not None or time.perf_counter() - start > _PATIENCE_SECONDS:
            sys.exit(f"The edit did not go live:\n{(workspace.state / 'ui.log').read_text('utf-8')[-4000:]}")
        time.sleep(_POLL_SECONDS)
    return time.perf_counter() - start


def _speedup(pairs: Sequence[Sequence[float]], what: str) -> Measured:
    """Each pair is the released commit's time and then this one's, taken one after the other."""
    old, new = map(median, zip(*pairs, strict=True))
    return Measured(
        median(one / other for one, other in pairs), f"{old:.2f} s against {new:.2f} s; median of {len(pairs)} {what}"
    )


def _after_edit(setup: Setup, command: str, edit: Callable[[Path, str], None]) -> Measured:
    sides = [(setup.new_workspace(tree=tree), tree) for tree in (setup.released, None)]

    def timed(workspace: Path, tree: Path | None, words: str) -> float:
        edit(workspace, words)
        return core("-C", workspace, command, tree=tree).wall

    for workspace, tree in sides:
        core("-C", workspace, command, tree=tree)
    return _speedup([[timed(*side, words) for side in sides] for words in _ADDITIONS[1:]], "edits")


def test_after_register_edit(setup: Setup) -> Measured:
    return _after_edit(setup, "test", _edit_register)


def test_after_entry_edit(setup: Setup) -> Measured:
    return _after_edit(setup, "test", _edit_entry)


def run_after_entry_edit(setup: Setup) -> Measured:
    return _after_edit(setup, "run", _edit_entry)


def first_run(setup: Setup) -> Measured:
    times = [
        [core("-C", setup.new_workspace(tree=tree), "run", tree=tree).wall for tree in (setup.released, None)]
        for _ in range(2)
    ]
    return _speedup(times, "new workspaces")


@contextmanager
def _running(workspace: Path, *arguments: str, tree: Path | None = None) -> Iterator[subprocess.Popen[str]]:
    command = [sys.executable, "-m", "core_pipelines.cli", "-C", str(workspace), *arguments]
    # Dagster's processes start in the workspace, so they must be told of another tree.
    environment = os.environ | ({"PYTHONPATH": str(tree)} if tree else {})
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, cwd=tree, env=environment) as process:
        try:
            yield process
        finally:
            process.terminate()


def _await_line(process: subprocess.Popen[str], start: str) -> None:
    if not any(line.startswith(start) for line in process.stdout or ()):
        sys.exit(f"{process.args!r} ended without printing {start!r}.")


def watched_edit(setup: Setup) -> Measured:
    """Against the released commit's `core test`, which has no way to stay warm."""
    old, new, pairs = setup.new_workspace(tree=setup.released), setup.new_workspace(), []
    core("-C", old, "test", tree=setup.released)
    with _running(new, "test", "--watch") as watching:
        _await_line(watching, "Suite full passed.")
        for words in _ADDITIONS:
            _edit_entry(old, words)
            cold, start = core("-C", old, "test", tree=setup.released).wall, time.perf_counter()
            _edit_entry(new, words)
            _await_line(watching, "Suite full passed.")
            pairs.append((cold, time.perf_counter() - start))
    return _speedup(pairs, "edits")


def _saves_to_live(setup: Setup, tree: Path | None) -> list[float]:
    """The first edit may find the daemon still starting, so it is left out."""
    workspace, times = setup.new_workspace(tree=tree), []
    core("-C", workspace, "run", tree=tree)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with _running(workspace, "ui", "--port", str(port), tree=tree) as ui:
        _await_line(ui, "http://")
        for words in _ADDITIONS:
            times.append(_seconds_to_live(workspace, words, ui))
            # A run goes on for a moment after its release is live.
            time.sleep(_SETTLE_SECONDS)
    return times[1:]


def save_to_live(setup: Setup) -> Measured:
    return _speedup(list(zip(_saves_to_live(setup, setup.released), _saves_to_live(setup, None), strict=True)), "edits")


def _dagsters_share(workspace: Path, words: str) -> float:
    """CPU seconds of a `core run` after an edit, less those spent in the library's steps."""
    _edit_register(workspace, words)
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
    return _speedup(
        [[_dagsters_share(one, words) for one in (many, few)] for words in _ADDITIONS[1:]], "edits, in CPU time"
    )


def nightly(setup: Setup) -> Measured:
    """After an ordinary run, so that there are stored results to audit."""
    return _after_a_run(setup, 1, "run", "--nightly")
