"""Reads a file of labelled questions, as CSV or JSON Lines."""

from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any

from core_runtime.errors import InputError, nearest
from core_runtime.importing.parse.delimited import rows_under
from core_runtime.importing.parse.markup import tidy
from core_runtime.workspace.json_files import read_json_lines

_PROMPT, _ANSWER, _SAMPLED = "prompt", "answered_by", "sampled"
_FLAGS = {"": True, "true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
_MOST_FAULTS = 10


def read_labels(path: Path, pack_id: str, ids: Collection[str]) -> list[dict[str, Any]]:
    """The rows for `labels.jsonl`. Raises for a label that names no row in `ids`."""
    if not path.is_file():
        raise InputError(f"{path}: there is no such file of labels. Check the path.")
    rows, faults = [], []
    is_json = path.suffix.lower() in (".jsonl", ".ndjson", ".json")
    for line, cells in _json_rows(path) if is_json else rows_under(path, (_PROMPT, _ANSWER)):
        prompt, name, flag = (tidy(cells.get(key, "")) for key in (_PROMPT, _ANSWER, _SAMPLED))
        name = name if name in ids else name.removeprefix(f"{pack_id}:")
        if not prompt:
            faults.append(f"{path}:{line}: has no prompt. Write the question, or remove the row.")
        elif name and name not in ids:
            advice = nearest(name, ids) if len(faults) < _MOST_FAULTS else ""
            faults.append(f"{path}:{line}: '{name}' is no row's id; leave it empty if nothing answers. {advice}")
        elif flag.lower() not in _FLAGS:
            faults.append(f"{path}:{line}: sampled is '{flag}'. Write true or false.")
        else:
            picked = {} if _FLAGS[flag.lower()] else {_SAMPLED: False}
            rows.append({_PROMPT: prompt, _ANSWER: name, **picked, "source": path.name})
    if faults:
        more = [f"{len(faults) - _MOST_FAULTS:,} more labels have faults."] if faults[_MOST_FAULTS:] else []
        raise InputError("\n".join([*faults[:_MOST_FAULTS], *more]))
    if not rows:
        raise InputError(f"{path}: holds no label. Give a {_PROMPT} and its {_ANSWER} on each row.")
    return rows


def _json_rows(path: Path) -> Iterator[tuple[int, dict[str, str]]]:
    for document in read_json_lines(path):
        row = document.value
        if not isinstance(row, dict) or not {_PROMPT, _ANSWER} <= row.keys():
            raise InputError(f'{document.place()}: a label is {{"{_PROMPT}": "...", "{_ANSWER}": "an id, or empty"}}.')
        if nested := [key for key in (_PROMPT, _ANSWER) if isinstance(row[key], list | dict)]:
            raise InputError(f"{document.place()}: {nested[0]} is not text. Write one, in double quotes.")
        yield document.first_line, {key: "" if value is None else str(value) for key, value in row.items()}
