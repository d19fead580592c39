"""`ChatRuntime`: one conversation with a set of mounted packs."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from core_runtime.assistant.conversation.memory import Conversation
from core_runtime.assistant.conversation.mount import Mount, Mounter, RuntimeConfig
from core_runtime.assistant.conversation.offers import search_results
from core_runtime.assistant.conversation.proposal import Proposal
from core_runtime.assistant.conversation.response import ChatResponse, Offer
from core_runtime.errors import InputError
from core_runtime.judging.claim import CheckResult
from core_runtime.packs.pack_set import PackSet
from core_runtime.release_format.release import RELEASE_FILE, open_folder, open_live
from core_runtime.workspace.paths import Workspace

if TYPE_CHECKING:
    from core_runtime.assistant.conversation.review_queue import ReviewQueue


class ChatRuntime:
    """A conversation. Make one with `open` or `new_conversation`, and use it from one thread at a time."""

    def __init__(self, mount: Mount, workspace: Workspace | None = None) -> None:
        self._mount, self._workspace = mount, workspace
        self._claimant = os.urandom(16).hex() if workspace else ""
        self._conversation = Conversation(self._submit if workspace else None)

    @classmethod
    def open(cls, path: str | os.PathLike[str], config: RuntimeConfig | None = None) -> "ChatRuntime":
        """Open a workspace's live release, or a release folder. Raises a `CoreError` if either does not verify."""
        folder, config = Path(path), config or RuntimeConfig()
        if (folder / RELEASE_FILE).is_file():
            if config.draft:
                raise InputError(f"{folder} is a release, which has no draft. Open its workspace instead.")
            release = open_folder(folder)
            return cls(Mounter.of(release.packs, release.settings).mount(config))
        workspace = Workspace.at(folder)
        if config.draft:
            mounter = Mounter.of(PackSet.from_sources(workspace.packs), workspace.settings())
        else:
            release = open_live(workspace)
            mounter = Mounter.of(release.packs, release.settings)
        return cls(mounter.mount(config), workspace)

    def chat(self, prompt: str) -> ChatResponse:
        """Answer or refuse; it raises for no prompt text. A correction goes to the workspace's review queue, if any."""
        if not (self._workspace and self._conversation.proposals):
            return self._conversation.take(prompt, self._mount)
        self._conversation.withdraw(closed := self._queue().rejected(self._conversation.proposals))
        return replace(self._conversation.take(prompt, self._mount), notices=tuple(closed.values()))

    def search(self, query: str, limit: int = 10) -> list[Offer]:
        """The entries and passages closest to a query, best first. Nothing that a turn would refuse is found."""
        return search_results(self._mount, query, limit)

    def check(self, text: str, sources: Sequence[str] | None = None, question: str | None = None) -> CheckResult:
        """Cut a text into claims, and judge each against the packs or, if they are given, against `sources`.

        `question` is what the text answers. The judge is the workspace's, or for a release folder the default one.
        """
        from core_runtime.judging.pack_truth import check_claims

        return check_claims(self._mount, self._workspace, text, sources, question)

    def respond(self, prompt: str) -> str:
        """Like `chat`, but returns only the text of the reply, which is never empty."""
        return self.chat(prompt).surface

    async def arespond(self, prompt: str) -> str:
        """`respond`, for async callers. A turn is short, so it runs in place and turns keep their order."""
        return self.respond(prompt)

    def new_conversation(self) -> "ChatRuntime":
        """The same mounted packs, with an empty memory."""
        return ChatRuntime(self._mount, self._workspace)

    def _queue(self) -> "ReviewQueue":
        from core_runtime.assistant.conversation.review_queue import ReviewQueue

        assert self._workspace is not None
        return ReviewQueue(self._workspace)

    def _submit(self, proposal: Proposal) -> None:
        self._queue().submit(proposal, self._claimant)
