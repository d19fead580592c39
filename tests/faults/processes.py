"""Real child processes, and faults that strike them at a chosen write. The product has no hook for any of this."""

import io
import os
import resource
import signal
import sys
import traceback
from contextlib import redirect_stderr, redirect_stdout
from itertools import count
from pathlib import Path

from core_pipelines.cli import main

KILLED = -signal.SIGKILL


class Child:
    """A fork that does `work`. It has this process's imports and capped lanes, so it starts at once."""

    def __init__(self, work):
        reading, writing = os.pipe()
        self.pid = os.fork()
        if self.pid == 0:
            code, said = 70, io.StringIO()
            try:
                with redirect_stdout(said), redirect_stderr(said):
                    work()
                code = 0
            except SystemExit as leaving:
                code = leaving.code or 0
            finally:
                os.write(writing, (said.getvalue() + (traceback.format_exc() if code == 70 else "")).encode())
                os._exit(code)
        os.close(writing)
        self._output = os.fdopen(reading)

    def wait(self):
        """The exit code and the output."""
        with self._output:
            said = self._output.read()
        return os.waitstatus_to_exitcode(os.waitpid(self.pid, 0)[1]), said


def core(workspace, *arguments):
    """The `core` command, as the work of a child."""

    def work():
        sys.argv = ["core", "-C", str(workspace.root), *map(str, arguments)]
        sys.stdout.reconfigure = sys.stderr.reconfigure = lambda **_: None
        main()

    return work


def die():
    os.kill(os.getpid(), signal.SIGKILL)


def fill_disk():
    """From now on the kernel refuses every byte that this process writes to a file."""
    resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))


def striking(fault, step, work):
    """`work`, with `fault` just before its write step of that number."""

    def struck():
        steps = count()
        sys.addaudithook(lambda event, given: _is_step(event, given) and next(steps) == step and fault())
        work()

    return struck


def _is_step(event, given):
    """Whether a call is about to change which files there are, to write one in place, or to write to S3."""
    if event == "http.client.send":
        return isinstance(given[1], bytes) and given[1].startswith(b"PUT ")
    if event == "os.remove":
        return given[1] != -1 or os.path.lexists(given[0])
    if event == "open" and not isinstance(given[0], int):
        name = Path(os.fsdecode(given[0])).name
        return bool(given[2] & os.O_TRUNC) and not name.startswith(".tmp-") and not name.endswith(".lock")
    return event in ("os.rename", "os.link", "os.rmdir")
