"""Merges small Parquet files into a new generation, which one rename makes current."""

import uuid
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import reduce
from operator import and_
from pathlib import Path

import pyarrow as pa

from core_runtime.errors import IntegrityError
from core_runtime.warehouse import parquet
from core_runtime.warehouse.catalog import ensure_catalog
from core_runtime.warehouse.generations import Generations
from core_runtime.warehouse.store import SEED
from core_runtime.workspace.atomic import naming, remove, sync_file, sync_folder
from core_runtime.workspace.paths import Workspace

# A file of at least this size is never rewritten, so the amount that a compaction writes does not grow with the
# history.
FULL_BYTES = 8 * 2**20
_GROUP_ROWS = 50_000


@dataclass(frozen=True, slots=True)
class Compaction:
    """`damaged` has a message for each file that could not be read. Such a file is kept as it is."""

    generation: int
    files_before: int
    files_after: int
    damaged: tuple[str, ...]


def compact(workspace: Workspace) -> Compaction:
    """Check every file, and merge the small ones. The caller holds the workspace lock."""
    ensure_catalog(workspace)
    generations = Generations(workspace)
    old, staged = generations.current(), generations.home / ".next"
    remove(staged)
    before = sorted(old.glob(f"*/{parquet.FILES}"))
    damaged = {path: fault for path in before if (fault := _damage(path))}
    groups = list(_groups([path for path in before if path not in damaged and not path.name.startswith(SEED)]))
    if groups:
        try:
            for group in groups:
                _merge(group, staged / group[0].parent.name / f"{parquet.MERGED}{uuid.uuid4().hex}.parquet")
            _commit(generations, staged, merged={path for group in groups for path in group})
        finally:
            remove(staged)
        ensure_catalog(workspace)
    _prune_generations(generations)
    new = generations.current()
    faults = tuple(fault.replace(str(path), str(new / path.relative_to(old))) for path, fault in damaged.items())
    return Compaction(int(new.name), len(before), len(list(new.glob(f"*/{parquet.FILES}"))), faults)


def _damage(path: Path) -> str | None:
    try:
        parquet.owners(path)
        parquet.verify(path)
    except IntegrityError as error:
        return str(error)
    return None


def _groups(paths: Sequence[Path]) -> Iterator[list[Path]]:
    """Group each table's small files, oldest first, into sets of about `FULL_BYTES`. A set of one file is skipped."""
    for folder in sorted({path.parent for path in paths}):
        found = sorted((path.stat().st_mtime_ns, path.stat().st_size, path) for path in paths if path.parent == folder)
        groups: list[list[Path]] = []
        room = 0
        for _, size, path in found:
            if size < FULL_BYTES:
                if room <= 0:
                    groups.append([])
                    room = FULL_BYTES
                groups[-1].append(path)
                room -= size
        yield from (group for group in groups if len(group) > 1)


def _merge(sources: Sequence[Path], target: Path) -> None:
    """Write the rows of `sources`, with every column that any of them has."""
    schemas, expected = [], 0
    for path in sources:
        with parquet.opened(path) as file:
            schemas.append(file.schema_arrow)
            expected += file.metadata.num_rows
    schema = pa.unify_schemas(schemas)
    owners = {owner for path in sources for owner in parquet.owners(path)}
    target.parent.mkdir(parents=True, exist_ok=True)
    with naming(target):
        # Give the merged file only the permissions that all its sources share, since some hold private prompts.
        target.touch(mode=reduce(and_, (path.stat().st_mode for path in sources), 0o666) | 0o600)
        with parquet.writer(target, schema, owners) as writer:
            for parts in _row_group_batches(sources):
                writer.write_table(pa.concat_tables([schema.empty_table(), *parts], promote_options="default"))
        sync_file(target)
    if (written := sum(group.num_rows for group in parquet.row_groups(target))) != expected:
        raise IntegrityError(f"{target}: holds {written} rows of {expected}, so nothing was compacted. Check the disk.")


def _row_group_batches(sources: Sequence[Path]) -> Iterator[list[pa.Table]]:
    parts, rows = [], 0
    for path in sources:
        for part in parquet.row_groups(path):
            parts.append(part)
            rows += part.num_rows
            if rows >= _GROUP_ROWS:
                yield parts
                parts, rows = [], 0
    if parts:
        yield parts


def _commit(generations: Generations, staged: Path, merged: set[Path]) -> None:
    """Hard-link every unmerged file into `staged`, including any written meanwhile, and make `staged` current."""
    with generations.held() as old:
        for path in sorted(set(old.glob(f"*/{parquet.FILES}")) - merged):
            link = staged / path.relative_to(old)
            link.parent.mkdir(exist_ok=True)
            link.hardlink_to(path)
        for folder in (*staged.iterdir(), staged):
            sync_folder(folder)
        staged.replace(generations.home / str(int(old.name) + 1))
        sync_folder(generations.home)


def _prune_generations(generations: Generations) -> None:
    """Delete all but the current generation and the one before it, which open readers may still use.

    Each is renamed first, so that no reader sees a half-deleted generation.
    """
    retired = generations.home / ".retired"
    remove(retired)
    for folder in generations.kept()[:-2]:
        folder.replace(retired)
        remove(retired)
