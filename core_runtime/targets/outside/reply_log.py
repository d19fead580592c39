"""The replies of a run that has not finished or had errors, kept so that the next run need not pay for them again."""

import json
import os
import time
from collections.abc import Collection
from pathlib import Path

from core_runtime.targets.target import Answer
from core_runtime.workspace.atomic import remove, write_file

KEPT_SECONDS = 24 * 3600
_SAID = ("text", "contexts", "refused", "refusal_reason", "verdict")
_KEPT_FIELDS = (*_SAID, "prompt_tokens", "completion_tokens", "latency_ms")


class ReplyLog:
    """Each line is a key, a time and a reply. The caller holds the target's lock."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._lines: dict[str, bytes] = {}
        self.replies: dict[str, Answer] = {}
        for line in path.read_bytes().splitlines() if path.exists() else ():
            try:
                key, at, fields = json.loads(line)
                reply = Answer(**fields | {"contexts": tuple(fields["contexts"])})
            except (ValueError, TypeError, KeyError):
                continue  # A kill tore this line, so its call is made again.
            if time.time() - at < KEPT_SECONDS:
                self._lines[key], self.replies[key] = line, reply

    def add(self, key: str, reply: Answer) -> None:
        fields = {name: getattr(reply, name) for name in _KEPT_FIELDS}
        self._lines[key], self.replies[key] = json.dumps([key, time.time(), fields]).encode(), reply
        with os.fdopen(os.open(self._path, os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600), "ab") as file:
            file.write(b"\n" + self._lines[key])

    def forget(self, keys: Collection[str]) -> None:
        for key in keys:
            self._lines.pop(key, None)
            self.replies.pop(key, None)
        if self._lines:
            write_file(self._path, b"\n".join(self._lines.values()))
        else:
            remove(self._path)
