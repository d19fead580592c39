"""The files and folders that packs are imported from, as assets. Materializing one imports it, if it has changed."""

from collections.abc import Iterator
from typing import Any

import dagster as dg

from core_pipelines.orchestration.assets.metadata import (
    StepEvent,
    check_result,
    counterexample,
    made,
    report_check,
    selected,
    step,
    table,
    text,
)
from core_pipelines.orchestration.assets.sources import (
    ORIGIN_SUFFIX,
    file_listing,
    last_version,
    materialize,
    origin_key,
)
from core_pipelines.orchestration.internals import green_checks
from core_pipelines.orchestration.outline import Outline
from core_runtime.importing.reimport import SourceState, followed_files, import_again, source_state
from core_runtime.lifecycle import Run
from core_runtime.lifecycle.input_digests import file_digests
from core_runtime.workspace.paths import Workspace

ORIGIN_TAG = "origin"
_CHECK = "imported"


def origin_assets(outline: Outline) -> list[dg.AssetsDefinition]:
    if not outline.followed:
        return []

    @dg.multi_asset(
        specs=[
            dg.AssetSpec(
                origin_key(pack_id),
                description=f"The file or folder that `{pack_id}` is imported from.",
                group_name="origins",
                tags={ORIGIN_TAG: ""},
                skippable=True,
            )
            for pack_id in outline.followed
        ],
        check_specs=[
            dg.AssetCheckSpec(
                _CHECK, asset=origin_key(pack_id), description="The pack is up to date with it.", blocking=True
            )
            for pack_id in outline.followed
        ],
        can_subset=True,
    )
    @step
    def import_origins(context: dg.AssetExecutionContext, run: dg.ResourceParam[Run]) -> Iterator[StepEvent]:
        folders = run.workspace.followed_packs()
        for key in selected(context):
            if not (folder := folders.get(pack_id := key.path[-1].removesuffix(ORIGIN_SUFFIX))):
                context.log.info(f"{pack_id} no longer follows a source.")
                yield _check(key, "")
                continue
            state, fault, account = source_state(run.workspace, folder), "", {}
            if state.is_stale and key not in context.selected_asset_keys:
                fault = "The source has changed since the last import. Materialize this asset."
            elif state.is_stale:
                done = import_again(run.workspace, folder)
                fault, lines = done.message, done.report.lines() if done.report else []
                # The totals come last, and a long report is cut short.
                account = {"report": table(({"line": line} for line in (*lines[-2:], *lines[:-2])), ("line",))}
            if fault:
                run.block("import", f"knowledge/{folder.name} is stale, and was not imported: {fault}")
            else:
                yield made(key, state.version, _listing(context.instance, run.workspace, state) | account)
            yield _check(key, fault)

    return [import_origins]


def record_imported(instance: dg.DagsterInstance, workspace: Workspace, state: SourceState) -> None:
    """Show that a pack is up to date with its source, as after `core import` or an edit that was taken back."""
    key = origin_key(state.pack_id)
    if last_version(instance, key) != state.version or not green_checks(instance, [dg.AssetCheckKey(key, _CHECK)]):
        materialize(instance, key, state.version, _listing(instance, workspace, state))
        report_check(instance, None, _check(key, ""))


def _check(key: dg.AssetKey, fault: str) -> dg.AssetCheckResult:
    return check_result(key, _CHECK, fault, counterexample(fault))


def _listing(instance: dg.DagsterInstance, workspace: Workspace, state: SourceState) -> dict[str, Any]:
    _, *paths = followed_files(workspace, workspace.followed_packs()[state.pack_id])
    files = {name: found for path in paths for name, found in file_digests(workspace.root, path).items()}
    return {"source": text(state.source or ""), **file_listing(instance, origin_key(state.pack_id), files)}
