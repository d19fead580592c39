"""Opens a page of text, and reads the YAML, TOML or JSON that it may start with."""

import re
import tomllib
from pathlib import Path

from markdown_it import MarkdownIt
from mdit_py_plugins.front_matter import front_matter_plugin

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
_YAML_FENCE = MarkdownIt("zero").use(front_matter_plugin).disable("inline")
# The plug-in reads neither of the other two forms.
_TOML_FRONT_MATTER = re.compile(r"\s*\+\+\+[ \t]*\n(.*?)^\+\+\+[ \t]*$", re.DOTALL | re.MULTILINE)
_JSON_FRONT_MATTER = re.compile(r'\{\s*".*?^\}[ \t]*$', re.DOTALL | re.MULTILINE)


def open_page(path: Path) -> tuple[Document, str, int]:
    """A document that has no blocks yet, the file's text, and the offset at which its body starts."""
    text, encoding = read_export(path)
    front, end = front_matter(text, path)
    marks = FIELD.findall(header[0]) if (header := _HEADER.match(text)) else []
    return Document(path, front=front, marks=marks, encoding=encoding), text, end


def front_matter(text: str, path: Path) -> tuple[Map, int]:
    """The keys, and the offset at which the body starts."""
    keys: Tree = Map(1, [])
    if end := _end_of_yaml(text):
        inside = text[: text.rindex("\n", 0, end) + 1].replace("---", "", 1)
        keys = next(iter(yaml_trees(inside, path)), keys)
    elif found := _TOML_FRONT_MATTER.match(text):
        keys, end = _toml("\n" * text.count("\n", 0, found.start(1)) + found[1], path), found.end()
    elif found := _JSON_FRONT_MATTER.match(text):
        keys, end = json_tree(found[0], path), found.end()
    elif re.match(r"\s*---[ \t]*\n\w+:", text):
        raise InputError(f"{path}:1: the front matter is not closed. Put a line of --- after it.")
    # Prose between two rules is not front matter.
    return (keys, end) if isinstance(keys, Map) else (Map(1, []), 0)


def _end_of_yaml(text: str) -> int:
    """The offset at which YAML front matter is closed, or 0."""
    lines = (body := text.lstrip()).split("\n")
    if lines[0].rstrip() != "---":
        return 0
    # The plug-in would close at a rule that is indented within a value, and so miss a `draft` below it.
    first = _YAML_FENCE.parse("\n".join("" if line[:1].isspace() else line for line in lines))[0]
    return len(text) - len(body) + len("\n".join(lines[: first.map[1]])) if first.markup and first.map else 0


def _toml(text: str, path: Path) -> Tree:
    def node(value: object, depth: int) -> Tree:
        if depth > limits.NESTING:
            raise too_deep(path, 1)
        if isinstance(value, dict):
            return Map(1, [(Scalar(1, key), node(inner, depth + 1)) for key, inner in value.items()])
        return List(1, [node(one, depth + 1) for one in value]) if isinstance(value, list) else Scalar(1, str(value))

    try:
        return node(tomllib.loads(text, parse_float=str), 0)
    except RecursionError:
        raise too_deep(path, 1) from None
    except ValueError as error:
        raise InputError(f"{path}:1: the front matter is not valid TOML ({error}). Correct it.") from None
