import json

import pytest
from jsonschema import Draft202012Validator

from core_runtime.packs.editor_schemas import schema_files
from core_runtime.packs.families import FAMILIES
from tests.builders import ROOT, starter_packs


def validator(name):
    return Draft202012Validator(json.loads((ROOT / "schemas" / f"{name}.schema.json").read_bytes()))


def test_committed_schemas_are_up_to_date():
    committed = {path.name: json.loads(path.read_bytes()) for path in (ROOT / "schemas").iterdir()}
    assert committed == {name: json.loads(content) for name, content in schema_files().items()}


@pytest.mark.parametrize("family", FAMILIES)
def test_schema_accepts_the_starter_files_and_rejects_a_stray_key(family):
    schema, paths = validator(family), list((ROOT / "packs" / family).rglob("*.json"))
    assert paths
    for path in paths:
        written = json.loads(path.read_bytes())
        schema.validate(written)
        assert not schema.is_valid(written | {"stray": 1})


@pytest.mark.parametrize("kind", ["entries", "facts"])
def test_row_schema_accepts_the_starter_rows(kind):
    schema = validator(f"knowledge.{kind}")
    rows = [row for pack in starter_packs() for row in pack.rows(f"{kind}.jsonl")]
    assert rows
    assert [row for row in rows if not schema.is_valid(row)] == []
