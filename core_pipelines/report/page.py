"""Fills the report's template. Every value is escaped."""

from jinja2 import Environment, PackageLoader, StrictUndefined

from core_pipelines.report.plots import origin_tally, plots
from core_pipelines.report.report_data import ReportData
from core_pipelines.report.target_figures import offending_runs
from core_runtime.evaluation.outcomes import ORIGIN_NAMES
from core_runtime.evaluation.outside.causes import why_lines
from core_runtime.lifecycle.status import State
from core_runtime.releases.diff import explain
from core_runtime.releases.diff.compare import GROUPS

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
        plots=plots(findings.runs),
        explain=explain,
        origins=ORIGIN_NAMES,
        origin_tally=origin_tally,
        groups=GROUPS,
        offending_runs=offending_runs,
        why_lines=why_lines,
        most=_MOST_LISTED,
    )
