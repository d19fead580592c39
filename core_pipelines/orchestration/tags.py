"""The tags that CORE puts on Dagster's runs, and what they say of a run."""

import dagster as dg

from core_runtime.evaluation.eval_context import Scope

SCOPE = "core/scope"
TRIGGER = "core/trigger"
# The digest of the working files when the run started. For a target's run, that of its settings too.
INPUTS = "core/inputs"
# In place of that digest, on a run that stopped with `core ui`.
INTERRUPTED = "interrupted"
# The candidate that the run formed.
CANDIDATE = "core/candidate"
# The only candidate that the run may promote.
EXPECTED = "core/expected"
# Before a target's name, on a run that selected the target beside the packs and so could not ask it.
WANTS = "core/wants/"
SENSOR = "dagster/sensor_name"
SCHEDULE = "dagster/schedule_name"
NIGHTLY_JOB = "nightly"
TARGETS_JOB = "evaluate_targets"


def scope_of(run: dg.DagsterRun) -> Scope:
    """The UI's Materialize button sends none of a job's tags, so the job's name counts too."""
    return "nightly" if run.job_name == NIGHTLY_JOB or run.tags.get(SCOPE) == "nightly" else "full"


def trigger_of(run: dg.DagsterRun) -> str:
    return run.tags.get(TRIGGER) or ("schedule" if SCHEDULE in run.tags else "sensor" if SENSOR in run.tags else "ui")
