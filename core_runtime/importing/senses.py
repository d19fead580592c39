"""Sorts records into senses, repeats and rows that are left out."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from core_runtime.assistant.english.nouns import is_acronym
from core_runtime.assistant.english.terms import term_key
from core_runtime.importing.headwords import split_acronym
from core_runtime.importing.records import Record, Remark

_LONGEST_TERM = 300


@dataclass(eq=False, slots=True)
class DraftSense:
    """A sense on its way to being an entry. The first record gave it, and the others were merged into it."""

    lemma: str
    source: str
    records: list[Record]

    @property
    def first(self) -> Record:
        return self.records[0]

    @property
    def aliases(self) -> list[str]:
        return [alias for record in self.records for alias in (*split_acronym(record.term)[1], *record.aliases)]


def name_key(name: str) -> str:
    """Equal for two spellings of one name. Case tells acronyms apart."""
    return name if is_acronym(name) else term_key(name) or name


def gather(records: Sequence[Record], file_name: str) -> tuple[list[DraftSense], list[Remark], list[Remark]]:
    """The senses in the order of the records, the merged rows and the skipped rows."""
    rows = [record for record in records if not record.is_concept]
    parents = {term_key(part) for record in rows if not record.skip for part in _targets(record)}
    drafts: dict[tuple[str, str, str], DraftSense] = {}
    defined: dict[str, list[DraftSense]] = {}
    places: dict[DraftSense, int] = {}
    merged, skipped = [], []
    # Rows with a definition go first, so that a bare mention finds its sense wherever that stands.
    for ordinal, record in sorted(enumerate(records, start=1), key=lambda pair: not pair[1].definition):
        lemma = split_acronym(record.term)[0]
        name = name_key(lemma)
        key = (name, record.definition, record.pos if record.definition else record.id or record.url)
        if record.is_concept:
            key = (name, "", f"#{ordinal}")
        same = drafts.get(key)
        if key[1:] == ("", "") and len(defined.get(name, ())) == 1:
            same = defined[name][0]
        if reason := record.skip or _unusable(record) or (not same and _says_nothing(record, parents)):
            skipped.append(Remark(record.line, record.term, reason))
        elif same:
            same.records.append(record)
            what = "same term and definition" if record.definition else "no definition, and the same term"
            merged.append(Remark(record.line, record.term, f"{what} as line {same.first.line}"))
        else:
            source = record.source or record.url or f"{file_name}, entry {record.id or ordinal}"
            drafts[key] = DraftSense(lemma, source, [record])
            places[drafts[key]] = ordinal
            if record.definition:
                defined.setdefault(name, []).append(drafts[key])
    return sorted(places, key=places.__getitem__), sorted(merged), sorted(skipped)


def _targets(record: Record) -> Iterator[str]:
    for link in record.links:
        yield from (link.target, *link.target.split(","), link.target.replace("#", "/").rpartition("/")[2])


def _unusable(record: Record) -> str:
    if not record.term:
        return "no term"
    if len(record.term) > _LONGEST_TERM:
        return f"the term is over {_LONGEST_TERM} characters long. Check that it is in the right column"
    return ""


def _says_nothing(record: Record, parents: set[str]) -> str:
    """A term alone is most often a section heading or a footer, unless it has a place in the hierarchy."""
    if record.definition or record.links or record.is_concept:
        return ""
    names = {term_key(name) for name in (record.term, split_acronym(record.term)[0], record.id, record.url) if name}
    return "no definition" if names.isdisjoint(parents) else ""
