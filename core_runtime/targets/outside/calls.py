"""One call to an outside assistant."""

from collections.abc import Awaitable, Callable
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
        turns = [
            {"role": ("user", "assistant")[at % 2], "content": text}
            for at, text in enumerate((*self.history, self.prompt))
        ]
        return [{"role": "system", "content": self.system}, *turns] if self.system else turns


Caller = Callable[[Call], Awaitable[Answer]]
