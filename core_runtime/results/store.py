"""The Parquet files of the warehouse: each is written once, whole, and never changed."""

import time
import uuid
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from core_runtime.atomic import replacing
from core_runtime.errors import IntegrityError
from core_runtime.packs.canonical import digest, sha256
from core_runtime.packs.workspace import Workspace
from core_runtime.results.tables import TABLES, Row, Table, now

BATCH_ROWS = 10_000
_GENERATION_FILE = "CURRENT"
_FIRST_GENERATION = "1"
_ABANDONED_AFTER_SECONDS = 24 * 3600


@dataclass(frozen=True, slots=True)
class Stamp:
    """Whose rows these are."""

    run_id: str
    candidate: str | None


class Store:
    """The current generation of a workspace's tables.

    A file's name starts with its candidate and its run, so that evidence is found without opening the rest.
    """

    def __init__(self, workspace: Workspace) -> None:
        tables = workspace.warehouse / "tables"
        pointer = tables / _GENERATION_FILE
        self.root = tables / (pointer.read_text("utf-8").strip() if pointer.exists() else _FIRST_GENERATION)

    def folder(self, table: Table) -> Path:
        return self.root / table.name

    def seed(self) -> None:
        """Give each table a file of no rows in its present schema: DuckDB cannot make a view of no files."""
        for table in TABLES.values():
            path = self.folder(table) / f"empty-{_short(str(table.schema))}.parquet"
            if not path.exists():
                with replacing(path) as scratch:
                    pq.write_table(table.schema.empty_table(), scratch)

    def sweep(self) -> None:
        """Remove what killed writers left. Not every writer holds the lock, so only old files go."""
        for scratch in self.root.glob("*/.tmp-*"):
            if scratch.stat().st_mtime < time.time() - _ABANDONED_AFTER_SECONDS:
                scratch.unlink()

    def append(self, table: Table, stamp: Stamp, rows: Iterable[Row]) -> None:
        if rows := list(rows):
            with self.appending(table, stamp) as add:
                for row in rows:
                    add(row)

    @contextmanager
    def appending(self, table: Table, stamp: Stamp) -> Iterator[Callable[[Row], None]]:
        """Yield a function that takes a row. The rows appear together, and only if the block succeeds."""
        name = f"{(stamp.candidate or 'none')[:16]}-{_short(stamp.run_id)}-{uuid.uuid4().hex[:12]}.parquet"
        shared = {"run_id": stamp.run_id, "candidate": stamp.candidate, "recorded_at": now()}
        batch: list[Row] = []
        with (
            replacing(self.folder(table) / name) as scratch,
            pq.ParquetWriter(scratch, table.schema, compression="zstd", write_page_checksum=True) as writer,
        ):

            def flush() -> None:
                if batch:
                    writer.write_batch(_as_batch(table, shared, batch))
                    batch.clear()

            def add(row: Row) -> None:
                batch.append(row)
                if len(batch) == BATCH_ROWS:
                    flush()

            yield add
            flush()

    def files(self, table: Table, *, candidate: str | None = None, run_id: str | None = None) -> list[Path]:
        """The files that may hold rows of a candidate and a run; either may be left open."""
        pattern = f"{candidate[:16] if candidate else '*'}-{_short(run_id) if run_id else '*'}-*.parquet"
        return sorted(self.folder(table).glob(pattern))

    def rows(
        self, table: Table, *, candidate: str | None = None, run_id: str | None = None, columns: Sequence[str] = ()
    ) -> Iterator[Row]:
        """The rows of a candidate and a run, streamed. `columns` limits what each holds."""
        kept = list(dict.fromkeys(("run_id", "candidate", *columns))) if columns else None
        for path in self.files(table, candidate=candidate, run_id=run_id):
            for batch in _batches(path):
                for row in (batch.select(kept) if kept else batch).to_pylist():
                    if candidate in (None, row["candidate"]) and run_id in (None, row["run_id"]):
                        yield row

    def measure(self, table: Table, run_id: str) -> tuple[int, str]:
        """How many rows a run wrote, and a digest of their files."""
        files = self.files(table, run_id=run_id)
        count = sum(batch.num_rows for path in files for batch in _batches(path))
        return count, digest(sorted(sha256(path.read_bytes()) for path in files))

    def verify(self, tables: Iterable[Table]) -> None:
        """Read every file of these tables, and name the first that is damaged."""
        for table in tables:
            for path in sorted(self.folder(table).glob("*.parquet")):
                for _ in _batches(path):
                    pass


def _short(text: str) -> str:
    return sha256(text.encode())[:12]


def _as_batch(table: Table, shared: Row, rows: list[Row]) -> pa.RecordBatch:
    columns = {
        name: [shared[name]] * len(rows) if name in shared else [row[name] for row in rows]
        for name in table.schema.names
    }
    return pa.RecordBatch.from_pydict(columns, schema=table.schema)


def _batches(path: Path) -> Iterator[pa.RecordBatch]:
    try:
        with pq.ParquetFile(path, page_checksum_verification=True) as file:
            yield from file.iter_batches(BATCH_ROWS, use_threads=False)
    except (pa.ArrowException, OSError) as error:
        raise IntegrityError(
            f"{path}: this Parquet file is damaged ({str(error).strip()}). "
            "Restore it from a copy, or delete it and run `core run`."
        ) from error
