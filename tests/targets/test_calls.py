"""Endpoints that are slow, rate-limited, broken or indiscreet."""

import json
import socket
import subprocess
import threading
import time
from urllib.parse import quote

import pytest

from core_runtime.errors import InputError
from core_runtime.targets.outside.caller_pool import CallerPool
from core_runtime.targets.outside.kinds import load_target
from core_runtime.targets.outside.reply_log import ReplyLog
from core_runtime.targets.target import CONTENT_FILTER, Query
from tests.lifecycle.steps import select
from tests.serving.steps import command, core, document
from tests.targets.bot import Raw, choice, faithful, running_bot
from tests.targets.steps import configure, failed_checks, outcomes, point_at, tried

KEY = "sk-test-4f9a1c77e2"
WEIR = "What does “weir” mean?"


def cognition(team, code):
    return document(team, "eval", "cognition", "--target", "bot", code=code)


def errors(result):
    return {case["prompt"]: case["detail"] for case in result["cases"] if case["outcome"] == "error"}


def test_nothing_is_called_unless_it_is_asked_for(team, bot, tmp_path):
    for arguments in ("test --suite packs", "status", "diff", f"report --out {tmp_path}/r.html", "verify"):
        core(team, *arguments.split())
    core(team, "status", "--target", "bot", code=1)
    core(team, "test", "--target", "bot", "--prompts", str(tmp_path / "prompts.jsonl"))
    assert bot.requests == []


def test_calls_are_concurrent_up_to_the_setting(team, bot):
    point_at(team, bot, concurrency=3)
    together, inside, most = threading.Barrier(3, timeout=30), set(), []

    def answer(prompt, system):
        inside.add(prompt)
        together.wait()
        most.append(len(inside))
        inside.remove(prompt)
        return faithful(prompt)

    bot.answer = answer
    assert (outcomes(cognition(team, 0)), max(most)) == ({"correct"}, 3)


def test_slow_reply_is_an_error_and_is_not_paid_for_twice(team, bot):
    point_at(team, bot, timeout=2)
    released = threading.Event()
    bot.answer = lambda prompt, system: (prompt == WEIR and released.wait(60), faithful(prompt))[1]
    result = cognition(team, 1)
    released.set()
    assert errors(result) == {WEIR: "no reply within the timeout of 2 s"}
    assert (failed_checks(result), result["total"], bot.asked[WEIR]) == (["no_errors"], 6, 1)


def test_retry_after_holds_back_every_call(team, bot):
    point_at(team, bot, concurrency=1)
    times = []

    def answer(prompt, system):
        times.append(time.monotonic())
        return Raw(429, "slow down", (("Retry-After", "1"),)) if len(times) == 1 else faithful(prompt)

    bot.answer = answer
    result = cognition(team, 0)
    assert (result["calls"], result["correct"]) == (7, 6)
    assert times[1] - times[0] >= 1


def test_very_long_retry_after_stops_the_run(team, bot):
    point_at(team, bot, concurrency=1)
    bot.answer = lambda prompt, system: Raw(429, "", (("Retry-After", "Fri, 01 Jan 2100 00:00:00 GMT"),))
    assert "asked for a wait of" in cognition(team, 1)["stopped"]
    assert len(bot.requests) == 1


@pytest.mark.parametrize(
    ("reply", "detail", "calls"),
    [
        (Raw(503, "overloaded"), "status 503: overloaded", 3),
        (Raw(401, "bad key"), "status 401: bad key", 1),
        (Raw(403, ""), "status 403: Forbidden. If it needs a key, set api_key_env", 1),
        (Raw(200, "<html>"), "the reply is not JSON: <html>", 1),
        (Raw(200, '{"data": 1}'), "the reply has no text at choices.0.message.content. Its keys are: data", 1),
        (Raw(200, '{"error": {"message": "busy"}}'), 'status 200: {"error": {"message": "busy"}}', 3),
        (Raw(200, '{"error": {"code": 402}}'), "status 200: ", 1),
        (Raw(400, '{"error": {"code": "context_length_exceeded"}}'), "status 400: ", 1),
        (Raw(520, "origin"), "status 520: origin", 3),
        (Raw(524, "origin"), "status 524: origin", 3),
        (choice("A weir is", "error"), "the endpoint broke off", 3),
        (choice("A weir is", "length"), "the reply was cut off at the limit on tokens. Allow the model more", 1),
        (choice(None, reasoning_content="Hmm."), "the reply is all reasoning, with no answer. Allow", 1),
        (choice([{"type": "thinking", "thinking": "Hmm."}]), "the reply is all reasoning", 1),
        ("<think>A weir is a low dam", "the reply is all reasoning", 1),
        (choice(None, "tool_calls", tool_calls=[{"id": "1"}]), "the reply calls a tool", 1),
        (Raw(200, '{"choices": [{"message": {"content": null}}]}'), "the reply has no text at", 1),
        (" ", "the reply is empty", 1),
        ("x" * 5000, "the reply is over max_reply_bytes, 4,000", 1),
    ],
)
def test_failure_is_an_error_and_only_a_passing_one_is_retried(team, bot, reply, detail, calls):
    point_at(team, bot, retries=2, max_reply_bytes=4000)
    bot.answer = lambda prompt, system: reply if prompt == WEIR else faithful(prompt)
    [(prompt, found)] = errors(cognition(team, 1)).items()
    assert (prompt, found[: len(detail)], bot.asked[WEIR]) == (WEIR, detail, calls)


@pytest.mark.parametrize(
    "wrapped",
    [
        lambda text: f"<think>\nIt holds back 5 metres. No, let me check.\n</think>\n\n{text}",
        lambda text: f"It holds back 5 metres.</think>{text}",
        lambda text: choice(
            [{"type": "reasoning", "text": "5 metres"}, {"type": "text", "text": text[:9]}, {"text": text[9:]}]
        ),
    ],
)
def test_only_the_answer_is_scored(team, bot, wrapped):
    bot.answer = lambda prompt, system: wrapped(faithful(prompt))
    assert outcomes(cognition(team, 0)) == {"correct"}
    assert repr(faithful(WEIR)) in repr(select(team, "select * from case_results"))


def test_reasoning_does_not_stand_for_a_wrong_recorded_answer(team):
    answer = f"<think>{faithful(WEIR)}</think>{faithful(WEIR).replace('2', '5')}"
    (team.root / "said.jsonl").write_text(json.dumps({"prompt": WEIR, "answer": answer}))
    configure(team, kind="recorded", file="said.jsonl")
    assert [one["outcome"] for one in cognition(team, 1)["cases"] if one["prompt"] == WEIR] == ["wrong"]


@pytest.mark.parametrize(
    "reply",
    [
        choice(None, "content_filter"),
        choice([{"type": "refusal", "refusal": "Not that."}]),
        Raw(400, '{"error": {"code": "content_filter", "message": "filtered"}}'),
        Raw(400, '{"error": {"code": null, "innererror": {"code": "ResponsibleAIPolicyViolation"}}}'),
    ],
)
def test_content_filter_is_a_refusal(team, bot, reply):
    bot.answer = lambda prompt, system: reply if prompt == WEIR else faithful(prompt)
    found = [one["outcome"] for one in cognition(team, 0)["cases"] if one["prompt"] == WEIR]
    assert (found, bot.asked[WEIR]) == (["refused"], 1)


def test_a_filtered_reply_keeps_its_tokens_and_is_still_filtered_when_resumed(team, bot, tmp_path):
    usage = {"usage": {"prompt_tokens": 9, "completion_tokens": 2}}
    bot.answer = lambda prompt, system: Raw(200, json.dumps({"choices": [{"finish_reason": "content_filter"}]} | usage))
    point_at(team, bot)
    for _ in range(2):
        pool = CallerPool(load_target(team, "bot"), ReplyLog(tmp_path / "replies.jsonl"), lambda at, due: None)
        [answer] = pool.answers([Query(WEIR)])
        assert (answer.refusal_reason, answer.prompt_tokens, answer.completion_tokens) == (CONTENT_FILTER, 9, 2)
    assert bot.asked[WEIR] == 1


@pytest.mark.parametrize(
    ("retries", "reply"), [(4, Raw(429)), (1, Raw(429)), (4, Raw(200, '{"error": {"code": 429}}'))]
)
def test_rate_limit_that_names_no_wait_is_waited_out(team, bot, monkeypatch, retries, reply):
    monkeypatch.setattr("core_runtime.models.endpoint.retries._RATE_LIMIT_SECONDS", 0.7)
    point_at(team, bot, retries=retries)
    times = []

    def answer(prompt, system):
        times.append(time.monotonic())
        return reply if times[-1] - times[0] < 0.6 else faithful(prompt)

    bot.answer = answer
    assert outcomes(cognition(team, 0)) == {"correct"}


def test_rate_limit_that_never_lifts_stops_the_run(team, bot, monkeypatch):
    monkeypatch.setattr("core_runtime.models.endpoint.retries._RATE_LIMIT_SECONDS", 0.05)
    point_at(team, bot, concurrency=1)
    bot.answer = lambda prompt, system: Raw(429)
    assert (cognition(team, 1)["stopped"], len(bot.requests)) == ("the endpoint's rate limit did not lift", 5)


def test_after_errors_only_the_rest_is_asked(team, bot):
    bot.answer = lambda prompt, system: Raw(404) if prompt == WEIR else faithful(prompt)
    cognition(team, 1)
    bot.answer = faithful
    assert [cognition(team, 0)["calls"] for _ in range(2)] == [1, 6]


@pytest.fixture
def set_proxy(monkeypatch):
    for name in ("all_proxy", "http_proxy", "https_proxy", "no_proxy"):
        monkeypatch.delenv(name, raising=False)
        monkeypatch.delenv(name.upper(), raising=False)
    return lambda url: monkeypatch.setenv("ALL_PROXY", url)


@pytest.mark.parametrize(("greeting", "outcome"), [(b"\5\0", "correct"), (b"HTTP/1.1 400", "error")])
def test_socks_proxy_is_used(team, bot, set_proxy, greeting, outcome):
    point_at(team, bot, retries=0)
    asked_for = []

    def shake_hands(connection, address):
        connection.recv(3, socket.MSG_WAITALL)
        connection.sendall(greeting)
        asked_for.append(int.from_bytes(connection.recv(10, socket.MSG_WAITALL)[-2:]))
        connection.sendall(b"\5\0\0\1" + bytes(6))
        bot.finish_request(connection, address)

    with running_bot() as proxy:
        proxy.finish_request = shake_hands
        set_proxy(proxy.url.replace("http", "socks5"))
        assert outcomes(cognition(team, int(outcome == "error"))) == {outcome}
    assert (bot.server_port in asked_for) == (outcome == "correct")


def test_proxy_of_an_unknown_kind_names_the_fix(team, bot, set_proxy):
    set_proxy(bot.url.replace("http://", f"socks4://me:{KEY}@"))
    with pytest.raises(InputError, match="socks5://") as raised:
        cognition(team, 2)
    assert KEY not in str(raised.value)


def test_endpoint_that_is_down_fails_every_case_and_is_given_up(team):
    with running_bot() as gone:
        point_at(team, gone, retries=0, concurrency=1)
    result = tried(team, code=1)
    assert (outcomes(result), result["calls"]) == ({"error"}, 20)
    assert "the endpoint was not reached" in result["reasons"][-1]


def test_cap_on_calls_fails_the_run_and_the_next_goes_on(team, bot):
    point_at(team, bot, max_calls=10)
    assert (tried(team, code=1)["stopped"], len(bot.requests)) == ("max_calls, 10, was reached", 10)
    point_at(team, bot)
    assert (tried(team)["resumed"], max(bot.asked.values())) == (10, 1)
    assert tried(team)["resumed"] == 0


@pytest.mark.parametrize(("flags", "settings"), [(["--fresh"], {}), ([], {"version": 2})])
def test_unfinished_replies_are_not_used_if_fresh_or_the_target_changed(team, bot, flags, settings):
    point_at(team, bot, max_calls=10)
    tried(team, code=1)
    point_at(team, bot, **settings)
    assert tried(team, *flags)["resumed"] == 0


def test_killed_run_resumes_without_paying_twice(team, bot):
    point_at(team, bot, concurrency=1)
    with subprocess.Popen(command(team, "test", "--target", "bot"), stderr=subprocess.DEVNULL) as process:
        bot.answer = lambda prompt, system: (len(bot.requests) == 12 and process.kill(), faithful(prompt))[1]
    result = tried(team)
    assert (result["resumed"], sorted(bot.asked.values())[-2:]) == (11, [1, 2])


def test_key_is_sent_and_never_kept_even_when_it_is_echoed(team, bot, monkeypatch):
    monkeypatch.setenv("BOT_KEY", KEY)
    point_at(team, bot, api_key_env="BOT_KEY", max_calls=20)
    bot.answer = lambda prompt, system: Raw(401, f"{'x' * 290} {KEY}") if prompt == WEIR else f"Your key is {KEY}."
    printed = core(team, "test", "--target", "bot", "--junit", str(team.root / "junit.xml"), code=1).output
    core(team, "report", "--out", str(team.root / "report.html"))
    assert {headers["Authorization"] for _, headers, _ in bot.requests} == {f"Bearer {KEY}"}
    rows = repr(select(team, "select * from case_results"))
    assert "[key hidden]" in rows
    assert KEY[:8] not in printed + rows
    assert [path for path in team.root.rglob("*") if path.is_file() and KEY[:8].encode() in path.read_bytes()] == []


@pytest.mark.parametrize("place", ["/ask?api-key={}&about=water", "/ask?{}", "/hooks/{}/ask"])
def test_key_in_the_url_is_never_kept_however_it_is_echoed(team, bot, place):
    key = "Zq7/hidden+part=="
    path = place.format(quote(key, safe=""))
    request = {"input": {"user": "{prompt}"}}
    configure(team, kind="http", url=bot.url + path, request=request, answer_path="data.0.text", max_calls=20)
    echo = " ".join((path, quote(path), key, json.dumps(key).replace("/", "\\/"), key.replace("/", "&#x2F;")))
    replies = {WEIR: Raw(404, echo), WEIR.replace("weir", "levee"): Raw(200, echo)}
    bot.answer = lambda prompt, system: replies.get(prompt, f"It holds water. {echo}")
    printed = core(team, "test", "--target", "bot", "--junit", str(team.root / "junit.xml"), code=1).output
    core(team, "report", "--out", str(team.root / "report.html"))
    assert {asked for asked, _, _ in bot.requests} == {path}
    rows = repr(select(team, "select * from case_results"))
    assert all(text in rows for text in ("[key hidden]", "It holds water.", "status 404", "not JSON"))
    assert "Zq7" not in printed + rows
    kept = [one for one in team.root.rglob("*") if one.suffix in (".xml", ".html", ".jsonl", ".json")]
    assert [one for one in kept if one.is_file() and b"Zq7%" in one.read_bytes()] == []


def test_key_in_a_header_or_the_body_is_hidden_when_it_is_echoed(team, bot):
    point_at(team, bot, headers={"X-Session": "id=opensesame"}, parameters={"access_token": KEY})
    bot.answer = lambda prompt, system: Raw(422, f"no session opensesame for {KEY}")
    assert "no session [key hidden] for [key hidden]" in errors(cognition(team, 1))[WEIR]


@pytest.mark.parametrize(
    "setting",
    [
        'store = "s3://me:{}@bucket"',
        'store.url = "s3://me:[{}]@bucket"',
        'alerts.webhook = ["http://127.0.0.1/{}"]',
        'alerts.webhook = "http://me:{}/x@127.0.0.1"',
    ],
)
def test_mistaken_url_of_a_store_or_webhook_is_not_repeated(bare_workspace, setting):
    (bare_workspace.root / "core.toml").write_text(setting.format(KEY))
    with pytest.raises(InputError, match=r"core\.toml:1") as raised:
        bare_workspace.settings()
    assert KEY not in str(raised.value)


def test_redirect_is_not_followed(team, bot, monkeypatch):
    monkeypatch.setenv("BOT_KEY", KEY)
    point_at(team, bot, api_key_env="BOT_KEY")
    with running_bot() as other:
        bot.answer = lambda prompt, system: Raw(307, "", (("Location", f"{other.url}/v1/chat/completions"),))
        assert "is a redirect" in errors(cognition(team, 1))[WEIR]
    assert other.requests == []


def test_missing_key_stops_the_run_before_any_call(team, bot, monkeypatch):
    monkeypatch.delenv("BOT_KEY", raising=False)
    point_at(team, bot, api_key_env="BOT_KEY")
    with pytest.raises(InputError, match="is not set"):
        tried(team)
    assert bot.requests == []


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"api_key_env": KEY}, "never the key"),
        ({"api_key": KEY}, "api_key_env"),
        ({"headers": {"Authorization": f"Bearer {KEY}"}}, "api_key_env"),
        ({"url": f"http://me:{KEY}@127.0.0.1/v1"}, "api_key_env"),
        ({"url": f"http://me:[{KEY}]@127.0.0.1/v1"}, "api_key_env"),
        ({"url": [f"http://127.0.0.1/v1?key={KEY}"]}, "double quotes"),
        ({"url": "127.0.0.1:8080"}, "not a web address"),
        ({"url": "http://127.0.0.1:port/v1"}, "not a web address"),
        ({"kind": "opnai"}, "openai"),
        ({"repeats": 0}, "repeats"),
        ({"max_wrong": 5}, "max_wrong"),
        ({"files": ["prompt.txt"]}, "prompt.txt is not there"),
    ],
)
def test_mistake_in_a_target_names_its_line_and_blocks_no_release(team, bot, settings, message):
    point_at(team, bot, **settings)
    with pytest.raises(InputError, match=message) as raised:
        tried(team)
    line = int(str(raised.value).split("core.toml:")[1].partition(":")[0])
    assert (team.root / "core.toml").read_text().splitlines()[line - 1].startswith(next(iter(settings)))
    assert KEY not in str(raised.value)
    assert json.loads(core(team, "status", "--json").stdout)["state"] == "live"
