"""A server's tie to the store: it follows the head in the background and, as a replica, hands its traffic back."""

import json
import logging
import os
import threading
import time
import uuid
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from core_runtime.errors import CoreError, InputError, NoLiveReleaseError
from core_runtime.packs.canonical import digest
from core_runtime.release_format.release import read_head
from core_runtime.releases.ledger import read_ledger
from core_runtime.releases.sharing.cache import cache_locked, pull, store_of
from core_runtime.serving.hand_back import collect, hand_back
from core_runtime.workspace import atomic
from core_runtime.workspace.paths import MARKER, Workspace
from core_runtime.workspace.settings import check_store_url
from core_runtime.workspace.text_files import read_text

_log = logging.getLogger(__name__)
POLL_SECONDS, TRAFFIC_SECONDS = 1.0, 5.0
_HEADING = "# Written by `core serve --from`. This folder is a server's cache, and no workspace to edit.\n"
_RELEASES_KEPT = 3
_held_until_exit: list[object] = []


def replica_folder(url: str, keys: Iterable[str], folder: Path | None) -> Workspace:
    """A replica's own folder, laid out as a workspace that has only releases, and whose pins are `keys`.

    It outlives the process, so that a replica starts during an outage, and still knows an old head for what it is.
    """
    try:
        url, keys = check_store_url(url), sorted(set(keys))
    except ValueError as error:
        raise InputError(f"--from: {error}") from None
    home = Path(os.environ.get("XDG_STATE_HOME") or Path.home() / ".local" / "state")
    folder = folder or home / "core" / digest([url, os.environ.get("AWS_ENDPOINT_URL"), keys])[:16]
    if (folder / MARKER).exists() and not read_text(folder / MARKER).startswith(_HEADING):
        raise InputError(f"--state {folder} is a workspace. Give the server an empty folder of its own.")
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    settings = f"{_HEADING}[store]\nurl = {json.dumps(url, ensure_ascii=False)}\n[trust]\nkeys = {json.dumps(keys)}\n"
    # A running server reads these settings again and again, so they change only while there is none.
    (servers := folder / ".core" / "servers").mkdir(parents=True, exist_ok=True)
    with FileLock(servers.with_suffix(".lock")):
        if _count_running(servers) and read_text(folder / MARKER) != settings:
            raise InputError(f"--state {folder} is in use by a server with another --from or --key. Choose another.")
        atomic.write_file(folder / MARKER, settings.encode())
        _held_until_exit.append(FileLock(servers / f"{uuid.uuid4().hex}.lock").acquire())
    return Workspace.at(folder)


def _count_running(servers: Path) -> int:
    """Each server holds a lock in this folder. Those of servers that have ended are deleted."""
    for path in list(servers.iterdir()):
        with suppress(Timeout), FileLock(path, blocking=False):
            path.unlink(missing_ok=True)
    return len(list(servers.iterdir()))


class StoreLink:
    """`faults` says what last went wrong with the store. None of it stops the release in hand from being served.

    The constructor raises if the store gives no release and the cache has none.
    """

    def __init__(self, workspace: Workspace, *, is_replica: bool) -> None:
        self.workspace, self.is_replica = workspace, is_replica
        self.last_contact = 0.0
        self._faults: dict[str, str] = {}
        self._stopping = threading.Event()
        try:
            self._follow()
        except CoreError as error:
            if read_head(workspace) is None:
                raise
            self._note("head", str(error))
        if is_replica and read_head(workspace) is None:
            raise NoLiveReleaseError(f"{workspace.store_url()} holds no release. Run `core run` or `core push` first.")

    @property
    def faults(self) -> list[str]:
        return list(self._faults.values())

    @contextmanager
    def running(self, on_pulled: Callable[[], object]) -> Iterator[None]:
        """`on_pulled` is called after each look at the head, so that a new release is opened ahead of any request."""

        def follow() -> None:
            self._follow()
            on_pulled()

        for name, work, seconds in (("head", follow, POLL_SECONDS), ("traffic", self._carry, TRAFFIC_SECONDS)):
            threading.Thread(target=self._repeat, args=(name, work, seconds), daemon=True).start()
        try:
            yield
        finally:
            self._stopping.set()
            if self.is_replica and not self._attempt("traffic", self._carry):
                folder = self.workspace.root
                _log.warning("Some traffic waits in %s. A server on that folder will hand it back.", folder)

    def _repeat(self, name: str, work: Callable[[], None], seconds: float) -> None:
        while not self._stopping.wait(seconds):
            self._attempt(name, work)

    def _attempt(self, name: str, work: Callable[[], None]) -> bool:
        try:
            work()
        except Exception as error:  # noqa: BLE001 - it is reported as a fault, and the thread must live to try again
            self._note(name, str(error) if isinstance(error, CoreError) else repr(error))
            return False
        if self._faults.pop(name, None):
            _log.info("The store's %s is in order again.", name)
        return True

    def _note(self, name: str, fault: str) -> None:
        if name not in self._faults:
            _log.warning(fault)
        self._faults[name] = fault

    def _follow(self) -> None:
        before = read_head(self.workspace) if self.is_replica else None
        pull(self.workspace, checks_cache=not self.last_contact)
        self.last_contact = time.time()
        if self.is_replica and read_head(self.workspace) != before:
            self._drop_old_releases()

    def _drop_old_releases(self) -> None:
        with cache_locked(self.workspace):
            kept = {entry.candidate for entry in read_ledger(self.workspace)[-_RELEASES_KEPT:]}
            for folder in self.workspace.releases.iterdir():
                if folder.is_dir() and folder.name not in kept:
                    atomic.remove(folder.replace(atomic.scratch_beside(folder)))

    def _carry(self) -> None:
        if not self.is_replica:
            if faults := collect(self.workspace):
                raise CoreError(faults[0])
        elif store := store_of(self.workspace):
            hand_back(self.workspace, store)
