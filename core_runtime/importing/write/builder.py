"""Builds a pack's rows from records. It reads and writes nothing."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from core_runtime.assistant.english.terms import counted, term_key
from core_runtime.assistant.knowledge.linker import ENTRIES, PASSAGES
from core_runtime.importing.interpret.columns import RELATIONS
from core_runtime.importing.interpret.headwords import bare_term, slashed_names, without_the
from core_runtime.importing.interpret.questions import without_questions
from core_runtime.importing.languages import language_code
from core_runtime.importing.parse.grid import REPEATED, SKIPPED, UNUSED
from core_runtime.importing.records import LeftOut, Options, Reading, Record, Remark, Section
from core_runtime.importing.write.ids import StoredRow, entry_ids, passage_ids
from core_runtime.importing.write.parents import Parents
from core_runtime.importing.write.senses import DraftSense, group_senses, spellings
from core_runtime.importing.write.term_forms import running_forms
from core_runtime.packs.models.grammar import NounClass
from core_runtime.ratification.cycles import cycles


@dataclass(frozen=True, slots=True)
class Built:
    entries: list[dict[str, Any]]
    facts: list[dict[str, Any]]
    passages: list[dict[str, Any]]
    merged: list[Remark]
    skipped: list[Remark]
    missing_parents: list[Remark]
    warnings: list[Remark]
    left_out: list[LeftOut]
    """The text of the records that no entry holds."""


def build(reading: Reading, file_name: str, options: Options, earlier: Mapping[str, Sequence[StoredRow]]) -> Built:
    """Every record becomes an entry, is merged into one, or is skipped. `earlier` is the last import, by file."""
    records = reading.records if options.term else list(without_questions(reading.records))
    drafts, merged, skipped = group_senses(records, file_name)
    ids, warnings = entry_ids(drafts, earlier[ENTRIES])
    warnings += _undefined([draft.first for draft in drafts if not draft.first.says_something])
    lemmas = [draft.lemma for draft in drafts]
    forms: Sequence[tuple[str, NounClass | None]] = [(lemma, None) for lemma in lemmas]
    if language_code(options.language) == "en":
        forms = running_forms(lemmas, [draft.first.definition for draft in drafts])
    terms, entries = set(map(term_key, lemmas)), []
    for draft, form in zip(drafts, forms, strict=True):
        lemma, noun_class = (draft.lemma, None) if draft.first.attributes else form
        entries.append(_entry(draft, ids[draft], lemma, noun_class, terms))
        if names := _other_names(draft, draft.lemma, terms):
            reason = f"read as {len(names)} names for one thing. If they differ, join them with 'and'"
            warnings.append(Remark(draft.first.line, draft.lemma, reason))

    parents = Parents(drafts, [record for record in records if record.skip])
    facts = {}
    for draft in drafts:
        for written, parent in parents.of(draft):
            relation = "is_a" if written == "broader" and options.broader_is_a else written
            fact = {"subject": ids[draft], "relation": relation, "object": ids[parent], "source": draft.source}
            facts[draft, relation, parent] = fact
    warnings += _cycle_warnings(list(facts))
    sections = [(section, ids[draft]) for draft in drafts for record in draft.records for section in record.sections]
    sections += ((section, "") for section in reading.sections)
    named, repeated = passage_ids(sections, ids.values(), earlier[PASSAGES])
    passages = [_passage(section, named[at], entry_id, file_name) for at, (section, entry_id) in enumerate(sections)]
    missing = sorted(set(parents.missing))
    left_out = list(_records_left_out(records, ids, missing))
    return Built(entries, list(facts.values()), passages, merged, skipped, missing, warnings + repeated, left_out)


def _cycle_warnings(links: Sequence[tuple[DraftSense, str, DraftSense]]) -> Iterator[Remark]:
    for relation in RELATIONS:
        for cycle in cycles((child, parent, child) for child, said, parent in links if said == relation):
            path = " → ".join(draft.lemma for draft in (*cycle, cycle[0]))
            reason = f"{relation} cycle: {path}. Remove one of these links"
            yield Remark(cycle[0].first.line, cycle[0].first.term, reason)


def _undefined(records: Sequence[Record]) -> list[Remark]:
    """A warning for each row with no definition. Thesaurus concepts often have none, so they share one warning."""
    reason = "imported with no definition"
    remarks = [
        Remark(record.line, record.term, f"{reason}, for its place in the hierarchy")
        for record in records
        if not record.is_concept
    ]
    if concepts := [record for record in records if record.is_concept]:
        others = f", like {counted(len(concepts) - 1, 'other concept')}" if concepts[1:] else ""
        remarks.append(Remark(concepts[0].line, concepts[0].term, reason + others))
    return remarks


def _entry(
    draft: DraftSense, entry_id: str, lemma: str, noun_class: NounClass | None, terms: set[str]
) -> dict[str, Any]:
    aliases = [*draft.aliases, *_other_names(draft, lemma, terms)]
    if (bare := bare_term(lemma)) and term_key(bare) not in terms:
        aliases.append(bare)
    aliases += filter(None, map(without_the, (lemma, *aliases)))
    first, domains = draft.first, (name for record in draft.records for name in record.domains)
    entry = {
        "id": entry_id,
        "lemma": lemma,
        "gloss": first.definition,
        "pos": first.pos,
        "noun_class": noun_class.value if noun_class and first.pos in ("", "noun") else None,
        "plural": first.plural,
        "aliases": [same[0] for same in spellings([lemma, *aliases])[1:]],
        "semantic_domains": [same[0] for same in spellings(domains)],
        "examples": list(dict.fromkeys(example for record in draft.records for example in record.examples)),
        "attributes": [{"name": name, "value": value} for name, value in first.attributes],
        "source": draft.source,
    }
    return {key: value for key, value in entry.items() if value}


def _passage(section: Section, passage_id: str, entry_id: str, file_name: str) -> dict[str, Any]:
    passage = {
        "id": passage_id,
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
    return {key: value for key, value in passage.items() if value}


def _other_names(draft: DraftSense, lemma: str, terms: set[str]) -> tuple[str, ...]:
    """The names on each side of a slash, unless one is a term itself or the lemma is the name of a row or concept."""
    names = slashed_names(lemma, draft.first.definition)
    exact = draft.first.attributes or draft.first.is_concept
    return () if exact or not terms.isdisjoint(map(term_key, names)) else names


def _records_left_out(
    records: Sequence[Record], ids: Mapping[DraftSense, str], missing_parents: Sequence[Remark]
) -> Iterator[LeftOut]:
    """Skipped records, what merged ones repeat, and the ids, URLs and parents that an entry has no place for."""
    draft_of = {id(record): draft for draft in ids for record in draft.records}
    unlinked = {remark.line for remark in missing_parents}
    for record in records:
        if (draft := draft_of.get(id(record))) and record is draft.first:
            lost = {
                "an id that several rows have": [] if record.attributes or record.id == ids[draft] else [record.id],
                UNUSED: [] if record.url == draft.source else [record.url],
                "the parents of a row, of which one was not found": record.parents if record.line in unlinked else [],
            }
        else:
            own = [value for _, value in record.attributes] or [
                *(record.definition, record.id, record.url, record.source, record.pos, record.plural),
                *(*record.aliases, *record.domains, *record.examples, *record.parents),
            ]
            sections = [text for section in record.sections for text in (section.title, section.text)]
            lost = {REPEATED: [record.term, *own]} if draft else {SKIPPED: [record.term, *own, *sections]}
        for reason, texts in lost.items():
            if text := "\n".join(filter(None, texts)):
                yield LeftOut(record.line, text, reason)
