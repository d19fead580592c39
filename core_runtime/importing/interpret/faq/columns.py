"""Works out which columns of an FAQ, or of rows of documents, hold what."""

from collections.abc import Sequence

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
)
from core_runtime.importing.interpret.held_back import mark_named
from core_runtime.importing.interpret.questions import is_question
from core_runtime.importing.parse.grid import SELECTING_ROLES, Grid
from core_runtime.importing.records import Options


def asks(cells: Sequence[str]) -> bool:
    """Whether most of the cells are questions."""
    return 2 * sum(map(is_question, cells)) > len(cells)


def choose_faq_columns(grid: Grid, options: Options) -> dict[str, list[int]]:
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

    def take(*wanted: str) -> list[int]:
        found = [at for at, role in roles.items() if role in wanted]
        return [at for at in found if roles.pop(at)]

    def take_best(role: str) -> list[int]:
        """The column that a glossary would give this role."""
        fitting = [at for at in roles if roles[at] == role]
        best = sorted(fitting, key=lambda at: rank_for(role, grid.names[at], options) or 0)[:1]
        return [at for at in best if roles.pop(at)]

    question = flagged.get("term") or _plainest(take("question"), grid, options)
    if not question and options.kind != "documents":
        question = [at for at in roles if asks(grid.sample(at))][:1]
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
