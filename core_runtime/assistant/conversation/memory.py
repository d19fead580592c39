"""One conversation's memory. It holds no pack, so it outlives a change of release or of mount."""

import re
from collections.abc import Callable, Iterable

from core_runtime import limits
from core_runtime.assistant.conversation import arms
from core_runtime.assistant.conversation.mount import Mount
from core_runtime.assistant.conversation.proposal import Proposal, overlay
from core_runtime.assistant.conversation.response import ChatResponse
from core_runtime.assistant.conversation.threads import thread_after
from core_runtime.assistant.conversation.turn import take_turn
from core_runtime.assistant.conversation.turn_context import TurnContext, read_turn
from core_runtime.assistant.expression.plan import Plan
from core_runtime.assistant.expression.precedence import Arm
from core_runtime.assistant.reading.assertions import Argument, Statement
from core_runtime.assistant.reading.budget import Budget
from core_runtime.assistant.reading.corrections import Correction
from core_runtime.assistant.reading.follow_ups import NO_THREAD
from core_runtime.assistant.reading.question import Term
from core_runtime.assistant.reading.refusal import Refusal, RefusalReason
from core_runtime.assistant.reasoning.vault import Vault
from core_runtime.errors import NotFiledError

# Control characters and lone surrogates cannot be printed or stored. One for one, so that spans still fit the prompt.
_UNPRINTABLE = re.compile("[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\ud800-\udfff]")
_NOTED = (None, RefusalReason.NO_EVIDENCE)


class Conversation:
    """What was told and proposed so far. `submit` files a proposal for review, or raises `NotFiledError`."""

    def __init__(self, submit: Callable[[Proposal], object] | None = None) -> None:
        self.turns = 0
        self.proposals: dict[str, Proposal] = {}
        self._submit = submit
        self._vault = Vault()
        self._focus: Term | None = None
        self._thread = NO_THREAD

    def take(self, prompt: str, mount: Mount) -> ChatResponse:
        """Answer or refuse. No text makes this raise."""
        with Budget.current():
            turn = read_turn(_UNPRINTABLE.sub("\ufffd", prompt), mount, self._thread, self._vault, self._focus)
            if self.proposals and not isinstance(turn.reading, Correction | Argument | Statement):
                turn = self._speculating(turn) or turn
            return self._answer(turn)

    def _answer(self, turn: TurnContext) -> ChatResponse:
        """The last step of a turn, and the only one that changes the memory."""
        response = take_turn(turn, self.turns)
        # A statement that was searched for is noted too, and the refusal says so.
        if turn.next_vault is not None and response.refusal_reason in _NOTED and response.arm is not Arm.MATCH:
            self._vault = turn.next_vault
        if not response.refusal and turn.proposal and (why := self._file(turn.proposal)):
            unfiled = Refusal(RefusalReason.TOO_LARGE, f"I made no proposal, because {why}")
            response = take_turn(turn._replace(determination=unfiled), self.turns)
        self._thread = thread_after(turn, response)
        if isinstance(turn.reading, Correction):
            if not turn.proposal:
                self._take_back({row.id for row in response.evidence}, turn.mount)
        else:
            asked = turn.question
            about_one = asked and asked.wanted == "meaning" and len(asked.terms) == 1
            # Without its senses, the term keeps no retired release in memory.
            self._focus = Term(asked.terms[0].text, (0, 0), (), asked.terms[0].counted) if asked and about_one else None
        self.turns += 1
        return response

    def withdraw(self, ids: Iterable[str]) -> None:
        """Stop serving proposals that were rejected."""
        for proposal_id in list(ids):
            self.proposals.pop(proposal_id, None)

    def _speculating(self, reviewed: TurnContext) -> TurnContext | None:
        """The same turn with this conversation's proposals laid over the packs, or None if they change nothing."""
        if not (laid := overlay(reviewed.mount.knowledge, self.proposals.values())):
            return None
        turn = read_turn(reviewed.prompt, reviewed.mount.knowing(laid))._replace(
            typed=reviewed.typed, thread=reviewed.thread
        )
        if not turn.question or not isinstance(plan := arms.select(turn)[1], Plan) or not plan.speculative:
            return None
        settled = arms.select(reviewed)[1] if plan.verdict else None
        return None if isinstance(settled, Plan) and settled.verdict is plan.verdict else turn

    def _take_back(self, restated: set[str], mount: Mount) -> None:
        """Withdraw the proposals against rows that a correction has just agreed with. They stay in the queue."""
        found = ((name, proposal.against(mount.knowledge)) for name, proposal in self.proposals.items())
        self.withdraw(name for name, rows in found if rows and rows[1] and rows[1].id in restated)

    def _file(self, proposal: Proposal) -> str | None:
        """Keep a proposal, or say why it cannot be kept."""
        if proposal.id not in self.proposals and len(self.proposals) >= limits.CONVERSATION_PROPOSALS:
            return f"this conversation is at its limit of {limits.CONVERSATION_PROPOSALS}. Start a new one."
        try:
            if self._submit:
                self._submit(proposal)
        except NotFiledError as error:
            return str(error)
        # It takes the place of an earlier one, which must not come back when this one is decided.
        place = proposal.topic, proposal.supersedes
        self.withdraw(name for name, one in self.proposals.items() if (one.topic, one.supersedes) == place)
        self.proposals[proposal.id] = proposal
        return None
