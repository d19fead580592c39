"""One conversation's memory. It holds no pack, so it outlives a change of release or of mount."""

import re
from collections.abc import Callable, Iterable

from core_runtime import limits
from core_runtime.assistant.conversation import arms
from core_runtime.assistant.conversation.mount import Mount
from core_runtime.assistant.conversation.proposal import Proposal, overlay
from core_runtime.assistant.conversation.response import ChatResponse
from core_runtime.assistant.conversation.turn import take_turn
from core_runtime.assistant.conversation.turn_context import TurnContext, read_turn
from core_runtime.assistant.expression.plan import Plan
from core_runtime.assistant.expression.precedence import Arm
from core_runtime.assistant.knowledge.rows import Fact, Passage, Sense
from core_runtime.assistant.reading.assertions import Argument, Statement
from core_runtime.assistant.reading.budget import Budget
from core_runtime.assistant.reading.corrections import Correction
from core_runtime.assistant.reading.follow_ups import FOLLOW_UP, SmallTalk, SourceRequest, Thread, leans_on_the_topic
from core_runtime.assistant.reading.lookups import CellRequest, RowRequest
from core_runtime.assistant.reading.question import Question, Term
from core_runtime.assistant.reading.refusal import Refusal, RefusalReason
from core_runtime.assistant.reasoning.vault import Vault
from core_runtime.errors import NotFiledError

# Control characters and lone surrogates cannot be printed or stored. One for one, so that spans still fit the prompt.
_UNPRINTABLE = re.compile("[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\ud800-\udfff]")
_NOTED = (None, RefusalReason.NO_EVIDENCE)
Submit = Callable[[Proposal], None] | str | None
"""What files a proposal for review or raises `NotFiledError`, or else why none can be filed. None only keeps it."""


class Conversation:
    """What was told and proposed so far. `unfiled` is why `submit` turned down the last turn's proposal, if it did."""

    def __init__(self, submit: Submit = None) -> None:
        self.turns, self.submit = 0, submit
        self.unfiled: str | None = None
        self.proposals: dict[str, Proposal] = {}
        self._vault = Vault()
        self._focus: Term | None = None
        self._thread = Thread()

    def take(self, prompt: str, mount: Mount) -> ChatResponse:
        """Answer or refuse. No text makes this raise."""
        self.unfiled = None
        with Budget.current():
            turn = read_turn(_UNPRINTABLE.sub("\ufffd", prompt), mount, self._thread, self._vault, self._focus)
            if self.proposals and not isinstance(turn.reading, Correction | Argument | Statement):
                turn = self._speculating(turn) or turn
            return self._answer(turn)

    def _answer(self, turn: TurnContext) -> ChatResponse:
        """The last step of a turn, and the only one that changes the memory."""
        response = take_turn(turn, self.turns)
        # A statement that was searched for is kept too, in case it was meant as a premise.
        if turn.next_vault is not None and response.refusal_reason in _NOTED and response.arm is not Arm.MATCH:
            self._vault = turn.next_vault
        if not response.refusal and turn.proposal and (why := self._file(turn.proposal)):
            unfiled = Refusal(RefusalReason.TOO_LARGE, f"I made no proposal, because {why}")
            response = take_turn(turn._replace(determination=unfiled), self.turns)
        self._thread = _thread_after(turn, response)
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
            self.unfiled = self.submit(proposal) if callable(self.submit) else self.submit
        except NotFiledError as error:
            self.unfiled = str(error)
        if self.unfiled:
            return self.unfiled
        # It takes the place of an earlier one, which must not come back when this one is decided.
        place = proposal.topic, proposal.supersedes
        self.withdraw(name for name, one in self.proposals.items() if (one.topic, one.supersedes) == place)
        self.proposals[proposal.id] = proposal
        return None


def _thread_after(turn: TurnContext, response: ChatResponse) -> Thread:
    """Offers stay open while they are being picked from. A refusal ends the topic, unless the prompt was about it."""
    earlier, reading = turn.thread, turn.reading
    if refusal := response.refusal:
        if FOLLOW_UP in refusal.steps or isinstance(reading, SmallTalk):
            return earlier
        kept = earlier if leans_on_the_topic(turn.prompt) or turn.typed != turn.prompt else Thread(frame=earlier.frame)
        if response.offers and not (kept.topic or kept.near):
            kept = kept._replace(near=_topic_of(turn.mount.knowledge.row(response.offers[0].id)))
        return kept._replace(offers=tuple([offer.id for offer in response.offers]))
    if isinstance(reading, SourceRequest):
        return earlier
    cited = response.evidence
    term = reading.term if isinstance(reading, CellRequest) else None
    if isinstance(reading, Question) and response.arm != "match":
        term = reading.terms[0]
    topic, frame = "", Thread().frame
    if term:
        topic = term.senses[0].lemma if term.inferred and not term.senses[1:] else term.text
        frame = (turn.prompt[: term.span[0]], turn.prompt[term.span[1] :]) if term.span[1] else frame
    elif isinstance(reading, RowRequest) and reading.continues:
        topic = earlier.topic
    elif cited:
        topic = _topic_of(turn.mount.knowledge.row(cited[0].id))
    shown = frozenset([row.id for row in cited])
    offers = earlier.offers if cited and cited[0].id in earlier.offers else ()
    return Thread(topic, frame, cited, shown | earlier.shown if topic == earlier.topic else shown, offers)


def _topic_of(row: object) -> str:
    if isinstance(row, Passage):
        return row.entry.lemma if row.entry else row.title
    return row.lemma if isinstance(row, Sense) else row.object.lemma if isinstance(row, Fact) else ""
