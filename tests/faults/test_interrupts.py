"""A real SIGINT, wherever it lands, ends a command with 130 and leaves no verdict."""

import os
import subprocess
import sys
from itertools import combinations

import pytest

from core_runtime.evaluation.invariants import second_process
from core_runtime.lifecycle import Run, status
from core_runtime.warehouse.catalog import connect
from tests.evaluation.contexts import context_of, watch
from tests.faults.processes import Child, core
from tests.lifecycle.steps import select
from tests.plugins.steps import plug_in, write_cases

# Waits until its parent has spent processor time in the call that follows, so that the signal lands inside it.
INTERRUPT_WHEN_BUSY = """
import os, psutil, signal
parent = psutil.Process(os.getppid())
start = parent.cpu_times().user
print(flush=True)
while parent.cpu_times().user < start + 0.05:
    pass
parent.send_signal(signal.SIGINT)
"""
CHECKS = {
    "scorer": "@scorer\ndef house(case, answer, argument):",
    "invariant": '@invariant("house")\ndef house(case, answer):',
    "gate": '@gate("knowledge")\ndef house(pack):',
    "import": "if True:",
}
FAILS_TO_CLEAN_UP = """
    import signal
    try:
        signal.raise_signal(signal.SIGINT)
    finally:
        raise RuntimeError("the clean-up failed")
"""


def interrupt_when_busy():
    sender = subprocess.Popen([sys.executable, "-c", INTERRUPT_WHEN_BUSY], stdout=subprocess.PIPE)
    sender.stdout.readline()
    return sender


def assert_no_verdict(workspace):
    assert select(workspace, "select passed from runs order by started_at desc limit 1") == [(None,)]
    failures = (
        "blocks",
        "case_results where failed",
        "invariant_results where status = 'failed'",
        "gate_results where not passed",
    )
    assert [select(workspace, f"from {rows}") for rows in failures] == [[]] * len(failures)


def test_interrupt_inside_the_solver_leaves_no_verdict(live):
    def work():
        from pysat.solvers import Minisat22

        solve = Minisat22.solve_limited

        def slowly(solver, assumed, **options):
            """No case keeps the solver busy for long enough, so it first gets twelve pigeons for eleven holes."""
            Minisat22.solve_limited = solve
            pigeons = [[1 + 11 * pigeon + hole for hole in range(11)] for pigeon in range(12)]
            clashes = [[-a, -b] for hole in zip(*pigeons, strict=True) for a, b in combinations(hole, 2)]
            with Minisat22(bootstrap_with=pigeons + clashes) as busy, interrupt_when_busy():
                busy.conf_budget(100_000)
                solve(busy, [], **options)
            return solve(solver, assumed, **options)

        def from_the_lanes_on(run, name, **options):
            Run.lane, Minisat22.solve_limited = lane, slowly
            return lane(run, name, **options)

        lane, Run.lane = Run.lane, from_the_lanes_on
        core(live, "test", "--fresh")()

    code, said = Child(work).wait()
    assert code == 130, said
    assert_no_verdict(live)
    assert status(live).blockers == ()


@pytest.mark.parametrize("kind", CHECKS)
def test_interrupt_that_a_plugin_turns_into_an_error_leaves_no_verdict(live, kind):
    plug_in(live, CHECKS[kind] + FAILS_TO_CLEAN_UP)
    write_cases(live, "house", {"scorers": {"house": True}} if kind == "scorer" else {"contains": ["dam"]})
    code, said = Child(core(live, "test")).wait()
    assert code == 130, said
    assert_no_verdict(live)


def test_ctrl_c_at_the_terminal_does_not_reach_the_replaying_process(monkeypatch):
    """So it never dies of it first, which would be stored as a failed invariant."""
    groups, start = [], second_process.Popen

    def starting(*arguments, **options):
        groups.append(os.getpgid((process := start(*arguments, **options)).pid))
        return process

    monkeypatch.setattr(second_process, "Popen", starting)
    monkeypatch.setattr(second_process, "_idle", {})
    watch(second_process.replay_determinism_across_processes.name, context_of())
    [group] = groups
    assert group != os.getpgrp()


def test_interrupt_inside_duckdb_stays_an_interrupt():
    with pytest.raises(KeyboardInterrupt), connect() as connection, interrupt_when_busy():
        connection.execute("select sum(hash(range)) from range(200_000_000)").fetchall()
