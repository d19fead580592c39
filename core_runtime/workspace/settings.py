"""`core.toml`: default mounts, promotion, refusals, the schedule, plug-ins, trust, alerts, serving and the store."""

import re
import tomllib
from functools import partial
from pathlib import Path
from typing import Annotated, Any, Literal
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from pydantic import AfterValidator, Field, StrictBool, field_validator

from core_runtime.errors import InputError
from core_runtime.workspace.json_files import FieldPath
from core_runtime.workspace.redaction import has_password
from core_runtime.workspace.text_files import read_text
from core_runtime.workspace.validation import Fraction, Model, PackId, validate_at

WORKSPACE_TABLES = ("trust", "alerts", "serve", "retention", "store", "targets", "judge", "questions")
"""These belong to the workspace and not to a release. A webhook's address is often a secret, too."""

BUILTIN = "builtin"
"""The name of CORE's own runtime among the targets."""
KEY_NAME = r"^ed25519:[0-9a-f]{64}$"


class MountChoice(Model):
    """Which packs to mount. A key that is left out keeps its default."""

    identity_pack_id: PackId | None = None
    register_pack_id: PackId | None = None
    anchor_lens_id: PackId | None = None
    rhetorical_style_id: PackId | None = None
    ethics_pack_id: PackId | None = None
    knowledge_pack_ids: tuple[PackId, ...] | None = None


class PromotionSettings(Model):
    mode: Literal["automatic", "manual"] = "automatic"
    coverage_floor: Fraction = Field(default=0.99, gt=0)


class Refusals(Model):
    hand_off: str = Field(default="", max_length=300, description="A line that ends every refusal.")


class Schedule(Model):
    time: str = "02:00"
    timezone: str = "UTC"

    @field_validator("time")
    @classmethod
    def _is_time_of_day(cls, time: str) -> str:
        if not re.fullmatch(r"([01]?\d|2[0-3]):[0-5]\d", time):
            raise ValueError(f"'{time}' is not a time of day. Write it as HH:MM, such as \"02:00\".")
        return time

    @field_validator("timezone")
    @classmethod
    def _is_zone(cls, zone: str) -> str:
        try:
            ZoneInfo(zone)
        except (ZoneInfoNotFoundError, ValueError, OSError):
            raise ValueError(f"'{zone}' is not a time zone. Use an IANA name, such as \"Europe/London\".") from None
        return zone


class Trust(Model):
    keys: tuple[str, ...] = ()

    @field_validator("keys")
    @classmethod
    def _are_public_keys(cls, keys: tuple[str, ...]) -> tuple[str, ...]:
        if not all(re.fullmatch(KEY_NAME, key) for key in keys):
            raise ValueError('write each key as "ed25519:" and 64 hex digits, as `core verify` prints its signer.')
        return keys


class Alerts(Model):
    webhook: str | None = None

    @field_validator("webhook")
    @classmethod
    def _is_web_address(cls, url: str) -> str:
        if has_password(url):
            raise ValueError("a user name or password before the host is not sent. Put a token in the path or query.")
        parts = urlsplit(url)
        if parts.scheme not in ("http", "https") or not parts.hostname or not re.fullmatch(r"[!-~]+", url):
            raise ValueError("this is not a web address. Start it with https:// or http://, and use no spaces.")
        return url


class Serve(Model):
    include_content: StrictBool = False
    requests_per_minute: int | None = Field(default=None, ge=1, le=10**9, strict=True)


def check_store_url(url: str) -> str:
    """The URL with no slash at its end. Raises `ValueError` with the fix."""
    if has_password(url):
        raise ValueError("credentials do not go in the URL. Set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY.")
    parts = urlsplit(url)
    is_bucket = parts.scheme == "s3" and re.fullmatch(r"[\w.-]+", parts.netloc)
    is_folder = url.startswith("file:///") and parts.path.strip("/")
    if not (is_bucket or is_folder) or parts.query or parts.fragment:
        raise ValueError(
            'this is not the URL of a store. Write "s3://bucket/prefix" or "file:///an/absolute/folder". '
            "A server's own address goes in AWS_ENDPOINT_URL."
        )
    return url.rstrip("/")


class StoreSettings(Model):
    url: Annotated[str, AfterValidator(check_store_url)]


class Retention(Model):
    """How many days are kept. With no `journal_days`, no line of the journal is ever deleted."""

    history_days: float = Field(default=30, gt=0, le=36_500, strict=True)
    journal_days: float | None = Field(default=None, gt=0, le=36_500, strict=True)


class PluginSettings(Model):
    modules: tuple[str, ...] = ()
    files: tuple[str, ...] = ()

    @field_validator("modules")
    @classmethod
    def _are_module_names(cls, modules: tuple[str, ...]) -> tuple[str, ...]:
        for name in modules:
            if name.endswith(".py") or not all(part.isidentifier() for part in name.split(".")):
                meant = re.sub(r"[/\\]", ".", name.removesuffix(".py")).strip(".").replace("-", "_")
                raise ValueError(f"'{name}' is not the name of a module. Write it as `import` would: \"{meant}\".")
        return modules

    @field_validator("files")
    @classmethod
    def _lie_in_the_workspace(cls, files: tuple[str, ...]) -> tuple[str, ...]:
        for name in files:
            if (path := Path(name)).is_absolute() or ".." in path.parts or not path.parts:
                raise ValueError(f"'{name}' is not a path inside the workspace. Write it from the folder of core.toml.")
        return files


class Settings(Model):
    mount: MountChoice = Field(default_factory=MountChoice)
    promotion: PromotionSettings = Field(default_factory=PromotionSettings)
    refusals: Refusals = Field(default_factory=Refusals)
    schedule: Schedule = Field(default_factory=Schedule)
    plugins: PluginSettings = Field(default_factory=PluginSettings)
    trust: Trust = Field(default_factory=Trust)
    alerts: Alerts = Field(default_factory=Alerts)
    retention: Retention = Field(default_factory=Retention)
    serve: Serve = Field(default_factory=Serve)
    store: StoreSettings | None = None
    targets: Any = Field(default=None, description="Validated only when one is used.")
    judge: Any = Field(default=None, description="Validated only when it is used.")
    questions: Any = Field(default=None, description="Validated only when it is used.")

    def as_written(self) -> dict[str, Any]:
        """The settings that the file gives, for a digest that later defaults cannot move.

        It leaves out the tables that belong to the workspace.
        """
        return self.model_dump(mode="json", exclude_unset=True, exclude=set(WORKSPACE_TABLES))


def load_settings(path: Path) -> Settings:
    return validate_at(Settings, _parse(path, read_text(path)), partial(setting_place, path))


def load_table(path: Path, name: Literal["trust", "alerts", "serve", "store"], signs: str) -> Settings:
    """One table alone, so that a mistake in another cannot stop the live release or an alert.

    If a line that is no comment matches `signs`, the table was meant to be there, and any mistake that hides it raises.
    """
    text = read_text(path)
    if not re.search(rf"^[^#\n]*({signs})", text, re.MULTILINE):
        return Settings()
    written = _parse(path, text)
    wanted = {name: written[name]} if name in written else written
    return validate_at(Settings, wanted, partial(setting_place, path))


def written_table(path: Path, name: str) -> object:
    """One table as it is written, which is empty if it is not there."""
    return _parse(path, read_text(path)).get(name, {})


def _parse(path: Path, text: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        line = found[1] if (found := re.search(r"line (\d+)", str(error))) else text.count("\n") + 1
        raise InputError(f'{path}:{line}: not valid TOML: {error}. Write each setting as key = "value".') from None


def setting_place(path: Path, field: FieldPath, start: int = 0) -> str:
    """The line of a field's last key, looked for from the character at `start`, or else the line of that character."""
    text, keys = read_text(path), [step for step in field if isinstance(step, str)]
    found = re.compile(rf"^[ \t[]*{re.escape(keys[-1])}\b", re.MULTILINE).search(text, start) if keys else None
    return f"{path}:{text.count(chr(10), 0, found.start() if found else start) + 1}"


def table_place(path: Path, table: tuple[str, ...], field: FieldPath) -> str:
    """The line of a key in a table, or else of that table."""
    name = r"\s*\.\s*\"?".join(map(re.escape, table))
    header = re.search(rf"^[ \t]*\[\s*{name}\b", read_text(path), re.MULTILINE)
    return f"{setting_place(path, field[:1], header.start() if header else 0)}: [{'.'.join(table)}]"
