"""Binds the socket and runs the app until it is told to stop."""

import errno
import ipaddress
import logging
import os
import re
import socket
from collections.abc import Callable, Sequence

import uvicorn

from core_pipelines.server.app import create_app
from core_pipelines.server.guard import TOKEN_VARIABLE, Access
from core_runtime.errors import InputError
from core_runtime.serving.service import Service
from core_runtime.serving.turns_table import load_turns
from core_runtime.workspace.paths import Workspace

_log = logging.getLogger(__name__)
_GRACE_SECONDS = 10


def access_for(host: str, allowed_hosts: Sequence[str]) -> Access:
    """Raises if anyone beyond this machine could reach a server that has no token."""
    token = os.environ.get(TOKEN_VARIABLE) or None
    if token and not re.fullmatch(r"[!-~]+", token):
        raise InputError(f"{TOKEN_VARIABLE} cannot be sent in a header. Use ASCII characters and no spaces.")
    if token is None and (allowed_hosts or not _is_loopback(host)):
        flag = f"--allow-host {allowed_hosts[0]}" if allowed_hosts else f"--host {host}"
        raise InputError(
            f"{flag} lets other machines reach the server, which needs a bearer token. "
            f"Set {TOKEN_VARIABLE} to a long random secret, such as the output of `openssl rand -hex 32`."
        )
    for name in allowed_hosts:
        if not re.fullmatch(r"[A-Za-z0-9._-]+", name):
            raise InputError(f"--allow-host {name}: not a host name. Give the name alone, with no scheme or port.")
    return Access(token, frozenset(name.lower() for name in (host, *allowed_hosts)))


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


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
    config = uvicorn.Config(
        create_app(service, access),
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
