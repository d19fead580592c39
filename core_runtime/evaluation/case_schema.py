"""One written case as it is stored, in JSON or as a row of CSV."""

import re
import unicodedata
from collections.abc import Iterator, Mapping
from difflib import get_close_matches
from pathlib import Path
from typing import Any, Self

from pydantic import Field, JsonValue, StrictBool, field_validator, model_validator

from core_runtime.assistant.conversation.mount import MountRequest
from core_runtime.assistant.knowledge.rows import GroundingSource
from core_runtime.assistant.reading.question import Intent
from core_runtime.assistant.reading.refusal import RefusalReason
from core_runtime.assistant.reasoning.verdict import Verdict
from core_runtime.errors import InputError, nearest
from core_runtime.workspace.csv_files import UNNAMED, prompt_rows
from core_runtime.workspace.json_files import JsonDocument, parse_json
from core_runtime.workspace.validation import Model, Text


class Expect(Model):
    verdict: Verdict | None = None
    contains: tuple[Text, ...] = ()
    excludes: tuple[Text, ...] = ()
    matches: tuple[Text, ...] = ()
    cites: tuple[Text, ...] = ()
    scorers: dict[Text, JsonValue] = Field(default_factory=dict)
    grounding_source: GroundingSource | None = None
    intent: Intent | None = None
    refusal: RefusalReason | StrictBool | None = None

    @field_validator("verdict", "grounding_source", "intent", "refusal", mode="before")
    @classmethod
    def _keyword(cls, value: object) -> object:
        """A keyword as people type it: in any letter case or width, with stray spaces or a full stop."""
        if not isinstance(value, str):
            return value
        return unicodedata.normalize("NFKC", value).strip().removesuffix(".").lower()

    @field_validator("contains", "excludes")
    @classmethod
    def _plain_spaces(cls, texts: tuple[str, ...]) -> tuple[str, ...]:
        """A pasted no-break space would match no answer, so an exclusion could never fail."""
        return tuple(re.sub("[\xa0\u2007\u202f]", " ", text) for text in texts)

    @field_validator("matches")
    @classmethod
    def _compile(cls, patterns: tuple[str, ...]) -> tuple[str, ...]:
        for pattern in patterns:
            try:
                re.compile(pattern)
            except (re.error, OverflowError, RecursionError) as error:
                raise ValueError(f"/{pattern[:80]}/ is not a regular expression ({error}). Correct it.") from None
        return patterns

    @model_validator(mode="after")
    def _can_fail(self) -> Self:
        if all(value in (None, (), {}) for _, value in self):
            raise ValueError("expects nothing, so it cannot fail. Add a verdict, contains, excludes or refusal.")
        if self.refusal and self.verdict:
            raise ValueError("expects both a refusal and a verdict. Keep one, or use may_refuse.")
        return self


class CaseRow(Model):
    id: Text
    prompt: str
    setup: tuple[str, ...] = ()
    mount: MountRequest = Field(default_factory=MountRequest)
    expect: Expect
    may_refuse: StrictBool = False
    band: str = ""
    note: str = ""
    metadata: dict[str, JsonValue] = Field(default_factory=dict)


_NESTED = dict.fromkeys(MountRequest.model_fields, "mount") | dict.fromkeys(Expect.model_fields, "expect")
_LISTS = ("setup", "contains", "excludes", "matches", "cites", "knowledge_pack_ids")
_OBJECTS = ("expect", "mount", "scorers", "metadata")
_FLAGS = ("may_refuse", "refusal", "people_means_anything")
_NOTES = ("notes", "comment", "comments", "remark", "remarks")
_TRUTH = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


def csv_rows(path: Path) -> Iterator[JsonDocument]:
    """Each row as the JSON object that it stands for."""
    for line, cells in prompt_rows(path, "id,prompt,contains"):
        yield JsonDocument(_row_object(cells, path, line), path, first_line=line)


def _row_object(cells: Mapping[str, str], path: Path, line: int) -> dict[str, Any]:
    row: dict[str, Any] = {"prompt": "", "expect": {}, "mount": {}, "metadata": {}}
    for name, cell in cells.items():
        if not cell:
            continue
        if name.startswith(UNNAMED):
            raise InputError(f"{path}:{line}: {name} has no header. Quote commas, and name each column.")
        key = "note" if name in _NOTES else name.rpartition(".")[2]
        if key not in (known := [*_NESTED, *CaseRow.model_fields]):
            # Kept as metadata, a mistyped expectation would go unchecked.
            if get_close_matches(key, known, cutoff=0.7) or re.search("expect|must|should|contain", name):
                raise InputError(f"{path}:{line}: unknown column '{name}'. {nearest(key, known)}")
            row["metadata"][name] = cell
            continue
        value = _cell_value(key, cell, path, line)
        if key in ("expect", "mount", "metadata") and isinstance(value, dict):
            row[key] |= value
        else:
            (row[_NESTED[key]] if key in _NESTED else row)[key] = value
    return row


def _cell_value(key: str, cell: str, path: Path, line: int) -> Any:
    if key in _OBJECTS or (key in _LISTS and re.match(r'\[\s*["\]]', cell)):
        value = parse_json(cell, path, line).value
        if key in _OBJECTS and not isinstance(value, dict):
            raise InputError(f"{path}:{line}: the '{key}' cell must hold a JSON object. Put its keys in braces.")
        return value
    if key in _LISTS:
        # In a regular expression, | is alternation.
        return [item.strip() for item in re.split("\n" if key == "matches" else r"[|\n]", cell) if item.strip()]
    if key in _FLAGS:
        return _TRUTH.get(cell.lower(), cell.lower())
    return cell
