"""The promotion rule: whether a candidate's stored results let it go live. No I/O."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime

from pydantic import Field

from core_runtime.workspace.validation import Model

PASSING = ("passed", "not_applicable")
_BOUNDS_MATCHES = "matches_stay_within_their_licence"


class InvariantEvidence(Model):
    status: str
    checked: int
    counterexample: str | None
    reused: int | None = None


class LaneEvidence(Model):
    """A lane's latest result. `outcomes` is what its summary says; `stored_outcomes` counts its case rows.

    `reused` is how many of its cases were run by the earlier runs in `reused_from`, on the same inputs.
    `wrong_matches` is how many of the wrong ones are licensed matches, which an invariant bounds.
    """

    run_id: str
    recorded_at: datetime
    scope: str
    seed: int
    status: str
    reasons: tuple[str, ...]
    outcomes: dict[str, int]
    stored_outcomes: dict[str, int]
    invariants: dict[str, InvariantEvidence]
    reused: int | None = None
    reused_from: tuple[str, ...] | None = None
    wrong_matches: int = Field(default=0, exclude_if=lambda count: not count)


def blockers(required: Mapping[str, Sequence[str]], evidence: Mapping[str, LaneEvidence]) -> list[str]:
    """Why the evidence falls short of the required lanes and their invariants. Empty if it does not."""
    reasons = [
        f"lane {lane}: {fault}"
        for lane, invariants in required.items()
        if lane in evidence
        for fault in _faults(evidence[lane], invariants)
    ]
    if missing := [lane for lane in required if lane not in evidence]:
        which = "any lane" if len(missing) == len(required) else ", ".join(missing)
        reasons.append(f"this candidate has no full result for {which}. Run `core run` or `core test`.")
    return reasons


def _faults(lane: LaneEvidence, invariants: Sequence[str]) -> Iterator[str]:
    if lane.status not in PASSING:
        yield from lane.reasons or [f"its status is {lane.status}."]
        return
    if lane.outcomes != lane.stored_outcomes:
        yield f"its case rows ({_counts(lane.stored_outcomes)}) do not add up to its summary. Run `core run`."
    bounded = lane.wrong_matches if _BOUNDS_MATCHES in invariants else 0
    if lane.outcomes["wrong"] > bounded or lane.outcomes["error"]:
        yield f"it has wrong answers or errors ({_counts(lane.outcomes)})."
    measured = any(lane.outcomes.values()) or any(found.checked for found in lane.invariants.values())
    if lane.status == "passed" and not measured:
        yield "it measured nothing."
    for name in invariants:
        found = lane.invariants.get(name)
        if found is None:
            yield f"{name} has no result. Run `core run`."
        elif found.status not in PASSING:
            yield f"{name} failed: {found.counterexample}"
        elif found.status == "passed" and not found.checked:
            yield f"{name} checked nothing."


def _counts(outcomes: Mapping[str, int]) -> str:
    return ", ".join(f"{count} {outcome}" for outcome, count in outcomes.items())
