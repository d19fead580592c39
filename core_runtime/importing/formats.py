"""The table of formats. Adding one is one entry."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from core_runtime.errors import InputError
from core_runtime.importing.delimited import read_delimited
from core_runtime.importing.records import Options, Reading


@dataclass(frozen=True, slots=True)
class Format:
    name: str
    suffixes: tuple[str, ...]
    read: Callable[[Path, Options], Reading]


FORMATS = (
    Format("CSV", (".csv", ".txt"), read_delimited),
    Format("TSV", (".tsv", ".tab"), read_delimited),
)


def format_of(path: Path) -> Format:
    if not path.exists():
        raise InputError(f"{path}: there is no such file. Check the path.")
    for known in FORMATS:
        if path.suffix.lower() in known.suffixes:
            return known
    choices = ", ".join(f"{known.name} ({known.suffixes[0]})" for known in FORMATS)
    raise InputError(f"{path}: not in a format that can be imported. Save it as one of: {choices}.")
