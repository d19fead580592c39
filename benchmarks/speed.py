"""Measures the platform's speed, and prints each figure against its target.

    make bench
    make bench ONLY=argument

Every figure is a ratio. Unless a row names another peer, it is how many times as long this code takes as commit
d7c30fe, which is run beside it. All work is done in temporary workspaces. Lanes are timed in CPU seconds, and most else
on the wall clock, so use an idle machine. Exits 1 if a target is missed.
"""

import argparse
import os
import platform
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

import speed_commands as commands
import speed_target
import speed_turns as turns
from speed_commands import after_a_run, after_edit, edit_entry, edit_register
from speed_setup import Measured, Setup


class Row(NamedTuple):
    work: str
    measure: Callable[[Setup], Measured]
    target: float
    at_least: bool = False

    def is_met(self, value: float) -> bool:
        return value >= self.target if self.at_least else value <= self.target


_A_QUARTER_MORE = 1.25
ROWS = {
    "first-turn": Row("Median definition, at turn 1", turns.first_turn, _A_QUARTER_MORE),
    "late-turn": Row(f"Median definition, at turn {turns.LATE:,}", turns.late_turn, _A_QUARTER_MORE),
    "argument": Row("Median three-premise argument", turns.argument, _A_QUARTER_MORE),
    "lane": Row("The cognition lane", turns.lane, _A_QUARTER_MORE),
    "run": Row("`core run` after editing an entry", partial(after_edit, "run", edit_entry), _A_QUARTER_MORE),
    "watch": Row("Save to verdict, with --watch", commands.watched_edit, 2),
    "cold-ask": Row("Cold `core ask`", partial(after_a_run, 15, ["ask", "What is light?"]), 1.5),
    "edit-register": Row("`core test` after editing a register", partial(after_edit, "test", edit_register), 1.5),
    "edit-entry": Row("`core test` after editing an entry", partial(after_edit, "test", edit_entry), 1.75),
    "first-run": Row("The first `core run`", commands.first_run, 1.5),
    # Each of its two runs waits for a tick of Dagster's daemon. One more tick would miss this.
    "save-to-live": Row("Save to live release", commands.save_to_live, 3.1),
    "nightly": Row("`core run --nightly`", partial(after_a_run, 1, ["run", "--nightly"]), 1.5),
    "registers": Row("Dagster's share, 100 registers over 4", commands.dagster_with_many_registers, 2),
    "throughput": Row("Lane throughput, over Inspect AI's", turns.throughput, 25, at_least=True),
    "target": Row("An outside target, over Inspect AI's", speed_target.throughput, 5, at_least=True),
}
_LINE = "{:<38}{:>10}  {:<17}{:<8}{}"


def hardware() -> str:
    listing = Path("/proc/cpuinfo")
    lines = listing.read_text("utf-8").splitlines() if listing.is_file() else []
    model = next(
        (line.partition(":")[2].strip() for line in lines if line.startswith("model name")), platform.machine()
    )
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") / 2**30
    return (
        f"{model}, {cores} cores, {memory:.0f} GB, {platform.system()}, Python {platform.python_version()}, "
        f"load {os.getloadavg()[0]:.1f} at the start"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--only", choices=ROWS, action="append", metavar="NAME", help=f"one row: {', '.join(ROWS)}")
    parser.add_argument(
        "--peer",
        type=Path,
        default=Path(__file__).parent / ".venv" / "bin" / "python",
        metavar="PYTHON",
        help="the interpreter that has Inspect AI",
    )
    options = parser.parse_args()
    names = options.only or list(ROWS)
    if {"throughput", "target"} & set(names) and not options.peer.is_file():
        parser.error(f"{options.peer} is not there. Run `make bench`, which installs Inspect AI.")
    print(hardware(), "", _LINE.format("Work", "Measured", "Target", "", "").rstrip(), sep="\n", flush=True)
    missed = False
    with tempfile.TemporaryDirectory() as scratch:
        setup = Setup(Path(scratch), options.peer.absolute())
        for row in map(ROWS.__getitem__, names):
            value, detail = row.measure(setup)
            target = f"{'at least' if row.at_least else 'at most'} {row.target:g} x"
            verdict = "met" if row.is_met(value) else "MISSED"
            print(_LINE.format(row.work, f"{value:.3g} x", target, verdict, detail), flush=True)
            missed |= not row.is_met(value)
    sys.exit(missed)


if __name__ == "__main__":
    main()
