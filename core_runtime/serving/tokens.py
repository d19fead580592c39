"""Named tokens with roles. Only a token's digest is stored, and a change holds from the next request."""

import re
import secrets
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal

from filelock import FileLock
from pydantic import AwareDatetime

from core_runtime.errors import InputError, IntegrityError, nearest
from core_runtime.packs.canonical import pretty, sha256
from core_runtime.release_format.release import Digest
from core_runtime.workspace.atomic import replacing
from core_runtime.workspace.json_files import read_json
from core_runtime.workspace.paths import Workspace
from core_runtime.workspace.validation import Model, validate

TokenRole = Literal["ask", "review"]
_LONGEST_NAME = 100


@dataclass(frozen=True, slots=True)
class Principal:
    """Who sent a request. Without a named token, there is no `name`."""

    role: TokenRole
    name: str | None = None


class StoredToken(Model):
    name: str
    role: TokenRole
    sha256: Digest
    created_at: AwareDatetime
    revoked_at: AwareDatetime | None = None


class TokenList(Model):
    """A revoked token keeps its row, so that revoking the last one does not open the server to everyone."""

    format_version: Literal[1] = 1
    tokens: tuple[StoredToken, ...] = ()


def tokens_path(workspace: Workspace) -> Path:
    return workspace.state / "tokens.json"


def _digest(secret: str) -> str:
    """A token is 256 random bits, so a fast hash is enough."""
    return sha256(secret.encode(errors="replace"))


class TokenFile:
    """Any number of threads and processes may use it at once."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._read: tuple[object, Sequence[StoredToken]] = (None, ())

    def listed(self) -> Sequence[StoredToken]:
        try:
            found = self.path.stat()
        except FileNotFoundError:
            return ()
        seen, tokens = self._read
        if (version := (found.st_ino, found.st_size, found.st_ctime_ns)) != seen:
            try:
                tokens = validate(TokenList, read_json(self.path)).tokens
            except InputError as error:
                fix = "Restore the file, or delete it and add each token again."
                raise IntegrityError(f"{str(error).splitlines()[0]} The tokens cannot be read. {fix}") from error
            self._read = version, tokens
        return tokens

    def holder_of(self, secret: str) -> Principal | None:
        wanted = _digest(secret)
        valid = (one for one in self.listed() if one.sha256 == wanted and not one.revoked_at)
        return next((Principal(one.role, one.name) for one in valid), None)

    def add(self, name: str, role: TokenRole) -> tuple[StoredToken, str]:
        """The stored row and the token itself, which cannot be had again."""
        if not re.fullmatch(rf"\S(.{{0,{_LONGEST_NAME - 2}}}\S)?", name) or not name.isprintable():
            raise InputError(f"A token's name is plain text of 1 to {_LONGEST_NAME} characters, with no outer spaces.")
        secret = f"core_{secrets.token_urlsafe(32)}"
        added = StoredToken(name=name, role=role, sha256=_digest(secret), created_at=datetime.now(UTC))
        with self._lock():
            tokens = self.listed()
            if any(one.name.casefold() == name.casefold() and not one.revoked_at for one in tokens):
                raise InputError(f"There is a token named '{name}' already. Revoke it first, or choose another name.")
            self._write([*tokens, added])
        return added, secret

    def revoke(self, name: str) -> StoredToken:
        with self._lock():
            tokens = self.listed()
            valid = {one.name: one for one in tokens if not one.revoked_at}
            if name not in valid:
                raise InputError(f"No valid token is named '{name}'. {nearest(name, valid)}")
            revoked = valid[name].model_copy(update={"revoked_at": datetime.now(UTC)})
            self._write([revoked if one is valid[name] else one for one in tokens])
        return revoked

    def _lock(self) -> FileLock:
        self.path.parent.mkdir(exist_ok=True)
        return FileLock(self.path.with_suffix(".lock"))

    def _write(self, tokens: Sequence[StoredToken]) -> None:
        with replacing(self.path) as scratch:
            scratch.touch(mode=0o600, exist_ok=False)
            scratch.write_bytes(pretty(TokenList(tokens=tuple(tokens)).model_dump(mode="json")))
