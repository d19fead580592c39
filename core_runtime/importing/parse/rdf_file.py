"""Turtle and RDF/XML to statements, in the order of the file. rdflib is given text, so it opens nothing."""

import io
import logging
import re
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self
from xml.sax import SAXException
from xml.sax.expatreader import ExpatParser
from xml.sax.handler import feature_external_ges, feature_namespaces
from xml.sax.xmlreader import InputSource

import rdflib
from rdflib import RDF, XSD, Graph
from rdflib.plugins.parsers.notation3 import BadSyntax, RDFSink, SinkParser
from rdflib.plugins.parsers.rdfxml import RDFXMLHandler
from rdflib.term import Literal, Node

from core_runtime.errors import InputError
from core_runtime.importing.parse.tree import too_deep
from core_runtime.importing.parse.xml_file import LimitChecker, read_declared
from core_runtime.workspace.text_files import line_finder

BASE = "file:///"
"""What relative IRIs resolve against, so that ids do not depend on where the file is kept."""
_TEXT_TYPES = frozenset(map(str, (XSD.string, RDF.langString, RDF.HTML, RDF.XMLLiteral)))
_XML = re.compile(r"\s*<(?:[?!]|[\w:.-]+\s)")


@dataclass(slots=True)
class Resource:
    """One subject's values by predicate, and the line of its first statement."""

    line: int
    values: dict[str, list[Node]] = field(default_factory=dict)

    def all(self, *predicates: str) -> list[Node]:
        return [value for predicate in predicates for value in self.values.get(predicate, ())]


def parse(path: Path) -> tuple[dict[Node, Resource], str]:
    """The subjects and the file's encoding. The content tells the syntax, since .rdf and .owl files hold either."""
    text, encoding = read_declared(path)
    if is_xml := _XML.match(text):
        LimitChecker(text, path).run()
        if "rdf-syntax-ns" not in text:
            raise InputError(f"{path}:1: this XML is neither SKOS in RDF/XML nor TBX. Save it as one, or as CSV.")
    sink = _Sink()
    try:
        with _without_datatype_complaints():
            (_parse_xml if is_xml else _parse_turtle)(text, sink)
    except RecursionError as error:
        raise too_deep(path, sink.line()) from error
    except MemoryError as error:
        raise InputError(f"{path}:{sink.line()}: too large for the memory that is free. Split it.") from error
    # rdflib reports bad syntax with many types, among them AssertionError, IndexError and Exception itself.
    except Exception as error:
        syntax = "RDF/XML" if is_xml else "Turtle"
        raise InputError(f"{path}:{sink.line()}: not valid {syntax} ({_cause(error)}). Correct it there.") from error
    return sink.resources, encoding


class _Sink(Graph):
    """Collects triples in file order with their line numbers, which an rdflib graph does not keep."""

    def __init__(self) -> None:
        super().__init__(bind_namespaces="none")
        self.resources: dict[Node, Resource] = {}
        self.line: Callable[[], int] = lambda: 1

    def add(self, triple: tuple[Node, Node, Node]) -> Self:
        subject, predicate, value = triple
        if subject not in self.resources:
            self.resources[subject] = Resource(self.line())
        self.resources[subject].values.setdefault(str(predicate), []).append(value)
        return self


def _parse_turtle(text: str, sink: _Sink) -> None:
    parser = SinkParser(RDFSink(sink), baseURI=BASE, turtle=True)
    # The parser's own count of lines runs ahead each time that it backtracks.
    line_at = line_finder(text)
    sink.line = lambda: line_at(min(parser.startOfLine, len(text) - 1)) or 1
    parser.loadBuf(text + "\n")


def _parse_xml(text: str, sink: _Sink) -> None:
    parser, source = _WholeTextParser(), InputSource()
    parser.setFeature(feature_namespaces, True)
    parser.setFeature(feature_external_ges, False)
    parser.setContentHandler(_LanguageKeeper(sink))  # type: ignore[arg-type]
    source.setPublicId(BASE)
    source.setCharacterStream(io.StringIO(text))
    sink.line = lambda: parser.getLineNumber() or 1
    parser.parse(source)


class _LanguageKeeper(RDFXMLHandler):
    """Keeps the `xml:lang` of text that has markup or a datatype. RDF discards it, which mixes the languages."""

    def property_element_end(self, name: tuple[str, str], qname: Any) -> None:
        current: Any = self.current
        if isinstance(current.object, Literal) and current.object.datatype == RDF.XMLLiteral:
            markup = re.sub(r"(</?)[\w.-]+:", r"\1", str(current.object))
            current.object = Literal(markup, lang=current.language or None)
        elif current.language and str(current.datatype) in _TEXT_TYPES:
            current.datatype = None
        super().property_element_end(name, qname)


class _WholeTextParser(ExpatParser):
    """Hands text over in large pieces, because rdflib joins pieces in quadratic time."""

    _parser: Any

    def reset(self) -> None:
        super().reset()
        self._parser.buffer_size = 1 << 20
        self._parser.buffer_text = True


@contextmanager
def _without_datatype_complaints() -> Iterator[None]:
    """rdflib logs a traceback for each date or number that it cannot convert. Only their text is read here.

    That text is also kept as written, where rdflib would rewrite it.
    """
    logger = logging.getLogger("rdflib.term")
    level, normalizes = logger.level, rdflib.NORMALIZE_LITERALS
    rdflib.NORMALIZE_LITERALS = False
    logger.setLevel(logging.ERROR)
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", module="rdflib.term")
            yield
    finally:
        logger.setLevel(level)
        rdflib.NORMALIZE_LITERALS = normalizes


def _cause(error: Exception) -> str:
    if isinstance(error, BadSyntax):
        return " ".join(error._why.split())[:200]
    if isinstance(error, IndexError | AttributeError | TypeError):
        return "a statement is unfinished or out of place"
    message = error.getMessage() if isinstance(error, SAXException) else str(error)
    return " ".join(re.sub(r"^\S*:\d+:\d+: ", "", message).split())[:200]
