"""An asset for each outside target, downstream of the candidate, with a check for each part of its gate."""

from collections.abc import Iterator

import dagster as dg

from core_pipelines.orchestration import tags
from core_pipelines.orchestration.assets.lanes import invariant_check, lanes_table
from core_pipelines.orchestration.assets.metadata import Result, explained, table, text
from core_pipelines.orchestration.outline import Outline
from core_runtime.evaluation.outcomes import InvariantResult, Tally
from core_runtime.evaluation.outside.gate import TARGET_CHECKS, pass_rates
from core_runtime.lifecycle.evaluation import Evaluation, Request, evaluate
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
            found = evaluate(
                Request(workspace, tags.trigger_of(context.run), name, run_id=f"{context.run.run_id}:{name}")
            )
        yield _materialized(found, {check.name for check in context.selected_asset_check_keys})

    return evaluated


def _materialized(found: Evaluation, selected: set[str]) -> Result:
    calls = found.calls
    assert calls
    target, answers = calls.target, calls.verdict.answers
    checks = {name: InvariantResult(name, None, "not_applicable", 0, None) for name in TARGET_CHECKS}
    checks |= {one.invariant: one for one in calls.verdict.checks}
    return dg.MaterializeResult(
        asset_key=target_key(target.name),
        data_version=dg.DataVersion(digest([target.fingerprint, found.candidate, found.run_id])),
        check_results=[invariant_check(checks[name]) for name in checks if name in selected],
        metadata={
            **Tally.of(answers).columns,
            "calls": calls.made,
            "approval_withdrawn": calls.withdrawn,
            "lanes": lanes_table(found.lanes),
            "failing_cases": table(
                (one.columns for one in pass_rates(answers) if one.passes < one.repeats), _CASE_COLUMNS
            ),
            "fingerprint": text(target.fingerprint),
            "candidate": text(str(found.candidate)),
        },
    )
