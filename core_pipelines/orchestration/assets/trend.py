"""The asset that plots quality over time, and says where it has fallen."""

from collections.abc import Iterator, Sequence
from datetime import date
from typing import Any

import dagster as dg

from core_pipelines.orchestration.assets.metadata import Result, explained, table
from core_pipelines.orchestration.assets.targets import target_key
from core_pipelines.orchestration.outline import Outline
from core_pipelines.scaffold import QUERIES
from core_runtime.packs.canonical import digest
from core_runtime.warehouse.query import query
from core_runtime.warehouse.store import TableStore
from core_runtime.warehouse.tables import LANE_SUMMARIES, TableRow
from core_runtime.workspace.paths import Workspace
from core_runtime.workspace.settings import BUILTIN

TREND = dg.AssetKey("quality_trend")
_DAYS = 7
_RUN_COLUMNS = ("of", "ended", "cases", "correct", "95% interval", "unfaithful")


def trend_asset(workspace: Workspace, outline: Outline) -> dg.AssetsDefinition:
    @dg.asset(key=TREND, deps=["case_results", *map(target_key, outline.targets)], group_name="trends")
    def quality_trend() -> Iterator[Result]:
        """Rates on your own questions, for the packs and for each target. See Plots, and the tables by day."""
        with explained():
            version = dg.DataVersion(trend_version(workspace) or "none")
            yield dg.MaterializeResult(data_version=version, metadata=trend_metadata(workspace))

    return quality_trend


def trend_version(workspace: Workspace) -> str | None:
    ids = sorted({row["run_id"] for row in TableStore(workspace).rows(LANE_SUMMARIES, target=None, columns=("lane",))})
    return digest(ids) if ids else None


def trend_metadata(workspace: Workspace) -> dict[str, Any]:
    """The numbers, which Dagster plots, are of each one's latest run."""
    runs, days = (_saved(workspace, name) for name in ("quality_trend", "quality_by_day"))
    latest = {row["target"]: row for row in reversed(runs)}
    rates = {
        f"{_named(target)}: {rate} on own questions": float(row[f"{rate}_rate"])
        for target, row in latest.items()
        for rate in ("correct", "unfaithful")
    }
    made = _by_day([row for row in days if row["questions"] == "made"], ("target",))
    rates |= {f"{target}: correct on made questions": _rate([*own.values()][-1]) for (target,), own in made.items()}
    listed = (
        (
            _named(row["target"]),
            f"{row['recorded_at']:%a %d %b %H:%M} UTC",
            row["cases"],
            f"{row['correct_rate']:.0%}",
            f"{row['correct_low']:.0%} to {row['correct_high']:.0%}",
            f"{row['unfaithful_rate']:.0%}",
        )
        for row in sorted(runs, key=lambda row: row["recorded_at"], reverse=True)
    )
    return {
        "correct by day": _days_table(days, ("target", "questions"), only_fallen=False),
        "where it is worse": _days_table(days, ("target", "questions", "document"), only_fallen=True),
        **rates,
        "runs": table((dict(zip(_RUN_COLUMNS, row, strict=True)) for row in listed), _RUN_COLUMNS),
    }


def _days_table(rows: Sequence[TableRow], keys: tuple[str, ...], *, only_fallen: bool) -> dg.MetadataValue[Any]:
    """A column for each of the last days that had a run. What has fallen furthest from its best day comes first."""
    days, found = sorted({row["day"] for row in rows})[-_DAYS:], []
    for key, own in _by_day([row for row in rows if row["day"] in days], keys).items():
        rates = list(map(_rate, own.values()))
        cells = {f"{day:%a %d}": "{} of {}".format(*own[day]) if day in own else "" for day in days}
        if (fall := max(rates) - rates[-1]) or not only_fallen:
            found.append((fall, {**dict(zip(keys, (_named(key[0]), *key[1:]), strict=True)), **cells}))
    columns = (*keys, *(f"{day:%a %d}" for day in days))
    return table((row for _, row in sorted(found, key=lambda one: -one[0])), columns)


def _by_day(rows: Sequence[TableRow], keys: Sequence[str]) -> dict[tuple[str, ...], dict[date, tuple[int, int]]]:
    """How many answers were correct, of how many."""
    found: dict[tuple[str, ...], dict[date, tuple[int, int]]] = {}
    for row in rows:
        own = found.setdefault(tuple(row[key] for key in keys), {})
        correct, answers = own.get(row["day"], (0, 0))
        own[row["day"]] = correct + row["correct"], answers + row["answers"]
    return found


def _rate(counts: tuple[int, int]) -> float:
    return round(counts[0] / counts[1], 3)


def _named(target: str) -> str:
    return "the packs" if target == BUILTIN else target


def _saved(workspace: Workspace, name: str) -> list[TableRow]:
    """The shipped query, since the workspace's copy may have other columns."""
    columns, rows = query(workspace, (QUERIES / f"{name}.sql").read_text(encoding="utf-8"))
    return [dict(zip(columns, row, strict=True)) for row in rows]
