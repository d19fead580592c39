"""Opens a page of text, and reads the YAML, TOML or JSON that it may start with."""

import json
import re
import tomllib
from pathlib import Path

from markdown_it import MarkdownIt
from mdit_py_plugins.front_matter import front_matter_plugin

from core_runtime.errors import InputError
from core_runtime.importing.parse.document import Document
from core_runtime.importing.parse.json_file import json_tree
from core_runtime.importing.parse.tree import Map, Tree, too_deep
from core_runtime.importing.parse.yaml_file import yaml_trees
from core_runtime.workspace.text_files import read_export

# The lines that open a page in MkDocs or Pelican.
_HEADER = re.compile(r"(?:[A-Za-z][\w-]*:[ \t].*\n(?:[ \t]+\S.*\n)*)*")
FIELD = re.compile(r"^(?:[ \t]*:)?([\w -]+):(?:[ \t]+(.*))?$", re.MULTILINE)
_FENCED = MarkdownIt("zero").use(front_matter_plugin).disable("inline")
# The plug-in knows only YAML's fences, so it is shown TOML's in their place.
_RESPELLED = {"---": {}, "+++": str.maketrans("+-.", "-++")}


def open_page(path: Path) -> tuple[Document, str, int]:
    """A document that has no blocks yet, the file's text, and the offset at which its body starts."""
    text, encoding = read_export(path)
    front, end = front_matter(text, path)
    marks = FIELD.findall(header[0]) if (header := _HEADER.match(text)) else []
    return Document(path, front=front, marks=marks, encoding=encoding), text, end


def front_matter(text: str, path: Path) -> tuple[Map, int]:
    """The keys, and the offset at which the body starts."""
    lines = (page := text.lstrip()).split("\n")
    fence, above = lines[0].rstrip(), text[: len(text) - len(page)]
    if not (taken := _fenced_lines(lines) if fence in _RESPELLED else _json_lines(page)):
        if re.match(r"---[ \t]*\n\w+:|\+\+\+[ \t]*\n\w+ *=", page):
            raise InputError(f"{path}:1: the front matter is not closed. Put a line of {fence} after it.")
        return Map(1, []), 0
    written, inside = above + "\n".join(lines[:taken]), "\n".join([above, *lines[1 : taken - 1], ""])
    if fence == "---":
        keys = next(iter(yaml_trees(inside, path)), Map(1, []))
    else:
        keys = _toml(inside, path) if fence == "+++" else json_tree(written, path)
    # Prose between two rules is not front matter.
    return (keys, len(written)) if isinstance(keys, Map) else (Map(1, []), 0)


def _fenced_lines(lines: list[str]) -> int:
    """How many lines YAML or TOML takes with its fences, or 0 if it is not closed."""
    # The plug-in would close at a rule that is indented within a value, and so miss a `draft` below it.
    at_the_margin = "\n".join("" if line[:1].isspace() else line for line in lines)
    first = _FENCED.parse(at_the_margin.translate(_RESPELLED[lines[0].rstrip()]))[0]
    return first.map[1] if first.markup and first.map else 0


def _json_lines(page: str) -> int:
    """JSON has no fences, and so no plug-in. It is one line, or ends with a brace at the margin."""
    lines = [line.rstrip() for line in page.split("\n")]
    if not (page.startswith("{") and page[1:].lstrip().startswith('"')):
        return 0
    return 1 if lines[0].endswith("}") else lines.index("}") + 1 if "}" in lines else 0


def _toml(text: str, path: Path) -> Tree:
    try:
        return json_tree(json.dumps(tomllib.loads(text, parse_float=str), default=str), path)
    except RecursionError:
        raise too_deep(path, 1) from None
    except ValueError as error:
        raise InputError(f"{path}:1: the front matter is not valid TOML ({error}). Correct it.") from None
