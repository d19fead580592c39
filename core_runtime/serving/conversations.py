"""A server's conversations, bounded in number and in size."""

import threading
import uuid
from collections import OrderedDict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from core_runtime import limits
from core_runtime.assistant.conversation.memory import Conversation, Submit
from core_runtime.assistant.conversation.mount import Mount
from core_runtime.assistant.conversation.response import ChatResponse
from core_runtime.assistant.reading.question import Intent
from core_runtime.errors import InputError
from core_runtime.serving.trial_budget import CostlyError, TrialBudget

ConversationName = tuple[str | None, str]
"""The name of the token that began it, if any, and the id that the client knows it by."""


class ConversationFullError(InputError):
    """A conversation has reached its limit, and takes no more turns."""


class ServedConversation(Conversation):
    """A conversation on the server, with its size tracked against the limits. `key` is its random id in the journal."""

    def __init__(self, submit: Submit = None) -> None:
        super().__init__(submit)
        self.key, self._characters = uuid.uuid4().hex, 0

    def serve(self, prompt: str, mount: Mount, withdrawn: Iterable[str]) -> ChatResponse:
        proposals = dict(self.proposals)
        self.withdraw(withdrawn)
        try:
            response = self.take(prompt, mount)
        except CostlyError:
            self.proposals = proposals
            raise
        if response.intent in (Intent.STATEMENT, Intent.CORRECTION) and not response.refusal:
            self._characters += len(prompt)
        return response

    def require_room(self) -> None:
        if self.turns >= limits.CONVERSATION_TURNS:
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
    """A conversation and its lock.

    `conversation` is None until a turn succeeds. `users` counts the requests that hold the lock or wait for it.
    """

    conversation: ServedConversation | None = None
    lock: threading.Lock = field(default_factory=threading.Lock)
    users: int = 0


class Conversations:
    """Conversations by id. Past the limit, the least recently used one that no request is using is evicted."""

    def __init__(self) -> None:
        self._slots: OrderedDict[ConversationName, ConversationSlot] = OrderedDict()
        self._lock = threading.Lock()

    @contextmanager
    def locked(self, conversation_id: ConversationName) -> Iterator[ConversationSlot]:
        """Lock a conversation's slot and yield it, creating an empty slot if the id is new."""
        with self._lock:
            slot = self._slots.setdefault(conversation_id, ConversationSlot())
            if slot.users and TrialBudget.is_open():
                # The turn ahead may be a costly one, and those that waited for it could take every thread.
                raise CostlyError
            self._slots.move_to_end(conversation_id)
            slot.users += 1
        try:
            with slot.lock:
                yield slot
        finally:
            with self._lock:
                slot.users -= 1
                if slot.conversation is None and not slot.users:
                    del self._slots[conversation_id]
                else:
                    self._evict()

    def keep(self, conversation_id: ConversationName, conversation: ServedConversation | None) -> None:
        """Hold a conversation under an id, unless a request is using that id."""
        with self._lock:
            if conversation and not self._slots.setdefault(conversation_id, ConversationSlot()).users:
                self._slots[conversation_id].conversation = conversation
                self._evict()

    def _evict(self) -> None:
        """The caller holds the lock."""
        idle = (name for name, slot in self._slots.items() if not slot.users)
        if len(self._slots) > limits.CONVERSATIONS and (longest := next(idle, None)):
            del self._slots[longest]
