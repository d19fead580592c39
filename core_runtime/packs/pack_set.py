"""The packs of a workspace or a release, taken together."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from core_runtime.errors import nearest
from core_runtime.packs.families import AXES, FAMILIES, KNOWLEDGE, SAFETY, Family
from core_runtime.packs.loader import Pack, check_families, find_packs, load_pack
from core_runtime.packs.seals import load_sealed
from core_runtime.workspace.settings import Settings, setting_place


class PackSet:
    """Packs by family and id. `where` names the set in messages."""

    def __init__(self, packs: Iterable[Pack], where: str) -> None:
        self._packs: dict[str, dict[str, Pack]] = {name: {} for name in FAMILIES}
        for pack in sorted(packs, key=lambda pack: (not pack.is_null, pack.id)):
            self._packs[pack.family.name][pack.id] = pack
        self.where = where

    @classmethod
    def from_sources(cls, root: Path) -> "PackSet":
        """The unratified packs under a `packs` folder."""
        check_families(root)
        return cls((load_pack(path, family) for family, path in _paths(root)), str(root))

    @classmethod
    def from_seals(cls, root: Path) -> "PackSet":
        """The sealed packs under a folder, each verified."""
        return cls((load_sealed(path, family)[0] for family, path in _paths(root)), str(root))

    def __iter__(self) -> Iterator[Pack]:
        return (pack for packs in self._packs.values() for pack in packs.values())

    def of(self, family: Family) -> list[Pack]:
        """A family's packs: the null pack, then the others by id."""
        return list(self._packs[family.name].values())

    def ids(self, family: Family) -> list[str]:
        return list(self._packs[family.name])

    def has(self, family: Family, pack_id: str) -> bool:
        return pack_id in self._packs[family.name]

    def get(self, family: Family, pack_id: str) -> Pack:
        """The pack with this id. Raises the family's `PackError` if it is missing or violates the family's rules."""
        packs = self._packs[family.name]
        if pack_id not in packs:
            advice = nearest(pack_id, packs)
            if pack_id == family.null_pack:
                needed = "Nothing is served without it" if family is SAFETY else "It is the default"
                advice = f"{needed}: restore it under packs/{family.name}/ (`core init` makes a fresh copy)."
            raise family.error(f"There is no {family.name} pack '{pack_id}' in {self.where}. {advice}")
        pack = packs[pack_id]
        if broken := [message for rule in family.rules for message in pack.broken(rule)]:
            raise family.error("\n".join(broken))
        return pack


def _paths(root: Path) -> Iterator[tuple[Family, Path]]:
    return ((family, path) for family in FAMILIES.values() for path in find_packs(root, family).values())


def check_default_mounts(path: Path, settings: Settings, packs: PackSet) -> None:
    """Raise if `[mount]` names a pack that is not there."""
    wanted = [(key, family, getattr(settings.mount, key)) for key, family in AXES.items()]
    wanted += [("knowledge_pack_ids", KNOWLEDGE, pack_id) for pack_id in settings.mount.knowledge_pack_ids or ()]
    for key, family, pack_id in wanted:
        if pack_id and not packs.has(family, pack_id):
            advice = nearest(pack_id, packs.ids(family))
            raise family.error(f"{setting_place(path, (key,))}: there is no {family.name} pack '{pack_id}'. {advice}")
