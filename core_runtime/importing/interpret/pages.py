"""Finds the documents of a folder, and opens each with the reader for its format."""

import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

from core_runtime import limits
from core_runtime.errors import InputError
from core_runtime.importing.interpret.glossary.page import SUFFIXES
from core_runtime.importing.interpret.held_pages import page_held_back
from core_runtime.importing.parse.document import SourceDocument
from core_runtime.importing.records import Options

HTML_SUFFIXES, RST_SUFFIXES = (".html", ".htm", ".xhtml"), (".rst", ".rest")
_MODULES = {
    **dict.fromkeys(SUFFIXES, "markdown_file"),
    **dict.fromkeys(HTML_SUFFIXES, "html_file"),
    **dict.fromkeys(RST_SUFFIXES, "rst_file"),
    ".docx": "word_file",
    ".pdf": "pdf_file",
}
DOCUMENT_SUFFIXES = tuple(_MODULES)
OLD_SUFFIXES = (".doc", ".odt", ".rtf", ".pages")
_FROM_THE_EXTRA = {".docx": "docx", ".pdf": "pdfplumber"}


@dataclass(frozen=True, slots=True)
class SourceFile:
    """`part` is its path within the source. It has a `document`, or else why it is `held` or was a `problem`."""

    path: Path
    part: str
    document: SourceDocument | None = None
    problem: str = ""
    held: str = ""

    @property
    def name(self) -> str:
        """Its name as words. A page bundle, `leave/index.md`, is named by its folder."""
        part = Path(self.part)
        name = part.parent.name if part.stem.lower().lstrip("_") == "index" and part.parent.name else part.stem
        return " ".join(name.replace("-", " ").replace("_", " ").split()) or part.name


def safe_name(text: str) -> str:
    return unicodedata.normalize("NFC", text.encode(errors="replace").decode())


def open_files(source: Path, options: Options) -> list[SourceFile]:
    """A file that cannot be read is an error by itself, and has a `problem` in a folder."""
    paths = sorted(_files_in(source, 1), key=lambda path: path.parts) if source.is_dir() else [source]
    for path in paths:
        library = _FROM_THE_EXTRA.get(path.suffix.lower())
        if library and not find_spec(library):
            fix = "Install it with: pip install 'core-platform[documents]'"
            raise InputError(f"{path}: reading {path.suffix} needs the documents extra. {fix}")
    if not source.is_dir():
        return [SourceFile(source, safe_name(source.name), _read(source))]
    files = []
    for path in paths:
        part = safe_name(path.relative_to(source).as_posix())
        try:
            _check(path, source)
            held = page_held_back(path, source, options)
            files.append(SourceFile(path, part, None if held else _read(path), held=held))
        except InputError as error:
            files.append(SourceFile(path, part, problem=str(error).removeprefix(f"{path}:")))
    return files


def _check(path: Path, folder: Path) -> None:
    suffix = path.suffix.lower()
    if path.is_symlink() and not (path.is_file() and path.resolve().is_relative_to(folder.resolve())):
        raise InputError(f"{path}: a link that leads to no file within the folder, and is not followed.")
    if suffix in OLD_SUFFIXES:
        raise InputError(f"{path}: the {suffix} format cannot be read. Save it as .docx.")
    if suffix not in _MODULES:
        raise InputError(f"{path}: not a document. Those are Markdown, HTML, reStructuredText, .docx and PDF.")


def _read(path: Path) -> SourceDocument:
    # Each parser is slow to import, so only its own format loads it.
    module = _MODULES[path.suffix.lower()]
    document: SourceDocument = getattr(import_module(f"core_runtime.importing.parse.{module}"), f"read_{module}")(path)
    return document


def _files_in(folder: Path, depth: int) -> Iterator[Path]:
    if depth > limits.NESTING:
        raise InputError(f"{folder}: nested past the limit of {limits.NESTING} levels. Flatten it.")
    try:
        paths = [one for one in folder.iterdir() if not one.name.startswith((".", "~$", "__MACOSX", "node_modules"))]
    except OSError as error:
        raise InputError(f"{folder}: cannot be read ({error.strerror}). Check its permissions.") from error
    for path in paths:
        if path.is_dir() and not path.is_symlink():
            yield from _files_in(path, depth + 1)
        elif path.is_file() or path.is_symlink():
            yield path
