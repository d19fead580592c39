"""The median latency of ordinary turns while one client floods the server with costly requests, over that when idle.

python benchmarks/costly_prompts.py WORKSPACE    # it needs a live release, and no token
"""

import json
import multiprocessing
import random
import statistics
import subprocess
import sys
import threading
import time
from http.client import HTTPConnection
from pathlib import Path

PROMPTS = Path(__file__).parents[1] / "tests/assistant/reasoning/prompts"
CONNECTIONS, SECONDS, TARGET = 8, 6, 3


def _words(count: int) -> str:
    return " ".join("".join(random.choices("bcdfghlmnprstaeiou", k=7)) for _ in range(count))


def _turn(prompt: str) -> tuple[str, dict[str, object]]:
    return "/chat/turn", {"prompt": prompt}


FLOODS = {
    **{path.stem: lambda path=path: _turn(path.read_text()) for path in sorted(PROMPTS.glob("*.txt"))},
    "short ambiguity": lambda: _turn(
        f"Every {_words(1)} " + "sees a dog or a cat and likes a bird that " * 12 + "barks."
    ),
    "short nonsense": lambda: _turn(f"What is {_words(70)}?"),
    "longest nonsense": lambda: _turn(_words(2_490)),
    "largest body": lambda: ("/check", {"text": "A.", "sources": ["a"] * 50_000}),
    "longest check": lambda: ("/check", {"text": ". ".join(f"A {_words(2)} is a {_words(3)}" for _ in range(2_000))}),
    "short check": lambda: (
        "/check",
        {"text": "Light is a wave. Truth is a belief. A cause is an idea. Mass is a force."},
    ),
    "comparison": lambda: ("/chat/compare", {"prompt": f"What is {_words(70)}?", "axis": "register_pack_id"}),
}


def _post(connection: HTTPConnection, path: str, body: dict[str, object]) -> int:
    connection.request("POST", path, json.dumps(body), {"Content-Type": "application/json"})
    response = connection.getresponse()
    response.read()
    return response.status


def _flood(address: str, name: str) -> None:
    def send() -> None:
        connection, requests = HTTPConnection(address), [FLOODS[name]() for _ in range(20)]
        while True:
            _post(connection, *random.choice(requests))

    for _ in range(CONNECTIONS):
        threading.Thread(target=send).start()


def _median(address: str) -> float:
    """Turns arrive at random times, so that the slow moments get their share of them."""
    connection, took, end = HTTPConnection(address), [], time.monotonic() + SECONDS
    while time.monotonic() < end:
        time.sleep(max(random.expovariate(10) - (took[-1] if took else 0), 0))
        started = time.perf_counter()
        status = _post(connection, *_turn("What is light?"))
        took.append(time.perf_counter() - started)
        assert status == 200, status
    return statistics.median(took)


def _measure(workspace: str, name: str) -> tuple[float, float]:
    command = [sys.executable, "-m", "core_pipelines.cli", "-C", workspace, "serve", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        address = server.stdout.readline().strip().removeprefix("http://")
        flooder = multiprocessing.Process(target=_flood, args=(address, name))
        try:
            idle = _median(address)
            flooder.start()
            time.sleep(1)
            return idle, _median(address)
        finally:
            if flooder.pid:
                flooder.kill()
            server.kill()


if __name__ == "__main__":
    ratios = []
    for flood in sys.argv[2:] or FLOODS:
        alone, flooded = _measure(sys.argv[1], flood)
        ratios.append(flooded / alone)
        print(
            f"{flood:<18} idle {alone * 1000:5.1f} ms, flooded {flooded * 1000:6.1f} ms: {ratios[-1]:.1f}x", flush=True
        )
    sys.exit(max(ratios) > TARGET)
