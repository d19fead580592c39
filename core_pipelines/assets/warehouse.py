"""The warehouse tables. Steps write their own rows, so that failures are stored too; these assets read them back."""

from collections.abc import Iterator, Sequence

import dagster as dg

from core_pipelines.assets.metadata import Result, StepAssets, column_schema, explained, text
from core_runtime.lifecycle import Run
from core_runtime.warehouse import tables
from core_runtime.warehouse.store import TableStore


@dg.asset(group_name="warehouse", kinds={"parquet"}, output_required=False)
def compacted_tables(context: dg.AssetExecutionContext, run: dg.ResourceParam[Run]) -> Iterator[Result]:
    """Earlier runs' files, checked and merged each night. It waits for no lane, so a failing night compacts too."""
    if context.job_name == "lifecycle" and run.scope != "nightly":
        return
    with explained():
        done = run.compact()
    for fault in done.damaged:
        context.log.warning(fault)
    yield dg.MaterializeResult(
        data_version=dg.DataVersion(str(done.generation)),
        metadata={
            "generation": done.generation,
            "files_before": done.files_before,
            "files_after": done.files_after,
            "damaged_files": len(done.damaged),
            "damage": text("\n".join(done.damaged) or "none"),
        },
    )


def table_assets(candidate: Sequence[str], lanes: Sequence[str]) -> StepAssets:
    sources = {
        tables.RATIFICATIONS.name: candidate,
        tables.GATE_RESULTS.name: candidate,
        tables.CASE_RESULTS.name: lanes,
        tables.INVARIANT_RESULTS.name: lanes,
        tables.BAND_SUMMARIES.name: [tables.CASE_RESULTS.name],
        tables.LANE_SUMMARIES.name: [tables.CASE_RESULTS.name],
    }

    @dg.multi_asset(
        specs=[
            dg.AssetSpec(
                name,
                deps=made_from,
                description=tables.TABLES[name].description,
                group_name="warehouse",
                kinds={"duckdb", "parquet"},
                metadata=column_schema(tables.TABLES[name]),
                skippable=True,
            )
            for name, made_from in sources.items()
        ],
        can_subset=True,
    )
    def warehouse_tables(context: dg.AssetExecutionContext, run: dg.ResourceParam[Run]) -> Iterator[Result]:
        store = TableStore(run.workspace)
        for name in sources:
            if dg.AssetKey(name) in context.selected_asset_keys:
                with explained():
                    count, digest = store.measure(tables.TABLES[name], run.run_id)
                yield dg.MaterializeResult(
                    asset_key=name,
                    data_version=dg.DataVersion(digest),
                    metadata={"rows_added": count, "query": f"select * from {name} where run_id = '{run.run_id}'"},
                )

    return StepAssets([warehouse_tables], [tables.LANE_SUMMARIES.name, tables.INVARIANT_RESULTS.name])
