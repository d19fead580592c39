"""Reads a TBX termbase, in the 2008 (`martif`) or the 2019 (`tbx`) form. No DTD or entity is ever read."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from xml.etree.ElementTree import Element

from core_runtime.assistant.english.terms import quoted
from core_runtime.errors import InputError
from core_runtime.importing.languages import language_code
from core_runtime.importing.parse.markup import tidy
from core_runtime.importing.parse.xml_file import parse
from core_runtime.importing.records import LeftOut, Link, Options, Reading, Record, grouped

_LANGUAGE = "xml:lang"
_ENTRIES, _LANGUAGES, _TERMS = ("termEntry", "conceptEntry"), ("langSet", "langSec"), ("tig", "ntig", "termSec")
_STATUSES = ("administrativeStatus", "normativeAuthorization", "usageStatus")
_RETIRED = re.compile(r"deprecated|superseded|obsolete|notRecommended|forbidden", re.IGNORECASE)
_RELATIONS = {
    "superordinateConceptGeneric": "is_a",
    "broaderConceptGeneric": "is_a",
    "superordinateConceptPartitive": "part_of",
    "broaderConceptPartitive": "part_of",
    "superordinateConcept": "broader",
    "broaderConcept": "broader",
}
_READ = frozenset(("term", "definition", "subjectField", "context", "example", "partOfSpeech", *_STATUSES, *_RELATIONS))
_COLUMNS = {"term": "term", "definition": "definition", "domains": "subjectField", "examples": "context"}
_Data = dict[str, list[Element]]


def read(path: Path, options: Options) -> Reading:
    root, lines, encoding = parse(path)
    reading = Reading([], _COLUMNS, encoding=encoding)
    termbase = _Termbase(reading, options.language, root.get(_LANGUAGE, ""))
    for entry in (one for one in lines if one.tag in _ENTRIES):
        records = list(termbase.records(entry, lines[entry]))
        reading.records += records
        reading.left_out += (LeftOut(lines[entry], text, why) for text, why in termbase.unkept(entry, records) if text)
    if not reading.records:
        raise InputError(f"{path}:1: has no termEntry or conceptEntry. Check that it is a termbase in TBX.")
    reading.left_out += (LeftOut(1, text, "outside the termbase's entries") for text in _outside(root))
    return replace(reading, unused_columns=tuple(sorted(termbase.unused)))


def _outside(element: Element) -> Iterator[str]:
    """The text of the header and the back matter."""
    if element.tag not in _ENTRIES:
        yield from filter(str.strip, (element.text or "", *(child.tail or "" for child in element)))
        for child in element:
            yield from _outside(child)


class _Termbase:
    """The entries in one language. `unused` collects the kinds of data that were not imported."""

    def __init__(self, reading: Reading, language: str, working_language: str) -> None:
        self._language, self._working_language = language.lower().replace("_", "-"), working_language
        self._reading, self.unused = reading, set[str]()

    def unkept(self, entry: Element, records: Sequence[Record]) -> Iterator[tuple[str, str]]:
        """The text of an entry that its records do not hold, with the reason."""
        levels = [entry]
        for section in (one for one in entry if one.tag in _LANGUAGES):
            if self._is_wanted(_language_of(section, "")):
                levels += [section, *(one for one in section if one.tag in _TERMS)]
            else:
                yield from ((text.strip(), "in another language") for text in section.itertext())
        for level in levels:
            data = self._data(level)
            for kind, elements in data.items():
                for text in map(_text, elements):
                    if kind == "definition" and any(text in record.definition for record in records):
                        continue
                    if records[0].skip or (level.tag in _TERMS and _RETIRED.search(_status(data))):
                        yield text, "a deprecated term, or a concept with no term in the language"
                    elif kind == "definition":
                        yield text, "a further definition, or one in another language"
                    elif kind not in ("term", "subjectField", "context", "example"):
                        yield text, f"{kind} is not imported as text"

    def records(self, entry: Element, line: int) -> Iterator[Record]:
        """A record for the concept, or one for each definition if its terms have definitions of their own."""
        entry_id = entry.get("id", "")
        sections = [one for one in entry if one.tag in _LANGUAGES and self._is_wanted(_language_of(one, ""))]
        sections.sort(key=lambda section: _language_of(section, "").lower() != self._language)
        shared = [*map(self._data, sections), self._data(entry)]
        terms = [self._data(one) for section in sections for one in section if one.tag in _TERMS]
        terms = sorted(
            (term for term in terms if _texts("term", term)), key=lambda term: "preferred" not in _status(term)
        )
        if not terms:
            reason = f"no term in the language '{self._language}'. Add one, or choose with --language"
            yield Record(line, entry_id, id=entry_id, skip=reason)
            return
        current = [term for term in terms if not _RETIRED.search(_status(term))]
        if not current:
            yield Record(line, _texts("term", terms[0])[0], id=entry_id, skip="deprecated")
            return
        for term in terms:
            if _RETIRED.search(_status(term)):
                self._reading.warn(line, _texts("term", term)[0], "a deprecated term, so it was left out")

        general = [*map(self._definition, shared[:-1]), self._definition(shared[-1], self._working_language)]
        fallback = next(filter(None, [*general, *map(self._definition, (*current, *terms))]), "")
        senses = grouped((self._definition(term) or fallback, term) for term in current)
        for text in dict.fromkeys(general):
            if text and text not in senses:
                reason = f"a further definition was left out: {quoted(text, 60)}"
                self._reading.warn(line, _texts("term", current[0])[0], reason)
        for number, (definition, named) in enumerate(senses.items(), start=1):
            record = _record(line, definition, named, shared)
            yield replace(record, id=f"{entry_id}_{number}" if entry_id and number > 1 else entry_id)

    def _is_wanted(self, tag: str) -> bool:
        return not tag or language_code(tag) == language_code(self._language)

    def _definition(self, data: _Data, inherited: str = "") -> str:
        wanted = (one for one in data.get("definition", ()) if self._is_wanted(_language_of(one, inherited)))
        return "\n\n".join(filter(None, map(_text, wanted)))

    def _data(self, level: Element) -> _Data:
        """The data of an entry, a language or a term, by kind: the `type` of an element, or else its name."""
        kinds = ((one.tag if one.tag == "term" else one.get("type", one.tag), one) for one in _ungrouped(level))
        found = grouped((kind[:1].lower() + kind[1:], one) for kind, one in kinds)
        self.unused |= found.keys() - _READ
        return found


def _ungrouped(level: Element) -> Iterator[Element]:
    for one in level:
        yield from _ungrouped(one) if one.tag.endswith("Grp") else [one] * (one.tag not in (*_LANGUAGES, *_TERMS))


def _record(line: int, definition: str, terms: Sequence[_Data], shared: Sequence[_Data]) -> Record:
    name, *aliases = _texts("term", *terms)
    pos = "".join(_texts("partOfSpeech", terms[0])[:1]).lower()
    return Record(
        line,
        name,
        definition,
        pos=pos if pos in ("noun", "verb", "adjective", "adverb") else "",
        aliases=tuple(aliases),
        domains=tuple(_texts("subjectField", *shared, *terms)),
        examples=(*_texts("context", *shared, *terms), *_texts("example", *shared, *terms)),
        links=tuple(
            Link(relation, element.get("target") or _text(element))
            for kind, relation in _RELATIONS.items()
            for data in shared
            for element in data.get(kind, ())
        ),
        is_concept=True,
    )


def _language_of(element: Element, inherited: str) -> str:
    return element.get(_LANGUAGE) or element.get("lang") or inherited


def _status(term: _Data) -> str:
    return " ".join(text for kind in _STATUSES for text in _texts(kind, term))


def _texts(kind: str, *levels: _Data) -> list[str]:
    return [text for data in levels for element in data.get(kind, ()) if (text := _text(element))]


def _text(element: Element) -> str:
    return tidy("".join(element.itertext()))
