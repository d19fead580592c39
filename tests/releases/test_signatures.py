"""Signing, verifying and pinned keys."""

import json
import shutil
import subprocess
import sys

import pytest
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from securesystemslib.dsse import Envelope
from securesystemslib.signer import SSlibKey
from typer.testing import CliRunner

from core_pipelines.cli import app
from core_runtime import ChatRuntime
from core_runtime.errors import BlockedError, InputError, IntegrityError
from core_runtime.lifecycle import Run, status
from core_runtime.packs.canonical import sha256
from core_runtime.release_format.release import live_folder
from core_runtime.releases.ledger import read_ledger
from core_runtime.releases.verification import verify
from tests.lifecycle.steps import promote

ENVELOPE = "attestation.dsse.json"


def new_key():
    key = Ed25519PrivateKey.generate()
    pem = key.private_bytes(serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    return pem.decode(), "ed25519:" + key.public_key().public_bytes_raw().hex()


def pin(workspace, key):
    path = workspace.root / "core.toml"
    path.write_text(path.read_text() + f'\n[trust]\nkeys = ["{key}"]\n')


@pytest.fixture
def copied(twice, tmp_path):
    return shutil.copytree(live_folder(twice), tmp_path / "copied")


def test_another_dsse_library_verifies_the_envelope(twice, copied):
    stored = json.loads((copied / ENVELOPE).read_text())
    public = serialization.load_pem_public_key((twice.keys / "signing.pub").read_bytes())
    key = SSlibKey.from_crypto(public, keyid=stored["signatures"][0]["keyid"])
    envelope = Envelope.from_dict(stored)
    assert list(envelope.verify([key], 1)) == [read_ledger(twice)[-1].signer]
    statement = json.loads(envelope.payload)
    assert statement["_type"] == "https://in-toto.io/Statement/v1"
    files = [path for path in copied.rglob("*") if path.is_file() and path.name != ENVELOPE]
    assert {each["name"]: each["digest"]["sha256"] for each in statement["subject"]} == {
        path.relative_to(copied).as_posix(): sha256(path.read_bytes()) for path in files
    }
    assert statement["predicate"].keys() == {"candidate", "packs", "cases", "policy", "library", "results"}


def test_private_key_is_owner_only_and_ignored_by_git(twice):
    assert (twice.keys / "signing.key").stat().st_mode & 0o777 == 0o600
    assert (twice.keys / ".gitignore").read_text() == "*\n"


@pytest.mark.parametrize(
    "name", ["release.json", "evidence.json", ENVELOPE, "cases/mine/cases.jsonl", "packs/register/terse_v1.json", "new"]
)
def test_edited_added_or_missing_file_fails_verification(copied, name):
    path = copied / name
    existed = path.exists()
    with path.open("a") as file:
        file.write("\n")
    assert any(fault.startswith(str(path)) for fault in verify(copied, None).faults)
    path.unlink()
    assert any(fault.startswith(str(path)) for fault in verify(copied, None).faults) == existed


def test_release_is_trusted_only_by_a_matching_key_from_outside_its_folder(twice, copied, monkeypatch):
    monkeypatch.chdir(copied.parent)

    def report(*options):
        done = CliRunner().invoke(app, ["verify", "copied", "--json", *options], catch_exceptions=False)
        return done.exit_code, json.loads(done.stdout)["trusted"]

    (copied.parent / "other.pub").write_text(new_key()[1])
    assert report() == (0, False)
    assert report("--key", str(twice.keys / "signing.pub")) == (0, True)
    assert report("--key", "other.pub") == (1, False)
    with pytest.raises(InputError, match="cannot vouch for itself"):
        verify(copied, None, shutil.copy(twice.keys / "signing.pub", copied / "signing.pub"))


def test_serving_promotion_and_rollback_require_a_pinned_signer(twice, monkeypatch):
    pem, name = new_key()
    pin(twice, name)
    for place in (twice.root, live_folder(twice)):
        with pytest.raises(IntegrityError, match="not among the keys"):
            ChatRuntime.open(place)
    with pytest.raises(BlockedError, match="not among the keys"):
        promote(twice)
    monkeypatch.setenv("CORE_SIGNING_KEY", pem)
    assert promote(twice).number == 3
    found = verify(None, twice)
    assert (found.signer, found.trusted_by) == (name, "the keys pinned in core.toml")
    assert ChatRuntime.open(twice.root).chat("What is a zzyzx?").refusal_reason == "unknown_term"
    with pytest.raises(BlockedError, match="not among the keys"), Run(twice, "test") as run:
        run.roll_back()
    (live_folder(twice) / "evidence.json").write_text("{}")
    with pytest.raises(IntegrityError, match=r"evidence\.json: was edited"):
        ChatRuntime.open(twice.root)


def test_operator_key_is_used_when_valid_and_rejected_unprinted_when_not(twice, monkeypatch, tmp_path):
    monkeypatch.setenv("CORE_SIGNING_KEY", "mangled-secret")
    with pytest.raises(InputError, match="CORE_SIGNING_KEY") as raised:
        promote(twice)
    assert "mangled" not in str(raised.value)
    pem, name = new_key()
    (tmp_path / "key.pem").write_text(pem)
    monkeypatch.setenv("CORE_SIGNING_KEY", str(tmp_path / "key.pem"))
    promote(twice)
    assert verify(None, twice).signer == name


def test_malformed_settings_stop_serving_only_when_they_may_pin_keys(twice):
    (twice.root / "core.toml").write_text("not = toml = at all")
    assert twice.pinned_keys() == frozenset()
    for text in ('not = toml = at all\n[trust]\nkeys = ["{}"]', '[trsut]\nkeys = ["{}"]'):
        (twice.root / "core.toml").write_text(text.format(new_key()[1]))
        with pytest.raises(InputError, match=r"core\.toml:1"):
            ChatRuntime.open(twice.root)


def test_promotion_repairs_changed_line_ends(twice):
    path = live_folder(twice) / "release.json"
    path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    assert promote(twice).repaired
    assert verify(None, twice).faults == []


def test_opening_without_pins_leaves_cryptography_unimported(twice):
    code = "import sys, core_runtime; core_runtime.ChatRuntime.open(sys.argv[1]); print('cryptography' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code, twice.root], text=True) == "False\n"


def test_release_of_another_library_verifies_but_is_flagged_as_stale(twice, monkeypatch):
    assert status(twice).notices == ()
    for module in ("lifecycle.status", "releases.candidate"):
        monkeypatch.setattr(sys.modules[f"core_runtime.{module}"], "running_library", lambda: "0" * 64)
    found = status(twice)
    assert (found.alarms, verify(None, twice).faults) == ((), [])
    assert "evidence should be renewed" in found.notices[0]
    assert "stale or foreign" in found.blockers[1]
