"""One prompt, read against a mount and a memory, with the candidate replies that the arms choose among."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from core_runtime.assistant.conversation.boundaries import screen
from core_runtime.assistant.conversation.determination import (
    Candidates,
    answer_enquiry,
    answer_question,
    reply_to_statement,
)
from core_runtime.assistant.conversation.mount import Mount
from core_runtime.assistant.conversation.proposal import Proposal
from core_runtime.assistant.conversation.response import BoundaryVerdict
from core_runtime.assistant.english.terms import quoted
from core_runtime.assistant.expression.arguments import restate
from core_runtime.assistant.expression.composers import compose, compose_rows
from core_runtime.assistant.expression.cross_references import referred_to
from core_runtime.assistant.expression.lens import Morph
from core_runtime.assistant.expression.plan import Plan
from core_runtime.assistant.expression.quotations import quote_cell
from core_runtime.assistant.expression.replies import list_terms, name_sources, small_talk
from core_runtime.assistant.knowledge.rows import PROPOSAL, Evidence, Fact, GroundingSource, Passage, Sense
from core_runtime.assistant.reading.assertions import Argument, Enquiry, Statement
from core_runtime.assistant.reading.budget import TooLargeError
from core_runtime.assistant.reading.corrections import Correction
from core_runtime.assistant.reading.follow_ups import SmallTalk, SourceRequest, Thread
from core_runtime.assistant.reading.lookups import CellRequest, Lookup, RowRequest
from core_runtime.assistant.reading.question import Intent, Question, Term
from core_runtime.assistant.reading.reader import ParsedPrompt
from core_runtime.assistant.reading.refusal import Refusal, RefusalReason
from core_runtime.assistant.reading.wider import ListRequest
from core_runtime.assistant.reasoning.decision import Premise
from core_runtime.assistant.reasoning.vault import Vault
from core_runtime.packs.models.ethics import Commitment

Reply = Plan | Refusal
Declined = str
"""Why an arm gives no reply."""


class TurnContext(NamedTuple):
    """All that the arms read. `read_turn` works it out once, and nothing changes it afterwards.

    `articulation` is what the composers say, whichever arm wins. `determination` is what the packs and the vault
    decide. `proposal` and `next_vault` are for the conversation to keep, if the reply is served.
    `request` is the part of the prompt that the safety boundaries judge, and `screened` is their verdicts on it.
    `prompt` is what was `typed`, with a follow-up spelled out from the `thread`.
    """

    prompt: str
    typed: str
    thread: Thread
    mount: Mount
    vault: Vault
    reading: ParsedPrompt
    question: Question | None
    morphs: Sequence[Morph | Refusal]
    commitments: Sequence[Commitment]
    request: str
    screened: tuple[BoundaryVerdict, ...]
    premises: Sequence[Premise]
    articulation: Reply
    determination: Reply | Declined
    proposal: Proposal | None
    next_vault: Vault | None

    @property
    def intent(self) -> Intent:
        return Intent.UNKNOWN if isinstance(self.reading, Refusal) else self.reading.intent

    def commitments_with(self, plan: Plan) -> Sequence[Commitment]:
        """The commitments that the prompt fires, then the hedges that are due for terms which only the plan names."""
        if not self.mount.ethics.has_commitments:
            return self.commitments
        rows = [self.mount.knowledge.row(cited.id) for cited in plan.walk]
        named: list[object] = [end for row in rows if isinstance(row, Fact) for end in (row.subject, row.object)]
        passages = [row for row in rows if isinstance(row, Passage)]
        named += [*(row.entry for row in passages if row.entry), *(rows if plan.approximate else ())]
        senses = [row for row in named if isinstance(row, Sense)]
        due = self.mount.ethics.fired(" ".join([row.path for row in passages]), senses) if senses or passages else []
        return [*self.commitments, *(one for one in due if one.action == "hedge" and one not in self.commitments)]

    def holds(self, evidence: Evidence) -> bool:
        """Whether a citation is of something that is really mounted, under its real source."""
        if evidence.kind == "anchor":
            return self.mount.lens is not None and self.mount.lens.evidence.get(evidence.id) == evidence
        if evidence.kind == "told":
            return any(vault and vault.holds(evidence) for vault in (self.vault, self.next_vault))
        if evidence.kind == "premise":
            return any(evidence == cited for _, cited in self.premises)
        if self.proposal and evidence.kind == PROPOSAL:
            return evidence.id == f"proposal:{self.proposal.id}"
        row = self.mount.knowledge.row(evidence.id)
        return row is not None and row.source == evidence.source


def read_turn(
    typed: str, mount: Mount, thread: Thread | None = None, vault: Vault | None = None, focus: Term | None = None
) -> TurnContext:
    """Read a prompt, by default as a conversation's first. `focus` is the term last asked about. Nothing is changed."""
    thread, vault = thread or Thread(), Vault() if vault is None else vault
    prompt, reading = mount.reader.read_in_thread(typed, thread)
    reading, morphs = _through_lens(reading, mount)
    question = reading if isinstance(reading, Question) else None
    read_in_full = (question and question.is_known) or isinstance(reading, Lookup)
    request = "" if read_in_full else prompt[:2000]
    try:
        candidates = _candidates(prompt, reading, mount, vault, focus)
    except TooLargeError as error:
        candidates = Candidates(error.refusal(), error.refusal())
    return TurnContext(
        prompt,
        typed,
        thread,
        mount,
        vault,
        reading,
        question,
        morphs,
        _commitments(prompt, reading, mount),
        request,
        screen(mount.boundary_ids, request),
        _premises(reading) if isinstance(reading, Argument) else (),
        *candidates,
    )


def _through_lens(reading: ParsedPrompt, mount: Mount) -> tuple[ParsedPrompt, Sequence[Morph | Refusal]]:
    """The question with each word that the lens records standing for its English term, and those words."""
    if not (mount.lens and isinstance(reading, Question)) or reading.is_known:
        return reading, ()
    terms, morphs = [], []
    for term in reading.terms:
        if morph := None if term.senses else mount.lens.resolve(term):
            morphs.append(morph)
        if isinstance(morph, Morph):
            lemma = morph.anchor.lemma
            term = replace(term, text=lemma, senses=tuple(mount.knowledge.names.find(lemma)))
        terms.append(term)
    return replace(reading, terms=tuple(terms)), morphs


def _commitments(prompt: str, reading: ParsedPrompt, mount: Mount) -> Sequence[Commitment]:
    too_large = isinstance(reading, Refusal) and reading.reason is RefusalReason.TOO_LARGE
    if too_large or not mount.ethics.has_commitments:
        return ()
    senses = _senses_named(reading)
    if isinstance(reading, RowRequest) and isinstance(row := reading.rows[0], Passage) and not reading.rows[1:]:
        prompt = f"{prompt} {row.path}"
    return mount.ethics.fired(prompt, [*senses, *referred_to(mount.knowledge, senses)])


def _senses_named(reading: ParsedPrompt) -> list[Sense]:
    if isinstance(reading, RowRequest):
        entries = [sense for row in reading.rows if (sense := row.entry if isinstance(row, Passage) else row)]
        return entries + (reading.question.senses if reading.question else [])
    if isinstance(reading, ListRequest):
        return [*reading.senses, *(fact.subject for fact in reading.facts)]
    if isinstance(reading, CellRequest):
        return list(reading.term.senses)
    terms = reading.terms if isinstance(reading, Question | Correction) else ()
    return [sense for term in terms for sense in term.senses]


def _premises(argument: Argument) -> list[Premise]:
    return [
        (said, Evidence(f"premise:{at}", "premise", said.text, "your premises", GroundingSource.DEDUCTION))
        for at, said in enumerate(argument.premises, start=1)
    ]


def _candidates(prompt: str, reading: ParsedPrompt, mount: Mount, vault: Vault, focus: Term | None) -> Candidates:
    if isinstance(reading, Question):
        composed = compose(mount.knowledge, reading) if reading.is_known else _nothing_to_say(reading)
        return Candidates(composed, answer_question(reading, composed, prompt, mount, vault))
    if isinstance(reading, RowRequest):
        return Candidates(compose_rows(mount.knowledge, reading, prompt))
    if isinstance(reading, CellRequest):
        return Candidates(quote_cell(mount.knowledge, reading))
    if isinstance(reading, ListRequest):
        return Candidates(list_terms(mount.knowledge, reading))
    if isinstance(reading, SourceRequest):
        return Candidates(name_sources(mount.knowledge, reading))
    if isinstance(reading, SmallTalk):
        return Candidates(small_talk(mount.knowledge, reading, mount.allows))
    if isinstance(reading, Statement):
        return reply_to_statement(reading, mount, vault)
    if isinstance(reading, Correction):
        from core_runtime.assistant.conversation.proposal_builder import correct

        reply, proposal = correct(reading, mount.knowledge, vault, focus)
        return Candidates(reply, reply, proposal=proposal)
    if isinstance(reading, Enquiry):
        decided = answer_enquiry(reading, mount, vault)
        return Candidates(mount.reader.unread(prompt) if isinstance(decided, str) else decided, decided)
    return Candidates(restate(reading) if isinstance(reading, Argument) else reading)


def _nothing_to_say(question: Question) -> Refusal:
    term = question.unknown[0]
    message = f"I have nothing to say about {quoted(term.text, 80)}."
    return Refusal(RefusalReason.NO_EVIDENCE, message, term.text, term.span)
