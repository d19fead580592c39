"""JSON Schemas, so that editors can complete and check packs."""

import json
from typing import Any

from core_runtime.packs.families import FAMILIES, Family
from core_runtime.packs.loader import ID_ALIASES, SEAL_KEY

_DIALECT = {"$schema": "https://json-schema.org/draft/2020-12/schema"}


def schema_files() -> dict[str, bytes]:
    """A schema for each family and each kind of row, by file name."""
    schemas = {family.name: _pack_schema(family) for family in FAMILIES.values()}
    for family in FAMILIES.values():
        for name, model in family.row_files.items():
            schemas[f"{family.name}.{name.removesuffix('.jsonl')}"] = model.model_json_schema()
    return {
        f"{name}.schema.json": f"{json.dumps(_DIALECT | schema, indent=2)}\n".encode()
        for name, schema in schemas.items()
    }


def _pack_schema(family: Family) -> dict[str, Any]:
    schema = family.model.model_json_schema()
    schema["properties"] |= {key: {"type": "string"} for key in ("$schema", SEAL_KEY)}
    schema["properties"] |= dict.fromkeys(ID_ALIASES, schema["properties"]["pack_id"])
    schema["required"].remove("pack_id")
    schema["anyOf"] = [{"required": [key]} for key in ("pack_id", *ID_ALIASES)]
    return schema
