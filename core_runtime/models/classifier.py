"""Runs any sequence classifier for entailment or grounding, with PyTorch on the CPU."""

import os
import re
import threading
from collections.abc import Iterator, Sequence
from pathlib import Path

from core_runtime.errors import JudgeError

_SUPPORTS = re.compile(r"(?i)entail\w*|support\w*|consistent|faithful|factual|grounded|true|yes|label_1|1")
_CONTRADICTS = re.compile(r"(?i)contradict\w*|refut\w*")
# A larger batch no longer fits the processor's cache, and is slower.
_BATCH_TOKENS, _MOST_TOKENS = 768, 512


class Classifier:
    """It runs in bfloat16 where the processor does that natively. Eight-bit weights would ruin DeBERTa's scores."""

    def __init__(self, folder: Path) -> None:
        os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
        import torch
        import transformers

        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        dtype = torch.bfloat16 if torch.cpu._is_avx512_bf16_supported() else torch.float32
        try:
            self._tokenizer = transformers.AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
            self._model, found = transformers.AutoModelForSequenceClassification.from_pretrained(
                folder, dtype=dtype, trust_remote_code=False, output_loading_info=True
            )
        except Exception as error:  # Its loaders' errors have no other base.
            cause = str(error).strip().partition("\n")[0]
            raise JudgeError(
                f"{folder}: cannot be run as a sequence classifier ({cause}). Name another model."
            ) from error
        labels: dict[int, str] = self._model.config.id2label
        self._supports, self._contradicts = (
            [at for at, label in labels.items() if pattern.fullmatch(label)] for pattern in (_SUPPORTS, _CONTRADICTS)
        )
        is_unnamed = len(labels) > 2 and all(label.startswith("LABEL_") for label in labels.values())
        if found["missing_keys"] or len(self._supports) != 1 or is_unnamed:
            raise JudgeError(
                f"{folder}: is no trained entailment or grounding model. Its labels are {', '.join(labels.values())}. "
                'Name one whose config.json has, under id2label, a label such as "entailment" or "supported".'
            )
        self._most_tokens, self._running = min(self._tokenizer.model_max_length, _MOST_TOKENS), threading.Lock()

    def classify(self, pairs: Sequence[tuple[str, str]]) -> list[tuple[float, float]]:
        """How likely the first text of each pair is to support the second, and to contradict it."""
        import torch

        found = {}
        with self._running, torch.inference_mode():
            texts = [[pair[side].encode(errors="replace").decode() for pair in pairs] for side in (0, 1)]
            tokens = self._tokenizer(*texts, truncation=True, max_length=self._most_tokens)
            for batch in _batches([len(ids) for ids in tokens["input_ids"]]):
                own = {name: [rows[at] for at in batch] for name, rows in tokens.items()}
                chances = self._model(**self._tokenizer.pad(own, return_tensors="pt")).logits.float().softmax(-1)
                for at, row in zip(batch, chances, strict=True):
                    found[at] = float(row[self._supports].sum()), float(row[self._contradicts].sum())
        return [found[at] for at in range(len(pairs))]


def _batches(lengths: Sequence[int]) -> Iterator[list[int]]:
    """Texts of like length go together, so that little is padding."""
    batch: list[int] = []
    for at in sorted(range(len(lengths)), key=lengths.__getitem__):
        if batch and lengths[at] * (len(batch) + 1) > _BATCH_TOKENS:
            yield batch
            batch = []
        batch.append(at)
    yield batch
