"""Reads YAML.

The tree is built from the parser's events. So no tag is run, `no` and `1.10` stay text, repeated keys are kept, and an
alias is measured before anything follows it.
"""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml

from core_runtime import limits
from core_runtime.errors import InputError
from core_runtime.importing.parse.tree import List, Map, Scalar, Tree, TreeFile, as_map, members_of, too_deep, unfenced
from core_runtime.workspace.text_files import read_export

_VALUE_BYTES = 64
# Pasted text has no-break spaces where YAML needs plain ones.
_NOT_YAML = re.compile("[\xa0\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x84\x86-\x9f\ufffe\uffff]")


@dataclass(slots=True)
class _OpenCollection:
    """A list or mapping that has not ended yet, with its size and height once its aliases are expanded."""

    line: int
    anchor: str | None = None
    members: list[Tree] = field(default_factory=list)
    size: int = _VALUE_BYTES
    height: int = 1


def parse(path: Path) -> TreeFile:
    text, encoding = read_export(path)
    documents = yaml_trees(unfenced(text), path)
    return TreeFile(documents[0] if len(documents) == 1 else List(1, documents), encoding)


def yaml_trees(text: str, path: Path) -> list[Tree]:
    """Each document that is not empty."""
    stack = [_OpenCollection(1)]
    anchors: dict[str, tuple[Tree, int, int]] = {}
    aliased = 0
    for event in _events(text, path):
        line = event.start_mark.line + 1
        node: Tree
        if isinstance(event, yaml.CollectionStartEvent):
            if len(stack) > limits.NESTING:
                raise too_deep(path, line)
            stack.append(_OpenCollection(line, event.anchor))
            continue
        if isinstance(event, yaml.CollectionEndEvent):
            done = stack.pop()
            is_map = isinstance(event, yaml.MappingEndEvent)
            node = _merged(as_map(done.line, done.members, path)) if is_map else List(done.line, done.members)
            anchor, size, height = done.anchor, done.size, done.height
        elif isinstance(event, yaml.ScalarEvent):
            is_null = event.value == "~" and not event.style
            node = Scalar(line, "" if is_null else unicodedata.normalize("NFC", event.value))
            anchor, size, height = event.anchor, _VALUE_BYTES + len(event.value), 0
        elif isinstance(event, yaml.AliasEvent):
            if event.anchor not in anchors:
                cause = f"the alias *{event.anchor} names no finished value above it"
                raise InputError(f"{path}:{line}: {cause}. If this is text, put it in double quotes.")
            (node, size, height), anchor = anchors[event.anchor], None
            aliased += size
            if aliased > limits.ALIASED_BYTES:
                cause = f"aliases expand past the limit of {limits.ALIASED_BYTES >> 20} MB"
                raise InputError(f"{path}:{line}: {cause}. Use fewer of them.")
            if len(stack) + height > limits.NESTING + 1:
                raise too_deep(path, line)
        else:
            continue
        if anchor:
            anchors[anchor] = node, size, height
        stack[-1].members.append(node)
        stack[-1].size += size
        stack[-1].height = max(stack[-1].height, height + 1)
    return [document for document in stack[0].members if not isinstance(document, Scalar) or document.text]


def _events(text: str, path: Path) -> Iterator[Any]:
    try:
        yield from yaml.parse(_NOT_YAML.sub(" ", text), yaml.CBaseLoader if yaml.__with_libyaml__ else yaml.BaseLoader)
    except yaml.MarkedYAMLError as error:
        if "nesting depth" in (error.problem or ""):
            raise too_deep(path, error.problem_mark.line + 1 if error.problem_mark else 1) from None
        quoting = "quoted" in (error.context or "")
        mark = (error.context_mark if quoting else None) or error.problem_mark
        fix = "Close the quotation" if quoting else "Indent with spaces, and put quotes around text that holds ': '"
        raise InputError(f"{path}:{mark.line + 1 if mark else 1}: not valid YAML ({error.problem}). {fix}.") from None
    except UnicodeDecodeError:
        raise InputError(f"{path}:1: not valid YAML (a % escape in a tag is not UTF-8). Remove the tag.") from None


def _merged(mapping: Map) -> Map:
    """`<<` brings in the keys of other mappings, where this one does not have them."""
    pairs, others = [], []
    for key, value in mapping.pairs:
        sources = members_of(value)
        if key.text == "<<" and all(isinstance(source, Map) for source in sources):
            others += [pair for source in sources if isinstance(source, Map) for pair in source.pairs]
        else:
            pairs.append((key, value))
    keys = {key.text for key, _ in pairs}
    for key, value in others:
        if key.text not in keys:
            keys.add(key.text)
            pairs.append((key, value))
    return Map(mapping.line, pairs)
