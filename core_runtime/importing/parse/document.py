"""What every format of document is read into: a tree of blocks of plain text."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import groupby
from pathlib import Path
from typing import Literal, NamedTuple
from urllib.parse import unquote

from core_runtime import limits
from core_runtime.assistant.english.terms import quoted
from core_runtime.errors import InputError
from core_runtime.importing.parse.markup import tidy
from core_runtime.importing.parse.tree import Map
from core_runtime.importing.records import LeftOut, Remark, Restated
from core_runtime.text.symbol_fonts import UNKNOWN

BELOW_HEADINGS = 100
"""The rank of a line that only acts as a heading, such as a bold question."""
IMAGE, INCLUDES, WORDLESS_TAG = "an image", "a directive that includes other text", "a template tag that shows no text"
"""The reasons to leave out something that may have shown words to a reader."""
FRONT_MATTER, HIDDEN, STRUCK = "front matter", "hidden text", "struck out"
CHECK_BOX = {True: "[x]", False: "[ ]"}
"""A check box or radio button, by whether it is ticked."""
PICTURED_CELL = "is followed by a cell that holds only a picture, which was not read"
ADDRESS = re.compile(r" \((?:(?:https?|ftp)://\S+|[^\s@()]+@\S+)\)")
ASKED = r"(?:Q|Question) ?(?:\d+(?:\.\d+)*)?(?: ?:|[.)](?=\s)| [-–—] )"
ANSWERED = r"(?:(?:A|Ans|Answer) ?\d* ?:|(?:A\d+|Ans|Answer)[.)](?=\s))"
QUESTION_LABEL = re.compile(rf"{ASKED}\s*")
ANSWER_LABEL = re.compile(rf"{ANSWERED}\s*")
_LONGEST_HEADING, _MOST_KEYWORDS = 120, 50
_OFF_THE_LINE = ("raised", "lowered")
_POWER = re.compile(r"[-−–+]? ?(?:\d|[a-z](?![a-z])).{0,20}")
_ROMAN = (("c", "d", "m"), ("x", "l", "c"), ("i", "v", "x"))


RunKind = Literal["words", "break", "wrap", "address", "citation", "raised", "lowered"]


class TextRun(NamedTuple):
    """A stretch of text in one style, with its spaces as written.

    A `break` is a <br>, and a `wrap` the end of a line that Markdown keeps. A `citation` points to a note.
    """

    text: str
    bold: bool = False
    kind: RunKind = "words"


@dataclass(frozen=True, slots=True)
class Block:
    """A `label` is a <dt> or <summary>, within a `group`. Text cites a `note` as `[^marker]`."""

    kind: Literal["heading", "paragraph", "table", "code", "label", "note", "group", "start", "end"]
    line: int
    text: str = ""
    rank: int = 0
    """For a heading: 1 is the highest."""
    depth: int = 0
    """How many lists the block is inside."""
    marker: str = ""
    """The bullet or number of the list item that the block opens."""
    bold: str = ""
    """The bold words that the text opens with."""
    in_definition: bool = False
    """Whether it says something of a term above it, and would mislead without that term."""
    runs: Sequence[TextRun] = ()
    """What the text was made from, in the formats that can hold a glossary."""
    rows: Sequence[Sequence["Block"]] = ()
    """For a table in those formats: its cells."""
    group: str = ""
    """For a group, its start or its end: "dl", "dd", "details", "box" for a note whose first paragraph labels it,
    or "aside", whose headings end with it."""
    names: frozenset[str] = frozenset()
    """For a definition list: its classes and roles, with those of what is around it."""
    children: Sequence["Block"] = ()


@dataclass
class Document:
    path: Path
    tree: list[Block] = field(default_factory=list)
    title: str = ""
    url: str = ""
    front: Map = field(default_factory=lambda: Map(1, []))
    """Its front matter."""
    marks: list[tuple[str, str]] = field(default_factory=list)
    """What else it states about itself, as in meta tags."""
    declares_glossary: bool = False
    keywords: tuple[str, ...] = ()
    """The words by which its author wants it to be found."""
    sheets: dict[str, list[str]] = field(default_factory=dict)
    """The CSS that was read for each address that it links to."""
    encoding: str = ""
    left_out: list[LeftOut] = field(default_factory=list)
    warnings: list[Remark] = field(default_factory=list)
    restated: list[Restated] = field(default_factory=list)
    repeated_bytes: int = 0

    @cached_property
    def blocks(self) -> list[Block]:
        """The finished tree in reading order, with a `start` and an `end` in place of each group."""
        return list(flattened(self.tree))

    def repeat(self, line: int, text: str, times: int) -> None:
        """Count the copies of a merged cell or a footnote, by which a small file could grow without bound."""
        self.repeated_bytes += (len(text) + 64) * max(times, 0)
        if self.repeated_bytes > limits.ALIASED_BYTES:
            cause = f"merged cells and footnotes repeat more than the limit of {limits.ALIASED_BYTES >> 20} MB"
            raise InputError(f"{self.path}:{line}: {cause}. Split the file.")

    def span(self, line: int, text: str, times: int) -> None:
        """Note the further copies of a merged cell, which the file does not store."""
        self.repeat(line, text, times)
        self.restated += [Restated(line, "", text)] * times

    def restate(self, line: int, stored: str, shown: str) -> None:
        if stored or shown:
            self.restated.append(Restated(line, stored, shown))

    def warn_of_signs(self, line: int, text: str) -> None:
        if (at := text.find(UNKNOWN)) >= 0 and not any(
            one.line == line and one.reason.endswith(UNKNOWN) for one in self.warnings[-1:]
        ):
            self.warn(line, text[max(at - 30, 0) :], f"has a sign that cannot be read for certain, shown as {UNKNOWN}")

    def leave_out(self, line: int, text: str, reason: str) -> None:
        if text := tidy(text):
            self.left_out.append(LeftOut(line, text, reason))

    def warn(self, line: int, written: str, what: str) -> None:
        """Report what cannot be read for certain. `what` ends a sentence that starts with the words as written."""
        self.warnings.append(Remark(line, "", f"{quoted(tidy(written), 60)} {what}"))

    def heading(self, line: int, text: str) -> str:
        """A heading as someone would ask for it: on one line, and without the addresses of its links."""
        self.leave_out(line, "".join(ADDRESS.findall(text)), "the address of a link in a heading")
        return tidy(ADDRESS.sub("", text))


def flattened(tree: Iterable[Block]) -> Iterator[Block]:
    for block in tree:
        if block.kind == "group":
            yield Block("start", block.line, group=block.group)
            yield from flattened(block.children)
            yield Block("end", block.line, group=block.group)
        else:
            yield block


def boxed(blocks: Sequence[Block], label: str = "") -> list[Block]:
    """The content of a box, tab or frame. Its headings end with it, and stand under its label."""
    flat = list(flattened(blocks))
    if not (ranks := [block.rank for block in flat if block.rank]) or flat[-1].rank:
        return [*([Block("paragraph", flat[0].line, label, depth=flat[0].depth)] if label and flat else ()), *blocks]
    if label:
        lower = (replace(block, rank=block.rank + 1) if block.rank else block for block in flat)
        blocks = [Block("heading", flat[0].line, label.removesuffix(":"), rank=min(ranks)), *lower]
    return [Block("group", flat[0].line, group="aside", children=blocks)]


def on_the_line(runs: Sequence[TextRun]) -> Sequence[TextRun]:
    """The runs, with those that are raised or lowered as one would type them: 10^-3, 1st, 1 1/2, H2O, 101_2."""
    if not any(run.kind in _OFF_THE_LINE for run in runs):
        return runs
    joined: list[TextRun] = []
    for kind, same in groupby((run for run in runs if run.text), key=lambda run: run.kind):
        parts = list(same)
        joined += (
            [parts[0]._replace(text=re.sub(r"\s+", " ", "".join(run.text for run in parts)))]
            if kind in _OFF_THE_LINE
            else parts
        )
    for at, (text, bold, kind) in enumerate(joined):
        if kind in _OFF_THE_LINE:
            words, after_digit = text.strip(), at > 0 and joined[at - 1].text[-1].isdigit()
            below = "".join(f"_{run.text}" if run.kind == "lowered" else run.text for run in joined[at + 1 : at + 3])
            if kind == "lowered":
                typed = (" " if " " in words else "_" * (after_digit and text[0].isdigit())) + words
            elif words.isdigit() and re.match(r"⁄_?\d|/_\d", below):
                typed = " " * after_digit + words
            elif _POWER.fullmatch(words):
                typed = f"^({words})" if re.search(r".[-−–+/] ?\w", words) else f"^{words}"
            else:
                typed = " " * (after_digit and text[0].isdigit()) + words
            joined[at] = TextRun(text.replace(words, typed, 1), bold)
    return joined


def text_and_bold(runs: Sequence[TextRun]) -> tuple[str, str]:
    """The text of a paragraph, and the bold words that it opens with."""
    runs = on_the_line(runs)
    texts = [run.text if run.kind in ("break", "wrap") else run.text.replace("\n", " ") for run in runs]
    plain = next((at for at, run in enumerate(runs) if run.text.strip() and not run.bold), None)
    return _tidy_lines("".join(texts)), _tidy_lines("".join(texts[:plain])) if plain != 0 else ""


def keywords_in(texts: Iterable[str]) -> tuple[str, ...]:
    """Each section repeats them, so only the first few short ones are taken."""
    found = dict.fromkeys(tidy(one) for text in texts for one in text.split(","))
    return tuple(one for one in found if 0 < len(one) <= _LONGEST_HEADING)[:_MOST_KEYWORDS]


def _tidy_lines(text: str) -> str:
    return "\n".join(filter(None, map(tidy, text.split("\n"))))


def table_text(rows: Iterable[Sequence[str]]) -> str:
    """A line for each row that has any text."""
    cells = ([tidy(cell).replace("|", "\\|") for cell in row] for row in rows)
    return "\n".join(f"| {' | '.join(row)} |" for row in cells if any(row))


def shown_address(words: str, target: str) -> str:
    """A link's URL or e-mail address, if it is absolute and its words do not show it."""
    if not re.match(r"(?i)(?:https?|ftp)://|mailto:", target):
        return ""
    address = unquote(target[7:].partition("?")[0]) if target.lower().startswith("mailto:") else target
    bare = re.sub(r"^\w+://(?:www\.)?", "", address.lower()).rstrip("/")
    return "" if bare in "".join(words.lower().split()) else address


def list_label(number: int, style: str) -> str:
    """An item's number in a style that is named as in HTML: 1, a, A, i or I."""
    label = ""
    if style in ("a", "A") and 0 < number < 1000:
        label = chr(ord("a") + (number - 1) % 26) * ((number - 1) // 26 + 1)
    elif style in ("i", "I") and 0 < number < 400:
        for digit, (one, five, ten) in zip(f"{number:03}", _ROMAN, strict=True):
            fives, ones = divmod(int(digit), 5)
            label += one + (ten if fives else five) if ones == 4 else five * fives + one * ones
    return (label.upper() if style.isupper() else label) or str(number)


def with_bold_headings(blocks: Iterable[Block]) -> list[Block]:
    """Take each short bold line that is not a sentence for a heading, where a format does not mark its headings."""
    return [
        replace(block, kind="heading", rank=BELOW_HEADINGS - 1)
        if block.kind == "paragraph"
        and block.bold == block.text
        and (not block.depth or (block.depth == 1 and block.marker[:1].isdigit()))
        and len(block.text) <= _LONGEST_HEADING
        and not block.text.endswith((".", ":", ",", ";", "!"))
        else block
        for block in blocks
    ]
