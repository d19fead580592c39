"""Requests that must wait, for a run or for their own cost, hold up no others."""

import asyncio
import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from core_pipelines.server.scheduler import CostScheduler
from core_runtime.assistant.reading.budget import spend
from core_runtime.review import proposals as review
from core_runtime.review.proposal_list import listing
from core_runtime.serving.trial_budget import TRIAL_STEPS, CostlyError, TrialBudget
from core_runtime.workspace.lock import locked
from tests.builders import ROOT
from tests.serving.steps import CORRECTION, WEIR, document, rows, running

DECISIONS = 60
PIGEONS = (ROOT / "tests/assistant/reasoning/prompts/pigeonhole.txt").read_text()
CHAIN = " ".join(f"All {one}s are {other}s." for one, other in zip("bdfghkmnp", "dfghkmnpr", strict=True))


def post(url, path, **body):
    return httpx.post(url + path, json=body, timeout=60, trust_env=False, verify=False)


@pytest.mark.parametrize("ending", ["the run ends", "the server stops"])
def test_decisions_during_a_run_stall_nothing_and_tell_the_truth(live, service, ending):
    service.turn(CORRECTION)
    path = f"/review/{listing(live)[0].id}/accept"
    with running(live) as (server, url), ThreadPoolExecutor(DECISIONS) as pool:
        with locked(live):
            sent = threading.Semaphore(0)

            def decide():
                def trace(event, _):
                    if event == "http11.send_request_body.complete":
                        sent.release()

                with httpx.Client(timeout=60, trust_env=False, verify=False) as client:
                    return client.post(url + path, json={}, extensions={"trace": trace})

            pending = [pool.submit(decide) for _ in range(DECISIONS)]
            assert all(sent.acquire(timeout=60) for _ in pending)
            assert "pattern 1" in post(url, "/chat/turn", prompt=WEIR).json()["surface"]
            impatient = post(url, f"{path}?wait=0")
            assert (impatient.status_code, "nothing was changed" in impatient.text) == (503, True)
            assert not any(one.done() for one in pending)
            if ending == "the server stops":
                server.send_signal(signal.SIGTERM)
                server.wait(9)
        statuses = {one.result().status_code for one in pending}
    assert (statuses, listing(live)[0].status) == (
        ({200}, "accepted") if ending == "the run ends" else ({503}, "pending")
    )


def test_decision_whose_client_has_left_is_never_made(live, service):
    service.turn(CORRECTION)
    path = f"/review/{listing(live)[0].id}"
    with running(live) as (_, url):
        with locked(live):
            with pytest.raises(httpx.ReadTimeout):
                httpx.post(f"{url}{path}/accept", timeout=0.5, trust_env=False)
            assert post(url, f"{path}/reject?wait=1").status_code == 503
        assert post(url, f"{path}/reject").json()["status"] == "rejected"


def test_cheap_work_passes_a_line_of_costly_work():
    release, at_work = threading.Event(), []

    def costly():
        spend(TRIAL_STEPS + 1)
        at_work.append(True)
        return release.wait(60)

    async def main():
        scheduler = CostScheduler()
        line = [asyncio.ensure_future(scheduler.run(costly, "one", characters)) for characters in (10, 10_000) * 30]
        while not at_work:
            await asyncio.sleep(0.01)
        assert await asyncio.wait_for(scheduler.run(lambda: "cheap", "one", 10), 30) == "cheap"
        assert len(at_work) == 1
        release.set()
        assert all(await asyncio.gather(*line))

    asyncio.run(main())


def test_work_that_is_slow_by_the_clock_sends_only_its_like_to_the_line(monkeypatch):
    monkeypatch.setattr("core_pipelines.server.scheduler._SUSPECT_SECONDS", 3600)

    def slow():
        end = time.thread_time() + 0.05
        while time.thread_time() < end:
            pass

    async def main():
        scheduler = CostScheduler()
        await scheduler.run(slow, "one", 300)
        alike = (("one", 310), ("one", 20), ("another", 300))
        return [await scheduler.run(TrialBudget.is_open, *each) for each in alike]

    assert asyncio.run(main()) == [False, True, True]


def test_turn_that_outgrows_its_trial_changes_nothing_and_replays(live, service):
    service.turn(CORRECTION, "c")
    review.reject(live, listing(live)[0].id, "Ada")
    with pytest.raises(CostlyError), TrialBudget():
        service.turn(PIGEONS, "c")
    taken = service.turn(WEIR, "c")
    assert (taken.turn_index, len(taken.notices), len(rows(live))) == (1, 1, 2)
    assert document(live, "replay")["matched"] == 2


def test_costly_prompt_gets_the_answer_that_it_would_alone(client, service):
    for prompt in (PIGEONS, f"{CHAIN} So all bs are rs."):
        served = client.post("/chat/turn", json={"prompt": prompt}).json()
        assert served["trace_hash"] == service.turn(prompt).trace_hash
