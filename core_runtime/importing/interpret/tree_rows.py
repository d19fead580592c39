"""Reads the objects of a JSON or YAML tree as the rows of an FAQ or of a table."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from core_runtime import limits
from core_runtime.assistant.english.lexicon import closed
from core_runtime.errors import InputError
from core_runtime.importing.interpret.columns import header, role_of
from core_runtime.importing.interpret.items import Fields, Item, Value
from core_runtime.importing.interpret.objects import (
    ENVELOPES,
    FILE_FIELDS,
    METADATA_KEYS,
    WRAPPERS,
    in_language,
    is_language_key,
    is_other_language,
    is_text,
    value_of,
)
from core_runtime.importing.interpret.questions import is_question
from core_runtime.importing.parse.cell_text import plain_line
from core_runtime.importing.parse.grid import Grid, SourceRow
from core_runtime.importing.parse.markup import header_key, tidy
from core_runtime.importing.parse.tree import List, Map, Scalar, Tree, members_of
from core_runtime.importing.records import Options, grouped

Asks = Callable[[Sequence[str]], bool]
"""Whether the keys of a mapping are questions."""
_CELL_BYTES = 16
_HOLD_ROWS = "faq faqs questions qa qas qna q&a pairs mainentity haspart categories topics documents pages articles"
CONTAINERS = WRAPPERS | ENVELOPES | closed(_HOLD_ROWS)
"""Keys that hold rows or fields without naming a group of them."""


def as_grid(rows: Sequence[Item], path: Path) -> Grid:
    """A column for each key. The values of a key that one row repeats are a list."""
    names = grouped((header_key(name), name) for row in rows for name, _ in row.fields)
    column_of = {key: at for at, key in enumerate(names)}
    if len(rows) * len(names) * _CELL_BYTES > limits.FILE_BYTES:
        cause = f"a cell for each key in each object comes to more than the limit of {limits.FILE_BYTES >> 20} MB"
        raise InputError(f"{path}:{rows[0].line}: {cause}. Give the objects the same keys, or split the file.")
    found = []
    for row in rows:
        values: dict[int, list[str]] = {}
        for name, value in row.fields:
            texts = [value] if isinstance(value, str) else [text.strip() for text in value]
            values.setdefault(column_of[header_key(name)], []).extend(filter(None, texts))
        cells = tuple("\n".join(values.get(at, ())) for at in range(max(values, default=-1) + 1))
        lists = frozenset(at for at, texts in values.items() if len(texts) > 1)
        found.append(SourceRow(row.line, cells, lists, row.skip, tuple(filter(None, map(plain_line, row.domains)))))
    return Grid(path, rows[0].line, [tidy(same[0]) for same in names.values()], found)


def question_keys(pairs: list[tuple[Scalar, Tree]], asks: Asks, options: Options) -> set[int]:
    """The `id` of each key that is a question with its answer for a value."""
    own = [(key, value) for key, value in pairs if key.folded not in FILE_FIELDS]
    answered = [key for key, value in own if is_text(value, options) or _has_only_an_answer(value, options)]
    return set(map(id, answered)) if asks([key.text for key in answered]) else set()


def answer_fields(value: Tree, options: Options) -> Fields:
    """The value of a key that is a question."""
    if isinstance(value, Map) and _has_only_an_answer(value, options):
        return faq_fields(value, options)
    return [("answer", value_of(value, options))]


def type_of(node: Map) -> str:
    return next((value.text for key, value in node.pairs if key.text == "@type" and isinstance(value, Scalar)), "")


def _faq_roles(node: Map, options: Options) -> set[str]:
    """The roles of the keys that hold text. `questions` has none where it holds objects with their own answers."""
    return {
        header(key.text, options).faq_role
        for key, value in in_wanted_language(node, options)
        if is_text(value, options) or (value_of(value, options) and not _holds_answers(value, options))
    }


def _holds_answers(node: Tree, options: Options) -> bool:
    keys = [key.text for member in members_of(node) if isinstance(member, Map) for key, _ in member.pairs]
    return any(header(key, options).faq_role == "answer" or is_question(key) for key in keys)


def is_faq_object(node: Tree, options: Options) -> bool:
    if not isinstance(node, Map):
        return False
    roles = _faq_roles(node, options)
    if type_of(node) == "Question" or roles >= {"question", "answer"}:
        return True
    if not all(is_text(value, options) for value in node.values) and not roles >= {"term", "answer"}:
        return False
    titles = [value_of(value, options) for key, value in node.pairs if header(key.text, options).faq_role == "term"]
    titled = any(isinstance(title, str) and (options.kind or is_question(title)) for title in titles)
    texts = [key for key, _ in node.pairs if key.folded in ("body", "content")]
    return ("question" in roles or titled) and bool(texts or not roles.isdisjoint(("answer", "definition")))


def _has_only_an_answer(node: Tree, options: Options) -> bool:
    return isinstance(node, Map) and "answer" in _faq_roles(node, options) and not is_faq_object(node, options)


def faq_fields(node: Map, options: Options) -> Fields:
    pairs = in_wanted_language(node, options)
    names: dict[str, str] = {}
    if type_of(node):
        # In schema.org, a question is its `name`, or else its `text`.
        asked = "name" if any(key.text == "name" for key, _ in pairs) else "text"
        names = {asked: "question", "acceptedAnswer": "answer"}
    fields: Fields = []
    for key, value in pairs:
        name = names.get(key.text, key.text)
        role = header(name, options).faq_role
        # One file may say `question` in one object and `questions` or `q` in the next.
        plain = role in ("question", "answer") and header_key(name) in ("q", "a", "questions", "answers")
        text = value_of(value, options)
        if name != "@type":
            name = role if plain and not (options.term or options.definition) else name
            fields.append((name, text))
    return fields


def in_wanted_language(node: Map, options: Options) -> list[tuple[Scalar, Tree]]:
    """A mapping's pairs, with those under `--language` or `fields` lifted into it, and no other language's."""
    wanted = in_language(node, options)
    pairs: list[tuple[Scalar, Tree]] = []
    for key, value in node.pairs:
        is_category = wanted is None and not key.text.islower()  # Such as "IT".
        if isinstance(value, Map) and (value is wanted or key.text in ENVELOPES):
            pairs += value.pairs
        elif isinstance(value, Scalar) or value is wanted or is_category or not is_language_key(key.text, options):
            pairs.append((key, value))
    return [(k, v) for k, v in pairs if not wanted or isinstance(v, Scalar) or not is_other_language(k, node, options)]


def title_of(pairs: list[tuple[Scalar, Tree]], options: Options) -> str:
    """The name of an object that holds a group of rows."""
    named = (value for key, value in pairs if header(key.text, options).faq_role in ("headings", "term", "domains"))
    return next(
        (text for value in named if is_text(value, options) and isinstance(text := value_of(value, options), str)), ""
    )


def headings_under(headings: tuple[str, ...], key: Scalar, value: Tree, options: Options) -> tuple[str, ...]:
    """The headings of the rows under a key, which is one more unless it only holds them."""
    is_language = key.text.islower() and is_language_key(key.text, options)
    titled = isinstance(value, Map) and title_of(value.pairs, options)
    return headings if key.folded in CONTAINERS or is_language or titled else (*headings, key.text)


def table_rows(node: Tree, options: Options, headings: tuple[str, ...] = ()) -> list[Item]:
    """Each object of a list, or each value of a mapping whose values share their keys, under any wrappers."""
    if isinstance(node, Scalar):
        return []
    if isinstance(node, List):
        rows = []
        for member in node.members:
            if isinstance(member, Map) and not _is_group(member, options):
                rows.append(Item(member.line, list(_attributes(member, "", options)), domains=headings))
            else:
                title = title_of(member.pairs, options) if isinstance(member, Map) else ""
                rows += table_rows(member, options, (*headings, title) if title else headings)
        return rows
    pairs = [pair for pair in in_wanted_language(node, options) if pair[0].folded not in METADATA_KEYS]
    objects = [(key, value) for key, value in pairs if isinstance(value, Map) and _has_text(value, options)]
    groups = {key: table_rows(value, options, headings) for key, value in pairs if not _has_text(value, options)}
    groups = {key: rows for key, rows in groups.items() if rows}
    if len(objects) > sum(map(len, groups.values())):
        return [_keyed_row(key, value, headings, options) for key, value in objects]
    keys = {key: {name for row in rows for name, _ in row.fields} for key, rows in groups.items()}
    largest = max(groups, key=lambda key: len(groups[key]), default=None)
    alike = [key for key in groups if largest and 2 * len(keys[key] & keys[largest]) > len(keys[key])]
    return [
        replace(row, domains=(*headings, *[key.text] * (len(alike) > 1), *row.domains[len(headings) :]))
        for key in alike
        for row in groups[key]
    ]


def _has_text(node: Tree, options: Options) -> bool:
    """Whether a mapping has values of its own, and does not only hold others."""
    own = in_wanted_language(node, options) if isinstance(node, Map) and not _is_group(node, options) else []
    return any(is_text(value, options) for _, value in own)


def _is_group(node: Map, options: Options) -> bool:
    """Whether an object is only a title over a list of objects."""
    lists = [value for value in node.values if isinstance(value, List) and not is_text(value, options)]
    titles = (k.folded in FILE_FIELDS or header(k.text, options).faq_role in ("headings", "id") for k, _ in node.pairs)
    return len(lists) == 1 and len(node.pairs) - sum(titles) <= 1


def _keyed_row(key: Scalar, node: Map, headings: tuple[str, ...], options: Options) -> Item:
    """The row for a key and its object. The key is the name, unless the object has one: then no header names it."""
    fields = list(_attributes(node, "", options))
    named = any(role_of(name, options) == "term" and header(name, options).rank <= 2 for name, _ in fields)
    return Item(key.line, [("" if named else "name", key.text), *fields], domains=headings)


def _attributes(node: Map, prefix: str, options: Options) -> Iterator[tuple[str, Value]]:
    """An object's values. One in a nested object is named by both keys, as "size width"."""
    for key, value in in_wanted_language(node, options):
        name = f"{prefix} {key.text}".strip()
        if is_text(value, options):
            yield name, value_of(value, options)
            continue
        for member in members_of(value):
            yield from (
                _attributes(member, name, options) if isinstance(member, Map) else [(name, value_of(member, options))]
            )
