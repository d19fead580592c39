"""`ChatRuntime`: one conversation with a set of mounted packs."""

import os
import re
from pathlib import Path

from core_runtime.conversation.arms import Turn
from core_runtime.conversation.mounting import Mount, Mounter, RuntimeConfig
from core_runtime.conversation.response import ChatResponse
from core_runtime.conversation.turn import take_turn
from core_runtime.errors import InputError
from core_runtime.packs.packset import PackSet
from core_runtime.packs.release import RELEASE_FILE, open_folder, open_live
from core_runtime.packs.workspace import Workspace
from core_runtime.reasoning.vault import Vault

# Control characters and lone surrogates cannot be printed or stored. One for one, so that spans still fit the prompt.
_UNPRINTABLE = re.compile("[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\ud800-\udfff]")


class ChatRuntime:
    """A conversation. Make one with `open` or `new_conversation`, and use it from one thread at a time."""

    def __init__(self, mount: Mount) -> None:
        self._mount = mount
        self._vault = Vault()
        self._turns = 0

    @classmethod
    def open(cls, path: str | os.PathLike[str], config: RuntimeConfig | None = None) -> "ChatRuntime":
        """Open a workspace's live release, or a release folder. Raises a `CoreError` if either does not verify."""
        folder, config = Path(path), config or RuntimeConfig()
        if (folder / RELEASE_FILE).is_file():
            if config.draft:
                raise InputError(f"{folder} is a release, which has no draft. Open its workspace instead.")
            release = open_folder(folder)
        elif config.draft:
            workspace = Workspace.at(folder)
            return cls(Mounter(PackSet.from_sources(workspace.packs), workspace.settings().mount).mount(config))
        else:
            release = open_live(Workspace.at(folder))
        return cls(Mounter(release.packs, release.settings.mount).mount(config))

    def chat(self, prompt: str) -> ChatResponse:
        """Answer or refuse. No text makes this raise."""
        turn = Turn(_UNPRINTABLE.sub("\ufffd", prompt), self._mount, self._vault)
        response = take_turn(turn, self._turns)
        if not response.refusal:
            self._vault.keep(turn.heard)
        self._turns += 1
        return response

    def respond(self, prompt: str) -> str:
        """The surface of `chat`, which is never empty."""
        return self.chat(prompt).surface

    async def arespond(self, prompt: str) -> str:
        """`respond`, for async callers. A turn does no I/O, so it runs in place and turns keep their order."""
        return self.respond(prompt)

    def new_conversation(self) -> "ChatRuntime":
        """The same mounted packs, with an empty memory."""
        return ChatRuntime(self._mount)
