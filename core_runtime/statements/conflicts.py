"""Which conflicts are open, and which a person has dismissed."""

from collections.abc import Collection, Iterable
from functools import lru_cache

from core_runtime.assistant.knowledge.index import Knowledge
from core_runtime.packs.conflict import Conflict
from core_runtime.packs.loader import Pack
from core_runtime.statements.search import search

DISMISSALS = "dismissals.jsonl"


def dismissals(packs: Iterable[Pack]) -> dict[str, str]:
    """The reason for each conflict that was dismissed, by its id."""
    return {row["conflict"]: row["reason"] for pack in packs for row in pack.each_row(DISMISSALS)}


def still_open(conflicts: Iterable[Conflict], packs: Iterable[Pack]) -> list[Conflict]:
    """Each once, and those that block first."""
    dismissed = dismissals(packs)
    found = {one.id: one for one in conflicts if one.id not in dismissed}
    return sorted(found.values(), key=lambda one: (not one.blocks, one.sides[0].id, one.id))


def recorded(packs: Collection[Pack]) -> list[Conflict]:
    """The open conflicts among these packs, as their reports have them."""
    ids, found = {pack.id for pack in packs}, (one for pack in packs for one in pack.conflicts or ())
    return still_open((one for one in found if all(side.pack_id in ids for side in one.sides)), packs)


@lru_cache(maxsize=4)
def open_conflicts(knowledge: Knowledge) -> list[Conflict]:
    """Those among the mounted packs. Drafts have no reports, and are searched."""
    packs = knowledge.packs.values()
    if any(pack.conflicts is None for pack in packs):
        return still_open(search([*knowledge.passages, *knowledge.senses]).conflicts, packs)
    return recorded(packs)
