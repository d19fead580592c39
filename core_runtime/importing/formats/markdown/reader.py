"""Reads Markdown: a folder with a page for each term, or one page."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from core_runtime import limits
from core_runtime.assistant.english.lexicon import closed
from core_runtime.errors import InputError
from core_runtime.importing.columns import best_for, header_key, is_short_form, role_of
from core_runtime.importing.formats.markdown.blocks import Page, parse_page
from core_runtime.importing.formats.markdown.lists import defined
from core_runtime.importing.formats.markdown.outline import (
    Section,
    defining_blocks,
    first_question,
    glossary_items,
    is_essay,
    left_out,
    names_collection,
    opens_by_defining,
    outline,
)
from core_runtime.importing.items import Fields, FoundItems, Item, read_items
from core_runtime.importing.markup import plain_line
from core_runtime.importing.objects import flattened, value_of
from core_runtime.importing.questions import NOT_A_GLOSSARY, is_question
from core_runtime.importing.records import Line, Options, Reading, Remark
from core_runtime.importing.tables import read_source

SUFFIXES = (".md", ".markdown", ".mdx", ".qmd")
_NOT_TERMS = {
    **dict.fromkeys(("index", "toc", "summary", "sidebar"), "an index page"),
    **dict.fromkeys(("template", "termtemplate", "templates", "archetypes"), "a template"),
    **dict.fromkeys(closed("readme license licence contributing changelog codeofconduct"), "a page about the folder"),
}
_MOST_LABELLED_LINES = 5
_DEFINING_KEYS = closed("definition def meaning gloss")
_SUMMARY_KEYS = ("shortdescription", "description", "summary", "abstract", "excerpt")


def read_page(path: Path, options: Options) -> Reading:
    text, encoding = read_source(path)
    page = parse_page(text, path)
    top = outline(page.blocks)
    found = glossary_items(top, options)
    title = _title(page, top, options)
    if question := first_question(top, title):
        raise InputError(f"{path}:{question.line}: {NOT_A_GLOSSARY}.")
    listed = [item for item in found.items if not item.skip]
    only_asks = bool(top.sections) and all(is_question(plain_line(item.term)) for item in listed)
    # A page that defines its title may go on with a few labelled lines, such as "**Exception:** ...".
    one_entry = not top.sections and opens_by_defining(top, title) and len(listed) <= _MOST_LABELLED_LINES
    if title and not names_collection(title) and (not listed or only_asks or one_entry or is_essay(top)):
        item, warnings = _essay(page, top, path.stem, options)
        found = _found([item], warnings)
    found.warnings += page.warnings
    return replace(read_items(found, path, options), encoding=encoding)


def read_pages(folder: Path, options: Options) -> Reading:
    paths = sorted(_pages_in(folder, 1), key=lambda path: path.parts)
    if not paths:
        raise InputError(f"{folder}: holds no Markdown page ({SUFFIXES[0]}). Name the glossary's own file or folder.")
    items: list[Item] = []
    warnings: list[Remark] = []
    encodings = set()
    for path in paths:
        part = _name(path.relative_to(folder).as_posix())
        try:
            text, encoding = read_source(path)
            encodings.add(encoding)
            found, dropped = _page_items(parse_page(text, path), Path(part), options)
        except InputError as error:
            line, _, cause = str(error).removeprefix(f"{path}:").partition(" ")
            found, dropped = [Item(int(line.rstrip(":") or 1), skip=cause.rstrip("."))], []
        source = f"{_name(folder.resolve().name)}/{part}"
        warnings += [replace(one, line=Line(len(items) + 1, one.line, part)) for one in dropped]
        items += [replace(item, part=part, source=source) for item in found]
    reading = read_items(_found(items, warnings), folder, options)
    return replace(reading, encoding=", ".join(sorted(encodings)) or "utf-8")


def _found(items: list[Item], warnings: list[Remark]) -> FoundItems:
    layout = {"term": "each page's title", "definition": "each page's defining text"}
    return FoundItems(items, layout=layout, warnings=warnings)


def _name(text: str) -> str:
    return unicodedata.normalize("NFC", text.encode(errors="replace").decode())


def _pages_in(folder: Path, depth: int) -> Iterator[Path]:
    if depth > limits.NESTING:
        raise InputError(f"{folder}: nested past the limit of {limits.NESTING} levels. Flatten it.")
    try:
        paths = [path for path in folder.iterdir() if not path.name.startswith((".", "__MACOSX", "node_modules"))]
    except OSError as error:
        raise InputError(f"{folder}: cannot be read ({error.strerror}). Check its permissions.") from error
    for path in paths:
        if path.is_dir() and not path.is_symlink():
            yield from _pages_in(path, depth + 1)
        elif path.suffix.lower() in SUFFIXES and (path.is_file() or not path.exists()):
            yield path


def _page_items(page: Page, part: Path, options: Options) -> tuple[list[Item], list[Remark]]:
    """A page's items, and the warnings for the text that is in none of them."""
    # A page bundle, `weir/index.md`, is named by its folder.
    name = part.parent if part.stem.lower() == "index" and part.parent.name else part.with_suffix("")
    top = outline(page.blocks)
    item, warnings = _essay(page, top, name.name, options)
    title = plain_line(item.term)
    if reason := item.skip or _not_a_term(item, name):
        return [Item(1, term=title, skip=reason)], []
    if question := first_question(top, title):
        return [Item(question.line, term=title, skip=NOT_A_GLOSSARY)], []
    if names_collection(title) or len(title) == 1:
        listed = glossary_items(top, options)
        if any(not entry.skip for entry in listed.items) and not (top.sections and is_essay(top)):
            return listed.items, [*listed.warnings, *page.warnings]
    if not item.definition and not any(role_of(key, options) == "definition" and text for key, text in item.fields):
        return [Item(1, term=title, skip="no section defines it" if warnings else "an empty page")], []
    return [replace(item, id=name.as_posix())], [*warnings, *page.warnings]


def _not_a_term(item: Item, name: Path) -> str:
    """The reason to skip a page such as an index or README, or "". A page that defines its own name is kept."""
    title = plain_line(item.term)
    defines = re.match(rf"(?:(?:an?|the) )?{re.escape(title)} (?:is|are)\b|an? ", plain_line(item.definition), re.I)
    if defines and header_key(title) == name.name.lower() and name.name.islower():
        return ""
    if not {"_templates", "archetypes"}.isdisjoint(name.parts[:-1]):
        return "a template"
    if title.startswith("{{") or (name.name.startswith("_") and "template" in name.name.lower()):
        return "a template"
    return _NOT_TERMS.get(header_key(name.name), "")


def _fields(page: Page, options: Options) -> Fields:
    return [(key.text, value_of(value, options)) for key, value in flattened(page.front, options)[0].pairs]


def _title(page: Page, top: Section, options: Options) -> str:
    named = {key: text for key, text in _fields(page, options) if text and isinstance(text, str)}
    key = best_for("term", [key for key in named if options.term or not is_short_form(key)], options)
    return named[key] if key else top.heading


def _essay(page: Page, top: Section, name: str, options: Options) -> tuple[Item, list[Remark]]:
    """A page on one term. Its body defines it, unless the front matter has a definition or the body has no text."""
    fields = _fields(page, options)
    title = _title(page, top, options)
    if (
        len(top.sections) == 1
        and not top.blocks
        and (not title or header_key(top.sections[0].title) == header_key(title))
    ):
        top = top.sections[0]
    term = title or top.heading or re.sub(r"[-_]+", " ", name)
    blocks = defining_blocks(top, term)
    item = defined(1, term, blocks, options)
    texts = {header_key(key): text if isinstance(text, str) else "\n".join(text) for key, text in fields}
    stated = next((texts[key] for key in sorted(_DEFINING_KEYS) if texts.get(key)), "")
    summary = next((texts[key] for key in _SUMMARY_KEYS if texts.get(key)), "")
    flagged = {header_key(flag) for flag in (options.term, options.definition) if flag}
    kept: Fields = []
    for key, value in fields:
        role = role_of(key, options)
        if role == "aliases" or header_key(key) in flagged or is_short_form(key):
            # Site generators list a page's old addresses as its aliases.
            values = (value,) if isinstance(value, str) else value
            kept.append((key, value if "/" not in "".join(values) else tuple(v for v in values if not _is_path(v))))
        elif role not in ("term", "definition", "url"):
            kept.append((key, value))
    hidden = texts.get("published", "").lower() in ("false", "no")
    draft = hidden or texts.get("draft", "").lower() in ("true", "yes") or texts.get("status", "").lower() == "draft"
    retired = texts.get("status", "").lower().startswith("deprecated")
    skip = "deprecated" if retired else "a draft" if draft else ""
    item = replace(item, fields=[*kept, *item.fields], definition=stated or item.definition or summary, skip=skip)
    return item, left_out(top, [] if stated or options.definition else blocks, term)


def _is_path(text: str) -> bool:
    return text.startswith(("/", "../", "./")) or text.endswith(("/", ".html"))
