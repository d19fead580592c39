"""One import: read the file, build the rows, write the pack."""

import re
from pathlib import Path

from core_runtime.assistant.knowledge.labels import LABELS
from core_runtime.assistant.knowledge.linker import ENTRIES, FACTS, PASSAGES, VECTORS
from core_runtime.errors import InputError
from core_runtime.importing.formats import format_of
from core_runtime.importing.interpret.held_back import how_to_include
from core_runtime.importing.interpret.questions import A_QUESTION, NOT_A_GLOSSARY
from core_runtime.importing.records import Options, Remark, SourceKind, causes, place, safe_name
from core_runtime.importing.report import ImportReport
from core_runtime.importing.text_check import check_text
from core_runtime.importing.write.builder import build
from core_runtime.importing.write.destination import Destination, row_digests
from core_runtime.importing.write.losses import check_losses, with_outcome
from core_runtime.importing.write.match_files import match_files
from core_runtime.importing.write.source_record import SourceRecord
from core_runtime.workspace.paths import Workspace


def import_glossary(
    workspace: Workspace | Path | str,
    path: Path | str,
    pack_id: str,
    *,
    term: str | None = None,
    definition: str | None = None,
    parent: str | None = None,
    language: str = "en",
    broader_is_a: bool = False,
    kind: SourceKind | None = None,
    labels: Path | None = None,
    encoder: str | None = None,
    max_wrong: float | None = None,
    include_drafts: bool = False,
    no_encoder: bool = False,
    force: bool = False,
) -> ImportReport:
    """Make or update a knowledge pack. The caller holds the workspace lock. A `CoreError` changes nothing."""
    options = Options(
        term, definition, parent, language, broader_is_a, kind, labels, encoder, max_wrong, include_drafts, no_encoder
    )
    workspace = workspace if isinstance(workspace, Workspace) else Workspace.at(Path(workspace))
    return import_source(workspace, Path(path), pack_id, options, force=force)


def import_source(
    workspace: Workspace, path: Path, pack_id: str, options: Options, *, force: bool = False
) -> ImportReport:
    """The same. Without `force`, it raises `HandEditError` rather than overwrite an edit of an imported row."""
    if not re.fullmatch(r"[A-Za-z]{2,}(?:[-_][A-Za-z0-9]+)*", language := options.language):
        raise InputError(f"{language!r} is not a language. Give --language a code such as en, fr or pt-BR.")
    path = path.resolve() if path.name in ("", "..") else path
    destination, source_format = Destination(workspace, pack_id, force=force), format_of(path)
    # The digest is taken first, so that a save in mid-import leaves the pack stale.
    record = SourceRecord.of(workspace, path, options)
    reading = source_format.read(path, options)
    if options.kind not in (None, reading.kind):
        raise InputError(f"{path}: {source_format.name} cannot be imported --as {options.kind}. Leave out --as.")
    file_name = safe_name(path.name)
    built = build(reading, file_name, options, destination.rows)
    skipped = sorted((*built.skipped, *reading.skipped))
    remarks = [*skipped, *reading.warnings]
    if not built.entries and not built.passages:
        if asked := next((remark for remark in built.skipped if remark.reason in (A_QUESTION, NOT_A_GLOSSARY)), None):
            raise InputError(f"{place(path, asked.line)}: {NOT_A_GLOSSARY}.")
        reasons = causes(path, skipped)
        fix = "Correct the rows, or choose other columns with --term and --definition" if reasons else "Add some terms"
        raise InputError(
            "\n".join([f"{path}: has no row that can be imported. {fix}.{reasons}", *how_to_include(remarks)])
        )
    rows = {ENTRIES: built.entries, FACTS: destination.with_added(built.facts), PASSAGES: built.passages}
    record = with_outcome(record, row_digests(rows), reading, remarks)
    check_losses(workspace, destination, path, record, remarks, force=force)
    matching = match_files(destination, built, options, reading.kind)
    rows |= {LABELS: matching.labels, VECTORS: matching.vectors}
    return ImportReport(
        pack_id=pack_id,
        file=file_name,
        changed=destination.write(rows, matching.settings, file_name, record),
        encoding=reading.encoding,
        columns=reading.columns,
        unused_columns=reading.unused_columns,
        imported=len(built.entries) + len(reading.sections),
        facts=len(built.facts),
        merged_rows=tuple(map(Remark.located, sorted((*built.merged, *reading.merged)))),
        skipped_rows=tuple(map(Remark.located, skipped)),
        missing_parents=tuple(map(Remark.located, built.missing_parents)),
        warnings=tuple(map(Remark.located, sorted((*reading.warnings, *built.warnings)))),
        kind=reading.kind,
        passages=len(built.passages),
        labels=len(matching.labels),
        embedded=matching.embedded,
        matching=tuple(matching.notes),
        advice=reading.advice,
        text=check_text(path, reading, built),
    )
