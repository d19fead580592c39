"""Reads the concepts of a SKOS thesaurus."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from rdflib import Graph
from rdflib.term import BNode, Literal, Node, URIRef

from core_runtime.assistant.english.terms import quoted
from core_runtime.errors import InputError
from core_runtime.importing.interpret.held_back import held_back
from core_runtime.importing.languages import language_code
from core_runtime.importing.parse.cell_text import plain_text
from core_runtime.importing.parse.markup import tidy
from core_runtime.importing.parse.rdf_file import BASE, Resource, parse
from core_runtime.importing.records import LeftOut, Link, Options, Reading, Record, Remark, grouped

_PREFIXES = Graph().namespace_manager
_PREFIXES.bind("isothes", "http://purl.org/iso25964/skos-thes#")
_PREFIXES.bind("skosxl", "http://www.w3.org/2008/05/skos-xl#")


def _iris(names: str) -> dict[str, str]:
    return {str(_PREFIXES.expand_curie(name)): name for name in names.split()}


# For the term and the definition, the first property with text in the language is used.
_TERM = _iris("skos:prefLabel skosxl:prefLabel rdfs:label")
_DEFINITION = _iris("skos:definition dcterms:description dc:description rdfs:comment")
_SCOPE_NOTE = _iris("skos:scopeNote")
_NOTES = _SCOPE_NOTE | _iris("skos:note skos:editorialNote skos:historyNote skos:changeNote")
_ALIASES = _iris("skos:prefLabel skosxl:prefLabel skos:altLabel skosxl:altLabel")
_EXAMPLES = _iris("skos:example")
_WORDED = _TERM | _DEFINITION | _NOTES | _ALIASES | _EXAMPLES
_TEXT = _iris("skosxl:literalForm rdf:value")
_BROADER = _iris("skos:broader isothes:broaderGeneric isothes:broaderInstantial isothes:broaderPartitive")
_NARROWER = _iris("skos:narrower isothes:narrowerGeneric isothes:narrowerInstantial isothes:narrowerPartitive")
# Several vocabularies have these, so they are known by the end of their IRI.
_TO_WHOLE = re.compile(r"[/#](?:broaderPartitive|(?:is)?PartOf)$", re.IGNORECASE)
_TO_PART = re.compile(r"[/#](?:narrowerPartitive|hasPart)$", re.IGNORECASE)
_MARKUP_LANGUAGE = re.compile(r"""\s*<\w+\s[^<>]*?\blang=["']([\w-]+)""")
_SAID_OF_CONCEPTS = _BROADER | _NARROWER | _iris("skos:related skos:topConceptOf")
_NAMING_CONCEPTS = _BROADER | _NARROWER | _iris("skos:related skos:hasTopConcept")
_OTHER_KINDS = _iris("skos:ConceptScheme skos:Collection skos:OrderedCollection skosxl:Label owl:Ontology")
_TYPE, _SUBCLASS, _CONCEPT, _IN_SCHEME = _iris("rdf:type rdfs:subClassOf skos:Concept skos:inScheme")
_DEPRECATED, _REPLACED = _iris("owl:deprecated dcterms:isReplacedBy")
_RETIRED = re.compile(r"(?:^|[/#]|status)(?:deprecated|obsolete|retired|superseded|withdrawn)$", re.IGNORECASE)


def read(path: Path, options: Options) -> Reading:
    resources, encoding = parse(path)
    thesaurus = _Thesaurus(resources, options)
    if not thesaurus.concepts:
        raise InputError(f"{path}:1: has no SKOS concept. Give each term the type skos:Concept and a skos:prefLabel.")
    records = [thesaurus.record(concept) for concept in thesaurus.concepts]
    columns = {role: ", ".join(sorted(names)) for role, names in thesaurus.used.items() if names}
    unused, left_out = tuple(sorted(thesaurus.unused)), list(thesaurus.left_out(records))
    return Reading(records, columns, unused, encoding, warnings=thesaurus.warnings, left_out=left_out)


class _Thesaurus:
    """The concepts of a file, in one language.

    `used` collects the properties that gave terms and definitions, and `unused` those whose text was left out.
    """

    def __init__(self, resources: Mapping[Node, Resource], options: Options) -> None:
        self._resources, self._options = resources, options
        self._language = options.language.lower().replace("_", "-")
        self.used: dict[str, set[str]] = {"term": set(), "definition": set()}
        self.unused: set[str] = set()
        self.warnings: list[Remark] = []
        self.concepts = _concepts(resources)
        self._above = grouped((child, node) for node in self.concepts for child in resources[node].all(*_NARROWER))
        self._parts: set[tuple[Node, Node]] = set()
        for node in self.concepts:
            for predicate, values in resources[node].values.items():
                if _TO_WHOLE.search(predicate):
                    self._parts.update((node, whole) for whole in values)
                elif _TO_PART.search(predicate):
                    self._parts.update((part, node) for part in values)
        # A blank node gets a new name at every parse, so it is known by its label.
        self._blank: dict[Node, str] = {}
        seen: Counter[str] = Counter()
        for node in self.concepts:
            if isinstance(node, BNode):
                label = tidy("".join(self._texts(resources[node].all(*_TERM))[:1]))
                seen[label] += 1
                self._blank[node] = f"_:{label}_{seen[label]}"

    def record(self, node: Node) -> Record:
        resource, name = self._resources[node], self._name(node)
        term = self._term(resource)
        parents = (*resource.all(*_BROADER), *self._above.get(node, ()))
        # Either end may say that a link is one of part and whole, even beside a plain `broader`.
        links = (Link("part_of" if (node, one) in self._parts else "broader", self._name(one)) for one in parents)
        unnamed = "" if term else f"no label in the language '{self._language}'. Add one, or choose with --language"
        return Record(
            resource.line,
            term or name,
            self._definition(resource, term),
            id=name,
            url=name if "://" in name else "",
            aliases=tuple(map(tidy, self._texts(resource.all(*_ALIASES)))),
            examples=tuple(filter(None, map(plain_text, self._texts(resource.all(*_EXAMPLES))))),
            links=tuple(dict.fromkeys(links)),
            skip=_retired(resource, self._options) or unnamed,
            is_concept=True,
        )

    def left_out(self, records: Iterable[Record]) -> Iterator[LeftOut]:
        """Each literal that is not in a record, given the record of each concept."""
        described: set[Node] = set()
        for node, record in zip(self.concepts, records, strict=True):
            resource = self._resources[node]
            described.add(node)
            for predicate, values in resource.values.items():
                for value in values:
                    if predicate in _WORDED and value in self._resources:
                        described.add(value)
                        for inner, texts in self._resources[value].values.items():
                            said = predicate if inner in _TEXT else inner
                            yield from self._unkept(record, said, texts)
                    else:
                        yield from self._unkept(record, predicate, [value])
        for node, resource in self._resources.items():
            for value in () if node in described else resource.all(*resource.values):
                if isinstance(value, Literal):
                    yield LeftOut(resource.line, _valid_text(value), "about a scheme, a collection or the like")

    def _unkept(self, record: Record, predicate: str, values: Iterable[Node]) -> Iterator[LeftOut]:
        for value in values:
            if not isinstance(value, Literal):
                continue
            text = _valid_text(value)
            if not self._texts([value]):
                yield LeftOut(record.line, text, "in another language")
            elif predicate in _DEFINITION or predicate in _SCOPE_NOTE:
                if (plain := plain_text(text)) != record.definition and f"Note: {plain}" not in record.definition:
                    yield LeftOut(record.line, text, "a further definition or scope note")
            elif predicate not in _ALIASES and predicate not in _EXAMPLES:
                name = re.split("[/#]", predicate)[-1]
                yield LeftOut(record.line, text, f"the property {name} is not imported")

    def _definition(self, resource: Resource, term: str) -> str:
        """The definition, or else the scope note, which is labelled as a note because it need not define anything."""
        found = {name: self._texts(resource.all(predicate)) for predicate, name in (_DEFINITION | _NOTES).items()}
        name = next((name for name in (_DEFINITION | _SCOPE_NOTE).values() if found[name]), "")
        self.unused |= {other for other, texts in found.items() if texts and other != name}
        if not name:
            return ""
        self.used["definition"].add(name)
        first, *others = dict.fromkeys(map(plain_text, found[name]))
        if name in _SCOPE_NOTE.values():
            return "\n\n".join(f"Note: {text}" for text in (first, *others))
        for text in others:
            self.warnings.append(Remark(resource.line, term, f"a further {name} was left out: {quoted(text, 60)}"))
        return first

    def _name(self, node: Node) -> str:
        if isinstance(node, BNode):
            return self._blank.get(node, "a blank node")
        return tidy(_valid_text(node)).removeprefix(BASE)

    def _term(self, resource: Resource) -> str:
        for predicate, name in _TERM.items():
            if texts := self._texts(resource.all(predicate)):
                self.used["term"].add(name)
                return tidy(texts[0])
        return ""

    def _texts(self, values: Iterable[Node]) -> list[str]:
        """The texts in the wanted language, best first: exact tag, bare code, another region, then no tag."""
        code, ranked = language_code(self._language), []
        for value in values:
            for text in self._resources[value].all(*_TEXT) if value in self._resources else (value,):
                if isinstance(text, Literal) and tidy(written := _valid_text(text)):
                    inner = _MARKUP_LANGUAGE.match(written) if written.rstrip().endswith(">") else None
                    tag = (inner[1] if inner else text.language or "").lower()
                    if not tag or language_code(tag) == code:
                        ranked.append(((tag != self._language, tag != code, not tag), written))
        return [text for _, text in sorted(ranked, key=lambda pair: pair[0])]


def _concepts(resources: Mapping[Node, Resource]) -> list[Node]:
    """The resources typed as skos:Concept or a subclass, and the labelled ones in a relation between concepts."""
    subclasses = grouped((parent, node) for node, resource in resources.items() for parent in resource.all(_SUBCLASS))
    kinds: list[Node] = [URIRef(_CONCEPT)]
    for kind in kinds:
        kinds += subclasses.pop(kind, ())
    concept_kinds = set(kinds)
    named = {value for resource in resources.values() for value in resource.all(*_NAMING_CONCEPTS)}

    def is_concept(node: Node, resource: Resource) -> bool:
        types = resource.all(_TYPE)
        if not concept_kinds.isdisjoint(types):
            return True
        if not resource.all(*_TERM) or any(str(kind) in _OTHER_KINDS for kind in types):
            return False
        return node in named or bool(resource.all(*_SAID_OF_CONCEPTS) or (resource.all(_IN_SCHEME) and not types))

    return [node for node, resource in resources.items() if is_concept(node, resource)]


def _retired(resource: Resource, options: Options) -> str:
    """Each publisher has a status property of its own, so any whose name ends in "status" counts."""
    statuses = resource.all(*(predicate for predicate in resource.values if predicate.lower().endswith("status")))
    flagged = any(str(flag).strip().lower() in ("true", "1") for flag in resource.all(_DEPRECATED))
    retired = flagged or resource.all(_REPLACED) or any(_RETIRED.search(str(status)) for status in statuses)
    marks = (("status", re.split("[/#]", str(status))[-1]) for status in statuses)
    return "deprecated" if retired else held_back(marks, options, of_a_thing=True)


def _valid_text(node: Node) -> str:
    """The node's text in NFC. Surrogate pairs from Turtle's escapes are joined, and a lone one becomes U+FFFD."""
    text = str(node)
    if text.isascii():
        return text
    return unicodedata.normalize("NFC", text.encode("utf-16", "surrogatepass").decode("utf-16", "replace"))
