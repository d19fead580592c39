"""Finds where a page, in any format, says that it is held back."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path

from core_runtime.errors import InputError
from core_runtime.importing.interpret.columns import header_key
from core_runtime.importing.interpret.held_back import Mark, held_back, marks_of
from core_runtime.importing.parse.document import Document
from core_runtime.importing.parse.front_matter import front_matter
from core_runtime.importing.parse.tree import Map
from core_runtime.importing.records import HeldBack, Options
from core_runtime.workspace.text_files import read_export

_DRAFT_PATH = re.compile(r"(?:^|/)(?:_?drafts|_(?:draft|private|hidden|unpublished))/|\.draft\.\w+$", re.IGNORECASE)


def is_draft_path(part: str, options: Options) -> bool:
    return not options.include_drafts and bool(_DRAFT_PATH.search(part))


def page_held_back(page: Document, folder: Path | None, options: Options) -> str:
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
            rules = getattr(value, "members", [value])
            yield from (mark for rule in rules if isinstance(rule, Map) for mark in marks_of(rule))


def _out_of_season(marks: list[Mark]) -> str:
    """Hugo publishes a page only between these dates."""
    today = datetime.now(UTC).date().isoformat()
    days = {header_key(key): str(value)[:10] for key, value in marks if re.match(r"\d{4}-\d\d-\d\d", str(value))}
    if days.get("publishdate", today) > today:
        return HeldBack(f"not published until {days['publishdate']}")
    return HeldBack(f"expired on {days['expirydate']}") if days.get("expirydate", "9999") <= today else ""
