"""A file of answers that were recorded elsewhere."""

import re
from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import asynccontextmanager
from pathlib import Path

from core_runtime.models.endpoint.retries import CallError
from core_runtime.targets.outside.calls import Call, Caller
from core_runtime.targets.outside.settings import OutsideTarget, TargetSettings
from core_runtime.targets.target import Answer, Query
from core_runtime.workspace.csv_files import csv_line, prompt_rows
from core_runtime.workspace.json_files import JsonDocument, read_json_lines
from core_runtime.workspace.validation import Model, Text, validate


class RecordedAnswer(Model):
    """`system` is only for whoever records the answer."""

    prompt: str
    answer: str
    voice: str = ""
    system: str = ""
    setup: tuple[str, ...] = ()
    contexts: tuple[str, ...] = ()


class RecordedSettings(TargetSettings):
    file: Text

    def named_files(self, root: Path) -> Iterator[Path]:
        yield from (*super().named_files(root), root / self.file)

    @asynccontextmanager
    async def connect(self, target: OutsideTarget) -> AsyncIterator[Caller]:
        """Several rows for one prompt are its repeats."""
        path = target.root / self.file
        answers: dict[tuple[str, ...], list[RecordedAnswer]] = {}
        for document in _csv_rows(path) if path.suffix.lower() == ".csv" else read_json_lines(path):
            row = validate(RecordedAnswer, document)
            answers.setdefault(_key(row.voice, *row.setup, row.prompt), []).append(row)
        earlier_turns = {key[:end] for key in answers for end in range(2, len(key))}

        async def caller(call: Call) -> Answer:
            key = _key(call.voice, *call.history[::2], call.prompt)
            if (rows := answers.get(key, []))[call.repeat :]:
                return Answer(rows[call.repeat].answer, contexts=rows[call.repeat].contexts)
            if key in earlier_turns:
                return Answer("(not recorded)")
            raise CallError(
                f"{path.name} has {f'only {len(rows)} of the repeats' if rows else 'no answer'} for this prompt. "
                f"`core test --target {target.name} --prompts FILE` lists what to record"
            )

        yield caller


def blank_file(queries: Sequence[Query], settings: TargetSettings, path: Path) -> bytes:
    """An empty row for each query, in the format of the path's suffix. A sheet's `setup` has one turn a line."""
    rows = [
        RecordedAnswer(
            answer="", prompt=one.prompt, setup=one.setup, voice=one.voice, system=settings.system_prompt(one.voice)
        )
        for one in queries
    ]
    if path.suffix.lower() != ".csv":
        return "".join(row.model_dump_json(exclude_defaults=True) + "\n" for row in rows).encode()
    cells = ((row.prompt, row.answer, row.voice, row.system, "\n".join(_key(*row.setup))) for row in rows)
    return "".join(map(csv_line, (("prompt", "answer", "voice", "system", "setup"), *cells))).encode("utf-8-sig")


def _key(*texts: str) -> tuple[str, ...]:
    """A sheet may have put an apostrophe before text that starts like a formula."""
    return tuple(re.sub("'(?=[-=+@])", "", " ".join(text.split()).lstrip("' ")) for text in texts)


def _csv_rows(path: Path) -> Iterator[JsonDocument]:
    for line, cells in prompt_rows(path, "prompt,answer"):
        lists = {name: cells[name].splitlines() for name in ("setup", "contexts") if name in cells}
        yield JsonDocument({"answer": ""} | cells | lists, path, first_line=line)
