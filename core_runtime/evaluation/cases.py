"""Reads written cases. One malformed case stops the load: a lane never runs on a part of its cases."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

from pydantic import Field, StrictBool, field_validator, model_validator

from core_runtime.conversation.mounting import RuntimeConfig
from core_runtime.errors import InputError, PackError, nearest
from core_runtime.evaluation.scoring import Case, Expectation
from core_runtime.knowledge.rows import GroundingSource
from core_runtime.packs.families import AXES, KNOWLEDGE
from core_runtime.packs.jsonfile import Document, parse_json, read_json_lines
from core_runtime.packs.loader import visible
from core_runtime.packs.packset import PackSet
from core_runtime.packs.schema import PACK_ID, Model, Text, validate
from core_runtime.packs.settings import MountChoice
from core_runtime.packs.text import decode, read_bytes
from core_runtime.reading.question import Intent
from core_runtime.reading.refusal import RefusalReason
from core_runtime.reasoning.verdict import Verdict


class _Mount(MountChoice):
    people_means_anything: StrictBool = False


class _Expect(Model):
    verdict: Verdict | None = None
    contains: tuple[Text, ...] = ()
    excludes: tuple[Text, ...] = ()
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

    @model_validator(mode="after")
    def _can_fail(self) -> Self:
        if all(value in (None, ()) for _, value in self):
            raise ValueError("expects nothing, so it cannot fail. Add a verdict, contains, excludes or refusal.")
        if self.refusal and self.verdict:
            raise ValueError("expects both a refusal and a verdict. Keep one, or use may_refuse.")
        return self


class _CaseRow(Model):
    id: Text
    prompt: str
    setup: tuple[str, ...] = ()
    mount: _Mount = Field(default_factory=_Mount)
    expect: _Expect
    may_refuse: StrictBool = False
    band: str = ""
    note: str = ""


_NESTED = dict.fromkeys(_Mount.model_fields, "mount") | dict.fromkeys(_Expect.model_fields, "expect")
_LISTS = ("setup", "contains", "excludes", "knowledge_pack_ids")
_FLAGS = ("may_refuse", "refusal", "people_means_anything")
_NOTES = ("notes", "comment", "comments", "remark", "remarks")
_TRUTH = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


def case_files(folder: Path) -> dict[str, Path]:
    """Every case file, by its path within the cases folder."""
    files = {}
    for lane in visible(folder):
        if not lane.is_dir() or not re.fullmatch(PACK_ID, lane.name):
            raise InputError(f"{lane}: cases go in packs/cases/<lane>/, named with a-z, 0-9 and underscores. Move it.")
        for path in visible(lane):
            if not path.is_file() or path.suffix.lower() not in (".jsonl", ".csv"):
                raise InputError(
                    f"{path}: not a case file, so it would go unread. Save it as .jsonl or .csv in {lane}."
                )
            files[f"{lane.name}/{path.name}"] = path
    return files


def load_cases(folder: Path) -> dict[str, list[Case]]:
    """The written cases of each lane."""
    lanes: dict[str, list[Case]] = {}
    for name, path in case_files(folder).items():
        lanes.setdefault(name.partition("/")[0], []).extend(read_cases(path, shown_as=f"packs/cases/{name}"))
    for cases in lanes.values():
        _check_ids(cases)
    return lanes


def read_cases(path: Path, shown_as: str | None = None) -> list[Case]:
    documents = _csv_rows(path) if path.suffix.lower() == ".csv" else read_json_lines(path)
    cases = [_case(validate(_CaseRow, row), f"{shown_as or path}:{row.first_line}") for row in documents]
    if not cases:
        raise InputError(f"{path}:1: holds no case. Add one, or remove the file.")
    _check_ids(cases)
    return cases


def check_mounts(cases: Mapping[str, Sequence[Case]], packs: PackSet) -> None:
    """Raise if a case mounts a pack that is not there."""
    for case in (case for lane in cases.values() for case in lane):
        wanted = [(family, getattr(case.config, key)) for key, family in AXES.items()]
        for family, pack_id in (*wanted, *((KNOWLEDGE, one) for one in case.config.knowledge_pack_ids or ())):
            if pack_id and not packs.has(family, pack_id):
                advice = nearest(pack_id, [pack.id for pack in packs.of(family)])
                error: type[PackError] = family.error
                raise error(f"{case.place}: mounts the {family.name} pack '{pack_id}', which is not there. {advice}")


def _case(row: _CaseRow, place: str) -> Case:
    expect = replace(Expectation(**dict(row.expect)), refusal=row.expect.refusal or False)
    return Case(
        row.id,
        row.prompt,
        expect,
        row.setup,
        RuntimeConfig(**dict(row.mount)),
        row.may_refuse,
        band=row.band,
        place=place,
    )


def _check_ids(cases: Sequence[Case]) -> None:
    seen: dict[str, Case] = {}
    for case in cases:
        if (first := seen.setdefault(case.id, case)) is not case:
            raise InputError(f"{case.place}: the id '{case.id}' is already used at {first.place}. Rename one of them.")


def _csv_rows(path: Path) -> Iterator[Document]:
    """Each row as the JSON object that it stands for. Rows above the header are titles."""
    lines = decode(read_bytes(path), path, legacy=True)[0].split("\n")
    header = re.compile(r"(?:^|([,;\t|]))[\s\"]*prompt[ \"]*(?:([,;\t|])|$)", re.IGNORECASE)
    at, found = next(((at, found) for at, line in enumerate(lines[:20]) if (found := header.search(line))), (0, None))
    if not found:
        raise InputError(f"{path}:1: no header row has a 'prompt' column. Start with: id,prompt,contains")
    reader = csv.reader(
        io.StringIO("\n".join(lines[at:])), delimiter=found[1] or found[2] or ",", strict=True, skipinitialspace=True
    )
    line = at + 1
    try:
        names = [re.sub(r"[\s-]+", "_", name.strip().lower()) for name in next(reader)]
        line = at + reader.line_num + 1
        for cells in reader:
            if any(map(str.strip, cells)):
                yield Document(_row_object(names, cells, path, line), path, first_line=line)
            line = at + reader.line_num + 1
    except csv.Error as error:
        raise InputError(
            f"{path}:{line}: not valid CSV ({error}). Close the quotation, and double any quote in it."
        ) from None


def _row_object(names: Sequence[str], cells: Sequence[str], path: Path, line: int) -> dict[str, Any]:
    row: dict[str, Any] = {"prompt": "", "expect": {}, "mount": {}}
    for at, cell in enumerate(map(str.strip, cells)):
        if not cell:
            continue
        if at >= len(names) or not names[at] or names.count(names[at]) > 1:
            raise InputError(
                f"{path}:{line}: cell {at + 1} has no column of its own. Quote commas, and name each column once."
            )
        key = "note" if names[at] in _NOTES else names[at].rpartition(".")[2]
        if key not in _NESTED and key not in _CaseRow.model_fields:
            raise InputError(
                f"{path}:{line}: unknown column '{names[at]}'. {nearest(key, [*_NESTED, *_CaseRow.model_fields])}"
            )
        value = _cell_value(key, cell, path, line)
        if key in ("expect", "mount") and isinstance(value, dict):
            row[key] |= value
        else:
            (row[_NESTED[key]] if key in _NESTED else row)[key] = value
    return row


def _cell_value(key: str, cell: str, path: Path, line: int) -> Any:
    if key in ("expect", "mount") or (key in _LISTS and re.match(r'\[\s*["\]]', cell)):
        value = parse_json(cell, path, line).value
        if key in ("expect", "mount") and not isinstance(value, dict):
            raise InputError(f"{path}:{line}: the '{key}' cell must hold a JSON object. Put its keys in braces.")
        return value
    if key in _LISTS:
        return [item.strip() for item in re.split(r"[|\n]", cell) if item.strip()]
    if key in _FLAGS:
        return _TRUTH.get(cell.lower(), cell.lower())
    return cell
