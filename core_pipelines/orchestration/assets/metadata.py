"""How the library's results appear in Dagster. Users' text goes into tables, plain text and code spans."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import wraps
from typing import Any, NamedTuple, ParamSpec

import dagster as dg

from core_pipelines.orchestration.internals import check_target
from core_runtime.errors import CoreError
from core_runtime.evaluation.outcomes import CaseResult
from core_runtime.evaluation.outside.grounds import truth_of
from core_runtime.warehouse.tables import Table

P = ParamSpec("P")
Result = dg.MaterializeResult[None]
SHOWN_ROWS = 200
_SHOWN_CHARACTERS = 240
_FAILURE_COLUMNS = ("question", "answer", "truth", "why")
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


def says_why(step: Callable[P, Iterator[Any]]) -> Callable[P, Iterator[Any]]:
    """End a step that has failed checks with their reasons, since the run's page opens at that failure."""

    @wraps(step)
    def told(*arguments: P.args, **keywords: P.kwargs) -> Iterator[Any]:
        reasons: list[str] = []
        for event in step(*arguments, **keywords):
            yield event
            checks = event.check_results if isinstance(event, dg.MaterializeResult) else [event]
            failed = (one for one in checks if isinstance(one, dg.AssetCheckResult) and not one.passed)
            reasons += (str(one.description) for one in failed)
        if reasons:
            raise failure(reasons)

    return told


def described(words: str | None) -> str | None:
    """Dagster reads a check's description as Markdown. In a code span, no link or picture of a user's is live."""
    lines = (words or "").replace("`", "'").splitlines()
    return "\n\n".join(f"`{line.strip()}`" for line in lines if line.strip()) or None


def failure(descriptions: Iterable[str]) -> dg.Failure:
    lines = (line.strip("`") for one in descriptions for line in one.splitlines() if line)
    return dg.Failure("\n".join(dict.fromkeys(lines)), allow_retries=False)


def check_result(name: str, fault: str | None, metadata: Mapping[str, Any], **about: Any) -> dg.AssetCheckResult:
    shown = {"counterexample": text(fault)} if fault else {}
    about["description"] = described(fault)
    return dg.AssetCheckResult(check_name=name, passed=not fault, metadata=shown | dict(metadata), **about)


def table(rows: Iterable[Mapping[str, Any]], columns: Sequence[str]) -> dg.MetadataValue[Any]:
    """The first rows, with these columns."""
    records = [dg.TableRecord({name: row[name] for name in columns}) for row in list(rows)[:SHOWN_ROWS]]
    return dg.MetadataValue.table(records, dg.TableSchema([dg.TableColumn(name) for name in columns]))


def failing_table(cases: Sequence[CaseResult]) -> dg.MetadataValue[Any]:
    """Long texts are cut, so that it fits the screen. `case_results` has them whole."""
    rows = (
        (one.prompt, one.surface, truth_of(one), f"{one.outcome}: {one.detail}{_place(one)}")
        for one in cases[:SHOWN_ROWS]
    )
    return table((dict(zip(_FAILURE_COLUMNS, map(_cut, row), strict=True)) for row in rows), _FAILURE_COLUMNS)


def first_failures(fault: str, cases: Sequence[CaseResult]) -> str:
    said = (f"Asked “{_cut(one.prompt)}”, it said “{_cut(one.surface)}”: {_cut(one.detail)}" for one in cases[:3])
    return "\n".join((fault, *said))


def _place(case: CaseResult) -> str:
    """A made case's id is one long word, and no file holds it."""
    return f" ({case.lane}, {case.case_id})" * (case.origin == "written")


def _cut(words: str) -> str:
    words = " ".join(words.split())
    return words if len(words) <= _SHOWN_CHARACTERS else f"{words[:_SHOWN_CHARACTERS]}…"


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
