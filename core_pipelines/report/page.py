"""Fills the report's template. Every value is escaped."""

from jinja2 import Environment, PackageLoader, StrictUndefined

from core_pipelines.report.plots import origin_tally, plots
from core_pipelines.report.report_data import ReportData
from core_runtime.evaluation.outcomes import ORIGIN_NAMES
from core_runtime.releases.diff import explain
from core_runtime.releases.diff.compare import GROUPS

_MOST_LISTED = 500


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
        plots=plots(findings.runs),
        explain=explain,
        origins=ORIGIN_NAMES,
        origin_tally=origin_tally,
        groups=GROUPS,
        most=_MOST_LISTED,
    )
