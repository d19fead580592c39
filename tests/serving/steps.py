"""What an operator does around a server."""

import json
import subprocess
import sys
from contextlib import contextmanager

from typer.testing import CliRunner

from core_pipelines.cli import app
from core_runtime.serving.journal import journal_path
from tests.faults.scenario import import_edition, lifecycle

WEIR = "What is a weir?"
CORRECTION = "No, a weir is a fish trap."
MARK = "(speculative, not yet reviewed)"


def promote_edition(workspace, edition):
    import_edition(workspace, edition)
    lifecycle(workspace)


def rows(workspace):
    return [json.loads(line) for line in journal_path(workspace).read_bytes().splitlines()]


def rewrite(workspace, edited):
    journal_path(workspace).write_text("".join(json.dumps(row) + "\n" for row in edited))


def core(workspace, *arguments, code=0):
    """Run a command in this process. A `CoreError` is raised, not printed."""
    result = CliRunner().invoke(app, ["-C", str(workspace.root), *arguments], catch_exceptions=False)
    assert result.exit_code == code, result.output
    return result


def document(workspace, *arguments, code=0):
    return json.loads(core(workspace, *arguments, "--json", code=code).stdout)


def command(workspace, *arguments):
    return [sys.executable, "-m", "core_pipelines.cli", "-C", str(workspace.root), *arguments]


@contextmanager
def running(workspace, *flags):
    """Yield a real server's process and URL."""
    with subprocess.Popen(command(workspace, "serve", "--port", "0", *flags), stdout=subprocess.PIPE, text=True) as one:
        try:
            url = one.stdout.readline().strip()
            assert url.startswith("http://127.0.0.1:")
            yield one, url
        finally:
            one.terminate()
