"""Reads rows of questions and answers, or of titles and texts, as passages."""

import re
from collections.abc import Iterator

from core_runtime.assistant.english.terms import listed, quoted
from core_runtime.errors import InputError
from core_runtime.importing.interpret.columns import (
    OF_ITS_TEXT,
    flagged_columns,
    header,
    headers_of,
    heads_an_faq,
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
from core_runtime.importing.parse.markup import header_key
from core_runtime.importing.records import Options, Reading, Remark, Section

_BETWEEN_WORDINGS = re.compile(r"\n| ?\| ?|(?<=\?) ?[;,] ?")


def read_faq(grid: Grid, options: Options) -> Reading:
    """A passage for each answer. With `--as documents`, one for each row."""
    columns = _choose_columns(grid, options)
    reasons = unkept_reasons(grid.names, columns, options)
    plural = [at for at in columns["question"] if "questions" in header(grid.names[at], options).words]
    documents = options.kind == "documents"
    rows = [RowCells(row, columns) for row in grid.rows]
    renamed = {"question": "title", "answer": "text"} if documents else {}
    shown = {renamed.get(role, role): names for role, names in grid.headers(columns).items()}
    reading = Reading([], shown, grid.unused(columns), kind="documents" if documents else "faq")
    for cells, foreign in zip(rows, language_reasons(rows, options), strict=True):
        section = _section(cells, [*plural, *columns["wordings"]])
        if reason := cells.row.skip or _skip_reason(cells, section, documents=documents) or foreign:
            reading.skipped.append(Remark(section.line, section.title, reason))
            reading.left_out.append(whole_row(cells.row, SKIPPED))
        else:
            reading.sections.append(section)
            reading.left_out += cells_left_out(cells.row, reasons, [*columns["question"], *columns["answer"]])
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
    headers = headers_of(grid.names, options)
    flagged = flagged_columns(headers, options, grid.place)
    taken = [at for positions in flagged.values() for at in positions]
    free = {at: one for at, one in headers.items() if at not in taken and not one.is_foreign}

    def having(role: str) -> list[int]:
        return [at for at, one in free.items() if one.faq_role == role]

    def best(role: str) -> list[int]:
        """The column that a glossary would give this role."""
        return sorted(having(role), key=lambda at: free[at].rank * (free[at].role == role))[:1]

    def plainest(role: str) -> list[int]:
        """The columns with the shortest header, as "answer" beside "short answer". A lone letter counts last."""
        words = {at: free[at].words for at in having(role)}
        ranks = {at: (len(said[-1]) == 1 or said == ("faq",), len(said)) for at, said in words.items()}
        return [at for at, rank in ranks.items() if rank == min(ranks.values())]

    question = flagged.get("term") or plainest("question")
    if not question and options.kind != "documents":
        question = [at for at in free if mostly_questions(grid.sample(at))][:1]
    question = question or best("term")
    if not question and options.kind == "faq" and len(headers) == 2:
        question = [at for at in list(free)[:1] if free[at].faq_role not in ("id", "answer", "definition")]
    free = {at: one for at, one in free.items() if at not in question}
    answer = flagged.get("definition") or plainest("answer") or best("definition")
    if question and not answer:
        unknown = having("")
        bodies = [at for at in unknown if header_key(grid.names[at]) in OF_ITS_TEXT]
        answer = bodies[:1] or (unknown if len(unknown) == 1 and options.kind != "documents" else [])
    _check(question, answer, grid, options)
    columns = {"question": question, "wordings": having("wordings"), "answer": answer}
    columns |= {role: best(role) for role in ("id", "url", "source")}
    columns["headings"] = having("headings") or best("domains")
    return columns | {role: having(role) for role in SELECTING_ROLES}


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
        foreign = any(header(name, options).is_foreign for name in grid.names)
        raise InputError(
            f"{grid.place}: no column for the {listed(list(missing), 'or the')} among {names}. "
            f"Name it with {flags}{', or pass --language' * foreign}."
        )
