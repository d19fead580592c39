"""Reads the concepts of a SKOS thesaurus."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping
from pathlib import Path

from rdflib.term import BNode, Literal, Node, URIRef

from core_runtime.errors import InputError
from core_runtime.importing.formats.skos.triples import BASE, Resource, read_resources
from core_runtime.importing.languages import language_code
from core_runtime.importing.markup import plain_text, tidy
from core_runtime.importing.records import Link, Options, Reading, Record

_PREFIXES = {
    "dc": "http://purl.org/dc/elements/1.1/",
    "dcterms": "http://purl.org/dc/terms/",
    "isothes": "http://purl.org/iso25964/skos-thes#",
    "owl": "http://www.w3.org/2002/07/owl#",
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "rdfs": "http://www.w3.org/2000/01/rdf-schema#",
    "skos": "http://www.w3.org/2004/02/skos/core#",
    "skosxl": "http://www.w3.org/2008/05/skos-xl#",
}


def _iris(names: str) -> dict[str, str]:
    return {_PREFIXES[name.split(":")[0]] + name.split(":")[1]: name for name in names.split()}


# For the term and the definition, the first property with text in the language is used.
_TERM = _iris("skos:prefLabel skosxl:prefLabel rdfs:label")
_DEFINITION = _iris("skos:definition dcterms:description dc:description rdfs:comment skos:scopeNote")
_ALIASES = _iris("skos:prefLabel skosxl:prefLabel skos:altLabel skosxl:altLabel")
_EXAMPLES = _iris("skos:example")
_TEXT = _iris("skosxl:literalForm rdf:value")
_BROADER = _iris("skos:broader isothes:broaderGeneric isothes:broaderInstantial isothes:broaderPartitive")
_NARROWER = _iris("skos:narrower isothes:narrowerGeneric isothes:narrowerInstantial isothes:narrowerPartitive")
_SAID_OF_CONCEPTS = _BROADER | _NARROWER | _iris("skos:related skos:topConceptOf")
_NAMING_CONCEPTS = _BROADER | _NARROWER | _iris("skos:related skos:hasTopConcept")
_OTHER_KINDS = _iris("skos:ConceptScheme skos:Collection skos:OrderedCollection skosxl:Label owl:Ontology")
_TYPE, _SUBCLASS, _CONCEPT, _IN_SCHEME = _iris("rdf:type rdfs:subClassOf skos:Concept skos:inScheme")
_DEPRECATED, _REPLACED = _iris("owl:deprecated dcterms:isReplacedBy")
_RETIRED = re.compile(r"(?:^|[/#]|status)(?:deprecated|obsolete|retired|superseded|withdrawn)$", re.IGNORECASE)


def read_skos(path: Path, options: Options) -> Reading:
    resources, encoding = read_resources(path)
    thesaurus = _Thesaurus(resources, options.language)
    if not thesaurus.concepts:
        raise InputError(f"{path}:1: has no SKOS concept. Give each term the type skos:Concept and a skos:prefLabel.")
    records = [thesaurus.record(concept) for concept in thesaurus.concepts]
    columns = {role: ", ".join(sorted(names)) for role, names in thesaurus.used.items() if names}
    return Reading(records, columns, encoding=encoding)


class _Thesaurus:
    """The concepts of a file, in one language. `used` collects the properties that gave terms and definitions."""

    def __init__(self, resources: Mapping[Node, Resource], language: str) -> None:
        self._resources, self._language = resources, language.lower().replace("_", "-")
        self.used: dict[str, set[str]] = {"term": set(), "definition": set()}
        self.concepts = _concepts(resources)
        self._above: dict[Node, list[Node]] = {}
        for node in self.concepts:
            for child in resources[node].all(*_NARROWER):
                self._above.setdefault(child, []).append(node)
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
        term, definition = tidy(self._first("term", resource, _TERM)), self._first("definition", resource, _DEFINITION)
        parents = dict.fromkeys(map(self._name, (*resource.all(*_BROADER), *self._above.get(node, ()))))
        unnamed = "" if term else f"no label in the language '{self._language}'. Add one, or choose with --language"
        return Record(
            resource.line,
            term or name,
            plain_text(definition),
            id=name,
            url=name if "://" in name else "",
            aliases=tuple(map(tidy, self._texts(resource.all(*_ALIASES)))),
            examples=tuple(filter(None, map(plain_text, self._texts(resource.all(*_EXAMPLES))))),
            links=tuple(Link("broader", parent) for parent in parents),
            skip=_retired(resource) or unnamed,
            is_concept=True,
        )

    def _name(self, node: Node) -> str:
        if isinstance(node, BNode):
            return self._blank.get(node, "a blank node")
        return tidy(_valid_text(node)).removeprefix(BASE)

    def _first(self, role: str, resource: Resource, properties: Mapping[str, str]) -> str:
        for predicate, name in properties.items():
            if texts := self._texts(resource.all(predicate)):
                self.used[role].add(name)
                return texts[0]
        return ""

    def _texts(self, values: Iterable[Node]) -> list[str]:
        """The texts in the wanted language, best first: exact tag, bare code, another region, then no tag."""
        code, ranked = language_code(self._language), []
        for value in values:
            for text in self._resources[value].all(*_TEXT) if value in self._resources else (value,):
                if isinstance(text, Literal) and tidy(written := _valid_text(text)):
                    tag = (text.language or "").lower()
                    if not tag or language_code(tag) == code:
                        ranked.append(((tag != self._language, tag != code, not tag), written))
        return [text for _, text in sorted(ranked, key=lambda pair: pair[0])]


def _concepts(resources: Mapping[Node, Resource]) -> list[Node]:
    """The resources typed as skos:Concept or a subclass, and the labelled ones in a relation between concepts."""
    subclasses: dict[Node, list[Node]] = {}
    for node, resource in resources.items():
        for parent in resource.all(_SUBCLASS):
            subclasses.setdefault(parent, []).append(node)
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


def _retired(resource: Resource) -> str:
    """Each publisher has a status property of its own, so any whose name ends in "status" counts."""
    statuses = resource.all(*(predicate for predicate in resource.values if predicate.lower().endswith("status")))
    flagged = any(str(flag).strip().lower() in ("true", "1") for flag in resource.all(_DEPRECATED))
    retired = flagged or resource.all(_REPLACED) or any(_RETIRED.search(str(status)) for status in statuses)
    return "deprecated" if retired else ""


def _valid_text(node: Node) -> str:
    """The node's text in NFC. Surrogate pairs from Turtle's escapes are joined, and a lone one becomes U+FFFD."""
    text = str(node)
    if text.isascii():
        return text
    return unicodedata.normalize("NFC", text.encode("utf-16", "surrogatepass").decode("utf-16", "replace"))
