"""Assigns entry ids that stay the same when the file is edited and imported again."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from core_runtime.assistant.english.terms import term_key
from core_runtime.importing.records import Remark
from core_runtime.importing.write.senses import DraftSense
from core_runtime.text.tokens import without_marks

_MAX_SENSES_COMPARED = 50
StoredEntry = Mapping[str, Any]


def assign_ids(
    drafts: Sequence[DraftSense], earlier: Sequence[StoredEntry]
) -> tuple[dict[DraftSense, str], list[Remark]]:
    """The file's own id, or else the id that the sense had in the last import, or else one made from the lemma."""
    ids: dict[DraftSense, str] = {}
    uses = Counter(draft.first.id for draft in drafts)
    warnings = []
    for draft in drafts:
        if (own := draft.first.id) and uses[own] == 1:
            ids[draft] = own
        elif own:
            reason = f"the id '{own}' is on {uses[own]} rows, so this one gets an id made from its term"
            warnings.append(Remark(draft.first.line, draft.first.term, reason))
    taken = set(ids.values())

    groups: dict[str, tuple[list[DraftSense], list[StoredEntry]]] = {}
    for draft in drafts:
        if draft not in ids:
            groups.setdefault(term_key(draft.lemma), ([], []))[0].append(draft)
    for entry in earlier:
        if entry["id"] not in taken and (group := groups.get(term_key(entry["lemma"]))):
            group[1].append(entry)
    for senses, entries in groups.values():
        ids.update(_reused_ids(senses, entries))

    taken.update(entry["id"] for entry in earlier)
    counts: Counter[str] = Counter()
    for draft in drafts:
        while draft not in ids:
            stem = re.sub(r"\W+", "_", without_marks(draft.lemma).lower()).strip("_")[:60] or "term"
            counts[stem] += 1
            if (made := stem if counts[stem] == 1 else f"{stem}_{counts[stem]}") not in taken:
                ids[draft] = made
                taken.add(made)
    return ids, warnings


def _reused_ids(drafts: list[DraftSense], entries: list[StoredEntry]) -> dict[DraftSense, str]:
    """Match one term's senses to its ids from the last import: by equal definition, then by the most similar."""
    by_gloss: dict[str, list[str]] = {}
    for entry in reversed(entries):
        by_gloss.setdefault(_stored_text(entry), []).append(entry["id"])
    ids = {draft: same.pop() for draft in drafts if (same := by_gloss.get(_text(draft)))}
    left = {entry_id: gloss for gloss, entry_ids in by_gloss.items() for entry_id in entry_ids}
    edited = [draft for draft in drafts if draft not in ids]
    if len(edited) * len(left) > _MAX_SENSES_COMPARED**2:
        return ids | dict(zip(edited, reversed(left), strict=False))
    pairs = [(draft, entry_id) for draft in edited for entry_id in sorted(left)]
    for draft, entry_id in sorted(pairs, key=lambda pair: -_word_overlap(_text(pair[0]), left[pair[1]])):
        if draft not in ids and entry_id in left:
            ids[draft] = entry_id
            del left[entry_id]
    return ids


def _text(draft: DraftSense) -> str:
    """What tells the senses of a term apart: the definition, or the cells of a table's row."""
    return " ".join(value for _, value in draft.first.attributes) or draft.first.definition


def _stored_text(entry: StoredEntry) -> str:
    return " ".join(cell["value"] for cell in entry.get("attributes", ())) or entry.get("gloss") or ""


def _word_overlap(one: str, other: str) -> float:
    words, others = set(term_key(one).split()), set(term_key(other).split())
    return len(words & others) / (len(words | others) or 1)
