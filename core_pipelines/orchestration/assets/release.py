"""The comparison with the live release, and the live release itself."""

from collections.abc import Iterator, Sequence
from typing import Any

import dagster as dg

from core_pipelines.orchestration import tags
from core_pipelines.orchestration.assets.diff_metadata import release_changes
from core_pipelines.orchestration.assets.metadata import (
    StepAssets,
    StepEvent,
    check_result,
    counterexample,
    made,
    step,
    table,
    text,
)
from core_pipelines.orchestration.outline import Outline
from core_runtime.errors import CoreError
from core_runtime.lifecycle import Run, status
from core_runtime.packs.canonical import digest
from core_runtime.releases.candidate import form_candidate
from core_runtime.releases.ledger import LedgerEntry, read_ledger
from core_runtime.workspace.paths import Workspace

LIVE_RELEASE = dg.AssetKey("live_release")
_PASSES, _SOUND = "newest_candidate_passes", "no_alarms"
_LEDGER = ("number", "action", "restores", "at", "candidate")
_SHOWN_ENTRIES = 50


def regression_assets(outline: Outline, upstream: Sequence[dg.AssetKey]) -> StepAssets:
    about = "Every written case that is correct on the live release, and is still held, is correct on the candidate."
    check = dg.AssetCheckSpec("no_regression", asset="live_comparison", description=about, blocking=True)

    @dg.asset(deps=upstream, group_name="release", check_specs=[check])
    @step
    def live_comparison(run: dg.ResourceParam[Run]) -> Iterator[StepEvent]:
        """The candidate's written cases, against how the live release answers them."""
        fault = "\n".join(reasons := run.check_regressions())
        yield made(check.asset_key, digest([run.digest, reasons]), {"regressions": len(reasons)})
        yield check_result(check.asset_key, check.name, fault, counterexample(fault))

    return StepAssets([live_comparison], [*upstream, live_comparison.key])


def release_assets(outline: Outline, upstream: Sequence[dg.AssetKey]) -> StepAssets:
    @dg.asset(key=LIVE_RELEASE, deps=upstream, group_name="release", output_required=False)
    @step
    def live_release(context: dg.AssetExecutionContext, run: dg.ResourceParam[Run]) -> Iterator[StepEvent]:
        """What `core ask` answers from. It checks the stored evidence itself, even when materialized alone."""
        expected = context.run.tags.get(tags.EXPECTED)
        try:
            promotion = run.promote(expected)
        except CoreError:
            if expected is None or _working_candidate(run.workspace) == expected:
                raise
            context.log.info("The working packs were edited again, so this candidate gives way to the next one.")
            run.cancel()
            return
        metadata = release_metadata(context.instance, run.workspace, read_ledger(run.workspace))
        metadata |= {"changed": promotion.changed, "repaired": promotion.repaired}
        yield made(LIVE_RELEASE, promotion.candidate, metadata)

    return StepAssets([live_release], [LIVE_RELEASE])


def _working_candidate(workspace: Workspace) -> str | None:
    try:
        return form_candidate(workspace).digest
    except CoreError:
        return None


def release_metadata(
    instance: dg.DagsterInstance, workspace: Workspace, ledger: Sequence[LedgerEntry]
) -> dict[str, Any]:
    """What the live release changed, which runs evaluated it, who signed it, and the latest entries."""
    live = ledger[-1]
    evaluated_by = {
        "evaluated_by" + f"_{at}" * (at > 1): dg.MetadataValue.dagster_run(run_id)
        if instance.get_run_by_id(run_id)
        else text(f"run {run_id}, which is not in Dagster's history")
        for at, run_id in enumerate(live.evidence_runs, start=1)
    }
    entries = (
        entry.model_dump() | {"at": f"{entry.at:%Y-%m-%d %H:%M} UTC", "candidate": entry.candidate[:12]}
        for entry in reversed(ledger[-_SHOWN_ENTRIES:])
    )
    return {
        "release": live.number,
        "action": text(live.action),
        **evaluated_by,
        **release_changes(workspace, ledger),
        "rollbacks": sum(entry.action == "rollback" for entry in ledger),
        "ledger": table(entries, _LEDGER),
        "candidate": text(live.candidate),
        "signer": text(live.signer),
    }


def newest_candidate_result(reasons: Sequence[str]) -> dg.AssetCheckResult:
    """A warning and no error, because the live release goes on serving."""
    fault = f"The working packs cannot go live: {reasons[0]}" if reasons else None
    metadata = {"blocked_because": text("\n".join(reasons))} if reasons else {}
    return check_result(LIVE_RELEASE, _PASSES, fault, metadata, is_red=False)


def release_results(workspace: Workspace) -> list[dg.AssetCheckResult]:
    """What `core status` says."""
    found = status(workspace)
    reasons = [*found.faults, *(one.message for one in found.stale), *found.unevaluated] or found.blockers
    alarms = found.alarms or ([] if found.live else ["Nothing is live yet."])
    sound = check_result(LIVE_RELEASE, _SOUND, "\n".join(alarms), {}, is_red=bool(found.alarms))
    return [newest_candidate_result(reasons), sound]


def release_checks(workspace: Workspace) -> dg.AssetChecksDefinition:
    about = {
        _PASSES: "The working packs have been evaluated as they are now, and nothing blocks them.",
        _SOUND: "The live release and its ledger are whole, and no nightly failure stands against it.",
    }

    @dg.multi_asset_check(
        specs=[dg.AssetCheckSpec(name, asset=LIVE_RELEASE, description=one) for name, one in about.items()],
        can_subset=True,
    )
    def live_release_checks(context: dg.AssetCheckExecutionContext) -> Iterator[dg.AssetCheckResult]:
        selected = {key.name for key in context.selected_asset_check_keys}
        yield from (one for one in release_results(workspace) if one.check_name in selected)

    return live_release_checks
