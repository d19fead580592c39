"""One call to an outside assistant."""

import os
import re
from collections.abc import Awaitable, Callable
from typing import NamedTuple

from core_runtime.errors import InputError
from core_runtime.targets.outside.settings import EndpointSettings, OutsideTarget
from core_runtime.targets.target import Answer
from core_runtime.workspace.redaction import hider, url_values

_NAMES_A_KEY = re.compile(r"(?i)(key|token|secret|sig|signature|auth|pass|password|cookie|credential|^code)$")
_LOOKS_LIKE_A_KEY = re.compile(r"(?i)\S{16,}|(?=.*\d)(?=.*[a-z])\S{8,}")


class Call(NamedTuple):
    """`history` has the earlier prompts and replies of the `conversation`, in turn. `voice` names `system`."""

    prompt: str
    history: tuple[str, ...]
    system: str
    voice: str
    conversation: str
    repeat: int

    def messages(self) -> list[dict[str, str]]:
        """The conversation in OpenAI's form."""
        turns = [
            {"role": ("user", "assistant")[at % 2], "content": text}
            for at, text in enumerate((*self.history, self.prompt))
        ]
        return [{"role": "system", "content": self.system}, *turns] if self.system else turns


Caller = Callable[[Call], Awaitable[Answer]]


class CallError(Exception):
    """A call failed. It may be tried again if it is `transient`, after `wait` seconds if the server named them."""

    def __init__(self, message: str, *, transient: bool = False, wait: float | None = None) -> None:
        super().__init__(message)
        self.transient, self.wait = transient, wait


def api_key(target: OutsideTarget) -> str:
    """The key, which is empty if the target names no variable."""
    if not (variable := target.settings.api_key_env):
        return ""
    key = os.environ.get(variable, "").strip()
    if not key or not (key.isascii() and key.isprintable()):
        fault = "holds a character that no header can" if key else "is not set"
        raise InputError(f"The variable that api_key_env names in [targets.{target.name}] {fault}. Set it to the key.")
    return key


def key_hider(target: OutsideTarget, *, in_answers: bool) -> Callable[[str], str]:
    """Hides the key, any that a request's body names, and the values in the URL and headers, which may be keys too.

    An answer is scored, and may use a plain word that the URL also has, so there only what may be a key is hidden.
    """
    settings, values = target.settings, []
    if isinstance(settings, EndpointSettings):
        values = url_values(settings.url)
        values += [(name, one) for name, text in settings.headers.items() for one in re.findall(r"[^\s;,=]{4,}", text)]
        in_body = re.findall(r'"([\w-]+)":"([^"]{4,})"', settings.model_dump_json(include={"request", "parameters"}))
        values += [one for one in in_body if _NAMES_A_KEY.search(one[0])]
    if in_answers:
        values = [one for one in values if _NAMES_A_KEY.search(one[0]) or _LOOKS_LIKE_A_KEY.fullmatch(one[1])]
    return hider([api_key(target), *(value for _, value in values)])
