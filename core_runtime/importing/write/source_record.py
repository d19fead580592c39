"""What a pack remembers of its last import. The file is hidden, so it is no part of the pack's digest."""

import json
import os
import unicodedata
from collections.abc import Mapping
from dataclasses import fields, replace
from pathlib import Path, PurePosixPath
from typing import Literal, Self

from core_runtime.errors import InputError
from core_runtime.importing.records import Options
from core_runtime.importing.write.source_digest import source_digest
from core_runtime.workspace.paths import SOURCE_RECORD, Workspace
from core_runtime.workspace.text_files import read_bytes
from core_runtime.workspace.validation import Model, validate_at

SOURCE = "source"
UNFOLLOWED_RECORD = ".imported.json"
"""The record's name if the source is outside the workspace, so that the pack does not follow it."""


class FollowedInput(Model):
    """A file or folder that an import read. `path` is relative to the workspace."""

    path: str
    sha256: str

    def within(self, workspace: Workspace) -> Path:
        """Raises if the path leads out of the workspace, as a link or an edited record can make it."""
        # Unlike `resolve`, `realpath` does not raise on a loop of links.
        if not Path(os.path.realpath(path := workspace.root / self.path)).is_relative_to(workspace.root.resolve()):
            raise InputError(f"{self.path} leads out of the workspace. Move it back, or import it by name.")
        return path


class SourceRecord(Model):
    """`inputs` has the source, and under its own name each option that is a path. `options` has the others.

    `rows` has the digests of the imported rows, by which a hand edit is known. `pages` has the files of a folder that
    gave rows, and `damaged` counts the rows that could not be read.
    """

    format_version: Literal[1] = 1
    inputs: Mapping[str, FollowedInput]
    options: Options = Options()
    rows: Mapping[str, str] = {}
    pages: tuple[str, ...] = ()
    damaged: int = 0

    @property
    def is_followed(self) -> bool:
        return not self.inputs[SOURCE].path.startswith("../") and self.inputs[SOURCE].path != ".."

    @classmethod
    def of(cls, workspace: Workspace, source: Path, options: Options) -> Self:
        """The record of an import that is about to read its inputs."""
        named = {one.name: path for one in fields(options) if isinstance(path := getattr(options, one.name), Path)}
        paths = {role: _relative(workspace, path) for role, path in {SOURCE: source, **named}.items()}
        paths[SOURCE] = paths[SOURCE] or Path(os.path.relpath(source.resolve(), workspace.root.resolve())).as_posix()
        inputs = {
            role: FollowedInput(path=path, sha256=source_digest(workspace, workspace.root / path))
            for role, path in paths.items()
            if path
        }
        # The manifest keeps the encoder and the bound, so repeating an import never pins another model.
        kept_elsewhere = ("encoder", "no_encoder", "max_wrong", *named)
        options = replace(options, **{name: getattr(Options(), name) for name in kept_elsewhere})
        return cls(inputs=inputs, options=options)

    def arguments(self, workspace: Workspace) -> tuple[Path, Options]:
        """The source and the options that repeat the import."""
        paths = {role: one.within(workspace) for role, one in self.inputs.items()}
        return paths.pop(SOURCE), replace(self.options, **paths)  # type: ignore[arg-type]

    def stored(self) -> bytes:
        given = {"format_version": self.format_version} | self.model_dump(exclude_defaults=True)
        return json.dumps(given, indent=2).encode() + b"\n"


def read_record(folder: Path, name: str = SOURCE_RECORD) -> SourceRecord:
    """The record in a pack's folder. It is not read as text is, because that would respell a file's name."""
    path = folder / name
    try:
        value = json.loads(read_bytes(path))
    except (ValueError, RecursionError) as error:
        raise InputError(
            f"{path}: not valid JSON ({error}). After a merge, keep either side and run `core import --all`."
        ) from error
    record = validate_at(SourceRecord, value, lambda _: str(path))
    if SOURCE not in record.inputs or record.inputs.keys() - {SOURCE, *(one.name for one in fields(Options))}:
        raise InputError(f"{path}: these are not the inputs of an import. Import the source by name to mend it.")
    return record


def _relative(workspace: Workspace, path: Path) -> str | None:
    """A link keeps its own name, which says what format it is in."""
    root, target = workspace.root.resolve(), path.resolve()
    if not target.is_relative_to(root):
        return None
    link = path.parent.resolve() / path.name
    name = PurePosixPath((link if path.is_symlink() and link.is_relative_to(root) else target).relative_to(root))
    # macOS takes either spelling of an accent, and git commits the composed one.
    composed = unicodedata.normalize("NFC", str(name))
    return composed if (root / composed).exists() else str(name)
