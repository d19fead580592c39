"""The values in a row's tables and labelled lines, such as a flag's default, and the flags and commands themselves."""

import re
from collections.abc import Iterator, Sequence

from core_runtime.assistant.english.lexicon import FUNCTION_WORDS, closed
from core_runtime.assistant.english.terms import quoted
from core_runtime.assistant.knowledge.rows import Passage
from core_runtime.evaluation.outside.clauses import prose_of
from core_runtime.evaluation.outside.stated_values import Stated
from core_runtime.text.sentences import first_sentence
from core_runtime.text.values import as_a_value, compare_values

_TABLE = re.compile(r"(?m)(?:^\|.*\|$\n?){2,}")
_LABELLED = re.compile(r"(?m)^[-*] ([A-Z][\w ]{1,24}): (\S+(?: \S+){0,3})$(?!\n +\w)")
_LEADS_TO_AN_EXAMPLE = re.compile(r"(?i)\bexamples?\b[^.\n]*:\s*$")
_TYPED = re.compile(r"(?i)commands?|flags?|options?|keys?|settings?|variables?|parameters?|routes?|endpoints?|fields?")
_DESCRIBES = re.compile(r"(?i)does|description|means|meaning|purpose|effect|holds")
_LEANS_BACK = re.compile(r"(?i)\b(?:that|this|these|those|its?|their|them|same)\b")
_OPPOSITES = {"true": "false", "false": "true", "yes": "no", "no": "yes"}
_LONGEST_HEADER, _LONGEST_KEY, _LONGEST_DESCRIPTION = 3, 6, 25


def stated_cells(row: Passage) -> Iterator[Stated]:
    text = prose_of(row)
    for table in _TABLE.finditer(text):
        if not _LEADS_TO_AN_EXAMPLE.search(text[: table.start()][-200:]):
            yield from _of_table(table[0].splitlines())
    for line in _LABELLED.finditer(text):
        label, value, is_a_link = line[1], re.sub(r" \(.*\)$", "", line[2]), f"{line[0]} (http" in row.text
        if _is_a_name(label) and _is_a_value(value) and not is_a_link:
            # A heading of one word is the name of a setting.
            named = f"the {_plain(label)}" + f" of {quoted(row.title)}" * (" " not in row.title)
            yield _cell(named, value, line[0], ())


def _of_table(lines: Sequence[str]) -> Iterator[Stated]:
    header, *rows = ([cell.strip() for cell in re.split(r"(?<!\\)\|", line)[1:-1]] for line in lines)
    for line, cells in zip(lines[1:], rows, strict=True):
        key = cells[0]
        if len(cells) != len(header) or not 0 < len(key.split()) <= _LONGEST_KEY or _LEANS_BACK.search(key):
            continue
        for at, (name, cell) in list(enumerate(zip(header, cells, strict=True)))[1:]:
            if _DESCRIBES.fullmatch(name):
                said = first_sentence(cell).rstrip(".")
                if _TYPED.fullmatch(header[0]) and "," not in key and 2 < len(said.split()) <= _LONGEST_DESCRIPTION:
                    typed = re.sub(r" (?:[A-Z_=]+\b|[<\[]).*", "", key) if key[0] == "-" or key[0].islower() else key
                    asks = f"which {header[0].lower().removesuffix('s')} is for this: {quoted(said)}?"
                    yield Stated("name", asks, typed, line)
            elif _is_a_name(name) and _is_a_value(cell):
                column = [one[at] for one in rows if len(one) == len(header)]
                yield _cell(f"the {_plain(name)} for {quoted(key)}", cell, line, column)


def _cell(named: str, value: str, line: str, column: Sequence[str]) -> Stated:
    """Two figures, or a switch's two states, cannot both hold. Two phrases may."""
    true = as_a_value(value)
    rivals = (one for one in column if true and (own := as_a_value(one)) and compare_values(own, true) == "different")
    other = _OPPOSITES.get(value.lower()) or next(rivals, None)
    return Stated("cell", f"what is {named}?", value, line, f"{named} is {other}" if other else "")


def _is_a_value(cell: str) -> bool:
    """A figure or a word. A phrase has too many wordings."""
    return bool(as_a_value(cell) or re.fullmatch(r"\S*\w[^\s.]*", cell))


def _is_a_name(header: str) -> bool:
    words = header.lower().split()
    return 0 < len(words) <= _LONGEST_HEADER and words[0] not in FUNCTION_WORDS | closed("example examples note notes")


def _plain(header: str) -> str:
    """A header as it reads in a sentence."""
    return header.lower() if re.fullmatch(r"[A-Z][a-z]+(?<!s)(?<!ed)", header) else quoted(header)
