"""Measures what matching costs, on generated passages, and prints each figure against its target.

    python benchmarks/match_speed.py [--encoder NAME]

With an encoder, only the warm turn is measured. The baseline needs `pip install bm25s`. Exits 1 if a target is missed.
"""

import argparse
import json
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate
from pathlib import Path
from statistics import median

from plain_search import PlainSearch
from scale import Figure, core
from speed_setup import Setup, json_lines

from core_runtime import ChatRuntime
from core_runtime.assistant.english.lexicon import FUNCTION_WORDS, table
from core_runtime.packs.families import KNOWLEDGE
from core_runtime.release_format.release import open_live
from core_runtime.workspace.paths import Workspace

_PROMPTS, _LABELS, _ROUNDS = 500, 1000, 7
_OPENINGS = ("How do I get the", "Can I use my", "I have a problem with the", "where is the", "Who decides on", "")
_EXACT = """
import json, statistics, sys, time
from core_runtime import ChatRuntime
runtime, times = ChatRuntime.open(sys.argv[1]), []
for prompt in json.load(sys.stdin):
    conversation, start = runtime.new_conversation(), time.perf_counter()
    assert conversation.chat(prompt).evidence
    times.append(time.perf_counter() - start)
print(statistics.median(times))
"""


def passages(count: int) -> list[dict[str, str]]:
    """Passages of 60 words, whose frequencies fall by Zipf's law over English words and 50,000 coined ones."""
    draw = random.Random(0)
    english = sorted(word for name in ("count_nouns", "verbs", "adjectives") for word in table(name) if word.isalpha())
    draw.shuffle(english)
    coined = (one + other for one, other in zip(*(draw.choices(english, k=50_000) for _ in range(2)), strict=True))
    words = [*sorted(FUNCTION_WORDS)[::4], *english, *coined]
    weights = list(accumulate(1 / (rank + 2) for rank in range(len(words))))

    def text(length: int) -> str:
        return " ".join(draw.choices(words, cum_weights=weights, k=length)).capitalize()

    return [{"id": f"p{at}", "question": f"{text(6)} {at}?", "answer": f"{text(60)}."} for at in range(count)]


def questions(rows: Sequence[dict[str, str]], count: int) -> list[dict[str, str]]:
    draw = random.Random(1)
    return [
        {
            "prompt": " ".join((draw.choice(_OPENINGS), *draw.sample(row["answer"][:-1].split(), 5))),
            "answered_by": row["id"],
        }
        for row in draw.sample(rows, count)
    ]


def imported(setup: Setup, rows: list[dict[str, str]], *options: str | Path) -> Path:
    workspace = setup.new_workspace("--bare")
    (source := setup.scratch / "faq.jsonl").write_text(json_lines(rows), "utf-8")
    core("-C", workspace, "import", source, "--id", "faq", *options, *["--no-encoder"] * ("--encoder" not in options))
    return workspace


def _seconds(call: Callable[[str], object], prompt: str) -> float:
    start = time.perf_counter()
    call(prompt)
    return time.perf_counter() - start


def warm_turn(setup: Setup, encoder: str | None) -> Iterator[Figure]:
    rows = passages(10_000)
    workspace = imported(setup, rows, *(("--encoder", encoder) if encoder else ()))
    core("-C", workspace, "run")
    runtime, plain = (
        ChatRuntime.open(workspace),
        PlainSearch(open_live(Workspace.at(workspace)).packs.get(KNOWLEDGE, "faq")),
    )
    prompts = [one["prompt"] for one in questions(rows, 2 * _PROMPTS)]
    pairs = [
        (_seconds(runtime.new_conversation().chat, prompt), _seconds(lambda text: plain.top(text, 3), prompt))
        for prompt in prompts
    ]
    ours, theirs = map(median, zip(*pairs[_PROMPTS:], strict=True))
    detail = f"{1000 * ours:.2f} ms; {plain.name}: {1000 * theirs:.2f} ms"
    yield Figure("Warm turn, over the baseline's query", ours / theirs, "x", 1.5 if encoder else 2, detail)


def ratification(setup: Setup) -> Iterator[Figure]:
    costs = []
    for count in (10_000, 100_000):
        rows = passages(count)
        (labels := setup.scratch / "labels.jsonl").write_text(json_lines(questions(rows, _LABELS)), "utf-8")
        costs.append(core("-C", imported(setup, rows, "--labels", labels), "ratify"))
    small, large = costs
    yield Figure("Ratifying 100,000 passages", large.megabytes / 1024, "GB", 2, f"{large.cpu:.0f} CPU seconds")
    yield Figure("Its time, over that for 10,000", large.cpu / small.cpu, "x", 12)
    yield Figure("Its memory, over that for 10,000", large.megabytes / small.megabytes, "x", 12)


def exact_turn(setup: Setup) -> Iterator[Figure]:
    """The first release makes the workspace, so that both versions can open it."""
    workspace = setup.new_workspace(tree=setup.released)
    core("-C", workspace, "run", tree=setup.released)
    entries = (workspace / "packs/knowledge/en_core_cognition_v1/entries.jsonl").read_text("utf-8").splitlines()
    prompts = json.dumps([f"What is {json.loads(line)['lemma']}?" for line in entries] * 10)

    def timed(tree: Path | None) -> float:
        command = [sys.executable, "-c", _EXACT, str(workspace)]
        return float(
            subprocess.run(command, input=prompts, text=True, cwd=tree, stdout=subprocess.PIPE, check=True).stdout
        )

    ratio = median(timed(None) / timed(setup.released) for _ in range(_ROUNDS))
    yield Figure("Exact question, over the first release's", ratio, "x", 1)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--encoder")
    encoder, missed = parser.parse_args().encoder, False
    with tempfile.TemporaryDirectory() as scratch:
        setup = Setup(Path(scratch), Path(sys.executable))
        for figures in (warm_turn(setup, encoder), *(() if encoder else (exact_turn(setup), ratification(setup)))):
            for figure in figures:
                print(figure.line(), flush=True)
                missed |= figure.missed
    sys.exit(missed)
