"""One name for one thing."""

import ast
from collections import Counter

from tests.builders import ROOT

SOURCES = sorted(ROOT.glob("core_*/**/*.py"))


def test_each_type_name_is_defined_once():
    nodes = [node for path in SOURCES for node in ast.parse(path.read_bytes()).body]
    names = [node.name for node in nodes if isinstance(node, ast.ClassDef)]
    names += [getattr(node.targets[0], "id", "") for node in nodes if isinstance(node, ast.Assign)]
    types = Counter(name for name in names if name[:1].isupper() and not name.isupper())
    assert len(types) > 200
    assert [name for name, count in types.items() if count > 1] == []
