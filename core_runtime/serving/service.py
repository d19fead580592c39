"""Answers requests from the live release. Each turn is written to the journal before its response is returned."""

import secrets
import threading
import uuid
from collections import OrderedDict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, fields, replace
from typing import Self

from core_runtime import limits
from core_runtime.assistant.conversation.memory import Submit
from core_runtime.assistant.conversation.mount import Mount, MountRequest
from core_runtime.assistant.conversation.offers import offer_of
from core_runtime.assistant.conversation.response import ChatResponse, Offer
from core_runtime.assistant.conversation.review_queue import ReviewQueue
from core_runtime.assistant.expression.precedence import Arm
from core_runtime.assistant.knowledge.rows import Passage, Sense
from core_runtime.assistant.reading.budget import Budget
from core_runtime.judging.claim import Claim
from core_runtime.judging.pack_truth import check_claims
from core_runtime.packs.canonical import sha256
from core_runtime.packs.families import AXES
from core_runtime.release_format.library_digest import running_library
from core_runtime.serving.asked_questions import UnknownTurnError
from core_runtime.serving.background_prompts import is_background
from core_runtime.serving.conversations import (
    ConversationFullError,
    Conversations,
    ConversationSlot,
    ServedConversation,
)
from core_runtime.serving.feedback import feedback_path, give_feedback
from core_runtime.serving.follower import Follower, ServedRelease
from core_runtime.serving.journal import Journal, journal_path
from core_runtime.serving.replica import StoreLink
from core_runtime.serving.trial_budget import CostlyError, TrialBudget
from core_runtime.serving.turn_event import Content, Route, TurnEvent
from core_runtime.workspace.paths import Workspace

# For the work on a prompt that its budget does not count.
_STEPS_A_CHARACTER = 40
_KEEPS_NO_TEXT = "this server passes on nothing that you write, so no reviewer would see it. Tell the operator."
_ONLY_COMPARING = "a comparison is no conversation. Make the correction in a chat."


@dataclass(frozen=True, kw_only=True)
class TurnAnswer(ChatResponse):
    """One turn's answer or refusal. A `turn_index` of 0 says that the conversation started empty.

    `turn_id` is for feedback, and `sources` are the entries and passages that are cited.
    """

    conversation_id: str
    release: str
    turn_index: int
    turn_id: str
    sources: tuple[Offer, ...]


@dataclass(frozen=True)
class CheckedText:
    """A span counts Unicode code points."""

    claims: tuple[Claim, ...]
    faithful: bool | None
    judge: str
    release: str


@dataclass(frozen=True, slots=True)
class _MountedPrompt:
    prompt: str
    served: ServedRelease
    request: MountRequest
    mount: Mount


class Service:
    """Answers from a workspace's live release. Safe to call from many threads.

    Under a `TrialBudget`, a call that raises `CostlyError` has changed nothing.
    """

    def __init__(self, workspace: Workspace, *, include_content: bool = False, is_replica: bool = False) -> None:
        self.workspace, self.include_content, self.is_replica = workspace, include_content, is_replica
        self.link = StoreLink(workspace, is_replica=is_replica) if workspace.store_url() else None
        self.ways = dict.fromkeys(("exact", "matched", "offered", "refused"), 0)
        self.follower = Follower(workspace)
        self.journal = Journal(journal_path(workspace))
        self._queue = ReviewQueue(workspace)
        # A replica's queue goes to the store, and a correction is a user's text.
        self._files_corrections = include_content or not is_replica
        self._conversations, self._histories = Conversations(), Conversations()
        self._run_id, self._library = f"serve-{uuid.uuid4().hex}", running_library()
        self._askers, self._counting = OrderedDict[str, str | None](), threading.Lock()

    @contextmanager
    def linked(self) -> Iterator[Self]:
        """Keep in step with the store, if there is one, for the length of the block."""
        with self.link.running(self.follower.held) if self.link else nullcontext():
            yield self

    def fault(self, served: ServedRelease) -> str | None:
        """What is amiss with the release or the store."""
        return "\n".join(dict.fromkeys(filter(None, (served.fault, *(self.link.faults if self.link else ()))))) or None

    def turn(
        self,
        prompt: str,
        conversation_id: str | None = None,
        mount: MountRequest | None = None,
        asker: str | None = None,
    ) -> TurnAnswer:
        """One turn of a conversation, which starts empty if its id is new to this `asker` or was forgotten."""
        name = conversation_id or secrets.token_urlsafe(24)
        with self._conversations.locked((asker, name)) as slot:
            asked = _mounted_prompt(prompt, self.follower.current(), mount)
            return self._serve(slot, asked, name, asker)

    def turn_after(
        self, history: Sequence[str], prompt: str, mount: MountRequest | None = None, asker: str | None = None
    ) -> TurnAnswer:
        """One turn for a client that names no conversation, and sends its earlier prompts each time.

        The conversation is kept under those prompts for one next turn. Failing that, they are all taken again.
        """
        asked, name = _mounted_prompt(prompt, self.follower.current(), mount), secrets.token_urlsafe(24)
        before, after = ((asker, _history_key(prompts, asked.request)) for prompts in (history, (*history, prompt)))
        slot, earlier = ConversationSlot(), list[TurnEvent]()
        if history:
            with self._histories.locked(before) as kept:
                slot.conversation, kept.conversation = kept.conversation, None
            if not slot.conversation:
                slot.conversation, earlier = self._restored(history, asked, name, asker)
        try:
            served = self._serve(slot, asked, name, asker, earlier)
        except CostlyError:
            self._histories.keep(before, slot.conversation)
            raise
        self._histories.keep(after, slot.conversation)
        return served

    def _restored(
        self, history: Sequence[str], asked: _MountedPrompt, name: str, asker: str | None
    ) -> tuple[ServedConversation, list[TurnEvent]]:
        """A correction among the prompts was filed when it was first made, and is not filed again."""
        if TrialBudget.is_open():
            raise CostlyError
        conversation, events, work = ServedConversation(None if self._files_corrections else _KEEPS_NO_TEXT), [], 0
        for prompt in history:
            conversation.require_room()
            with Budget() as budget:
                events.append(self._take(replace(asked, prompt=prompt), conversation, name, (), "history")[1])
            if (work := work + budget.spent + _STEPS_A_CHARACTER * len(prompt)) > limits.HISTORY_WORK:
                raise ConversationFullError("This conversation is too long to take up again. Start a new one.")
        conversation.submit = self._submitter(name, asker)
        return conversation, events

    def _submitter(self, name: str, asker: str | None) -> Submit:
        if not self._files_corrections:
            return _KEEPS_NO_TEXT
        return lambda proposal: self._queue.submit(proposal, f"{asker}\n{name}" if asker else name)

    def _serve(
        self,
        slot: ConversationSlot,
        asked: _MountedPrompt,
        name: str,
        asker: str | None,
        earlier: Sequence[TurnEvent] = (),
    ) -> TurnAnswer:
        conversation = slot.conversation or ServedConversation(self._submitter(name, asker))
        conversation.require_room()
        route: Route = "background" if is_background(asked.prompt) else "turn"
        rejected = self._queue.rejected(conversation.proposals)
        # Take the conversation out of its slot until the turn is journalled. If that fails, its memory would hold a
        # turn that the journal lacks, so it is dropped.
        before, slot.conversation = slot.conversation, None
        try:
            response, event = self._take(asked, conversation, name, tuple(sorted(rejected)), route)
        except CostlyError:
            slot.conversation = before
            raise
        self.journal.append(*earlier, event)
        slot.conversation = conversation
        with self._counting:
            self.ways[_way(response)] += route == "turn"
            self._askers[event.turn_id] = asker
            if len(self._askers) > limits.TURNS_OPEN_TO_FEEDBACK:
                self._askers.popitem(last=False)
        cited = (asked.mount.knowledge.row(one.id) for one in response.evidence)
        sources = tuple(offer_of(row) for row in cited if isinstance(row, Sense | Passage))
        said = {one.name: getattr(response, one.name) for one in fields(response) if one.name != "notices"}
        place = event.model_dump(include={"release", "turn_index", "turn_id"})
        return TurnAnswer(**said, **place, notices=tuple(rejected.values()), conversation_id=name, sources=sources)

    def check(
        self, text: str, sources: Sequence[str] | None, question: str | None, mount: MountRequest | None = None
    ) -> CheckedText:
        now = self.follower.current()
        found = check_claims(now.mounts.mount(mount), self.workspace, text, sources, question)
        return CheckedText(found.claims, found.faithful, found.judge, now.release.candidate)

    def feedback(self, turn_id: str, helpful: bool, asker: str | None = None) -> None:
        """Record what the asker of a recent turn thought of its answer. A later opinion replaces an earlier one."""
        if self._askers.get(turn_id, "") != asker:
            raise UnknownTurnError("This server has given you no recent answer with that turn_id. Ask again first.")
        give_feedback(feedback_path(self.workspace), turn_id, helpful)

    def compare(self, prompt: str, axis: str, mount: MountRequest | None = None) -> tuple[str, dict[str, ChatResponse]]:
        """Answer a prompt under each pack of one axis. Returns the release's digest and the answers by pack id.

        Each answer is the first turn of a new conversation, and a correction makes no proposal.
        """
        served, taken = self.follower.current(), {}
        for pack in served.release.packs.of(AXES[axis]):
            asked = _mounted_prompt(prompt, served, (mount or MountRequest()).model_copy(update={axis: pack.id}))
            taken[pack.id] = self._take(asked, ServedConversation(_ONLY_COMPARING), None, (), "compare")
        self.journal.append(*(event for _, event in taken.values()))
        return served.release.candidate, {pack_id: response for pack_id, (response, _) in taken.items()}

    def _take(
        self,
        asked: _MountedPrompt,
        conversation: ServedConversation,
        name: str | None,
        withdrawn: tuple[str, ...],
        route: Route,
    ) -> tuple[ChatResponse, TurnEvent]:
        response = conversation.serve(asked.prompt, asked.mount, withdrawn)
        return response, TurnEvent.of(
            response,
            Content.of(response, asked.prompt, name, conversation.unfiled) if self.include_content else None,
            run_id=self._run_id,
            route=route,
            release=asked.served.release.candidate,
            library=self._library,
            conversation=conversation.key,
            turn_index=conversation.turns - 1,
            mount=asked.request,
            mounted=asked.served.mounts.filled(asked.request),
            withdrawn=withdrawn,
        )


def _way(response: ChatResponse) -> str:
    if response.refusal:
        return "offered" if response.offers else "refused"
    return "matched" if response.arm is Arm.MATCH else "exact"


def _history_key(prompts: Sequence[str], mount: MountRequest) -> str:
    return sha256(ascii((list(prompts), mount)).encode())


def _mounted_prompt(prompt: str, served: ServedRelease, request: MountRequest | None) -> _MountedPrompt:
    request = request or MountRequest()
    return _MountedPrompt(prompt, served, request, served.mounts.mount(request))
