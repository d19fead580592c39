"""Reads pages as a glossary: a folder with a page for each term, one Markdown page, or a page's definition lists."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from core_runtime.assistant.english.lexicon import closed
from core_runtime.assistant.english.terms import counted, quoted
from core_runtime.errors import InputError
from core_runtime.importing.formats import MARKDOWN
from core_runtime.importing.interpret.columns import best_for, header, role_of
from core_runtime.importing.interpret.glossary.glosses import definitions, gloss, glossary_blocks
from core_runtime.importing.interpret.glossary.lists import defined
from core_runtime.importing.interpret.glossary.outline import (
    NO_TERM,
    OutlineSection,
    defining_blocks,
    first_question,
    glossary_items,
    is_essay,
    names_collection,
    opens_by_defining,
    outline,
    with_other_sections,
    written,
)
from core_runtime.importing.interpret.grids import stated_record
from core_runtime.importing.interpret.items import Fields, FoundItems, Item, read_items, texts_in
from core_runtime.importing.interpret.objects import flattened, value_of
from core_runtime.importing.interpret.pages import SourceFile, encodings_of
from core_runtime.importing.interpret.questions import NOT_A_GLOSSARY, is_question
from core_runtime.importing.interpret.unread_nodes import unread
from core_runtime.importing.parse.cell_text import plain_line
from core_runtime.importing.parse.document import FRONT_MATTER, Block, Document
from core_runtime.importing.parse.markup import header_key
from core_runtime.importing.records import HeldBack, LeftOut, Line, Options, Reading, Remark, located, safe_name

_NOT_TERMS = {
    **dict.fromkeys(("index", "toc", "summary", "sidebar"), "an index page"),
    **dict.fromkeys(("template", "termtemplate", "templates", "archetypes"), "a template"),
    **dict.fromkeys(closed("readme license licence contributing changelog codeofconduct"), "a page about the folder"),
}
_MOST_LABELLED_LINES = 5
_DEFINING_KEYS = closed("definition def meaning gloss")
_SUMMARY_KEYS = ("shortdescription", "description", "summary", "abstract", "excerpt")
_BY_PAGE = {"term": "each page's title", "definition": "each page's defining text"}
_IN_HTML = (
    {"term": "each <dt>", "definition": "its <dd>"},
    "outside the definition lists",
    "has no definition list. Put each term in <dt> and its definition in <dd>",
)
_IN_SPHINX = (
    {"term": "each term of a glossary directive", "definition": "the text indented under it"},
    "outside the glossary",
    "has no terms in a glossary directive. Indent them under '.. glossary::'",
)


def read_page(page: Document, options: Options) -> Reading:
    blocks, warnings, unshown = glossary_blocks(page)
    path, top = page.path, outline(blocks)
    found, title = _listing(page, top, options), _title(page, top, options)
    if question := first_question(top, title):
        raise InputError(f"{path}:{question.line}: {NOT_A_GLOSSARY}.")
    listed = [item for item in found.items if not item.skip]
    only_asks = bool(top.sections) and all(is_question(plain_line(item.term)) for item in listed)
    # A page that defines its title may go on with a few labelled lines, such as "**Exception:** ...".
    one_entry = not top.sections and opens_by_defining(top, title) and len(listed) <= _MOST_LABELLED_LINES
    if title and not names_collection(title) and (not listed or only_asks or one_entry or is_essay(top)):
        found = FoundItems([_essay(page, top, path.stem, options)], layout=_BY_PAGE)
    found.warnings += warnings
    found.left_out += unshown
    return replace(read_items(found, path, options, safe_name(path.name)), encoding=page.encoding)


def read_pages(folder: Path, files: Sequence[SourceFile], options: Options) -> Reading:
    pages = [file for file in files if file.path.suffix.lower() in MARKDOWN.suffixes]
    if not pages:
        raise InputError(f"{folder}: holds no Markdown page (.md). Name the glossary's own file or folder.")
    whole = FoundItems(layout=_BY_PAGE)
    others = (file.part for file in files if file.path.suffix.lower() not in MARKDOWN.suffixes)
    skipped_pages = dict.fromkeys(others, "a file that is not Markdown, in a glossary of Markdown pages")
    for file in pages:
        part = file.part
        if file.document:
            found = _page_items(file.document, Path(part), options)
        else:
            name = Path(part).stem if isinstance(file.skip, HeldBack) else ""
            found = FoundItems([Item(file.line, term=name, skip=file.skip)])
        if (first := found.items[0]).skip and len(found.items) == 1:
            skipped_pages[part] = f"a skipped page ({first.skip if first.term else 'it cannot be read'})"
        source, order = f"{safe_name(folder.resolve().name)}/{part}", len(whole.items) + 1
        whole.warnings += (replace(one, line=Line(order, one.line, part)) for one in found.warnings)
        whole.left_out += (replace(one, line=Line(order, one.line, part)) for one in found.left_out)
        whole.items += (replace(item, part=part, source=source) for item in found.items)
    reading = read_items(whole, folder, options)
    # The text of a skipped page is counted from the page itself.
    own = [one for one in reading.left_out if located(one.line)[0] not in skipped_pages]
    return replace(reading, encoding=encodings_of(pages), left_out=own, skipped_pages=skipped_pages)


def _page_items(page: Document, part: Path, options: Options) -> FoundItems:
    """A page's items and the text that is in none of them. A page that is skipped whole gives one bare `Item`."""
    # A page bundle, `weir/index.md`, is named by its folder.
    name = part.parent if part.stem.lower() == "index" and part.parent.name else part.with_suffix("")
    blocks, warnings, unshown = glossary_blocks(page)
    top = outline(blocks)
    item = _essay(page, top, name.name, options)
    title = plain_line(item.term)
    if reason := _not_a_term(item, name):
        return FoundItems([Item(1, term=title, skip=reason)])
    if question := first_question(top, title):
        return FoundItems([Item(question.line, term=title, skip=NOT_A_GLOSSARY)])
    if names_collection(title) or len(title) == 1:
        listed = _listing(page, top, options)
        if any(not entry.skip for entry in listed.items) and not (top.sections and is_essay(top)):
            return replace(listed, warnings=[*listed.warnings, *warnings], left_out=[*listed.left_out, *unshown])
    if not item.definition and not any(role_of(key, options) == "definition" and text for key, text in item.fields):
        reason = "no section defines it" if item.passages else "an empty page"
        return FoundItems([Item(1, term=title, skip=reason)])
    return FoundItems([replace(item, id=name.as_posix())], warnings=warnings, left_out=unshown)


def _listing(page: Document, top: OutlineSection, options: Options) -> FoundItems:
    """A page of many terms, and the text that is in none of them."""
    found = glossary_items(top, options)
    found.left_out += (*written(top.above, NO_TERM), *_front_matter_besides(page, [], [], options))
    return found


def _front_matter_besides(page: Document, fields: Fields, texts: list[str], options: Options) -> list[LeftOut]:
    return [replace(one, reason=FRONT_MATTER) for one in unread(page.front, [fields], texts, options)]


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


def _fields(page: Document, options: Options) -> Fields:
    return [(key.text, value_of(value, options)) for key, value in flattened(page.front, options)[0].pairs]


def _title(page: Document, top: OutlineSection, options: Options) -> str:
    named = {key: text for key, text in _fields(page, options) if text and isinstance(text, str)}
    key = best_for("term", [key for key in named if options.term or not header(key, options).is_short_form], options)
    return named[key] if key else top.title


def _essay(page: Document, top: OutlineSection, name: str, options: Options) -> Item:
    """A page on one term. Its body defines it, unless the front matter has a definition or the body has no text."""
    fields = _fields(page, options)
    title = _title(page, top, options)
    unkept = written(top.above, "text above the page's title")
    headings = [top]
    if len(top.sections) == 1 and not top.blocks and header_key(title) in ("", header_key(top.sections[0].title)):
        top = top.sections[0]
        headings.append(top)
    term = title or top.title or re.sub(r"[-_]+", " ", name)
    blocks = defining_blocks(top, term)
    item = defined(1, term, blocks, options)
    texts = {header_key(key): text if isinstance(text, str) else "\n".join(text) for key, text in fields}
    stated = next((texts[key] for key in sorted(_DEFINING_KEYS) if texts.get(key)), "")
    summary = next((texts[key] for key in _SUMMARY_KEYS if texts.get(key)), "")
    flagged = {header_key(flag) for flag in (options.term, options.definition) if flag}
    kept: Fields = []
    for key, value in fields:
        role = role_of(key, options)
        if role == "aliases" or header_key(key) in flagged or header(key, options).is_short_form:
            # Site generators list a page's old addresses as its aliases.
            values = texts_in(value)
            kept.append((key, value if "/" not in "".join(values) else tuple(v for v in values if not _is_path(v))))
        elif role not in ("term", "definition", "url"):
            kept.append((key, value))
    definition = stated or item.definition or summary
    unkept += _front_matter_besides(page, kept, [term, definition], options)
    repeats = [one for one in headings if one.title and (title or one is not top)]
    unkept += (LeftOut(one.line, one.title, "a heading beside the front matter's title") for one in repeats)
    item = replace(item, fields=[*kept, *item.fields], definition=definition, term=term, unkept=(*item.unkept, *unkept))
    replaced = stated or any(text for key, text in kept if role_of(key, options) == "definition")
    return with_other_sections(item, top, [] if replaced else blocks)


def _is_path(text: str) -> bool:
    return text.startswith(("/", "../", "./")) or text.endswith(("/", ".html"))


def read_definition_lists(document: Document, *, sphinx: bool) -> Reading:
    columns, elsewhere, lacking = _IN_SPHINX if sphinx else _IN_HTML
    blocks, warnings, left_out = glossary_blocks(document)
    records, outside = [], []
    for block in blocks:
        if block.group != "dl" or (sphinx and "glossary" not in block.names):
            outside.append(LeftOut(block.line, gloss([block]), elsewhere))
            continue
        for terms, descriptions in definitions(block):
            text = "\n\n".join(filter(None, (gloss(one.children, spaced=True) for one in descriptions)))
            named = terms or [Block("label", descriptions[0].line)] * bool(text)
            records += [stated_record(term.line, term.text.rstrip(": "), text) for term in named]
    if not records:
        raise InputError(f"{document.path}:1: {lacking}.")
    if words := " ".join(one.text for one in outside).split():
        reason = f"{counted(len(words), 'word')} {elsewhere} left out: {quoted(' '.join(words), 60)}"
        warnings.append(Remark(outside[0].line, "", reason))
    return Reading(records, columns, encoding=document.encoding, warnings=warnings, left_out=left_out + outside)
