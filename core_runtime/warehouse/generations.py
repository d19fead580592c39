"""`warehouse/tables/<number>/`: each generation holds every row once, and the highest number is current."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock

from core_runtime.workspace.atomic import naming, scratch_beside, scratches, sync_file, sync_folder
from core_runtime.workspace.paths import Workspace

_ABANDONED_AFTER_SECONDS = 24 * 3600


class Generations:
    def __init__(self, workspace: Workspace) -> None:
        self.home = workspace.warehouse / "tables"

    def kept(self) -> list[Path]:
        """The generation folders, oldest first. The last is current, and may not exist before the first write."""
        found = [path for path in self.home.glob("*") if path.name.isdecimal()]
        return sorted(found, key=lambda path: int(path.name)) or [self.home / "1"]

    def current(self) -> Path:
        return self.kept()[-1]

    def is_writable(self) -> bool:
        """Whether this account may add files to the warehouse."""
        warehouse, current = self.home.parent, self.current()
        needed = (warehouse.parent, warehouse, self.home, self.home / ".lock", current, *current.glob("*/"))
        return all(os.access(path, os.W_OK) for path in needed if path.exists())

    @contextmanager
    def held(self) -> Iterator[Path]:
        """Lock the generations and yield the current one. No other writer can replace it or add to it meanwhile."""
        self.home.mkdir(parents=True, exist_ok=True)
        with FileLock(self.home / ".lock"):
            yield self.current()

    @contextmanager
    def publishing(self, table: str, name: str) -> Iterator[Path]:
        """Yield a scratch path. If the block succeeds, the file joins whichever generation is current by then."""
        self.home.mkdir(parents=True, exist_ok=True)
        scratch = scratch_beside(self.home / name)
        try:
            with naming(self.current() / table / name):
                yield scratch
                sync_file(scratch)
                with self.held() as current:
                    path = current / table / name
                    path.parent.mkdir(parents=True, exist_ok=True)
                    scratch.replace(path)
                    sync_folder(path.parent)
                    # A client that opened the catalog before the last compaction still reads the generation before.
                    for earlier in self.kept()[-2:-1]:
                        if (earlier / table).is_dir() and not (earlier / table / name).exists():
                            (earlier / table / name).hardlink_to(path)
        finally:
            scratch.unlink(missing_ok=True)

    def sweep(self) -> None:
        """Delete killed writers' scratch files. Only old ones go, since not every writer holds the workspace lock."""
        for scratch in (*scratches(self.home), *scratches(self.home.parent)):
            with suppress(FileNotFoundError):  # Its writer has just finished.
                if scratch.stat().st_mtime < time.time() - _ABANDONED_AFTER_SECONDS:
                    scratch.unlink()
