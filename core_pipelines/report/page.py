"""Fills the report's template. Every value is escaped."""

from collections.abc import Sequence

from jinja2 import Environment, PackageLoader, StrictUndefined

from core_pipelines.report.report_data import ReportData
from core_pipelines.report.target_figures import offending_runs
from core_runtime.evaluation.lanes import LANES
from core_runtime.evaluation.outcomes import ORIGIN_NAMES, Tally
from core_runtime.evaluation.outside.causes import CAUSES
from core_runtime.evaluation.outside.grounds import truth_of
from core_runtime.lifecycle.status import State
from core_runtime.releases.diff import explain
from core_runtime.releases.diff.compare import GROUPS
from core_runtime.warehouse.tables import OUTCOMES, TableRow

_MOST_LISTED = 500
_HEADINGS: dict[State, str] = {
    "blocked": "Blocked",
    "stale": "A pack is behind its source",
    "not_evaluated": "Not evaluated yet",
    "needs_attention": "The live release needs attention",
    "live": "The working packs are live",
    "rolled_back": "Rolled back",
    "ready": "Ready to promote",
}


def render(findings: ReportData) -> str:
    environment = Environment(
        loader=PackageLoader("core_pipelines.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["number"] = "{:,}".format
    return environment.get_template("report.html").render(
        found=findings,
        heading=f"Release {findings.status.number}" if findings.released else _HEADINGS[findings.status.state],
        about={name: lane.description for name, lane in LANES.items()},
        causes=CAUSES,
        truth_of=truth_of,
        explain=explain,
        origins=ORIGIN_NAMES,
        origin_tally=_origin_tally,
        groups=GROUPS,
        offending_runs=offending_runs,
        most=_MOST_LISTED,
    )


def _origin_tally(lanes: Sequence[TableRow], origin: str) -> Tally:
    """The outcomes of one origin in some rows of `lane_summaries`."""
    return Tally(*(sum(lane[f"{origin}_{outcome}"] for lane in lanes) for outcome in OUTCOMES))
