"""Real servers on loopback: under load, killed, side by side, and refusing to start."""

import shutil
import socket
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor

import httpx

from core_runtime import limits
from core_runtime.release_format.release import read_head
from core_runtime.serving.journal import JournalReader, journal_path
from tests.faults.scenario import import_edition
from tests.lifecycle.steps import evaluate, promote, select
from tests.serving.steps import WEIR, command, document, rows, running

CLIENTS, BEFORE, AFTER = 32, 5, 5
# Clients keep asking while the promotion runs, up to this many turns each.
DURING = 40


def connect(url):
    # With no TLS to verify, a client need not load the machine's certificates.
    return httpx.Client(base_url=url, timeout=120, trust_env=False, verify=False)


def turn(client, prompt, name):
    return client.post("/chat/turn", json={"prompt": prompt, "conversation_id": name}).raise_for_status().json()


def test_every_turn_is_answered_and_journalled_during_a_promotion_under_load(live):
    editions = {read_head(live).candidate: "pattern 1"}
    import_edition(live, 2)
    evaluate(live)
    halfway, promoted = threading.Barrier(CLIENTS + 1, timeout=120), threading.Event()

    def converse(url, number):
        name, pet = f"client {number}", f"Rex{chr(97 + number // 26)}{chr(97 + number % 26)}"
        with connect(url) as client:
            answers = [turn(client, prompt, name) for prompt in (f"{pet} is a dog.", *[WEIR] * BEFORE)]
            halfway.wait()
            while len(answers) <= BEFORE + DURING and not promoted.is_set():
                answers.append(turn(client, WEIR, name))
            assert promoted.wait(120)
            return answers + [turn(client, prompt, name) for prompt in (*[WEIR] * AFTER, f"Is {pet} a dog?")]

    with running(live, "--include-content") as (_, url), ThreadPoolExecutor(CLIENTS) as pool:
        pending = [pool.submit(converse, url, number) for number in range(CLIENTS)]
        halfway.wait()
        editions[promote(live).candidate] = "pattern 2"
        promoted.set()
        conversations = [one.result() for one in pending]

    for answers in conversations:
        assert [one["turn_index"] for one in answers] == list(range(len(answers)))
        served = [editions[one["release"]] for one in answers]
        assert served == sorted(served) and (served[BEFORE], served[-AFTER - 1]) == ("pattern 1", "pattern 2")
        assert all(editions[one["release"]] in one["surface"] for one in answers[1:-1])
        assert answers[-1]["verdict"] == "entailed"
    keys = ("conversation_id", "turn_index", "release", "trace_hash", "surface")
    answered = sorted(tuple(one[key] for key in keys) for answers in conversations for one in answers)
    assert sorted(tuple((row | row["content"])[key] for key in keys) for row in rows(live)) == answered
    assert select(live, "select count(*) from turns") == [(len(answered),)]
    assert document(live, "replay")["matched"] == len(answered)


def test_shared_journal_keeps_every_answered_turn_when_one_server_is_killed(live):
    with (live.root / "core.toml").open("a") as settings:
        settings.write("\n[serve]\ninclude_content = true\n")
    busy = threading.Barrier(7, timeout=120)

    def converse(url, name, until_killed):
        answered = []
        with connect(url) as client:
            for index in range(900 if until_killed else 30):
                if index == 10:
                    busy.wait()
                try:
                    answered.append((name, turn(client, WEIR, name)["turn_index"]))
                except httpx.TransportError:
                    assert until_killed
                    break
        return answered

    with running(live) as (doomed, first), running(live) as (_, second), ThreadPoolExecutor(6) as pool:
        # The servers have conversations of the same names, which replay must keep apart.
        pending = [pool.submit(converse, url, name, url == first) for url in (first, second) for name in "abc"]
        busy.wait()
        with connect(second) as client:
            chunks = (b" " * 1024 for _ in range(limits.HTTP_BODY_BYTES // 1024 + 1))
            assert client.post("/chat/turn", content=chunks).status_code == 413
        doomed.kill()
        answered = [one for future in pending for one in future.result()]

    journalled = [
        (event.content.conversation_id, event.turn_index) for _, event in JournalReader(journal_path(live)).events()
    ]
    assert all(journalled.count(one) >= answered.count(one) for one in answered)
    found = document(live, "replay")
    assert (found["matched"], found["skipped"]) == (len(journalled), 0)


def test_failure_to_start_is_explained(live):
    def fails(*flags):
        done = subprocess.run(command(live, "serve", *flags), capture_output=True, text=True, timeout=120)
        assert (done.returncode, done.stdout, "Traceback" in done.stderr) == (2, "", False)
        return done.stderr

    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "is in use. Choose another with --port" in fails("--port", str(taken.getsockname()[1]))
    shutil.rmtree(live.releases)
    assert "Run `core run`" in fails("--port", "0")
