"""The jobs. Evaluating and promoting are apart, so that a sensor stands between them."""

import dagster as dg

from core_pipelines import tags
from core_pipelines.assets.release import LIVE_RELEASE
from core_pipelines.assets.warehouse import compacted_tables

_RELEASE = dg.AssetSelection.assets(LIVE_RELEASE)
_EVALUATION = dg.AssetSelection.all() - _RELEASE

EVALUATE = dg.define_asset_job(
    "evaluate",
    _EVALUATION - dg.AssetSelection.assets(compacted_tables),
    description="Ratify the packs and run every lane on the candidate.",
)
NIGHTLY = dg.define_asset_job(
    "nightly",
    _EVALUATION,
    run_tags={tags.SCOPE: "nightly"},
    description="The same, with every lane in full and a new seed for generated cases. It compacts the warehouse.",
)
PROMOTE = dg.define_asset_job("promote", _RELEASE, description="Make the candidate live, if its evidence passes.")
LIFECYCLE = dg.define_asset_job("lifecycle", description="Evaluate and promote in one run, as `core run` does.")

JOBS = [EVALUATE, NIGHTLY, PROMOTE, LIFECYCLE]
