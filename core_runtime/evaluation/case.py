"""A case: a prompt, and what is expected of its answer."""

from dataclasses import dataclass, field

from core_runtime.assistant.conversation.mount import RuntimeConfig


@dataclass(frozen=True, slots=True)
class Expectation:
    """The gold. Derived cases also use `cites`, a row's id, and `keeps`, words that must appear in order."""

    verdict: str | None = None
    contains: tuple[str, ...] = ()
    excludes: tuple[str, ...] = ()
    grounding_source: str | None = None
    intent: str | None = None
    refusal: bool | str = False
    cites: str | None = None
    keeps: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Case:
    """`on_probes` runs it against the library's probe knowledge instead of the workspace's."""

    id: str
    prompt: str
    expect: Expectation
    setup: tuple[str, ...] = ()
    config: RuntimeConfig = field(default_factory=RuntimeConfig)
    may_refuse: bool = False
    origin: str = "written"
    band: str = ""
    place: str = ""
    on_probes: bool = False
