"""The asset that plots quality over time, and says where it has fallen."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import date
from typing import Any

import dagster as dg

from core_pipelines.orchestration.assets.metadata import StepEvent, made, step, table
from core_pipelines.orchestration.assets.targets import target_key
from core_pipelines.orchestration.outline import Outline
from core_pipelines.report.trends import Trend, trends
from core_runtime.packs.canonical import digest
from core_runtime.warehouse.store import TableStore
from core_runtime.warehouse.tables import LANE_SUMMARIES
from core_runtime.workspace.paths import Workspace
from core_runtime.workspace.settings import BUILTIN

TREND = dg.AssetKey("quality_trend")


def trend_asset(workspace: Workspace, outline: Outline) -> dg.AssetsDefinition:
    @dg.asset(key=TREND, deps=["case_results", *map(target_key, outline.targets)], group_name="trends")
    @step
    def quality_trend() -> Iterator[StepEvent]:
        """Rates on your own questions, for the packs and for each target. See Plots, and the tables by day."""
        yield made(TREND, trend_version(workspace) or "none", trend_metadata(workspace, outline.targets))

    return quality_trend


def trend_version(workspace: Workspace) -> str | None:
    ids = sorted({row["run_id"] for row in TableStore(workspace).rows(LANE_SUMMARIES, target=None, columns=("lane",))})
    return digest(ids) if ids else None


def trend_metadata(workspace: Workspace, targets: Sequence[str]) -> dict[str, Any]:
    """What the report shows. The numbers, which Dagster plots, are of each one's latest run."""
    found = {_of(one): one for one in trends(workspace, [BUILTIN, *targets])}
    days = sorted({run["recorded_at"].date() for one in found.values() for run in one.compared})

    def by_day(trend: Trend, counts: Mapping[str, tuple[int, int]]) -> dict[str, str]:
        cells: dict[date, list[str]] = {day: [] for day in days}
        for run in (one for one in trend.compared if one["run_id"] in counts):
            cells[run["recorded_at"].date()].append("{} of {}".format(*counts[run["run_id"]]))
        return {f"{day:%a %d %b}": ", then ".join(dict.fromkeys(own[:1] + own[-1:])) for day, own in cells.items()}

    in_all, worse, listed, rates = [], [], [], dict[str, float]()
    for of, trend in found.items():
        counts = {run["run_id"]: (round(run["correct_rate"] * run["cases"]), run["cases"]) for run in trend.runs}
        in_all.append({"of": of} | by_day(trend, counts))
        worse += [{"of": of, "document": name} | by_day(trend, own) for name, own in trend.fallen.items()]
        rates |= {f"{of}: {rate}": float(trend.runs[-1][f"{rate}_rate"]) for rate in ("correct", "unfaithful")}
        listed += [(of, run) for run in trend.runs]
    runs = (
        {
            "of": of,
            "ended (UTC)": f"{run['recorded_at']:%a %d %b %H:%M}",
            "correct": f"{run['correct_rate']:.0%} of {run['cases']:,}",
            "95% interval": f"{run['correct_low']:.0%} to {run['correct_high']:.0%}",
        }
        for of, run in sorted(listed, key=lambda one: one[1]["recorded_at"], reverse=True)
    )
    columns = [f"{day:%a %d %b}" for day in days]
    return {
        "correct by day": table(in_all, ("of", *columns)),
        "where it is worse": table(worse, ("of", "document", *columns)),
        **rates,
        "runs": table(runs, ("of", "ended (UTC)", "correct", "95% interval")),
    }


def _of(trend: Trend) -> str:
    return f"{'the packs' if trend.target == BUILTIN else trend.target}, {trend.questions} questions"
