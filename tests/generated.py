"""Rewrites what is generated from the code: the precedence table and the editors' schemas. `make generated` runs it."""

import re
from pathlib import Path

from core_runtime.assistant.expression.precedence import PRECEDENCE
from core_runtime.packs.editor_schemas import schema_files

ROOT = Path(__file__).parents[1]


def with_precedence(page):
    rows = "".join(f"| `{arm}` | {when} |\n" for arm, when in PRECEDENCE)
    table = f"<!-- precedence -->\n| Arm | Answers when |\n|---|---|\n{rows}<!-- /precedence -->"
    return re.sub(r"<!-- precedence -->.*<!-- /precedence -->", lambda _: table, page, flags=re.S)


if __name__ == "__main__":
    runtime = ROOT / "docs/runtime.md"
    runtime.write_text(with_precedence(runtime.read_text(encoding="utf-8")), encoding="utf-8")
    for name, content in schema_files().items():
        (ROOT / "schemas" / name).write_bytes(content)
