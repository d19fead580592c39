"""Builds a pack's passages from sections, with ids that stay the same when the source is edited."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from core_runtime.assistant.english.terms import term_key
from core_runtime.importing.records import Remark, Section, slug

StoredPassage = Mapping[str, Any]


def build_passages(
    sections: Sequence[tuple[Section, str | None]],
    file_name: str,
    entry_ids: Iterable[str],
    earlier: Sequence[StoredPassage],
) -> tuple[list[dict[str, Any]], list[Remark]]:
    """A row for each section, which comes with the id of its entry if it has one, and warnings of repeated ids."""
    ids, warnings = _assign_ids(sections, set(entry_ids), earlier)
    rows = []
    for at, (section, entry_id) in enumerate(sections):
        row = {
            "id": ids[at],
            "title": section.title,
            "text": section.text,
            "headings": list(section.headings),
            "questions": list(section.questions),
            "keywords": list(section.keywords),
            "entry": entry_id,
            "part": section.part if section.parts > 1 else None,
            "parts": section.parts if section.parts > 1 else None,
            "source": section.source or file_name,
            "url": section.url,
        }
        rows.append({key: value for key, value in row.items() if value})
    return rows, warnings


def _assign_ids(
    sections: Sequence[tuple[Section, str | None]], taken: set[str], earlier: Sequence[StoredPassage]
) -> tuple[dict[int, str], list[Remark]]:
    """The reader's id; or else the last import's for the same text, then for the same title; or else a new one."""
    ids: dict[int, str] = {}
    warnings = []

    def give(at: int, wanted: str | None) -> None:
        if at not in ids and wanted and wanted not in taken:
            ids[at] = wanted
            taken.add(wanted)

    # A heading that comes to be repeated, or ceases to be, would otherwise change its id.
    places = [((row.get("source"), *row.get("headings", ())[1:], row.get("part", 1)), row) for row in earlier[::-1]]
    unchanged = {(*place, row["text"]): row["id"] for place, row in places}
    edited = {(*place, ""): row["id"] for place, row in places}
    for known in (unchanged, edited):
        for at, (section, _) in enumerate(sections):
            if section.id_is_derived:
                text = section.text if known is unchanged else ""
                give(at, known.get((section.source, *section.headings[1:], section.part, text)))
    for at, (section, _) in enumerate(sections):
        give(at, section.id)
        count = 1
        while section.id_is_derived and at not in ids:
            give(at, f"{section.id}.{(count := count + 1)}")
        if section.id and at not in ids:
            reason = f"the id '{section.id}' is in use already, so this one gets an id made from its title"
            warnings.append(Remark(section.line, section.title, reason))
    by_text = {(row.get("entry"), row["text"]): row["id"] for row in reversed(earlier)}
    by_title = {(row.get("entry"), term_key(row["title"])): row["id"] for row in reversed(earlier)}
    for at, (section, entry_id) in enumerate(sections):
        give(at, by_text.get((entry_id, section.text)))
    for at, (section, entry_id) in enumerate(sections):
        give(at, by_title.get((entry_id, term_key(section.title))))
    taken.update(row["id"] for row in earlier)
    counts: dict[str, int] = {}
    for at, (section, entry_id) in enumerate(sections):
        stem = f"{entry_id}#{slug(section.title)}" if entry_id else slug(section.title)
        while at not in ids:
            counts[stem] = counts.get(stem, 0) + 1
            give(at, stem if counts[stem] == 1 else f"{stem}-{counts[stem]}")
    return ids, warnings
