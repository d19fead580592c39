"""The results of cases, invariants and lanes."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields
from typing import Literal, NamedTuple, get_args

from core_runtime.ratification.binomial import upper_bound

Outcome = Literal["correct", "refused", "wrong", "suspect", "unverified", "error", "set_aside"]
OUTCOMES: tuple[Outcome, ...] = get_args(Outcome)
WORST_FIRST: tuple[Outcome, ...] = ("wrong", "suspect", "error", "unverified", "refused", "set_aside", "correct")
CheckStatus = Literal["passed", "failed", "undecided", "not_applicable"]

ORIGIN_NAMES = {
    "written": "people's questions",
    "derived": "the packs' own rows",
    "generated": "the library's self-tests",
}
"""Summaries never add these together: only the first says whether the assistant is useful."""


class CaseResult(NamedTuple):
    """One answer to one case, as a row of `case_results`. `failed` says whether it counts against the lane by itself.

    What a target or its judge does not give is None. `offending` quotes the answer. The right answer stands in
    `document` and `section`, and `retrieved` says whether the answer's contexts held it. Where a `reviewer` had the
    last word, `judged_outcome` and `judged_detail` are what the judge had said.
    """

    lane: str
    case_id: str
    origin: str
    band: str
    prompt: str
    outcome: Outcome
    failed: bool
    detail: str
    surface: str
    verdict: str | None = None
    trace_hash: str | None = None
    refusal_reason: str | None = None
    grounding_source: str | None = None
    register_pack_id: str | None = None
    identity_pack_id: str | None = None
    anchor_lens_id: str | None = None
    rhetorical_style_id: str | None = None
    ethics_pack_id: str | None = None
    knowledge_pack_ids: Sequence[str] | None = None
    case_key: str | None = None
    voice: str | None = None
    repeat: int | None = None
    answerable: bool | None = None
    truth: str | None = None
    offending: Sequence[str] | None = None
    latency_ms: float | None = None
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    judge: str | None = None
    document: str | None = None
    section: str | None = None
    retrieved: bool | None = None
    cause: str | None = None
    answer_id: str | None = None
    claims: str | None = None
    sources: Sequence[str] | None = None
    earlier_turns: Sequence[str] | None = None
    reviewer: str | None = None
    judged_outcome: Outcome | None = None
    judged_detail: str | None = None
    out_of_date: str | None = None
    metadata: str | None = None


def grouped(results: Iterable[CaseResult], field: str) -> dict[str, list[CaseResult]]:
    groups: dict[str, list[CaseResult]] = {}
    for one in results:
        groups.setdefault(getattr(one, field), []).append(one)
    return groups


@dataclass(slots=True)
class Tally:
    """Counts answers. Of those that are correct or wrong, `repeated` are to a case that is already counted as either.

    Likewise `repeated_wrong` of the wrong ones.
    """

    correct: int = 0
    refused: int = 0
    wrong: int = 0
    error: int = 0
    unverified: int = 0
    suspect: int = 0
    repeated: int = 0
    repeated_wrong: int = 0
    set_aside: int = 0

    @classmethod
    def of(cls, results: Sequence[CaseResult]) -> "Tally":
        decided = [one for one in results if one.case_key and one.outcome in ("correct", "wrong")]
        wrong = [one for one in decided if one.outcome == "wrong"]
        again, wrong_again = (len(some) - len(grouped(some, "case_key")) for some in (decided, wrong))
        return cls(**Counter(str(one.outcome) for one in results), repeated=again, repeated_wrong=wrong_again)

    def add(self, outcome: Outcome) -> None:
        setattr(self, outcome, getattr(self, outcome) + 1)

    def __add__(self, other: "Tally") -> "Tally":
        return Tally(*(getattr(self, one.name) + getattr(other, one.name) for one in fields(self)))

    def __str__(self) -> str:
        return ", ".join(
            f"{count:,} {name.replace('_', ' ')}"
            for name, count in self.counts.items()
            if count or name not in ("suspect", "unverified", "set_aside")
        )

    @property
    def counts(self) -> dict[str, int]:
        return {outcome: getattr(self, outcome) for outcome in OUTCOMES}

    @property
    def total(self) -> int:
        return sum(self.counts.values())

    @property
    def wrong_upper_95(self) -> float:
        """The exact one-sided 95% upper bound (Clopper–Pearson) on the wrong rate among cases that were decided.

        A case is wrong if any of its repeats was, since repeats are alike.
        """
        return upper_bound(self.wrong - self.repeated_wrong, self.correct + self.wrong - self.repeated)

    @property
    def columns(self) -> dict[str, float]:
        """As SQL, JSON and Dagster give it."""
        return {**self.counts, "total": self.total, "wrong_upper_95": self.wrong_upper_95}


def tallies(results: Iterable[CaseResult], field: str) -> dict[str, Tally]:
    return {name: Tally.of(own) for name, own in grouped(results, field).items() if name}


@dataclass(frozen=True, slots=True)
class InvariantResult:
    """`reused` is how many of its checks an earlier run made. A check of a whole run has no `lane`."""

    invariant: str
    lane: str | None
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
    failures: tuple[CaseResult, ...] = ()
    case_reasons: tuple[str, ...] = ()
    invariants: tuple[InvariantResult, ...] = ()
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
        return self.status not in ("failed", "undecided")


def by_origin(lanes: Sequence[LaneResult]) -> dict[str, Tally]:
    """The outcomes of some lanes, for each origin, whether or not it has a case."""
    return {origin: sum((lane.origins.get(origin, Tally()) for lane in lanes), Tally()) for origin in ORIGIN_NAMES}
