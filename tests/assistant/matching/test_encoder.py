"""A pack that pins a sentence encoder, with a real model on ONNX Runtime."""

import hashlib
import json
import os
import shutil
import subprocess
import sys

import numpy as np
import onnx
import pytest

from core_runtime import ChatRuntime, RuntimeConfig
from core_runtime.assistant.matching import encoder
from core_runtime.assistant.matching.vectors import vector_key
from core_runtime.errors import EncoderError, InputError
from core_runtime.importing import import_glossary
from core_runtime.importing.write import match_files
from core_runtime.packs.families import KNOWLEDGE
from core_runtime.packs.models.knowledge import EncoderPin
from tests.help_desk import write_encoder, write_faq
from tests.ratification.packs import ratify_family
from tests.serving.steps import core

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


def contextual(folder, output="hidden", **files):
    """A model in which a word's vector is the sum of those so far, beside a `pooler_output` that is of no use."""
    model, make = onnx.load(write_encoder(folder) / "model.onnx"), onnx.helper
    model.graph.initializer.append(onnx.numpy_helper.from_array(np.array(1), "axis"))
    model.graph.node.append(make.make_node("CumSum", ["states", "axis"], [output]))
    model.graph.node.append(make.make_node("ReduceMin", ["states"], ["pooler_output"], axes=[1], keepdims=0))
    model.graph.output[0].name = output
    model.graph.output.append(make.make_tensor_value_info("pooler_output", onnx.TensorProto.FLOAT, [1, 4]))
    onnx.save(model, folder / "model.onnx")
    (folder / "1_Pooling").mkdir()
    for name, content in files.items():
        (folder / f"{name.replace('pooling', '1_Pooling/config')}.json").write_text(json.dumps(content))
    return str(folder)


MEAN = {"pooling_mode_mean_tokens": True, "pooling_mode_cls_token": False}


@pytest.mark.parametrize(
    ("files", "vector"),
    [
        ({"pooling": MEAN}, [127, 64, 0, 0]),
        ({"pooling": {"pooling_mode_cls_token": True}}, [127, 0, 0, 0]),
        ({"pooling": {"pooling_mode": "lasttoken"}}, [127, 127, 0, 0]),
        ({"pooling": MEAN, "sentence_bert_config": {"max_seq_length": 1}}, [127, 0, 0, 0]),
    ],
)
def test_model_is_pooled_as_its_own_files_say(tmp_path, files, vector):
    pin = encoder.pin_encoder(contextual(tmp_path / "m", **files))
    assert list(encoder.open_encoder(pin).encode("holiday laptop")) == vector


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({}, "how this model's vectors are pooled"),
        ({"pooling": {"pooling_mode_weightedmean_tokens": True}}, "this export leaves out"),
        ({"pooling": MEAN, "modules": [{"type": "sentence_transformers.models.Dense"}]}, "this export leaves out"),
        ({"pooling": MEAN, "output": "logits"}, "a classifier's scores"),
        ({"pooling": []}, "is damaged"),
        ({"pooling": MEAN, "config_sentence_transformers": {"prompts": {"query": "car ", "passage": "car "}}}, "same"),
    ],
)
def test_model_that_cannot_be_run_rightly_is_refused(tmp_path, files, cause):
    with pytest.raises(EncoderError, match=cause):
        encoder.pin_encoder(contextual(tmp_path / "m", **files))


def test_prefixes_are_read_from_the_settings_or_else_the_card(tmp_path):
    folder = write_encoder(tmp_path / "m")
    (folder / "README.md").write_text('Start each text with "query: " or "passage: ".')
    carded = encoder.pin_encoder(str(folder))
    assert (carded.query_prefix, carded.passage_prefix) == ("query: ", "passage: ")
    (folder / "config_sentence_transformers.json").write_text('{"prompts": {"query": "car ", "document": "card "}}')
    opened = encoder.open_encoder(pin := encoder.pin_encoder(str(folder)))
    assert [list(opened.encode("x", is_passage=one)) for one in (False, True)] == [[0, 0, 127, 0], [0, 0, 0, 127]]
    assert len({vector_key(pin, "x"), vector_key(pin, "x", is_passage=True), vector_key(carded, "x")}) == 3


def test_model_whose_cosines_are_all_high_offers_only_what_is_close(bare_workspace, tmp_path):
    model = onnx.load(path := write_encoder(tmp_path / "m") / "model.onnx")
    # Words that it does not know now share a direction, which a question and a passage take in different measure.
    table = 8 * onnx.numpy_helper.to_array(model.graph.initializer[0])
    table = np.hstack([table, np.ones((len(table), 1)), np.zeros((len(table), 2))]).astype(np.float32)
    table = np.vstack([table, 5 * np.eye(7, dtype=np.float32)[5:]])
    model.graph.initializer[0].CopyFrom(onnx.numpy_helper.from_array(table, "table"))
    model.graph.output[0].type.tensor_type.shape.dim[2].dim_value = 7
    onnx.save(model, path)
    tokenizer = json.loads(path.with_name("tokenizer.json").read_text())
    tokenizer["model"]["vocab"] |= {"query": len(table) - 2, "passage": len(table) - 1}
    path.with_name("tokenizer.json").write_text(json.dumps(tokenizer))
    path.with_name("README.md").write_text('"query: " and "passage: "')
    faq = write_faq(tmp_path / "faq.csv", leave=("Holiday", "Holiday leave."))
    import_glossary(bare_workspace, faq, "desk", encoder=str(path.parent))
    assert offered(bare_workspace, "who won the big match") == []
    assert offered(bare_workspace, "my vacation") == ["desk:leave"]


def test_pin_covers_weights_in_other_files_and_an_earlier_pin_still_opens(tmp_path):
    def save(scale):
        path = write_encoder(tmp_path / "m", scale) / "model.onnx"
        path.with_name("weights.bin").unlink(missing_ok=True)
        onnx.save(onnx.load(path), path, save_as_external_data=True, location="weights.bin", size_threshold=0)
        return path

    model = save(1)
    pin = encoder.pin_encoder(str(model.parent))
    digests = [hashlib.sha256(one.read_bytes()).digest() for one in (model, model.with_name("tokenizer.json"))]
    earlier = EncoderPin(name=pin.name, file=pin.file, sha256=hashlib.sha256(b"".join(digests)).hexdigest())
    assert [list(encoder.open_encoder(one).encode("holiday")) for one in (pin, earlier)] == [[127, 0, 0, 0]] * 2
    assert vector_key(earlier, "x", is_passage=True) == hashlib.sha256(f"{earlier.sha256}x".encode()).hexdigest()[:32]
    assert hashlib.sha256(save(-1).read_bytes()).digest() == digests[0]
    with pytest.raises(EncoderError, match="but the pack pins"):
        encoder.check_encoder(pin)


@pytest.fixture
def default_model(tmp_path, monkeypatch):
    """The extra is installed, and the default is the tiny model."""
    monkeypatch.delenv("CORE_ENCODER", raising=False)
    pin = encoder.pin_encoder(str(write_encoder(tmp_path / "m"))).model_dump(exclude_defaults=True, mode="json")
    monkeypatch.setattr(match_files, "DEFAULT_PIN", pin)
    monkeypatch.setattr(match_files, "missing_libraries", list)
    return tmp_path / "m"


def test_new_pack_gets_the_default_and_an_existing_one_keeps_its_choice(bare_workspace, tmp_path, default_model):
    faq = write_faq(bare_workspace.root / "faq.csv")
    for flags, found in (
        ([], ["desk:leave"]),
        (["--no-encoder"], []),
        (["--encoder", str(default_model)], ["desk:leave"]),
    ):
        for arguments in ([str(faq), "--id", "desk", *flags], [str(faq), "--id", "desk"], ["--all"]):
            core(bare_workspace, "import", *arguments)
            assert offered(bare_workspace, VACATION) == found
            assert (bare_workspace.packs / "knowledge/desk/vectors.jsonl").exists() == bool(found)
    (terms := tmp_path / "terms.csv").write_text("term,definition\nweir,a low dam\n")
    assert import_glossary(bare_workspace, terms, "terms").embedded == 0
    with pytest.raises(InputError, match="opposite"):
        import_glossary(bare_workspace, faq, "desk", encoder=str(default_model), no_encoder=True)


def test_default_that_cannot_be_had_names_the_flag_and_writes_nothing(bare_workspace, tmp_path, default_model):
    shutil.rmtree(default_model)
    with pytest.raises(EncoderError, match="--no-encoder"):
        import_glossary(bare_workspace, write_faq(tmp_path / "faq.csv"), "desk")
    assert not (bare_workspace.packs / "knowledge/desk").exists()
    assert import_glossary(bare_workspace, tmp_path / "faq.csv", "desk", no_encoder=True).passages == 4


def test_meaning_marks_a_paragraph_that_shares_no_word(bare_workspace, tmp_path, default_model):
    filler, wanted = "The garage shuts at night. " * 16, "You earn 26 days of leave. " * 5
    import_glossary(bare_workspace, write_faq(tmp_path / "faq.csv", leave=("Rules", f"{filler}\n\n{wanted}")), "desk")
    [offer] = ChatRuntime.open(bare_workspace.root, RuntimeConfig(draft=True)).chat(VACATION).offers
    assert offer.text[slice(*offer.highlight)] == wanted.strip()
