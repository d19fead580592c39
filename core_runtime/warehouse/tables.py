"""The tables of the warehouse, with their pinned schemas."""

from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

import pyarrow as pa

TableRow = dict[str, Any]
ORIGINS = ("written", "derived", "generated")
OUTCOMES = ("correct", "refused", "wrong", "error")

_TEXT, _COUNT, _FLAG, _RATE, _TEXTS = pa.string(), pa.int64(), pa.bool_(), pa.float64(), pa.list_(pa.string())
# UTC with no zone attached: DuckDB's Python client needs pytz to return a zoned timestamp.
_TIME = pa.timestamp("us")
_TALLY = {**dict.fromkeys((*OUTCOMES, "total"), _COUNT), "wrong_upper_95": _RATE}
_AXES = ("register_pack_id", "identity_pack_id", "anchor_lens_id", "rhetorical_style_id", "ethics_pack_id")
_MOUNT = {**dict.fromkeys(_AXES, _TEXT), "knowledge_pack_ids": _TEXTS}
_SEAL = dict.fromkeys(("family", "pack_id", "pack_source_sha256", "report_sha256"), _TEXT)


@dataclass(frozen=True, slots=True)
class Table:
    """A column may be added to a schema, but never retyped: older files keep the type that they were written with."""

    name: str
    description: str
    schema: pa.Schema

    @property
    def has_target(self) -> bool:
        return "target" in self.schema.names


def now() -> datetime:
    """The present moment, as the tables store it."""
    return datetime.now(UTC).replace(tzinfo=None)


def _table(name: str, description: str, /, **columns: pa.DataType) -> Table:
    """Define a table, and list it in `TABLES`."""
    schema = pa.schema({"run_id": _TEXT, "candidate": _TEXT, "recorded_at": _TIME, **columns})
    return TABLES.setdefault(name, Table(name, description, schema))


TABLES: dict[str, Table] = {}
RUNS = _table(
    "runs",
    "One row per run, however it ended.",
    started_at=_TIME,
    trigger=_TEXT,
    scope=_TEXT,
    seed=_COUNT,
    passed=_FLAG,
    promoted=_FLAG,
    target=_TEXT,
    fingerprint=_TEXT,
    calls=_COUNT,
    result=_TEXT,
)
BLOCKS = _table("blocks", "One row per reason why a run is blocked.", step=_TEXT, reason=_TEXT, target=_TEXT)
RATIFICATIONS = _table(
    "ratifications",
    "One row per pack that a run put through its gates.",
    **_SEAL,
    version=_TEXT,
    ratified=_FLAG,
    reused_from=_TEXT,
)
GATE_RESULTS = _table(
    "gate_results",
    "One row per gate and pack.",
    family=_TEXT,
    pack_id=_TEXT,
    gate=_TEXT,
    passed=_FLAG,
    detail=_TEXT,
    threshold=_TEXT,
    reused_from=_TEXT,
)
CONFLICTS = _table(
    "conflicts",
    "One row per open conflict that a run's ratification found.",
    conflict_id=_TEXT,
    kind=_TEXT,
    blocks=_FLAG,
    **{f"{side}_{name}": _TEXT for side in ("first", "second") for name in ("id", "source", "text")},
)
CANDIDATE_PACKS = _table("candidate_packs", "One row per sealed pack in a run's candidate.", **_SEAL)
CASE_RESULTS = _table(
    "case_results",
    "One row per case and mount.",
    **dict.fromkeys(("lane", "case_id", "origin", "band", "prompt"), _TEXT),
    **_MOUNT,
    outcome=_TEXT,
    failed=_FLAG,
    **dict.fromkeys(("detail", "surface", "trace_hash", "verdict", "refusal_reason", "grounding_source"), _TEXT),
    reused_from=_TEXT,
    **dict.fromkeys(("target", "case_key", "voice", "truth", "judge"), _TEXT),
    **dict.fromkeys(("repeat", "prompt_tokens", "completion_tokens"), _COUNT),
    answerable=_FLAG,
    offending=_TEXTS,
    latency_ms=_RATE,
    **dict.fromkeys(("document", "section", "cause"), _TEXT),
    retrieved=_FLAG,
    **dict.fromkeys(("answer_id", "claims", "reviewer", "judged_outcome", "judged_detail"), _TEXT),
    **dict.fromkeys(("sources", "earlier_turns"), _TEXTS),
    **dict.fromkeys(("out_of_date", "metadata"), _TEXT),
)
LANE_SUMMARIES = _table(
    "lane_summaries",
    "One row per lane: its verdict, and its outcomes in all and by origin.",
    lane=_TEXT,
    status=_TEXT,
    scope=_TEXT,
    seed=_COUNT,
    **_TALLY,
    **{f"{origin}_{count}": _COUNT for origin in ORIGINS for count in (*OUTCOMES, "total")},
    reasons=_TEXTS,
    reused=_COUNT,
    reused_from=_TEXTS,
    target=_TEXT,
    unverified=_COUNT,
    suspect=_COUNT,
    set_aside=_COUNT,
)
BAND_SUMMARIES = _table(
    "band_summaries",
    "One row per band of a lane's cases.",
    lane=_TEXT,
    band=_TEXT,
    **_TALLY,
    target=_TEXT,
    unverified=_COUNT,
    suspect=_COUNT,
    set_aside=_COUNT,
)
INVARIANT_RESULTS = _table(
    "invariant_results",
    "One row per invariant, with a counterexample where it fails.",
    invariant=_TEXT,
    lane=_TEXT,
    status=_TEXT,
    checked=_COUNT,
    counterexample=_TEXT,
    reused=_COUNT,
    target=_TEXT,
)
REUSE = _table(
    "reuse",
    "One row per pack and per part of a lane: the run that it was reused from, or why it ran.",
    **dict.fromkeys(("step", "part", "reused_from", "why"), _TEXT),
    cases=_COUNT,
)
RELEASES = _table(
    "releases",
    "One row per ledger entry.",
    number=_COUNT,
    action=_TEXT,
    at=_TIME,
    entry_sha256=_TEXT,
    signer=_TEXT,
    restores=_COUNT,
)
APPROVALS = _table(
    "approvals",
    "One row per approval of an outside target, and per withdrawal of one.",
    number=_COUNT,
    **dict.fromkeys(("action", "target", "fingerprint", "entry_sha256", "signer"), _TEXT),
    at=_TIME,
)
TURNS = _table(
    "turns",
    "One row per journalled turn. `candidate` is the release that served it, and `run_id` the server.",
    **dict.fromkeys(("turn_id", "route", "conversation"), _TEXT),
    turn_index=_COUNT,
    **_MOUNT,
    **dict.fromkeys(("trace_hash", "intent", "verdict", "refusal_reason", "grounding_source"), _TEXT),
    **dict.fromkeys(("epistemic_state", "arm", "band"), _TEXT),
    alignment=_RATE,
    boundaries_crossed=_TEXTS,
    commitments_fired=_TEXTS,
    pipeline_status=_TEXT,
    library=_TEXT,
    redacted=_FLAG,
    **dict.fromkeys(("conversation_id", "prompt", "surface", "blocking_text"), _TEXT),
    evidence_ids=_TEXTS,
    offer_ids=_TEXTS,
)
