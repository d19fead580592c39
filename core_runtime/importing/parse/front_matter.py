"""Opens a page of text, and reads the YAML, TOML or JSON that it may start with."""

import re
import tomllib
from pathlib import Path

from core_runtime import limits
from core_runtime.errors import InputError
from core_runtime.importing.parse.document import Document
from core_runtime.importing.parse.json_file import json_tree
from core_runtime.importing.parse.tree import List, Map, Scalar, Tree, too_deep
from core_runtime.importing.parse.yaml_file import yaml_trees
from core_runtime.workspace.text_files import read_export

# The lines that open a page in MkDocs or Pelican.
_HEADER = re.compile(r"(?:[A-Za-z][\w-]*:[ \t].*\n(?:[ \t]+\S.*\n)*)*")
FIELD = re.compile(r"^(?:[ \t]*:)?([\w -]+):(?:[ \t]+(.*))?$", re.MULTILINE)
_FRONT_MATTER = re.compile(r"\s*(---|\+\+\+)[ \t]*\n(.*?)^(?:\1|\.\.\.)[ \t]*$", re.DOTALL | re.MULTILINE)
_JSON_FRONT_MATTER = re.compile(r'\{\s*".*?^\}[ \t]*$', re.DOTALL | re.MULTILINE)


def open_page(path: Path) -> tuple[Document, str, int]:
    """A document that has no blocks yet, the file's text, and the offset at which its body starts."""
    text, encoding = read_export(path)
    front, end = front_matter(text, path)
    marks = FIELD.findall(header[0]) if (header := _HEADER.match(text)) else []
    return Document(path, front=front, marks=marks, encoding=encoding), text, end


def front_matter(text: str, path: Path) -> tuple[Map, int]:
    """The keys, and the offset at which the body starts."""
    trees: list[Tree]
    if found := _FRONT_MATTER.match(text):
        written = "\n" * text.count("\n", 0, found.start(2)) + found[2]
        trees = yaml_trees(written, path) if found[1] == "---" else [_toml(written, path)]
    elif found := _JSON_FRONT_MATTER.match(text):
        trees = [json_tree(found[0], path)]
    elif re.match(r"\s*---[ \t]*\n\w+:", text):
        raise InputError(f"{path}:1: the front matter is not closed. Put a line of --- after it.")
    else:
        return Map(1, []), 0
    # Prose between two rules is not front matter.
    keys = trees[0] if trees else Map(1, [])
    return (keys, found.end()) if isinstance(keys, Map) else (Map(1, []), 0)


def _toml(text: str, path: Path) -> Tree:
    def node(value: object, depth: int) -> Tree:
        if depth > limits.NESTING:
            raise too_deep(path, 1)
        if isinstance(value, dict):
            return Map(1, [(Scalar(1, key), node(inner, depth + 1)) for key, inner in value.items()])
        return (
            List(1, [node(inner, depth + 1) for inner in value]) if isinstance(value, list) else Scalar(1, str(value))
        )

    try:
        return node(tomllib.loads(text, parse_float=str), 0)
    except RecursionError:
        raise too_deep(path, 1) from None
    except ValueError as error:
        raise InputError(f"{path}:1: the front matter is not valid TOML ({error}). Correct it.") from None
