"""Reads JSON and JSON Lines."""

import json
import unicodedata
from pathlib import Path

from core_runtime.errors import InputError
from core_runtime.importing.parse.tree import List, Scalar, Tree, TreeFile, as_map, unfenced
from core_runtime.importing.records import Damage, LeftOut
from core_runtime.workspace.json_files import json_tokens, without_comments
from core_runtime.workspace.text_files import read_export

LINE_SUFFIXES = (".jsonl", ".ndjson")


def parse(path: Path) -> TreeFile:
    """Read JSON or JSON Lines. The content decides which, since tools give either suffix to either format."""
    text, encoding = read_export(path)
    text = without_comments(unfenced(text))
    lines = [(number, line.strip()) for number, line in enumerate(text.split("\n"), start=1) if line.strip()]
    rows: list[Tree] = []
    broken = []
    if _is_a_row_a_line([line for _, line in lines], declared=path.suffix.lower() in LINE_SUFFIXES):
        for number, line in lines:
            try:
                rows.append(json_tree(line.removesuffix(","), path, number))
            except InputError as error:
                broken.append(LeftOut(number, line, Damage(str(error).removeprefix(f"{path}:{number}: ").rstrip("."))))
        if not rows:
            raise InputError(f"{path}:{broken[0].line}: {broken[0].reason}.")
    return TreeFile(List(1, rows) if rows else json_tree(text, path), encoding, broken)


def _is_a_row_a_line(lines: list[str], *, declared: bool) -> bool:
    whole = [line[0] + line.removesuffix(",")[-1:] in ("{}", "[]") for line in lines]
    if len(lines) < 2 or lines[0] in ("{", "["):
        return False
    return any(whole) if declared else all(whole[:2])


def json_tree(text: str, path: Path, first_line: int = 1) -> Tree:
    """One JSON value. Numbers stay as they were written, and null is empty text."""
    stack: list[List] = [List(first_line, [])]
    for line, token in json_tokens(text, path, first_line):
        if token in ("[", "{"):
            stack.append(List(line, []))
        elif token in ("]", "}"):
            done = stack.pop()
            stack[-1].members.append(done if token == "]" else as_map(done.line, done.members, path))
        elif token[0] == '"':
            stack[-1].members.append(Scalar(line, unicodedata.normalize("NFC", json.loads(token))))
        elif token not in (",", ":"):
            stack[-1].members.append(Scalar(line, "" if token in ("null", "NaN") else token))
    return stack[0].members[0]
