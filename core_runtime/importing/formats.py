"""The formats that can be imported. To add one, list its reader in `FORMATS`."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from core_runtime.errors import InputError
from core_runtime.importing.interpret.documents import read_documents
from core_runtime.importing.interpret.glossary.obo import read_obo
from core_runtime.importing.interpret.glossary.page import SUFFIXES, read_page, read_pages
from core_runtime.importing.interpret.glossary.tbx import is_termbase, read_tbx
from core_runtime.importing.interpret.glossary.wordnet import database_in, read_wordnet
from core_runtime.importing.interpret.pages import HTML_SUFFIXES, OLD_SUFFIXES, RST_SUFFIXES
from core_runtime.importing.interpret.workbook import read_workbook
from core_runtime.importing.parse.delimited import read_delimited
from core_runtime.importing.parse.json_file import read_json_glossary
from core_runtime.importing.parse.yaml_file import read_yaml
from core_runtime.importing.records import Options, Reading


@dataclass(frozen=True, slots=True)
class Format:
    name: str
    suffixes: tuple[str, ...]
    read: Callable[[Path, Options], Reading]


def _read_skos(path: Path, options: Options) -> Reading:
    """rdflib is slow to import, so only a thesaurus loads it."""
    from core_runtime.importing.interpret.glossary.skos import read_skos

    return read_skos(path, options)


def _read_html(path: Path, options: Options) -> Reading:
    from core_runtime.importing.interpret.glossary.old_html import read_html

    return read_html(path, options)


def _read_sphinx(path: Path, options: Options) -> Reading:
    from core_runtime.importing.interpret.glossary.old_sphinx import read_sphinx

    return read_sphinx(path, options)


TBX = Format("TBX", (".tbx",), read_tbx)
WORDNET = Format("WordNet", ("data.noun",), read_wordnet)
PAGES = Format("Markdown pages", SUFFIXES, partial(read_documents, as_glossary=read_pages))
FORMATS = (
    Format("CSV", (".csv", ".txt"), read_delimited),
    Format("TSV", (".tsv", ".tab"), read_delimited),
    Format("Excel", (".xlsx", ".xlsm"), read_workbook),
    Format("JSON", (".json", ".jsonc"), read_json_glossary),
    Format("JSON Lines", (".jsonl", ".ndjson"), read_json_glossary),
    Format("YAML", (".yaml", ".yml"), read_yaml),
    Format("Markdown", SUFFIXES, partial(read_documents, as_glossary=read_page)),
    Format("HTML", HTML_SUFFIXES, partial(read_documents, as_glossary=_read_html)),
    Format("Sphinx glossary", RST_SUFFIXES, partial(read_documents, as_glossary=_read_sphinx)),
    Format("Word", (".docx",), read_documents),
    Format("PDF", (".pdf",), read_documents),
    TBX,
    Format("SKOS in Turtle", (".ttl", ".turtle", ".nt", ".n3"), _read_skos),
    Format("SKOS in RDF/XML", (".rdf", ".xml", ".owl", ".skos"), _read_skos),
    Format("OBO", (".obo",), read_obo),
    WORDNET,
)


def format_of(path: Path) -> Format:
    if not path.exists():
        raise InputError(f"{path}: there is no such file. Check the path.")
    if database_in(path):
        return WORDNET
    if path.is_dir():
        return PAGES
    if path.suffix.lower() == ".xml" and is_termbase(path):
        return TBX
    for known in FORMATS:
        if path.suffix.lower() in known.suffixes:
            return known
    if path.suffix.lower() in OLD_SUFFIXES:
        raise InputError(f"{path}: the {path.suffix} format cannot be read. Save it as .docx.")
    choices = ", ".join(f"{known.name} ({known.suffixes[0]})" for known in FORMATS)
    raise InputError(f"{path}: not in a format that can be imported. Save it as one of: {choices}.")
