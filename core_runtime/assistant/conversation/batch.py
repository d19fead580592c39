"""Takes many turns at once, each in a new conversation."""

from collections.abc import Callable, Sequence
from typing import Any

from core_runtime.assistant.conversation.memory import Conversation
from core_runtime.assistant.conversation.mount import Mount
from core_runtime.assistant.conversation.response import ChatResponse
from core_runtime.assistant.conversation.turn import word
from core_runtime.assistant.conversation.turn_context import ReadPrompt
from core_runtime.assistant.reading.budget import Budget, with_own_budget

Request = tuple[Mount, str, Sequence[str]]
"""A mount, a prompt, and the prompts that are sent before it."""


def take_batch(requests: Sequence[Request]) -> list[ChatResponse | Exception]:
    """What `Conversation.take` gives or raises for each request. No work is shared between them.

    Every turn takes one step before any takes the next. A whole turn's code outgrows the processor's caches and one
    step's does not, so this is faster than one turn after another.
    """
    turns = [(Conversation(), with_own_budget().run) for _ in requests]
    states: list[Any] = list(requests)
    for step in _STEPS:
        for at, (conversation, run) in enumerate(turns):
            if not isinstance(states[at], Exception):
                try:
                    states[at] = run(step, conversation, states[at])
                except Exception as error:  # noqa: BLE001 - it is this turn's result, and the others go on
                    states[at] = error
    return states


def _read(conversation: Conversation, request: Request) -> ReadPrompt:
    mount, prompt, setup = request
    for earlier in setup:
        with Budget():
            conversation.take(earlier, mount)
    return conversation.read(prompt, mount)


_STEPS: tuple[Callable[[Conversation, Any], object], ...] = (
    _read,
    Conversation.consider,
    lambda _, turn: word(turn),
    Conversation.answer,
)
