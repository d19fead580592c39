"""Makes the characters of a PDF's page into lines of text."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from pdfplumber.page import Page

from core_runtime.importing.parse.document import RunKind, TextRun, on_the_line
from core_runtime.importing.parse.markup import tidy
from core_runtime.importing.parse.pdf_ink import PdfShape, within

MARKER = re.compile(
    r"\s*(?:([•◦▪■●○‣∙·➢❖◆⬧]\s*|[*–-]\s+|o\t|(?=[☐☑☒✓✗\ufffd]\s))"
    r"|(\(?(?:\d{1,3}|[a-z]|[ivx]{2,4})[.)]|\d+(?:\.\d+)+\.?(?=\s+[A-Z]))\s+)(?=\S)"
)
SENTENCE_END = re.compile(r"[.:!?][\"”’)]*$")
FIGURE = re.compile(r"\W*\d[\d.,]*(?: ?[^\W\d]{1,7})?\W*")
_WIDE_GAP = 1.1  # As a multiple of the size of the type.
_BOLD = re.compile(r"bold|black|heavy|demi|-medi\b|cmbx|sfbx", re.IGNORECASE)
_FIXED_WIDTH = re.compile(r"mono(?!type)|courier|consolas|menlo|cmtt|sftt|nimbusmon", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class PrintedLine:
    """A line of text, or a table with its `rows`. Lengths are in points, from the page's top left."""

    page: int
    page_height: float
    left: float
    right: float
    top: float
    bottom: float
    text: str = ""
    size: float = 0
    first_word: float = 0
    """About how wide its first word is."""
    bold: str = ""
    is_code: bool = False
    rows: tuple[tuple[str, ...], ...] = ()
    pieces: tuple["PrintedLine", ...] = ()
    """Its parts, if wide gaps divide it."""
    frame: Sequence[float] = ()
    """The box that is drawn around it."""

    @property
    def is_bold(self) -> bool:
        return bool(self.bold) and tidy(self.text).endswith(self.bold)


def joined(lines: Sequence[PrintedLine]) -> str:
    return unwrapped([line.text for line in lines])


def unwrapped(texts: Sequence[str]) -> str:
    """A line that ends in a hyphen, dash or slash runs on without a space, but for "short- and long-term"."""
    text = "\n".join(text.strip(" ") for text in texts)
    return tidy(re.sub(r"(?<=\w[\u00ad–—/])\n|(?<=\w[-‐])\n(?!(?:and|n?or|to|and/or)\s)", "", text))


def printed_lines(characters: Sequence[PdfShape], page: Page, dots: Sequence[PdfShape]) -> Iterator[PrintedLine]:
    """A table's longest cell leaves a narrow gap, which divides a line too if it ends at a column of those near it."""
    lines = list(in_lines(characters))
    starts = [{round(one["x0"]) for last, one in pairwise(line) if _gap(last, one) > _WIDE_GAP} for line in lines]
    # Where spaces are drawn, no other gap is one.
    has_spaces = 20 * sum(one["text"] == " " for one in characters) > len(characters)
    for at, line in enumerate(lines):
        columns = set().union(*starts[max(at - 4, 0) : at + 5])
        pieces = [line[:1]]
        for last, one in pairwise(line):
            if (gap := _gap(last, one)) > 0.2:
                is_bare = has_spaces and " " not in (last["text"], one["text"]) and not _is(_FIXED_WIDTH, one)
                pieces += [[]] * (is_bare or gap > (_WIDE_GAP / 2 if round(one["x0"]) in columns else _WIDE_GAP))
            pieces[-1].append(one)
        parts = [_line(piece, page, dots) for piece in pieces if any(one["text"].strip() for one in piece)]
        if len(parts) == 1:
            yield parts[0]
            continue
        whole = replace(_line(line, page, dots), text="\t".join(part.text for part in parts))
        marker = MARKER.match(whole.text)
        is_item = marker and marker.end() > len(parts[0].text) and (marker[1] or len(parts) == 2)
        yield whole if is_item else replace(whole, pieces=tuple(parts))


def in_lines(characters: Sequence[PdfShape]) -> Iterator[list[PdfShape]]:
    lines: list[list[PdfShape]] = []
    for character in characters:
        last = lines[-1][-1] if lines else character
        reach = 0.7 * max(last["size"], character["size"])
        if not lines or (
            (character["upright"] or last["upright"]) and abs(character["bottom"] - last["bottom"]) > reach
        ):
            lines.append([])
        elif character["text"] == " " and character["upright"] and character["x1"] < last["x1"] + 0.5:
            continue  # A space that is drawn over other text divides nothing.
        lines[-1].append(character)
    return (line for line in lines if any(one["text"].strip() for one in line))


def _gap(last: PdfShape, one: PdfShape) -> float:
    return float((one["x0"] - last["x1"]) / (one["size"] or 1)) if one["upright"] else 0


def text_of(characters: Sequence[PdfShape]) -> str:
    """A gap is a space. What is raised or lowered is typed so that it joins no other number."""
    runs = []
    base = max(characters[:4], key=lambda one: one["size"])
    for last, one in pairwise([characters[0], *characters]):
        gap, kind = _gap(last, one), _kind(one, base)
        if kind == "words":
            base = one
        # A note's number may open its line.
        opens = last.get("kind") == "raised" and kind == "words" and one["text"].isdigit()
        runs += [TextRun(" ")] * (gap > 0.15 or gap < -3 or opens)
        runs.append(TextRun(one["text"], kind=kind))
        runs += [TextRun(one["address"])] if "address" in one else []
        one["kind"] = kind
    return "".join(run.text for run in on_the_line(runs))


def _kind(one: PdfShape, base: PdfShape) -> RunKind:
    if one["bottom"] == base["bottom"] or not one["upright"]:
        return "words"
    lift = ((base["bottom"] - 0.2 * base["size"]) - (one["bottom"] - 0.2 * one["size"])) / (base["size"] or 1)
    if one["size"] < 0.9 * base["size"] and abs(lift) < 0.8:
        return "raised" if lift > 0.2 else "lowered" if lift < -0.08 else "words"
    alike = (one["fontname"], one["size"]) == (base["fontname"], base["size"])
    return "raised" if alike and 0.25 < lift < 0.48 and _gap(base, one) < 1.1 else "words"


def _line(characters: Sequence[PdfShape], page: Page, dots: Sequence[PdfShape]) -> PrintedLine:
    shown = [character for character in characters if character["text"].strip()]
    first, text = shown[0], text_of(characters).rstrip()
    # Code is often set smaller than the sentence that it stands in.
    prose = [one for one in shown if not _is(_FIXED_WIDTH, one)]
    size = Counter(round(one["size"], 1) for one in prose or shown).most_common(1)[0][0]
    usual = next(one for one in prose or shown if round(one["size"], 1) == size)
    plain = next((at for at, one in enumerate(characters) if one["text"].strip() and not _is(_BOLD, one)), None)
    left, first_word = first["x0"], "".join(text.split()[:1])
    # A browser draws a bullet as a shape.
    if dot := next((d for d in dots if within(d, (left - 2 * size, usual["top"], left, usual["bottom"]))), None):
        text, left = f"• {text}", dot["x0"]
    return PrintedLine(
        *(page.page_number, float(page.height), left, max(one["x1"] for one in shown), usual["top"], usual["bottom"]),
        text=text,
        size=size,
        first_word=(shown[-1]["x1"] - first["x0"]) * len(first_word) / len(characters),
        bold=tidy(text if plain is None else text_of(characters[:plain]) if plain else ""),
        is_code=not prose,
    )


def _is(kind: re.Pattern[str], character: PdfShape) -> bool:
    return bool(kind.search(str(character["fontname"])))
