"""How the library's results appear in Dagster. Users' text goes into tables and plain text, never Markdown."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

import dagster as dg

from core_pipelines.orchestration.internals import check_target
from core_runtime.errors import CoreError
from core_runtime.warehouse.tables import Table

Result = dg.MaterializeResult[None]
SHOWN_ROWS = 200
text = dg.MetadataValue.text


class StepAssets(NamedTuple):
    """The assets of one step of a run, and the keys of those that the next step depends on."""

    assets: list[dg.AssetsDefinition]
    outputs: Sequence[dg.AssetKey]


@contextmanager
def explained() -> Iterator[None]:
    """Show a library error as the step's failure: its message is the whole story."""
    try:
        yield
    except CoreError as error:
        raise dg.Failure(str(error), {"reason": text(str(error))}, allow_retries=False) from None


def table(rows: Iterable[Mapping[str, Any]], columns: Sequence[str]) -> dg.MetadataValue[Any]:
    """The first rows, with these columns."""
    records = [dg.TableRecord({name: row[name] for name in columns}) for row in list(rows)[:SHOWN_ROWS]]
    return dg.MetadataValue.table(records, dg.TableSchema([dg.TableColumn(name) for name in columns]))


def report_check(
    instance: dg.DagsterInstance, run_id: str | None, key: dg.AssetCheckKey, result: dg.AssetCheckResult
) -> None:
    """Record the result of a check that is no output of the run's plan."""
    evaluation = dg.AssetCheckEvaluation(
        key.asset_key,
        key.name,
        result.passed,
        {**result.metadata, **({"run": dg.MetadataValue.dagster_run(run_id)} if run_id else {})},
        check_target(instance, key.asset_key),
        result.severity,
        result.description,
    )
    instance.report_runless_asset_event(evaluation)


def column_schema(stored: Table) -> dict[str, dg.TableSchema]:
    columns = [dg.TableColumn(field.name, str(field.type)) for field in stored.schema]
    return {"dagster/column_schema": dg.TableSchema(columns)}
