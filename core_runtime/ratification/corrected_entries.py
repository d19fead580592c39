"""A correction is served in place of a whole entry, so it must not hide an edit that was made to that entry later."""

from collections.abc import Iterator, Mapping

from core_runtime.assistant.knowledge.linker import ENTRIES
from core_runtime.packs.canonical import digest
from core_runtime.packs.loader import Pack

_SERVED = ("lemma", "gloss", "aliases", "semantic_domains", "examples", "steps", "attributes")


def entry_digests(pack: Pack, ids: set[str]) -> dict[str, str]:
    """What each of these entries says, by its full id."""
    named = ((f"{pack.id}:{row['id']}", row) for row in pack.each_row(ENTRIES))
    return {name: digest([row.get(key) or None for key in _SERVED])[:12] for name, row in named if name in ids}


def hidden_edits(teaching: Pack, packs: Mapping[str, Pack]) -> Iterator[str]:
    if teaching.model.role != "teaching":
        return
    rows = {row.get("supersedes", ""): row for row in teaching.each_row(ENTRIES) if "original" in row}
    for pack_id in sorted({name.partition(":")[0] for name in rows} & packs.keys()):
        for name, now in entry_digests(packs[pack_id], set(rows)).items():
            if rows[name]["original"] != now:
                yield (
                    f"'{name}' was edited after {teaching.id}:{rows[name]['id']} took its place, so the edit would not "
                    "be served. To serve it, take the correction out with `core review withdraw`, or delete its row. "
                    f'To keep the correction, set that row\'s `original` to "{now}".'
                )
