"""Binds the socket and runs the app until it is told to stop."""

import errno
import logging
import socket
import sys
from collections.abc import Callable

import uvicorn

from core_pipelines.server.access import Access
from core_pipelines.server.app import create_app
from core_runtime.errors import InputError
from core_runtime.serving.service import Service
from core_runtime.serving.turns_table import load_turns
from core_runtime.workspace.paths import Workspace

_log = logging.getLogger(__name__)
_GRACE_SECONDS = 10
# A cheap request waits this long for the interpreter at each of its steps, while a costly one is at work.
_SWITCH_SECONDS = 0.0002


def _listen(host: str, port: int) -> socket.socket:
    address = "127.0.0.1" if host.lower() == "localhost" else host
    try:
        listener = socket.create_server((address, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise InputError(f"Port {port} of {host} is in use. Choose another with --port N, or --port 0.") from None
        raise InputError(f"Cannot listen on {host}, port {port}: {error.strerror}. Check --host and --port.") from None
    # Connections inherit this. Without it, each response on a kept connection waits for a delayed acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


class _Server(uvicorn.Server):
    """A uvicorn server that updates the `turns` table on shutdown, for clients that open the warehouse directly."""

    def __init__(self, config: uvicorn.Config, workspace: Workspace) -> None:
        super().__init__(config)
        self._workspace = workspace

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        await self.config.app.state.decisions.close()  # type: ignore[union-attr]
        await super().shutdown(sockets)
        for fault in load_turns(self._workspace):
            _log.warning(fault)


def serve(
    workspace: Workspace, host: str, port: int, access: Access, *, include_content: bool, say: Callable[[str], None]
) -> None:
    """Serve until stopped. `say` is called with the URL once the socket listens. Logs go to standard error."""
    logging.basicConfig(format="%(asctime)s %(message)s", datefmt="%H:%M:%S")
    for name in ("core_runtime.serving", __package__):
        logging.getLogger(name).setLevel(logging.INFO)
    service = Service(workspace, include_content=include_content)
    sys.setswitchinterval(_SWITCH_SECONDS)
    config = uvicorn.Config(
        create_app(service, access, workspace.requests_per_minute()),
        log_config=None,
        access_log=False,
        server_header=False,
        ws="none",
        timeout_graceful_shutdown=_GRACE_SECONDS,
    )
    with _listen(host, port) as listener:
        now = service.follower.current()
        _log.info("Serving release %s (%s). Stop with Ctrl-C.", now.number, now.release.candidate[:12])
        text = "with their text" if include_content else "without their text; --include-content keeps it, for replay"
        _log.info("Turns go to %s, %s.", service.journal.path, text)
        if now.fault:
            _log.warning(now.fault)
        say(f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}")
        _Server(config, workspace).run([listener])
