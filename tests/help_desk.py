"""A small help desk's passages, with labelled questions and a tiny sentence encoder. All of it is model-written."""

import csv
import json
from itertools import product

from tests.builders import knowledge, label, passage
from tests.ratification.packs import ratify

ANSWERS = {
    "card": ("Replacing a lost card", "Report a lost or stolen card at once. A new card does not cost anything."),
    "leave": ("Annual leave", "You earn 26 days of annual leave each year. Leave cannot be sold."),
    "laptop": ("Laptop repairs", "Take a broken laptop to the service desk, which lends you another."),
    "parking": ("Parking permits", "A parking permit for the garage is renewed every January."),
}
PASSAGES = [passage(title, text, id=name, source=f"{name}.md") for name, (title, text) in ANSWERS.items()]
_TOPICS = {
    "card": ("my lost card", "a stolen card"),
    "leave": ("my annual leave", "days of leave"),
    "laptop": ("my broken laptop", "laptop repairs"),
    "parking": ("my parking permit", "the garage permit"),
    "": ("the canteen menu", "quarterly tax"),
}
_OPENINGS = ("I wonder about", "I am unsure about", "I have trouble with", "I am stuck on", "I worry about")
LABELS = [
    label(f"{opening} {topic}{closing}", name)
    for opening, closing, (name, topics) in product(_OPENINGS, ("", " today"), _TOPICS.items())
    for topic in topics
]
_SYNONYMS = ("vacation holiday leave", "computer laptop", "car parking garage", "card wallet")


def help_desk(labels=LABELS, **manifest):
    """The pack as it is ratified, so with whatever licence its labels earn."""
    [done] = ratify([knowledge(*PASSAGES, *labels, **{"max_wrong": 0.1} | manifest)])
    assert done.report.ratified, done.report.failure_reasons
    return done


def write_sheet(path, rows):
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
    return path


def write_faq(path, **changes):
    rows = [{"id": name, "question": title, "answer": text} for name, (title, text) in (ANSWERS | changes).items()]
    return write_sheet(path, rows)


def write_encoder(folder, scale=1.0):
    """A real ONNX model, in which each set of synonyms has a direction of its own and other words have none."""
    import numpy as np
    from onnx import TensorProto, helper, numpy_helper, save

    words = {"[UNK]": None} | {word: at for at, group in enumerate(_SYNONYMS) for word in group.split()}
    table = np.array([[scale * (at == own) for at in range(len(_SYNONYMS))] for own in words.values()], np.float32)
    graph = helper.make_graph(
        [helper.make_node("Gather", ["table", "input_ids"], ["states"])],
        "synonyms",
        [helper.make_tensor_value_info("input_ids", TensorProto.INT64, [1, None])],
        [helper.make_tensor_value_info("states", TensorProto.FLOAT, [1, None, len(_SYNONYMS)])],
        [numpy_helper.from_array(table, "table")],
    )
    folder.mkdir(exist_ok=True)
    save(helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=9), folder / "model.onnx")
    tokenizer = {
        "version": "1.0",
        "added_tokens": [],
        "normalizer": {"type": "Lowercase"},
        "pre_tokenizer": {"type": "Whitespace"},
        "model": {"type": "WordLevel", "vocab": {word: at for at, word in enumerate(words)}, "unk_token": "[UNK]"},
    }
    (folder / "tokenizer.json").write_text(json.dumps(tokenizer))
    return folder
