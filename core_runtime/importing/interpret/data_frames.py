"""Recognises a table that a data tool has written as a mapping."""

from core_runtime.importing.interpret.columns import heads_an_faq, role_of
from core_runtime.importing.parse.tree import List, Map, Scalar, Tree
from core_runtime.importing.records import Options


def as_rows(node: Map, options: Options) -> list[List]:
    """The header and rows of `{"columns": [...], "data": [[...]]}`, or of a mapping from headers to whole columns."""
    named = {key.text.lower(): value for key, value in node.pairs}
    header, body = named.get("columns", named.get("headers")), named.get("data", named.get("rows"))
    if isinstance(header, List) and isinstance(body, List) and _cells(header):
        rows = [row for row in body.members if isinstance(row, List) and _cells(row)]
        return [header, *rows] if len(rows) == len(body.members) else []
    names = [key.text for key, _ in node.pairs]
    glossary = {role_of(name, options) for name in names} >= {"term", "definition"}
    if not (glossary or heads_an_faq(names, options) or (names and options.kind == "table")):
        return []
    columns = [_cells(value) for _, value in node.pairs]
    if len(set(map(len, columns))) > 1 or len(columns[0]) < 2:
        return []
    rows = [List(cells[0].line, list(cells)) for cells in zip(*columns, strict=True)]
    return [List(node.line, [key for key, _ in node.pairs]), *rows]


def _cells(node: Tree) -> list[Scalar]:
    """The scalars of a list, or of a mapping keyed by row number. Empty if any member is not a scalar."""
    members = node.members if isinstance(node, List) else []
    if isinstance(node, Map) and all(key.text.isdigit() for key, _ in node.pairs):
        members = [value for _, value in node.pairs]
    texts = [member for member in members if isinstance(member, Scalar)]
    return texts if len(texts) == len(members) else []
