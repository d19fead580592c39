"""What a team does to put its assistant through the gates."""

import json

from core_runtime.importing import import_glossary
from core_runtime.workspace.lock import locked
from tests.faults.scenario import lifecycle
from tests.help_desk import write_sheet
from tests.serving.steps import document


def release_glossary(workspace, glossary):
    rows = [{"term": term, "definition": text} for term, text in glossary.items()]
    with locked(workspace):
        import_glossary(workspace, write_sheet(workspace.root / "terms.csv", rows), "terms")
    lifecycle(workspace)


def _toml(value):
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key} = {_toml(inner)}" for key, inner in value.items()) + "}"
    return json.dumps(value)


def configure(workspace, name="bot", **settings):
    """Write the target's table, in place of one of that name and whatever follows it."""
    path, header = workspace.root / "core.toml", f"\n[targets.{name}]\n"
    lines = "".join(f"{key} = {_toml(value)}\n" for key, value in settings.items())
    path.write_text(path.read_text().partition(header)[0] + header + lines)


def point_at(workspace, bot, name="bot", **settings):
    configure(workspace, name, **{"kind": "openai", "url": f"{bot.url}/v1", "model": "small"} | settings)


def tried(workspace, *flags, code=0):
    return document(workspace, "test", "--target", "bot", *flags, code=code)


def outcomes(result, lane=None):
    return {case["outcome"] for case in result["cases"] if lane in (None, case["lane"])}


def failed_checks(result):
    return [name for name, passed in result["checks"].items() if not passed]
