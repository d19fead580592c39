"""Finds the text of records that does not reach an entry."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from core_runtime.importing.parse.grid import REPEATED, SKIPPED, UNUSED
from core_runtime.importing.records import LeftOut, Record, Remark
from core_runtime.importing.write.senses import DraftSense


def records_left_out(
    records: Sequence[Record], ids: Mapping[DraftSense, str], missing_parents: Sequence[Remark]
) -> Iterator[LeftOut]:
    """Skipped records, what merged ones repeat, and the ids, URLs and parents that an entry has no place for."""
    draft_of = {id(record): draft for draft in ids for record in draft.records}
    unlinked = {remark.line for remark in missing_parents}
    for record in records:
        draft = draft_of.get(id(record))
        if draft and record is draft.first:
            if not record.attributes:
                yield from _left_out(record, [record.id] * (record.id != ids[draft]), "an id that several rows have")
            yield from _left_out(record, [record.url] * (record.url != draft.source), UNUSED)
            if record.line in unlinked:
                yield from _left_out(record, _targets(record), "the parents of a row, of which one was not found")
            continue
        own = [value for _, value in record.attributes] or [
            *(record.definition, record.id, record.url, record.source, record.pos, record.plural),
            *(*record.aliases, *record.domains, *record.examples, *_targets(record)),
        ]
        sections = [] if draft else [text for section in record.sections for text in (section.title, section.text)]
        yield from _left_out(record, [record.term, *own, *sections], REPEATED if draft else SKIPPED)


def _targets(record: Record) -> list[str]:
    return [link.target for link in record.links]


def _left_out(record: Record, texts: Iterable[str], reason: str) -> list[LeftOut]:
    text = "\n".join(filter(None, texts))
    return [LeftOut(record.line, text, reason)] if text else []
