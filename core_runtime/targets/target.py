"""An assistant as lanes, scorers and the diff see it: a `Query` goes in, and an `Answer` comes out."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol

from core_runtime.assistant.conversation.mount import RuntimeConfig
from core_runtime.assistant.knowledge.rows import Evidence

CONTENT_FILTER = "content_filter"
"""The `refusal_reason` of an answer whose text is CORE's own, because a filter let no reply through."""


class Query(NamedTuple):
    """A case without its expected answer. `setup` is sent first, in the same new conversation.

    Only CORE's runtime reads `config`, the packs to mount, and `on_probes`, which swaps the workspace's knowledge for
    the library's probe glossary. Only an outside target reads `voice`, which names a system prompt, and `repeat`.
    """

    prompt: str
    setup: tuple[str, ...] = ()
    config: RuntimeConfig = RuntimeConfig()
    on_probes: bool = False
    voice: str = ""
    repeat: int = 0


@dataclass(frozen=True, slots=True)
class Answer:
    """What a target said. Only `text` is always there; a field that the target does not give is None or empty.

    `evidence` is the rows that it cited, and `contexts` the passages that it answered from. `raw` is the target's own
    reply, which for CORE's runtime is the `ChatResponse`. `offers` is the ids of the rows that a refusal offered, and
    `matched` is true of a licensed match. `error` says why there is no answer, if there is none. `metadata`
    has the further columns of a recorded answer, as JSON.
    """

    text: str
    verdict: str | None = None
    refused: bool | None = None
    evidence: tuple[Evidence, ...] = ()
    contexts: tuple[str, ...] = ()
    refusal_reason: str | None = None
    grounding_source: str | None = None
    intent: str | None = None
    trace_hash: str | None = None
    raw: Any = field(default=None, repr=False, compare=False)
    offers: tuple[str, ...] = ()
    matched: bool = False
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    latency_ms: float | None = field(default=None, compare=False)
    error: str = ""
    metadata: str | None = None


class Target(Protocol):
    """What cases are put to: CORE's runtime, or an outside assistant of any kind."""

    def answers(self, queries: Sequence[Query]) -> list[Answer]:
        """An answer to each query, in order. One that fails has an `error`, and the others go on."""
