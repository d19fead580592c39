"""Fetches a classifier's files, and pins them by their digest."""

import hashlib
from contextlib import AbstractContextManager
from pathlib import Path
from types import ModuleType

from core_runtime.errors import JudgeError
from core_runtime.models.hub import hub_client
from core_runtime.packs.canonical import digest
from core_runtime.workspace.validation import Model

_FILES = ("*.json", "*.model", "*.txt", "*.safetensors", "pytorch_model*.bin")


class ModelPin(Model):
    """`name` is a model on the Hugging Face hub or, with no `revision`, a folder."""

    name: str
    revision: str | None = None
    sha256: str


def pin_model(name: str, root: Path) -> ModelPin:
    """Of the files that are now in a folder, which may be named from `root`, or else on the hub."""
    if (folder := root / Path(name).expanduser()).is_dir():
        return ModelPin(name=name, sha256=_digest(folder))
    folder = _fetched(name, None)
    return ModelPin(name=name, revision=folder.name, sha256=_digest(folder))


def pinned_folder(pin: ModelPin, root: Path, advice: str) -> Path:
    """A revision that has been fetched once needs no network."""
    folder = root / Path(pin.name).expanduser()
    if pin.revision:
        with _hub(pin.name) as hub:
            held = hub.try_to_load_from_cache(pin.name, "config.json", revision=pin.revision)
        if isinstance(held, str) and _digest(Path(held).parent) == pin.sha256:
            return Path(held).parent
        folder = _fetched(pin.name, pin.revision)
    if _digest(folder) != pin.sha256:
        raise JudgeError(
            f"{folder}: the judge's model is missing, or differs from its pin. Restore it. {advice}".strip()
        )
    return folder


def _digest(folder: Path) -> str:
    files = {}
    for path in (path for pattern in _FILES for path in folder.glob(pattern)):
        with path.open("rb") as content:
            files[path.name] = hashlib.file_digest(content, "sha256").hexdigest()
    return digest(files)


def _hub(name: str) -> AbstractContextManager[ModuleType]:
    advice = 'Check the name and the network, name a folder with `model` under [judge], or set kind = "rules" there.'
    return hub_client(JudgeError, f"The judge's model '{name}' is no folder, and", advice)


def _fetched(name: str, revision: str | None) -> Path:
    with _hub(name) as hub:
        found = hub.snapshot_download(name, revision=revision, allow_patterns=list(_FILES[:-1]), ignore_patterns="*/*")
        if not any((folder := Path(found)).glob("*.safetensors")):
            hub.snapshot_download(name, revision=folder.name, allow_patterns=_FILES[-1])
    return folder
