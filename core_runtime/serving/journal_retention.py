"""Deletes old conversations from the journal and from the `turns` table, since both can hold prompts."""

import logging
import os
import shutil
import stat
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import BinaryIO

import pyarrow as pa

from core_runtime.errors import InputError, IntegrityError
from core_runtime.serving.journal import PRIVATE, JournalReader, journal_lock, journal_path
from core_runtime.serving.turns_table import turns_lock
from core_runtime.warehouse import parquet
from core_runtime.warehouse.generations import Generations
from core_runtime.warehouse.tables import TURNS
from core_runtime.workspace.atomic import naming, sync_file, sync_folder
from core_runtime.workspace.paths import Workspace

_log = logging.getLogger(__name__)


def prune_journal(workspace: Workspace, days: float) -> int:
    """Delete each conversation whose last turn is over `days` old. Returns how many turns left the journal.

    Their rows leave the `turns` table too, as do old rows whose journal was moved away. A line or a Parquet file that
    cannot be read is kept, and logged. Each file is replaced in one step, and the next call finishes a killed one.
    The caller holds the workspace lock, which keeps compaction out. Servers may go on running.
    """
    if not days > 0:
        raise InputError(f"The journal cannot be kept for {days} days. Set `journal_days` under [retention] above 0.")
    cutoff = datetime.now(UTC) - timedelta(days=days)
    with turns_lock(workspace):
        # The journal goes first, because the table would be filled from it again.
        dropped, kept = _prune_lines(journal_path(workspace), cutoff)
        _prune_table(Generations(workspace), cutoff, kept)
    return dropped


def _prune_lines(path: Path, cutoff: datetime) -> tuple[int, set[str]]:
    """Returns the number of lines dropped, and the conversations that stay.

    Servers wait only while the lines that they have added meanwhile are copied.
    """
    target = path.resolve()
    scratch = target.with_name(f".{target.name}.pruning")
    scratch.unlink(missing_ok=True)
    while path.exists():
        with naming(path), path.open("rb") as source:
            with journal_lock(path).acquire(poll_interval=0.001):
                size = os.fstat(source.fileno()).st_size
            reader = JournalReader(path)
            old, kept = _old_conversations(reader, _first_lines(source, size), cutoff)
            dropped = {number for numbers in old.values() for number in numbers}
            if not dropped or _replace_journal(path, source, size, scratch, dropped, set(old)):
                for fault in (*reader.torn, *reader.damaged):
                    _log.warning("Retention keeps a line that it cannot date (numbered as before pruning). %s", fault)
                return len(dropped), kept
    return 0, set()


def _old_conversations(
    reader: JournalReader, lines: Iterator[bytes], cutoff: datetime
) -> tuple[dict[str, list[int]], set[str]]:
    """The line numbers of each conversation that has no turn since `cutoff`, and the other conversations."""
    numbers, recent = defaultdict[str, list[int]](list), set[str]()
    for number, event in reader.events_in(lines):
        numbers[event.conversation].append(number)
        if event.at >= cutoff:
            recent.add(event.conversation)
    return {key: found for key, found in numbers.items() if key not in recent}, recent


def _replace_journal(path: Path, source: BinaryIO, size: int, scratch: Path, dropped: set[int], old: set[str]) -> bool:
    """False, with nothing changed, if an `old` conversation has gone on or the journal was moved or cut meanwhile."""
    with _private(scratch), scratch.open("wb") as copy:
        copy.writelines(line for number, line in enumerate(_first_lines(source, size), 1) if number not in dropped)
        copy.flush()
        os.fsync(copy.fileno())
        with journal_lock(path).acquire(poll_interval=0.001):
            opened = os.fstat(source.fileno())
            if not path.exists() or not os.path.samestat(opened, path.stat()) or opened.st_size < size:
                return False
            if any(event.conversation in old for _, event in JournalReader(path).events_in(source)):
                return False
            source.seek(size)
            shutil.copyfileobj(source, copy)
            copy.flush()
            _put_in_place(scratch, path.resolve())
    return True


def _first_lines(file: BinaryIO, size: int) -> Iterator[bytes]:
    file.seek(0)
    while line := file.readline(size - file.tell()):
        yield line


def _prune_table(generations: Generations, cutoff: datetime, kept: set[str]) -> None:
    """The generation before the current one holds the same rows, so it is pruned too."""
    scratch = generations.home / ".pruning"
    scratch.unlink(missing_ok=True)
    held, recent = dict[Path, set[str]](), set(kept)
    for path in (path for folder in generations.kept() for path in parquet.files_in(folder / TURNS.name)):
        try:
            parquet.verify(path)
            with parquet.opened(path) as file:
                columns = file.read(["conversation", "recorded_at"], use_threads=False).to_pydict()
        except IntegrityError as error:
            _log.warning("Retention keeps a file that it cannot read. %s", error)
            continue
        held[path] = set(columns["conversation"])
        turns = zip(columns["conversation"], columns["recorded_at"], strict=True)
        recent.update(key for key, at in turns if at.replace(tzinfo=UTC) >= cutoff)
    for path, conversations in held.items():
        if old := conversations - recent:
            _rewrite_without(path, old, scratch)


def _rewrite_without(path: Path, conversations: set[str], scratch: Path) -> None:
    """The file stays even with no rows, for a query that has listed it already. Compaction merges it away."""
    with parquet.opened(path) as file:
        schema = file.schema_arrow
    with naming(path), _private(scratch):
        with parquet.writer(scratch, schema, parquet.owners(path)) as writer:
            for group in parquet.row_groups(path):
                stays = [key not in conversations for key in group["conversation"].to_pylist()]
                if any(stays):
                    writer.write_table(group.filter(pa.array(stays)))
        _put_in_place(scratch, path)


@contextmanager
def _private(scratch: Path) -> Iterator[None]:
    """A scratch file that only its owner can read. Its name is fixed, so the next call finds what a kill leaves."""
    scratch.touch(mode=PRIVATE, exist_ok=False)
    try:
        yield
    finally:
        scratch.unlink(missing_ok=True)


def _put_in_place(scratch: Path, path: Path) -> None:
    """The file keeps its mode and its owner, who may be a server's account and not this one."""
    sync_file(scratch)
    before, made = path.stat(), scratch.stat()
    if (before.st_uid, before.st_gid) != (made.st_uid, made.st_gid):
        os.chown(scratch, before.st_uid, before.st_gid)
    scratch.chmod(stat.S_IMODE(before.st_mode))
    scratch.replace(path)
    sync_folder(path.parent)
