"""Reruns journalled turns, keeping a separate `Conversation` for each journalled one. It does no I/O."""

from collections import Counter
from collections.abc import Iterator
from typing import Literal

from core_runtime.assistant.conversation.memory import Conversation
from core_runtime.assistant.conversation.mount import Mount
from core_runtime.assistant.conversation.proposal import Proposal
from core_runtime.assistant.conversation.response import ChatResponse
from core_runtime.assistant.english.terms import counted
from core_runtime.errors import NotFiledError
from core_runtime.serving.journal import KEEP_PROMPTS
from core_runtime.serving.turn_event import TurnEvent

Obstacle = Literal["redacted", "incomplete"]
_EXPLAINED: dict[Obstacle, str] = {
    "redacted": f"the journal is redacted and has no prompt. {KEEP_PROMPTS}",
    "incomplete": "an earlier turn of the conversation is missing. If the journal was split, join its parts in order.",
}


class Rerun:
    """Reruns turns in journal order. No proposal is queued, but one that the queue refused then is refused again."""

    def __init__(self) -> None:
        self._memories: dict[str, Conversation] = {}
        self._unfiled: str | None = None

    def obstacle(self, event: TurnEvent) -> Obstacle | None:
        """Why the turn cannot be rerun, or None if it can."""
        if event.content is None:
            return "redacted"
        memory = self._memories.get(event.conversation)
        return "incomplete" if event.turn_index != (memory.turns if memory else 0) else None

    def take(self, event: TurnEvent, mount: Mount) -> ChatResponse:
        """Rerun a turn. The caller has checked that `obstacle` returns None for it."""
        assert event.content is not None
        self._unfiled = event.content.unfiled
        memory = self._memories.setdefault(event.conversation, Conversation(self._submit))
        memory.withdraw(event.withdrawn)
        return memory.take(event.content.prompt, mount)

    def _submit(self, _proposal: Proposal) -> None:
        if self._unfiled:
            raise NotFiledError(self._unfiled)


def explained(obstacles: Counter[Obstacle]) -> Iterator[str]:
    for obstacle, count in obstacles.items():
        yield f"{counted(count, 'turn')} cannot be replayed: {_EXPLAINED[obstacle]}"
