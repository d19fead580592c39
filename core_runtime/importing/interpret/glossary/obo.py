"""Reads the terms of an OBO ontology."""

import html
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from core_runtime.errors import InputError
from core_runtime.importing.languages import is_language, language_code
from core_runtime.importing.parse.cell_text import plain_line
from core_runtime.importing.parse.markup import tidy
from core_runtime.importing.parse.obo_file import Stanza, bare, parse, quotation
from core_runtime.importing.records import Link, Options, Reading, Record

_LINKS = {"is_a": "is_a", "instance_of": "is_a", "disjoint_from": "disjoint_with"}
# These tags hold ids, not text.
_IDS = frozenset(
    (*_LINKS, "id", "alt_id", "xref", "relationship", "intersection_of", "union_of", "consider", "replaced_by")
)
_PART_OF = frozenset(("part_of", "part of", "BFO:0000050", "OBO_REL:part_of"))
# With one of these qualifiers, a link holds only in some context, or says that there is no such link.
_CONDITIONAL = re.compile(r'\b(?:gci_relation|gci_filler|all_only)\s*=|[cC]ardinality\s*=\s*"?0')
_NOTE = re.compile(r"\(([^()]*\bexact\b[^()]*)\)$", re.IGNORECASE)
_COLUMNS = {"term": "name", "definition": "def", "aliases": "EXACT synonyms", "domains": "namespace"}


def read(path: Path, options: Options) -> Reading:
    (header, *stanzas), encoding = parse(path)
    terms = _joined([stanza for stanza in stanzas if stanza.kind in ("term", "instance")])
    if not terms:
        raise InputError(f"{path}:1: has no [Term] stanza. Check that it is an ontology in OBO format.")
    reading = Reading([], _COLUMNS, encoding=encoding)
    for name in header.all("import"):
        reading.warn(header.line, name, "an imported ontology is never fetched, so its terms are left out")
    ontology = _Ontology(reading, header, stanzas, language_code(options.language))
    reading.records += map(ontology.record, terms)
    for stanza in (header, *(one for one in stanzas if one.kind not in ("term", "instance"))):
        ontology.leave_out(stanza, "the header, or a stanza that is not a term")
    return reading


def _joined(stanzas: Sequence[Stanza]) -> list[Stanza]:
    """Merge the stanzas that share an id, since they describe one term."""
    terms: dict[str | int, Stanza] = {}
    for stanza in stanzas:
        if (first := terms.setdefault(stanza.one("id") or stanza.line, stanza)) is not stanza:
            first.unread += stanza.unread
            for tag, values in stanza.clauses.items():
                first.clauses.setdefault(tag, []).extend(values)
    return list(terms.values())


class _Ontology:
    """Turns term stanzas into records, using the declarations elsewhere in the file."""

    def __init__(self, reading: Reading, header: Stanza, stanzas: Sequence[Stanza], language: str) -> None:
        self._reading, self._language, self._namespace = reading, language, header.one("default-namespace")
        self._synonym_types = {value.split()[0]: value for value in header.all("synonymtypedef")}
        self._part_of = _PART_OF | {
            stanza.one("id")
            for stanza in stanzas
            if stanza.kind == "typedef" and not _PART_OF.isdisjoint((stanza.one("name"), *stanza.all("xref")))
        }
        ids = {stanza.one("id") for stanza in stanzas}
        self._current = {old: one.one("id") for one in stanzas for old in one.all("alt_id") if old not in ids}

    def record(self, term: Stanza) -> Record:
        name, term_id = term.one("name"), term.one("id")
        if term.one("is_obsolete").lower() == "true":
            successors = " and ".join(term.all("replaced_by"))
            reason = f"obsolete, replaced by {successors}" if successors else "obsolete"
            self.leave_out(term, "an obsolete term")
            return Record(term.line, name or term_id, id=term_id, skip=reason)
        self.leave_out(term)
        for line, _ in term.unread:
            self._reading.warn(line, name, "this line is not 'tag: value', so it was left out")
        synonyms = list(self._synonyms(term))
        namespace = term.one("namespace") or self._namespace
        return Record(
            term.line,
            name or term_id,
            next((plain_line(text) if "</" in text else text for text, _ in self._quotations(term, "def")), ""),
            id=term_id,
            plural=next((text for text, is_plural in synonyms if is_plural and _inflects(text, name)), ""),
            aliases=tuple(text for text, _ in synonyms),
            domains=tuple(filter(None, [tidy(namespace.replace("_", " "))])),
            links=tuple(dict.fromkeys(Link(relation, self._current.get(to, to)) for relation, to in self._links(term))),
            skip="" if name else "no name",
            is_concept=True,
        )

    def leave_out(self, stanza: Stanza, reason: str = "") -> None:
        """Note the text of all a stanza's clauses, given a reason, or else of those that a record has no place for."""
        for line, text in stanza.unread:
            self._reading.leave_out(line, text, "a line that is not 'tag: value'")
        for tag, values in stanza.clauses.items():
            if tag in _IDS or (not reason and tag in ("synonym", "exact_synonym")):
                continue
            is_read = not reason and tag in ("name", "def", "namespace")
            why = reason or (f"a further {tag}" if is_read else f"the tag {tag} is not imported")
            for value in values[is_read:]:
                self._reading.leave_out(stanza.line, found[0] if (found := quotation(value)) else bare(value), why)

    def _quotations(self, term: Stanza, tag: str) -> Iterator[tuple[str, list[str]]]:
        for value in term.written(tag):
            if found := quotation(value):
                yield found
            else:
                reason = f"a {tag} is not inside double quotes, so it was left out"
                self._reading.warn(term.line, term.one("name"), reason)
                self._reading.leave_out(term.line, bare(value), "not inside double quotes")

    def _synonyms(self, term: Stanza) -> Iterator[tuple[str, bool]]:
        """Each exact synonym in the language, and whether it is marked as a plural."""
        older = [(text, ["EXACT", *words]) for text, words in self._quotations(term, "exact_synonym")]
        for text, words in (*self._quotations(term, "synonym"), *older):
            # A synonym with no scope of its own has that of its type.
            if words and words[0] in self._synonym_types:
                words = [self._synonym_types[words[0]].split()[-1], *words]
            if "EXACT" not in words[:1]:
                self._reading.leave_out(term.line, text, "a synonym that is not exact")
                continue
            written = text
            described = " ".join(self._synonym_types.get(word, word) for word in words[1:])
            # Some ontologies repeat the scope and the type in the text: "leaves (exact, plural)".
            if note := _NOTE.search(text):
                text, described = text[: note.start()], f"{described} {note[1]}"
            marks = re.findall(r"[^\W\d_]{4,}", described.lower())
            languages = {language_code(mark) for mark in marks if is_language(mark)}
            if (text := tidy(html.unescape(text) if "&#" in text else text)) and languages <= {self._language}:
                yield text, "plural" in marks or "OMO:0003004" in words
                if note:
                    self._reading.leave_out(term.line, note[0], "a synonym's note of its scope")
            else:
                self._reading.leave_out(term.line, written, "in another language")

    def _links(self, term: Stanza) -> Iterator[tuple[str, str]]:
        for tag in (*_LINKS, "relationship", "intersection_of"):
            for value in term.written(tag):
                words = [] if _CONDITIONAL.search(value) else bare(value).split()
                if words and (tag in _LINKS or (len(words) == 1 and tag == "intersection_of")):
                    yield _LINKS.get(tag, "is_a"), words[0]
                elif len(words) == 2 and words[0] in self._part_of:
                    yield "part_of", words[1]


def _inflects(plural: str, name: str) -> bool:
    """Whether a plural is the name's own, and not that of one of its synonyms."""
    words, others = name.lower().split(), plural.lower().split()
    if len(words) != len(others):
        return False
    changed = [(word, other) for word, other in zip(words, others, strict=True) if word != other]
    return len(changed) == 1 and changed[0][1].startswith(changed[0][0][: max(3, len(changed[0][0]) - 2)])
