"""Plays a matrix of over a million cells in one process and on Dask workers, and compares the rows.

    python benchmarks/matrix.py [--registers N] [--workers N ...]

The matrix is 100 registers × 17 lenses × 3 styles × 3 identities × 70 prompts. Every cell is a real turn, scored and
stored. 0 workers is the run's own process. Exits 1 if the rows differ, or two workers are not 1.5 times as fast as one.
"""

import argparse
import hashlib
import json
import resource
import shutil
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from typing import NamedTuple

from core_pipelines.scaffold import init_workspace
from core_runtime.evaluation.executors.cluster import executor_for
from core_runtime.evaluation.outcomes import CaseResult
from core_runtime.lifecycle import Run
from core_runtime.packs.families import FAMILIES
from core_runtime.warehouse.store import TableStore
from core_runtime.warehouse.tables import CASE_RESULTS
from core_runtime.workspace.paths import Workspace

_LENSES, _ENTRIES, _SPEED_UP = 16, 20, 1.5
_GREEK = "anchor_lens/grc_logos_v1.json"


class Played(NamedTuple):
    cells: int
    seconds: float
    own_megabytes: float
    worker_megabytes: float
    rows_digest: str


def build(folder: Path, registers: int) -> Workspace:
    """The starter's identities and styles. The prompts are 34 probes, one anchor of each lens, and 20 entries."""
    workspace = init_workspace(folder, bare=False)
    packs = workspace.packs
    terse, lens = (json.loads((packs / name).read_bytes()) for name in ("register/terse_v1.json", _GREEK))
    entries = (packs / "knowledge/en_core_cognition_v1/entries.jsonl").read_bytes().splitlines(True)[:_ENTRIES]
    for path in (packs / "knowledge", workspace.cases):
        shutil.rmtree(path)
    for path in (packs / "anchor_lens").glob("*_logos_v1.json"):
        path.unlink()
    (packs / "knowledge/sample").mkdir(parents=True)
    (packs / "knowledge/sample/manifest.json").write_text('{"pack_id": "sample", "version": 1, "source": "starter"}')
    (packs / "knowledge/sample/entries.jsonl").write_bytes(b"".join(entries))
    for number in range(registers - len(list((packs / "register").glob("*.json")))):
        own = {"pack_id": f"register_{number:03}", "discourse_markers": {"openings": [f"Item {number}:"]}}
        (packs / f"register/{own['pack_id']}.json").write_text(json.dumps(terse | own))
    for number, line in enumerate(entries[:_LENSES]):
        anchors = [lens["anchors"][0] | {"lemma": json.loads(line)["lemma"]}]
        own = {"pack_id": f"lens_{number:02}", "anchors": anchors}
        (packs / f"anchor_lens/{own['pack_id']}.json").write_text(json.dumps(lens | own))
    with Run(workspace, "benchmark") as run:
        for family in FAMILIES.values():
            run.ratify(family)
    if not run.passed:
        sys.exit("\n".join(run.reasons))
    return workspace


def play(workspace: Workspace, workers: int) -> Played:
    """The time includes starting and stopping the cluster."""
    start = time.perf_counter()
    with Run(workspace, "benchmark", scope="nightly", executor=executor_for(workers, None)) as run:
        cells = run.lane("orthogonality").tally.total
    seconds = time.perf_counter() - start
    if not run.passed:
        raise RuntimeError("\n".join(run.reasons))
    peaks = [resource.getrusage(who).ru_maxrss / 1024 for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)]
    digest = hashlib.sha256()
    for row in TableStore(workspace).rows(CASE_RESULTS, run_id=run.run_id, columns=CaseResult._fields):
        digest.update(ascii([row[name] for name in CaseResult._fields]).encode())
    return Played(cells, seconds, peaks[0], peaks[1] if workers else 0, digest.hexdigest())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--registers", type=int, default=100, metavar="N")
    parser.add_argument("--workers", type=int, nargs="+", default=[0, 1, 2], metavar="N")
    options, found = parser.parse_args(), {}
    with tempfile.TemporaryDirectory() as scratch:
        workspace = build(Path(scratch), options.registers)
        for workers in options.workers:
            # A process of its own, so that each peak of memory is this run's.
            with ProcessPoolExecutor(1, get_context("spawn")) as apart:
                one = found[workers] = apart.submit(play, workspace, workers).result()
            print(
                f"{workers} workers: {one.cells:,} cells in {one.seconds:.0f} s, {one.cells / one.seconds:,.0f} a "
                f"second; peak {one.own_megabytes:.0f} MB, a worker's {one.worker_megabytes:.0f} MB; "
                f"rows {one.rows_digest[:12]}",
                flush=True,
            )
    missed = len({one.rows_digest for one in found.values()}) > 1
    print("The rows DIFFER." if missed else "The rows are equal, in the same order.")
    if {1, 2} <= found.keys():
        ratio = found[1].seconds / found[2].seconds
        print(f"Two workers are {ratio:.2f} times as fast as one (target: {_SPEED_UP}).")
        missed |= ratio < _SPEED_UP
    sys.exit(missed)


if __name__ == "__main__":
    main()
