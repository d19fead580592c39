"""A case: a prompt, and what is expected of its answer."""

from dataclasses import dataclass, field
from typing import NamedTuple

from core_runtime.assistant.conversation.mount import RuntimeConfig
from core_runtime.targets.target import Query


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

    `on_probes` runs it against the library's probe knowledge instead of the workspace's. A case with a `label` is
    judged by that, and not by `expect`.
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

    @property
    def query(self) -> Query:
        """The part that a target may see."""
        return Query(self.prompt, self.setup, self.config, self.on_probes)
