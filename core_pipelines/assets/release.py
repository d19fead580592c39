"""The live release."""

from collections.abc import Iterator

import dagster as dg

from core_pipelines import tags
from core_pipelines.assets.reporting import Result, explained, table, text
from core_runtime.lifecycle import Run
from core_runtime.results import tables
from core_runtime.results.rows import candidate_rows

_LINEAGE = ("family", "pack_id", "pack_source_sha256", "report_sha256", "candidate", "release")


@dg.asset(deps=[tables.LANE_SUMMARIES.name, tables.INVARIANT_RESULTS.name], group_name="release")
def live_release(context: dg.AssetExecutionContext, run: dg.ResourceParam[Run]) -> Iterator[Result]:
    """What `core ask` answers from. It checks the stored evidence itself, even when materialized alone."""
    with explained():
        promotion = run.promote(context.run.tags.get(tags.EXPECTED))
    released = {"candidate": promotion.candidate, "release": promotion.number}
    yield dg.MaterializeResult(
        data_version=dg.DataVersion(promotion.candidate),
        metadata={
            "candidate": text(promotion.candidate),
            "release": promotion.number,
            "changed": promotion.changed,
            "repaired": promotion.repaired,
            "lineage": table((row | released for row in candidate_rows(run.candidate().contents)), _LINEAGE),
        },
    )
