"""An encoder's files, in a folder or on the Hugging Face hub, and what they say about how to run it."""

import hashlib
import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from core_runtime.errors import EncoderError
from core_runtime.models.hub import hub_client

FOLDER_VARIABLE = "CORE_ENCODER"
TOKENIZER = "tokenizer.json"
_MODELS = ("onnx/model_quantized.onnx", "model_quantized.onnx", "onnx/model.onnx", "model.onnx")
# A tensor's `external_data` entry with the key "location", as protobuf writes it, up to the length of its value.
_WEIGHT_FILE = re.compile(rb"\x6a[\x80-\xff]?.\x0a\x08location\x12(.)", re.DOTALL)
_PREFIX = re.compile(r"""["'`]((?:search_)?(query|passage|document): )""")
_POOLINGS = {"mean_tokens": "mean", "cls_token": "cls", "max_tokens": "max"}
DEFAULT_PIN = {
    "name": "Xenova/all-MiniLM-L6-v2",
    "file": "onnx/model_quantized.onnx",
    "revision": "751bff37182d3f1213fa05d7196b954e230abad9",
    "sha256": "80f4ac48976a8863ccb0256d48a3bf60237ba4e6acf5c4e02c9ae5156872e5f7",
}


def missing_libraries() -> list[str]:
    """What the extra `encoder` would install."""
    return [name for name in ("onnxruntime", "tokenizers", "huggingface_hub") if not find_spec(name)]


@dataclass(frozen=True, slots=True)
class EncoderFiles:
    """`name` is a folder or, with a `revision`, a model on the hub."""

    name: str
    revision: str | None = None

    def path(self, file: str) -> Path:
        if self.revision:
            return _from_hub(self.name, file, self.revision)
        if not (path := Path(self.name, file)).is_file():
            raise EncoderError(
                f"{path}: the encoder's file is missing. Restore it, or set {FOLDER_VARIABLE} to the model's folder."
            )
        return path

    def digest(self, model: str, weights: Sequence[str]) -> str:
        digests = (hashlib.sha256(self.path(one).read_bytes()).digest() for one in (model, TOKENIZER, *weights))
        return hashlib.sha256(b"".join(digests)).hexdigest()

    def weights(self, model: str) -> list[str]:
        """The files in which a model keeps weights outside itself."""
        graph = self.path(model).read_bytes()
        names = {graph[found.end() : found.end() + ord(found[1])] for found in _WEIGHT_FILE.finditer(graph)}
        return sorted((Path(model).parent / name.decode(errors="replace")).as_posix() for name in names)

    def text(self, file: str) -> str:
        """Empty for a file that the model does not have."""
        try:
            return self.path(file).read_text("utf-8-sig", errors="replace")
        except EncoderError:
            return ""


def find_model(name: str) -> tuple[EncoderFiles, str]:
    """The files that are now in a folder, or on the hub under a name, and which of them is the model."""
    if (folder := Path(name).expanduser()).is_dir():
        if not (file := next((one for one in _MODELS if (folder / one).is_file()), None)):
            raise EncoderError(f"{folder}: holds no model. It needs {TOKENIZER} and one of: {', '.join(_MODELS)}.")
        return EncoderFiles(str(folder.resolve())), file
    failures = []
    for file in _MODELS:
        try:
            return EncoderFiles(name, _from_hub(name, file, None).parents[file.count("/")].name), file
        except EncoderError as error:
            failures.append(error)
    raise failures[0]


def stated_settings(files: EncoderFiles) -> dict[str, Any]:
    """The fields of a pin that Sentence Transformers' files and the model card give.

    An export on the hub that lacks those files has them read from the model that its card names as its base.
    """
    card = files.text("README.md")
    if files.revision and not files.text("modules.json") and (base := re.search(r"(?m)^base_model:[\s-]*(\S+)", card)):
        files = EncoderFiles(base[1], "main")
        card = files.text("README.md")
    try:
        pooling, config, limits, modules = (
            json.loads(files.text(f"{name}.json") or "{}")
            for name in ("1_Pooling/config", "config_sentence_transformers", "sentence_bert_config", "modules")
        )
        modes = [key.removeprefix("pooling_mode_") for key, is_on in pooling.items() if "mode_" in key and is_on]
        mode = pooling.get("pooling_mode") or "+".join(_POOLINGS.get(one, one) for one in modes) or None
        prompts = {name: text for name, text in (config.get("prompts") or {}).items() if text}
        # Some models give their prefixes only in the card's examples.
        prompts = prompts or {name: text for text, name in _PREFIX.findall(card)}
        usual = prompts.get(config.get("default_prompt_name"), "")
        layers = {one["type"].rpartition(".")[2] for one in modules} - {"Transformer", "Pooling", "Normalize"}
        is_plain = not layers and (pooling.get("include_prompt", True) or not prompts)
        return {
            "pooling": mode if is_plain and mode in (None, "mean", "cls", "max", "lasttoken") else "model",
            "query_prefix": prompts.get("query", usual),
            "passage_prefix": prompts.get("document") or prompts.get("passage", usual),
            "most_tokens": min(limits.get("max_seq_length") or 256, 256),
        }
    except (ValueError, TypeError, KeyError, AttributeError) as error:
        raise EncoderError(f"{files.name}: a JSON file of the model is damaged ({error!r}). Copy it again.") from None


def _from_hub(name: str, file: str, revision: str | None) -> Path:
    """A pinned revision that is in the hub's cache needs no network."""
    advice = "Check the name and the network, or use a folder with the model."
    with hub_client(EncoderError, f"The encoder '{name}' is no folder, and its {file}", advice) as hub:
        return Path(hub.hf_hub_download(name, file, revision=revision))
