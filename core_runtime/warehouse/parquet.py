"""Reads and writes one Parquet file of the warehouse, with its format version, checksums and owning runs."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from core_runtime.errors import InputError, IntegrityError, NewerFormatError

FORMAT_VERSION = 1
MERGED = "merged-"
FILES = "[!.]*.parquet"
"""A table's files, for Python and for DuckDB. It leaves out the `._NAME` that macOS may write beside each."""
_VERSION_KEY, _OWNERS_KEY = b"core.format_version", b"core.owners"


def writer(path: Path, schema: pa.Schema, owners: Iterable[str] = ()) -> pq.ParquetWriter:
    """Open a writer. `owners` are the `<candidate>-<run>` prefixes of a merged file, which go in its footer."""
    metadata = {_VERSION_KEY: str(FORMAT_VERSION), _OWNERS_KEY: " ".join(sorted(owners))}
    return pq.ParquetWriter(path, schema.with_metadata(metadata), compression="zstd", write_page_checksum=True)


@contextmanager
def opened(path: Path) -> Iterator[pq.ParquetFile]:
    """Open a file, raising `NewerFormatError` if it is too new. A read error in the block names the file as damaged."""
    try:
        with pq.ParquetFile(path, page_checksum_verification=True) as file:
            version = int((file.metadata.metadata or {}).get(_VERSION_KEY, 1))
            if version > FORMAT_VERSION:
                raise NewerFormatError(str(path), version)
            yield file
    except PermissionError as error:
        raise InputError(f"{path}: cannot be read. Check its permissions.") from error
    except (pa.ArrowException, OSError, ValueError) as error:
        raise IntegrityError(
            f"{path}: this Parquet file is damaged ({str(error).strip()}). "
            "Restore it from a copy, or delete it and run `core run`."
        ) from error


def files_in(folder: Path) -> list[Path]:
    """A table's files. Unlike a glob, it raises if the folder cannot be listed."""
    try:
        return sorted(path for path in folder.iterdir() if path.match(FILES))
    except FileNotFoundError:
        return []


def row_groups(path: Path) -> Iterator[pa.Table]:
    with opened(path) as file:
        for group in range(file.num_row_groups):
            yield file.read_row_group(group, use_threads=False)


def verify(*paths: Path) -> None:
    """Read every page against its checksum, and name the first file that is damaged."""
    for path in paths:
        for _ in row_groups(path):
            pass


def owners(path: Path) -> list[str]:
    """The `<candidate>-<run>` prefixes of the runs whose rows a file holds: from its name or, if merged, its footer."""
    if not path.name.startswith(MERGED):
        return [path.name.rpartition("-")[0]]
    with opened(path) as file:
        listed: bytes = (file.metadata.metadata or {}).get(_OWNERS_KEY, b"")
        if not listed:
            raise ValueError("its footer lists no runs")
        return listed.decode().split()
