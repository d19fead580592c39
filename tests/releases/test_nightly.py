"""Nightly failures: what they block, and who is told."""

import json
import threading
from dataclasses import replace
from datetime import datetime
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from core_runtime.errors import BlockedError
from core_runtime.evaluation.lanes import LANES
from core_runtime.evaluation.registry import Registry
from core_runtime.evaluation.reuse.shard_cache import run_lane as real_run_lane
from core_runtime.lifecycle import Run, status
from core_runtime.lifecycle.failed_runs import block_reasons
from core_runtime.lifecycle.steps import run_live_nightly
from core_runtime.release_format.release import open_live
from core_runtime.releases.nightly import NightlyRecord
from tests.lifecycle.steps import edit_register, promote, select

FAULT = "lane mine: a new seed found a fault"


@pytest.fixture
def hook(twice, monkeypatch):
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            server.heard.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            self.send_response(server.code, f"Cannot POST {self.path}")
            self.end_headers()

    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.heard, server.code = [], 204
        path = twice.root / "core.toml"
        path.write_text(f'{path.read_text()}\n[alerts]\nwebhook = "http://127.0.0.1:{server.server_port}/s3cret"\n')
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def failing(monkeypatch):
    """Every lane is stood in for by the quick `mine`, which fails at night."""

    def run_lane(lane, context, policy, executor, keep):
        name, mine = lane.name, Registry().lane("mine", context.cases)
        result = replace(
            real_run_lane(mine, context, policy, executor, keep if name == "mine" else lambda *_: 0), lane=name
        )
        fails = context.scope == "nightly" and name not in LANES
        return replace(result, status="failed", case_reasons=("a new seed found a fault",)) if fails else result

    monkeypatch.setattr("core_runtime.lifecycle.run.run_lane", run_lane)


def run_mine(workspace, scope):
    with Run(workspace, "test", scope=scope) as run:
        run.lane("mine")
    return run


def test_nightly_failure_stands_after_a_passing_ordinary_run(twice, hook, failing):
    run = run_mine(twice, "nightly")
    run_mine(twice, "full")
    assert status(twice).alarms == (f"nightly run {run.run_id[:8]} failed: {FAULT}",)
    with pytest.raises(BlockedError, match=FAULT):
        promote(twice)
    assert [(each["release"], each["run_id"], each["reasons"]) for each in hook.heard] == [(2, run.run_id, [FAULT])]


def test_failed_webhook_raises_an_alarm_and_the_run_is_still_recorded(twice, hook, failing):
    hook.code = 500
    run = run_mine(twice, "nightly")
    assert select(twice, f"select passed from runs where run_id = '{run.run_id}'") == [(False,)]
    first, second = status(twice).alarms
    assert first.endswith(FAULT)
    assert "the webhook was not told: HTTP Error 500: Cannot POST /[key hidden]" in second


def test_live_release_gets_its_own_nightly_run_once_the_packs_change(twice, hook, failing):
    assert run_live_nightly(twice, "test") is None
    edit_register(twice, version=3)
    assert run_live_nightly(twice, "test").reasons == (FAULT,)
    assert [each["candidate"] for each in hook.heard] == [open_live(twice).candidate]
    assert status(twice).alarms[0].endswith(FAULT)


def test_killed_nightly_run_alerts_once_and_only_for_the_live_release(twice, hook):
    live = open_live(twice).candidate
    for run_id, candidate in (("dead", live), ("dead", live), ("other", "0" * 64)):
        block_reasons(twice, run_id, candidate, "schedule", "nightly", "killed")
    assert [each["run_id"] for each in hook.heard] == ["dead"]
    assert status(twice).alarms == ("nightly run dead failed: killed",)


def test_nightly_failure_clears_only_when_every_lane_passes_again():
    def lane(name, at, status="passed"):
        return {
            "lane": name,
            "recorded_at": datetime(2030, 1, at),
            "scope": "nightly",
            "run_id": "n",
            "status": status,
            "reasons": [],
        }

    rows = [lane("a", 1, "failed"), lane("b", 1), lane("a", 3)]
    runs = [{"run_id": "n", "scope": "nightly", "passed": False, "recorded_at": datetime(2030, 1, 2)}]
    blocks = [{"run_id": "n", "step": "run", "reason": "killed"}, {"run_id": "n", "step": "promote", "reason": "no"}]
    assert NightlyRecord.of(rows, runs, blocks).reasons == ["nightly run n failed: killed"]
    assert NightlyRecord.of([*rows, lane("b", 3)], runs, blocks).reasons == []


def test_webhook_text_holds_no_mention_link_or_markup(twice, hook):
    reason = "<!channel> @here & `*b*`\n# [x](https://a.example) <@U1>\u202e" + "z" * 900
    block_reasons(twice, "dead", open_live(twice).candidate, "schedule", "nightly", reason)
    [heard] = hook.heard
    quoted = "&lt;!channel&gt; @|here &amp; '*b*' # [x](https:|//a.|example) &lt;@|U1&gt; z".replace("|", "\u200b")
    assert heard["text"].startswith(f"The nightly run failed on live release 2 of `twice`: `{quoted}")
    assert (heard["text"].endswith("z…`"), heard["reasons"]) == (True, [reason])
