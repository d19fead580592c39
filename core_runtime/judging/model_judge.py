"""The local judge: an entailment or grounding model, pinned by its digest."""

from collections.abc import Sequence
from functools import lru_cache
from importlib.util import find_spec
from pathlib import Path

from core_runtime.judging.judge import Entailment, Opinion
from core_runtime.models.classifier import Classifier
from core_runtime.models.pins import ModelPin, pin_model, pinned_folder
from core_runtime.packs.canonical import pretty
from core_runtime.workspace.atomic import write_file
from core_runtime.workspace.json_files import read_json
from core_runtime.workspace.validation import validate

DEFAULT_MODEL = ModelPin(
    name="MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli",
    revision="6f5cf0a2b59cabb106aca4c287eed12e357e90eb",
    sha256="28252103781e3d45e72e149137f6ef16df534c02b4b6921721dd3bef84426a43",
)
PIN_FILE = "assets/judge.json"


def is_installed() -> bool:
    return all(map(find_spec, ("torch", "transformers")))


class ModelJudge:
    """Another model than the default is pinned at its first use, in a file to commit. It is loaded when it is asked."""

    grades = True

    def __init__(self, name: str, root: Path) -> None:
        self._pin, self._root, path = DEFAULT_MODEL, root, root / PIN_FILE
        if name != DEFAULT_MODEL.name:
            if not path.exists() or validate(ModelPin, read_json(path)).name != name:
                write_file(path, pretty(pin_model(name, root).model_dump()))
            self._pin = validate(ModelPin, read_json(path))
        self.name, self.digest = f"model {name}", self._pin.sha256

    def weigh(self, questions: Sequence[Entailment]) -> list[Opinion]:
        classifier = _loaded(self._pin, Path() if self._pin.revision else self._root)
        return [Opinion(*chances) for chances in classifier.classify(questions)]


@lru_cache(maxsize=1)
def _loaded(pin: ModelPin, root: Path) -> Classifier:
    advice = "" if pin == DEFAULT_MODEL else f"To pin it as it now is, delete {PIN_FILE}."
    return Classifier(pinned_folder(pin, root, advice))
