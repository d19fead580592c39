"""Finds the documents of a folder, and parses each."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

from core_runtime import limits
from core_runtime.errors import InputError
from core_runtime.importing.formats import BY_SUFFIX, DOCUMENT_SUFFIXES, DROPPINGS, OLD_SUFFIXES, parse_file
from core_runtime.importing.interpret.held_back import held_whole
from core_runtime.importing.interpret.held_pages import is_draft_path, page_held_back
from core_runtime.importing.parse.document import Document
from core_runtime.importing.records import HeldBack, Options, safe_name


@dataclass(frozen=True, slots=True)
class SourceFile:
    """`part` is its path within the source. It has a `document`, or else a reason to `skip` it, found on `line`."""

    path: Path
    part: str
    document: Document | None = None
    skip: str = ""
    line: int = 1

    @property
    def name(self) -> str:
        """Its name as words. A page bundle, `leave/index.md`, is named by its folder."""
        part = Path(self.part)
        name = part.parent.name if part.stem.lower().lstrip("_") == "index" and part.parent.name else part.stem
        return " ".join(name.replace("-", " ").replace("_", " ").split()) or part.name


def open_files(source: Path, options: Options, suffixes: Collection[str] = DOCUMENT_SUFFIXES) -> list[SourceFile]:
    """A file that cannot be read, or is held back, is an error by itself and is skipped in a folder."""
    folder = source if source.is_dir() else None
    paths = sorted(_files_in(source, 1), key=lambda path: path.parts) if folder else [source]
    for path in paths:
        library = path.suffix.lower() in suffixes and BY_SUFFIX[path.suffix.lower()].extra
        if library and not find_spec(library):
            fix = "Install it with: pip install 'core-platform[documents]'"
            raise InputError(f"{path}: reading {path.suffix} needs the documents extra. {fix}")
    files = []
    for path in paths:
        part = safe_name(path.relative_to(folder or source.parent).as_posix())
        try:
            if folder:
                _check(path, folder, suffixes)
            document = None if is_draft_path(part, options) else parse_file(path)
            held = page_held_back(document, folder, options) if document else HeldBack("a draft")
        except InputError as error:
            if not folder:
                raise
            line, _, cause = str(error).removeprefix(f"{path}:").partition(" ")
            files.append(SourceFile(path, part, skip=cause.rstrip("."), line=int(line.rstrip(":") or 1)))
        else:
            if held and not folder:
                raise held_whole(path, held)
            files.append(SourceFile(path, part, None if held else document, held))
    return files


def encodings_of(files: Iterable[SourceFile]) -> str:
    return ", ".join(sorted({file.document.encoding for file in files if file.document} - {""})) or "utf-8"


def _check(path: Path, folder: Path, suffixes: Collection[str]) -> None:
    if path.is_symlink() and not (path.is_file() and path.resolve().is_relative_to(folder.resolve())):
        raise InputError(f"{path}: a link that leads to no file within the folder, and is not followed.")
    if path.suffix.lower() not in (*suffixes, *OLD_SUFFIXES):
        raise InputError(f"{path}: not a document. Those are Markdown, HTML, reStructuredText, .docx and PDF.")


def _files_in(folder: Path, depth: int) -> Iterator[Path]:
    if depth > limits.NESTING:
        raise InputError(f"{folder}: nested past the limit of {limits.NESTING} levels. Flatten it.")
    try:
        paths = [one for one in folder.iterdir() if not one.name.startswith(DROPPINGS)]
    except OSError as error:
        raise InputError(f"{folder}: cannot be read ({error.strerror}). Check its permissions.") from error
    for path in paths:
        if path.is_dir() and not path.is_symlink():
            yield from _files_in(path, depth + 1)
        elif path.is_file() or path.is_symlink():
            yield path
