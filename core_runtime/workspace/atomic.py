"""Atomic writes: after a crash, a file or folder has its old content or its new content, never a mix."""

import os
import shutil
import uuid
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from core_runtime.workspace.file_manager_files import is_file_manager_file

_SCRATCH = ".tmp-"
_DISPLACED = ".old-"


def scratch_beside(path: Path) -> Path:
    """An unused temporary path in the same folder. It is hidden, so readers ignore it."""
    return path.with_name(f"{_SCRATCH}{uuid.uuid4().hex}")


def scratches(folder: Path) -> list[Path]:
    """The temporary paths in `folder` that belong to writes in progress or interrupted."""
    return list(folder.glob(_SCRATCH + "*"))


@contextmanager
def naming(path: Path) -> Iterator[None]:
    """Set `path` as the filename of any `OSError` in the block, so that the message names the user's file."""
    try:
        yield
    except OSError as error:
        error.filename = str(path)
        raise


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path; the file written there replaces `path` if the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = scratch_beside(path)
    try:
        with naming(path):
            yield scratch
            sync_file(scratch)
            scratch.replace(path)
            sync_folder(path.parent)
    finally:
        scratch.unlink(missing_ok=True)


def write_file(path: Path, content: bytes) -> bool:
    """Make `path` hold `content`. Returns whether anything changed."""
    if path.is_file() and _same(path.read_bytes(), content):
        return False
    with replacing(path) as scratch:
        scratch.write_bytes(content)
    return True


def write_folder(path: Path, files: Mapping[str, bytes], *, durable: bool = True) -> bool:
    """Make the folder hold exactly `files`. Returns whether anything changed.

    A folder cannot be replaced in one step. A kill between the two renames leaves the old one displaced, and
    `recover` puts it back. One that is not `durable` does not wait for the disk, so a power cut may damage it.
    """
    recover(path.parent)
    if path.is_dir() and _holds(path, files):
        return False
    scratch = scratch_beside(path)
    displaced = path.with_name(_DISPLACED + path.name)
    try:
        scratch.mkdir(parents=True)
        # Nothing reads the scratch folder, so its files need not be replaced one by one.
        for name, content in files.items():
            with naming(path / name):
                (scratch / name).parent.mkdir(parents=True, exist_ok=True)
                (scratch / name).write_bytes(content)
        for name in files if durable else ():
            with naming(path / name):
                sync_file(scratch / name)
        for folder in {folder for name in files for folder in Path(name).parents if durable}:
            sync_folder(scratch / folder)
        if path.exists():
            path.replace(displaced)
        scratch.replace(path)
        sync_folder(path.parent)
    finally:
        recover(path.parent)
    return True


def recover(folder: Path) -> None:
    """Finish or undo the writes that were cut short in `folder`. The caller holds the workspace lock."""
    for displaced in folder.glob(_DISPLACED + "*"):
        home = displaced.with_name(displaced.name.removeprefix(_DISPLACED))
        if home.exists():
            remove(displaced)
        else:
            displaced.replace(home)
    for scratch in scratches(folder):
        remove(scratch)


def remove(path: Path) -> None:
    """Delete a file or a folder, if it is there."""
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def _same(stored: bytes, content: bytes) -> bool:
    return stored == content or stored.replace(b"\r\n", b"\n") == content


def _holds(folder: Path, files: Mapping[str, bytes]) -> bool:
    stored = {path.relative_to(folder).as_posix(): path for path in folder.rglob("*") if path.is_file()}
    stored = {name: path for name, path in stored.items() if name in files or not is_file_manager_file(path)}
    return stored.keys() == files.keys() and all(_same(stored[name].read_bytes(), files[name]) for name in files)


def sync_file(path: Path) -> None:
    with path.open("rb+") as written:
        os.fsync(written.fileno())


def sync_folder(folder: Path) -> None:
    if os.name == "posix":
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
