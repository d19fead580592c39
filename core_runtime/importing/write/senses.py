"""Groups records into senses, merging duplicates and skipping unusable rows."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from core_runtime.assistant.english.nouns import is_acronym
from core_runtime.assistant.english.terms import term_key
from core_runtime.importing.interpret.headwords import split_acronym
from core_runtime.importing.records import Record, Remark, grouped

_LONGEST_TERM = 300


@dataclass(eq=False, slots=True)
class DraftSense:
    """A sense that has no id yet. `records` holds the row that introduced it, then the rows merged into it."""

    lemma: str
    source: str
    records: list[Record]

    @property
    def first(self) -> Record:
        return self.records[0]

    @property
    def aliases(self) -> list[str]:
        names = []
        for record in self.records:
            long, short = split_acronym(record.term)
            names += [long] if record.attributes else []
            names += (*short, *record.aliases)
        return names


def _name_key(name: str) -> str:
    """A key under which spellings of one name compare equal. Acronyms keep their case."""
    return name if is_acronym(name) else term_key(name) or name


def spellings(names: Iterable[str]) -> list[list[str]]:
    """The ways in which each name is written."""
    return list(grouped((_name_key(name), name) for name in names).values())


def group_senses(records: Sequence[Record], file_name: str) -> tuple[list[DraftSense], list[Remark], list[Remark]]:
    """The senses in the order of the records, the merged rows and the skipped rows.

    A row of a table keeps its name as written, and is merged only with one that is identical.
    """
    rows = [record for record in records if not record.is_concept]
    parents = {term_key(part) for record in rows if not record.skip for part in _targets(record)}
    drafts: dict[tuple[object, ...], DraftSense] = {}
    defined: dict[str, list[DraftSense]] = {}
    places: dict[DraftSense, int] = {}
    merged, skipped = [], []
    # Rows with a definition go first, so that a row without one can merge into a sense later in the file.
    for ordinal, record in sorted(enumerate(records, start=1), key=lambda pair: not pair[1].definition):
        lemma = record.term if record.attributes else split_acronym(record.term)[0]
        name = _name_key(lemma)
        key: tuple[object, ...] = (lemma, record.attributes)
        if record.is_concept:
            key = (name, "", f"#{ordinal}")
        elif not record.attributes:
            key = (name, record.definition, record.pos if record.definition else record.id or record.url)
        same = drafts.get(key)
        if key[1:] == ("", "") and len(defined.get(name, ())) == 1:
            same = defined[name][0]
        if reason := record.skip or _bad_term_reason(record) or (not same and _undefined_reason(record, parents)):
            skipped.append(Remark(record.line, record.term, reason))
        elif same:
            same.records.append(record)
            what = "same term and definition" if record.definition else "no definition, and the same term"
            what = "same cells" if record.attributes else what
            merged.append(Remark(record.line, record.term, f"{what} as line {same.first.line}"))
        else:
            source = record.source or record.url or f"{file_name}, entry {record.id or ordinal}"
            drafts[key] = DraftSense(lemma, source, [record])
            places[drafts[key]] = ordinal
            if record.definition:
                defined.setdefault(name, []).append(drafts[key])
    return sorted(places, key=places.__getitem__), sorted(merged), sorted(skipped)


def _targets(record: Record) -> Iterator[str]:
    for name in record.parents:
        yield from (name, *name.split(","), name.replace("#", "/").rpartition("/")[2])


def _bad_term_reason(record: Record) -> str:
    if not record.term:
        return "no term"
    if len(record.term) > _LONGEST_TERM:
        return f"the term is over {_LONGEST_TERM} characters long. Check that it is in the right column"
    return ""


def _undefined_reason(record: Record, parents: set[str]) -> str:
    """ "no definition" for a row with only a term, which is usually a heading or footer; otherwise "".

    A concept, and a row that has or is a parent, needs no definition.
    """
    if record.says_something or record.links or record.is_concept:
        return ""
    names = {term_key(name) for name in (record.term, split_acronym(record.term)[0], record.id, record.url) if name}
    return "no definition" if names.isdisjoint(parents) else ""
