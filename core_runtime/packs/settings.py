"""`core.toml`: the default mounts, the promotion policy and the schedule."""

import re
import tomllib
from pathlib import Path
from typing import Any, Literal
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from pydantic import Field, field_validator

from core_runtime.errors import InputError, nearest
from core_runtime.packs.families import AXES, KNOWLEDGE
from core_runtime.packs.jsonfile import FieldPath
from core_runtime.packs.packset import PackSet
from core_runtime.packs.schema import Fraction, Model, PackId, validate_at
from core_runtime.packs.text import read_text


class MountChoice(Model):
    """Which packs to mount. A key that is left out keeps its default."""

    identity_pack_id: PackId | None = None
    register_pack_id: PackId | None = None
    anchor_lens_id: PackId | None = None
    rhetorical_style_id: PackId | None = None
    ethics_pack_id: PackId | None = None
    knowledge_pack_ids: tuple[PackId, ...] | None = None


class Promotion(Model):
    mode: Literal["automatic", "manual"] = "automatic"
    coverage_floor: Fraction = Field(default=0.99, gt=0)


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


class Settings(Model):
    mount: MountChoice = Field(default_factory=MountChoice)
    promotion: Promotion = Field(default_factory=Promotion)
    schedule: Schedule = Field(default_factory=Schedule)

    def as_written(self) -> dict[str, Any]:
        """The settings that the file gives, for a digest that later defaults cannot move."""
        return self.model_dump(mode="json", exclude_unset=True)


def load_settings(path: Path) -> Settings:
    text = read_text(path)
    try:
        written = tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        line = found[1] if (found := re.search(r"line (\d+)", str(error))) else text.count("\n") + 1
        raise InputError(f'{path}:{line}: not valid TOML: {error}. Write each setting as key = "value".') from None
    return validate_at(Settings, written, lambda field: _place(path, text, field))


def _place(path: Path, text: str, field: FieldPath) -> str:
    keys = [step for step in field if isinstance(step, str)]
    found = re.search(rf"^[ \t[]*{re.escape(keys[-1])}\b", text, re.MULTILINE) if keys else None
    line = text.count("\n", 0, found.start()) + 1 if found else 1
    return f"{path}:{line}"


def check_default_mounts(path: Path, settings: Settings, packs: PackSet) -> None:
    """Raise if `[mount]` names a pack that is not there."""
    wanted = [(key, family, getattr(settings.mount, key)) for key, family in AXES.items()]
    wanted += [("knowledge_pack_ids", KNOWLEDGE, pack_id) for pack_id in settings.mount.knowledge_pack_ids or ()]
    for key, family, pack_id in wanted:
        if pack_id and not packs.has(family, pack_id):
            advice = nearest(pack_id, [pack.id for pack in packs.of(family)])
            raise family.error(
                f"{_place(path, read_text(path), (key,))}: there is no {family.name} pack '{pack_id}'. {advice}"
            )
