"""The kinds of outside target. Each is a module here, with a class that holds its settings and `connect`s to it."""

import json
import re
from functools import partial
from pathlib import Path

from core_runtime.errors import InputError, nearest
from core_runtime.judging.judges import judge_as_named
from core_runtime.packs.canonical import sha256, stored_digest
from core_runtime.release_format.library_digest import running_judges
from core_runtime.targets.outside.kinds.http import HttpSettings
from core_runtime.targets.outside.kinds.log import LogSettings
from core_runtime.targets.outside.kinds.openai import OpenAISettings
from core_runtime.targets.outside.kinds.python import PythonSettings
from core_runtime.targets.outside.kinds.recorded import RecordedSettings
from core_runtime.targets.outside.settings import OutsideTarget, TargetSettings, target_tables
from core_runtime.workspace.paths import MARKER, Workspace
from core_runtime.workspace.settings import BUILTIN, table_place
from core_runtime.workspace.text_files import read_bytes
from core_runtime.workspace.validation import PACK_ID, validate_at

KINDS: dict[str, type[TargetSettings]] = {
    "openai": OpenAISettings,
    "http": HttpSettings,
    "python": PythonSettings,
    "recorded": RecordedSettings,
    "log": LogSettings,
}
# These say how a target is asked and judged, and cannot change what it answers.
_OF_THE_RUN = {"repeats", "concurrency", "timeout", "retries", "max_calls", "max_reply_bytes", "sample", "seed"}
_OF_THE_RUN |= {"max_wrong", "max_suspect", "min_correct", "judge", "run", "questions"}


def load_target(workspace: Workspace, name: str) -> OutsideTarget:
    tables, path = target_tables(workspace), workspace.root / MARKER
    if name not in tables:
        advice = nearest(name, tables) if tables else f"Add [targets.{name}] to it."
        raise InputError(f"{path}: there is no target '{name}'. {advice}")
    table, place = tables[name], partial(table_place, path, ("targets", name))
    if name == BUILTIN or not re.fullmatch(PACK_ID, name) or not isinstance(table, dict):
        raise InputError(f"{place(())}: a target is a table, named with a-z, 0-9 and _, and not '{BUILTIN}'.")
    if (kind := str(table.get("kind", ""))) not in KINDS:
        raise InputError(f"{place(('kind',))}: 'kind' cannot be '{kind}'. {nearest(kind, KINDS)}")
    settings = validate_at(KINDS[kind], table, place)
    files = [_digests(one, place(("files",))) for one in settings.named_files(workspace.root)]
    files += settings.answer_digests(workspace.root)
    sheet = [_digests(workspace.root / settings.questions, place(("questions",)))] if settings.questions else []
    judging = [*files, *sheet, running_judges(), judge_as_named(workspace)]
    whole, answering = _fingerprint(settings, set(), judging), _fingerprint(settings, _OF_THE_RUN, files)
    return OutsideTarget(name, settings, workspace.root, whole, answering)


def _fingerprint(settings: TargetSettings, left_out: set[str], parts: list[object]) -> str:
    written = settings.model_dump(exclude_defaults=True, exclude=left_out)
    return sha256(json.dumps([written, parts], sort_keys=True, default=str).encode())


def _digests(path: Path, place: str) -> object:
    if path.is_dir():
        own = (one for one in path.iterdir() if not one.name.startswith((".", "__pycache__")))
        return {one.name: _digests(one, place) for one in own}
    if not path.exists():
        raise InputError(f"{place}: {path} is not there. Write its path from the folder of {MARKER}.")
    return stored_digest(read_bytes(path))
