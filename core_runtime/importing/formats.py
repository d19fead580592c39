"""The formats that can be imported. To add one, write its module in `parse/` and list it in `FORMATS`."""

import html
import os
import re
from collections.abc import Container, Iterator
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from core_runtime import limits
from core_runtime.errors import InputError
from core_runtime.importing.records import Options, Reading
from core_runtime.workspace.text_files import read_bytes


@dataclass(frozen=True, slots=True)
class Format:
    """Modules are named and not imported, because the libraries of some are slow to load."""

    name: str
    suffixes: tuple[str, ...]
    parser: str
    """The module of `parse/` whose `parse` takes the file."""
    interpreter: str
    """The module of `interpret/` whose `read` takes what that gives: `documents`, `grids`, `trees`, or its own."""
    extra: str = ""
    """The library that it needs from the documents extra."""

    def read(self, path: Path, options: Options) -> Reading:
        reading: Reading = import_module(f"{__package__}.interpret.{self.interpreter}").read(path, options)
        return reading


MARKDOWN = Format("Markdown", (".md", ".markdown", ".mdx", ".qmd"), "markdown_file", "documents")
HTML = Format("HTML", (".html", ".htm", ".xhtml"), "html_file", "documents")
RST = Format("Sphinx glossary", (".rst", ".rest"), "rst_file", "documents")
TBX = Format("TBX", (".tbx",), "xml_file", "glossary.tbx")
WORDNET = Format("WordNet", ("data.noun",), "", "glossary.wordnet")
FORMATS = (
    Format("CSV", (".csv", ".txt"), "delimited", "grids"),
    Format("TSV", (".tsv", ".tab"), "delimited", "grids"),
    Format("Excel", (".xlsx", ".xlsm"), "excel_file", "workbook"),
    Format("JSON", (".json", ".jsonc"), "json_file", "trees"),
    Format("JSON Lines", (".jsonl", ".ndjson"), "json_file", "trees"),
    Format("YAML", (".yaml", ".yml"), "yaml_file", "trees"),
    MARKDOWN,
    HTML,
    RST,
    Format("Word", (".docx",), "word_file", "documents", extra="docx"),
    Format("PDF", (".pdf",), "pdf_file", "documents", extra="pdfplumber"),
    TBX,
    Format("SKOS in Turtle", (".ttl", ".turtle", ".nt", ".n3"), "rdf_file", "glossary.skos"),
    Format("SKOS in RDF/XML", (".rdf", ".xml", ".owl", ".skos"), "rdf_file", "glossary.skos"),
    Format("OBO", (".obo",), "obo_file", "glossary.obo"),
    WORDNET,
)
BY_SUFFIX = {suffix: known for known in FORMATS for suffix in known.suffixes}
DOCUMENT_SUFFIXES = tuple(suffix for suffix, known in BY_SUFFIX.items() if known.interpreter == "documents")
OLD_SUFFIXES = (".doc", ".odt", ".rtf", ".pages")
DROPPINGS = (".", "~$", "__MACOSX", "node_modules")
"""In a folder: hidden files, Word's locks, and what archivers and package managers unpack."""
CSS_IMPORT = r"""@import\s*+(?:url\(\s*+)?["']?([^"'();\n]++)["']?[\s)]*+(?:screen|all)?\s*+;"""
_LINK = rf"""(?i)<link\b[^<>]*?\shref\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s<>]+))|{CSS_IMPORT}"""
_TBX_ROOT = re.compile(
    rb"(?:[^<]|<!--.*?-->|<[?!](?!--))*+<(?:[\w.-]+:)?(?:martif|tbx)[\s/>]", re.DOTALL | re.IGNORECASE
)


def format_of(path: Path) -> Format:
    suffix = path.suffix.lower()
    if not path.exists():
        raise InputError(f"{path}: there is no such file. Check the path.")
    if database_in(path):
        return WORDNET
    if path.is_dir():
        return MARKDOWN
    # Without its NUL bytes, a tag is the same in every encoding.
    if suffix == ".xml" and _TBX_ROOT.match(read_bytes(path)[: 1 << 16].replace(b"\0", b"")):
        return TBX
    if suffix in BY_SUFFIX:
        return BY_SUFFIX[suffix]
    if suffix in OLD_SUFFIXES:
        raise InputError(f"{path}: the {suffix} format cannot be read. Save it as .docx.")
    choices = ", ".join(f"{known.name} ({known.suffixes[0]})" for known in FORMATS)
    raise InputError(f"{path}: not in a format that can be imported. Save it as one of: {choices}.")


def parse_file(path: Path, *arguments: object) -> Any:
    """What the parser of the file's format makes of it."""
    return import_module(f"{__package__}.parse.{format_of(path).parser}").parse(path, *arguments)


def files_in(folder: Path, besides: Container[Path] = (), depth: int = 1) -> Iterator[Path]:
    """Each file and link under a folder, but none under those `besides`. No link is followed."""
    if depth > limits.NESTING:
        raise InputError(f"{folder}: nested past the limit of {limits.NESTING} levels. Flatten it.")
    try:
        paths = [one for one in folder.iterdir() if not one.name.startswith(DROPPINGS) and one not in besides]
    except OSError as error:
        raise InputError(f"{folder}: cannot be read ({error.strerror}). Check its permissions.") from error
    for path in paths:
        if path.is_dir() and not path.is_symlink():
            yield from files_in(path, besides, depth + 1)
        elif path.is_file() or path.is_symlink():
            yield path


def style_sheets(file: Path, folder: Path, depth: int = 2) -> Iterator[tuple[str, Path | None]]:
    """Each local address in a page, with each sheet that it brings, or None for one that is no file of the folder."""
    root, text = folder.resolve(), read_bytes(file).replace(b"\0", b"").decode(errors="replace")
    for address in dict.fromkeys(html.unescape("".join(one)) for one in re.findall(_LINK, text)):
        name = unquote(re.split("[?#]", address.strip())[0])
        sheet = Path(os.path.normpath((root if name[:1] == "/" else file.parent.resolve()) / name.lstrip("/")))
        if re.fullmatch(r"(?i)(?!//)[^:]*\.css", name) and os.path.isfile(sheet):  # noqa: PTH113
            inside = sheet.is_relative_to(root) and sheet.resolve() == sheet
            inside = inside and not any(part.startswith(DROPPINGS) for part in sheet.relative_to(root).parts)
            yield from ((address, one) for _, one in (style_sheets(sheet, root, depth - 1) if inside and depth else ()))
            yield address, sheet if inside else None


def database_in(path: Path) -> Path | None:
    """The folder that holds the database, given that folder, the one above `dict`, or the file of nouns."""
    folders = [path.parent] if path.name == "data.noun" else [path, path / "dict"]
    return next((folder for folder in folders if (folder / "data.noun").is_file()), None)
