"""An asset per lane, with a check for its cases and one for each invariant."""

from collections.abc import Iterator, Sequence
from typing import Any

import dagster as dg

from core_pipelines.assets.metadata import Result, StepAssets, explained, table, text
from core_pipelines.assets.warehouse import table_assets
from core_runtime.evaluation.lanes import LANES
from core_runtime.evaluation.outcomes import ORIGIN_NAMES, InvariantResult, LaneResult, by_origin
from core_runtime.evaluation.registry import CASES_CHECK, Registry
from core_runtime.evaluation.result_rows import band_rows, invariant_rows, reuse_rows, tally_columns
from core_runtime.evaluation.shards import Lane
from core_runtime.lifecycle import Run
from core_runtime.packs.canonical import digest
from core_runtime.warehouse.tables import OUTCOMES

_FAILURE_COLUMNS = ("lane", "case_id", "origin", "prompt", "outcome", "detail", "surface")
_REUSE_COLUMNS = ("part", "cases", "reused_from", "why")
_TALLY_COLUMNS = (*OUTCOMES, "wrong_upper_95")


def _cases_spec(asset: str) -> dg.AssetCheckSpec:
    description = "No case is wrong or an error, no written case is refused unexpectedly, and coverage meets its floor."
    return dg.AssetCheckSpec(CASES_CHECK, asset=asset, description=description, blocking=True)


def _lane_asset(lane: Lane, upstream: Sequence[str]) -> dg.AssetsDefinition:
    name = f"{lane.name}_lane"
    invariants = [
        dg.AssetCheckSpec(invariant.name, asset=name, description=invariant.description, blocking=True)
        for invariant in lane.invariants
    ]

    @dg.asset(
        name=name,
        deps=upstream,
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
                **_origin_metadata([result]),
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


def _origin_metadata(results: Sequence[LaneResult]) -> dict[str, Any]:
    """A line for each origin, and its counts as numbers, which Dagster plots."""
    tallies = {origin: tally for origin, tally in by_origin(results).items() if tally.total}
    lines = {ORIGIN_NAMES[origin]: text(str(tally)) for origin, tally in tallies.items()}
    return lines | {f"{origin}_{name}": getattr(tally, name) for origin, tally in tallies.items() for name in OUTCOMES}


def _custom_lanes_asset(registry: Registry, upstream: Sequence[str]) -> dg.AssetsDefinition:
    names = [name for name in registry.lanes_with_invariants() if name not in LANES]
    invariants = {one.name: one.description for name in names for one in registry.lane(name, names).invariants}
    specs = [
        dg.AssetCheckSpec(name, asset="custom_lanes", description=about, blocking=True)
        for name, about in invariants.items()
    ]

    @dg.asset(deps=upstream, group_name="evaluation", check_specs=[_cases_spec("custom_lanes"), *specs])
    def custom_lanes(run: dg.ResourceParam[Run]) -> Iterator[Result]:
        """Every other folder of `packs/cases`, found when the run starts."""
        with explained():
            results = [run.lane(name) for name in run.lane_names() if name not in LANES]
        lanes = [{"lane": result.lane, "status": result.status, **tally_columns(result.tally)} for result in results]
        failed_last = sorted(
            (one for lane in results for one in lane.invariants), key=lambda one: one.status == "failed"
        )
        yield dg.MaterializeResult(
            data_version=_version(run, results),
            metadata={
                **_origin_metadata(results),
                "lanes": table(lanes, ("lane", "status", *_TALLY_COLUMNS)),
                "parts": table(reuse_rows((), results), ("step", *_REUSE_COLUMNS)),
                "failing_cases": _failing_cases(results),
            },
            check_results=[
                _cases_check(results),
                *{one.invariant: _invariant_check(one) for one in failed_last}.values(),
            ],
        )

    return custom_lanes


def lane_assets(registry: Registry, upstream: Sequence[str]) -> StepAssets:
    lanes = [
        *(_lane_asset(registry.lane(name, ()), upstream) for name in LANES),
        _custom_lanes_asset(registry, upstream),
    ]
    tables = table_assets(upstream, [lane.key.path[-1] for lane in lanes])
    return StepAssets([*lanes, *tables.assets], tables.outputs)
