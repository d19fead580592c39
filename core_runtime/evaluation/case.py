"""A case: a prompt, and what is expected of its answer."""

import json
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from core_runtime.assistant.conversation.mount import RuntimeConfig
from core_runtime.assistant.knowledge.rows import Row
from core_runtime.judging.sources import SourceText
from core_runtime.packs.canonical import sha256
from core_runtime.targets.target import Answer, Query

DueAnswer = Literal[
    "statement", "value", "yes", "no", "denial", "refusal", "not_stale", "expectation", "reference", "faithful"
]
GOLDEN, LOG = "golden", "log"
NEW_ROWS, EARLIER_ROWS = "new rows", "earlier rows"
"""The bands of a log that has grown."""


@dataclass(frozen=True, slots=True)
class Expectation:
    """Each field that is set is judged by the built-in scorer of its name.

    `keeps` is words that must appear in order. `scorers` names a team's own, each with its argument as JSON text.
    """

    verdict: str | None = None
    contains: tuple[str, ...] = ()
    excludes: tuple[str, ...] = ()
    grounding_source: str | None = None
    intent: str | None = None
    refusal: bool | str = False
    cites: tuple[str, ...] = ()
    keeps: tuple[str, ...] = ()
    matches: tuple[str, ...] = ()
    scorers: tuple[tuple[str, str], ...] = ()


class LabelGold(NamedTuple):
    """The ids of the rows that answer a label of a pack: the row that it names, then that row's sections."""

    pack_id: str
    rows: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Case:
    """`origin` is `written`, `derived` or `generated`, and `place` is the file and line of a written case.

    A written case `is_starter` if it stands as `core init` copied it. `on_probes` runs a case against the library's
    probe knowledge instead of the workspace's. A case with a `label` is judged by that, and not by `expect`.

    The fields from `lane` on are for judging free text. `wanted` says how, `rows` hold the answer, and `truth` is what
    they say. `value` is the part of it that is asked for. `false` is a premise that must not be affirmed, a term that
    must not be explained, or an old value that must not be given. `earlier` is what a past release said.
    A case with a `base` asks that one again, under a `voice` or in one of its `rewordings`.

    A log's case has its `logged` answer, and is not asked. `out_of_date` says how the packs contradict its reference.
    `metadata` has the further columns of its row, as JSON.
    """

    id: str
    prompt: str
    expect: Expectation = field(default_factory=Expectation)
    setup: tuple[str, ...] = ()
    config: RuntimeConfig = field(default_factory=RuntimeConfig)
    may_refuse: bool = False
    origin: str = "written"
    band: str = ""
    place: str = ""
    on_probes: bool = False
    label: LabelGold | None = None
    lane: str = ""
    wanted: DueAnswer = "expectation"
    truth: str = ""
    rows: tuple[Row, ...] = ()
    value: str = ""
    false: str = ""
    earlier: SourceText | None = None
    rewordings: tuple[str, ...] = ()
    voice: str = ""
    base: "Case | None" = None
    logged: Answer | None = None
    out_of_date: str | None = None
    metadata: str | None = None
    is_starter: bool = False

    @property
    def counted_as(self) -> str:
        """Its origin in every result. A starter case is none of the team's questions, but a self-test."""
        return "generated" if self.is_starter else self.origin

    @property
    def query(self) -> Query:
        """The part that a target may see."""
        return Query(self.prompt, self.setup, self.config, self.on_probes, self.voice)

    @property
    def key(self) -> str:
        """The same in two runs only if the question and its answer are."""
        return sha256(json.dumps([self.lane, self.id, self.prompt, self.setup, self.truth]).encode())[:16]

    @property
    def is_answerable(self) -> bool:
        """Whether a refusal would fall short."""
        expects_one = self.wanted in ("expectation", "reference", "faithful") and not self.expect.refusal
        return (expects_one or self.wanted in ("statement", "value", "yes", "no")) and not self.base
