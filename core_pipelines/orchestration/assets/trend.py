"""The asset that plots quality over time, and says where it has fallen."""

from collections.abc import Iterator
from datetime import date
from typing import Any

import dagster as dg

from core_pipelines.orchestration.assets.metadata import StepEvent, made, step, table
from core_pipelines.orchestration.assets.targets import target_key
from core_pipelines.orchestration.outline import Outline
from core_pipelines.report.trends import shipped_query
from core_runtime.packs.canonical import digest
from core_runtime.warehouse.store import TableStore
from core_runtime.warehouse.tables import LANE_SUMMARIES, TableRow
from core_runtime.workspace.paths import Workspace
from core_runtime.workspace.settings import BUILTIN

TREND = dg.AssetKey("quality_trend")
_DAYS = 7
_Counts = dict[tuple[str, ...], dict[date, tuple[int, int]]]
"""For each thing and day, how many answers were correct, and of how many."""


def trend_asset(workspace: Workspace, outline: Outline) -> dg.AssetsDefinition:
    @dg.asset(key=TREND, deps=["case_results", *map(target_key, outline.targets)], group_name="trends")
    @step
    def quality_trend() -> Iterator[StepEvent]:
        """Rates on your own questions, for the packs and for each target. See Plots, and the tables by day."""
        yield made(TREND, trend_version(workspace) or "none", trend_metadata(workspace))

    return quality_trend


def trend_version(workspace: Workspace) -> str | None:
    ids = sorted({row["run_id"] for row in TableStore(workspace).rows(LANE_SUMMARIES, target=None, columns=("lane",))})
    return digest(ids) if ids else None


def trend_metadata(workspace: Workspace) -> dict[str, Any]:
    """The numbers, which Dagster plots, are of each one's latest run."""
    runs = sorted(shipped_query(workspace, "quality_trend"), key=lambda row: row["recorded_at"])
    rates = {f"{_of(row)}: {rate}": float(row[f"{rate}_rate"]) for row in runs for rate in ("correct", "unfaithful")}
    in_all: _Counts = {}
    for row in runs:
        counts = round(row["correct_rate"] * row["cases"]), row["cases"]
        in_all.setdefault((_of(row),), {})[row["recorded_at"].date()] = counts
    by_document: _Counts = {}
    for row in shipped_query(workspace, "quality_by_day"):
        by_document.setdefault((_of(row), row["document"]), {})[row["day"]] = row["correct"], row["answers"]
    listed = (
        {
            "of": _of(row),
            "ended (UTC)": f"{row['recorded_at']:%a %d %b %H:%M}",
            "correct": f"{row['correct_rate']:.0%} of {row['cases']:,}",
            "95% interval": f"{row['correct_low']:.0%} to {row['correct_high']:.0%}",
        }
        for row in reversed(runs)
    )
    return {
        "correct by day": _days_table(in_all, ("of",), only_fallen=False),
        "where it is worse": _days_table(by_document, ("of", "document"), only_fallen=True),
        **rates,
        "runs": table(listed, ("of", "ended (UTC)", "correct", "95% interval")),
    }


def _days_table(counts: _Counts, keys: tuple[str, ...], *, only_fallen: bool) -> dg.MetadataValue[Any]:
    """A column for each of the last days that had a run. What has fallen furthest from its best day comes first."""
    days, found = sorted({day for own in counts.values() for day in own})[-_DAYS:], []
    for key, own in counts.items():
        rates = [own[day][0] / own[day][1] for day in days if day in own]
        cells = {f"{day:%a %d}": "{} of {}".format(*own[day]) if day in own else "" for day in days}
        if rates and ((fall := max(rates) - rates[-1]) or not only_fallen):
            found.append((fall, dict(zip(keys, key, strict=True)) | cells))
    columns = (*keys, *(f"{day:%a %d}" for day in days))
    return table((row for _, row in sorted(found, key=lambda one: -one[0])), columns)


def _of(row: TableRow) -> str:
    return f"{'the packs' if row['target'] == BUILTIN else row['target']}, {row['questions']} questions"
