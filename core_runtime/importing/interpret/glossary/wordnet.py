"""Reads the nouns of a WordNet database folder."""

import re
from collections.abc import Iterator, Mapping, Sequence
from graphlib import TopologicalSorter
from pathlib import Path

from core_runtime.errors import InputError
from core_runtime.importing.formats import database_in
from core_runtime.importing.languages import language_code
from core_runtime.importing.parse.markup import tidy
from core_runtime.importing.records import LeftOut, Link, Options, Reading, Record
from core_runtime.workspace.text_files import read_export

_DATA, _INDEX = "data.noun", "index.noun"
# WordNet's lexicographer files for nouns, used as domains. File 3, Tops, is not a domain and is left out.
_LEXICOGRAPHER_FILES = """
    act animal artifact attribute body cognition communication event feeling food group location motive object person
    phenomenon plant possession process quantity relation shape state substance time
"""
_DOMAINS = {f"{number:02}": (name,) for number, name in enumerate(_LEXICOGRAPHER_FILES.split(), start=4)}
_SYNSET = re.compile(r"([0-9]{8}) ([0-9]{2}) n ([0-9a-fA-F]{2}) ([^|]*)\|?(.*)")
# A quotation inside a definition follows a word; an example follows punctuation.
_EXAMPLES_START = re.compile(r'(?:[;:]|(?<=\))|[,;]? e\.g\.,?|(?<=[a-z]),(?= "[^"]*"(?:;|$))) ?(?=")')
_EXAMPLE = re.compile(r'"([^"]+)(?:"|$)([^";]*)')
_COUNT = re.compile(r"[0-9]{1,4}")
_VERSION = re.compile(r"WordNet \d+(?:\.\d+)*")
_COLUMNS = {"term": "first word", "definition": "gloss", "is_a": "hypernyms", "domains": "lexicographer file"}


def read(path: Path, options: Options) -> Reading:
    folder = database_in(path) or path
    if language_code(options.language) != "en":
        raise InputError(f"{folder}: a WordNet database is in English. Leave out --language.")
    lines = read_export(folder / _DATA)[0].split("\n")
    notice = " ".join(line for line in lines[:100] if line.startswith("  "))
    title = found[0] if (found := _VERSION.search(notice)) else "WordNet"
    reading = Reading([], _COLUMNS)
    for number, line in enumerate(lines, start=1):
        if line.startswith("  "):
            reading.leave_out(number, line, "the licence")
        elif line.strip():
            reading.records.append(record := _record(number, line, title, reading.left_out))
            if record.skip:
                reading.leave_out(number, line, "a damaged line")
    if (folder / _INDEX).is_file():
        reading.records = _common_first(reading.records, folder / _INDEX)
    else:
        reading.warn(1, _INDEX, f"is missing, so a word's senses are in the order of {_DATA}")
    return reading


def _record(number: int, line: str, title: str, left_out: list[LeftOut]) -> Record:
    malformed = f"not a noun synset. Restore this line of {_DATA}"
    if not (found := _SYNSET.fullmatch(line)):
        return Record(number, "", skip=malformed)
    offset, file_number, count, rest, gloss = found.groups()
    fields, end = rest.split(), 2 * int(count, 16)
    words, pointers = [tidy(word.replace("_", " ")) for word in fields[:end:2]], fields[end + 1 :]
    if not words or not all(words) or fields[end : end + 1] != [f"{len(pointers) // 4:03}"] or len(pointers) % 4:
        return Record(number, "", id=f"{offset}-n", skip=malformed)
    definition, examples, between = _split_gloss(tidy(gloss))
    left_out += (LeftOut(number, text, "a word that joins examples") for text in between if text.strip(" ;:,.-"))
    hypernyms = [pointers[at + 1] for at in range(0, len(pointers), 4) if pointers[at] in ("@", "@i")]
    return Record(
        number,
        words[0],
        definition,
        id=f"{offset}-n",
        source=f"{title}, {offset}-n",
        pos="noun",
        aliases=tuple(words[1:]),
        domains=_DOMAINS.get(file_number, ()),
        examples=examples,
        links=tuple(Link("is_a", f"{hypernym}-n") for hypernym in hypernyms),
        is_concept=True,
    )


def _split_gloss(gloss: str) -> tuple[str, tuple[str, ...], list[str]]:
    """The definition, the examples, and what stands between them, such as "e.g."."""
    for start in _EXAMPLES_START.finditer(gloss) if '"' in gloss else ():
        definition = gloss[: start.start()]
        if definition.count("(") <= definition.count(")") and not definition.count('"') % 2:
            examples = (_example(*parts) for parts in _EXAMPLE.findall(gloss, start.end()))
            joins = _EXAMPLE.sub(lambda one: "" if _is_remark(one[2]) else one[2], gloss[start.end() :])
            return definition.rstrip(" ;:,"), tuple(filter(None, examples)), [start[0], *joins.split(";")]
    return gloss.rstrip(" ;"), (), []


def _is_remark(after: str) -> bool:
    return len(after.strip(" -,:.")) > 3


def _example(quotation: str, after: str) -> str:
    """The author or the explanation that follows a quotation stays with it."""
    quotation, after = quotation.strip(" ;"), after.strip(" -,:.")
    return f"{quotation} ({after.removeprefix('(').removesuffix(')')})" if _is_remark(after) else quotation


def _orderings(path: Path) -> Iterator[tuple[bool, int, int, str, str]]:
    """From the index, constraints that put each sense of a word after its first sense and after the one before it.

    Each is three sort keys, which put the strongest constraints first, and then the earlier and the later id.
    Only a word's first few senses are attested: they were counted in real text.
    """
    for number, line in enumerate(read_export(path)[0].split("\n"), start=1):
        if not (fields := line.split()) or line.startswith("  "):
            continue
        count = int(fields[2]) if fields[2:] and _COUNT.fullmatch(fields[2]) else 0
        if not 0 < count <= len(fields) - 6 or not _COUNT.fullmatch(fields[-count - 1]):
            raise InputError(f"{path}:{number}: not a line of a WordNet index. Restore the file.")
        senses, attested = fields[-count:], int(fields[-count - 1])
        for at, later in enumerate(senses[1:], start=1):
            for rank in {0, at - 1}:
                yield rank >= attested, rank, -attested, f"{senses[rank]}-n", f"{later}-n"


def _common_first(records: Sequence[Record], index: Path) -> list[Record]:
    """Sort records to follow each word's ranking. In a conflict, attested ranks win, and then higher ones."""
    before: dict[str, list[str]] = {record.id: [] for record in records}
    for *_, earlier, later in sorted(_orderings(index)):
        if earlier in before and later in before and not _precedes(later, earlier, before):
            before[later].append(earlier)
    places = {sense: place for place, sense in enumerate(TopologicalSorter(before).static_order())}
    return sorted(records, key=lambda record: places[record.id])


def _precedes(one: str, other: str, before: Mapping[str, Sequence[str]]) -> bool:
    pending, seen = [other], {other}
    while pending and one not in seen:
        found = [sense for sense in before[pending.pop()] if sense not in seen]
        seen.update(found)
        pending += found
    return one in seen
