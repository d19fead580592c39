"""Sources, each family's ratified packs with a check per gate, and the candidate."""

from collections.abc import Iterator, Sequence

import dagster as dg

from core_pipelines import tags
from core_pipelines.assets.diff_metadata import diff_metadata
from core_pipelines.assets.metadata import Result, StepAssets, explained, table, text
from core_runtime.evaluation.registry import Registry
from core_runtime.evaluation.result_rows import candidate_rows, gate_rows, ratification_rows, reuse_rows
from core_runtime.lifecycle import Run
from core_runtime.lifecycle.input_digests import file_digests
from core_runtime.packs.canonical import digest
from core_runtime.packs.families import FAMILIES, Family
from core_runtime.ratification.gate import Gate
from core_runtime.warehouse.tables import TableRow
from core_runtime.workspace.paths import MARKER

# Asset name: its group, its path in the workspace, and what it holds.
_SOURCES = {
    **{f"{name}_sources": ("sources", f"packs/{name}", family.summary) for name, family in FAMILIES.items()},
    "case_sources": ("cases_and_policy", "packs/cases", "the written cases of each lane"),
    "settings": ("cases_and_policy", MARKER, "default mounts and the promotion policy"),
}
_LINEAGE = ("family", "pack_id", "pack_source_sha256", "report_sha256")


@dg.multi_asset(
    specs=[
        dg.AssetSpec(name, description=f"`{path}`: {summary}.", group_name=group, skippable=True)
        for name, (group, path, summary) in _SOURCES.items()
    ],
    can_subset=True,
)
def sources(context: dg.AssetExecutionContext, run: dg.ResourceParam[Run]) -> Iterator[Result]:
    for key in sorted(context.selected_asset_keys):
        _, path, _ = _SOURCES[key.path[-1]]
        files = file_digests(run.workspace.root, run.workspace.root / path)
        listing = table(({"file": name, "sha256": found} for name, found in files.items()), ("file", "sha256"))
        metadata = {"file_count": dg.MetadataValue.int(len(files)), "files": listing}
        yield dg.MaterializeResult(asset_key=key, data_version=dg.DataVersion(digest(files)), metadata=metadata)


def _ratified_asset(family: Family, gates: Sequence[Gate]) -> dg.AssetsDefinition:
    name = f"ratified_{family.name}"

    @dg.asset(
        name=name,
        deps=[f"{family.name}_sources"],
        group_name="ratification",
        description=f"Sealed {family.name.replace('_', ' ')} packs and their mastery reports.",
        check_specs=[
            dg.AssetCheckSpec(gate.name, asset=name, description=gate.description, blocking=True) for gate in gates
        ],
    )
    def ratified(run: dg.ResourceParam[Run]) -> Iterator[Result]:
        with explained():
            found = run.ratify(family)
        verdicts = sorted(ratification_rows(found), key=lambda row: row["ratified"])
        measured = sorted(gate_rows(found), key=lambda row: row["passed"])
        yield dg.MaterializeResult(
            data_version=dg.DataVersion(digest({row["pack_id"]: row["report_sha256"] for row in verdicts})),
            metadata={
                "ratified": sum(row["ratified"] for row in verdicts),
                "failed": sum(not row["ratified"] for row in verdicts),
                "packs": table(verdicts, ("pack_id", "version", "ratified", "pack_source_sha256", "report_sha256")),
                "reuse": table(reuse_rows(found, ()), ("part", "reused_from", "why")),
            },
            check_results=[
                _gate_check(gate.name, [row for row in measured if row["gate"] == gate.name]) for gate in gates
            ],
        )

    return ratified


def _gate_check(gate: str, rows: list[TableRow]) -> dg.AssetCheckResult:
    failed = [row for row in rows if not row["passed"]]
    metadata = {
        "status": text("failed" if failed else "passed" if rows else "not_applicable"),
        "packs": table(rows, ("pack_id", "passed", "detail", "threshold", "reused_from")),
    }
    if failed:
        metadata["counterexample"] = text(f"{failed[0]['pack_id']}: {failed[0]['detail']}")
    return dg.AssetCheckResult(check_name=gate, passed=not failed, metadata=metadata)


def ratification_assets(registry: Registry, upstream: Sequence[str]) -> StepAssets:
    ratified = [_ratified_asset(family, registry.gates(family)) for family in FAMILIES.values()]
    return StepAssets([sources, *ratified], [*(one.key.path[-1] for one in ratified), "case_sources", "settings"])


def candidate_assets(registry: Registry, upstream: Sequence[str]) -> StepAssets:
    @dg.asset(deps=upstream, group_name="candidate")
    def candidate(context: dg.AssetExecutionContext, run: dg.ResourceParam[Run]) -> Iterator[Result]:
        """The ratified packs, cases, policy, plug-ins and library under one digest."""
        with explained():
            release = run.candidate()
            # A default that cannot be mounted fails here, once, and not in every lane.
            run.eval_context()
        context.instance.add_run_tags(run.run_id, {tags.CANDIDATE: release.candidate})
        packs = list(candidate_rows(release.contents))
        yield dg.MaterializeResult(
            data_version=dg.DataVersion(release.candidate),
            metadata={
                "candidate": text(release.candidate),
                "library": text(release.contents.library),
                "pack_count": len(packs),
                "case_file_count": len(release.contents.cases),
                "lineage": table(packs, _LINEAGE),
                "policy": dg.MetadataValue.json(release.contents.policy),
                **diff_metadata(run.workspace, release),
            },
        )

    return StepAssets([candidate], ["candidate"])
