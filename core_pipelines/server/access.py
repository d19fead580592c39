"""Who may reach the server, and which routes each role may call."""

import hmac
import ipaddress
import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from fastapi.security.utils import get_authorization_scheme_param

from core_runtime.errors import InputError
from core_runtime.serving.tokens import Principal, TokenFile

TOKEN_VARIABLE = "CORE_SERVE_TOKEN"
_HOST = re.compile(r"(?:\[([0-9a-f:.]+)\]|([a-z0-9._-]+))(?::\d{1,5})?")
# A route that is not listed needs the role `review`, so a new one is closed to askers until it is added here.
_FOR_ASKERS = re.compile(
    r"/(chat/(turn|compare)|feedback|search|browse|documents|examples|check|health|release|me|metrics|v1/.*)"
)


@dataclass(slots=True)
class Access:
    """The shared `token`, if any, the Host names allowed besides `localhost`, and the `named` tokens."""

    token: str | None = field(default=None, repr=False)
    hosts: frozenset[str] = frozenset()
    named: TokenFile | None = None
    _has_had_names: bool = False

    def needs_token(self) -> bool:
        """Once true, it stays so: a server must not fall open because its file of tokens was lost."""
        self._has_had_names = self._has_had_names or bool(self.named and self.named.listed())
        return self.token is not None or self._has_had_names

    def answers_to(self, host: str) -> bool:
        if not (found := _HOST.fullmatch(host)):
            return False
        name = found[1] or found[2]
        try:
            # DNS rebinding needs a host name, so any IP address is safe once a token is required.
            return ipaddress.ip_address(name).is_loopback or self.needs_token()
        except ValueError:
            return name == "localhost" or name in self.hosts

    def principal(self, authorization: str) -> Principal | None:
        """None if the token is missing or wrong."""
        if not self.needs_token():
            return Principal("review")
        scheme, given = get_authorization_scheme_param(authorization)
        if scheme.lower() != "bearer":
            return None
        if self.token is not None and hmac.compare_digest(given.encode(), self.token.encode()):
            return Principal("review")
        return self.named.holder_of(given) if self.named else None


def may_call(principal: Principal, path: str) -> bool:
    return principal.role == "review" or bool(_FOR_ASKERS.fullmatch(path))


def access_for(host: str, allowed_hosts: Sequence[str], named: TokenFile | None = None) -> Access:
    """Raises if anyone beyond this machine could reach a server that has no token."""
    token = os.environ.get(TOKEN_VARIABLE) or None
    if token and not re.fullmatch(r"[!-~]+", token):
        raise InputError(f"{TOKEN_VARIABLE} cannot be sent in a header. Use ASCII characters and no spaces.")
    access = Access(token, frozenset(name.lower() for name in (host, *allowed_hosts)), named)
    if not access.needs_token() and (allowed_hosts or not _is_loopback(host)):
        flag = f"--allow-host {allowed_hosts[0]}" if allowed_hosts else f"--host {host}"
        raise InputError(
            f"{flag} lets other machines reach the server, which needs a bearer token. Set {TOKEN_VARIABLE} to a long "
            "random secret, or add a named token with `core token add NAME --role ask`."
        )
    for name in allowed_hosts:
        if not re.fullmatch(r"[A-Za-z0-9._-]+", name):
            raise InputError(f"--allow-host {name}: not a host name. Give the name alone, with no scheme or port.")
    return access


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"
