"""A sentence encoder on ONNX Runtime: finding its files, checking them against a pack's pin, and running it."""

import hashlib
import os
from functools import lru_cache
from importlib.util import find_spec
from pathlib import Path

import numpy as np

from core_runtime.assistant.matching.vectors import Vector, quantised
from core_runtime.errors import EncoderError
from core_runtime.packs.models.knowledge import EncoderPin

FOLDER_VARIABLE = "CORE_ENCODER"
_MODELS = ("onnx/model_quantized.onnx", "model_quantized.onnx", "onnx/model.onnx", "model.onnx")
_TOKENIZER, _MOST_TOKENS = "tokenizer.json", 256


class Encoder:
    """Texts are run one at a time on one thread, because a quantised model's result depends on the rest of a batch."""

    def __init__(self, model: Path, tokenizer: Path) -> None:
        import onnxruntime
        import tokenizers

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        try:
            self._session = onnxruntime.InferenceSession(str(model), options, ["CPUExecutionProvider"])
            editable = tokenizers.Tokenizer.from_file(str(tokenizer))
            editable.padding, editable.truncation = None, tokenizers.Truncation(max_length=_MOST_TOKENS)
            self._tokenizer = editable.compile()
            self._inputs = [one.name for one in self._session.get_inputs()]
            self.encode("A trial.")
        except Exception as error:  # ONNX Runtime's errors have no other base
            raise EncoderError(
                f"{model}: cannot be run as a sentence encoder with {tokenizer.name} ({error}). "
                "Use an ONNX export of one, such as Xenova/all-MiniLM-L6-v2."
            ) from error

    def encode(self, text: str) -> Vector:
        """The mean of the tokens' vectors, unless the model gives one for the whole text."""
        ids = np.array([self._tokenizer.encode(text.encode(errors="replace").decode()).ids or [0]], np.int64)
        given = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        outputs = self._session.run(None, {name: given[name] for name in self._inputs})
        whole = next((one for one in outputs if one.ndim == 2), None)
        return quantised(outputs[0][0].mean(axis=0) if whole is None else whole[0])


def pin_encoder(name: str) -> EncoderPin:
    """Pin the model that is now in a folder, or on the Hugging Face hub under a name."""
    _require_extra()
    if (folder := Path(name).expanduser()).is_dir():
        if not (file := next((one for one in _MODELS if (folder / one).is_file()), None)):
            raise EncoderError(f"{folder}: holds no model. It needs {_TOKENIZER} and one of: {', '.join(_MODELS)}.")
        return EncoderPin(name=str(folder.resolve()), file=file, sha256=_digest(*_in_folder(folder, file)))
    failures = []
    for file in _MODELS:
        try:
            model = _from_hub(name, file, None)
        except EncoderError as error:
            failures.append(error)
            continue
        revision = model.parents[file.count("/")].name
        digest = _digest(model, _from_hub(name, _TOKENIZER, revision))
        return EncoderPin(name=name, file=file, revision=revision, sha256=digest)
    raise failures[0]


def open_encoder(pin: EncoderPin) -> Encoder:
    """The pinned model, from the folder that `CORE_ENCODER` names, or else from where it was pinned."""
    _require_extra()
    return _opened(pin, os.environ.get(FOLDER_VARIABLE, ""))


def check_encoder(pin: EncoderPin) -> None:
    """Raise unless the pinned model is at hand now, even if it has been opened before."""
    _require_extra()
    _checked_files(pin, os.environ.get(FOLDER_VARIABLE, ""))


@lru_cache(maxsize=4)
def _opened(pin: EncoderPin, folder: str) -> Encoder:
    return Encoder(*_checked_files(pin, folder))


def _checked_files(pin: EncoderPin, folder: str) -> tuple[Path, Path]:
    if folder or not pin.revision:
        files = _in_folder(Path(folder or pin.name), pin.file)
    else:
        files = _from_hub(pin.name, pin.file, pin.revision), _from_hub(pin.name, _TOKENIZER, pin.revision)
    if (found := _digest(*files)) != pin.sha256:
        raise EncoderError(
            f"{files[0]}: the encoder's digest is {found[:12]}, but the pack pins {pin.sha256[:12]}. Restore that "
            "model and its tokenizer, or import again with --encoder to pin this one."
        )
    return files


def _in_folder(folder: Path, file: str) -> tuple[Path, Path]:
    for path in (files := (folder / file, folder / _TOKENIZER)):
        if not path.is_file():
            raise EncoderError(
                f"{path}: the encoder's file is missing. Restore it, or set {FOLDER_VARIABLE} to the model's folder."
            )
    return files


def _from_hub(name: str, file: str, revision: str | None) -> Path:
    """A pinned revision that is in the hub's cache needs no network."""
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    from huggingface_hub import hf_hub_download

    try:
        return Path(hf_hub_download(name, file, revision=revision))
    except (OSError, ValueError) as error:
        raise EncoderError(
            f"The encoder '{name}' is no folder, and its {file} cannot be fetched from the Hugging Face hub "
            f"({str(error).strip().splitlines()[0]}). Check the name and the network, or use a folder with the model."
        ) from error


def _digest(model: Path, tokenizer: Path) -> str:
    digests = (hashlib.sha256(path.read_bytes()).digest() for path in (model, tokenizer))
    return hashlib.sha256(b"".join(digests)).hexdigest()


def _require_extra() -> None:
    if missing := [name for name in ("onnxruntime", "tokenizers", "huggingface_hub") if not find_spec(name)]:
        raise EncoderError(f"An encoder needs {missing[0]}. Install it: pip install 'core-platform[encoder]'.")
