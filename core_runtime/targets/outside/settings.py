"""`[targets.NAME]` in `core.toml`. It is read only when a target is used, so a mistake in it blocks no release."""

import re
from abc import abstractmethod
from collections.abc import Iterator
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal
from urllib.parse import urlsplit

from pydantic import Field, StrictInt, field_validator

from core_runtime.errors import InputError
from core_runtime.workspace.paths import MARKER, Workspace
from core_runtime.workspace.redaction import has_password
from core_runtime.workspace.settings import written_table
from core_runtime.workspace.validation import Fraction, Model, Text

if TYPE_CHECKING:
    from core_runtime.targets.outside.calls import Caller

_NO_KEYS = "a key or password does not belong in core.toml. Name a variable with api_key_env."
_HeaderName = Annotated[str, Field(pattern=r"^[A-Za-z0-9-]+$")]


class TargetSettings(Model):
    """What every kind of target has."""

    kind: str
    version: str | int | float = ""
    files: tuple[Text, ...] = ()
    system: str = ""
    voices: dict[Text, Text] = Field(default_factory=dict)
    api_key_env: str | None = None
    repeats: Annotated[StrictInt, Field(ge=1, le=100)] = 1
    concurrency: Annotated[StrictInt, Field(ge=1, le=256)] = 4
    timeout: Annotated[float, Field(gt=0, strict=True)] = 60
    retries: Annotated[StrictInt, Field(ge=0, le=20)] = 4
    max_calls: Annotated[StrictInt, Field(ge=1)] = 5_000
    max_reply_bytes: Annotated[StrictInt, Field(ge=1)] = 1_000_000
    sample: Annotated[StrictInt, Field(ge=1)] = 100
    seed: StrictInt = 0
    max_wrong: Fraction = 0
    min_correct: Fraction = 0.5
    judge: Text | None = None
    run: Literal["manual", "nightly", "on_change"] = "manual"

    @field_validator("voices", mode="before")
    @classmethod
    def _named(cls, voices: object) -> object:
        return {f"voice_{at}": text for at, text in enumerate(voices, start=1)} if isinstance(voices, list) else voices

    @field_validator("api_key_env", mode="before")
    @classmethod
    def _is_a_variable(cls, name: object) -> object:
        """The message does not repeat the value, which may be the key itself."""
        if not (isinstance(name, str) and re.fullmatch(r"[A-Z_][A-Z0-9_]{0,63}|[a-z_]{1,24}", name)):
            raise ValueError('give the name of an environment variable, such as "BOT_KEY", and never the key.')
        return name

    def system_prompt(self, voice: str) -> str:
        """The target's own, and then the voice's."""
        return "\n\n".join(filter(None, (self.system, self.voices.get(voice))))

    def named_files(self, root: Path) -> Iterator[Path]:
        return (root / name for name in self.files)

    @abstractmethod
    def connect(self, target: "OutsideTarget") -> AbstractAsyncContextManager["Caller"]:
        """Yields the function that makes one call to a target of this kind."""


class EndpointSettings(TargetSettings):
    url: str
    api_key_header: _HeaderName = "Authorization"
    headers: dict[_HeaderName, Annotated[str, Field(pattern=r"^[ -~]*$")]] = Field(default_factory=dict)

    @field_validator("url")
    @classmethod
    def _is_web_address(cls, url: str) -> str:
        if has_password(url):
            raise ValueError(_NO_KEYS)
        is_shaped = re.fullmatch(r"https?://(?:\[[\w:.]+\]|[\w.-]+)(?::[1-9]\d{0,4})?(?:[/?]\S*)?", url)
        if not is_shaped or urlsplit(url).port == 0:
            raise ValueError("this is not a web address. Write it like https://host/v1 or http://127.0.0.1:8080/v1.")
        return url

    @field_validator("headers")
    @classmethod
    def _hold_no_key(cls, headers: dict[str, str]) -> dict[str, str]:
        if any(re.search(r"(?i)authorization|api-?key|token|secret", name) for name in headers):
            raise ValueError(_NO_KEYS)
        return headers


@dataclass(frozen=True, slots=True)
class OutsideTarget:
    """`fingerprint` covers the settings and the files that they name. `answerer` covers only what shapes a reply."""

    name: str
    settings: TargetSettings
    root: Path
    fingerprint: str
    answerer: str


def target_tables(workspace: Workspace) -> dict[str, Any]:
    """Each target's table as it is written."""
    tables = written_table(workspace.root / MARKER, "targets")
    if not isinstance(tables, dict):
        raise InputError(f"{workspace.root / MARKER}: give each target a table of its own, as [targets.my_bot].")
    return tables
