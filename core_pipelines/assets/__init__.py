"""The asset graph. Its order is that of `core_runtime.lifecycle.steps`, and its checks are the registry's."""

from collections.abc import Callable, Sequence

import dagster as dg

from core_pipelines.assets.lanes import lane_assets
from core_pipelines.assets.metadata import StepAssets
from core_pipelines.assets.packs import candidate_assets, ratification_assets
from core_pipelines.assets.release import release_assets
from core_pipelines.assets.warehouse import compacted_tables
from core_runtime.evaluation.registry import Registry
from core_runtime.lifecycle.steps import STEPS, RunStep

_BUILDERS: dict[RunStep, Callable[[Registry, Sequence[str]], StepAssets]] = {
    "ratify": ratification_assets,
    "candidate": candidate_assets,
    "lanes": lane_assets,
    "regressions": lambda _, upstream: StepAssets([], upstream),
    "promote": release_assets,
}


def build_assets(registry: Registry) -> list[dg.AssetsDefinition]:
    """Each step's assets, downstream of the step before."""
    assets = [compacted_tables]
    upstream: Sequence[str] = ()
    for step in STEPS:
        built, upstream = _BUILDERS[step](registry, upstream)
        assets += built
    return assets
