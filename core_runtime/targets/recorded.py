"""A file of answers that were recorded elsewhere."""

import csv
import io
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager
from pathlib import Path

from core_runtime.errors import InputError
from core_runtime.targets.calls import Call, Caller, CallError, TargetReply
from core_runtime.targets.settings import OutsideTarget, RecordedSettings
from core_runtime.workspace.json_files import Document, read_json_lines
from core_runtime.workspace.text_files import decode_export, read_bytes
from core_runtime.workspace.validation import Model, validate


class RecordedAnswer(Model):
    """`system` is only for whoever records the answer."""

    prompt: str
    answer: str
    voice: str = ""
    system: str = ""
    setup: tuple[str, ...] = ()
    contexts: tuple[str, ...] = ()


@asynccontextmanager
async def open_recorded(target: OutsideTarget) -> AsyncIterator[Caller]:
    """Several rows for one prompt are its repeats."""
    assert isinstance(target.settings, RecordedSettings)
    path = target.root / target.settings.file
    answers: dict[tuple[str, ...], list[RecordedAnswer]] = {}
    for document in _csv_rows(path) if path.suffix.lower() == ".csv" else read_json_lines(path):
        row = validate(RecordedAnswer, document)
        answers.setdefault(_key(row.voice, *row.setup, row.prompt), []).append(row)
    earlier_turns = {key[:end] for key in answers for end in range(2, len(key))}

    async def caller(call: Call) -> TargetReply:
        key = _key(call.voice, *call.history[::2], call.prompt)
        if (rows := answers.get(key, []))[call.repeat :]:
            return TargetReply(rows[call.repeat].answer, rows[call.repeat].contexts)
        if key in earlier_turns:
            return TargetReply("(not recorded)")
        raise CallError(
            f"{path.name} has {f'only {len(rows)} of the repeats' if rows else 'no answer'} for this prompt. "
            f"`core test --target {target.name} --prompts FILE` lists what to record"
        )

    yield caller


def _key(*texts: str) -> tuple[str, ...]:
    return tuple(" ".join(text.split()) for text in texts)


def _csv_rows(path: Path) -> Iterator[Document]:
    text = decode_export(read_bytes(path), path)[0]
    reader = csv.DictReader(io.StringIO(text), delimiter=max(",;\t", key=text.partition("\n")[0].count), strict=True)
    try:
        for row in reader:
            if None in row:
                raise InputError(f"{path}:{reader.line_num}: has more cells than the header. Put the text in quotes.")
            if any(row.values()):
                yield Document(
                    {key.strip().lower(): cell or "" for key, cell in row.items()}, path, first_line=reader.line_num
                )
    except csv.Error as error:
        raise InputError(f"{path}:{reader.line_num}: not valid CSV ({error}). Close the quotation.") from None
