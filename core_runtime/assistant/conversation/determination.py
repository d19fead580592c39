"""The determination arm: keeps what a conversation is told, and decides questions over the packs and the vault."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from core_runtime import limits
from core_runtime.assistant.conversation.mount import Mount
from core_runtime.assistant.conversation.proposal import Proposal
from core_runtime.assistant.english.terms import listed, quoted
from core_runtime.assistant.expression.arguments import determine, given_text
from core_runtime.assistant.expression.plan import Act, Move, Plan, plan_of
from core_runtime.assistant.expression.spans import COLON, phrase, quote, say
from core_runtime.assistant.expression.verification import ALREADY_SAID, state_finding
from core_runtime.assistant.knowledge.rows import GroundingSource
from core_runtime.assistant.reading.assertions import Enquiry, Statement
from core_runtime.assistant.reading.logic.formula import Proposition
from core_runtime.assistant.reading.question import Question
from core_runtime.assistant.reading.refusal import Refusal, RefusalReason
from core_runtime.assistant.reasoning import chains
from core_runtime.assistant.reasoning.decision import Decision, Premise
from core_runtime.assistant.reasoning.deduction import decide
from core_runtime.assistant.reasoning.persons import is_assumed_person
from core_runtime.assistant.reasoning.vault import Vault, clash_with, denied_by, from_packs, told
from core_runtime.assistant.reasoning.verdict import Verdict

_UNDECIDED = "nothing in the packs or the vault decides the claim"
_NOT_FOR_THIS_ARM = "not a statement or a yes-or-no question"


class Candidates(NamedTuple):
    """The replies that the arms choose among, and what the conversation keeps if one is served. See `TurnContext`."""

    articulation: Plan | Refusal
    determination: Plan | Refusal | str = _NOT_FOR_THIS_ARM
    proposal: Proposal | None = None
    next_vault: Vault | None = None


def reply_to_statement(statement: Statement, mount: Mount, vault: Vault) -> Candidates:
    """One declined sentence declines them all. The `vault` that is passed is not changed."""
    kept: list[Premise] = []
    moves: list[Move] = []
    vault = vault.copy()
    for proposition, claim in zip(statement.propositions, statement.claims, strict=True):
        if claim and len(findings := chains.settle(mount.knowledge, claim)) == 1:
            known = state_finding(mount.knowledge, findings[0])
            if findings[0].holds == claim.negated:
                against = f"the packs, which say {quoted(phrase(known.spans))}"
                return Candidates(refusal := _declined(proposition, against, by_pack=True), refusal)
            moves += [ALREADY_SAID, known]
            continue
        new = told(proposition)
        if proposition.takes_back and (denied := denied_by(new, vault, mount.knowledge)):
            vault = vault.without(denied)
            kept = [one for one in kept if one not in denied]
            moves.append(replace(_quoting(Act.NOTE, "that takes back", denied), evidence=()))
        if objection := _objection(new, mount, vault):
            return Candidates(objection, objection)
        kept.append(new)
        vault.keep(new)
    if not kept:
        return Candidates(plan := plan_of(*moves), plan)
    noted = _quoting(Act.NOTE, "noted, for this conversation only", kept)
    assumptions = tuple(note for said, _ in kept for note in said.meanings[0].assumptions)
    plan = Plan((noted, *moves), GroundingSource.VAULT, assumptions=assumptions)
    return Candidates(plan, plan, next_vault=vault)


def _quoting(act: Act, opening: str, statements: Sequence[Premise]) -> Move:
    spans = (say(opening), COLON, *(quote(f"{said.text}.") for said, _ in statements))
    return Move(act, spans, tuple(cited for _, cited in statements))


def _objection(new: Premise, mount: Mount, vault: Vault) -> Refusal | None:
    proposition = new[0]
    if len(vault) >= limits.PREMISES:
        message = f"This conversation is at its limit of {limits.PREMISES} statements. Start a new one."
        return Refusal(RefusalReason.TOO_LARGE, message)
    if len(proposition.meanings) > 1:
        message = f"{quoted(proposition.text, 120)} has more than one reading, so I did not keep it. Reword it."
        return Refusal(RefusalReason.AMBIGUOUS, message, proposition.text, proposition.span)
    if vault.plainly_admits(proposition, mount.knowledge):
        return None
    if not (clash := clash_with(new, vault.bearing_on(proposition, mount.knowledge), mount.knowledge)):
        return None
    against = [given for given in clash if given.evidence and given.evidence != (new[1],)]
    by_pack = any(cited.pack_id for given in against for cited in given.evidence)
    against += [given for given in clash if is_assumed_person(given)]
    return _declined(
        proposition, listed([given_text(given, mount.knowledge) for given in against]) or "itself", by_pack=by_pack
    )


def _declined(proposition: Proposition, against: str, *, by_pack: bool) -> Refusal:
    advice = (
        "The packs stand: to change them, edit a pack."
        if by_pack
        else "To take something back, deny it with “no longer”, or start a new conversation."
    )
    message = f"I did not keep {quoted(proposition.text, 120)}, because it contradicts {against}. {advice}"
    return Refusal(RefusalReason.INCONSISTENT_PREMISES, message, proposition.text, proposition.span)


def answer_question(
    question: Question, by_packs: Plan | Refusal, prompt: str, mount: Mount, vault: Vault
) -> Plan | Refusal | str:
    """The reply to a yes-or-no question or a recall of what was told, or why there is none.

    `by_packs` is the composers' reply, which stands if it settles the question. The vault is asked what that leaves
    open, and about names that it was told.
    """
    if question.of_existence and vault:
        # Where the vault leaves "Is there an X?" open, the entry for X is the reply.
        return _from_the_vault(mount.reader.enquiry(prompt, None), mount, vault, even_if_open=not question.senses)
    if question.wanted != "truth":
        return _recall(question, vault) or _NOT_FOR_THIS_ARM
    names_told = any(vault.names(term.text) for term in question.terms)
    is_settled = isinstance(by_packs, Refusal) or by_packs.verdict is not Verdict.UNKNOWN
    if question.is_known and not names_told and is_settled:
        return by_packs
    about_told = names_told or any(vault.about(term.text) for term in question.unknown)
    if not vault or (question.unknown and not about_told):
        return _UNDECIDED
    return _from_the_vault(mount.reader.enquiry(prompt, question), mount, vault, even_if_open=about_told)


def _from_the_vault(enquiry: Enquiry | None, mount: Mount, vault: Vault, *, even_if_open: bool) -> Plan | Refusal | str:
    if not enquiry or not vault.bearing_on(enquiry.proposition, mount.knowledge):
        return _UNDECIDED
    answer = answer_enquiry(enquiry, mount, vault)
    return _UNDECIDED if isinstance(answer, Plan) and answer.verdict is Verdict.UNKNOWN and not even_if_open else answer


def answer_enquiry(enquiry: Enquiry, mount: Mount, vault: Vault) -> Plan | Refusal | str:
    asked, knowledge = enquiry.proposition, mount.knowledge
    held = vault.bearing_on(asked, knowledge)
    if not held and not all(knowledge.names.find(one.text) for one in asked.meanings[0].symbols if one.kind != "verb"):
        return "the question is about something that neither the packs nor the vault hold"
    decision = decide(held, asked, from_packs(knowledge, held, asked))
    return determine(decision, knowledge) if isinstance(decision, Decision) else decision


def _recall(question: Question, vault: Vault) -> Plan | None:
    """What was told about a term that the packs lack, in the words that it was told in."""
    term = question.terms[0]
    if not question.asks_about_one_topic or (term.senses and not vault.names(term.text)):
        return None
    return plan_of(_quoting(Act.CLAIM, "you told me", held)) if (held := vault.about(term.text)) else None
