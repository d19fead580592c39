"""Ratification: an asset for each pack, and one for each family with a check for each gate."""

from collections.abc import Iterator, Sequence

import dagster as dg

from core_pipelines.orchestration.assets.metadata import (
    StepAssets,
    StepEvent,
    check_result,
    counterexample,
    made,
    selected,
    step,
    table,
    text,
)
from core_pipelines.orchestration.assets.pack_records import RATIFIED_CHECK, pack_key, ratify, record_changes
from core_pipelines.orchestration.assets.sources import CASES_AND_POLICY, source_key, sources
from core_pipelines.orchestration.outline import Outline
from core_runtime.evaluation.result_rows import reuse_rows
from core_runtime.lifecycle import Run
from core_runtime.packs.canonical import digest
from core_runtime.packs.families import FAMILIES, Family
from core_runtime.warehouse.tables import TableRow

PACK_TAG = "pack"


def ratification_assets(outline: Outline, upstream: Sequence[dg.AssetKey]) -> StepAssets:
    ratified = [_family_asset(family, outline) for family in FAMILIES.values()]
    ratified += [_pack_assets(family, outline) for family in FAMILIES.values() if outline.packs[family.name]]
    return StepAssets([sources, *ratified], [*(key for one in ratified for key in one.keys), *CASES_AND_POLICY])


def _pack_assets(family: Family, outline: Outline) -> dg.AssetsDefinition:
    packs = outline.packs[family.name]

    @dg.multi_asset(
        name=f"ratify_{family.name}_pack",
        specs=[
            dg.AssetSpec(
                pack_key(family.name, pack_id),
                deps=[source_key(family.name, one) for one in (pack_id, *refers_to)],
                description=f"The sealed {_spoken(family)} pack `{pack_id}`, and its mastery report.",
                group_name=f"{family.name}_packs",
                tags={PACK_TAG: ""},
                skippable=True,
            )
            for pack_id, refers_to in packs.items()
        ],
        check_specs=[
            dg.AssetCheckSpec(
                RATIFIED_CHECK, asset=pack_key(family.name, one), description="Every gate holds.", blocking=True
            )
            for one in packs
        ],
        can_subset=True,
    )
    @step
    def ratify_packs(context: dg.AssetExecutionContext, run: dg.ResourceParam[Run]) -> Iterator[StepEvent]:
        wanted = [key.path[-1] for key in selected(context)]
        found = {one.pack_id: one for one in ratify(run, family, wanted)}
        for one in filter(None, map(found.get, wanted)):
            if not one.faults:
                yield made(one.key, one.version, one.metadata())
            yield one.check()
        # With no verdict at all, a pack would otherwise leave the run green.
        if unjudged := [name for name in wanted if name not in found]:
            reasons = "\n".join(run.reasons) or "It is no longer in the workspace."
            raise dg.Failure(f"Not ratified: {', '.join(unjudged)}. {reasons}", allow_retries=False)

    return ratify_packs


def _family_asset(family: Family, outline: Outline) -> dg.AssetsDefinition:
    key, gates = dg.AssetKey(f"ratified_{family.name}"), outline.gates[family.name]

    @dg.asset(
        key=key,
        deps=[f"{family.name}_sources"],
        group_name="ratification",
        description=f"Every {_spoken(family)} pack's verdict, with a check for each gate.",
        check_specs=[
            dg.AssetCheckSpec(name, asset=key, description=about, blocking=True) for name, about in gates.items()
        ],
    )
    @step
    def ratified(context: dg.AssetExecutionContext, run: dg.ResourceParam[Run]) -> Iterator[StepEvent]:
        found = sorted(ratify(run, family), key=lambda one: not one.faults)
        planned = context.job_def.asset_layer.executable_asset_keys
        yield from record_changes(context, [one for one in found if one.key not in planned])
        rows: dict[str, list[TableRow]] = {name: [] for name in gates}
        for row in (row for one in found for row in one.gates):
            rows.setdefault(row["gate"], []).append(row)
        listing = (
            {"pack_id": one.pack_id, "ratified": not one.faults, "reasons": "\n".join(one.faults)} for one in found
        )
        reused = reuse_rows((one for one in run.ratifications if one.pack.family is family), ())
        metadata = {
            "ratified": sum(not one.faults for one in found),
            "failed": sum(bool(one.faults) for one in found),
            "packs": table(listing, ("pack_id", "ratified", "reasons")),
            "reuse": table((row for row in reused if row["why"]), ("part", "why")),
        }
        yield made(key, digest({one.pack_id: one.version for one in found}), metadata)
        yield from (_gate_check(key, name, own) for name, own in rows.items())

    return ratified


def _gate_check(key: dg.AssetKey, gate: str, rows: Sequence[TableRow]) -> dg.AssetCheckResult:
    """Only the packs that fail are listed. Each pack's own asset has all its gates."""
    failed, passed = ([row for row in rows if row["passed"] is wanted] for wanted in (False, True))
    status = "failed" if failed else "passed" if passed else "not_run" if rows else "not_applicable"
    fault = f"{failed[0]['pack_id']}: {failed[0]['detail']}" if failed else None
    metadata = counterexample(fault) | {"status": text(status), "checked": len(failed) + len(passed)}
    metadata |= {"packs": table(failed, ("pack_id", "detail"))} if failed else {}
    return check_result(key, gate, fault, metadata)


def _spoken(family: Family) -> str:
    return family.name.replace("_", " ")
