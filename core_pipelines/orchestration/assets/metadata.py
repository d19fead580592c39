"""How the library's results appear in Dagster. Users' text goes into tables, plain text and code spans."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import wraps
from typing import Any, NamedTuple, ParamSpec

import dagster as dg

from core_pipelines.orchestration.internals import check_target
from core_runtime.assistant.english.terms import shortened
from core_runtime.errors import CoreError
from core_runtime.evaluation.outcomes import CaseResult
from core_runtime.evaluation.outside.grounds import truth_of

P = ParamSpec("P")
StepEvent = dg.MaterializeResult[None] | dg.AssetMaterialization | dg.AssetCheckResult
Checked = dg.AssetCheckResult | dg.AssetCheckEvaluation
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


def step(body: Callable[P, Iterator[StepEvent]]) -> Callable[P, Iterator[StepEvent]]:
    """Fit what a body finds to the run's plan, which may hold only some of it, or be older than the files.

    A check outside the plan is recorded beside the run. Any check that fails ends the step with its reasons, since
    the run's page opens at that failure.
    """

    @wraps(body)
    def planned(*arguments: P.args, **keywords: P.kwargs) -> Iterator[StepEvent]:
        context, reasons = dg.AssetExecutionContext.get(), []
        with explained():
            for event in body(*arguments, **keywords):
                if isinstance(event, dg.AssetCheckResult):
                    reasons += [] if event.passed else [str(event.description)]
                    if check_key(event) not in context.selected_asset_check_keys:
                        report_check(context.instance, context.run.run_id, event)
                        continue
                if not isinstance(event, dg.MaterializeResult) or event.asset_key in context.selected_asset_keys:
                    yield event
        if reasons:
            raise failure(reasons)

    return planned


def selected(context: dg.AssetExecutionContext) -> list[dg.AssetKey]:
    """The assets that a step is to make or to check."""
    return sorted({*context.selected_asset_keys, *(check.asset_key for check in context.selected_asset_check_keys)})


def made(key: dg.AssetKey | str, version: str, metadata: Mapping[str, Any]) -> StepEvent:
    return dg.MaterializeResult(asset_key=key, data_version=dg.DataVersion(version), metadata=metadata)


def _code(words: str | None) -> str | None:
    """Dagster reads a check's description as Markdown. In a code span, no link or picture of a user's is live."""
    lines = (words or "").replace("`", "'").splitlines()
    return "\n\n".join(f"`{line.strip()}`" for line in lines if line.strip()) or None


def failure(descriptions: Iterable[str]) -> dg.Failure:
    lines = (line.strip("`") for one in descriptions for line in one.splitlines() if line)
    return dg.Failure("\n".join(dict.fromkeys(lines)), allow_retries=False)


def check_result(
    key: dg.AssetKey, name: str, fault: str | None, metadata: Mapping[str, Any], *, is_red: bool = True
) -> dg.AssetCheckResult:
    severity = dg.AssetCheckSeverity.ERROR if is_red else dg.AssetCheckSeverity.WARN
    return dg.AssetCheckResult(
        passed=not fault, asset_key=key, check_name=name, metadata=metadata, severity=severity, description=_code(fault)
    )


def check_key(result: Checked) -> dg.AssetCheckKey:
    assert result.asset_key and result.check_name
    return dg.AssetCheckKey(result.asset_key, result.check_name)


def counterexample(fault: str | None) -> dict[str, Any]:
    return {"counterexample": text(fault)} if fault else {}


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
    return shortened(words, _SHOWN_CHARACTERS)


def report_check(instance: dg.DagsterInstance, run_id: str | None, result: Checked) -> None:
    """Record the result of a check that is no output of the run's plan."""
    key = check_key(result)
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
