import shutil

import pytest

from core_runtime import PackError
from core_runtime.packs.pack_set import PackSet
from tests.builders import ROOT

ENTRIES = "knowledge/en_core_cognition_v1/entries.jsonl"
REPORT = "register/terse_v1.mastery_report.json"


@pytest.fixture
def sealed(tmp_path):
    return shutil.copytree(ROOT / "assets" / "ratified", tmp_path / "ratified")


@pytest.mark.parametrize(
    ("name", "old", "new", "message"),
    [
        ("register/terse_v1.json", b"true", b"false", "the sealed pack was edited"),
        (ENTRIES, b"electromagnetic", b"imaginary", "the sealed pack was edited"),
        (REPORT, b"true", b"false", "the report was edited"),
    ],
)
def test_edited_seal_is_rejected_as_tampered(sealed, name, old, new, message):
    (sealed / name).write_bytes((sealed / name).read_bytes().replace(old, new, 1))
    with pytest.raises(PackError, match=message) as raised:
        PackSet.from_seals(sealed)
    assert raised.value.tampered


def test_pack_without_its_report_is_rejected_as_unsealed(sealed):
    (sealed / REPORT).unlink()
    with pytest.raises(PackError, match="unsealed"):
        PackSet.from_seals(sealed)


def test_seals_survive_windows_line_ends(sealed):
    before = [pack.digest for pack in PackSet.from_seals(sealed)]
    for path in sealed.rglob("*.json*"):
        path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    assert [pack.digest for pack in PackSet.from_seals(sealed)] == before
