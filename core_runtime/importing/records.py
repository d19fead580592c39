"""The types that every format reader takes (`Options`) and returns (`Reading`, `Record`, `Remark`)."""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, Self, TypeVar

from core_runtime.text.tokens import without_marks

SourceKind = Literal["glossary", "faq", "documents", "table"]
K = TypeVar("K")
V = TypeVar("V")


@dataclass(frozen=True, slots=True)
class Options:
    """The flags of an import. A column left as None is chosen from the headers."""

    term: str | None = None
    definition: str | None = None
    parent: str | None = None
    language: str = "en"
    broader_is_a: bool = False
    kind: SourceKind | None = None
    """What the source is. None leaves the reader to guess."""
    labels: Path | None = None
    encoder: str | None = None
    max_wrong: float | None = None
    include_drafts: bool = False
    no_encoder: bool = False


class HeldBack(str):
    """A reason to leave something out: its author marked it as not for readers."""


class Damage(str):
    """A reason to leave out a row or a sheet: it cannot be read."""


class Line(int):
    """A line number in a source with several pages or sheets.

    Its integer value sorts it across the whole source. `number` is the line within `part`, the page or sheet.
    """

    number: int
    part: str

    def __new__(cls, order: int, number: int, part: str) -> Self:
        line = super().__new__(cls, order)
        line.number, line.part = number, part
        return line

    def __str__(self) -> str:
        return f"{self.number} of {self.part}" if self.part else str(self.number)


def line_in(order: int, part: str, number: int) -> Line:
    """A line of the page or sheet that has this place in the order of its source."""
    return Line((order << 32) + number, number, part)


def located(line: int, part: str = "") -> tuple[str, int]:
    """The page or sheet, and the plain number of the line in it. A `Line` has its own `part`."""
    return (line.part, line.number) if isinstance(line, Line) else (part, line)


def place(file: Path | str, line: int, part: str = "") -> str:
    """`file:line`, with the page or sheet if there is one."""
    part, line = located(line, part)
    return f"{file}{', ' if part.startswith('sheet ') else '/' if part else ''}{part}:{line}"


@dataclass(frozen=True, slots=True)
class Link:
    """A built-in relation to another record, which is named by its term, id or URL."""

    relation: str
    target: str


@dataclass(frozen=True, slots=True)
class Section:
    """A passage as read, in plain text: a section of a document or of an entry, or an answer with its questions.

    `headings` is the path of headings above `title`. `questions` holds further wordings of a title that asks something.
    A section that was split is `part` of `parts`, and its parts follow each other.
    """

    line: int
    title: str
    text: str
    headings: tuple[str, ...] = ()
    questions: tuple[str, ...] = ()
    id: str = ""
    source: str = ""
    url: str = ""
    part: int = 1
    parts: int = 1
    keywords: tuple[str, ...] = ()
    id_is_derived: bool = False
    """True if `id` was made from the headings, so that it gives way to the id that the last import gave."""


@dataclass(frozen=True, slots=True)
class LeftOut:
    """Text of the source that a reader did not keep, as it stands there, and why."""

    line: int
    text: str
    reason: str


@dataclass(frozen=True, slots=True)
class Restated:
    """A word that a file stores otherwise than it is shown. A list's number or a form's value has nothing `stored`.

    A line break in what is `shown` says that the line is not read straight across there.
    """

    line: int
    stored: str
    shown: str


@dataclass(frozen=True, slots=True)
class Record:
    """One row of a glossary, in plain text. `line` is for messages only and never reaches the pack."""

    line: int
    term: str
    definition: str = ""
    id: str = ""
    url: str = ""
    source: str = ""
    pos: str = ""
    plural: str = ""
    aliases: tuple[str, ...] = ()
    domains: tuple[str, ...] = ()
    examples: tuple[str, ...] = ()
    links: tuple[Link, ...] = ()
    skip: str = ""
    """Why the row is left out, if the reader already knows."""
    is_concept: bool = False
    """True for a thesaurus or ontology concept, which needs no definition, is never merged, and links only by id."""
    attributes: tuple[tuple[str, str], ...] = ()
    """For a row of a table: each column's header, with the cell if it is not empty."""
    sections: tuple[Section, ...] = ()
    """The text of the entry beside its definition."""

    @property
    def parents(self) -> list[str]:
        return [link.target for link in self.links]

    @property
    def says_something(self) -> bool:
        return bool(self.definition or self.attributes or self.sections)


@dataclass(frozen=True, slots=True, order=True)
class Remark:
    """A message for the import report about one row: why it was skipped or merged, or a warning."""

    line: int
    term: str
    reason: str
    part: str = ""
    """The page or sheet that the line is in, where there are several."""

    def located(self) -> "Remark":
        """A copy in which a `Line` is split into a plain line number and its `part`."""
        part, line = located(self.line, self.part)
        return Remark(line, self.term, self.reason, part)


def causes(path: Path, remarks: Sequence[Remark]) -> str:
    """For the end of an error: a line for each of the first few remarks."""
    return "".join(f"\n{place(path, remark.line)}: {remark.reason}." for remark in remarks[:10])


@dataclass(slots=True)
class Reading:
    """What a reader fills in: a record for every row, with the columns, encoding and warnings for the report."""

    records: list[Record] = field(default_factory=list)
    columns: Mapping[str, str] = field(default_factory=dict)
    unused_columns: tuple[str, ...] = ()
    encoding: str = "utf-8"
    kind: SourceKind = "glossary"
    warnings: list[Remark] = field(default_factory=list)
    sections: list[Section] = field(default_factory=list)
    """The passages that belong to no entry."""
    merged: list[Remark] = field(default_factory=list)
    """The rows that became further wordings of a passage."""
    skipped: list[Remark] = field(default_factory=list)
    """The rows or pages that gave neither a record nor a section."""
    left_out: list[LeftOut] = field(default_factory=list)
    restated: list[Restated] = field(default_factory=list)
    skipped_pages: Mapping[str, str] = field(default_factory=dict)
    """The files of a folder that are left out whole, each with the reason."""
    advice: str = ""
    """For the report: how else the source could be read."""

    def warn(self, line: int, term: str, reason: str) -> None:
        self.warnings.append(Remark(line, term, reason))

    def leave_out(self, line: int, text: str, reason: str) -> None:
        self.left_out.append(LeftOut(line, text, reason))


def grouped(pairs: Iterable[tuple[K, V]]) -> dict[K, list[V]]:
    """The values of each key, in their order."""
    groups: dict[K, list[V]] = {}
    for key, value in pairs:
        groups.setdefault(key, []).append(value)
    return groups


def safe_name(text: str) -> str:
    """A file's name as it can be stored."""
    return unicodedata.normalize("NFC", text.encode(errors="replace").decode())


def slug(text: str) -> str:
    """A title as part of an id."""
    return re.sub(r"[\W_]+", "-", without_marks(text).lower()).strip("-")[:80].rstrip("-") or "section"
