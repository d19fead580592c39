"""A run that shares its shards with a child process finds what one process does."""

import os
from concurrent.futures import wait

from core_runtime.evaluation.executors import two_cores
from core_runtime.lifecycle import Run
from core_runtime.lifecycle.steps import take_steps
from tests.evaluation.reuse.findings import evaluate, findings


def shared_run(workspace, monkeypatch):
    """A run whose own process waits for the child to take all that it can. Also, the shards that it ran itself."""
    executor, own, run_shard = two_cores.TwoCoreExecutor(), [], two_cores.run_shard
    offer = executor._offer_to_child

    def offering(*due):
        offer(*due)
        wait(executor._offered.values())

    monkeypatch.setattr(two_cores, "_cores", lambda: 2)
    monkeypatch.setattr(two_cores, "run_shard", lambda lane, *rest: own.append(lane.name) or run_shard(lane, *rest))
    monkeypatch.setattr(executor, "_offer_to_child", offering)
    with Run(workspace, "test", fresh=True, executor=executor) as run:
        take_steps(run, last="lanes")
    return run, own


def test_rows_equal_those_of_one_process(small, monkeypatch):
    alone = evaluate(small)
    run, own = shared_run(small, monkeypatch)
    assert findings(run) == findings(alone)
    assert "register" not in own
    assert "deduction" in own, "this process has other code for that lane than the child has"


def test_shards_of_a_dead_child_are_run_here(small, monkeypatch):
    alone = evaluate(small)
    monkeypatch.setattr(two_cores, "_hand_over", lambda pool, *_: pool.submit(os._exit, 1).result())
    run, own = shared_run(small, monkeypatch)
    assert findings(run) == findings(alone)
    assert "register" in own


def test_a_lasting_child_serves_the_next_run_too(small, monkeypatch):
    monkeypatch.setattr(two_cores, "_cores", lambda: 2)
    executor, children = two_cores.TwoCoreExecutor(lasting=True), []
    for _ in range(2):
        with Run(small, "test", fresh=True, executor=executor) as run:
            take_steps(run, last="lanes")
        assert run.passed
        children.append(executor._child.submit(os.getpid).result())
    executor._child.shutdown()
    assert children[0] == children[1]
