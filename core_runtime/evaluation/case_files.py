"""Reads written cases. One malformed case stops the load: a lane never runs on a part of its cases."""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from core_runtime.assistant.conversation.mount import RuntimeConfig
from core_runtime.errors import InputError, nearest
from core_runtime.evaluation.case import Case, Expectation
from core_runtime.evaluation.case_schema import CaseRow, csv_rows
from core_runtime.packs.canonical import sha256
from core_runtime.packs.families import AXES, KNOWLEDGE, Family
from core_runtime.packs.loader import visible
from core_runtime.packs.pack_set import PackSet
from core_runtime.workspace.json_files import JsonDocument, parse_json_lines
from core_runtime.workspace.parsed_files import ParsedFiles
from core_runtime.workspace.validation import PACK_ID, validate

_json_files = ParsedFiles[list[Case]]()
_STARTER_CASES = frozenset(Path(__file__).with_name("starter_cases.txt").read_text(encoding="ascii").split())
"""The `case_digest` of every case that any release's `core init` has copied. Add to it, and never remove one."""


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
    def cases_of(documents: Iterable[JsonDocument]) -> list[Case]:
        return [_case(row, f"{shown_as or path}:{row.first_line}") for row in documents]

    if path.suffix.lower() == ".csv":
        cases = cases_of(csv_rows(path))
    else:
        cases = list(_json_files.read(path, lambda text: cases_of(parse_json_lines(text, path)), shown_as or path))
    if not cases:
        raise InputError(f"{path}:1: holds no case. Add one, or remove the file.")
    _check_ids(cases)
    return cases


def check_mounts(cases: Mapping[str, Sequence[Case]], packs: PackSet) -> None:
    """Raise if a case mounts a pack that is not there."""
    for case in (case for lane in cases.values() for case in lane):
        for family, pack_id in lacking(packs, case.config):
            advice = nearest(pack_id, packs.ids(family))
            raise family.error(f"{case.place}: mounts the {family.name} pack '{pack_id}', which is not there. {advice}")


def lacking(packs: PackSet, config: RuntimeConfig) -> list[tuple[Family, str]]:
    """The packs that a mount names and that are not there."""
    wanted = [(family, getattr(config, key)) for key, family in AXES.items()]
    wanted += [(KNOWLEDGE, pack_id) for pack_id in config.knowledge_pack_ids or ()]
    return [(family, pack_id) for family, pack_id in wanted if pack_id and not packs.has(family, pack_id)]


def case_digest(row: object) -> str:
    """Of a case as it is written, whatever its file, its spacing and the order of its keys."""
    return sha256(json.dumps(row, sort_keys=True).encode())[:12]


def _case(document: JsonDocument, place: str) -> Case:
    row = validate(CaseRow, document)
    scorers = tuple(
        (name, json.dumps(argument, sort_keys=True)) for name, argument in sorted(row.expect.scorers.items())
    )
    expect = replace(Expectation(**dict(row.expect)), refusal=row.expect.refusal or False, scorers=scorers)
    case = Case(row.id, row.prompt, expect, row.setup, row.mount.config(), row.may_refuse, band=row.band, place=place)
    if case_digest(document.value) in _STARTER_CASES:
        return replace(case, is_starter=True)
    return replace(case, metadata=json.dumps(row.metadata, ensure_ascii=False)) if row.metadata else case


def _check_ids(cases: Sequence[Case]) -> None:
    seen: dict[str, Case] = {}
    for case in cases:
        if (first := seen.setdefault(case.id, case)) is not case:
            raise InputError(f"{case.place}: the id '{case.id}' is already used at {first.place}. Rename one of them.")
