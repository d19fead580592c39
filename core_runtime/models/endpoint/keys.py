"""Finds an endpoint's key, and keeps it out of what is shown or stored."""

import os
import re
from collections.abc import Callable

from core_runtime.errors import InputError
from core_runtime.models.endpoint.settings import CallSettings, EndpointSettings
from core_runtime.workspace.redaction import hider, url_values

_NAMES_A_KEY = re.compile(r"(?i)(key|token|secret|sig|signature|auth|pass|password|cookie|credential|^code)$")
_LOOKS_LIKE_A_KEY = re.compile(r"(?i)\S{16,}|(?=.*\d)(?=.*[a-z])\S{8,}")


def api_key(settings: CallSettings, table: str) -> str:
    """The key, which is empty if the settings name no variable. `table` is how an error names them."""
    if not (variable := settings.api_key_env):
        return ""
    key = os.environ.get(variable, "").strip()
    if not key or not (key.isascii() and key.isprintable()):
        fault = "holds a character that no header can" if key else "is not set"
        raise InputError(f"The variable that api_key_env names in {table} {fault}. Set it to the key.")
    return key


def key_hider(settings: CallSettings, key: str, *, in_answers: bool) -> Callable[[str], str]:
    """Hides the key, any that a request's body names, and the values in the URL and headers, which may be keys too.

    An answer is scored, and may use a plain word that the URL also has, so there only what may be a key is hidden.
    Lone surrogates, which cannot be stored, go too.
    """
    values = _written_values(settings)
    if in_answers:
        values = [one for one in values if _NAMES_A_KEY.search(one[0]) or _LOOKS_LIKE_A_KEY.fullmatch(one[1])]
    hide = hider([key, *(value for _, value in values)])
    return lambda text: hide(text).encode(errors="replace").decode()


def written_keys(settings: CallSettings) -> list[str]:
    """The values that the settings themselves name as keys."""
    return [value for name, value in _written_values(settings) if _NAMES_A_KEY.search(name)]


def _written_values(settings: CallSettings) -> list[tuple[str, str]]:
    if not isinstance(settings, EndpointSettings):
        return []
    values = url_values(settings.url)
    values += [(name, one) for name, text in settings.headers.items() for one in re.findall(r"[^\s;,=]{4,}", text)]
    in_body = re.findall(r'"([\w-]+)":"([^"]{4,})"', settings.model_dump_json(include={"request", "parameters"}))
    return values + [one for one in in_body if _NAMES_A_KEY.search(one[0])]
