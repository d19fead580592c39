"""An asset per lane, with a check for its cases and one for each invariant."""

from collections.abc import Iterator, Sequence
from typing import Any

import dagster as dg

from core_pipelines.assets.metadata import Result, explained, table, text
from core_pipelines.assets.packs import candidate
from core_runtime.evaluation.lanes import LANES
from core_runtime.evaluation.outcomes import InvariantResult, LaneResult
from core_runtime.evaluation.result_rows import band_rows, invariant_rows, reuse_rows, tally_columns
from core_runtime.evaluation.shards import Lane
from core_runtime.lifecycle import Run
from core_runtime.packs.canonical import digest
from core_runtime.warehouse.tables import OUTCOMES

CASES_CHECK = "cases_pass"
_FAILURE_COLUMNS = ("lane", "case_id", "origin", "prompt", "outcome", "detail", "surface")
_REUSE_COLUMNS = ("part", "cases", "reused_from", "why")
_TALLY_COLUMNS = (*OUTCOMES, "wrong_upper_95")


def _cases_spec(asset: str) -> dg.AssetCheckSpec:
    description = "No case is wrong or an error, no written case is refused unexpectedly, and coverage meets its floor."
    return dg.AssetCheckSpec(CASES_CHECK, asset=asset, description=description, blocking=True)


def _lane_asset(lane: Lane) -> dg.AssetsDefinition:
    name = f"{lane.name}_lane"
    invariants = [
        dg.AssetCheckSpec(invariant.name, asset=name, description=invariant.description, blocking=True)
        for invariant in lane.invariants
    ]

    @dg.asset(
        name=name,
        deps=[candidate],
        group_name="evaluation",
        description=lane.description,
        check_specs=[_cases_spec(name), *invariants],
    )
    def evaluated(run: dg.ResourceParam[Run]) -> Iterator[Result]:
        with explained():
            result = run.lane(lane.name)
        origins = ({"origin": origin, **tally_columns(tally)} for origin, tally in result.origins.items())
        yield dg.MaterializeResult(
            data_version=_version(run, [result]),
            metadata={
                "status": text(result.status),
                **tally_columns(result.tally),
                "seed": text(str(run.seed)),
                "reused_cases": result.reused,
                "parts": table(reuse_rows((), [result]), _REUSE_COLUMNS),
                "origins": table(origins, ("origin", *_TALLY_COLUMNS)),
                "bands": table(band_rows(result), ("band", *_TALLY_COLUMNS)),
                "failing_cases": _failing_cases([result]),
            },
            check_results=[_cases_check([result]), *map(_invariant_check, result.invariants)],
        )

    return evaluated


@dg.asset(deps=[candidate], group_name="evaluation", check_specs=[_cases_spec("custom_lanes")])
def custom_lanes(run: dg.ResourceParam[Run]) -> Iterator[Result]:
    """Every other folder of `packs/cases`, found when the run starts."""
    with explained():
        results = [run.lane(name) for name in run.lane_names() if name not in LANES]
    lanes = [{"lane": result.lane, "status": result.status, **tally_columns(result.tally)} for result in results]
    yield dg.MaterializeResult(
        data_version=_version(run, results),
        metadata={
            **{outcome: sum(lane[outcome] for lane in lanes) for outcome in OUTCOMES},
            "lanes": table(lanes, ("lane", "status", *_TALLY_COLUMNS)),
            "parts": table(reuse_rows((), results), ("step", *_REUSE_COLUMNS)),
            "failing_cases": _failing_cases(results),
        },
        check_results=[_cases_check(results)],
    )


def _version(run: Run, results: Sequence[LaneResult]) -> dg.DataVersion:
    found = [
        [one.lane, one.status, tally_columns(one.tally), *(row | {"reused": None} for row in invariant_rows(one))]
        for one in results
    ]
    return dg.DataVersion(digest([run.digest, run.scope, run.seed, found]))


def _failing_cases(results: Sequence[LaneResult]) -> dg.MetadataValue[Any]:
    return table((case._asdict() for result in results for case in result.failures), _FAILURE_COLUMNS)


def _cases_check(results: Sequence[LaneResult]) -> dg.AssetCheckResult:
    reasons = [f"{result.lane}: {reason}" for result in results for reason in result.case_reasons]
    checked = sum(result.tally.total for result in results)
    metadata: dict[str, Any] = {
        "status": text("failed" if reasons else "passed" if checked else "not_applicable"),
        "checked": checked,
    }
    if reasons:
        metadata |= {"counterexample": text("\n".join(reasons)), "failing_cases": _failing_cases(results)}
    return dg.AssetCheckResult(check_name=CASES_CHECK, passed=not reasons, metadata=metadata)


def _invariant_check(result: InvariantResult) -> dg.AssetCheckResult:
    metadata: dict[str, Any] = {"status": text(result.status), "checked": result.checked, "reused": result.reused}
    if result.counterexample:
        metadata["counterexample"] = text(result.counterexample)
    return dg.AssetCheckResult(check_name=result.invariant, passed=result.status != "failed", metadata=metadata)


LANE_ASSETS = [*map(_lane_asset, LANES.values()), custom_lanes]
