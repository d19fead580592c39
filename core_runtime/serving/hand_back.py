"""Carries replicas' journals, feedback and proposals through the store to each workspace, and adds each line once.

A key is the time of the upload, a digest of the content, and its kind. An upload that is made again has a new time and
the same digest, by which a workspace knows it.
"""

import json
import re
import time
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Literal

from filelock import FileLock

from core_runtime.assistant.conversation.review_queue import QueuedProposal, ReviewQueue
from core_runtime.errors import StoreError
from core_runtime.packs.canonical import pretty, sha256
from core_runtime.release_format.release import HEAD_FILE, read_stored
from core_runtime.releases.sharing.cache import store_of
from core_runtime.serving.feedback import feedback_path
from core_runtime.serving.journal import LineFile, journal_lock, journal_path
from core_runtime.store.objects import ObjectStore
from core_runtime.workspace.atomic import sync_folder, write_file
from core_runtime.workspace.paths import Workspace
from core_runtime.workspace.validation import Model

_FOLDER = "traffic"
_KEY = re.compile(rf"{_FOLDER}/\d{{8}}T\d{{12}}-([0-9a-f]{{32}})\.(journal|feedback|proposal)")
_CLOCK_SKEW = timedelta(days=1)


class _Collected(Model):
    """Every key up to `through` has been collected, and so have those `since`. `unfinished` may be, in part."""

    format_version: Literal[1] = 1
    through: str = ""
    since: tuple[str, ...] = ()
    unfinished: bool = False


def _key_at(moment: datetime) -> str:
    return f"{_FOLDER}/{moment:%Y%m%dT%H%M%S%f}"


def _line_files(workspace: Workspace) -> dict[str, Path]:
    return {"journal": journal_path(workspace), "feedback": feedback_path(workspace)}


def waiting_files(replica: Workspace) -> list[Path]:
    """What a replica has set aside and not yet uploaded, the oldest first."""
    return sorted((replica.state / "outbox").glob("[!.]*"))


def hand_back(replica: Workspace, store: ObjectStore) -> None:
    """Upload what a replica has recorded, and delete it there. What cannot be uploaded waits for the next call."""
    outbox = replica.state / "outbox"
    outbox.mkdir(mode=0o700, parents=True, exist_ok=True)
    with FileLock(outbox / ".lock"):
        _upload(replica, store)
        for kind, path in _line_files(replica).items():
            with journal_lock(path).acquire(poll_interval=0.001):
                if path.exists() and path.stat().st_size:
                    path.replace(outbox / f"{time.time_ns()}.{kind}")
        with (queue := ReviewQueue(replica)).locked():
            for path in queue.files():
                path.replace(outbox / f"{time.time_ns()}-{path.stem}.proposal")
        sync_folder(outbox)
        _upload(replica, store)


def _upload(replica: Workspace, store: ObjectStore) -> None:
    # A share that is not mounted is an empty folder, and what went there would be hidden by the next mount.
    if (paths := waiting_files(replica)) and not store.get(HEAD_FILE):
        raise StoreError(f"{store.url} has no {HEAD_FILE}, so traffic is kept back. Check its mount or its URL.")
    for path in paths:
        content = path.read_bytes()
        if not store.swap(f"{_key_at(datetime.now(UTC))}-{sha256(content)[:32]}{path.suffix}", content, None):
            raise StoreError(f"{store.url} turned down an upload, so traffic is kept back until the next try.")
        path.unlink()


def collect(workspace: Workspace) -> list[str]:
    """Add what replicas have handed back to the workspace's own files. Returns a warning for whatever it could not."""
    try:
        if not (store := store_of(workspace)):
            return []
        workspace.state.mkdir(exist_ok=True)
        with FileLock(workspace.state / "collected.lock"):
            return _collect(workspace, store)
    except (StoreError, OSError) as error:
        return [f"The latest traffic of the replicas is missing here. {error}"]


def _collect(workspace: Workspace, store: ObjectStore) -> list[str]:
    path, faults = workspace.state / "collected.json", []
    state = read_stored(_Collected, path)[0] if path.exists() else _Collected()
    done = set(state.since)
    digests = {key.partition("-")[2] for key in done}
    due = [found for key in store.keys(_FOLDER, state.through) if key not in done and (found := _KEY.fullmatch(key))]
    if not due:
        return []
    # After a kill, some of these lines may be here already. Only then is it worth reading the files to find out.
    held = {kind: _digests(file) if state.unfinished else set[str]() for kind, file in _line_files(workspace).items()}
    write_file(path, pretty(state.model_copy(update={"unfinished": True}).model_dump()))
    for found in due:
        key, digest, kind = found[0], found[1], found[2]
        if f"{digest}.{kind}" not in digests and (stored := store.get(key)):
            if sha256(stored.content)[:32] != digest:
                faults.append(f"{store.url}/{key}: was edited, and is left out. Restore or delete it.")
                continue
            if kind == "proposal":
                faults += _merge(workspace, stored.content, f"{store.url}/{key}")
            elif lines := [line for line in stored.content.splitlines() if sha256(line) not in held[kind]]:
                LineFile(_line_files(workspace)[kind]).write(b"\n".join(lines) + b"\n")
        digests.add(f"{digest}.{kind}")
        done.add(key)
    through = max(state.through, _key_at(datetime.now(UTC) - _CLOCK_SKEW))
    state = _Collected(through=through, since=tuple(sorted(one for one in done if one > through)))
    write_file(path, pretty(state.model_dump()))
    return faults


def _digests(path: Path) -> set[str]:
    if not path.exists():
        return set()
    with path.open("rb") as file:
        return {sha256(line.rstrip(b"\n")) for line in file}


def _merge(workspace: Workspace, content: bytes, place: str) -> Iterable[str]:
    try:
        made = QueuedProposal.model_validate(json.loads(content))
    except ValueError:
        return [f"{place}: is no proposal that this version of CORE can read, and is left out."]
    ReviewQueue(workspace).merge(made)
    return []


def prune_store(workspace: Workspace, days: float) -> None:
    """Delete from the store the traffic that was uploaded over `days` ago, since it can hold prompts."""
    if store := store_of(workspace):
        cutoff = _key_at(datetime.now(UTC) - timedelta(days=days))
        for key in [key for key in store.keys(_FOLDER) if key < cutoff and _KEY.fullmatch(key)]:
            store.delete(key)
