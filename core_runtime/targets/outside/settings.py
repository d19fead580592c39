"""`[targets.NAME]` in `core.toml`. It is read only when a target is used, so a mistake in it blocks no release."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from pydantic import Field, StrictInt, field_validator

from core_runtime.errors import InputError
from core_runtime.models.endpoint.keys import api_key
from core_runtime.models.endpoint.settings import CallSettings
from core_runtime.targets.outside.sheet_row import SheetRow
from core_runtime.workspace.paths import MARKER, Workspace
from core_runtime.workspace.settings import written_table
from core_runtime.workspace.validation import Fraction, Text

if TYPE_CHECKING:
    from core_runtime.targets.outside.calls import Caller


class TargetSettings(CallSettings):
    """What every kind of target has."""

    files: tuple[Text, ...] = ()
    questions: Text | None = None
    voices: dict[Text, Text] = Field(default_factory=dict)
    repeats: Annotated[StrictInt, Field(ge=1, le=100)] = 1
    sample: Annotated[StrictInt, Field(ge=1)] = 100
    seed: StrictInt = 0
    max_wrong: Fraction = 0
    max_suspect: Fraction = 0.14
    min_correct: Fraction = 0.5
    judge: Text | None = None
    run: Literal["manual", "nightly", "on_change"] = "manual"

    @field_validator("voices", mode="before")
    @classmethod
    def _named(cls, voices: object) -> object:
        return {f"voice_{at}": text for at, text in enumerate(voices, start=1)} if isinstance(voices, list) else voices

    def system_prompt(self, voice: str) -> str:
        """The target's own, and then the voice's."""
        return "\n\n".join(filter(None, (self.system, self.voices.get(voice))))

    def named_files(self, root: Path) -> Iterator[Path]:
        return (root / name for name in self.files)

    def answer_digests(self, root: Path) -> list[object]:
        """Of the files that hold its answers, which may be yet to come."""
        return []

    @abstractmethod
    def connect(self, target: "OutsideTarget") -> AbstractAsyncContextManager["Caller"]:
        """Yields the function that makes one call to a target of this kind."""


@dataclass(frozen=True, slots=True)
class OutsideTarget:
    """`fingerprint` covers the settings and the files that they name. `answerer` covers only what shapes a reply.

    A run gives a recorded target the `rows` of its file.
    """

    name: str
    settings: TargetSettings
    root: Path
    fingerprint: str
    answerer: str
    rows: Sequence[SheetRow] = ()

    def key(self) -> str:
        return api_key(self.settings, f"[targets.{self.name}]")


def target_tables(workspace: Workspace) -> dict[str, Any]:
    """Each target's table as it is written."""
    tables = written_table(workspace.root / MARKER, "targets")
    if not isinstance(tables, dict):
        raise InputError(f"{workspace.root / MARKER}: give each target a table of its own, as [targets.my_bot].")
    return tables
