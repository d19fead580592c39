"""Each target's rates over time, from the saved query `quality_trend`, and the documents where it has fallen."""

from collections.abc import Sequence
from dataclasses import dataclass

from core_pipelines.scaffold import QUERIES
from core_runtime.warehouse.catalog import literal
from core_runtime.warehouse.query import query
from core_runtime.warehouse.tables import TableRow
from core_runtime.workspace.paths import Workspace

_PLOTTED, _COMPARED = 40, 8
_BY_DOCUMENT = """
    select target, if(origin = 'written', 'own', 'made'), coalesce(document, 'lane ' || lane), run_id,
        count(*) filter (outcome = 'correct'), count(*)
    from case_results where outcome <> 'set_aside' and run_id in ({}) group by all order by all
"""


@dataclass(frozen=True, slots=True)
class Trend:
    """`runs` are rows of the query, oldest first. `compared` has the last of each recent day, and the latest others.

    `fallen` has the documents that the last run did worse on than one of those did, the furthest fall first.
    Each has its correct answers and all its answers, by run.
    """

    target: str
    questions: str
    runs: Sequence[TableRow]
    compared: Sequence[TableRow]
    fallen: dict[str, dict[str, tuple[int, int]]]


def trends(workspace: Workspace, targets: Sequence[str]) -> list[Trend]:
    """Those that have fallen somewhere come first."""
    series: dict[tuple[str, str], list[TableRow]] = {(name, kind): [] for name in targets for kind in ("own", "made")}
    # The query as CORE ships it, since the workspace's copy may have other columns.
    columns, every = query(workspace, (QUERIES / "quality_trend.sql").read_text(encoding="utf-8"), writes=False)
    for row in (dict(zip(columns, one, strict=True)) for one in reversed(every)):
        series.get((row["target"], row["questions"]), []).append(row)
    compared = {key: _compared(runs) for key, runs in series.items() if runs}
    ids = ", ".join(literal(run["run_id"]) for runs in compared.values() for run in runs)
    counts: dict[tuple[str, str], dict[str, dict[str, tuple[int, int]]]] = {}
    rows = query(workspace, _BY_DOCUMENT.format(ids), writes=False)[1] if ids else []
    for target, questions, document, run_id, correct, answers in rows:
        counts.setdefault((target, questions), {}).setdefault(document, {})[run_id] = correct, answers
    found = (Trend(*key, series[key][-_PLOTTED:], runs, _fallen(counts[key], runs)) for key, runs in compared.items())
    return sorted(found, key=lambda one: not one.fallen)


def _compared(runs: Sequence[TableRow]) -> list[TableRow]:
    days = {run["recorded_at"].date(): at for at, run in enumerate(runs)}
    wanted = dict.fromkeys([*reversed(days.values()), *reversed(range(len(runs)))])
    return [runs[at] for at in sorted(list(wanted)[:_COMPARED])]


def _fallen(
    documents: dict[str, dict[str, tuple[int, int]]], runs: Sequence[TableRow]
) -> dict[str, dict[str, tuple[int, int]]]:
    """A document that is new has fallen if any answer from it is not correct."""
    *earlier, last = (run["run_id"] for run in runs)
    falls = {}
    for name, own in documents.items():
        if earlier and last in own:
            best = max((own[run][0] / own[run][1] for run in earlier if run in own), default=1)
            falls[name] = best - own[last][0] / own[last][1]
    return {name: documents[name] for name in sorted(falls, key=lambda name: -falls[name]) if falls[name] > 0}
