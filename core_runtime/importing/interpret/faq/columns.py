"""Works out which columns of an FAQ, or of rows of documents, hold what."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

from core_runtime.assistant.english.lexicon import closed
from core_runtime.assistant.english.terms import listed, quoted
from core_runtime.errors import InputError
from core_runtime.importing.interpret.columns import (
    flagged_columns,
    header_key,
    header_words,
    is_foreign_header,
    rank_for,
    role_of,
)
from core_runtime.importing.interpret.held_back import mark_named
from core_runtime.importing.interpret.questions import is_question
from core_runtime.importing.parse.grid import SELECTING_ROLES, CellGrid
from core_runtime.importing.records import Options

_NOUNS = {
    "question": closed("question q faq query prompt utterance"),
    "wordings": closed("variant variation wording paraphrase phrasing alternative alternate"),
    "answer": closed("answer a ans response reply"),
    "headings": closed("category categorie subcategory section subsection group heading topic subtopic"),
}
_OF_ITS_TEXT = closed("text body html markdown content title name")
_OTHER = closed("alt alternate alternative other similar additional")
_NOT_THIS_ONE = closed("related next previous old wrong incorrect suggested is has total number of")


@lru_cache(maxsize=4096)
def faq_role(name: str, options: Options) -> str:
    """ "question", "wordings", "answer" or "headings", or else the role that a glossary gives the header."""
    for role, flag in (("question", options.term), ("answer", options.definition)):
        if flag and header_key(flag) == header_key(name):
            return role
    words = [word.removesuffix("s") if len(word) > 3 else word for word in header_words(name, options)]
    if len(words) > 1 and words[-1] in _OF_ITS_TEXT:
        words.pop()
    if words[-1:] == ["id"] and len(words) == 2 and words[0] in _NOUNS["question"] | _NOUNS["answer"]:
        return "id"
    # A lone letter is a header by itself, but not in "Vitamin A".
    if 0 < len(words) <= 3 and _NOT_THIS_ONE.isdisjoint(words) and (len(words) == 1 or len(words[-1]) > 1):
        role = next((role for role, nouns in _NOUNS.items() if words[-1] in nouns), "")
        if role:
            return "wordings" if role == "question" and not _OTHER.isdisjoint(words) else role
    return role_of(name, options)


def heads_an_faq(names: Sequence[str], options: Options) -> bool:
    """Whether the headers themselves name a question and an answer."""
    plain = replace(options, term=None, definition=None)
    return {faq_role(name, plain) for name in names[:500] if len(name) <= 100} >= {"question", "answer"}


def asks(cells: Sequence[str]) -> bool:
    """Whether most of the cells are questions."""
    return 2 * sum(map(is_question, cells)) > len(cells)


def choose_faq_columns(grid: CellGrid, options: Options) -> dict[str, list[int]]:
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
        bodies = [at for at in unknown if header_key(grid.names[at]) in _OF_ITS_TEXT]
        answer = bodies[:1] or (unknown if len(unknown) == 1 and options.kind != "documents" else [])
    _check(question, answer, grid, options)
    columns = {"question": question, "wordings": take("wordings"), "answer": answer}
    columns |= {role: take_best(role) for role in ("id", "url", "source")}
    columns["headings"] = take("headings") or take_best("domains")
    return columns | {role: take(role) for role in SELECTING_ROLES}


def _plainest(positions: list[int], grid: CellGrid, options: Options) -> list[int]:
    """The columns with the shortest header, as "answer" beside "short answer". A lone letter counts last."""
    words = {at: header_words(grid.names[at], options) for at in positions}
    ranks = {at: (len(said[-1]) == 1 or said == ("faq",), len(said)) for at, said in words.items()}
    return [at for at in positions if ranks[at] == min(ranks.values())]


def _check(question: list[int], answer: list[int], grid: CellGrid, options: Options) -> None:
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
