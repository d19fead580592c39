"""A pack that pins a sentence encoder, with a real model on ONNX Runtime."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from core_runtime import ChatRuntime, RuntimeConfig
from core_runtime.assistant.matching import encoder
from core_runtime.errors import EncoderError
from core_runtime.importing import import_glossary
from core_runtime.packs.families import KNOWLEDGE
from tests.help_desk import write_encoder, write_faq
from tests.ratification.packs import ratify_family

VACATION = "can I go on vacation"
_ASK = """
import json, sys
from core_runtime import ChatRuntime, RuntimeConfig
response = ChatRuntime.open(sys.argv[1], RuntimeConfig(draft=True)).chat(sys.argv[2])
print(json.dumps([response.trace_hash, "onnxruntime" in sys.modules]))
"""


@pytest.fixture
def pinned(bare_workspace, tmp_path, monkeypatch):
    monkeypatch.delenv("CORE_ENCODER", raising=False)
    import_glossary(bare_workspace, write_faq(tmp_path / "faq.csv"), "desk", encoder=str(write_encoder(tmp_path / "m")))
    return bare_workspace


def offered(workspace, prompt):
    encoder._opened.cache_clear()
    return [one.id for one in ChatRuntime.open(workspace.root, RuntimeConfig(draft=True)).chat(prompt).offers]


def in_a_new_process(workspace, prompt, seed):
    command, environment = [sys.executable, "-c", _ASK, workspace.root, prompt], os.environ | {"PYTHONHASHSEED": seed}
    return json.loads(subprocess.run(command, env=environment, capture_output=True, check=True).stdout)


def test_encoder_finds_what_words_do_not_and_import_recommends_it(bare_workspace, tmp_path):
    report = import_glossary(bare_workspace, write_faq(tmp_path / "faq.csv"), "desk")
    assert "--encoder" in "\n".join(report.lines()) and offered(bare_workspace, VACATION) == []
    import_glossary(bare_workspace, tmp_path / "faq.csv", "desk", encoder=str(write_encoder(tmp_path / "m")))
    assert offered(bare_workspace, VACATION) == ["desk:leave"]


def test_only_changed_texts_are_embedded_again(pinned, tmp_path):
    assert "embedded 0 of 8 texts" in "\n".join(import_glossary(pinned, tmp_path / "faq.csv", "desk").lines())
    write_faq(tmp_path / "faq.csv", parking=("Parking permits", "There is no garage."))
    assert "embedded 1 of 8 texts" in "\n".join(import_glossary(pinned, tmp_path / "faq.csv", "desk").lines())


@pytest.mark.parametrize(
    ("damage", "cause"),
    [(shutil.rmtree, "file is missing"), (lambda folder: write_encoder(folder, scale=2), "but the pack pins")],
    ids=["missing", "different"],
)
def test_model_that_is_amiss_is_an_error_and_never_a_fallback(pinned, tmp_path, monkeypatch, damage, cause):
    copy = shutil.copytree(tmp_path / "m", tmp_path / "copy")
    damage(tmp_path / "m")
    with pytest.raises(EncoderError, match=cause):
        offered(pinned, "my card is lost")
    with pytest.raises(EncoderError, match=cause):
        ratify_family(pinned, KNOWLEDGE)
    monkeypatch.setenv("CORE_ENCODER", str(copy))
    assert offered(pinned, VACATION) == ["desk:leave"]


def test_folder_with_no_usable_model_is_refused_at_import(bare_workspace, tmp_path):
    faq, folder = write_faq(tmp_path / "faq.csv"), write_encoder(tmp_path / "m")
    (folder / "model.onnx").write_text("not a model")
    with pytest.raises(EncoderError, match="cannot be run as a sentence encoder"):
        import_glossary(bare_workspace, faq, "desk", encoder=str(folder))
    (folder / "model.onnx").unlink()
    with pytest.raises(EncoderError, match="holds no model"):
        import_glossary(bare_workspace, faq, "desk", encoder=str(folder))
    assert not (bare_workspace.packs / "knowledge" / "desk").exists()


def test_exact_question_loads_no_model_and_ranking_is_the_same_in_any_process(pinned):
    assert in_a_new_process(pinned, "Annual leave", "1")[1] is False
    first, second = (in_a_new_process(pinned, "holiday car computer wallet", seed) for seed in "12")
    assert first == second and first[1] is True
