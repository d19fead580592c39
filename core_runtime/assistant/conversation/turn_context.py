"""One prompt, read against a mount and a memory: what the arms share."""

from dataclasses import replace
from functools import cached_property

from core_runtime.assistant.conversation import determination
from core_runtime.assistant.conversation.boundaries import BoundaryInput, judge
from core_runtime.assistant.conversation.mount import Mount
from core_runtime.assistant.conversation.proposal import Proposal
from core_runtime.assistant.conversation.proposal_builder import correct
from core_runtime.assistant.english.terms import quoted
from core_runtime.assistant.expression.arguments import restate
from core_runtime.assistant.expression.composers import compose
from core_runtime.assistant.expression.lens import Morph
from core_runtime.assistant.expression.plan import Plan
from core_runtime.assistant.expression.verification import estimate
from core_runtime.assistant.knowledge.rows import PROPOSAL, Evidence, Fact, GroundingSource
from core_runtime.assistant.reading.assertions import Argument, Enquiry, Statement
from core_runtime.assistant.reading.corrections import Correction
from core_runtime.assistant.reading.question import Intent, Question, Term
from core_runtime.assistant.reading.reader import ParsedPrompt
from core_runtime.assistant.reading.refusal import Refusal, RefusalReason
from core_runtime.assistant.reasoning.decision import Premise
from core_runtime.assistant.reasoning.vault import Vault
from core_runtime.packs.models.ethics import Commitment

Reply = Plan | Refusal
Declined = str


class TurnContext:
    """One prompt, read, with the candidate answers that more than one arm needs."""

    def __init__(self, prompt: str, mount: Mount, vault: Vault | None = None, focus: Term | None = None) -> None:
        self.prompt, self.mount, self.vault = prompt, mount, vault if vault is not None else Vault()
        self.focus = focus
        self.heard: list[Premise] = []
        self.proposal: Proposal | None = None
        self.morphs: list[Morph | Refusal] = []
        self.reading: ParsedPrompt = self._through_lens(mount.reader.read(prompt, mount.people_means_anything))
        self.question = self.reading if isinstance(self.reading, Question) else None
        self.understood = self.question if self.question and not self.question.unknown else None
        self.commitments: list[Commitment] = []
        too_large = isinstance(self.reading, Refusal) and self.reading.reason is RefusalReason.TOO_LARGE
        if mount.ethics.has_commitments and not too_large:
            terms = self.reading.terms if isinstance(self.reading, Question | Correction) else ()
            self.commitments = mount.ethics.fired(prompt, [sense for term in terms for sense in term.senses])
        self.request = "" if self.understood else prompt[:2000]
        self.screened = judge(mount.boundary_ids, BoundaryInput(self.request))

    def _through_lens(self, reading: ParsedPrompt) -> ParsedPrompt:
        """The question with each word that the lens records standing for its English term."""
        if not (self.mount.lens and isinstance(reading, Question) and reading.unknown):
            return reading
        terms = []
        for term in reading.terms:
            if morph := None if term.senses else self.mount.lens.resolve(term):
                self.morphs.append(morph)
            if isinstance(morph, Morph):
                lemma = morph.anchor.lemma
                term = replace(term, text=lemma, senses=tuple(self.mount.knowledge.names.find(lemma)))
            terms.append(term)
        return replace(reading, terms=tuple(terms))

    def add_cautions_for(self, plan: Plan) -> None:
        """A hedge is also due when the answer, and not the question, brings up a term that it covers."""
        if not self.mount.ethics.has_commitments:
            return
        rows = [self.mount.knowledge.row(cited.id) for cited in plan.walk]
        named = [end for row in rows if isinstance(row, Fact) for end in (row.subject, row.object)]
        due = self.mount.ethics.fired("", named) if named else []
        self.commitments += [one for one in due if one.action == "hedge" and one not in self.commitments]

    def holds(self, evidence: Evidence) -> bool:
        """Whether a citation is of something that is really mounted, under its real source."""
        if evidence.kind == "anchor":
            return self.mount.lens is not None and self.mount.lens.evidence.get(evidence.id) == evidence
        if evidence.kind == "told":
            return self.vault.holds(evidence) or any(evidence == cited for _, cited in self.heard)
        if evidence.kind == "premise":
            return any(evidence == cited for _, cited in self.premises)
        if self.proposal and evidence.kind == PROPOSAL:
            return evidence.id == f"proposal:{self.proposal.id}"
        row = self.mount.knowledge.row(evidence.id)
        return row is not None and row.source == evidence.source

    @cached_property
    def premises(self) -> list[Premise]:
        stated = self.reading.premises if isinstance(self.reading, Argument) else ()
        return [
            (said, Evidence(f"premise:{at}", "premise", said.text, "your premises", GroundingSource.DEDUCTION))
            for at, said in enumerate(stated, start=1)
        ]

    @property
    def intent(self) -> Intent:
        return Intent.UNKNOWN if isinstance(self.reading, Refusal) else self.reading.intent

    @cached_property
    def articulation(self) -> Reply:
        """What the composers say, whichever arm wins."""
        if isinstance(self.reading, Refusal):
            return self.reading
        if isinstance(self.reading, Argument):
            return restate(self.reading)
        if not isinstance(self.reading, Question):
            return self.mount.reader.unread(self.prompt) if isinstance(self.determination, str) else self.determination
        if not self.understood:
            term = self.reading.unknown[0]
            message = f"I have nothing to say about {quoted(term.text, 80)}."
            return Refusal(RefusalReason.NO_EVIDENCE, message, term.text, term.span)
        return compose(self.mount.knowledge, self.reading)

    @cached_property
    def determination(self) -> Reply | Declined:
        if isinstance(self.reading, Statement):
            answer, self.heard = determination.hear(self.reading, self.mount, self.vault)
            return answer
        if isinstance(self.reading, Correction):
            answer, self.proposal = correct(self.reading, self.mount.knowledge, self.vault, self.focus)
            return answer
        if isinstance(self.reading, Enquiry):
            return determination.answer_enquiry(self.reading, self.mount, self.vault)
        if self.question:
            return determination.answer_question(self.question, self.prompt, self.mount, self.vault)
        return "not a statement or a yes-or-no question"

    @cached_property
    def estimate(self) -> Plan | None:
        question = self.understood
        return estimate(self.mount.knowledge, question) if question and question.wanted == "truth" else None
