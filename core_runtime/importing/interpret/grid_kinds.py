"""Guesses whether rows under a header are a glossary, an FAQ or a table of attributes."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace

from core_runtime.assistant.english.lexicon import closed
from core_runtime.assistant.english.nouns import is_acronym
from core_runtime.errors import InputError
from core_runtime.importing.interpret.columns import (
    RELATIONS,
    best_for,
    choose_columns,
    faq_role,
    header_words,
    heads_an_faq,
    is_foreign_header,
    is_short_form,
    names_words,
    rank_for,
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
    wanted = options.kind is None and any(not is_foreign_header(name, options) for name in unused)
    return "To keep every column as an attribute that can be asked for, import with --as table." if wanted else ""


def _is_faq(grid: Grid, options: Options) -> bool:
    if options.term or options.parent:
        return False
    term, definition = (best_for(role, grid.names, options) for role in ("term", "definition"))
    if {faq_role(name, options) for name in grid.names} >= {"question", "answer"}:
        spelled = sum(len(name) > 1 for name in grid.names if faq_role(name, options) in ("question", "answer"))
        lettered_table = (
            not spelled and term and not any(mostly_questions(grid.sample(at)) for at in range(len(grid.names)))
        )
        return not (lettered_table or (definition and names_words(term, options)))
    if not definition and any(heads_an_faq(grid.names, other) for other in _in_their_languages(grid.names, options)):
        return True
    if term and (definition or names_words(term, options)):
        return mostly_questions(grid.sample(grid.names.index(term)))
    if not term and any(header_words(name, options) == ("answer",) for name in grid.names):
        return True
    return any(
        faq_role(name, options) == "question" or mostly_questions(grid.sample(at)) for at, name in enumerate(grid.names)
    ) and (not term or mostly_questions(grid.sample(grid.names.index(term))))


def _is_table(grid: Grid, options: Options) -> bool:
    """Whether the rows are things with attributes. docs/faqs.md gives the rules."""
    names, plain = grid.names, replace(options, term=None)
    term, definition = (best_for(role, names, options) for role in ("term", "definition"))
    rank = rank_for("definition", definition, options)
    if (
        options.definition
        or options.parent
        or (definition and names_words(term, options))
        or heads_an_faq(names, options)
    ):
        return False
    if rank in (0, 1) or (definition and any(role_of(name, options) in RELATIONS for name in names)):
        return False
    if (name := name_column(grid, options)) is None or not _is_header(grid, name, options):
        return False
    if names_words(names[name], options):
        return False
    columns = {
        header: cells
        for at, header in enumerate(names)
        if header and at != name and header != definition and (cells := grid.sample(at))
    }
    own = {header: cells for header, cells in columns.items() if _describes_the_thing(header, options)}
    figures = [header for header, cells in own.items() if _most(cells, _FIGURE.match)]
    if definition:
        described = rank in (2, 3) or is_short_form(term)
        enough = len(own) >= 4 or (bool(figures) and len(own) >= (2 if term else 1))
        measured = _most(grid.sample(names.index(definition)), re.compile(r"[\W\d]+").fullmatch)
        return enough if described else measured or bool(figures) or len(own) >= 2
    if has_glossary_columns(grid, options):
        # Beside a name, a glossary takes a lone column for the definition, whatever its header.
        values = [cells for header, cells in columns.items() if not role_of(header, options)]
        return bool(values) and not is_short_form(term) and role_of(term, plain) == "term" and _are_values(values[0])
    abroad = any(best_for("definition", names, other) for other in _in_their_languages(names, options))
    if abroad or any(is_language(header.lower()) for header in columns.keys() - figures if len(header) > 3):
        return False
    if len(columns) == 1 and _explains(next(iter(columns.values())), grid.sample(name)):
        return False
    prose = [header for header, cells in columns.items() if _most(cells, _is_prose)]
    plain_columns = len(own.keys() - prose)
    return bool(columns) and (not prose or plain_columns >= 3 or (bool(figures) and plain_columns >= 2))


def _describes_the_thing(header: str, options: Options) -> bool:
    words = header_words(header, options)
    if is_foreign_header(header, options) or role_of(header, options) or header == "#":
        return False
    return _UPKEEP.isdisjoint(words) or words[:2] == ("number", "of")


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
        (_FIGURE.match(header) and not re.fullmatch(r"(?:19|20)\d\d|\d+(?:st|nd|rd|th) .*", header))
        or (_is_prose(header) and header.endswith("."))
        or header in grid.sample(at)
        for at, header in enumerate(grid.names)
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
