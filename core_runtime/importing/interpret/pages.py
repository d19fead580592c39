"""Finds the documents of a folder, parses each, and leaves out those that say that they are held back."""

import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from importlib.util import find_spec
from pathlib import Path

from core_runtime.errors import InputError
from core_runtime.importing.formats import BY_SUFFIX, HTML, MARKDOWN, OLD_SUFFIXES, RST, files_in, parse_file
from core_runtime.importing.interpret.held_back import Mark, held_back, held_whole, marks_of
from core_runtime.importing.parse.document import Document
from core_runtime.importing.parse.front_matter import front_matter
from core_runtime.importing.parse.link_titles import LinkTitles
from core_runtime.importing.parse.markup import header_key
from core_runtime.importing.parse.tree import Map, members_of
from core_runtime.importing.records import HeldBack, Options, safe_name
from core_runtime.workspace.text_files import read_export

_DRAFT_PATH = re.compile(r"(?:^|/)(?:_?drafts|_(?:draft|private|hidden|unpublished))/|\.draft\.\w+$", re.IGNORECASE)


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


def open_files(source: Path, options: Options, suffixes: Collection[str]) -> list[SourceFile]:
    """A file that cannot be read, or is held back, is an error by itself and is skipped in a folder."""
    folder = source if source.is_dir() else None
    paths = sorted(files_in(source), key=lambda path: path.parts) if folder else [source]
    if any(path.suffix.lower() in HTML.suffixes for path in paths):
        paths = [path for path in paths if path.suffix.lower() != ".css"]  # They are read with their pages.
    for path in paths:
        library = path.suffix.lower() in suffixes and BY_SUFFIX[path.suffix.lower()].extra
        if library and not find_spec(library):
            fix = "Install it with: pip install 'core-platform[documents]'"
            raise InputError(f"{path}: reading {path.suffix} needs the documents extra. {fix}")
    files, titles = [], LinkTitles(paths)
    needs: dict[object, list[object]] = {MARKDOWN: [titles], RST: [titles], HTML: [folder]}
    for path in paths:
        part = safe_name(path.relative_to(folder or source.parent).as_posix())
        try:
            if folder:
                _check(path, folder, suffixes)
            links = needs.get(BY_SUFFIX.get(path.suffix.lower()), [])
            document = parse_file(path, *links) if options.include_drafts or not _DRAFT_PATH.search(part) else None
            held = _page_held_back(document, folder, options) if document else HeldBack("a draft")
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
        raise InputError(
            f"{path}: not a document. Those are Markdown, HTML, reStructuredText, .docx and PDF. "
            "To have plain text read, name it .md."
        )


def _page_held_back(page: Document, folder: Path | None, options: Options) -> str:
    """Why a page is left out, or "". `folder` is the source that it was found in."""
    if options.include_drafts:
        return ""
    path, marks = page.path, [*marks_of(page.front), *page.marks]
    sections = [above / "_index.md" for above in path.parents if folder and above.is_relative_to(folder)]
    try:
        marks += [mark for index in sections if index != path and index.is_file() for mark in _cascaded(index)]
    except InputError as error:
        raise InputError(f"{path}:1: its section may be held back, but cannot be read: {error}") from error
    return held_back(marks, options) or _out_of_season(marks)


def _cascaded(index: Path) -> Iterator[Mark]:
    """What a section's page in Hugo sets for every page under it."""
    text = read_export(index)[0]
    for key, value in front_matter(text, index)[0].pairs if "cascade" in text else ():
        if key.text == "cascade":
            yield from (mark for rule in members_of(value) if isinstance(rule, Map) for mark in marks_of(rule))


def _out_of_season(marks: list[Mark]) -> str:
    """Hugo publishes a page only between these dates."""
    today = datetime.now(UTC).date().isoformat()
    days = {header_key(key): str(value)[:10] for key, value in marks if re.match(r"\d{4}-\d\d-\d\d", str(value))}
    if days.get("publishdate", today) > today:
        return HeldBack(f"not published until {days['publishdate']}")
    return HeldBack(f"expired on {days['expirydate']}") if days.get("expirydate", "9999") <= today else ""
