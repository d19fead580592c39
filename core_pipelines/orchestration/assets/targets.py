"""An asset for each outside target, downstream of the candidate, with a check for each part of its gate."""

from collections.abc import Iterator
from dataclasses import asdict

import dagster as dg

from core_pipelines.orchestration import tags
from core_pipelines.orchestration.assets.metadata import Result, explained, table, text
from core_pipelines.orchestration.outline import Outline
from core_runtime.evaluation.outside.gate import TARGET_CHECKS, AnswerCounts
from core_runtime.evaluation.outside.target_case import TARGET_OUTCOMES
from core_runtime.lifecycle.target_run import TargetReport, TargetRun
from core_runtime.packs.canonical import digest
from core_runtime.workspace.paths import Workspace

TARGET_TAG = "core/target"
_ABOUT = "An outside assistant, asked about the working packs. No release waits for it."
_CASE_COLUMNS = ("lane", "case_id", "outcome", "pass_rate", "prompt", "surface", "detail")


def target_key(name: str) -> dg.AssetKey:
    return dg.AssetKey(["target", name])


def target_assets(workspace: Workspace, outline: Outline) -> list[dg.AssetsDefinition]:
    return [_target_asset(workspace, name) for name in outline.targets]


def _target_asset(workspace: Workspace, name: str) -> dg.AssetsDefinition:
    key = target_key(name)

    @dg.multi_asset(
        name=f"target_{name}",
        specs=[
            dg.AssetSpec(
                key, deps=["candidate"], description=_ABOUT, group_name="targets", tags={TARGET_TAG: ""}, skippable=True
            )
        ],
        can_subset=True,
        check_specs=[
            dg.AssetCheckSpec(check, asset=key, description=about, blocking=True)
            for check, about in TARGET_CHECKS.items()
        ],
    )
    def evaluated(context: dg.AssetExecutionContext) -> Iterator[Result]:
        # Beside the packs' own steps, it would wait for the lock that their run holds.
        if any(other.path[0] != key.path[0] for other in context.job_def.asset_layer.executable_asset_keys):
            context.log.warning(f"{name} was not asked: a target runs apart from the packs. Materialize it alone.")
            return
        with explained():
            report = TargetRun(workspace, name).run(tags.trigger_of(context.run), run_id=f"{context.run.run_id}:{name}")
        yield _materialized(report, {check.name for check in context.selected_asset_check_keys})

    return evaluated


def _materialized(report: TargetReport, selected: set[str]) -> Result:
    verdict = report.verdict
    cases = [
        one.shown._asdict() | {"pass_rate": one.passes / one.repeats}
        for one in verdict.cases()
        if one.passes < one.repeats
    ]
    lanes = ({"lane": lane, **asdict(AnswerCounts.of(own))} for lane, own in verdict.grouped("lane").items())
    checks = [
        dg.AssetCheckResult(
            check_name=check,
            passed=not (fault := verdict.faults.get(check)),
            metadata={"counterexample": text(fault)}
            if fault
            else {"status": text("passed" if check in verdict.faults else "not_applicable")},
        )
        for check in TARGET_CHECKS
        if check in selected
    ]
    return dg.MaterializeResult(
        asset_key=target_key(report.target.name),
        data_version=dg.DataVersion(digest([report.target.fingerprint, report.candidate, report.run_id])),
        check_results=checks,
        metadata={
            **asdict(verdict.counts),
            "calls": report.calls,
            "approval_withdrawn": report.withdrawn,
            "lanes": table(lanes, ("lane", *TARGET_OUTCOMES)),
            "failing_cases": table(cases, _CASE_COLUMNS),
            "fingerprint": text(report.target.fingerprint),
            "candidate": text(report.candidate),
        },
    )
