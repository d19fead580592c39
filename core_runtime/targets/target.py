"""An assistant as lanes, scorers and the diff see it: a `Query` goes in, and an `Answer` comes out."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from core_runtime.assistant.conversation.mount import RuntimeConfig
from core_runtime.assistant.knowledge.rows import Evidence


class Query(NamedTuple):
    """A case without its expected answer. `setup` is sent first, in the same new conversation.

    Only CORE's runtime reads `config`, the packs to mount, and `on_probes`, which swaps the workspace's knowledge for
    the library's probe glossary.
    """

    prompt: str
    setup: tuple[str, ...]
    config: RuntimeConfig
    on_probes: bool


@dataclass(frozen=True, slots=True)
class Answer:
    """What a target said. Only `text` is always there; a field that the target does not give is None or empty.

    `evidence` is the rows that it cited, and `contexts` the passages that it answered from. `raw` is the target's own
    reply, which for CORE's runtime is the `ChatResponse`. `offers` is the ids of the rows that a refusal offered, and
    `matched` is true of a licensed match.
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
