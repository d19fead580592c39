"""Gives entries and passages ids that stay the same when the source is edited and imported again."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from core_runtime.assistant.english.terms import term_key
from core_runtime.importing.records import K, Remark, Section, grouped, slug
from core_runtime.importing.write.senses import DraftSense
from core_runtime.text.tokens import without_marks

_MAX_SENSES_COMPARED = 50
StoredRow = Mapping[str, Any]


class _Ids(dict[K, str]):
    """The id of each row. No id is given twice, and a row keeps the first that it gets."""

    def __init__(self, taken: Iterable[str] = ()) -> None:
        self.taken, self._counts = set(taken), Counter[tuple[str, str]]()

    def give(self, row: K, wanted: str | None) -> None:
        if row not in self and wanted and wanted not in self.taken:
            self[row] = wanted
            self.taken.add(wanted)

    def make(self, row: K, stem: str, mark: str) -> None:
        """Give the stem, or else the stem with the mark and the lowest number that is free."""
        while row not in self:
            count = self._counts[stem, mark] = self._counts[stem, mark] + 1
            self.give(row, stem if count == 1 else f"{stem}{mark}{count}")


def entry_ids(drafts: Sequence[DraftSense], earlier: Sequence[StoredRow]) -> tuple[dict[DraftSense, str], list[Remark]]:
    """The file's own id, or else the id that the sense had in the last import, or else one made from the lemma."""
    ids, uses, warnings = _Ids[DraftSense](), Counter(draft.first.id for draft in drafts), []
    for draft in drafts:
        if uses[own := draft.first.id] == 1:
            ids.give(draft, own)
        elif own:
            reason = f"the id '{own}' is on {uses[own]} rows, so this one gets an id made from its term"
            warnings.append(Remark(draft.first.line, draft.first.term, reason))
    entries = grouped((term_key(entry["lemma"]), entry) for entry in earlier if entry["id"] not in ids.taken)
    for term, senses in grouped((term_key(draft.lemma), draft) for draft in drafts if draft not in ids).items():
        ids.update(_reused_ids(senses, entries.get(term, [])))
    ids.taken.update(entry["id"] for entry in earlier)
    for draft in drafts:
        ids.make(draft, re.sub(r"\W+", "_", without_marks(draft.lemma).lower()).strip("_")[:60] or "term", "_")
    return ids, warnings


def passage_ids(
    sections: Sequence[tuple[Section, str]], taken: Iterable[str], earlier: Sequence[StoredRow]
) -> tuple[dict[int, str], list[Remark]]:
    """The reader's id; or else the last import's for the same text, then for the same title; or else a new one.

    Each section comes with the id of its entry, if it has one.
    """
    ids, lines, warnings = _Ids[int](taken), dict[str, int](), []
    # A heading that comes to be repeated, or ceases to be, would otherwise change its id.
    places = [((row.get("source"), *row.get("headings", ())[1:], row.get("part", 1)), row) for row in earlier[::-1]]
    unchanged = {(*place, row["text"]): row["id"] for place, row in places}
    edited = {(*place, ""): row["id"] for place, row in places}
    for known in (unchanged, edited):
        for at, (section, _) in enumerate(sections):
            if section.id_is_derived:
                text = section.text if known is unchanged else ""
                ids.give(at, known.get((section.source, *section.headings[1:], section.part, text)))
    for at, (section, _) in enumerate(sections):
        ids.give(at, section.id)
        first = lines.setdefault(section.id, section.line)
        if section.id_is_derived:
            ids.make(at, section.id, ".")
        elif section.id and at not in ids:
            reason = f"the id '{section.id}' is in use on line {first}, so this one gets an id made from its title"
            warnings.append(Remark(section.line, section.title, reason))
    by_text = {(row.get("entry") or "", row["text"]): row["id"] for row in reversed(earlier)}
    by_title = {(row.get("entry") or "", term_key(row["title"])): row["id"] for row in reversed(earlier)}
    for at, (section, entry_id) in enumerate(sections):
        ids.give(at, by_text.get((entry_id, section.text)))
    for at, (section, entry_id) in enumerate(sections):
        ids.give(at, by_title.get((entry_id, term_key(section.title))))
    ids.taken.update(row["id"] for row in earlier)
    for at, (section, entry_id) in enumerate(sections):
        ids.make(at, f"{entry_id}#{slug(section.title)}" if entry_id else slug(section.title), "-")
    return ids, warnings


def _reused_ids(drafts: list[DraftSense], entries: list[StoredRow]) -> dict[DraftSense, str]:
    """Match one term's senses to its ids from the last import: by equal definition, then by the most similar."""
    by_gloss = grouped((_stored_text(entry), entry["id"]) for entry in reversed(entries))
    ids = {draft: same.pop() for draft in drafts if (same := by_gloss.get(_text(draft)))}
    left = {entry_id: gloss for gloss, unused in by_gloss.items() for entry_id in unused}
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


def _stored_text(entry: StoredRow) -> str:
    return " ".join(cell["value"] for cell in entry.get("attributes", ())) or entry.get("gloss") or ""


def _word_overlap(one: str, other: str) -> float:
    words, others = set(term_key(one).split()), set(term_key(other).split())
    return len(words & others) / (len(words | others) or 1)
