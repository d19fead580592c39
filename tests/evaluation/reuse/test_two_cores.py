"""A run that shares its shards with a child process finds what one process does."""

import pytest

from core_runtime.evaluation.child_process import ChildError, ChildProcess
from core_runtime.evaluation.executors import two_cores
from core_runtime.lifecycle import Run
from core_runtime.lifecycle.steps import take_steps
from tests.evaluation.reuse.findings import evaluate, findings


def shared_run(workspace, monkeypatch, when_taken=lambda child: None):
    """A run whose own process waits for the child to take all that it can. Also, the shards that it ran itself."""
    executor, own, run_shard = two_cores.TwoCoreExecutor(), [], two_cores.run_shard
    take_for = executor._take_for

    def taking(child):
        if task := take_for(child):
            when_taken(child)
        return task

    def running(lane, *rest):
        if feeder := executor._feeder:
            feeder.join()
        own.append(lane.name)
        return run_shard(lane, *rest)

    monkeypatch.setattr(two_cores, "_cores", lambda: 2)
    monkeypatch.setattr(two_cores, "run_shard", running)
    monkeypatch.setattr(executor, "_take_for", taking)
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
    run, own = shared_run(small, monkeypatch, ChildProcess.kill)
    assert findings(run) == findings(alone)
    assert "register" in own


def test_child_reports_why_a_call_or_its_start_failed():
    child, unstartable = ChildProcess("json"), ChildProcess("no_such_module")
    with pytest.raises(ChildError, match="ValueError"):
        child.send(int, "x")()
    assert child.send(int, "7")() == 7
    with pytest.raises(ChildError, match="no_such_module"):
        unstartable.send(int, "7")()
    child.close()
    unstartable.close()
