"""An asset for each lane, with a check for its cases and one for each invariant."""

from collections.abc import Iterator, Sequence
from typing import Any

import dagster as dg

from core_pipelines.orchestration.assets.metadata import (
    Result,
    StepAssets,
    described,
    explained,
    failing_table,
    first_failures,
    report_check,
    says_why,
    table,
    text,
)
from core_pipelines.orchestration.assets.sources import DATA_VERSION
from core_pipelines.orchestration.assets.warehouse import table_assets
from core_pipelines.orchestration.outline import LaneOutline, Outline
from core_runtime.evaluation.lanes import LANES
from core_runtime.evaluation.outcomes import ORIGIN_NAMES, OUTCOMES, InvariantResult, LaneResult, by_origin
from core_runtime.evaluation.registry import CASES_CHECK
from core_runtime.evaluation.result_rows import band_rows, invariant_rows, reuse_rows
from core_runtime.evaluation.ways import ways_of
from core_runtime.lifecycle import Run
from core_runtime.packs.canonical import digest
from core_runtime.releases.evidence import PASSING

_CUSTOM_LANES = dg.AssetKey("custom_lanes")
_TALLY_COLUMNS = (*OUTCOMES, "wrong_upper_95")
_CASES_PASS = "No case is wrong or an error, no written case is refused unexpectedly, and coverage meets its floor."


def lane_assets(outline: Outline, upstream: Sequence[dg.AssetKey]) -> StepAssets:
    lanes = [_built_in_lane(name, lane, upstream) for name, lane in outline.lanes.items() if name in LANES]
    lanes.append(_custom_lanes({name: lane for name, lane in outline.lanes.items() if name not in LANES}, upstream))
    tables = table_assets(upstream, [key for lane in lanes for key in lane.keys])
    return StepAssets([*lanes, *tables.assets], tables.outputs)


def lane_key(name: str) -> dg.AssetKey:
    return dg.AssetKey(f"{name}_lane")


def _check_specs(key: dg.AssetKey, invariants: dict[str, str]) -> list[dg.AssetCheckSpec]:
    checks = {CASES_CHECK: _CASES_PASS, **invariants}
    return [dg.AssetCheckSpec(name, asset=key, description=about, blocking=True) for name, about in checks.items()]


def _built_in_lane(name: str, lane: LaneOutline, upstream: Sequence[dg.AssetKey]) -> dg.AssetsDefinition:
    key = lane_key(name)

    @dg.asset(
        key=key,
        deps=upstream,
        group_name="evaluation",
        description=lane.description,
        check_specs=_check_specs(key, lane.invariants),
    )
    @says_why
    def evaluated(context: dg.AssetExecutionContext, run: dg.ResourceParam[Run]) -> Iterator[Any]:
        yield from _run_lane(context, run, name)

    return evaluated


def _custom_lanes(lanes: dict[str, LaneOutline], upstream: Sequence[dg.AssetKey]) -> dg.AssetsDefinition:
    """One step runs them all, so that a folder which was added after the graph was loaded runs too."""
    assets = {lane_key(name): lane for name, lane in lanes.items()}
    assets[_CUSTOM_LANES] = LaneOutline(
        description="The lanes of your own folders in `packs/cases`, together.", invariants={}
    )

    @dg.multi_asset(
        specs=[
            dg.AssetSpec(key, deps=upstream, description=lane.description, group_name="evaluation", skippable=True)
            for key, lane in assets.items()
        ],
        check_specs=[spec for key, lane in assets.items() for spec in _check_specs(key, lane.invariants)],
        can_subset=True,
    )
    @says_why
    def custom_lanes(context: dg.AssetExecutionContext, run: dg.ResourceParam[Run]) -> Iterator[Any]:
        wanted = {*context.selected_asset_keys, *(check.asset_key for check in context.selected_asset_check_keys)}
        with explained():
            present = [name for name in run.lane_names() if name not in LANES]
        names = present if _CUSTOM_LANES in wanted else [name for name in lanes if lane_key(name) in wanted]
        for name in names:
            yield from _run_lane(context, run, name)
        if _CUSTOM_LANES in wanted:
            results = list(map(run.lane, names))
            metadata = {**_origin_metadata(results), "lanes": lanes_table(results)}
            yield from _events(context, _CUSTOM_LANES, _version(run, results), metadata, [_cases_check(results)])

    return custom_lanes


def _run_lane(context: dg.AssetExecutionContext, run: Run, name: str) -> Iterator[Any]:
    with explained():
        result = run.lane(name)
    metadata = {
        "status": text(result.status),
        **_origin_metadata([result]),
        **{f"labels_{way}": count for way, count in ways_of(result).items()},
        "failing_cases": _failing_cases([result]),
        "seed": text(str(run.seed)),
        "reused_cases": result.reused,
        "parts": table((row for row in reuse_rows((), [result]) if row["why"]), ("part", "cases", "why")),
        "bands": table(band_rows(result), ("band", *_TALLY_COLUMNS)),
    }
    checks = [_cases_check([result]), *map(_invariant_check, result.invariants)]
    yield from _events(context, lane_key(name), _version(run, [result]), metadata, checks)


def _events(
    context: dg.AssetExecutionContext,
    key: dg.AssetKey,
    version: dg.DataVersion,
    metadata: dict[str, Any],
    checks: Sequence[dg.AssetCheckResult],
) -> Iterator[Result | dg.AssetMaterialization | dg.AssetCheckResult]:
    """The asset and its checks as outputs, or as plain events if they came after the run was planned."""
    if key in context.selected_asset_keys:
        yield dg.MaterializeResult(asset_key=key, data_version=version, metadata=metadata)
    elif key not in context.assets_def.node_keys_by_output_name.values():
        yield dg.AssetMaterialization(key, metadata=metadata, tags={DATA_VERSION: version.value})
    for check in checks:
        if (check_key := dg.AssetCheckKey(key, str(check.check_name))) in context.selected_asset_check_keys:
            yield check._replace(asset_key=key)
        else:
            report_check(context.instance, context.run.run_id, check_key, check)


def _version(run: Run, results: Sequence[LaneResult]) -> dg.DataVersion:
    found = [
        [one.lane, one.status, one.tally.columns, *(row | {"reused": None} for row in invariant_rows(one))]
        for one in results
    ]
    return dg.DataVersion(digest([run.digest, run.scope, run.seed, found]))


def lanes_table(results: Sequence[LaneResult]) -> dg.MetadataValue[Any]:
    rows = ({"lane": one.lane, "status": one.status, "answers": str(one.tally)} for one in results)
    return table(rows, ("lane", "status", "answers"))


def _failing_cases(results: Sequence[LaneResult]) -> dg.MetadataValue[Any]:
    return failing_table([case for result in results for case in result.failures])


def _cases_check(results: Sequence[LaneResult]) -> dg.AssetCheckResult:
    reasons = [f"{result.lane}: {reason}" for result in results for reason in result.case_reasons]
    checked = sum(result.tally.total for result in results)
    metadata: dict[str, Any] = {
        "status": text("failed" if reasons else "passed" if checked else "not_applicable"),
        "checked": checked,
    }
    if reasons:
        metadata = {"counterexample": text("\n".join(reasons)), **metadata, "failing_cases": _failing_cases(results)}
    about = first_failures(reasons[0], [case for one in results for case in one.failures]) if reasons else None
    return dg.AssetCheckResult(
        check_name=CASES_CHECK, passed=not reasons, metadata=metadata, description=described(about)
    )


def _invariant_check(result: InvariantResult) -> dg.AssetCheckResult:
    metadata: dict[str, Any] = {"status": text(result.status), "checked": result.checked, "reused": result.reused}
    if result.counterexample:
        metadata["counterexample"] = text(result.counterexample)
    passed = result.status in PASSING
    about = None if passed else f"{result.lane}: {result.invariant}: {result.counterexample or result.status}"
    return dg.AssetCheckResult(
        check_name=result.invariant, passed=passed, metadata=metadata, description=described(about)
    )


def _origin_metadata(results: Sequence[LaneResult]) -> dict[str, Any]:
    """A line for each origin, and its counts as numbers, which Dagster plots."""
    tallies = {origin: tally for origin, tally in by_origin(results).items() if tally.total}
    lines = {ORIGIN_NAMES[origin]: text(str(tally)) for origin, tally in tallies.items()}
    return lines | {f"{origin}_{name}": getattr(tally, name) for origin, tally in tallies.items() for name in OUTCOMES}
