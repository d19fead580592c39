"""An asset for each outside target, downstream of the candidate. Its checks show its present state."""

from collections.abc import Iterator
from typing import Any

import dagster as dg

from core_pipelines.orchestration import tags
from core_pipelines.orchestration.assets.lanes import lanes_table
from core_pipelines.orchestration.assets.metadata import (
    StepEvent,
    check_result,
    explained,
    failing_table,
    failure,
    first_failures,
    made,
    text,
)
from core_runtime.errors import CoreError
from core_runtime.evaluation.outcomes import Tally
from core_runtime.evaluation.outside.gate import TARGET_CHECKS, pass_rates
from core_runtime.lifecycle.evaluation import Request, evaluate
from core_runtime.lifecycle.input_digests import inputs_digest
from core_runtime.lifecycle.outside.present_state import PresentState, present_states
from core_runtime.packs.canonical import digest
from core_runtime.targets.outside.kinds import load_target
from core_runtime.workspace.paths import Workspace

TARGET_TAG = "core/target"
_ABOUT = "An outside assistant or its log, judged against the working packs. No release waits for it."


def target_key(name: str) -> dg.AssetKey:
    return dg.AssetKey(["target", name])


def is_target(key: dg.AssetKey) -> bool:
    return key.path[0] == "target"


def stored_run_id(run: dg.DagsterRun, name: str) -> str:
    """Dagster's own id, unless the run asks several targets."""
    return run.run_id if len(run.asset_selection or ()) == 1 else f"{run.run_id}:{name}"


def target_inputs(workspace: Workspace, name: str) -> str:
    """Changes whenever the target or the working files do."""
    try:
        own = load_target(workspace, name).fingerprint
    except CoreError as error:
        own = str(error)
    return digest([own, inputs_digest(workspace)])


def target_asset(workspace: Workspace, name: str) -> dg.AssetsDefinition:
    key = target_key(name)

    @dg.multi_asset(
        name=f"target_{name}",
        specs=[
            dg.AssetSpec(
                key, deps=["candidate"], description=_ABOUT, group_name="targets", tags={TARGET_TAG: ""}, skippable=True
            )
        ],
        can_subset=True,
        check_specs=[dg.AssetCheckSpec(check, asset=key, description=about) for check, about in TARGET_CHECKS.items()],
    )
    def evaluated(context: dg.AssetExecutionContext) -> Iterator[StepEvent]:
        run, is_alone = context.run, all(map(is_target, context.job_def.asset_layer.executable_asset_keys))
        is_asked = is_alone and key in context.selected_asset_keys
        if is_asked:
            context.instance.add_run_tags(run.run_id, {TARGET_TAG: name, tags.INPUTS: target_inputs(workspace, name)})
            with explained():
                evaluate(Request(workspace, tags.trigger_of(run), name, run_id=stored_run_id(run, name)))
        elif key in context.selected_asset_keys:
            # Beside the packs' own steps, it would wait for the lock that their run holds.
            context.log.info(f"{name} is asked in a run of its own, once this one has ended.")
            context.instance.add_run_tags(run.run_id, {tags.WANTS + name: "true"})
        [state] = present_states(workspace, [name])
        if is_asked and state.run:
            yield made(key, state.run["run_id"], run_metadata(state))
        checks, selected = target_results(state), {check.name for check in context.selected_asset_check_keys}
        yield from (one for one in checks if one.check_name in selected)
        if is_asked and state.result in ("failed", "undecided"):
            raise failure([f"Target {name}: {state.result}.", *(one.description or "" for one in checks)])

    return evaluated


def target_results(state: PresentState) -> list[dg.AssetCheckResult]:
    """Red is what its latest run failed, until a run passes it. Yellow is undecided, or not checked on this content."""
    verdict, results = state.verdict, []
    is_current = verdict is not None and state.result == verdict.result
    for check in TARGET_CHECKS:
        fault = verdict.faults.get(check) if verdict else None
        about = None if is_current else state.message
        metadata = state_metadata(state)
        if verdict and fault:
            blamed = [one.shown for one in pass_rates(verdict.answers) if check in verdict.blames(one.shown)]
            about = first_failures(fault if is_current else f"{state.message} {fault}", blamed)
            metadata |= {"failing_cases": failing_table(blamed)}
        is_red = state.result == "unusable" or (verdict and fault and check not in verdict.undecided)
        results.append(check_result(target_key(state.name), check, about, metadata, is_red=bool(is_red)))
    return results


def run_metadata(state: PresentState) -> dict[str, Any]:
    """Only what stays true of its latest run: the Overview page shows this until the next, and no observation."""
    run, verdict = state.run, state.verdict
    assert run and verdict
    return {
        "latest_run": text(verdict.result),
        "failing_cases": failing_table([one.shown for one in pass_rates(verdict.answers) if one.passes < one.repeats]),
        **Tally.of(verdict.answers).columns,
        "calls": run["calls"],
        "lanes": lanes_table(list(verdict.lanes())),
        **{column: text(run[column][:12]) for column in ("fingerprint", "candidate")},
        "run_id": text(run["run_id"]),
    }


def state_metadata(state: PresentState) -> dict[str, Any]:
    """In a word each: a long line would push the table of failing cases off the screen."""
    approval = state.approval.state if state.approval else "unusable"
    return {"result": text(state.result.replace("_", " ")), "approval": text(approval.replace("_", " "))}
