"""Conflicts between whole rows: a fact that others overturn, and a correction that hides an edit to its entry."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from core_runtime.assistant.expression.clauses import fact_clause
from core_runtime.assistant.expression.spans import phrase
from core_runtime.assistant.knowledge.index import Knowledge
from core_runtime.assistant.knowledge.linker import ENTRIES
from core_runtime.assistant.reasoning import chains
from core_runtime.packs.canonical import digest
from core_runtime.packs.conflict import Conflict, ConflictSide
from core_runtime.packs.loader import Pack
from core_runtime.statements.conflicts import as_conflicts
from core_runtime.statements.search import FoundPair

_SERVED = ("lemma", "gloss", "aliases", "semantic_domains", "examples", "steps", "attributes")


def conflicts_of(knowledge: Knowledge, findings: Iterable[FoundPair]) -> list[Conflict]:
    """All that a person may dismiss."""
    return [*as_conflicts(findings), *_hidden_edits(knowledge)]


def overturned_facts(knowledge: Knowledge) -> Iterator[Conflict]:
    """Proofs would rest on both sides, so these cannot be dismissed."""
    for denial in knowledge.facts:
        if (against := chains.overturned(knowledge, denial)) is not None:
            first, *rest = sides = [
                ConflictSide(id=one.id, source=knowledge.place(one), heading="", text=phrase(fact_clause(one)))
                for one in (denial, *against)
            ]
            why = (
                f"{first.source}: '{first.text}' contradicts: {'; '.join(one.describe() for one in rest) or 'itself'}. "
                "Remove one side, or give the newer row `supersedes` or `disputes`."
            )
            yield Conflict.of("facts", why, sides, blocks=True)


def entry_digest(row: dict[str, object]) -> str:
    """Of all that an entry says."""
    return digest([row.get(key) or None for key in _SERVED])[:12]


def entry_rows(pack: Pack, ids: set[str]) -> dict[str, dict[str, Any]]:
    """These entries as they are stored, by their full ids."""
    return {name: row for row in pack.each_row(ENTRIES) if (name := f"{pack.id}:{row['id']}") in ids}


def _hidden_edits(knowledge: Knowledge) -> Iterator[Conflict]:
    """A correction is served in place of a whole entry, so an edit that is made to that entry later is not."""
    for teaching in (pack for pack in knowledge.packs.values() if pack.model.role == "teaching"):
        rows = {row.get("supersedes", ""): row for row in teaching.each_row(ENTRIES) if "original" in row}
        for pack_id in sorted({name.partition(":")[0] for name in rows} & knowledge.packs.keys()):
            for name, edited in entry_rows(knowledge.packs[pack_id], set(rows)).items():
                if rows[name]["original"] != (now := entry_digest(edited)):
                    taught = f"{teaching.id}:{rows[name]['id']}"
                    why = (
                        f"'{name}' was edited after {taught} took its place, so the edit would not be served. To serve "
                        "it, take the correction out with `core review withdraw`. To keep the correction, dismiss "
                        f'this, or set its row\'s `original` to "{now}".'
                    )
                    sides = _entry_side(name, edited, rows[name]), _entry_side(taught, rows[name], edited)
                    yield Conflict.of("hidden_edit", why, sides, now, blocks=True)


def _entry_side(name: str, row: dict[str, Any], other: dict[str, Any]) -> ConflictSide:
    text, theirs = "; ".join(_said(row)), set(re.findall(r"\w+", " ".join(_said(other))))
    marked = tuple(word.span() for word in re.finditer(r"\w+", text) if word[0] not in theirs)
    return ConflictSide(id=name, source=row.get("source") or name, heading=row["lemma"], text=text, marked=marked)


def _said(row: dict[str, Any]) -> Iterator[str]:
    for value in filter(None, map(row.get, _SERVED)):
        items = [value] if isinstance(value, str) else value
        yield from (item if isinstance(item, str) else f"{item['name']}: {item['value']}" for item in items)
