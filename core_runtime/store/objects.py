"""The store as CORE uses it: named objects, and writes that hold only if nobody else wrote first."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple, Protocol
from urllib.parse import urlsplit
from urllib.request import url2pathname
from uuid import uuid4

from filelock import FileLock

from core_runtime.errors import StoreError
from core_runtime.packs.canonical import sha256
from core_runtime.workspace.atomic import replacing

PROBE, PROBE_TEXT = "probe", b"CORE writes this to test conditional writes.\n"
_LOCK_SECONDS = 60


class StoredObject(NamedTuple):
    content: bytes
    version: str


class ObjectStore(Protocol):
    """Each call raises `StoreError` if the store cannot be reached, or turns it down."""

    url: str

    def get(self, key: str) -> StoredObject | None: ...

    def swap(self, key: str, content: bytes, version: str | None) -> bool:
        """Write only if the object is at `version` or, with None, is not there. Returns whether it was written."""
        ...

    def keys(self, folder: str, after: str = "") -> Iterator[str]:
        """The keys in a folder that sort after a key, in order."""
        ...

    def delete(self, key: str) -> None: ...


def open_store(url: str) -> ObjectStore:
    """`url` has passed `check_store_url`."""
    if (parts := urlsplit(url)).scheme == "file":
        return FolderStore(url, Path(url2pathname(parts.path)))
    from core_runtime.store.s3 import s3_store

    return s3_store(url)


def require_conditional_writes(store: ObjectStore) -> None:
    """A store that ignored the conditions would let two racing promotions both win."""
    store.swap(PROBE, PROBE_TEXT, None)
    for condition, version in (("If-None-Match", None), ("If-Match", f'"{"0" * 32}"')):
        if store.swap(PROBE, f"The write {uuid4()} should have been refused.\n".encode(), version):
            raise StoreError(
                f"{store.url} ignores conditional writes ({condition}), so a promotion could be lost, and nothing "
                "was promoted. Upgrade the server, or use another store."
            )


class FolderStore:
    """A shared folder, whose file system must support locks."""

    def __init__(self, url: str, root: Path) -> None:
        self.url, self._root = url, root

    def get(self, key: str) -> StoredObject | None:
        with self._explained(), suppress(FileNotFoundError):
            content = (self._root / key).read_bytes()
            return StoredObject(content, sha256(content))
        return None

    def swap(self, key: str, content: bytes, version: str | None) -> bool:
        with self._explained(), FileLock(self._root / ".lock", timeout=_LOCK_SECONDS):
            if ((found := self.get(key)) and found.version) != version:
                return False
            with replacing(self._root / key) as scratch:
                # Traffic can hold prompts, so only the owner and the group may read it.
                scratch.touch(mode=0o660 if key.startswith("traffic/") else 0o666)
                scratch.write_bytes(content)
        return True

    def keys(self, folder: str, after: str = "") -> Iterator[str]:
        names = []
        with self._explained(), suppress(FileNotFoundError):
            names = [path.name for path in (self._root / folder).iterdir() if not path.name.startswith(".")]
        return (key for name in sorted(names) if (key := f"{folder}/{name}") > after)

    def delete(self, key: str) -> None:
        with self._explained():
            (self._root / key).unlink(missing_ok=True)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            # A share that is not mounted must not pass for an empty store.
            if not self._root.is_dir():
                cause = "there is no such folder. Mount it, or make it"
                raise StoreError(f"The store {self.url} cannot be reached: {cause}.")
            yield
        except OSError as error:
            fix = "Check its mount, permissions and free space"
            raise StoreError(f"The store {self.url} cannot be used: {error}. {fix}.") from error
