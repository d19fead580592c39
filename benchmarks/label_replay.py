"""Sends labelled questions to a server as traffic, and labels what it deals until the pack has earned its licence.

python benchmarks/label_replay.py FOLDER    # FOLDER has faq.csv, labels.csv and test.csv, as banking77-faq does
"""

import argparse
import csv
import random
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import httpx

HAND = 50


def _rows(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def _label(client: httpx.Client, truth: dict[str, str]) -> None:
    while dealt := client.get(f"/labels/sample?limit={HAND}").raise_for_status().json()["questions"]:
        labels = [{"turn_id": one["turn_id"], "answered_by": truth[one["prompt"]] or None} for one in dealt]
        client.post("/labels", json={"labels": labels, "reviewer": "replay"}).raise_for_status()
        progress = client.get("/labels/licence").raise_for_status().json()
        print(progress["summary"], flush=True)
        if progress["licence"]["licence"] == "SERVE":
            return
    sys.exit("The traffic ran out before a licence was earned.")


def _ask(client: httpx.Client, prompt: str) -> dict:
    return client.post("/chat/turn", json={"prompt": prompt}).raise_for_status().json()


def main(data: Path, options: list[str], root: str) -> None:
    core = [sys.executable, "-m", "core_pipelines.cli"]
    options = options if "--encoder" in options else [*options, "--no-encoder"]
    for step in (["init", root, "--bare"], ["-C", root, "import", data / "faq.csv", "--id", "faq", *options]):
        subprocess.run([*core, *step], check=True, stdout=subprocess.DEVNULL)
    core += ["-C", root]
    subprocess.run([*core, "run"], check=True, stdout=subprocess.DEVNULL)
    traffic = _rows(data / "labels.csv")
    random.Random(0).shuffle(traffic)
    with subprocess.Popen([*core, "serve", "--port", "0", "--include-content"], stdout=subprocess.PIPE) as server:
        try:
            client = httpx.Client(base_url=server.stdout.readline().decode().strip(), timeout=120, trust_env=False)
            for row in traffic:
                _ask(client, row["prompt"])
            started = time.monotonic()
            _label(client, {row["prompt"].strip(): row["answered_by"] for row in traffic})
            print(f"Labelling took {time.monotonic() - started:.0f} s, from {len(traffic):,} turns of traffic.")
            subprocess.run([*core, "run"], check=True, stdout=subprocess.DEVNULL)
            held_out, counts = _rows(data / "test.csv"), Counter[bool]()
            for row in held_out:
                if (answer := _ask(client, row["prompt"]))["arm"] == "match":
                    counts[answer["sources"][0]["id"] == f"faq:{row['answered_by']}"] += 1
            print(f"Held out: {counts.total():,} of {len(held_out):,} matched, and {counts[False]:,} of those wrongly.")
        finally:
            server.terminate()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    arguments, for_import = parser.parse_known_args()
    with tempfile.TemporaryDirectory() as folder:
        main(arguments.data, ["--max-wrong", "0.05", *for_import], f"{folder}/workspace")
