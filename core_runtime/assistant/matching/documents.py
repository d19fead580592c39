"""A pack's entries and passages as the texts that are searched, with the labels that teach as further wordings."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from core_runtime.assistant.knowledge.labels import taught_wordings
from core_runtime.assistant.knowledge.linker import ENTRIES, PASSAGES
from core_runtime.packs.loader import Pack

_PARAGRAPH_BREAK = re.compile(r"\n\s*\n")
_SHORT_PARAGRAPH, _LONG_PARAGRAPH = 120, 700


class SearchDocument(NamedTuple):
    """`id` is the row's within its pack. Rows with one `group`, an entry and its sections, are not rivals."""

    id: str
    group: str
    title: str
    headings: tuple[str, ...]
    wordings: tuple[str, ...]
    text: str
    page: str
    """What it is a part of: its entry, or its outermost heading."""
    keywords: tuple[str, ...] = ()

    def paragraphs(self) -> Iterator[tuple[int, str]]:
        """Where each paragraph ends, and its text after its headings.

        A short one joins the next, and a long list is cut between lines.
        """
        path, held, end = " > ".join((*self.headings, self.title)), "", 0
        for paragraph in _PARAGRAPH_BREAK.split(self.text):
            for line in paragraph.split("\n"):
                if held and len(held) + len(line) > _LONG_PARAGRAPH:
                    yield end, f"{path}: {held}"
                    held = ""
                held, end = f"{held} {line}".strip(), self.text.index(line, end) + len(line)
            if len(held) >= _SHORT_PARAGRAPH:
                yield end, f"{path}: {held}"
                held = ""
        if held:
            yield end, f"{path}: {held}"

    def encoded_texts(self) -> list[str]:
        """What the encoder reads of the row: its title, its wordings and its paragraphs."""
        paragraphs = (text for _, text in self.paragraphs())
        return list(dict.fromkeys((" > ".join((*self.headings, self.title)), *self.wordings, *paragraphs)))


def documents_of(pack: Pack) -> list[SearchDocument]:
    taught, documents = taught_wordings(pack), []
    for row in pack.each_row(ENTRIES):
        cells = (f"{cell['name']}: {cell['value']}" for cell in row.get("attributes", ()))
        text = "\n".join((row.get("gloss") or "", *row.get("steps", ()), *cells))
        wordings = (*row.get("aliases", ()), *taught.get(row["id"], ()))
        documents.append(SearchDocument(row["id"], row["id"], row["lemma"], (), wordings, text, row["id"]))
    for row in pack.each_row(PASSAGES):
        wordings = (*row.get("questions", ()), *taught.get(row["id"], ()))
        group, headings = row.get("entry") or row["id"], tuple(row.get("headings", ()))
        page, keywords = row.get("entry") or (*headings, row["title"])[0], tuple(row.get("keywords", ()))
        documents.append(
            SearchDocument(row["id"], group, row["title"], headings, wordings, row["text"], page, keywords)
        )
    return documents
