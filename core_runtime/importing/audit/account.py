"""The account of a source's text: what the pack keeps, what was left out and why, and what nothing explains."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

from core_runtime.importing.audit.alignment import FREE, KEPT, SYNTAX, Alignment
from core_runtime.importing.audit.sources import files_of, holds_pages, is_plain_file, pieces_of
from core_runtime.importing.audit.words import LIST_NUMBER, Piece, WordRun, is_negation, words_of

MOST_LISTED = 1_000
_ADDRESS = re.compile(r"(?:\.{0,2}/|#|mailto:)\S*|[\w./-]+\.(?:md|html?|png|jpe?g|svg|pdf)(?:#\S*)?")
_HEADER = "the header of a column"
_MOST_EXAMPLES = 20
_LONGEST_WORDING = 300


class WordCount(NamedTuple):
    """A count of words, and of the numbers and negations among them."""

    words: int = 0
    numbers: int = 0
    negations: int = 0


@dataclass(frozen=True, slots=True)
class Excerpt:
    """Some words of the source, with the text that they stand in."""

    part: str
    line: int
    words: str
    text: str


@dataclass(frozen=True, slots=True)
class Addition:
    """Words of a row of the pack that the source does not have there."""

    id: str
    words: str
    text: str


@dataclass(frozen=True, slots=True)
class Omission:
    """The text that was left out for one reason, with its first places."""

    reason: str
    tally: WordCount
    places: tuple[Excerpt, ...]


@dataclass(frozen=True, slots=True)
class TextAccount:
    """source = kept + left out + unaccounted. `unchecked` says which files the check could not read, and why."""

    source: WordCount
    kept: WordCount
    left_out: tuple[Omission, ...]
    unaccounted: WordCount
    unaccounted_places: tuple[Excerpt, ...]
    added: WordCount
    added_places: tuple[Addition, ...]
    unchecked: tuple[str, ...]

    @property
    def is_complete(self) -> bool:
        return not (self.unaccounted.words or self.added.words or self.unchecked)


def account_for(
    path: Path,
    rows: Iterable[Mapping[str, Any]],
    left_out: Iterable[tuple[str, str]],
    *,
    references: Iterable[str] = (),
    headers: Iterable[str] = (),
    encoding: str = "utf-8",
    skipped_files: Mapping[str, str] | None = None,
    restated: Iterable[tuple[str, int, str, str]] = (),
) -> TextAccount:
    """Compare a source with a pack's entries and passages, and with the text and reason of all that was left out.

    `references` are texts that the pack keeps in another form, such as a parent's name that became a fact.
    `skipped_files` gives the reason for each file of a folder that was left out whole.
    `restated` gives the part and line of each word that is shown otherwise than it is stored, and both forms.
    """
    skipped_files = skipped_files or {}
    pieces, unchecked = _read(path, encoding, skipped_files)
    pieces = _restated(pieces, restated)
    # Most texts of a pack are pieces of its source, so each is split into words once.
    split = cache(_words_by_line if holds_pages(path) else _words)
    worded = [(piece, words) for piece in pieces if (words := (words_of if piece.is_syntax else split)(piece.text))]
    # Syntax goes last, so that it interrupts no sentence.
    worded.sort(key=lambda pair: pair[0].is_syntax)
    pieces = [piece for piece, _ in worded]
    reasons = {reason: at for at, reason in enumerate(dict.fromkeys(skipped_files.values()), start=1)}
    owners = {part: reasons[reason] for part, reason in skipped_files.items()}
    source = Alignment(
        [(words, SYNTAX if piece.is_syntax else owners.get(piece.part, FREE)) for piece, words in worded]
    )
    rows = list(rows)
    said = list(_said(rows))
    texts = [(split(text), KEPT) for text in (*(text for _, text in said), *references)]
    # These need not be words of the source, so each may stand only for a whole piece that is still free.
    for row in rows:
        for label in (row["id"], row.get("source"), row.get("url")):
            if label:
                source.take_piece(split(label), KEPT)
    sheets = max(1, len({piece.part for piece in pieces if piece.part.startswith("sheet ")}))
    labels = [(words_of(name), reasons.setdefault(_HEADER, len(reasons) + 1)) for name in sorted(set(headers))] * sheets
    labels += [((row["pos"][:size],), KEPT) for row in rows if "pos" in row for size in (None, 3, 1)]
    if not holds_pages(path):
        # A page has a heading once, but a sheet may repeat its category in every row.
        trails = Counter(trail for row in rows for trail in _trails(row))
        labels += [(split(trail[-1]), KEPT) for trail, times in trails.items() for _ in range(times - 1)]
    for text, reason in left_out:
        owner = reasons.setdefault(reason, len(reasons) + 1)
        for line in [text] if "\n" not in text or source.has_piece(split(text)) else text.split("\n"):
            (labels if _ADDRESS.fullmatch(line) else texts).append((split(line), owner))
    added = sorted((at, words) for at, words in source.place(texts) if at < len(said))
    for label in labels:
        source.take_piece(*label)

    counts: dict[int, Counter[str]] = {owner: Counter() for owner in (FREE, SYNTAX, KEPT, *reasons.values())}
    for (owner, word), times in Counter(zip(source.owners, source.words, strict=True)).items():
        counts[owner][word] = times
    places = _places(source, pieces)
    omissions = [Omission(why, _tally(counts[at]), tuple(places[at])) for why, at in reasons.items() if counts[at]]
    kept, lost = _tally(counts[KEPT]), _tally(counts[FREE])
    return TextAccount(
        source=WordCount(*map(sum, zip(kept, lost, *(one.tally for one in omissions), strict=True))),
        kept=kept,
        left_out=tuple(sorted(omissions, key=lambda one: -one.tally.words)),
        unaccounted=lost,
        unaccounted_places=tuple(places.get(FREE, ())),
        added=_tally(Counter(word for _, words in added for word in words)),
        added_places=tuple(
            Addition(said[at][0], _short(" ".join(words)), _short(said[at][1])) for at, words in added[:MOST_LISTED]
        ),
        unchecked=tuple(unchecked),
    )


def _restated(pieces: list[Piece], restated: Iterable[tuple[str, int, str, str]]) -> list[Piece]:
    """What is shown and not stored, such as a list's number, is syntax: the pack may have it, and it is not counted."""
    places: dict[tuple[str, int], list[int]] = {}
    for at, piece in enumerate(pieces if restated else ()):
        places.setdefault((piece.part, piece.line), []).append(at)
    parts = {}
    for part, line, stored, shown in restated:
        pieces += [] if stored else [Piece(line, shown, True, part)]
        spaced = r"\s*".join(map(re.escape, "".join(stored.split())))
        alike = r"\d" if stored.isdigit() else r"\w"
        for at in places.get((part, line), ()) if stored else ():
            if found := re.search(rf"(?<![{alike}\n]){spaced}(?![{alike}\n])", text := pieces[at].text):
                pieces[at] = pieces[at]._replace(text=text[: found.start()] + shown + text[found.end() :])
                parts[at] = [pieces[at]._replace(text=one) for one in pieces[at].text.split("\n")]
                break
    return [one for at, piece in enumerate(pieces) for one in parts.get(at, [piece])]


def _words(text: str) -> WordRun:
    return words_of(LIST_NUMBER.sub("", text))


def _words_by_line(text: str) -> WordRun:
    """A page's pieces are lines, so what looks like a tag over several lines of code is none in the pack either."""
    return tuple(word for line in text.split("\n") for word in _words(line))


def _read(path: Path, encoding: str, skipped: Mapping[str, str]) -> tuple[list[Piece], list[str]]:
    pieces: list[Piece] = []
    unchecked = []
    for file, part in files_of(path):
        if part in skipped and not is_plain_file(file):
            continue
        try:
            pieces += list(pieces_of(file, part, encoding))
        # Each parser has errors of its own. None may fail an import, so the report names the file instead.
        except Exception as error:  # noqa: BLE001
            cause = str(error).replace(str(file), "").strip(": ").encode(errors="replace").decode()
            if part not in skipped:
                unchecked.append(f"{part or 'the file'} ({_short(cause) or type(error).__name__})")
    return pieces, unchecked


def _said(rows: Sequence[Mapping[str, Any]]) -> Iterator[tuple[str, str]]:
    """Each text that a row can serve, with the row's id. A heading over several passages is given once."""
    seen: set[tuple[str, ...]] = set()
    for row in rows:
        texts = [row.get(key, "") for key in ("lemma", "gloss", "plural", "text")]
        texts += [text for key in ("aliases", "semantic_domains", "examples", "questions") for text in row.get(key, ())]
        texts += [cell[key] for cell in row.get("attributes", ()) for key in ("name", "value")]
        texts += [row.get("title", "")] if row.get("part", 1) == 1 else []
        for trail in _trails(row):
            if trail not in seen:
                seen.add(trail)
                texts.append(trail[-1])
        yield from ((row["id"], text) for text in texts if text)


def _trails(row: Mapping[str, Any]) -> Iterator[tuple[str, ...]]:
    """Each heading of a row, after its source and the headings above it."""
    headings = row.get("headings", ())
    return ((row.get("source", ""), *headings[: at + 1]) for at in range(len(headings)))


def _places(source: Alignment, pieces: Sequence[Piece]) -> dict[int, list[Excerpt]]:
    """The first runs of words of each owner but the pack. A run ends with its piece."""
    places: dict[int, list[Excerpt]] = {}
    end = 0
    for owner, run in groupby(source.owners):
        start, end = end, end + len(list(run))
        if owner in (KEPT, SYNTAX):
            continue
        found = places.setdefault(owner, [])
        while start < end and len(found) < (MOST_LISTED if owner == FREE else _MOST_EXAMPLES):
            at = bisect_right(source.starts, start)
            stop, piece = min([end, *source.starts[at : at + 1]]), pieces[at - 1]
            found.append(
                Excerpt(piece.part, piece.line, _short(" ".join(source.words[start:stop])), _short(piece.text))
            )
            start = stop
    return places


def _tally(words: Counter[str]) -> WordCount:
    numbers = sum(times for word, times in words.items() if word.isdigit())
    return WordCount(words.total(), numbers, sum(times for word, times in words.items() if is_negation(word)))


def _short(text: str) -> str:
    text = " ".join(text[: 2 * _LONGEST_WORDING].split())
    return text if len(text) <= _LONGEST_WORDING else f"{text[: _LONGEST_WORDING - 1]}…"
