"""A file of answers that were recorded elsewhere."""

import json
import re
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from io import BytesIO
from pathlib import Path

from core_runtime.models.endpoint.retries import CallError
from core_runtime.packs.canonical import stored_digest
from core_runtime.targets.outside.calls import Call, Caller
from core_runtime.targets.outside.settings import OutsideTarget, TargetSettings
from core_runtime.targets.outside.sheet_row import SheetRow
from core_runtime.targets.target import Answer, Query
from core_runtime.workspace.csv_files import csv_line
from core_runtime.workspace.text_files import read_bytes
from core_runtime.workspace.validation import Text

_COLUMNS = ("prompt", "answer", "voice", "system", "setup")


class RecordedSettings(TargetSettings):
    file: Text

    def answer_digests(self, root: Path) -> list[object]:
        return [stored_digest(read_bytes(root / self.file))] if (root / self.file).exists() else []

    @asynccontextmanager
    async def connect(self, target: OutsideTarget) -> AsyncIterator[Caller]:
        """Several rows for one prompt are its repeats."""
        answers: dict[tuple[str, ...], list[SheetRow]] = {}
        for row in target.rows:
            answers.setdefault(_key(row.voice, *row.setup, row.prompt), []).append(row)
        earlier_turns = {key[:end] for key in answers for end in range(2, len(key))}

        async def caller(call: Call) -> Answer:
            key = _key(call.voice, *call.history[::2], call.prompt)
            if (rows := answers.get(key, []))[call.repeat :]:
                row = rows[call.repeat]
                return Answer(row.answer, contexts=row.contexts, metadata=row.metadata_json)
            if key in earlier_turns:
                return Answer("(not recorded)")
            raise CallError(
                f"{self.file} has {f'only {len(rows)} of the repeats' if rows else 'no answer'} for this prompt. "
                f"`core test --target {target.name} --prompts FILE` lists what to record"
            )

        yield caller


def blank_file(queries: Sequence[Query], settings: TargetSettings, path: Path) -> bytes:
    """An empty row for each query, in the format of the path's suffix. A sheet's `setup` has one turn a line."""
    rows = [(one.prompt, "", one.voice, settings.system_prompt(one.voice), one.setup) for one in queries]
    if (suffix := path.suffix.lower()) not in (".csv", ".tsv", ".xlsx"):
        filled = ({key: one for key, one in zip(_COLUMNS, row, strict=True) if one or key == "answer"} for row in rows)
        return "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in filled).encode()
    cells = [_COLUMNS, *((*row[:-1], "\n".join(_key(*row[-1]))) for row in rows)]
    if suffix == ".xlsx":
        return _workbook(cells)
    return "".join(csv_line(row, "\t" if suffix == ".tsv" else ",") for row in cells).encode("utf-8-sig")


def _workbook(rows: Sequence[Sequence[str]]) -> bytes:
    import openpyxl

    sheet = (book := openpyxl.Workbook()).worksheets[0]
    for line, row in enumerate(rows, start=1):
        for column, text in enumerate(row, start=1):
            sheet.cell(line, column, re.sub(r"[\0-\x08\x0b-\x1f]", " ", text)).data_type = "s"  # Never a formula.
    book.save(content := BytesIO())
    return content.getvalue()


def _key(*texts: str) -> tuple[str, ...]:
    """A sheet may have put an apostrophe before text that starts like a formula."""
    return tuple(re.sub("'(?=[-=+@])", "", " ".join(text.split()).lstrip("' ")) for text in texts)
