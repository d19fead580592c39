"""A sentence encoder on ONNX Runtime: pinning it, checking its files against a pack's pin, and running it."""

import os
from functools import lru_cache
from typing import Any

import numpy as np

from core_runtime.assistant.matching.vectors import Vector, VectorTable, quantised
from core_runtime.errors import EncoderError
from core_runtime.models.encoder_files import (
    DEFAULT_PIN,
    FOLDER_VARIABLE,
    TOKENIZER,
    EncoderFiles,
    find_model,
    missing_libraries,
    stated_settings,
)
from core_runtime.packs.models.knowledge import EncoderPin

# Xenova/all-MiniLM-L6-v2, quantised and not. A pin's defaults, and the ranker's thresholds, are this model's.
_REFERENCE = (DEFAULT_PIN["sha256"], "b50d52d62ab886a14bbc2e82419ae0c75f334fde990b0c4278e76b49564a7a5b")
_NO_VECTORS = ("pooler_output", "logits")
_MOST_ALIKE = 0.97
# Model-written. No question is about any of the passages.
_QUESTIONS = (
    "how do I reset my password",
    "When is the parcel going to arrive?",
    "can I get a refund for a late train",
    "Who approves overtime?",
    "my printer keeps jamming",
    "What is the interest rate on savings?",
)
_PASSAGES = (
    "Baking > Bread: Knead the dough for ten minutes, and let it rise in a warm place until it has doubled.",
    "Astronomy > Comets: A comet's tail points away from the sun, and can be millions of kilometres long.",
    "Garden > Roses: Prune in early spring, just above a bud that faces outwards.",
    "Music > Violins: The four strings are tuned in fifths, and the bow is strung with horsehair.",
    "Rules of chess",
    "Where do penguins nest?",
)
_USE_ANOTHER = "Use an ONNX export of a sentence encoder, such as Xenova/all-MiniLM-L6-v2."


class Encoder:
    """Texts are run one at a time on one thread, because a quantised model's result depends on the rest of a batch."""

    def __init__(self, pin: EncoderPin, files: EncoderFiles) -> None:
        import onnxruntime
        import tokenizers

        self._pin, model, tokenizer = pin, files.path(pin.file), files.path(TOKENIZER)
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        try:
            self._session = onnxruntime.InferenceSession(str(model), options, ["CPUExecutionProvider"])
            self._tokenizer = tokenizers.Tokenizer.from_file(str(tokenizer))
            self._tokenizer.no_padding()
            self._tokenizer.enable_truncation(pin.most_tokens)
            self._inputs = [one.name for one in self._session.get_inputs()]
            self._outputs = [one.name for one in self._session.get_outputs()]
            if pin.pooling:
                self._outputs = [name for name in self._outputs if name not in _NO_VECTORS]
            self.encode("A trial.")
        except Exception as error:  # ONNX Runtime's errors have no other base
            raise EncoderError(
                f"{model}: cannot be run as a sentence encoder with {TOKENIZER} ({error}). {_USE_ANOTHER}"
            ) from error

    def encode(self, text: str, *, is_passage: bool = False) -> Vector:
        """The tokens' vectors are pooled, unless the model gives one for the whole text."""
        text = self._pin.prefixed(text, is_passage=is_passage).encode(errors="replace").decode()
        outputs = self._run(self._tokenizer.encode(text).ids or [0])
        if (whole := next((one for one in outputs if one.ndim == 1), None)) is not None:
            return quantised(whole)
        if self._pin.pooling == "model":
            raise ValueError("its files name a pooling or a layer that this export leaves out")
        tokens = outputs[0]
        pooled = {"cls": tokens[0], "lasttoken": tokens[-1], "max": tokens.max(axis=0)}
        return quantised(pooled.get(self._pin.pooling or "mean", tokens.mean(axis=0)))

    def needs_pooling_stated(self) -> bool:
        """A model that pools by itself does not, nor does one with a fixed vector for each word."""
        first, second = self._run([0, 1]), self._run([1, 0])
        return all(one.ndim == 2 for one in first) and not np.array_equal(first[0], second[0][::-1])

    def _run(self, tokens: list[int]) -> list[Any]:
        if not self._outputs:
            raise ValueError("it gives a classifier's scores, and no vectors")
        ids = np.array([tokens], np.int64)
        given = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        return [one[0] for one in self._session.run(self._outputs, {name: given[name] for name in self._inputs})]


def pin_encoder(name: str) -> EncoderPin:
    """Pin the model that is now in a folder, or on the Hugging Face hub under a name, with how it must be run."""
    _require_extra()
    files, file = find_model(name)
    weights = tuple(files.weights(file))
    digest = files.digest(file, weights)
    pin = EncoderPin(name=files.name, file=file, revision=files.revision, sha256=digest, weights=weights)
    if digest in _REFERENCE:
        return pin
    stated = stated_settings(files)
    pin = pin.model_copy(update=stated | {"pooling": stated["pooling"] or "mean"})
    encoder = Encoder(pin, files)
    if not stated["pooling"] and encoder.needs_pooling_stated():
        raise EncoderError(
            f"{name}: nothing says how this model's vectors are pooled. Use a folder that also has the original "
            "model's 1_Pooling/config.json, its other JSON files and its README.md."
        )
    passages = VectorTable([encoder.encode(text, is_passage=True) for text in _PASSAGES], 0)
    unrelated = float(np.mean([passages.cosines(encoder.encode(text)) for text in _QUESTIONS]))
    if not unrelated < _MOST_ALIKE:
        raise EncoderError(f"{name}: gives unrelated texts nearly the same vector. {_USE_ANOTHER}")
    return pin.model_copy(update={"unrelated": round(max(unrelated, 0), 2)})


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
    return Encoder(pin, _checked_files(pin, folder))


def _checked_files(pin: EncoderPin, folder: str) -> EncoderFiles:
    files = EncoderFiles(folder) if folder else EncoderFiles(pin.name, pin.revision)
    if (found := files.digest(pin.file, pin.weights)) != pin.sha256:
        raise EncoderError(
            f"{files.path(pin.file)}: the encoder's digest is {found[:12]}, but the pack pins {pin.sha256[:12]}. "
            "Restore that model, its weights and its tokenizer, or import again with --encoder to pin this one."
        )
    return files


def _require_extra() -> None:
    if missing := missing_libraries():
        raise EncoderError(f"An encoder needs {missing[0]}. Install it: pip install 'core-platform[encoder]'.")
