"""Writing a plug-in into a workspace."""

import json
from textwrap import dedent

IMPORTS = "from core_runtime.extend import gate, invariant, scorer\n"


def plug_in(workspace, source, module="house_rules", **settings):
    (workspace.root / f"{module}.py").write_text(IMPORTS + dedent(source))
    name_plugins(workspace, modules=[module], **settings)


def name_plugins(workspace, **settings):
    path = workspace.root / "core.toml"
    lines = "".join(f"{key} = {json.dumps(value)}\n" for key, value in settings.items())
    path.write_text(path.read_text().partition("\n[plugins]")[0] + f"\n[plugins]\n{lines}")


def write_cases(workspace, lane, *expectations, prompt="What is a weir?"):
    (workspace.cases / lane).mkdir(parents=True, exist_ok=True)
    cases = [{"id": f"c{at}", "prompt": prompt, "expect": expect} for at, expect in enumerate(expectations)]
    (workspace.cases / lane / "cases.jsonl").write_text("".join(json.dumps(case) + "\n" for case in cases))
