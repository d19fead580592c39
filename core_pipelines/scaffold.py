"""Makes a new workspace from the starter content."""

import json
from collections.abc import Iterator
from pathlib import Path

from core_runtime.errors import InputError
from core_runtime.packs.editor_schemas import schema_files
from core_runtime.packs.families import ANCHOR_LENS, AXES, ETHICS, FAMILIES, KNOWLEDGE
from core_runtime.packs.loader import find_packs, visible
from core_runtime.workspace.atomic import write_file
from core_runtime.workspace.paths import MARKER, Workspace

WORKFLOW = ".github/workflows/core.yml"
_SHIPPED = Path(__file__).parent / "starter"
_STARTER = _SHIPPED if _SHIPPED.is_dir() else Path(__file__).parents[1]
QUERIES = _STARTER / "warehouse" / "queries"
_IGNORED = b".core/\nassets/candidates/\nassets/releases/\nwarehouse/*\n!warehouse/queries/\n"
_IGNORED += b"# These may hold what people have asked.\nlogs/\ncore-report.html\n"
_ONLY_NULL_WHEN_BARE = (KNOWLEDGE, ANCHOR_LENS, ETHICS)


def init_workspace(folder: Path, *, bare: bool, ci: bool = False) -> Workspace:
    """Write a workspace into a folder. Nothing that is already there is overwritten."""
    if (folder / MARKER).exists():
        raise InputError(f"{folder} is already a workspace. Choose another folder.")
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file. Choose a folder.")
    files = dict(_starter_files(bare))
    if ci:
        files[WORKFLOW] = Path(__file__).with_name("workflow.yml").read_bytes()
    for name, content in files.items():
        if (folder / name).exists() and (folder / name).read_bytes() != content:
            raise InputError(f"{folder / name} is in the way. Move it, or choose an empty folder.")
    ignore = folder / ".gitignore"
    kept = ignore.read_bytes().rstrip(b"\n") + b"\n" if ignore.exists() else b""
    files[ignore.name] = kept if _IGNORED in kept else kept + _IGNORED
    # The marker goes last, so that an interrupted init can be run again.
    for name in sorted(files, key=lambda name: name == MARKER):
        write_file(folder / name, files[name])
    return Workspace.at(folder)


def _starter_files(bare: bool) -> Iterator[tuple[str, bytes]]:
    packs = {
        (family.name, pack_id): path
        for family in FAMILIES.values()
        for pack_id, path in find_packs(_STARTER / "packs", family).items()
        if not (bare and family in _ONLY_NULL_WHEN_BARE and pack_id != family.null_pack)
    }
    paths = [_STARTER / MARKER, _STARTER / "workspace.yaml", *QUERIES.glob("[!.]*.sql")]
    paths += [file for path in packs.values() for file in (visible(path) if path.is_dir() else [path])]
    yield from ((path.relative_to(_STARTER).as_posix(), path.read_bytes()) for path in paths)
    yield from ((f"schemas/{name}", content) for name, content in schema_files().items())
    for path in (_STARTER / "packs" / "cases").rglob("[!.]*.jsonl"):
        lines = path.read_bytes().splitlines(keepends=True)
        if kept := [line for line in lines if not bare or _needs_only(line, set(packs))]:
            yield path.relative_to(_STARTER).as_posix(), b"".join(kept)


def _needs_only(case: bytes, packs: set[tuple[str, str]]) -> bool:
    """Whether a case pins no knowledge at all and mounts only these packs."""
    mount = json.loads(case).get("mount", {}) if case.strip() else {}
    axes = {(family.name, mount[key]) for key, family in AXES.items() if key in mount}
    return mount.get("knowledge_pack_ids") == [] and axes <= packs
