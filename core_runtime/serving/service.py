"""Answers requests from the live release. Each turn is written to the journal before its response is returned."""

import secrets
import uuid
from dataclasses import dataclass, replace

from core_runtime.assistant.conversation.mount import Mount, MountRequest
from core_runtime.assistant.conversation.proposal import Proposal
from core_runtime.assistant.conversation.response import ChatResponse
from core_runtime.assistant.conversation.review_queue import ReviewQueue
from core_runtime.errors import NotFiledError
from core_runtime.packs.families import AXES
from core_runtime.release_format.library_digest import running_library
from core_runtime.serving.conversations import Conversations, ServedConversation
from core_runtime.serving.follower import Follower, ServedRelease
from core_runtime.serving.journal import Journal, journal_path
from core_runtime.serving.turn_event import TurnDetails, turn_event
from core_runtime.workspace.paths import Workspace


@dataclass(frozen=True, slots=True)
class ServedTurn:
    response: ChatResponse
    conversation_id: str
    release: str
    turn_index: int


@dataclass(frozen=True, slots=True)
class _MountedPrompt:
    prompt: str
    served: ServedRelease
    request: MountRequest
    mount: Mount


class Service:
    """Answers from a workspace's live release. Safe to call from many threads."""

    def __init__(self, workspace: Workspace, *, include_content: bool = False) -> None:
        self.workspace, self.include_content = workspace, include_content
        self.follower = Follower(workspace)
        self.journal = Journal(journal_path(workspace))
        self._queue = ReviewQueue(workspace)
        self._conversations = Conversations()
        self._run_id, self._library = f"serve-{uuid.uuid4().hex}", running_library()

    def turn(self, prompt: str, conversation_id: str | None = None, mount: MountRequest | None = None) -> ServedTurn:
        """One turn of a conversation, which starts empty if its id is new or was forgotten."""
        name = conversation_id or secrets.token_urlsafe(24)
        with self._conversations.locked(name) as slot:
            asked = _mounted_prompt(prompt, self.follower.current(), mount or MountRequest())
            conversation = slot.conversation or ServedConversation(lambda proposal: self._queue.submit(proposal, name))
            conversation.require_room()
            rejected = self._queue.rejected(conversation.memory.proposals)
            # Take the conversation out of its slot until the turn is journalled. If that fails, its memory would hold a
            # turn that the journal lacks, so it is dropped.
            slot.conversation = None
            response = self._take(asked, conversation, name, tuple(sorted(rejected)))
            response = replace(response, notices=tuple(rejected.values()))
            slot.conversation = conversation
            return ServedTurn(response, name, asked.served.release.candidate, conversation.memory.turns - 1)

    def compare(self, prompt: str, axis: str, mount: MountRequest | None = None) -> tuple[str, dict[str, ChatResponse]]:
        """Answer a prompt under each pack of one axis. Returns the release's digest and the answers by pack id.

        Each answer is the first turn of a new conversation, and a correction makes no proposal.
        """
        served, answers = self.follower.current(), {}
        for pack in served.release.packs.of(AXES[axis]):
            request = (mount or MountRequest()).model_copy(update={axis: pack.id})
            answers[pack.id] = self._take(
                _mounted_prompt(prompt, served, request), ServedConversation(_file_nothing), None, ()
            )
        return served.release.candidate, answers

    def _take(
        self, asked: _MountedPrompt, conversation: ServedConversation, name: str | None, withdrawn: tuple[str, ...]
    ) -> ChatResponse:
        response = conversation.take(asked.prompt, asked.mount, withdrawn)
        details = TurnDetails(
            run_id=self._run_id,
            route="turn" if name else "compare",
            release=asked.served.release.candidate,
            library=self._library,
            conversation=conversation.key,
            conversation_id=name,
            turn_index=conversation.memory.turns - 1,
            mount=asked.request,
            mounted=asked.served.mounts.filled(asked.request),
            withdrawn=withdrawn,
            prompt=asked.prompt,
            unfiled=conversation.unfiled,
        )
        self.journal.append(turn_event(details, response, include_content=self.include_content))
        return response


def _file_nothing(proposal: Proposal) -> None:
    raise NotFiledError("a comparison is no conversation. Make the correction in a chat.")


def _mounted_prompt(prompt: str, served: ServedRelease, request: MountRequest) -> _MountedPrompt:
    return _MountedPrompt(prompt, served, request, served.mounts.mount(request))
