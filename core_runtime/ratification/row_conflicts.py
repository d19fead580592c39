"""Conflicts between whole rows: a fact that others overturn, and a correction that hides an edit to its row."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

from core_runtime.assistant.expression.clauses import fact_clause
from core_runtime.assistant.expression.spans import phrase
from core_runtime.assistant.knowledge.index import Knowledge
from core_runtime.assistant.knowledge.linker import ENTRIES, FACTS, PASSAGES
from core_runtime.assistant.reasoning import chains
from core_runtime.packs.canonical import digest
from core_runtime.packs.conflict import Conflict, ConflictSide
from core_runtime.packs.loader import Pack

_SERVED = ("lemma", "gloss", "aliases", "semantic_domains", "examples", "steps", "attributes")
_STATED = ("subject", "relation", "object", "negated", "reason", "title", "text")


def conflicts_of(knowledge: Knowledge, found: Iterable[Conflict]) -> list[Conflict]:
    """All that a person may dismiss."""
    return [*found, *_hidden_edits(knowledge)]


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


def row_digest(row: dict[str, object]) -> str:
    """Of all that a row says."""
    return digest([row.get(key) or None for key in (_SERVED if "lemma" in row else _STATED)])[:12]


def stored_rows(pack: Pack, ids: set[str]) -> dict[str, dict[str, Any]]:
    """These rows, by their full ids. A fact with no id of its own loses its name if it is edited."""
    return {name: row for row in _rows(pack) if (name := f"{pack.id}:{row.get('id')}") in ids}


def _rows(pack: Pack) -> Iterator[dict[str, Any]]:
    return chain(*map(pack.each_row, (ENTRIES, FACTS, PASSAGES)))


def _hidden_edits(knowledge: Knowledge) -> Iterator[Conflict]:
    """A correction is served in place of a whole row, so an edit that is made to that row later is not."""
    for teaching in (pack for pack in knowledge.packs.values() if pack.model.role == "teaching"):
        rows = {row.get("supersedes", ""): row for row in _rows(teaching) if "original" in row}
        for pack_id in sorted({name.partition(":")[0] for name in rows} & knowledge.packs.keys()):
            for name, edited in stored_rows(knowledge.packs[pack_id], set(rows)).items():
                if rows[name]["original"] != (now := row_digest(edited)):
                    taught = f"{teaching.id}:{rows[name]['id']}"
                    why = (
                        f"'{name}' was edited after {taught} took its place, so the edit would not be served. To serve "
                        "it, take the correction out with `core review withdraw`. To keep the correction, dismiss "
                        f'this, or set its row\'s `original` to "{now}".'
                    )
                    sides = _side(name, edited, rows[name]), _side(taught, rows[name], edited)
                    yield Conflict.of("hidden_edit", why, sides, now, blocks=True)


def _side(name: str, row: dict[str, Any], other: dict[str, Any]) -> ConflictSide:
    text, theirs = "; ".join(_said(row)), set(re.findall(r"\w+", " ".join(_said(other))))
    marked = tuple(word.span() for word in re.finditer(r"\w+", text) if word[0] not in theirs)
    return ConflictSide(
        id=name, source=row.get("source") or name, heading=row.get("lemma", ""), text=text, marked=marked
    )


def _said(row: dict[str, Any]) -> Iterator[str]:
    for value in filter(None, map(row.get, (*_SERVED, *_STATED))):
        items = ["negated"] if value is True else [value] if isinstance(value, str) else value
        yield from (item if isinstance(item, str) else f"{item['name']}: {item['value']}" for item in items)
