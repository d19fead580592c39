"""The Parquet files of the warehouse: each is written once and whole. Only retention replaces one."""

import uuid
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from fnmatch import filter as matching
from pathlib import Path

import pyarrow as pa

from core_runtime.packs.canonical import digest, sha256
from core_runtime.warehouse import parquet
from core_runtime.warehouse.generations import Generations
from core_runtime.warehouse.tables import TABLES, Table, TableRow, now
from core_runtime.workspace.paths import Workspace
from core_runtime.workspace.settings import BUILTIN

BATCH_ROWS = 10_000
SEED = "empty-"
_STAMPED = ("run_id", "candidate", "recorded_at", "target")


@dataclass(frozen=True, slots=True)
class Stamp:
    """The run and the candidate that rows belong to. Both are written into each row and into the file's name."""

    run_id: str
    candidate: str | None
    target: str = BUILTIN


class TableStore:
    """Reads and appends to the current generation of a workspace's tables.

    A file's name starts with `<candidate>-<run>`, so a run's rows are found without opening other files. A merged file
    lists the prefixes of its sources in its footer instead.
    """

    def __init__(self, workspace: Workspace) -> None:
        self.generations = Generations(workspace)

    @property
    def root(self) -> Path:
        return self.generations.current()

    def folder(self, table: Table) -> Path:
        return self.root / table.name

    def seed(self) -> None:
        """Give each table a file of no rows in its present schema: DuckDB cannot make a view of no files."""
        for table in TABLES.values():
            name = f"{SEED}{_short(str(table.schema))}.parquet"
            if not (self.folder(table) / name).exists():
                with self.generations.publishing(table.name, name) as scratch:
                    parquet.writer(scratch, table.schema).close()

    def append(self, table: Table, stamp: Stamp, rows: Iterable[TableRow]) -> None:
        if rows := list(rows):
            with self.appending_batches(table, stamp) as add:
                for at in range(0, len(rows), BATCH_ROWS):
                    add(_as_batch(table, rows[at : at + BATCH_ROWS]), {})

    @contextmanager
    def appending_batches(self, table: Table, stamp: Stamp) -> Iterator[Callable[[pa.RecordBatch, TableRow], None]]:
        """Yield a function that takes an Arrow batch and constants. Any other column is null.

        The rows appear together, and only if the block succeeds.
        """
        shared = {"run_id": stamp.run_id, "candidate": stamp.candidate, "recorded_at": now(), "target": stamp.target}
        names, waiting = set(table.schema.names), list[pa.RecordBatch]()
        with (
            self.generations.publishing(table.name, file_name(stamp)) as scratch,
            parquet.writer(scratch, table.schema) as writer,
        ):

            def flush() -> None:
                if waiting:
                    writer.write_table(pa.Table.from_batches(waiting))
                    waiting.clear()

            def add(batch: pa.RecordBatch, constants: TableRow) -> None:
                given = dict(zip(batch.schema.names, batch.columns, strict=True))
                given |= {
                    name: pa.repeat(pa.scalar(value, table.schema.field(name).type), len(batch))
                    for name, value in (shared | constants).items()
                    if name in names
                }
                columns = [given.get(field.name) or pa.nulls(len(batch), field.type) for field in table.schema]
                waiting.append(pa.record_batch(columns, schema=table.schema))
                if sum(map(len, waiting)) >= BATCH_ROWS:
                    flush()

            yield add
            flush()

    def files(self, table: Table, *, candidate: str | None = None, run_id: str | None = None) -> list[Path]:
        """The files that may hold rows of a candidate and a run. None for either matches any."""
        owner = f"{candidate[:16] if candidate else '[!.]*'}-{_short(run_id) if run_id else '*'}"
        folder = self.folder(table)
        merged = [path for path in folder.glob(f"{parquet.MERGED}*.parquet") if matching(parquet.owners(path), owner)]
        return sorted(merged) + sorted(folder.glob(f"{owner}-*.parquet"))

    def rows(
        self,
        table: Table,
        *,
        candidate: str | None = None,
        run_id: str | None = None,
        columns: Sequence[str] = (),
        target: str | None = BUILTIN,
    ) -> Iterator[TableRow]:
        """The rows of a candidate, a run and a target, streamed. None matches any. `columns` limits what each holds."""
        keys = ("run_id", "candidate", *["target"] * (has_target := table.has_target))
        kept = list(dict.fromkeys((*keys, *columns))) if columns else table.schema.names
        wanted = {name: value for name, value in (("candidate", candidate), ("run_id", run_id)) if value is not None}
        for path in self.files(table, candidate=candidate, run_id=run_id):
            for row in _rows(path, wanted, kept):
                if has_target:
                    row["target"] = row["target"] or BUILTIN
                if target is None or row.get("target", target) == target:
                    yield row

    def latest(self, table: Table, *, candidate: str | None = None) -> TableRow | None:
        """The run and the candidate of the row that was written last."""
        rows = self.rows(table, candidate=candidate, columns=("recorded_at",))
        return max(rows, key=lambda row: row["recorded_at"], default=None)

    def measure(self, table: Table, run_id: str) -> tuple[int, str]:
        """How many rows a run wrote, and a digest of their files."""
        count = sum(1 for _ in self.rows(table, run_id=run_id, columns=("run_id",)))
        return count, digest(sorted(sha256(path.read_bytes()) for path in self.files(table, run_id=run_id)))


def file_name(stamp: Stamp) -> str:
    """An unused name for a file of these rows."""
    return f"{(stamp.candidate or 'none')[:16]}-{_short(stamp.run_id)}-{uuid.uuid4().hex[:12]}.parquet"


def _short(text: str) -> str:
    return sha256(text.encode())[:12]


def _as_batch(table: Table, rows: list[TableRow]) -> pa.RecordBatch:
    own = pa.schema([field for field in table.schema if field.name not in _STAMPED and field.name in rows[0]])
    return pa.RecordBatch.from_pydict({name: [row[name] for row in rows] for name in own.names}, schema=own)


def _rows(path: Path, wanted: dict[str, str], columns: Sequence[str]) -> Iterator[TableRow]:
    """Yield the rows whose values match `wanted`. A column that the file predates is null, as it is in SQL."""
    with parquet.opened(path) as file:
        absent = dict.fromkeys(name for name in columns if name not in file.schema_arrow.names)
        stored = [name for name in columns if name not in absent]
        for group in range(file.num_row_groups):
            keys = file.read_row_group(group, list(wanted), use_threads=False).to_pydict()
            if all(value in keys[name] for name, value in wanted.items()):
                for batch in file.read_row_group(group, stored, use_threads=False).to_batches(BATCH_ROWS):
                    yield from (row | absent for row in batch.to_pylist() if wanted.items() <= row.items())
