"""Reads one mapping of a tree: as named fields in the wanted language, or as a table that a data tool wrote."""

import re
from functools import lru_cache

from core_runtime.assistant.english.lexicon import closed
from core_runtime.importing.interpret.columns import best_for, heads_an_faq, role_of
from core_runtime.importing.interpret.items import Fields, Value, texts_in
from core_runtime.importing.languages import is_language, language_code
from core_runtime.importing.parse.markup import header_key
from core_runtime.importing.parse.tree import List, Map, Scalar, Tree, members_of
from core_runtime.importing.records import Options

WRAPPERS = closed(
    "glossary terms entries items data definitions concepts records results rows words acronyms abbreviations "
    "vocabulary dictionary lexicon glossaryterms hasdefinedterm @graph sections groups nodes taxonomy"
)
METADATA_KEYS = closed(
    "meta metadata info defaults config settings authors contributors license licence links @context categories tags "
    "sources"
)
FILE_FIELDS = closed("title name description version author language updated date")
SENSES = closed("senses meanings")
_TAG = re.compile(r"[a-z]{2,3}(?:[-_][A-Za-z0-9]{2,4})*")
_TRANSLATIONS = closed("translation translations languages locales i18n localizations localisations")
ENVELOPES = closed("attributes fields properties")
_VALUE_KEYS = "@value value text @id id term name label title url uri definition description long short"


@lru_cache(maxsize=4096)
def is_language_key(key: str, options: Options) -> bool:
    code = language_code(key)
    spelled = _TAG.fullmatch(key) or re.fullmatch(r"[^\W\d_]+|[A-Z]{2}[-_][A-Z]{2}", key)
    return bool(spelled) and (is_language(code) or code == language_code(options.language))


def by_language(node: Tree, options: Options) -> bool:
    """Whether a mapping is keyed by language: one key is a known language, and the rest look like codes."""
    names = node.names if isinstance(node, Map) else []
    return any(is_language_key(name, options) for name in names) and all(_may_be_language(n, options) for n in names)


def _may_be_language(key: str, options: Options) -> bool:
    return bool(_TAG.fullmatch(key)) or is_language_key(key, options)


def is_text(node: Tree, options: Options) -> bool:
    """Whether a node is text, a list of texts, or a text for each language."""
    if isinstance(node, Map):
        return by_language(node, options) and all(isinstance(value, Scalar) for value in node.values)
    return all(isinstance(member, Scalar) for member in members_of(node))


def in_language(node: Map, options: Options) -> Tree | None:
    """The value for `--language`: under that exact tag, or else under the first tag of the same language."""
    wanted = language_code(options.language)
    pairs = [pair for pair in node.pairs if is_language_key(pair[0].text, options)]
    exact = [value for key, value in pairs if key.folded == header_key(options.language)]
    return next(iter(exact or [value for key, value in pairs if language_code(key.text) == wanted]), None)


def is_other_language(key: Scalar, siblings: Map, options: Options) -> bool:
    """Whether a key of a mapping names a language that is not `--language`, going by the keys beside it."""
    if not _may_be_language(key.text, options) or role_of(key.text, options):
        return False
    known = any(is_language_key(other.text, options) for other, _ in siblings.pairs[:50])
    return known and language_code(key.text) != language_code(options.language)


def is_translation(key: Scalar, value: Tree, options: Options) -> bool:
    """Whether a pair holds a whole entry in one language, as `fr: {term: ..., def: ...}` does."""
    if not isinstance(value, Map) or not _may_be_language(key.text, options):
        return False
    return any(role_of(name.text, options) in ("term", "definition") for name, _ in value.pairs)


def flattened(node: Map, options: Options) -> tuple[Map, bool]:
    """Lift the fields under wrappers such as `attributes`, and under the wanted language, into the object.

    The flag is True if the object is defined only in other languages.
    """
    if not any(isinstance(value, Map) for value in node.values):
        return node, False
    pairs: list[tuple[Scalar, Tree]] = []
    for key, value in node.pairs:
        wraps = key.folded in ENVELOPES or (key.folded in _TRANSLATIONS and by_language(value, options))
        inner = value.pairs if wraps and isinstance(value, Map) else []
        has_fields = any(role_of(k.text, options) or is_translation(k, v, options) for k, v in inner)
        pairs += inner if has_fields else [(key, value)]
    translations = Map(node.line, [pair for pair in pairs if is_translation(*pair, options)])
    if not any(is_language_key(key.text, options) for key, _ in translations.pairs):
        return Map(node.line, pairs), False
    own = [pair for pair in pairs if not is_translation(*pair, options)]
    wanted = in_language(translations, options)
    if not isinstance(wanted, Map):
        return Map(node.line, own), not any(role_of(key.text, options) == "definition" for key, _ in own)
    replaced = {key.folded for key, _ in wanted.pairs}
    return Map(node.line, [*(pair for pair in own if pair[0].folded not in replaced), *wanted.pairs]), False


def fields_of(node: Map, options: Options) -> tuple[Fields, list[Fields]]:
    """An object's own fields, and the fields of each sense if it has a list of definitions or senses."""
    best = best_for("definition", node.names, options)
    fields: Fields = []
    senses: list[Fields] = []
    for key, value in node.pairs:
        if isinstance(value, List) and (key.folded in SENSES or key.text == best):
            name = key.text if key.text == best else "definition"
            senses += [sense for member in value.members for sense in _senses(name, member, options)]
        else:
            fields.append((key.text, value_of(value, options)))
    return fields, senses


def _senses(name: str, node: Tree, options: Options) -> list[Fields]:
    keys = node.names if isinstance(node, Map) and not _is_foreign(node, options) else []
    if not isinstance(node, Map) or not (best := best_for("definition", keys, options)):
        text = value_of(node, options)
        return [[(name, text)]] if text else []
    fields, senses = fields_of(node, options)
    return [[(name if key == best else key, text) for key, text in (*fields, *sense)] for sense in senses or [[]]]


def _is_foreign(node: Map, options: Options) -> bool:
    tags = (value for key, value in node.pairs if key.folded in ("@language", "language", "lang", "locale"))
    wanted = language_code(options.language)
    return any(isinstance(tag, Scalar) and tag.text and language_code(tag.text) != wanted for tag in tags)


def value_of(node: Tree, options: Options) -> Value:
    """A field as text or a tuple of texts. From a nested object, take its value, id or name."""
    if isinstance(node, Scalar):
        return node.text
    if isinstance(node, List):
        values = (value_of(member, options) for member in node.members)
        return tuple(text for value in values for text in texts_in(value) if text)
    named = {key.folded: value for key, value in node.pairs}
    if _is_foreign(node, options):
        return ""
    if by_language(node, options):
        inner = in_language(node, options)
    else:
        inner = next((named[key] for key in _VALUE_KEYS.split() if key in named), None)
    return value_of(inner, options) if inner else ""


def as_rows(node: Map, options: Options) -> list[List]:
    """The header and rows of `{"columns": [...], "data": [[...]]}`, or of a mapping from headers to whole columns."""
    named = {key.text.lower(): value for key, value in node.pairs}
    header, body = named.get("columns", named.get("headers")), named.get("data", named.get("rows"))
    if isinstance(header, List) and isinstance(body, List) and _cells(header):
        rows = [row for row in body.members if isinstance(row, List) and _cells(row)]
        return [header, *rows] if len(rows) == len(body.members) else []
    names = node.names
    glossary = {role_of(name, options) for name in names} >= {"term", "definition"}
    if not (glossary or heads_an_faq(names, options) or (names and options.kind == "table")):
        return []
    columns = [_cells(value) for value in node.values]
    if len(set(map(len, columns))) > 1 or len(columns[0]) < 2:
        return []
    rows = [List(cells[0].line, list(cells)) for cells in zip(*columns, strict=True)]
    return [List(node.line, [key for key, _ in node.pairs]), *rows]


def _cells(node: Tree) -> list[Scalar]:
    """The scalars of a list, or of a mapping keyed by row number. Empty if any member is not a scalar."""
    numbered = node.values if isinstance(node, Map) and all(map(str.isdigit, node.names)) else []
    members = node.members if isinstance(node, List) else numbered
    texts = [member for member in members if isinstance(member, Scalar)]
    return texts if len(texts) == len(members) else []
