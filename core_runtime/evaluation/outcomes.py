"""The results of cases, invariants and lanes."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from core_runtime.ratification.binomial import upper_bound

Outcome = Literal["correct", "refused", "wrong", "error"]
CheckStatus = Literal["passed", "failed", "not_applicable"]

ORIGIN_NAMES = {
    "written": "people's questions",
    "derived": "the packs' own rows",
    "generated": "the library's self-tests",
}
"""Summaries never add these together: only the first says whether the assistant is useful."""


class CaseResult(NamedTuple):
    """One case under one mount. `failed` says whether it counts against the lane by itself."""

    lane: str
    case_id: str
    origin: str
    band: str
    prompt: str
    register_pack_id: str
    identity_pack_id: str
    anchor_lens_id: str
    rhetorical_style_id: str
    ethics_pack_id: str
    knowledge_pack_ids: tuple[str, ...]
    outcome: Outcome
    failed: bool
    detail: str
    surface: str
    trace_hash: str
    verdict: str | None
    refusal_reason: str | None
    grounding_source: str | None


@dataclass(slots=True)
class Tally:
    correct: int = 0
    refused: int = 0
    wrong: int = 0
    error: int = 0

    def add(self, outcome: Outcome) -> None:
        setattr(self, outcome, getattr(self, outcome) + 1)

    def __add__(self, other: "Tally") -> "Tally":
        return Tally(
            self.correct + other.correct,
            self.refused + other.refused,
            self.wrong + other.wrong,
            self.error + other.error,
        )

    def __str__(self) -> str:
        return f"{self.correct:,} correct, {self.refused:,} refused, {self.wrong:,} wrong, {self.error:,} error"

    @property
    def total(self) -> int:
        return self.correct + self.refused + self.wrong + self.error

    @property
    def wrong_upper_95(self) -> float:
        """The exact one-sided 95% upper bound (Clopper–Pearson) on the wrong rate among cases that were decided."""
        return upper_bound(self.wrong, self.correct + self.wrong)


@dataclass(frozen=True, slots=True)
class InvariantResult:
    """`reused` is how many of its checks an earlier run made."""

    invariant: str
    lane: str
    status: CheckStatus
    checked: int
    counterexample: str | None
    reused: int = 0


@dataclass(frozen=True, slots=True)
class Reuse:
    """Whether a pack's gates or a shard of a lane ran. It names the run that it is `reused_from`, or `why` it ran."""

    part: str
    reused_from: str | None
    why: str | None
    cases: int = 0


@dataclass(frozen=True, slots=True)
class LaneResult:
    """`failures` holds the first few cases that were not correct and should have been."""

    lane: str
    status: CheckStatus
    tally: Tally
    origins: dict[str, Tally]
    bands: dict[str, Tally]
    failures: tuple[CaseResult, ...]
    case_reasons: tuple[str, ...]
    invariants: tuple[InvariantResult, ...]
    parts: tuple[Reuse, ...] = ()

    @property
    def reused(self) -> int:
        """How many of its cases were reused from an earlier run."""
        return sum(part.cases for part in self.parts if part.reused_from)

    @property
    def reasons(self) -> tuple[str, ...]:
        broken = (f"{one.invariant}: {one.counterexample}" for one in self.invariants if one.status == "failed")
        return (*self.case_reasons, *broken)

    @property
    def passed(self) -> bool:
        return self.status != "failed"


def by_origin(lanes: Sequence[LaneResult]) -> dict[str, Tally]:
    """The outcomes of some lanes, for each origin, whether or not it has a case."""
    return {origin: sum((lane.origins.get(origin, Tally()) for lane in lanes), Tally()) for origin in ORIGIN_NAMES}
