"""Where things stand in a workspace."""

import re
from dataclasses import dataclass
from pathlib import Path

from core_runtime.errors import InputError
from core_runtime.workspace.settings import Settings, load_settings, load_table
from core_runtime.workspace.validation import PACK_ID

MARKER = "core.toml"
SOURCE_RECORD = ".source.json"


@dataclass(frozen=True, slots=True)
class Workspace:
    """A folder with a `core.toml`."""

    root: Path

    @classmethod
    def at(cls, folder: Path) -> "Workspace":
        if not (folder / MARKER).is_file():
            raise InputError(f"{folder}: not a workspace, for it has no {MARKER}. Make one with `core init DIR`.")
        return cls(folder.resolve())

    @classmethod
    def above(cls, start: Path) -> "Workspace":
        """The nearest workspace at or above a folder."""
        for folder in (start, *start.parents):
            if (folder / MARKER).is_file():
                return cls.at(folder)
        raise InputError(f"No {MARKER} in {start} or above it. Run `core init DIR`, or name a workspace with -C DIR.")

    def settings(self) -> Settings:
        return load_settings(self.root / MARKER)

    def pinned_keys(self) -> frozenset[str]:
        """The only signers whose releases may be served. None are pinned by default, and then none is checked."""
        return frozenset(load_table(self.root / MARKER, "trust", r"\btrust\b|ed25519:").trust.keys)

    def webhook(self) -> str | None:
        return load_table(self.root / MARKER, "alerts", r"\bwebhook\b").alerts.webhook

    def includes_content(self) -> bool:
        """Whether the journal keeps the text of turns."""
        return load_table(self.root / MARKER, "serve", r"\binclude_content\b").serve.include_content

    def requests_per_minute(self) -> int | None:
        return load_table(self.root / MARKER, "serve", r"\brequests_per_minute\b").serve.requests_per_minute

    def store_url(self) -> str | None:
        store = load_table(self.root / MARKER, "store", r"^[ \t\[\"']*store\b").store
        return store.url if store else None

    def followed_packs(self) -> dict[str, Path]:
        """The folder of each pack that has a record of its source, by id."""
        records = sorted(self.packs.glob(f"knowledge/*/{SOURCE_RECORD}"))
        return {path.parent.name: path.parent for path in records if re.fullmatch(PACK_ID, path.parent.name)}

    @property
    def keys(self) -> Path:
        return self.state / "keys"

    @property
    def packs(self) -> Path:
        return self.root / "packs"

    @property
    def cases(self) -> Path:
        return self.packs / "cases"

    @property
    def ratified(self) -> Path:
        return self.root / "assets" / "ratified"

    @property
    def tried(self) -> Path:
        """For each pack, the record of the labels that it was tried on. It is committed, and cannot be made again."""
        return self.root / "assets" / "tried"

    @property
    def verdicts(self) -> Path:
        """What people found of outside targets' answers. It is committed."""
        return self.root / "assets" / "verdicts"

    @property
    def candidates(self) -> Path:
        return self.root / "assets" / "candidates"

    @property
    def releases(self) -> Path:
        return self.root / "assets" / "releases"

    @property
    def warehouse(self) -> Path:
        return self.root / "warehouse"

    @property
    def state(self) -> Path:
        """Locks, keys and Dagster's history: local to one machine."""
        return self.root / ".core"
