"""Writes a workspace that has been in service, for later versions to carry on with.

    PYTHONPATH=RELEASE_CHECKOUT python tests/formats/released/make_served.py tests/formats/v2_served

It has two releases, a journal with content and a pending proposal. The private key, the cache and Dagster's history
are left out.
"""

import shutil
import sys
import tempfile
from pathlib import Path

from driver import core, glossary, init_small, served, short_lanes

import core_runtime
from core_runtime.lifecycle import Run
from core_runtime.workspace.paths import Workspace

CONVERSATIONS = {
    1: ("What is a weir?", "Rex is a dog.", "Is Rex a dog?"),
    2: ("What is a weir?", "What is a zork?", "No, a dam is a wall that holds back water.", "What is a dam?"),
}
KEPT = ("core.toml", "packs", "assets/ratified", "assets/releases", "warehouse/queries")
KEPT_STATE = (".core/journal.jsonl", ".core/proposals", ".core/keys/signing.pub")


def make(root: Path, target: Path) -> None:
    init_small(root)
    for edition, prompts in CONVERSATIONS.items():
        core(root, "import", glossary(root, f"a low dam of pattern {edition}"), "--id", "terms")
        core(root, "run")
        with served(root) as client:
            for prompt in prompts:
                body = {"prompt": prompt, "conversation_id": f"edition {edition}"}
                client.post("/chat/turn", json=body).raise_for_status()
    with Run(Workspace.at(root), "compact") as run:
        run.compact()
    tables = max((root / "warehouse/tables").glob("[0-9]*"), key=lambda generation: int(generation.name))
    for name in (*KEPT, *KEPT_STATE, tables.relative_to(root)):
        (target / name).parent.mkdir(parents=True, exist_ok=True)
        (shutil.copytree if (root / name).is_dir() else shutil.copy)(root / name, target / name)
    (target / ".core/proposals/.lock").unlink(missing_ok=True)
    (target / ".gitattributes").write_text("* -text\n")
    (target / ".gitignore").write_text("!.core/\n")


if __name__ == "__main__":
    print(f"Using {Path(core_runtime.__file__).parents[1]}")
    with tempfile.TemporaryDirectory() as folder, short_lanes():
        make(Path(folder) / "served", Path(sys.argv[1]))
