"""The candidate: the working packs, cases, policy, plug-ins and library under one digest."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from core_runtime.errors import BlockedError, PackError
from core_runtime.evaluation.case import Case
from core_runtime.evaluation.case_files import case_files, check_mounts, load_cases
from core_runtime.evaluation.registry import Registry
from core_runtime.packs.canonical import pretty, stored_digest
from core_runtime.packs.families import FAMILIES
from core_runtime.packs.loader import Pack
from core_runtime.packs.pack_set import PackSet, check_default_mounts
from core_runtime.packs.seals import MasteryReport, load_report, load_sealed, report_path, sealed_files
from core_runtime.plugins.sources import working_sources
from core_runtime.ratification.ratifier import plugin_sources
from core_runtime.release_format.library_digest import running_library
from core_runtime.release_format.release import (
    PLUGINS_FOLDER,
    RELEASE_FILE,
    Contents,
    Release,
    SealedPack,
    open_release,
)
from core_runtime.workspace.atomic import remove, write_folder
from core_runtime.workspace.file_manager_files import is_file_manager_file
from core_runtime.workspace.paths import MARKER, Workspace
from core_runtime.workspace.text_files import read_bytes

KEPT_SNAPSHOTS = 3
_RATIFY = "Run `core run` or `core ratify`."


@dataclass(frozen=True, slots=True)
class Candidate:
    """Held in memory, so that a later edit cannot change it. `files` is its folder, as `open_release` reads it."""

    digest: str
    contents: Contents
    files: Mapping[str, bytes]
    cases: dict[str, list[Case]]
    packs: PackSet
    registry: Registry


def form_candidate(workspace: Workspace, sources: PackSet | None = None) -> Candidate:
    """The candidate of the working files. It writes nothing, and is blocked unless every pack is ratified as it is."""
    if sources is None:
        sources = PackSet.from_sources(workspace.packs)
    settings = workspace.settings()
    check_default_mounts(workspace.root / MARKER, settings, sources)
    policy = settings.as_written()
    cases, written = _read_cases(workspace.cases)
    check_mounts(cases, sources)
    registry = Registry(working_sources(workspace, settings.plugins))
    registry.check_lanes(cases)
    registry.check_scorers(cases)
    seals: dict[str, dict[str, SealedPack]] = {name: {} for name in FAMILIES}
    files = {f"cases/{name}": content for name, content in written.items()}
    files |= {f"{PLUGINS_FOLDER}/{name}": content for name, content in registry.plugins.files.items()}
    reports = _reports(workspace, sources, registry)
    for pack, report in reports:
        seals[pack.family.name][pack.id] = SealedPack(
            pack_source_sha256=pack.digest, report_sha256=report.report_sha256
        )
        files |= {f"packs/{pack.family.name}/{name}": content for name, content in sealed_files(pack, report).items()}
    case_digests = {name: stored_digest(content) for name, content in written.items()}
    contents = Contents(
        packs=seals, cases=case_digests, policy=policy, library=running_library(), plugins=registry.plugins.digests
    )
    files[RELEASE_FILE] = pretty({"candidate": contents.digest(), "contents": contents.model_dump(mode="json")})
    packs = PackSet((report.vouched(pack) for pack, report in reports), sources.where)
    return Candidate(contents.digest(), contents, files, cases, packs, registry)


def snapshot(workspace: Workspace, candidate: Candidate) -> Release:
    """Write the candidate's folder, prune old ones, and open it. The caller holds the workspace lock."""
    folder = workspace.candidates / candidate.digest
    # Each run compares the folder with the files again, and so mends one that a power cut has damaged.
    write_folder(folder, candidate.files, durable=False)
    folder.touch()
    snapshots = {path for path in workspace.candidates.iterdir() if not is_file_manager_file(path)}
    others = sorted(snapshots - {folder}, key=lambda path: -path.stat().st_mtime_ns)
    for old in others[KEPT_SNAPSHOTS - 1 :]:
        remove(old)
    return open_release(folder, expected=candidate.digest)


def report_faults(pack: Pack, report: MasteryReport, source_digests: set[str], registry: Registry) -> Iterator[str]:
    """Why a report does not vouch for a source, given the digests of all the working packs."""
    if report.pack_source_sha256 != pack.digest:
        yield f"{_named(pack)} has changed since it was ratified. {_RATIFY}"
    elif stale := [name for name, digest in report.depends_on.items() if digest not in source_digests]:
        yield f"{_named(pack)} was ratified against an earlier {', '.join(stale)}. {_RATIFY}"
    elif report.plugin_gates != plugin_sources(registry.gates(pack.family)):
        yield f"{_named(pack)} was ratified under another version of the plug-ins. {_RATIFY}"
    else:
        yield from failure_reasons(report)


def failure_reasons(report: MasteryReport) -> list[str]:
    """Why a pack failed its gates, in lines that name it."""
    return [f"{report.family} pack '{report.pack_id}' failed {reason}" for reason in report.failure_reasons]


def _reports(workspace: Workspace, sources: PackSet, registry: Registry) -> list[tuple[Pack, MasteryReport]]:
    digests = {pack.digest for pack in sources}
    vouched, reasons, unratified = [], [], []
    for pack in sources:
        sealed = workspace.ratified / pack.family.name / pack.path.name
        if not report_path(sealed).exists():
            unratified.append(pack)
            continue
        try:
            if faults := list(report_faults(pack, load_report(report_path(sealed), pack.family), digests, registry)):
                reasons += faults
            else:
                vouched.append((pack, load_sealed(sealed, pack.family)[1]))
        except PackError as error:
            reasons.append(str(error))
    if len(unratified) > 3:
        reasons.append(f"{len(unratified)} packs have not been ratified. {_RATIFY}")
    else:
        reasons += [f"{_named(pack)} has not been ratified. {_RATIFY}" for pack in unratified]
    if reasons:
        raise BlockedError("The working packs form no candidate:", reasons)
    return vouched


def _read_cases(folder: Path) -> tuple[dict[str, list[Case]], dict[str, bytes]]:
    """The cases, and the bytes that they were read from."""

    def stored() -> dict[str, bytes]:
        return {name: read_bytes(path) for name, path in case_files(folder).items()}

    before, cases = stored(), load_cases(folder)
    if stored() != before:
        raise BlockedError("The working packs form no candidate:", [f"{folder} changed as it was read. Run again."])
    return cases, before


def _named(pack: Pack) -> str:
    return f"{pack.family.name} pack '{pack.id}'"
