"""Opens the judge that `[judge]` in `core.toml` names, behind a cache of its opinions."""

import json
import logging
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, Literal

from core_runtime.errors import InputError, JudgeError
from core_runtime.judging.judge import Entailment, Judge, Opinion
from core_runtime.judging.model_judge import DEFAULT_MODEL, PIN_FILE, ModelJudge, is_installed
from core_runtime.packs.canonical import sha256
from core_runtime.workspace.json_files import FieldPath, read_json
from core_runtime.workspace.paths import MARKER, Workspace
from core_runtime.workspace.settings import table_place, written_table
from core_runtime.workspace.validation import Model, Text, validate_at

_log = logging.getLogger(__name__)
INSTALL = "Install the extra `judge`, as `make install` does, or name an endpoint under [judge] in core.toml."
_KEPT_EVERY = 200


class JudgeSettings(Model):
    """Those of an endpoint are its own to check."""

    kind: Literal["model", "openai", "rules"] = "model"
    model: Text = DEFAULT_MODEL.name


def open_judge(workspace: Workspace | None) -> Judge | None:
    """None stands for the rules alone. How much a judge is asked is logged, as `core_runtime.judging.judges`."""
    table = _table(workspace)

    def place(field: FieldPath) -> str:
        return table_place(workspace.root / MARKER, ("judge",), field) if workspace else MARKER

    judge: Judge
    if table.get("kind") == "openai":
        from core_runtime.judging.endpoint_judge import EndpointJudge

        judge = EndpointJudge(table, place, _log.info)
    elif (settings := validate_at(JudgeSettings, table, place)).kind == "rules" or not (table or is_installed()):
        return None
    elif is_installed():
        judge = ModelJudge(settings.model, workspace.root if workspace else Path())
    else:
        raise JudgeError(f"{place(())}: the local model needs PyTorch and Transformers. {INSTALL}")
    return _CachedJudge(judge, workspace.state / "verdicts.sqlite" if workspace else None)


def judge_as_named(workspace: Workspace) -> object:
    """What a target's fingerprint takes of its judge. It is the same on a machine that cannot run that judge."""
    table, pin = _table(workspace), workspace.root / PIN_FILE
    return [table, read_json(pin).value if "model" in table and pin.exists() else None]


def _table(workspace: Workspace | None) -> dict[str, Any]:
    table = written_table(workspace.root / MARKER, "judge") if workspace else {}
    if not isinstance(table, dict):
        raise InputError(f'{MARKER}: write the judge as a table: [judge], and under it kind = "model".')
    return table


class _CachedJudge:
    """The same claim, evidence and judge are weighed once. Errors are not kept, and the key of a text is its digest."""

    def __init__(self, judge: Judge, path: Path | None) -> None:
        self.name, self.digest, self.grades = judge.name, judge.digest, judge.grades
        self._judge, self._path = judge, path

    def weigh(self, questions: Sequence[Entailment]) -> list[Opinion]:
        keys = {one: sha256(json.dumps([self.digest, *one]).encode()) for one in questions}
        found: dict[Entailment, Opinion] = {}
        with self._opened() as kept:
            for one, key in keys.items():
                for (opinion,) in kept.execute("select opinion from opinions where key = ?", [key]):
                    found[one] = Opinion(*json.loads(opinion))
        due = sorted(keys.keys() - found.keys(), key=lambda one: (len(one.evidence) + len(one.claim), one))
        # A local model's work is kept as it goes. An endpoint is told of all its calls at once.
        step = _KEPT_EVERY if self.grades else len(due) or 1
        for start in range(0, len(due), step):
            if len(due) > step:
                _log.info(f"The judge has weighed {start:,} of {len(due):,} claims.")
            fresh = dict(zip(due[start : start + step], self._judge.weigh(due[start : start + step]), strict=True))
            found |= fresh
            rows = [(keys[one], json.dumps(opinion)) for one, opinion in fresh.items() if not opinion.error]
            with self._opened() as kept:
                kept.executemany("insert or replace into opinions values (?, ?)", rows)
        return [found[one] for one in questions]

    @contextmanager
    def _opened(self) -> Iterator[sqlite3.Connection]:
        try:
            if self._path:
                self._path.parent.mkdir(exist_ok=True)
            with closing(sqlite3.connect(self._path or ":memory:", timeout=60)) as kept, kept:
                kept.execute("create table if not exists opinions (key text primary key, opinion text)")
                yield kept
        except (sqlite3.Error, OSError) as error:
            raise JudgeError(
                f"{self._path}: cannot be used ({error}). Check its folder's permissions, or delete it."
            ) from error
