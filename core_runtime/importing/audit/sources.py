"""Finds the files of a source, and takes the pieces of each."""

import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from core_runtime.importing.audit import office_sources, text_sources
from core_runtime.importing.audit.words import LIST_NUMBER, Piece
from core_runtime.workspace.text_files import decode, read_bytes, read_export

_WORDNET = "data.noun"
_MARKDOWN = (".md", ".markdown", ".mdx", ".qmd")
_TEXT: dict[str, Callable[[str], Iterable[Piece]]] = {
    **dict.fromkeys((".csv", ".tsv", ".tab", ".txt"), text_sources.delimited_pieces),
    **dict.fromkeys((".json", ".jsonc", ".jsonl", ".ndjson"), text_sources.json_pieces),
    **dict.fromkeys((".yaml", ".yml"), text_sources.yaml_pieces),
    **dict.fromkeys(_MARKDOWN, text_sources.markdown_pieces),
    **dict.fromkeys((".html", ".htm", ".xhtml"), text_sources.html_pieces),
    **dict.fromkeys((".rst", ".rest"), text_sources.rst_pieces),
    **dict.fromkeys((".ttl", ".turtle", ".nt", ".n3", ".rdf", ".xml", ".owl", ".skos"), text_sources.rdf_pieces),
    ".tbx": text_sources.xml_pieces,
    ".obo": text_sources.obo_pieces,
    ".noun": text_sources.wordnet_pieces,
}
_BINARY: dict[str, Callable[[Path], Iterable[Piece]]] = {
    **dict.fromkeys((".xlsx", ".xlsm"), office_sources.workbook_pieces),
    ".docx": office_sources.docx_pieces,
    ".pdf": office_sources.pdf_pieces,
}
_PAGES = (*_MARKDOWN, ".html", ".htm", ".xhtml", ".rst", ".rest", ".docx", ".pdf")
_NOT_CONTENT = (".", "__MACOSX", "node_modules", "~$")


def files_of(path: Path) -> list[tuple[Path, str]]:
    """The source's files, each with its name within the folder if the source is one."""
    if not path.is_dir():
        return [(path, "")]
    for nouns in (path / _WORDNET, path / "dict" / _WORDNET):
        if nouns.is_file():
            return [(nouns, _WORDNET)]
    named = ((file, file.relative_to(path)) for file in sorted(path.rglob("*")) if file.suffix.lower() in _PAGES)
    return [
        (file, name.as_posix().encode(errors="replace").decode())
        for file, name in named
        if file.is_file() and not any(part.startswith(_NOT_CONTENT) for part in name.parts)
    ]


def holds_pages(path: Path) -> bool:
    """Whether the source is a page or a folder, and not rows or records."""
    return path.is_dir() or path.suffix.lower() in _PAGES


def is_plain_file(file: Path) -> bool:
    """Whether a file can be opened though no reader has accepted it: not a link, nor one that must be unpacked."""
    return not file.is_symlink() and file.suffix.lower() not in _BINARY


def pieces_of(file: Path, part: str, encoding: str) -> Iterator[Piece]:
    """A file's pieces. `encoding` is that of a source which is one file."""
    suffix = file.suffix.lower()
    if suffix in _BINARY:
        pieces = _BINARY[suffix](file)
    else:
        text, _ = read_export(file) if part else decode(read_bytes(file), file, encoding)
        pieces = _TEXT[suffix](text)
    for piece in pieces:
        piece = piece._replace(part=part) if part else piece
        if LIST_NUMBER.search(piece.text):
            for at, text in enumerate(re.split(f"({LIST_NUMBER.pattern})", piece.text, flags=re.MULTILINE)):
                yield piece._replace(text=text, is_syntax=piece.is_syntax or at % 2 == 1)
        elif piece.text.endswith(".0") and piece.text[:-2].isdigit():
            # Data tools write the id 12 as 12.0.
            yield from (piece._replace(text=piece.text[:-2]), piece._replace(text="0", is_syntax=True))
        else:
            yield piece
    # A page with no title is known by the name of its file, and a folder can give a heading.
    for name in Path(part or file.name).with_suffix("").parts:
        yield Piece(1, name, True, part)
