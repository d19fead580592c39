"""Copies the journal's new turns into the warehouse's `turns` table."""

import os
from collections.abc import Iterator
from datetime import UTC
from itertools import chain, islice
from pathlib import Path

import pyarrow as pa
from filelock import FileLock

from core_runtime.packs.families import AXES
from core_runtime.serving.journal import PRIVATE, JournalReader, journal_path
from core_runtime.serving.turn_event import RESPONSE_CODES, TurnEvent
from core_runtime.warehouse import parquet
from core_runtime.warehouse.store import BATCH_ROWS, Stamp, TableStore, file_name
from core_runtime.warehouse.tables import TURNS, TableRow
from core_runtime.workspace.paths import Workspace

_CODES = {"run_id", "turn_id", "route", "conversation", "turn_index", "library", *RESPONSE_CODES}


def turns_lock(workspace: Workspace) -> FileLock:
    """Held by whoever adds rows to the table or deletes them."""
    return FileLock(workspace.state / "turns.lock")


def catch_up(workspace: Workspace) -> tuple[pa.Table | None, list[str]]:
    """Store the journal's new turns or, in a workspace that cannot be written, return them for a query to add.

    It also returns a warning for all that it could not read.
    """
    reader, store = JournalReader(journal_path(workspace)), TableStore(workspace)
    try:
        reader.path.open("rb").close()
    except FileNotFoundError:
        return None, []
    except PermissionError:
        return None, [
            f"{reader.path}: this account cannot read the journal, so `turns` lacks any turn served since the table "
            "was last brought up to date. Run `core sql` as the account that runs the server."
        ]
    locking = (path for path in (workspace.state, Path(turns_lock(workspace).lock_file)) if path.exists())
    if store.generations.is_writable() and all(os.access(path, os.W_OK) for path in locking):
        return None, load_turns(workspace)
    rows, batches = (_row(event) for _, event in reader.events(_turn_ids(store.root))), []
    while batch := list(islice(rows, BATCH_ROWS)):
        batches.append(pa.RecordBatch.from_pylist(batch, schema=TURNS.schema))
    return pa.Table.from_batches(batches, TURNS.schema), [*reader.torn, *reader.damaged]


def load_turns(workspace: Workspace) -> list[str]:
    """Add a row for each journalled turn that has none yet. Returns a warning for each unreadable line.

    The ids already loaded are read from the table itself, so no row is duplicated after a crash, or after the journal
    is moved or truncated.
    """
    reader, store = JournalReader(journal_path(workspace)), TableStore(workspace)
    if not reader.path.exists():
        return []
    with turns_lock(workspace):
        with store.generations.held() as generation:
            known = _turn_ids(generation)
        rows = (_row(event) for _, event in reader.events(known))
        if first := list(islice(rows, 1)):
            _publish(store, chain(first, rows))
    return [*reader.torn, *reader.damaged]


def _turn_ids(generation: Path) -> set[str]:
    known: set[str] = set()
    for path in parquet.files_in(generation / TURNS.name):
        with parquet.opened(path) as file:
            known.update(file.read(["turn_id"], use_threads=False)["turn_id"].to_pylist())
    return known


def _publish(store: TableStore, rows: Iterator[TableRow]) -> None:
    with store.generations.publishing(TURNS.name, file_name(Stamp("journal", None))) as scratch:
        scratch.touch()
        shared = scratch.stat().st_mode
        scratch.chmod(PRIVATE)
        redacted = True
        with parquet.writer(scratch, TURNS.schema) as writer:
            while batch := list(islice(rows, BATCH_ROWS)):
                redacted = redacted and all(row["redacted"] for row in batch)
                writer.write_batch(pa.RecordBatch.from_pylist(batch, schema=TURNS.schema))
        # A file that holds prompts stays as private as the journal.
        if redacted:
            scratch.chmod(shared)


def _row(event: TurnEvent) -> TableRow:
    return {
        **event.model_dump(include=_CODES),
        **event.mounted.model_dump(include={*AXES, "knowledge_pack_ids"}),
        **(event.content.model_dump() if event.content else {}),
        "candidate": event.release,
        "recorded_at": event.at.astimezone(UTC).replace(tzinfo=None),
        "boundaries_crossed": [one.boundary_id for one in event.verdicts.safety if not one.upheld],
        "commitments_fired": event.verdicts.ethics.fired,
        "band": event.verdicts.identity.band,
        "pipeline_status": event.pipeline_status,
        "redacted": event.content is None,
    }
