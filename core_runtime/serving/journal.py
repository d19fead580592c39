"""The journal: one `TurnEvent` a line, appended and never edited. Only retention deletes lines."""

import json
import os
import re
import threading
from collections.abc import Container, Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path

from filelock import FileLock
from pydantic_core import from_json

from core_runtime.errors import InputError
from core_runtime.serving.turn_event import TurnEvent
from core_runtime.workspace.atomic import naming, sync_folder
from core_runtime.workspace.paths import Workspace
from core_runtime.workspace.validation import validate_at

PRIVATE = 0o600
KEEP_PROMPTS = "To keep prompts, use `core serve --include-content`, or set include_content = true under [serve]."
_OPENING = '{"format_version":'
_TURN_ID = re.compile(re.escape(_OPENING) + r'1,"turn_id":"([0-9a-f]{32})"')
_NOT_JSON = "is not one JSON object in UTF-8. Restore or remove the line."


def journal_path(workspace: Workspace) -> Path:
    return workspace.state / "journal.jsonl"


def journal_lock(path: Path) -> FileLock:
    """Held while a line is appended, and while the file is replaced."""
    return FileLock(path.with_name(f"{path.name}.lock"), mode=PRIVATE)


class LineFile:
    """Any number of threads and processes may append. The file is opened each time, so it can be moved away."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._threads = threading.Lock()
        self._processes = journal_lock(path)
        self.write(b"")

    def write(self, line: bytes) -> None:
        """Returns once the line is on disk."""
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with naming(self.path), ExitStack() as opened:
            with self._threads, self._processes.acquire(poll_interval=0.001):
                # Opened under the lock, or the line could go to a file that retention has just replaced.
                file = opened.enter_context(open(self.path, "a+b", opener=_privately))
                if size := file.seek(0, os.SEEK_END):
                    file.seek(-1, os.SEEK_END)
                    # A killed writer may have left half a line, which must not swallow this one.
                    line = line if file.read(1) == b"\n" else b"\n" + line
                file.write(line)
                file.flush()
            os.fsync(file.fileno())
            if not size:
                sync_folder(self.path.parent)


class Journal(LineFile):
    def append(self, *events: TurnEvent) -> None:
        for event in events:
            event.require_evidence()
        self.write(
            "".join(json.dumps(one.model_dump(mode="json"), separators=(",", ":")) + "\n" for one in events).encode()
        )


def _privately(path: str, flags: int) -> int:
    descriptor = os.open(path, flags, PRIVATE)
    os.fchmod(descriptor, PRIVATE)
    return descriptor


@dataclass(slots=True)
class JournalReader:
    """Reads a journal, and collects a message for each line that it skips.

    `torn` is for lines whose write was interrupted, and `damaged` for lines that are invalid in any other way.
    """

    path: Path
    torn: list[str] = field(default_factory=list)
    damaged: list[str] = field(default_factory=list)

    def events(self, known: Container[str] = ()) -> Iterator[tuple[int, TurnEvent]]:
        """Yield each event with its line number, skipping those whose turn id is in `known`."""
        with self.path.open("rb") as file:
            yield from self.events_in(file, known)

    def events_in(
        self, lines: Iterable[bytes], known: Container[str] = (), first: int = 1
    ) -> Iterator[tuple[int, TurnEvent]]:
        """The same, for lines that the caller has read, from line number `first`."""
        for number, written in enumerate(lines, start=first):
            place = f"{self.path}:{number}"
            try:
                line = written.decode("utf-8-sig").strip()
            except UnicodeDecodeError:
                self.damaged.append(f"{place}: {_NOT_JSON}")
                continue
            if not line or ((found := _TURN_ID.match(line)) and found[1] in known):
                continue
            event = self._event(line, place)
            if event and event.turn_id not in known:
                yield number, event

    def _event(self, line: str, place: str) -> TurnEvent | None:
        try:
            return validate_at(TurnEvent, from_json(line), lambda _: place)
        except InputError as error:
            self.damaged.append(f"{str(error).splitlines()[0]} It is no journalled turn: restore or remove the line.")
        except ValueError as error:
            if str(error).startswith("EOF") and _OPENING.startswith(line[: len(_OPENING)]):
                self.torn.append(f"{place}: was cut short, as by a kill, and is skipped. That turn was never served.")
            else:
                self.damaged.append(f"{place}: {_NOT_JSON}")
        return None


def open_journal(workspace: Workspace, named: Path | None) -> JournalReader:
    """The journal that a user names, or else the workspace's."""
    path = named or journal_path(workspace)
    if not path.is_file():
        fix = "Name a journal file." if named else "Run `core serve --include-content` and ask something first."
        raise InputError(f"{path}: there is no journal here. {fix}")
    return JournalReader(path)
