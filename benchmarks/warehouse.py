"""Times the saved queries on a synthetic year of runs, before and after compaction.

    python benchmarks/warehouse.py [--days 365]

Each day has a nightly run and a run of an edit, which is released unless it fails. See docs/benchmarks.md.
"""

import argparse
import random
import statistics
import tempfile
import time
from datetime import datetime, timedelta
from pathlib import Path

import pyarrow as pa

from core_pipelines.scaffold import init_workspace
from core_runtime.packs.canonical import digest, sha256
from core_runtime.warehouse import parquet
from core_runtime.warehouse.compaction import compact
from core_runtime.warehouse.query import query, saved_query
from core_runtime.warehouse.store import Stamp, TableStore, file_name
from core_runtime.warehouse.tables import TABLES, Table
from core_runtime.workspace.paths import Workspace

_CASES = {"nightly": 22_000, "full": 6_000}
_ROWS = {
    "runs": 1,
    "ratifications": 20,
    "gate_results": 130,
    "candidate_packs": 20,
    "lane_summaries": 12,
    "band_summaries": 30,
    "invariant_results": 25,
}
_FAILS_EVERY = 10


def _filler(table: Table, count: int) -> pa.Table:
    """Rows of the right types. Each case has its own prompt, answer and hash."""
    chance = random.Random(count)

    def column(field: pa.Field) -> list[object]:
        if field.name in ("prompt", "surface", "trace_hash"):
            return [chance.randbytes(32 if field.name == "trace_hash" else 4).hex() for _ in range(count)]
        if field.type == pa.string():
            return [f"{field.name} {row % 20}" for row in range(count)]
        return [1 if field.type == pa.int64() else None] * count

    return pa.table([column(field) for field in table.schema], schema=table.schema)


def _write_year(store: TableStore, days: int) -> None:
    """Straight to files, since adding ten million rows one by one would be most of the time."""
    sizes = [*_ROWS.items(), ("blocks", 1), ("releases", 1), *(("case_results", count) for count in _CASES.values())]
    fillers = {(name, count): _filler(TABLES[name], count) for name, count in sizes}
    for day in range(days):
        for hour, scope in ((12, "full"), (23, "nightly")):
            at, stamp = datetime(2025, 1, 1, hour) + timedelta(day), Stamp(f"{scope}-{day}", digest(day))
            fails = scope == "full" and day % _FAILS_EVERY == 0
            counts = _ROWS | {"case_results": _CASES[scope]}
            counts |= {"blocks": 1} if fails else {"releases": 1} if scope == "full" else {}
            same = {"run_id": stamp.run_id, "candidate": stamp.candidate, "recorded_at": at, "at": at, "scope": scope}
            same |= {"number": day, "ratified": True, "status": "passed", "report_sha256": sha256(b"%d" % day)}
            same |= {"passed": True, "failed": False}
            for name, count in counts.items():
                rows = fillers[name, count]
                columns = [
                    pa.repeat(pa.scalar(same[field.name], field.type), count) if field.name in same else rows[index]
                    for index, field in enumerate(rows.schema)
                ]
                if fails and name in ("runs", "case_results"):
                    flags = [False] if name == "runs" else [row < 5 for row in range(count)]
                    columns[rows.schema.get_field_index("passed" if name == "runs" else "failed")] = pa.array(flags)
                with parquet.writer(store.root / name / file_name(stamp), rows.schema) as writer:
                    writer.write_table(pa.table(columns, schema=rows.schema))


def _time_queries(workspace: Workspace, repeats: int) -> dict[str, list[tuple[object, ...]]]:
    files = list(TableStore(workspace).root.glob("*/*.parquet"))
    print(f"{len(files):,} files, {sum(path.stat().st_size for path in files) / 1e6:.0f} MB", flush=True)
    answers = {}
    for name in sorted(path.stem for path in (workspace.warehouse / "queries").glob("*.sql")):
        seconds = []
        for _ in range(repeats):
            started = time.perf_counter()
            _, rows = query(workspace, saved_query(workspace, name))
            seconds.append(time.perf_counter() - started)
        answers[name] = sorted(rows, key=repr)
        print(f"  {name:<16} {statistics.median(seconds):6.2f} s  {len(rows):,} rows", flush=True)
    return answers


def main() -> None:
    parser = argparse.ArgumentParser(description="Time the saved queries on a synthetic year of runs.")
    parser.add_argument("--days", type=int, default=365)
    with tempfile.TemporaryDirectory() as folder:
        workspace = init_workspace(Path(folder), bare=True)
        store = TableStore(workspace)
        store.seed()
        _write_year(store, parser.parse_args().days)
        before = _time_queries(workspace, repeats=1)
        started = time.perf_counter()
        compact(workspace)
        print(f"compacted in {time.perf_counter() - started:.0f} s")
        if _time_queries(workspace, repeats=5) != before:
            raise SystemExit("Compaction changed an answer.")
        print(f"{query(workspace, 'select count(*) from case_results')[1][0][0]:,} case rows; the answers are the same")


if __name__ == "__main__":
    main()
