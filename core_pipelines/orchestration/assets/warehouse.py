"""The warehouse tables. Steps write their own rows, so that failures are stored too; these assets read them back."""

from collections.abc import Iterator, Sequence

import dagster as dg

from core_pipelines.orchestration.assets.metadata import StepAssets, StepEvent, made, step, text
from core_runtime.errors import InputError
from core_runtime.lifecycle import Run
from core_runtime.serving.hand_back import collect, prune_store
from core_runtime.serving.journal_retention import prune_journal
from core_runtime.warehouse import tables
from core_runtime.warehouse.store import TableStore


def table_assets(candidate: Sequence[dg.AssetKey], lanes: Sequence[dg.AssetKey]) -> StepAssets:
    cases = [dg.AssetKey(tables.CASE_RESULTS.name)]
    made_from = {
        tables.RATIFICATIONS.name: candidate,
        tables.GATE_RESULTS.name: candidate,
        tables.CONFLICTS.name: candidate,
        tables.CASE_RESULTS.name: lanes,
        tables.INVARIANT_RESULTS.name: lanes,
        tables.BAND_SUMMARIES.name: cases,
        tables.LANE_SUMMARIES.name: cases,
    }

    @dg.multi_asset(
        specs=[
            dg.AssetSpec(
                name,
                deps=deps,
                description=tables.TABLES[name].description,
                group_name="warehouse",
                kinds={"duckdb", "parquet"},
                metadata={"dagster/column_schema": _schema(tables.TABLES[name])},
                skippable=True,
            )
            for name, deps in made_from.items()
        ],
        can_subset=True,
    )
    @step
    def warehouse_tables(context: dg.AssetExecutionContext, run: dg.ResourceParam[Run]) -> Iterator[StepEvent]:
        for name in made_from:
            if dg.AssetKey(name) in context.selected_asset_keys:
                yield _materialized(tables.TABLES[name], run)

    return StepAssets(
        [warehouse_tables], [dg.AssetKey(one.name) for one in (tables.LANE_SUMMARIES, tables.INVARIANT_RESULTS)]
    )


def _schema(table: tables.Table) -> dg.TableSchema:
    return dg.TableSchema([dg.TableColumn(field.name, str(field.type)) for field in table.schema])


def _materialized(table: tables.Table, run: Run) -> StepEvent:
    """The rows of this run, or else of the last run that wrote any. A table that has none is not green."""
    store, run_id = TableStore(run.workspace), run.run_id
    count, digest = store.measure(table, run_id)
    if not count:
        if last := store.latest(table):
            run_id = last["run_id"]
            digest = store.measure(table, run_id)[1]
        elif not run.lanes:
            raise InputError(
                f"{table.name} has no rows, because nothing has been evaluated. Launch the job `evaluate`."
            )
    query = f"select * from {table.name} where run_id = '{run_id}'"
    return made(table.name, digest, {"rows_added": count, "query": text(query)})


@dg.asset(group_name="warehouse", kinds={"parquet"}, output_required=False)
@step
def compacted_tables(context: dg.AssetExecutionContext, run: dg.ResourceParam[Run]) -> Iterator[StepEvent]:
    """Earlier runs' files, checked and merged each night. It waits for no lane, so a failing night compacts too."""
    if context.job_name == "lifecycle" and run.scope != "nightly":
        return
    days = run.settings().retention.journal_days
    uncollected = collect(run.workspace)
    if days and not uncollected:
        prune_store(run.workspace, days)
    pruned = prune_journal(run.workspace, days) if days else 0
    done = run.compact()
    for fault in (*uncollected, *done.damaged):
        context.log.warning(fault)
    metadata = {
        "generation": done.generation,
        "pruned_turns": pruned,
        "files_before": done.files_before,
        "files_after": done.files_after,
        "damaged_files": len(done.damaged),
        "damage": text("\n".join(done.damaged) or "none"),
    }
    yield made(context.asset_key, str(done.generation), metadata)
