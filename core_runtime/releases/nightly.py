"""Which failures of nightly runs still stand against a candidate. Only a later nightly run lifts one."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from pathlib import Path
from typing import Literal

from core_runtime.errors import StoreError
from core_runtime.releases.evidence import PASSING
from core_runtime.store.objects import open_store
from core_runtime.warehouse.store import TableStore
from core_runtime.warehouse.tables import BLOCKS, LANE_SUMMARIES, RUNS, TableRow
from core_runtime.workspace.json_files import parse_json
from core_runtime.workspace.paths import Workspace
from core_runtime.workspace.validation import Model, validate

NO_VERDICT = ("import", "regressions", "promote")
"""The steps that compare a candidate with its sources or with what is live. Their failure does not stand against it."""
_RACES = 10


class NightlyFailure(Model):
    """`lane` is None for what stopped a run outside its lanes."""

    run_id: str
    at: datetime
    lane: str | None
    reason: str


class NightlyRecord(Model):
    """What nightly runs found of one candidate: when each lane last ran, and the failures that stand.

    A lane that has had only ordinary runs has no time. Records of several workspaces add up in any order.
    """

    format_version: Literal[1] = 1
    lanes: Mapping[str, datetime | None] = {}
    failures: tuple[NightlyFailure, ...] = ()

    def __add__(self, other: "NightlyRecord") -> "NightlyRecord":
        lanes = {
            lane: max(filter(None, (self.lanes.get(lane), other.lanes.get(lane))), default=None)
            for lane in {**self.lanes, **other.lanes}
        }
        renewed = min((at or datetime.min for at in lanes.values()), default=datetime.min)
        found = dict.fromkeys((*self.failures, *other.failures))
        standing = (one for one in found if one.at >= ((lanes.get(one.lane) or one.at) if one.lane else renewed))
        return NightlyRecord(lanes=lanes, failures=tuple(standing))

    @classmethod
    def of(cls, summaries: Sequence[TableRow], runs: Sequence[TableRow], blocks: Sequence[TableRow]) -> "NightlyRecord":
        nightly = sorted((row for row in summaries if row["scope"] == "nightly"), key=lambda row: row["recorded_at"])
        failed = {
            row["run_id"]: row["recorded_at"] for row in runs if row["scope"] == "nightly" and row["passed"] is False
        }
        found = [
            (row["run_id"], row["recorded_at"], row["lane"], f"lane {row['lane']}: {reason}")
            for row in nightly
            if row["status"] not in PASSING
            for reason in row["reasons"] or ["it failed."]
        ]
        found += [
            (row["run_id"], failed[row["run_id"]], None, row["reason"])
            for row in blocks
            if row["run_id"] in failed and row["step"] not in NO_VERDICT
        ]
        lanes = dict.fromkeys(row["lane"] for row in summaries) | {row["lane"]: row["recorded_at"] for row in nightly}
        failures = (NightlyFailure(run_id=run_id, at=at, lane=lane, reason=why) for run_id, at, lane, why in found)
        return cls() + cls(lanes=lanes, failures=tuple(failures))

    @property
    def reasons(self) -> list[str]:
        return list(dict.fromkeys(f"nightly run {one.run_id[:8]} failed: {one.reason}" for one in self.failures))


def nightly_failures(workspace: Workspace, candidate: str) -> list[str]:
    """Those of this workspace, and of any other that shares its store."""
    return (_own(workspace, candidate) + _shared(workspace, candidate)[0]).reasons


def share_nightly(workspace: Workspace, candidate: str) -> None:
    """Tell the store, if there is one, of failures and of the runs that lift them."""
    if not (url := workspace.store_url()):
        return
    own = _own(workspace, candidate)
    for _ in range(_RACES):
        shared, version = _shared(workspace, candidate)
        if not (own.failures or shared.failures):
            return
        if open_store(url).swap(_key(candidate), (own + shared).model_dump_json().encode(), version):
            return
    raise StoreError(f"Other workspaces wrote {url}/{_key(candidate)} first, {_RACES} times over.")


def _own(workspace: Workspace, candidate: str) -> NightlyRecord:
    store = TableStore(workspace)
    return NightlyRecord.of(*(list(store.rows(table, candidate=candidate)) for table in (LANE_SUMMARIES, RUNS, BLOCKS)))


def _shared(workspace: Workspace, candidate: str) -> tuple[NightlyRecord, str | None]:
    if not (url := workspace.store_url()) or not (found := open_store(url).get(_key(candidate))):
        return NightlyRecord(), None
    document = parse_json(found.content.decode(errors="replace"), Path(f"the store's {_key(candidate)}"))
    return validate(NightlyRecord, document), found.version


def _key(candidate: str) -> str:
    return f"nightly/{candidate}.json"
