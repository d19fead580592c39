"""The rows of the speed benchmark that run `core` in new processes, each on a starter workspace of its own."""

import json
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from statistics import median

from scale import Cost, core
from speed_setup import STARTER_ENTRIES, Measured, Setup, json_lines, read_rows

from core_runtime.release_format.release import read_head
from core_runtime.workspace.paths import Workspace

# Each edit leaves content that the workspace has not held before.
_ADDITIONS = ("in the usual sense", "as commonly understood", "in ordinary use", "broadly speaking")
_COLD_RUNS = 9
_POLL_SECONDS, _SETTLE_SECONDS, _PATIENCE_SECONDS = 0.05, 5, 300


def _summary(costs: Sequence[Cost], more: str = "") -> Measured:
    detail = f"median of {len(costs)}; {median(cost.cpu for cost in costs):.2f} CPU seconds{more}"
    return Measured(median(cost.wall for cost in costs), detail)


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


def cold_ask(setup: Setup) -> Measured:
    workspace = setup.new_workspace()
    core("-C", workspace, "run")
    return _summary([core("-C", workspace, "ask", "What is light?") for _ in range(_COLD_RUNS)])


def _after_edit(setup: Setup, edit: Callable[[Path, str], None]) -> Measured:
    workspace = setup.new_workspace()
    first, costs = core("-C", workspace, "test"), []
    for words in _ADDITIONS[1:]:
        edit(workspace, words)
        costs.append(core("-C", workspace, "test"))
    return _summary(costs, f"; the first, full test took {first.wall:.1f} s")


def after_register_edit(setup: Setup) -> Measured:
    return _after_edit(setup, _edit_register)


def after_entry_edit(setup: Setup) -> Measured:
    return _after_edit(setup, _edit_entry)


@contextmanager
def _ui(workspace: Path) -> Iterator[subprocess.Popen[str]]:
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [sys.executable, "-m", "core_pipelines.cli", "-C", str(workspace), "ui", "--port", str(port)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            if not (process.stdout and process.stdout.readline()):
                sys.exit("`core ui` did not start.")
            yield process
        finally:
            process.terminate()


def _seconds_to_live(folder: Path, words: str, ui: subprocess.Popen[str]) -> float:
    workspace = Workspace.at(folder)
    before, start = read_head(workspace), time.perf_counter()
    _edit_entry(folder, words)
    while read_head(workspace) == before:
        if ui.poll() is not None or time.perf_counter() - start > _PATIENCE_SECONDS:
            sys.exit(f"The edit did not go live:\n{(workspace.state / 'ui.log').read_text('utf-8')[-4000:]}")
        time.sleep(_POLL_SECONDS)
    return time.perf_counter() - start


def save_to_live(setup: Setup) -> Measured:
    """The first edit may find the daemon still starting, so it is given apart."""
    workspace, times = setup.new_workspace(), []
    core("-C", workspace, "run")
    with _ui(workspace) as ui:
        for words in _ADDITIONS:
            times.append(_seconds_to_live(workspace, words, ui))
            # A run goes on for a moment after its release is live.
            time.sleep(_SETTLE_SECONDS)
    first, *later = times
    detail = f"median of {len(later)} edits of an entry; the first after starting took {first:.1f} s"
    return Measured(median(later), detail)


def nightly(setup: Setup) -> Measured:
    """After an ordinary run, so that there are stored results to audit."""
    workspace = setup.new_workspace()
    core("-C", workspace, "run")
    cost = core("-C", workspace, "run", "--nightly")
    return Measured(cost.wall, f"one run; {cost.cpu:.1f} CPU seconds")
