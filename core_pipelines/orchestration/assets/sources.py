"""The files that people write, as assets: each pack's own, each family's together, the cases and the settings."""

from collections.abc import Iterator, Mapping
from typing import Any

import dagster as dg

from core_pipelines.orchestration.assets.metadata import StepEvent, made, step, table
from core_pipelines.orchestration.outline import Outline
from core_runtime.lifecycle import Run
from core_runtime.lifecycle.input_digests import file_digests, plugin_digests
from core_runtime.packs.canonical import digest
from core_runtime.packs.families import FAMILIES, KNOWLEDGE
from core_runtime.packs.loader import scan_packs
from core_runtime.releases.diff.contents import changes
from core_runtime.workspace.paths import MARKER, Workspace

DATA_VERSION = "dagster/data_version"
# The graph titles an asset by the last part of its key, so a pack, its source and its origin differ in that.
ORIGIN_SUFFIX = "_origin"
# Asset name: its group, its path in the workspace, and what it holds.
_FOLDERS = {
    **{f"{name}_sources": ("sources", f"packs/{name}", family.summary) for name, family in FAMILIES.items()},
    "case_sources": ("cases_and_policy", "packs/cases", "the written cases of each lane"),
    "settings": ("cases_and_policy", MARKER, "default mounts, the promotion policy, and the plug-ins that it names"),
}
CASES_AND_POLICY = [dg.AssetKey("case_sources"), dg.AssetKey("settings")]


def source_key(family: str, pack_id: str) -> dg.AssetKey:
    return dg.AssetKey(["source", family, f"{pack_id}_source"])


def origin_key(pack_id: str) -> dg.AssetKey:
    """Of the file or folder that a knowledge pack is imported from."""
    return dg.AssetKey(["origin", pack_id + ORIGIN_SUFFIX])


def pack_sources(outline: Outline) -> Iterator[dg.AssetSpec]:
    """Dagster cannot make these. `source_events` tells it when one has been edited."""
    for family, packs in outline.packs.items():
        for pack_id in packs:
            about = f"The working files of `{pack_id}`, in `packs/{family}`."
            origins = [origin_key(pack_id)] if family == KNOWLEDGE.name and pack_id in outline.followed else []
            yield dg.AssetSpec(
                source_key(family, pack_id),
                deps=origins,
                description=about,
                group_name=f"{family}_packs",
                kinds={"json"},
            )


@dg.multi_asset(
    specs=[
        dg.AssetSpec(name, description=f"`{path}`: {summary}.", group_name=group, skippable=True)
        for name, (group, path, summary) in _FOLDERS.items()
    ],
    can_subset=True,
)
@step
def sources(context: dg.AssetExecutionContext, run: dg.ResourceParam[Run]) -> Iterator[StepEvent]:
    # A mistake in core.toml or a plug-in fails here, once, and not in every family.
    run.registry()
    for key in sorted(context.selected_asset_keys):
        files = _folder_files(run.workspace, key.path[-1])
        yield made(key, digest(files), file_listing(context.instance, key, files))


def source_events(
    instance: dg.DagsterInstance, workspace: Workspace, *, folders: bool
) -> list[dg.AssetMaterialization]:
    """An event for each pack's source whose files differ from those last recorded, and with `folders`, for the rest."""
    files = {
        source_key(name, pack_id): file_digests(workspace.root, path)
        for name, family in FAMILIES.items()
        for pack_id, path in scan_packs(workspace.packs, family)[0].items()
    }
    files |= {dg.AssetKey(name): _folder_files(workspace, name) for name in _FOLDERS if folders}
    recorded = last_tags(instance, list(files))
    return [
        dg.AssetMaterialization(key, metadata=file_listing(instance, key, found), tags={DATA_VERSION: version})
        for key, found in files.items()
        if recorded.get(key, {}).get(DATA_VERSION) != (version := digest(found))
    ]


def last_tags(instance: dg.DagsterInstance, keys: list[dg.AssetKey]) -> dict[dg.AssetKey, Mapping[str, str]]:
    """The tags of each asset's latest materialization, which hold its data version and those of its inputs."""
    entries = [record.asset_entry for record in instance.get_asset_records(keys)] if keys else []
    latest = (one.last_materialization and one.last_materialization.asset_materialization for one in entries)
    return {one.asset_key: one.tags or {} for one in latest if one}


def last_version(instance: dg.DagsterInstance, key: dg.AssetKey) -> str | None:
    return last_tags(instance, [key]).get(key, {}).get(DATA_VERSION)


def materialize(instance: dg.DagsterInstance, key: dg.AssetKey, version: str, metadata: Mapping[str, Any]) -> None:
    """Record what was made outside any run."""
    instance.report_runless_asset_event(dg.AssetMaterialization(key, metadata=metadata, tags={DATA_VERSION: version}))


def _folder_files(workspace: Workspace, name: str) -> dict[str, str]:
    path = _FOLDERS[name][1]
    return (plugin_digests(workspace) if path == MARKER else {}) | file_digests(workspace.root, workspace.root / path)


def file_listing(instance: dg.DagsterInstance, key: dg.AssetKey, files: Mapping[str, str]) -> dict[str, Any]:
    """The files, after those that differ from the asset's last materialization."""
    event = instance.get_latest_materialization_event(key)
    last = event and event.asset_materialization and event.asset_materialization.metadata.get("digests")
    now = {name: found[:12] for name, found in files.items()}
    before = last.data if isinstance(last, dg.JsonMetadataValue) and isinstance(last.data, dict) else now
    changed = [{"file": name, "change": change} for name, change in changes(before, now)]
    return {
        "changed": table(changed, ("file", "change")),
        "file_count": len(files),
        "digests": dg.MetadataValue.json(now),
    }
