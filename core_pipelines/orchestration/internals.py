"""What Dagster does not publish and a true picture needs. Its minor version is pinned."""

import warnings
from collections.abc import Callable, Collection, Mapping

import dagster as dg
from dagster._core.definitions import data_version
from dagster._core.definitions.asset_checks.asset_check_evaluation import AssetCheckEvaluationTargetMaterializationData
from dagster._core.definitions.definitions_load_context import StateBackedDefinitionsLoader
from dagster._core.storage.asset_check_execution_record import AssetCheckExecutionRecordStatus as Status


def as_planned(describe: Callable[[], str], build: Callable[[str], dg.Definitions]) -> dg.Definitions:
    """`build(describe())`, except that a run's process gets the description that the run was planned on.

    It saves no time. Without it, a pack or check that is added or deleted before the run starts would break its plan.
    """

    class Loader(StateBackedDefinitionsLoader[str]):
        defs_key = "core/outline"

        def fetch_state(self) -> str:
            return describe()

        def defs_from_state(self, state: str) -> dg.Definitions:
            return build(state)

    with warnings.catch_warnings(action="ignore", category=dg.PreviewWarning):
        return Loader().build_defs()


def provenance_tags(run_id: str, inputs: Mapping[dg.AssetKey, str]) -> dict[str, str]:
    """The tags that let Dagster call an asset unsynced, which it writes itself only on a step's planned outputs.

    Planning every pack as an output costs each run 4 CPU seconds for 100 packs, changed or not, with empty bodies.
    """
    tags = {data_version.CODE_VERSION_TAG: run_id, data_version.DATA_VERSION_IS_USER_PROVIDED_TAG: "true"}
    for key, version in inputs.items():
        tags[data_version.get_input_data_version_tag(key)] = version
        tags[data_version.get_input_event_pointer_tag(key)] = data_version.NULL_EVENT_POINTER
    return tags


def made_from(tags: Mapping[str, str], inputs: Mapping[dg.AssetKey, str]) -> bool:
    """Whether the materialization with these tags was made from these versions of its inputs."""
    return all(tags.get(data_version.get_input_data_version_tag(key)) == version for key, version in inputs.items())


def check_target(
    instance: dg.DagsterInstance, key: dg.AssetKey
) -> AssetCheckEvaluationTargetMaterializationData | None:
    """The asset's latest materialization. The UI hides a check that names none and comes within the same second."""
    for made in instance.fetch_materializations(key, limit=1).records:
        return AssetCheckEvaluationTargetMaterializationData(
            storage_id=made.storage_id, run_id=made.run_id, timestamp=made.timestamp
        )
    return None


def shown_checks(
    instance: dg.DagsterInstance, keys: Collection[dg.AssetCheckKey]
) -> dict[dg.AssetCheckKey, dg.AssetCheckEvaluation | str]:
    """Each check's last result, or else the id of the run that has planned it since. Dagster publishes neither."""
    latest = instance.event_log_storage.get_latest_asset_check_execution_by_key(list(keys))
    return {key: (last.status is not Status.PLANNED and last.evaluation) or last.run_id for key, last in latest.items()}


def green_checks(instance: dg.DagsterInstance, keys: Collection[dg.AssetCheckKey]) -> set[dg.AssetCheckKey]:
    return {key for key, last in shown_checks(instance, keys).items() if not isinstance(last, str) and last.passed}


def hidden_results(instance: dg.DagsterInstance, run_id: str) -> list[tuple[str, dg.AssetCheckEvaluation]]:
    """The last result of each check that this run planned and has not evaluated, after the id of its own run."""
    storage, plan = instance.event_log_storage, dg.DagsterEventType.ASSET_CHECK_EVALUATION_PLANNED
    keys = [one.get_dagster_event().asset_check_planned_data.asset_check_key for one in instance.all_logs(run_id, plan)]
    return [
        (before.run_id, before.evaluation)
        for key, last in shown_checks(instance, keys).items()
        if last == run_id
        for before in storage.get_asset_check_execution_history(key, 1, status={Status.SUCCEEDED, Status.FAILED})
        if before.evaluation
    ]
