"""Reruns journalled turns, keeping a separate `Conversation` for each journalled one. It does no I/O."""

from collections import Counter, defaultdict
from typing import Literal

from core_runtime.assistant.conversation.memory import Conversation
from core_runtime.assistant.conversation.mount import Mount
from core_runtime.assistant.conversation.response import ChatResponse
from core_runtime.assistant.english.terms import counted
from core_runtime.serving.journal import KEEP_PROMPTS
from core_runtime.serving.turn_event import Content, TurnEvent

Obstacle = Literal["redacted", "incomplete"]
_EXPLAINED: dict[Obstacle, str] = {
    "redacted": f"the journal is redacted and has no prompt. {KEEP_PROMPTS}",
    "incomplete": "an earlier turn of the conversation is missing. If the journal was split, join its parts in order.",
}


class Rerun:
    """Reruns turns in journal order. No proposal is queued, but one that the queue refused then is refused again."""

    def __init__(self) -> None:
        self._memories = defaultdict[str, Conversation](Conversation)
        self.obstacles = Counter[Obstacle]()

    def content_of(self, event: TurnEvent) -> Content | None:
        """The text of a turn that can be rerun. Any other turn is counted in `obstacles`."""
        if event.content and event.turn_index == self._memories[event.conversation].turns:
            return event.content
        self.obstacles["incomplete" if event.content else "redacted"] += 1
        return None

    def take(self, event: TurnEvent, said: Content, mount: Mount) -> ChatResponse:
        memory = self._memories[event.conversation]
        memory.submit = said.unfiled
        memory.withdraw(event.withdrawn)
        return memory.take(said.prompt, mount)


def explained(obstacles: Counter[Obstacle]) -> list[str]:
    return [f"{counted(count, 'turn')} cannot be replayed: {_EXPLAINED[one]}" for one, count in obstacles.items()]
