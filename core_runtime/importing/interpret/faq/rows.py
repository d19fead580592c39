"""Reads rows of questions and answers, or of titles and texts, as passages."""

import re
from collections.abc import Iterator

from core_runtime.assistant.english.terms import listed, quoted
from core_runtime.errors import InputError
from core_runtime.importing.interpret.columns import (
    OF_ITS_TEXT,
    faq_role,
    flagged_columns,
    header_key,
    header_words,
    heads_an_faq,
    is_foreign_header,
    rank_for,
    unkept_reasons,
)
from core_runtime.importing.interpret.faq.wordings import with_wordings_merged
from core_runtime.importing.interpret.held_back import mark_named
from core_runtime.importing.interpret.questions import is_question, mostly_questions
from core_runtime.importing.parse.cell_text import plain_line, plain_text, with_addresses
from core_runtime.importing.parse.grid import (
    SELECTING_ROLES,
    SKIPPED,
    Grid,
    RowCells,
    cells_left_out,
    language_reasons,
    whole_row,
    without_point_zero,
)
from core_runtime.importing.records import LeftOut, Options, Reading, Remark, Section

_BETWEEN_WORDINGS = re.compile(r"\n| ?\| ?|(?<=\?) ?[;,] ?")


def read_faq(grid: Grid, options: Options) -> Reading:
    """A passage for each answer. With `--as documents`, one for each row."""
    columns = _choose_columns(grid, options)
    reasons = unkept_reasons(grid.names, columns, options)
    plural = [at for at in columns["question"] if "questions" in header_words(grid.names[at], options)]
    documents = options.kind == "documents"
    rows = [RowCells(row, columns) for row in grid.rows]
    sections, skipped = [], []
    left_out: list[LeftOut] = []
    for cells, foreign in zip(rows, language_reasons(rows, options), strict=True):
        section = _section(cells, [*plural, *columns["wordings"]])
        if reason := cells.row.skip or _skip_reason(cells, section, documents=documents) or foreign:
            skipped.append(Remark(section.line, section.title, reason))
            left_out.append(whole_row(cells.row, SKIPPED))
        else:
            sections.append(section)
            left_out += cells_left_out(cells.row, reasons, [*columns["question"], *columns["answer"]])
    renamed = {"question": "title", "answer": "text"} if documents else {}
    reading = Reading(
        [],
        {renamed.get(role, role): names for role, names in grid.headers(columns).items()},
        grid.unused(columns),
        kind="documents" if documents else "faq",
        sections=sections,
        skipped=skipped,
        left_out=left_out,
    )
    return reading if documents else with_wordings_merged(reading)


def _section(cells: RowCells, listing: list[int]) -> Section:
    title, *questions = list(filter(None, map(plain_line, _wordings(cells, listing)))) or [""]
    return Section(
        cells.row.line,
        title,
        plain_text(with_addresses(cells.written("answer")), nested=True),
        headings=(*cells.row.headings, *cells.items("headings")),
        questions=tuple(questions),
        id=without_point_zero(cells.one("id")),
        source=cells.one("source"),
        url=cells.one("url"),
    )


def _wordings(cells: RowCells, listing: list[int]) -> Iterator[str]:
    """Each question of a row. A cell holds several only if it was a list, or its column is one of `listing`."""
    for at in (*cells.columns["question"], *cells.columns["wordings"]):
        cell = with_addresses(cells.row.cell(at))
        if at in cells.row.lists:
            yield from cell.split("\n")
        elif at in listing:
            yield from (wording.strip().removeprefix("- ") for wording in _BETWEEN_WORDINGS.split(cell))
        else:
            yield cell


def _skip_reason(cells: RowCells, section: Section, *, documents: bool) -> str:
    if reason := cells.error_reason("question", "answer"):
        return reason
    if not section.title:
        return "no title" if documents else "no question"
    return "no text" if documents and not section.text else ""


def _choose_columns(grid: Grid, options: Options) -> dict[str, list[int]]:
    """The positions of the columns for each role. Raises if the question or the answer is in doubt."""
    if options.parent:
        raise InputError(f"{grid.place}: only a glossary has parents. Leave out --parent, or pass --as glossary.")
    asked = next((name for name in grid.names if is_question(name) and not mark_named(name, options)), None)
    if asked and not (options.term or heads_an_faq(grid.names, options)):
        raise InputError(f"{grid.place}: {quoted(asked, 40)} is no header. Add the header row 'question,answer'.")
    flagged = flagged_columns(grid.names, options, grid.place)
    taken = [at for positions in flagged.values() for at in positions]
    roles = {
        at: faq_role(name, options)
        for at, name in enumerate(grid.names)
        if name and at not in taken and not is_foreign_header(name, options)
    }

    def take(role: str) -> list[int]:
        return [at for at in list(roles) if roles[at] == role and roles.pop(at)]

    def take_best(role: str) -> list[int]:
        """The column that a glossary would give this role."""
        fitting = [at for at in roles if roles[at] == role]
        best = sorted(fitting, key=lambda at: rank_for(role, grid.names[at], options) or 0)[:1]
        return [at for at in best if roles.pop(at)]

    question = flagged.get("term") or _plainest(take("question"), grid, options)
    if not question and options.kind != "documents":
        question = [at for at in roles if mostly_questions(grid.sample(at))][:1]
        roles = {at: role for at, role in roles.items() if at not in question}
    question = question or take_best("term")
    if not question and options.kind == "faq" and sum(map(bool, grid.names)) == 2:
        question = [at for at in list(roles)[:1] if roles[at] not in ("id", "answer", "definition")]
        roles = {at: role for at, role in roles.items() if at not in question}
    answer = flagged.get("definition") or _plainest(take("answer"), grid, options) or take_best("definition")
    if question and not answer:
        unknown = [at for at, role in roles.items() if not role]
        bodies = [at for at in unknown if header_key(grid.names[at]) in OF_ITS_TEXT]
        answer = bodies[:1] or (unknown if len(unknown) == 1 and options.kind != "documents" else [])
    _check(question, answer, grid, options)
    columns = {"question": question, "wordings": take("wordings"), "answer": answer}
    columns |= {role: take_best(role) for role in ("id", "url", "source")}
    columns["headings"] = take("headings") or take_best("domains")
    return columns | {role: take(role) for role in SELECTING_ROLES}


def _plainest(positions: list[int], grid: Grid, options: Options) -> list[int]:
    """The columns with the shortest header, as "answer" beside "short answer". A lone letter counts last."""
    words = {at: header_words(grid.names[at], options) for at in positions}
    ranks = {at: (len(said[-1]) == 1 or said == ("faq",), len(said)) for at, said in words.items()}
    return [at for at in positions if ranks[at] == min(ranks.values())]


def _check(question: list[int], answer: list[int], grid: Grid, options: Options) -> None:
    asked, told = ("title", "text") if options.kind == "documents" else ("question", "answer")
    if len(answer) > 1:
        names = listed([quoted(grid.names[at]) for at in answer], "or")
        raise InputError(f"{grid.place}: the {told} could be in {names}. Choose one with --definition COLUMN.")
    missing = {
        what: flag for what, flag, found in ((asked, "term", question), (told, "definition", answer)) if not found
    }
    if missing:
        names = listed([quoted(name, 40) for name in grid.names[:20] if name])
        flags = listed([f"--as {options.kind or 'faq'}", *(f"--{flag} COLUMN" for flag in missing.values())])
        foreign = any(is_foreign_header(name, options) for name in grid.names)
        raise InputError(
            f"{grid.place}: no column for the {listed(list(missing), 'or the')} among {names}. "
            f"Name it with {flags}{', or pass --language' * foreign}."
        )
