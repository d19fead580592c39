"""One call to an outside assistant."""

from collections.abc import Awaitable, Callable
from itertools import cycle
from typing import NamedTuple

from core_runtime.targets.target import Answer


class Call(NamedTuple):
    """`history` has the earlier prompts and replies of the `conversation`, in turn. `voice` names `system`."""

    prompt: str
    history: tuple[str, ...]
    system: str
    voice: str
    conversation: str
    repeat: int

    def messages(self) -> list[dict[str, str]]:
        """The conversation in OpenAI's form."""
        said = zip(cycle(("user", "assistant")), (*self.history, self.prompt))
        turns = [{"role": role, "content": text} for role, text in said]
        return [{"role": "system", "content": self.system}, *turns] if self.system else turns


Caller = Callable[[Call], Awaitable[Answer]]
