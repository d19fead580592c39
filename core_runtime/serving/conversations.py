"""A server's conversations, bounded in number and in size."""

import threading
import uuid
from collections import OrderedDict
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from core_runtime import limits
from core_runtime.assistant.conversation.memory import Conversation
from core_runtime.assistant.conversation.mount import Mount
from core_runtime.assistant.conversation.proposal import Proposal
from core_runtime.assistant.conversation.response import ChatResponse
from core_runtime.assistant.reading.question import Intent
from core_runtime.errors import InputError, NotFiledError


class ConversationFullError(InputError):
    """A conversation has reached its limit, and takes no more turns."""


class ServedConversation:
    """A memory, which `key` names in the journal. `unfiled` is why its last turn could file no proposal."""

    def __init__(self, submit: Callable[[Proposal], object] | None = None) -> None:
        self.key, self.memory = uuid.uuid4().hex, Conversation(self._file)
        self.unfiled: str | None = None
        self._submit, self._characters = submit, 0

    def take(self, prompt: str, mount: Mount, withdrawn: Iterable[str]) -> ChatResponse:
        self.unfiled = None
        self.memory.withdraw(withdrawn)
        response = self.memory.take(prompt, mount)
        if response.intent in (Intent.STATEMENT, Intent.CORRECTION) and not response.refusal:
            self._characters += len(prompt)
        return response

    def _file(self, proposal: Proposal) -> None:
        try:
            if self._submit:
                self._submit(proposal)
        except NotFiledError as error:
            self.unfiled = str(error)
            raise

    def require_room(self) -> None:
        if self.memory.turns >= limits.CONVERSATION_TURNS:
            reached = f"{limits.CONVERSATION_TURNS:,} turns"
        elif self._characters >= limits.CONVERSATION_CHARACTERS:
            reached = f"{limits.CONVERSATION_CHARACTERS:,} characters of statements and corrections"
        else:
            return
        raise ConversationFullError(
            f"This conversation has reached its limit of {reached}. Start another: leave out conversation_id."
        )


@dataclass(slots=True)
class ConversationSlot:
    """`held` is None until the first turn. `users` are the requests that have the seat or wait for it."""

    held: ServedConversation | None = None
    lock: threading.Lock = field(default_factory=threading.Lock)
    users: int = 0


class Conversations:
    """Past the limit, the one that was used longest ago is forgotten, unless it is in the middle of a turn."""

    def __init__(self) -> None:
        self._seats: OrderedDict[str, ConversationSlot] = OrderedDict()
        self._lock = threading.Lock()

    @contextmanager
    def seated(self, conversation_id: str) -> Iterator[ConversationSlot]:
        """Yield a conversation's seat, to one request at a time."""
        with self._lock:
            seat = self._seats.setdefault(conversation_id, ConversationSlot())
            self._seats.move_to_end(conversation_id)
            seat.users += 1
        try:
            with seat.lock:
                yield seat
        finally:
            with self._lock:
                seat.users -= 1
                if seat.held is None and not seat.users:
                    del self._seats[conversation_id]
                elif len(self._seats) > limits.CONVERSATIONS and (idle := self._longest_idle()):
                    del self._seats[idle]

    def _longest_idle(self) -> str | None:
        return next((name for name, seat in self._seats.items() if not seat.users), None)
