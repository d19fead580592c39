"""What a file manager leaves in a folder changes nothing, and nothing else passes for it."""

import shutil

import pytest

from core_runtime.lifecycle.input_digests import inputs_digest
from core_runtime.release_format.library_digest import LIBRARY, library_digest
from core_runtime.release_format.release import live_folder
from core_runtime.releases.ledger import read_ledger
from core_runtime.releases.verification import verify
from core_runtime.review.proposal_list import listing
from core_runtime.serving.service import Service
from tests.faults.scenario import import_edition, lifecycle, live_edition
from tests.lifecycle.steps import promote, ratify
from tests.plugins.steps import IMPORTS, name_plugins
from tests.serving.steps import CORRECTION, core, document

APPLE_DOUBLE = b"\x00\x05\x16\x07\x00\x02\x00\x00Mac OS X"


def browse(root):
    for path in [root, *root.rglob("*")]:
        if path.is_dir():
            for name in (".DS_Store", "Thumbs.db", "desktop.ini"):
                (path / name).write_bytes(b"\x00\xff")
        if path != root and not path.name.startswith("._"):
            path.with_name(f"._{path.name}").write_bytes(APPLE_DOUBLE)


def test_workspace_works_with_file_manager_files_in_every_folder(live):
    (live.root / "house").mkdir()
    (live.root / "house/__init__.py").write_text(IMPORTS + '@gate("knowledge")\ndef passes(pack):\n    return None\n')
    name_plugins(live, modules=["house"])
    with (live.root / "core.toml").open("a") as settings:
        settings.write(f'\n[trust]\nkeys = ["{read_ledger(live)[0].signer}"]\n')
    import_edition(live, 2)
    ratify(live)
    lifecycle(live)
    Service(live).turn(CORRECTION)
    watched, counted = inputs_digest(live), "select (select count(*) from turns), count(*) from case_results"
    rows = document(live, "sql", counted)

    browse(live.root)
    assert (inputs_digest(live), document(live, "sql", counted), len(listing(live))) == (watched, rows, 1)
    assert (Service(live).follower.current().fault, document(live, "verify")["trusted"]) == (None, True)
    again = promote(live)
    assert (again.changed, again.repaired) == (False, False)
    core(live, "rollback")
    assert live_edition(live) == 1
    import_edition(live, 3)
    assert lifecycle(live, compact=True, accept_revert=True).compaction.damaged == ()
    assert live_edition(live) == 3


def test_local_keys_and_the_library_digest_pass_over_file_manager_files(live, tmp_path):
    library = shutil.copytree(LIBRARY, tmp_path / "library", ignore=shutil.ignore_patterns("__pycache__"))
    browse(tmp_path)
    assert (library_digest(library), document(live, "verify")["trusted"]) == (library_digest(), True)


@pytest.mark.parametrize(
    "name", ["notes.txt", ".hidden", "Thumbs.db.json", "Thumbs.db/rows.jsonl", "._rules.py", "desktop.ini"]
)
def test_any_other_added_file_or_a_link_fails_verification(live, name):
    path = live_folder(live) / name
    path.parent.mkdir(exist_ok=True)
    path.symlink_to("release.json") if name == "desktop.ini" else path.write_text("{}")
    assert verify(None, live).faults == [f"{path}: was added after the release was signed. Remove it."]
