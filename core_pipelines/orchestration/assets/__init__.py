"""The asset graph. Its order is that of `core_runtime.lifecycle.steps`, and its packs and checks are the outline's."""

from collections.abc import Callable, Sequence

import dagster as dg

from core_pipelines.orchestration.assets.candidate import candidate_assets
from core_pipelines.orchestration.assets.lanes import lane_assets
from core_pipelines.orchestration.assets.metadata import StepAssets
from core_pipelines.orchestration.assets.origins import origin_assets
from core_pipelines.orchestration.assets.packs import ratification_assets
from core_pipelines.orchestration.assets.release import regression_assets, release_assets
from core_pipelines.orchestration.assets.sources import pack_sources
from core_pipelines.orchestration.assets.warehouse import compacted_tables
from core_pipelines.orchestration.outline import Outline
from core_runtime.lifecycle.steps import STEPS, RunStep

_BUILDERS: dict[RunStep, Callable[[Outline, Sequence[dg.AssetKey]], StepAssets]] = {
    "ratify": ratification_assets,
    "candidate": candidate_assets,
    "lanes": lane_assets,
    "regressions": regression_assets,
    "promote": release_assets,
}


def build_assets(outline: Outline) -> list[dg.AssetsDefinition | dg.AssetSpec]:
    """Each step's assets, downstream of the step before."""
    assets: list[dg.AssetsDefinition | dg.AssetSpec] = [
        *origin_assets(outline),
        *pack_sources(outline),
        compacted_tables,
    ]
    upstream: Sequence[dg.AssetKey] = ()
    for step in STEPS:
        built, upstream = _BUILDERS[step](outline, upstream)
        assets += built
    return assets
