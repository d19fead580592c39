"""`[targets.NAME]` in `core.toml`. It is read only when a target is used, so a mistake in it blocks no release."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal
from urllib.parse import urlsplit

from pydantic import Field, JsonValue, StrictInt, field_validator

from core_runtime.errors import InputError, nearest
from core_runtime.packs.canonical import sha256, stored_digest
from core_runtime.workspace.json_files import FieldPath
from core_runtime.workspace.paths import MARKER, Workspace
from core_runtime.workspace.redaction import has_password
from core_runtime.workspace.settings import BUILTIN, written_table
from core_runtime.workspace.text_files import read_bytes, read_text
from core_runtime.workspace.validation import PACK_ID, Fraction, Model, Text, validate_at

# These say how a target is asked and judged, and cannot change what it answers.
_OF_THE_RUN = {"repeats", "concurrency", "timeout", "retries", "max_calls", "max_reply_bytes", "sample", "seed"}
_OF_THE_RUN |= {"max_wrong", "min_correct", "judge", "run"}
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

    def named_files(self, root: Path) -> Iterator[Path]:
        return (root / name for name in self.files)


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


class OpenAISettings(EndpointSettings):
    model: Text
    parameters: dict[str, JsonValue] = Field(default_factory=dict)


class HttpSettings(EndpointSettings):
    request: dict[str, JsonValue]
    answer_path: Text
    contexts_path: Text | None = None

    @field_validator("request")
    @classmethod
    def _carries_the_prompt(cls, request: dict[str, JsonValue]) -> dict[str, JsonValue]:
        if not re.search(r'\{prompt\}|"\{messages\}"', json.dumps(request)):
            raise ValueError('has no place for the prompt. Write, say, request = { question = "{prompt}" }.')
        return request


class PythonSettings(TargetSettings):
    function: str

    @field_validator("function")
    @classmethod
    def _names_a_function(cls, function: str) -> str:
        if not re.fullmatch(r"[^\W\d][\w.]*:[^\W\d]\w*", function) or ".py:" in function:
            raise ValueError('write the module, a colon and the function, such as "my_bot:answer".')
        return function

    def own_file(self, root: Path) -> Path | None:
        """The module's source, if it lies in the workspace."""
        path = root.joinpath(*self.function.partition(":")[0].split("."))
        return next((one for one in (path.with_suffix(".py"), path / "__init__.py") if one.is_file()), None)

    def named_files(self, root: Path) -> Iterator[Path]:
        yield from super().named_files(root)
        yield from filter(None, [self.own_file(root)])


class RecordedSettings(TargetSettings):
    file: Text

    def named_files(self, root: Path) -> Iterator[Path]:
        yield from (*super().named_files(root), root / self.file)


SETTINGS_BY_KIND: dict[str, type[TargetSettings]] = {
    "openai": OpenAISettings,
    "http": HttpSettings,
    "python": PythonSettings,
    "recorded": RecordedSettings,
}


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


def load_target(workspace: Workspace, name: str) -> OutsideTarget:
    tables, path = target_tables(workspace), workspace.root / MARKER
    if name not in tables:
        advice = nearest(name, tables) if tables else f"Add [targets.{name}] to it."
        raise InputError(f"{path}: there is no target '{name}'. {advice}")
    table, text = tables[name], read_text(path)

    def place(field: FieldPath) -> str:
        header = re.search(rf"^[ \t]*\[\s*targets\s*\.\s*\"?{re.escape(name)}\b", text, re.MULTILINE)
        start = header.start() if header else 0
        key = re.compile(rf"^[ \t]*{re.escape(str(field[0]))}\b", re.MULTILINE).search(text, start) if field else None
        return f"{path}:{text.count(chr(10), 0, key.start() if key else start) + 1}: [targets.{name}]"

    if name == BUILTIN or not re.fullmatch(PACK_ID, name) or not isinstance(table, dict):
        raise InputError(f"{place(())}: a target is a table, named with a-z, 0-9 and _, and not '{BUILTIN}'.")
    if (kind := str(table.get("kind", ""))) not in SETTINGS_BY_KIND:
        raise InputError(f"{place(('kind',))}: 'kind' cannot be '{kind}'. {nearest(kind, SETTINGS_BY_KIND)}")
    settings = validate_at(SETTINGS_BY_KIND[kind], table, place)
    files = [_digests(one, place(("files",))) for one in settings.named_files(workspace.root)]
    whole, answering = (
        sha256(
            json.dumps([settings.model_dump(exclude_defaults=True, exclude=left_out), files], sort_keys=True).encode()
        )
        for left_out in (None, _OF_THE_RUN)
    )
    return OutsideTarget(name, settings, workspace.root, whole, answering)


def _digests(path: Path, place: str) -> object:
    if path.is_dir():
        return {
            one.name: _digests(one, place) for one in path.iterdir() if not one.name.startswith((".", "__pycache__"))
        }
    if not path.exists():
        raise InputError(f"{place}: {path} is not there. Write its path from the folder of {MARKER}.")
    return stored_digest(read_bytes(path))
