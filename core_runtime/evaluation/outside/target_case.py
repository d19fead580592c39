"""A case for an outside assistant, and the result of asking it once."""

import json
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Literal, NamedTuple, TypeVar

from core_runtime.assistant.knowledge.rows import Row
from core_runtime.evaluation.case import Case
from core_runtime.judging.sources import SourceText
from core_runtime.packs.canonical import sha256

T = TypeVar("T")
DueAnswer = Literal["statement", "cell", "yes", "no", "denial", "refusal", "not_stale", "expectation"]
TargetOutcome = Literal["correct", "refused", "wrong", "unverified", "error"]
TARGET_OUTCOMES: tuple[TargetOutcome, ...] = ("correct", "refused", "wrong", "unverified", "error")


@dataclass(frozen=True, slots=True)
class TargetCase:
    """`wanted` says how the answer is judged. `rows` hold the answer, and `truth` is what they say.

    `false` is a premise that must not be affirmed, or a term that must not be explained. `earlier` is what a past
    release said. A case with a `base` asks that one again, under a `voice` or in one of its `rewordings`.
    """

    lane: str
    case: Case
    wanted: DueAnswer
    truth: str
    rows: tuple[Row, ...] = ()
    false: str = ""
    earlier: SourceText | None = None
    rewordings: tuple[str, ...] = ()
    voice: str = ""
    base: "TargetCase | None" = None

    @property
    def key(self) -> str:
        """The same in two runs only if the question and its answer are."""
        return sha256(json.dumps([self.lane, self.case.id, self.case.prompt, self.case.setup, self.truth]).encode())[
            :16
        ]

    @property
    def is_answerable(self) -> bool:
        """Whether a refusal would fall short."""
        due = self.wanted in ("statement", "cell", "yes", "no") or (
            self.wanted == "expectation" and not self.case.expect.refusal
        )
        return due and not self.base


class ScoredAnswer(NamedTuple):
    """One repeat of one case, with the names of its columns in `case_results`. `offending` quotes the answer."""

    lane: str
    case_id: str
    case_key: str
    origin: str
    band: str
    prompt: str
    voice: str
    repeat: int
    answerable: bool
    outcome: TargetOutcome
    detail: str
    surface: str
    truth: str
    offending: list[str]
    verdict: str | None
    latency_ms: float | None
    prompt_tokens: int | None
    completion_tokens: int | None


def shuffled(items: Iterable[T], seed: int, name: Callable[[T], str]) -> list[T]:
    """An order in which each item's place rests on its own name, so that an edit to a pack leaves most of a sample."""
    return sorted(items, key=lambda item: sha256(f"{seed}|{name(item)}".encode(errors="replace")))
