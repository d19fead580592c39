"""The settings that a target's table and the judge's have in common."""

import re
from typing import Annotated
from urllib.parse import urlsplit

from pydantic import Field, JsonValue, StrictInt, field_validator

from core_runtime.workspace.redaction import has_password
from core_runtime.workspace.validation import Model, Text

_NO_KEYS = "a key or password does not belong in core.toml. Name a variable with api_key_env."
_HeaderName = Annotated[str, Field(pattern=r"^[A-Za-z0-9-]+$")]


class CallSettings(Model):
    """What anything that is called has."""

    kind: str
    version: str | int | float = ""
    system: str = ""
    api_key_env: str | None = None
    concurrency: Annotated[StrictInt, Field(ge=1, le=256)] = 4
    timeout: Annotated[float, Field(gt=0, strict=True)] = 60
    retries: Annotated[StrictInt, Field(ge=0, le=20)] = 4
    max_calls: Annotated[StrictInt, Field(ge=1)] = 5_000
    max_reply_bytes: Annotated[StrictInt, Field(ge=1)] = 1_000_000

    @field_validator("api_key_env", mode="before")
    @classmethod
    def _is_a_variable(cls, name: object) -> object:
        """The message does not repeat the value, which may be the key itself."""
        if not (isinstance(name, str) and re.fullmatch(r"[A-Z_][A-Z0-9_]{0,63}|[a-z_]{1,24}", name)):
            raise ValueError('give the name of an environment variable, such as "BOT_KEY", and never the key.')
        return name


class EndpointSettings(CallSettings):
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


class ChatSettings(EndpointSettings):
    model: Text
    parameters: dict[str, JsonValue] = Field(default_factory=dict)
