"""An asset for each lane, with a check for its cases and one for each invariant."""

from collections.abc import Iterator, Sequence
from typing import Any

import dagster as dg

from core_pipelines.orchestration.assets.metadata import (
    StepAssets,
    StepEvent,
    check_result,
    counterexample,
    failing_table,
    first_failures,
    made,
    selected,
    step,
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
_CUSTOM_ABOUT = "The lanes of your own folders in `packs/cases`, together."
_TALLY_COLUMNS = (*OUTCOMES, "wrong_upper_95")
_CASES_PASS = "No case is wrong or an error, no written case is refused unexpectedly, and coverage meets its floor."


def lane_assets(outline: Outline, upstream: Sequence[dg.AssetKey]) -> StepAssets:
    """A built-in lane is a step. One more runs all the others, even a folder added after the graph was loaded."""
    steps = {f"{name}_lane": {lane_key(name): lane} for name, lane in outline.lanes.items() if name in LANES}
    steps["custom_lanes"] = {lane_key(name): lane for name, lane in outline.lanes.items() if name not in LANES}
    steps["custom_lanes"][_CUSTOM_LANES] = LaneOutline(description=_CUSTOM_ABOUT, invariants={})
    lanes = [_lanes_step(name, own, upstream) for name, own in steps.items()]
    tables = table_assets(upstream, [key for lane in lanes for key in lane.keys])
    return StepAssets([*lanes, *tables.assets], tables.outputs)


def lane_key(name: str) -> dg.AssetKey:
    return dg.AssetKey(f"{name}_lane")


def _lanes_step(
    name: str, lanes: dict[dg.AssetKey, LaneOutline], upstream: Sequence[dg.AssetKey]
) -> dg.AssetsDefinition:
    @dg.multi_asset(
        name=name,
        specs=[
            dg.AssetSpec(key, deps=upstream, description=lane.description, group_name="evaluation", skippable=True)
            for key, lane in lanes.items()
        ],
        check_specs=[
            dg.AssetCheckSpec(check, asset=key, description=about, blocking=True)
            for key, lane in lanes.items()
            for check, about in {CASES_CHECK: _CASES_PASS, **lane.invariants}.items()
        ],
        can_subset=True,
    )
    @step
    def evaluated(context: dg.AssetExecutionContext, run: dg.ResourceParam[Run]) -> Iterator[StepEvent]:
        if _CUSTOM_LANES not in (wanted := selected(context)):
            for key in wanted:
                yield from _run_lane(context, run, key.path[-1].removesuffix("_lane"))
            return
        names = [name for name in run.lane_names() if name not in LANES]
        for name in names:
            yield from _run_lane(context, run, name)
        results = list(map(run.lane, names))
        yield made(_CUSTOM_LANES, _version(run, results), {**_origin_metadata(results), "lanes": lanes_table(results)})
        yield _cases_check(_CUSTOM_LANES, results)

    return evaluated


def _run_lane(context: dg.AssetExecutionContext, run: Run, name: str) -> Iterator[StepEvent]:
    key, result = lane_key(name), run.lane(name)
    metadata = {
        "status": text(result.status),
        **_origin_metadata([result]),
        **{f"labels_{way}": count for way, count in ways_of(result).items()},
        "failing_cases": failing_table(result.failures),
        "seed": text(str(run.seed)),
        "reused_cases": result.reused,
        "parts": table((row for row in reuse_rows((), [result]) if row["why"]), ("part", "cases", "why")),
        "bands": table(band_rows(result), ("band", *_TALLY_COLUMNS)),
    }
    if key in context.assets_def.node_keys_by_output_name.values():
        yield made(key, _version(run, [result]), metadata)
    else:  # The lane came after the run was planned.
        yield dg.AssetMaterialization(key, metadata=metadata, tags={DATA_VERSION: _version(run, [result])})
    yield _cases_check(key, [result])
    yield from (_invariant_check(key, one) for one in result.invariants)


def _version(run: Run, results: Sequence[LaneResult]) -> str:
    found = [
        [one.lane, one.status, one.tally.columns, *(row | {"reused": None} for row in invariant_rows(one))]
        for one in results
    ]
    return digest([run.digest, run.scope, run.seed, found])


def lanes_table(results: Sequence[LaneResult]) -> dg.MetadataValue[Any]:
    rows = ({"lane": one.lane, "status": one.status, "answers": str(one.tally)} for one in results)
    return table(rows, ("lane", "status", "answers"))


def _cases_check(key: dg.AssetKey, results: Sequence[LaneResult]) -> dg.AssetCheckResult:
    reasons = [f"{result.lane}: {reason}" for result in results for reason in result.case_reasons]
    checked = sum(result.tally.total for result in results)
    metadata = {"status": text("failed" if reasons else "passed" if checked else "not_applicable"), "checked": checked}
    if not reasons:
        return check_result(key, CASES_CHECK, None, metadata)
    cases = [case for result in results for case in result.failures]
    metadata = counterexample("\n".join(reasons)) | metadata | {"failing_cases": failing_table(cases)}
    return check_result(key, CASES_CHECK, first_failures(reasons[0], cases), metadata)


def _invariant_check(key: dg.AssetKey, one: InvariantResult) -> dg.AssetCheckResult:
    metadata = {"status": text(one.status), "checked": one.checked, "reused": one.reused}
    fault = None if one.status in PASSING else f"{one.lane}: {one.invariant}: {one.counterexample or one.status}"
    return check_result(key, one.invariant, fault, metadata | counterexample(one.counterexample))


def _origin_metadata(results: Sequence[LaneResult]) -> dict[str, Any]:
    """A line for each origin, and its counts as numbers, which Dagster plots."""
    tallies = {origin: tally for origin, tally in by_origin(results).items() if tally.total}
    lines = {ORIGIN_NAMES[origin]: text(str(tally)) for origin, tally in tallies.items()}
    return lines | {f"{origin}_{name}": getattr(tally, name) for origin, tally in tallies.items() for name in OUTCOMES}
