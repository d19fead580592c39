"""Another Python process on the same library, which stays warm from one call to the next.

It is started afresh and never forked, so its parent may have threads. It ends when its parent does.
"""

import importlib
import os
import pickle
import subprocess
import sys
import traceback
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

T = TypeVar("T")
_SHOWN = 500


class ChildError(Exception):
    """The child died, or the function that it called raised. The message is the end of its traceback."""


class ChildProcess:
    """Starts at once, and imports `module` while it waits for a call. It takes one call at a time."""

    def __init__(self, module: str, variables: Mapping[str, str] | None = None) -> None:
        path = os.pathsep.join(filter(None, (str(Path(__file__).parents[2]), os.environ.get("PYTHONPATH"))))
        self._process: Any = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__, module],
            env={**os.environ, **(variables or {}), "PYTHONPATH": path},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            # Ctrl-C is for the parent to act on.
            start_new_session=True,
        )

    @property
    def is_alive(self) -> bool:
        return self._process.poll() is None

    def send(self, function: Callable[..., T], *arguments: object) -> Callable[[], T]:
        """Start a call. Returns a function that waits for its result, or raises `ChildError`."""
        # Waiting for the result reports a child that has died.
        with suppress(OSError):
            self._process.stdin.write(pickle.dumps((function, arguments)))
            self._process.stdin.flush()
        return self._receive

    def kill(self) -> None:
        """Any thread may call this, to end a wait in another."""
        self._process.kill()

    def close(self) -> None:
        with suppress(OSError), self._process:
            self.kill()
        self._process.wait()

    def _receive(self) -> Any:
        try:
            result, failure = pickle.load(self._process.stdout)
        except (EOFError, pickle.UnpicklingError) as error:
            # A child that cannot start closes its results before it has said why.
            said = self._process.stderr.read().decode(errors="replace")
            self.kill()
            raise ChildError(said[-_SHOWN:] or f"it ended with the code {self._process.wait()}") from error
        if failure:
            raise ChildError(failure[-_SHOWN:])
        return result


def _serve(module: str) -> None:
    with os.fdopen(os.dup(1), "wb") as results, Path(os.devnull).open("wb") as nowhere:
        os.dup2(nowhere.fileno(), 1)
        importlib.import_module(module)
        # Nothing reads standard error while this process lives, so the pipe could fill.
        os.dup2(nowhere.fileno(), 2)
        while True:
            try:
                function, arguments = pickle.load(sys.stdin.buffer)
            except EOFError:
                return
            try:
                reply = pickle.dumps((function(*arguments), None))
            except Exception:  # noqa: BLE001 - the parent decides what a crash means
                reply = pickle.dumps((None, traceback.format_exc()))
            results.write(reply)
            results.flush()


if __name__ == "__main__":
    _serve(sys.argv[1])
