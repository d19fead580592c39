"""Guesses whether rows under a header are a glossary, an FAQ or a table of attributes."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace

from core_runtime.assistant.english.lexicon import closed
from core_runtime.assistant.english.nouns import is_acronym
from core_runtime.errors import InputError
from core_runtime.importing.interpret.columns import (
    RELATIONS,
    ColumnHeader,
    best_for,
    choose_columns,
    header,
    headers_of,
    heads_an_faq,
    role_of,
)
from core_runtime.importing.interpret.questions import mostly_questions
from core_runtime.importing.interpret.table import name_column
from core_runtime.importing.languages import is_language
from core_runtime.importing.parse.grid import Grid
from core_runtime.importing.records import Options, SourceKind

_UPKEEP = closed(
    "added approved approver author changed contact created creator edited editor id index modified no number order "
    "owner owners ref related reviewed reviewer reviewers revised revision see sort steward updated version"
)
"""Words in the headers of columns that are about a glossary's row, and not about the thing that it names."""
_FIGURE = re.compile(r"\W{0,3}\d")


def kind_of(grid: Grid, options: Options) -> SourceKind:
    """A sheet that is in doubt is a glossary, whose reader asks for the flag that settles it."""
    if _is_faq(grid, options):
        return "faq"
    return "table" if _is_table(grid, options) else "glossary"


def table_hint(unused: Sequence[str], options: Options) -> str:
    """For the report of a glossary: how to keep the columns that it did not use."""
    wanted = options.kind is None and any(not header(name, options).is_foreign for name in unused)
    return "To keep every column as an attribute that can be asked for, import with --as table." if wanted else ""


def _is_faq(grid: Grid, options: Options) -> bool:
    if options.term or options.parent:
        return False
    headers = headers_of(grid.names, options).values()
    term, definition = (best_for(role, grid.names, options) for role in ("term", "definition"))
    of_words = header(term, options).names_words

    def asks(*positions: int) -> bool:
        return any(mostly_questions(grid.sample(at)) for at in positions or range(len(grid.names)))

    if {one.faq_role for one in headers} >= {"question", "answer"}:
        lettered = all(len(one.text) == 1 for one in headers if one.faq_role in ("question", "answer"))
        return not ((lettered and term and not asks()) or (definition and of_words))
    if not definition and any(heads_an_faq(grid.names, other) for other in _in_their_languages(grid.names, options)):
        return True
    if term:
        return asks(grid.names.index(term))
    return any(one.words == ("answer",) or one.faq_role == "question" for one in headers) or asks()


def _is_table(grid: Grid, options: Options) -> bool:
    """Whether the rows are things with attributes: they have no definition, or several further columns or figures."""
    names, headers = grid.names, headers_of(grid.names, options)
    term, definition = (header(best_for(role, names, options), options) for role in ("term", "definition"))
    if options.definition or options.parent or heads_an_faq(names, options):
        return False
    has_parents = any(one.role in RELATIONS for one in headers.values())
    if definition.text and (term.names_words or definition.rank in (0, 1) or has_parents):
        return False
    name = name_column(grid, options)
    if name is None or not _is_header(grid, name, options) or header(names[name], options).names_words:
        return False
    others = (at for at in headers if at != name and names[at] != definition.text)
    columns = {names[at]: cells for at in others if (cells := grid.sample(at))}
    own = {text: cells for text, cells in columns.items() if _describes_the_thing(header(text, options))}
    figures = [text for text, cells in own.items() if _most(cells, _FIGURE.match)]
    if definition.text:
        if definition.rank in (2, 3) or term.is_short_form:
            return len(own) >= 4 or (bool(figures) and len(own) >= (2 if term.text else 1))
        measured = _most(grid.sample(names.index(definition.text)), re.compile(r"[\W\d]+").fullmatch)
        return measured or bool(figures) or len(own) >= 2
    if has_glossary_columns(grid, options):
        # Beside a name, a glossary takes a lone column for the definition, whatever its header.
        values = [cells for text, cells in columns.items() if not role_of(text, options)]
        return bool(values) and "term" in term.ranks and not term.is_short_form and _are_values(values[0])
    abroad = any(best_for("definition", names, other) for other in _in_their_languages(names, options))
    if abroad or any(is_language(text.lower()) for text in columns.keys() - figures if len(text) > 3):
        return False
    if len(columns) == 1 and _explains(next(iter(columns.values())), grid.sample(name)):
        return False
    prose = [text for text, cells in columns.items() if _most(cells, _is_prose)]
    plain_columns = len(own.keys() - prose)
    return bool(columns) and (not prose or plain_columns >= 3 or (bool(figures) and plain_columns >= 2))


def _describes_the_thing(one: ColumnHeader) -> bool:
    about_the_row = not _UPKEEP.isdisjoint(one.words) and one.words[:2] != ("number", "of")
    return not (one.is_foreign or one.role or one.text == "#" or about_the_row)


def has_glossary_columns(grid: Grid, options: Options) -> bool:
    try:
        choose_columns(grid.names, options, grid.place)
    except InputError:
        return False
    return True


def _in_their_languages(names: Sequence[str], options: Options) -> list[Options]:
    """The options with each language that a header names, to tell when `--language` is all that is missing."""
    codes = {word for name in names for word in re.findall(r"[a-z]+", name.lower()) if is_language(word)}
    return [replace(options, language=code) for code in codes]


def _is_header(grid: Grid, name: int, options: Options) -> bool:
    """Whether the first row is unlike the others: no sentence or figure but a year, and no value of its own column."""
    if role_of(grid.names[name], options) == "term":
        return True
    return not any(
        (_FIGURE.match(text) and not re.fullmatch(r"(?:19|20)\d\d|\d+(?:st|nd|rd|th) .*", text))
        or (_is_prose(text) and text.endswith("."))
        or text in grid.sample(at)
        for at, text in enumerate(grid.names)
    )


def _most(cells: Sequence[str], holds: Callable[[str], object]) -> bool:
    return 2 * sum(bool(holds(cell)) for cell in cells) > len(cells)


def _are_values(cells: Sequence[str]) -> bool:
    return _most(cells, lambda cell: _FIGURE.match(cell) or (len(cell.split()) == 1 and cell[-1] != "."))


def _explains(cells: Sequence[str], names: Sequence[str]) -> bool:
    """Whether the only other column could define the names: it has phrases, or it spells out acronyms."""
    if _most(cells, lambda cell: _FIGURE.match(cell) or " " not in cell):
        return False
    return _most(names, is_acronym) or _most(cells, lambda cell: any(map(str.islower, cell.split()[1:])))


def _is_prose(text: str) -> bool:
    """Whether a cell reads as a sentence or a phrase, and not as a name, a figure or a list."""
    words = text.split()
    small = sum(word.isalpha() and word.islower() for word in words)
    ended = text.endswith((".", "。")) and (small > 0 or words[-1][:-1].islower() or not text.isascii())
    return not _FIGURE.match(text) and (small >= 3 or (ended and len(text) > 5))
