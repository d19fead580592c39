"""Cases from a team's own files: every row of a golden sheet, and a sample of a log."""

import json
import os
from bisect import insort
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from core_runtime.errors import InputError
from core_runtime.evaluation.case import EARLIER_ROWS, GOLDEN, LOG, NEW_ROWS, Case, Expectation
from core_runtime.evaluation.case_schema import Expect
from core_runtime.evaluation.outside.lanes import numbered, written_case
from core_runtime.evaluation.shards import SMOKE_CASES
from core_runtime.importing.sheets import read_sheet, stream_sheet
from core_runtime.models.endpoint.chat import answer_in
from core_runtime.models.endpoint.retries import CallError
from core_runtime.packs.canonical import sha256
from core_runtime.targets.outside.kinds.log import LogSettings
from core_runtime.targets.outside.settings import OutsideTarget
from core_runtime.targets.outside.sheet_row import SheetRow
from core_runtime.targets.target import Answer
from core_runtime.workspace.atomic import write_file
from core_runtime.workspace.csv_files import BadRow
from core_runtime.workspace.json_files import read_json
from core_runtime.workspace.paths import Workspace
from core_runtime.workspace.validation import validate_at

_LISTS = ("contains", "excludes", "matches")
_NAMED_BAD_ROWS, _TOLERATED_BAD_SHARE = 100, 0.1
_LogRow = tuple[str, SheetRow | BadRow]
"""A row, after its file and line."""


@dataclass(slots=True)
class OwnCases:
    """`unchecked` names the assertions that CORE cannot make. The other fields are of a log.

    `rows` counts all of its rows, and `bad_rows` those that cannot be judged, of which `named` has the first.
    `seen` has the ids of its earlier rows and of its new ones.
    """

    cases: list[Case] = field(default_factory=list)
    unchecked: list[str] = field(default_factory=list)
    rows: int = 0
    bad_rows: int = 0
    named: list[str] = field(default_factory=list)
    seen: tuple[list[str], list[str]] | None = None

    def remember(self, workspace: Workspace, target: OutsideTarget) -> None:
        if self.seen:
            write_file(_seen_file(workspace, target), json.dumps(self.seen).encode())


def _seen_file(workspace: Workspace, target: OutsideTarget) -> Path:
    return workspace.state / "targets" / f"{target.name}.rows.json"


def golden_cases(target: OutsideTarget) -> OwnCases:
    """In a sheet with no column of references, the answers are the references."""
    if not (name := target.settings.questions):
        return OwnCases()
    if not (rows := read_sheet(target.root / name)):
        raise InputError(f"{target.root / name}:1: holds no question. Add one under a header, as prompt,reference.")
    own, has_references = OwnCases(), any(row.reference is not None for row in rows)
    for row in rows:
        given = next((str(value) for key, value in row.metadata.items() if key.lower() == "id"), "")
        case = _case(row if has_references else row._replace(reference=row.answer), GOLDEN, f"{name}:{row.line}")
        own.cases.append(replace(case, id=given or sha256(json.dumps([row.setup, row.prompt]).encode())[:8]))
        own.unchecked += [f"{case.place}: {kind}" for kind, _ in row.checks if kind not in (*_LISTS, "refusal")]
    return replace(own, cases=list(numbered(own.cases)))


def _expectation(row: SheetRow, place: str) -> Expectation:
    lists = {name: texts for name in _LISTS if (texts := [text for kind, text in row.checks if kind == name])}
    valid = validate_at(Expect, lists, lambda _: place).model_dump(include=set(_LISTS)) if lists else {}
    return Expectation(refusal=any(kind == "refusal" for kind, _ in row.checks), **valid)


def _case(row: SheetRow, lane: str, place: str) -> Case:
    expect = _expectation(row, place)
    case = Case(place, row.prompt, expect, row.setup, place=place, lane=lane, metadata=row.metadata_json)
    if row.reference:
        return replace(case, wanted="reference", truth=row.reference)
    return replace(case, wanted="faithful") if expect == Expectation() else written_case(lane, case)


@dataclass(slots=True)
class _Sample:
    """The rows with the lowest hashes, which are a uniform sample that their order cannot change."""

    ids: list[str] = field(default_factory=list)
    kept: list[tuple[str, str, SheetRow]] = field(default_factory=list)
    bad: list[str] = field(default_factory=list)


def log_cases(workspace: Workspace, target: OutsideTarget, *, smoke: bool) -> OwnCases:
    """Up to `sample` of the rows that are new since the last run, and as many of the earlier ones."""
    settings = target.settings
    assert isinstance(settings, LogSettings)
    most = min(settings.sample, SMOKE_CASES) if smoke else settings.sample
    rows = _rows(settings.paths(target.root), target.root)
    earlier, new = _samples(rows, _seen_file(workspace, target), most, settings.seed)
    if not new.ids:
        path = target.root / settings.file
        raise InputError(f"[targets.{target.name}]: no file with a row is at {path}. Check `file`.")
    cases = [
        replace(_case(row, LOG, place), band=band, logged=Answer(row.answer, contexts=row.contexts))
        for band, sample in ((NEW_ROWS if earlier.ids else "", new), (EARLIER_ROWS, earlier))
        for _, place, row in sample.kept
    ]
    bad, total = new.bad + earlier.bad, len(new.ids) + len(earlier.ids)
    unread, among = max((new.bad, len(new.ids)), (bad, total), key=lambda one: len(one[0]) / one[1])
    if len(unread) > _TOLERATED_BAD_SHARE * among:
        why = f"{len(unread):,} of {among:,} rows cannot be read, as at {unread[0].rstrip('.')}"
        cases.append(Case("bad_rows", "", lane=LOG, wanted="faithful", logged=Answer("", error=why)))
    return OwnCases(cases, [], total, len(bad), bad[:_NAMED_BAD_ROWS], (earlier.ids, new.ids))


def _samples(rows: Iterable[_LogRow], seen: Path, most: int, seed: int) -> tuple[_Sample, _Sample]:
    """Of the earlier rows, and of the new ones.

    If none has come since the last run, those that were new then still are, so that a second run gives the same result.
    """
    before, lately = map(set, read_json(seen).value if seen.exists() else ((), ()))
    earlier, last, new, copies = _Sample(), _Sample(), _Sample(), Counter[str]()
    for place, row in rows:
        content = sha256(ascii((place, row) if isinstance(row, BadRow) else row[1:]).encode())[:16]
        copies[content] += 1
        name = f"{content}{copies[content]}"
        sample = earlier if name in before else last if name in lately else new
        sample.ids.append(name)
        if isinstance(row, BadRow):
            sample.bad.append(f"{place}: {row.why}")
        else:
            insort(sample.kept, (sha256(f"{seed}:{name}".encode()), place, row), key=lambda one: one[0])
            del sample.kept[most:]
    if not new.ids:
        return (earlier, last) if last.ids else (last, earlier)
    kept = sorted(earlier.kept + last.kept, key=lambda one: one[0])[:most]
    return _Sample(earlier.ids + last.ids, kept, earlier.bad + last.bad), new


def _rows(paths: Sequence[Path], root: Path) -> Iterator[_LogRow]:
    for path in paths:
        name = Path(os.path.relpath(path, root)).as_posix()
        for row in stream_sheet(path):
            yield f"{name}:{row.line}", row if isinstance(row, BadRow) else _to_judge(row)


def _to_judge(row: SheetRow) -> SheetRow | BadRow:
    """Every row is checked, whether or not the sample takes it."""
    try:
        _expectation(row, "")
        return row._replace(answer=answer_in(row.answer))
    except InputError:
        return BadRow(row.line, "a check of the row is blank, or its `matches` is no regular expression. Correct it.")
    except CallError:
        return BadRow(row.line, "the row has no answer. Give it an `answer`, or end `messages` with one.")
