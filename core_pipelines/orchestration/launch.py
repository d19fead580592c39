"""The whole lifecycle as one Dagster run in this process, for `core run`."""

import dagster as dg

from core_pipelines.orchestration import tags
from core_pipelines.orchestration.assets import build_assets
from core_pipelines.orchestration.instance import open_instance
from core_pipelines.orchestration.jobs import EVALUATE, LIFECYCLE, NIGHTLY
from core_pipelines.orchestration.outline import outline_of
from core_pipelines.orchestration.resources import open_run_resource
from core_runtime.errors import CoreError, InputError
from core_runtime.lifecycle import Run

_QUIET = {"loggers": {"console": {"config": {"log_level": "CRITICAL"}}}}


def run_lifecycle(run: Run, *, promote: bool) -> Run:
    """Import, ratify, evaluate and, if asked and `core.toml` allows, promote. No sensor promotes after this run."""
    with run, open_instance(run.workspace) as instance:
        try:
            automatic = run.settings().promotion.mode == "automatic"
            registry = run.registry()
        except InputError:
            return run
        run.import_sources()
        if not run.passed:
            return run
        job = LIFECYCLE if promote and automatic else NIGHTLY if run.scope == "nightly" else EVALUATE
        assets = build_assets(outline_of(run.workspace, registry))
        definitions = dg.Definitions(assets=assets, jobs=[job], resources={"run": open_run_resource(run)})
        result = definitions.resolve_job_def(job.name).execute_in_process(
            _QUIET,
            instance,
            raise_on_error=False,
            run_id=run.run_id,
            tags={tags.TRIGGER: run.trigger, tags.SCOPE: run.scope},
        )
        if run.cancelled:
            raise KeyboardInterrupt
        # Dagster has caught these, but a bug or a full disk is no verdict on the packs.
        for error in run.errors:
            if not isinstance(error, CoreError):
                raise error
        if run.passed and not result.success:
            failure = result.get_run_failure_event()
            run.block("run", f"The run stopped: {failure.message}")
    return run
