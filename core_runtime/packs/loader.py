"""The one loader: a pack's files, in any family, to a validated `Pack`."""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

from core_runtime.errors import InputError, nearest
from core_runtime.packs.canonical import digest, encode, sha256
from core_runtime.packs.conflict import Conflict
from core_runtime.packs.families import FAMILIES, Family, Rule
from core_runtime.workspace.file_manager_files import is_file_manager_file
from core_runtime.workspace.json_files import FieldPath, JsonDocument, parse_json_lines, read_json
from core_runtime.workspace.parsed_files import ParsedFiles
from core_runtime.workspace.text_files import read_bytes
from core_runtime.workspace.validation import PACK_ID, Model, validate, validate_at

MANIFEST = "manifest.json"
REPORT_SUFFIX = ".mastery_report.json"
SEAL_KEY = "mastery_report_sha256"
ID_ALIASES = ("register_id", "lens_id")
_BATCH_BYTES = 1 << 15
_NOTES = (".md", ".txt", ".bak", ".orig", ".swp", ".tmp", "~")
_row_files = ParsedFiles[tuple[bytes, list[int]]]()


@dataclass(frozen=True)
class Pack:
    """A loaded and validated pack.

    `header` is its JSON files merged into one object, and `model` is that object validated. `content` maps each row
    file's name to its canonical bytes. `place` gives the `file:line` of a header field. `named_report` is the digest of
    the mastery report that a sealed pack refers to, which may grant `licensed_relations` and a `match_threshold`.
    `match_summary` says in words why it has that threshold, or none. `conflicts` are those that its report lists.
    """

    family: Family
    model: Any
    header: Mapping[str, Any]
    content: Mapping[str, bytes]
    path: Path
    place: Callable[[FieldPath], str]
    lines: Mapping[str, list[int]] = field(default_factory=dict)
    named_report: str | None = None
    licensed_relations: frozenset[str] = frozenset()
    match_threshold: int | None = None
    match_summary: str = ""
    conflicts: tuple[Conflict, ...] | None = None

    @property
    def id(self) -> str:
        return str(self.model.pack_id)

    @property
    def is_null(self) -> bool:
        return self.id == self.family.null_pack

    @property
    def grants(self) -> tuple[list[str], int | None]:
        """What its licences allow."""
        return sorted(self.licensed_relations), self.match_threshold

    @cached_property
    def digest(self) -> str:
        files = {name: sha256(content) for name, content in self.content.items()}
        return _digest_of_json(json.dumps({"family": self.family.name, "pack": dict(self.header), "files": files}))

    def rows(self, name: str) -> list[dict[str, Any]]:
        return list(self.each_row(name))

    def each_row(self, name: str) -> Iterator[dict[str, Any]]:
        """Rows are parsed a batch at a time, so that a large pack reuses the same memory for them."""
        content, start = self.content.get(name, b""), 0
        while start < len(content):
            end = content.find(b"\n", start + _BATCH_BYTES) + 1 or len(content)
            yield from json.loads(b"[" + content[start : end - 1].replace(b"\n", b",") + b"]")
            start = end

    def row_place(self, name: str, position: int) -> str:
        """`file:line` of a row, relative to the workspace."""
        line = self.lines[name][position] if name in self.lines else position + 1
        return f"packs/{self.family.name}/{self.id}/{name}:{line}"

    def broken(self, rule: Rule) -> list[str]:
        """A message, prefixed with `file:line`, for each way in which the pack violates the rule."""
        return [f"{self.place((message.split()[0],))}: {message}" for message in rule(self.model)]


@lru_cache(maxsize=256)
def _digest_of_json(text: str) -> str:
    """A run loads each pack as a source, as a seal and from the candidate, and canonical encoding is slow."""
    return digest(json.loads(text))


@contextmanager
def errors_of(family: Family, *, tampered: bool = False) -> Iterator[None]:
    """Re-raise an `InputError` from the block as the family's `PackError`."""
    try:
        yield
    except InputError as error:
        raise family.error(str(error), tampered=tampered) from error


def visible(folder: Path) -> list[Path]:
    """What a folder holds, apart from notes and the files that editors and file managers leave behind."""
    paths = sorted(folder.iterdir()) if folder.is_dir() else []
    return [path for path in paths if is_visible(path.name) and not is_file_manager_file(path)]


def is_visible(name: str) -> bool:
    return not name.startswith((".", "#", "~$", "LICEN", "Thumbs.db")) and not name.endswith(_NOTES)


def check_families(root: Path) -> None:
    """Raise if `root` holds anything but family folders and `cases`, so that a misspelt folder is not ignored."""
    for path in visible(root):
        if path.name not in (*FAMILIES, "cases"):
            raise InputError(f"{path}: not the folder of a pack family. {nearest(path.name, (*FAMILIES, 'cases'))}")


def find_packs(root: Path, family: Family) -> dict[str, Path]:
    """The file or folder of each pack of a family under `root`, by id. Anything else there is an error."""
    found, strays = scan_packs(root, family)
    if strays:
        raise family.error("\n".join(strays.values()))
    return found


def scan_packs(root: Path, family: Family) -> tuple[dict[str, Path], dict[str, str]]:
    """The same, and for each file or folder that cannot be a pack, its name and what is wrong with it."""
    found: dict[str, Path] = {}
    strays: dict[str, str] = {}
    for path in visible(root / family.name):
        if path.name.endswith(REPORT_SUFFIX):
            continue
        pack_id = path.name if path.is_dir() else path.name.removesuffix(".json")
        if not re.fullmatch(PACK_ID, pack_id) or not (path.is_dir() or path.suffix == ".json"):
            strays[path.name] = (
                f"{path}: not a pack. Name it <id>.json or <id>/, with an id of up to 64 lower-case letters, digits "
                "and underscores, or move it out of this folder."
            )
        elif pack_id in found:
            strays[path.name] = f"{path}: the pack '{pack_id}' is also at {found[pack_id]}. Remove one of them."
        else:
            found[pack_id] = path
    return found, strays


def load_pack(path: Path, family: Family, *, as_stored: bool = False) -> Pack:
    """Read and validate a pack.

    With `as_stored`, row files are kept as bytes and not validated. The caller must then check the pack's digest.
    """
    with errors_of(family, tampered=as_stored):
        documents, row_paths = _files(path, family)
        header, owners = _merged(documents)
        named_report = header.pop(SEAL_KEY, None)

        def place(field: FieldPath) -> str:
            return (owners.get(field[0], documents[0]) if field else documents[0]).place(field)

        model = validate_at(family.model, header, place)
        if model.pack_id != (expected := path.name if path.is_dir() else path.stem):
            raise InputError(
                f"{place(('pack_id',))}: pack_id is '{model.pack_id}' but the pack is stored as '{expected}'. "
                "Make them the same."
            )
        content, lines = {}, {}
        for rows in row_paths:
            if as_stored:
                content[rows.name] = read_bytes(rows).replace(b"\r\n", b"\n")
            else:
                content[rows.name], lines[rows.name] = _canonical_rows(rows, family.row_files[rows.name])
        content = {name: rows for name, rows in content.items() if rows}
        return Pack(family, model, header, content, path, place, lines, named_report)


def _files(path: Path, family: Family) -> tuple[list[JsonDocument], list[Path]]:
    if not path.is_dir():
        if family.is_folder:
            raise InputError(f"{path}: a {family.name} pack is a folder. Move this to {path.stem}/{MANIFEST}.")
        return [read_json(path)], []
    if not (path / MANIFEST).is_file():
        raise InputError(f"{path}: has no {MANIFEST}. Add one with pack_id and version.")
    documents, row_paths = [read_json(path / MANIFEST)], []
    for file in visible(path):
        if file.name in family.row_files:
            row_paths.append(file)
        elif file.name == MANIFEST or file.name.endswith(REPORT_SUFFIX):
            continue
        elif file.suffix == ".json" and not family.row_files:
            documents.append(read_json(file))
        else:
            expected = family.row_files or [f"{family.name}.json"]
            raise InputError(f"{file}: not a file of a {family.name} pack. {nearest(file.name, expected)}")
    return documents, row_paths


def _merged(documents: list[JsonDocument]) -> tuple[dict[str, Any], dict[str | int, JsonDocument]]:
    header: dict[str, Any] = {}
    owners: dict[str | int, JsonDocument] = {}
    for document in documents:
        if not isinstance(document.value, dict):
            raise InputError(f"{document.place()}: a pack is a JSON object. Put its keys in braces.")
        for written, value in document.value.items():
            key = "pack_id" if written in ID_ALIASES else written
            if key == "$schema":
                continue
            if key in header and header[key] != value:
                raise InputError(
                    f"{document.place((written,))}: '{written}' is {value!r} here but {header[key]!r} at "
                    f"{owners[key].place((key,))}. Keep one of them."
                )
            header[key], owners[key] = value, document
    return header, owners


def _canonical_rows(path: Path, model: type[Model]) -> tuple[bytes, list[int]]:
    def parse(text: str) -> tuple[bytes, list[int]]:
        rows, lines = [], []
        for document in parse_json_lines(text, path):
            validate(model, document)
            rows.append(encode(document.value) + b"\n")
            lines.append(document.first_line)
        return b"".join(rows), lines

    return _row_files.read(path, parse, (path, model))


def build_pack(family: Family, header: Mapping[str, Any], **rows: Iterable[Mapping[str, Any]]) -> Pack:
    """A pack made in memory. Rows are passed by the stem of their file: `entries=[...]`."""
    header, path = {"version": 1, **header}, Path(header["pack_id"])
    with errors_of(family):
        model = validate_at(family.model, header, lambda _: str(path))
    content = {f"{name}.jsonl": b"".join(encode(dict(row)) + b"\n" for row in rows[name]) for name in rows}
    return Pack(family, model, header, content, path, lambda _: str(path))
