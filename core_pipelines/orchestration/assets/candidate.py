"""The candidate."""

from collections.abc import Iterator, Sequence

import dagster as dg

from core_pipelines.orchestration import tags
from core_pipelines.orchestration.assets.diff_metadata import candidate_changes
from core_pipelines.orchestration.assets.lanes import lane_key
from core_pipelines.orchestration.assets.metadata import StepAssets, StepEvent, made, step, table, text
from core_pipelines.orchestration.outline import Outline
from core_runtime.evaluation.result_rows import candidate_rows
from core_runtime.lifecycle import Run

_LINEAGE = ("family", "pack_id", "pack_source_sha256", "report_sha256")


def candidate_assets(outline: Outline, upstream: Sequence[dg.AssetKey]) -> StepAssets:
    @dg.asset(deps=upstream, group_name="candidate")
    @step
    def candidate(context: dg.AssetExecutionContext, run: dg.ResourceParam[Run]) -> Iterator[StepEvent]:
        """The ratified packs, cases, policy, plug-ins and library under one digest."""
        release = run.candidate()
        # A default that cannot be mounted fails here, once, and not in every lane.
        run.eval_context()
        planned = context.job_def.asset_layer.executable_asset_keys
        run.expect_lanes([name for name in sorted(outline.lanes) if lane_key(name) in planned])
        context.instance.add_run_tags(run.run_id, {tags.CANDIDATE: release.candidate})
        packs = list(candidate_rows(release.contents))
        metadata = candidate_changes(run.workspace, release) | {
            "candidate": text(release.candidate),
            "library": text(release.contents.library),
            "pack_count": len(packs),
            "case_file_count": len(release.contents.cases),
            "lineage": table(packs, _LINEAGE),
            "policy": dg.MetadataValue.json(release.contents.policy),
        }
        yield made(context.asset_key, release.candidate, metadata)

    return StepAssets([candidate], [candidate.key])
