"""The jobs and the schedule. Evaluating and promoting are apart, so that a sensor stands between them."""

import dagster as dg

from core_pipelines.orchestration import tags
from core_pipelines.orchestration.assets.origins import ORIGIN_TAG
from core_pipelines.orchestration.assets.packs import PACK_TAG
from core_pipelines.orchestration.assets.release import LIVE_RELEASE
from core_pipelines.orchestration.assets.targets import TARGET_TAG
from core_pipelines.orchestration.assets.trend import TREND
from core_pipelines.orchestration.assets.warehouse import compacted_tables
from core_pipelines.orchestration.outline import Outline

# A step for each pack would cost more than its gates. Its family's step records it, and only when it has changed.
_PACKS = dg.AssetSelection.tag(PACK_TAG, "")
_RELEASE = dg.AssetSelection.assets(LIVE_RELEASE)
_ORIGINS = dg.AssetSelection.tag(ORIGIN_TAG, "")
_TARGETS = dg.AssetSelection.tag(TARGET_TAG, "")
_EVALUATION = (
    dg.AssetSelection.all() - _TARGETS - _ORIGINS - _PACKS - _RELEASE - dg.AssetSelection.key_prefixes(TREND.path)
)
_WITHOUT_COMPACTION = _EVALUATION - dg.AssetSelection.assets(compacted_tables)

EVALUATE = dg.define_asset_job(
    "evaluate", _WITHOUT_COMPACTION, description="Ratify the packs and run every lane on the candidate."
)
NIGHTLY = dg.define_asset_job(
    tags.NIGHTLY_JOB,
    _EVALUATION,
    run_tags={tags.SCOPE: "nightly"},
    description="The same, with every lane in full and a new seed for generated cases. It compacts the warehouse.",
)
PROMOTE = dg.define_asset_job(
    "promote", _RELEASE.without_checks(), description="Make the candidate live, if its evidence passes."
)
LIFECYCLE = dg.define_asset_job(
    "lifecycle",
    _EVALUATION | _RELEASE.without_checks(),
    description="Evaluate and promote in one run, as `core run` does.",
)
JOBS = [EVALUATE, NIGHTLY, PROMOTE, LIFECYCLE]
# Defined only where a pack follows a source.
IMPORT = dg.define_asset_job(
    "import_sources", _ORIGINS, description="Import each source that has changed, unless that undoes a hand edit."
)
# Defined only where there is an outside target.
TARGETS = dg.define_asset_job(tags.TARGETS_JOB, _TARGETS, description="Ask outside targets about the working packs.")


def nightly_schedule(outline: Outline) -> dg.ScheduleDefinition:
    hour, minute = map(int, outline.schedule.time.split(":"))
    note = f" Every run fails until this is mended, and a time that cannot be read is the default one: {outline.fault}"
    return dg.ScheduleDefinition(
        name="every_night",
        job=NIGHTLY,
        cron_schedule=f"{minute} {hour} * * *",
        execution_timezone=outline.schedule.timezone,
        default_status=dg.DefaultScheduleStatus.RUNNING,
        description="Runs every lane in full, at the time set in core.toml." + (note if outline.fault else ""),
    )
