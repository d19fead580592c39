"""Binds the socket and runs the app until it is told to stop."""

import errno
import logging
import signal
import socket
import sys
import time
from collections.abc import Callable
from types import FrameType
from typing import Any

import uvicorn
from fastapi import FastAPI

from core_runtime.errors import InputError
from core_runtime.serving.service import Service
from core_runtime.serving.turns_table import load_turns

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
    """After SIGTERM it fails `/ready` and serves on for a while, so that a load balancer can turn away from it."""

    def __init__(self, app: FastAPI, drain_seconds: float) -> None:
        options: dict[str, Any] = {"log_config": None, "access_log": False, "server_header": False, "ws": "none"}
        super().__init__(uvicorn.Config(app, timeout_graceful_shutdown=_GRACE_SECONDS, **options))
        self._state, self._drain_seconds = app.state, drain_seconds

    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        if sig != signal.SIGTERM:
            super().handle_exit(sig, frame)
        elif self._state.stops_at is None:
            self._state.stops_at = time.monotonic() + self._drain_seconds
        else:
            self.should_exit = True

    async def on_tick(self, counter: int) -> bool:
        stops_at = self._state.stops_at
        return await super().on_tick(counter) or (stops_at is not None and time.monotonic() >= stops_at)

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        await self._state.decisions.close()
        await super().shutdown(sockets)


def log_to_standard_error() -> None:
    logging.basicConfig(format="%(asctime)s %(message)s", datefmt="%H:%M:%S")
    for name in ("core_runtime.serving", __package__):
        logging.getLogger(name).setLevel(logging.INFO)


def serve(
    app: FastAPI, service: Service, host: str, port: int, *, drain_seconds: float, say: Callable[[str], None]
) -> None:
    """Serve until stopped. `say` is called with the URL once the socket listens."""
    sys.setswitchinterval(_SWITCH_SECONDS)
    with _listen(host, port) as listener, service.linked():
        now = service.follower.held()
        _log.info("Serving release %s (%s). Stop with Ctrl-C.", now.number, now.release.candidate[:12])
        kept = "with their text" if service.include_content else "without their text; --include-content keeps it"
        _log.info("Turns go to %s, %s.", "the store" if service.is_replica else service.journal.path, kept)
        if not service.include_content:
            fate = (
                "are declined, for they are text" if service.is_replica else "go to the review queue, with their text"
            )
            _log.info("Corrections %s.", fate)
        if now.fault:
            _log.warning(now.fault)
        say(f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}")
        try:
            _Server(app, drain_seconds).run([listener])
        finally:
            # For clients that open the warehouse directly.
            for fault in () if service.is_replica else load_turns(service.workspace):
                _log.warning(fault)
