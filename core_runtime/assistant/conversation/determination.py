"""The determination arm: keeps what a conversation is told, and decides questions over the packs and the vault."""

from collections.abc import Sequence

from core_runtime import limits
from core_runtime.assistant.conversation.mount import Mount
from core_runtime.assistant.english.terms import listed, quoted
from core_runtime.assistant.expression.arguments import determine, given_text
from core_runtime.assistant.expression.plan import Act, Move, Plan, plan_of
from core_runtime.assistant.expression.spans import COLON, phrase, quote, say
from core_runtime.assistant.expression.verification import ALREADY_SAID, state_finding
from core_runtime.assistant.knowledge.rows import GroundingSource
from core_runtime.assistant.reading.assertions import Enquiry, Statement
from core_runtime.assistant.reading.logic.formula import Proposition
from core_runtime.assistant.reading.question import Intent, Question
from core_runtime.assistant.reading.refusal import Refusal, RefusalReason
from core_runtime.assistant.reasoning import chains
from core_runtime.assistant.reasoning.decision import Decision, Premise
from core_runtime.assistant.reasoning.deduction import decide, too_large
from core_runtime.assistant.reasoning.grounder import TooLargeError
from core_runtime.assistant.reasoning.vault import Vault, clash_with, from_packs, told
from core_runtime.assistant.reasoning.verdict import Verdict

_UNDECIDED = "nothing in the packs or the vault decides the claim"
_RECALLS = (Intent.DEFINITION, Intent.RECALL, Intent.NARRATIVE)


def reply_to_statement(statement: Statement, mount: Mount, vault: Vault) -> tuple[Plan | Refusal, list[Premise]]:
    """The reply to a statement, and what to keep if that reply is served. One declined sentence declines them all."""
    kept: list[Premise] = []
    moves: list[Move] = []
    for proposition, claim in zip(statement.propositions, statement.claims, strict=True):
        if claim and len(findings := chains.settle(mount.knowledge, claim)) == 1:
            known = state_finding(mount.knowledge, findings[0])
            if findings[0].holds == claim.negated:
                return _declined(proposition, f"the packs, which say {quoted(phrase(known.spans))}", by_pack=True), []
            moves += [ALREADY_SAID, known]
        elif refusal := _objection(proposition, kept, mount, vault):
            return refusal, []
        else:
            kept.append(told(proposition))
    if not kept:
        return plan_of(*moves), []
    noted = (say("noted, for this conversation only"), COLON, *(quote(f"{said.text}.") for said, _ in kept))
    assumptions = tuple(note for said, _ in kept for note in said.meanings[0].assumptions)
    return Plan(
        (Move(Act.NOTE, noted, tuple(cited for _, cited in kept)), *moves),
        GroundingSource.VAULT,
        assumptions=assumptions,
    ), kept


def _objection(proposition: Proposition, kept: Sequence[Premise], mount: Mount, vault: Vault) -> Refusal | None:
    if len(vault) + len(kept) >= limits.PREMISES:
        message = f"This conversation is at its limit of {limits.PREMISES} statements. Start a new one."
        return Refusal(RefusalReason.TOO_LARGE, message)
    if len(proposition.meanings) > 1:
        message = f"{quoted(proposition.text, 120)} has more than one reading, so I did not keep it. Reword it."
        return Refusal(RefusalReason.AMBIGUOUS, message, proposition.text, proposition.span)
    new = told(proposition)
    try:
        clash = clash_with(new, [*vault.bearing_on(proposition, mount.knowledge), *kept], mount.knowledge)
    except TooLargeError as error:
        return too_large(error)
    against = [given for given in clash if given.evidence and given.evidence != (new[1],)]
    if not clash:
        return None
    by_pack = any(cited.pack_id for given in against for cited in given.evidence)
    return _declined(
        proposition, listed([given_text(given, mount.knowledge) for given in against]) or "itself", by_pack=by_pack
    )


def _declined(proposition: Proposition, against: str, *, by_pack: bool) -> Refusal:
    advice = (
        "The packs stand: to change them, edit a pack."
        if by_pack
        else "Start a new conversation to take something back."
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
    if question.wanted != "truth":
        return _recall(question, vault) or "not a statement or a yes-or-no question"
    of_kinds = not question.unknown and not any(vault.names(term.text) for term in question.terms)
    if of_kinds and (isinstance(by_packs, Refusal) or by_packs.verdict is not Verdict.UNKNOWN):
        return by_packs
    if not vault or not isinstance(
        enquiry := mount.reader.enquiry(prompt, question, mount.people_means_anything), Enquiry
    ):
        return _UNDECIDED
    about_told = any(vault.about(term.text) for term in question.unknown) or any(
        vault.names(term.text) for term in question.terms
    )
    if not vault.bearing_on(enquiry.proposition, mount.knowledge) or (question.unknown and not about_told):
        return _UNDECIDED
    answer = answer_enquiry(enquiry, mount, vault)
    undecided = isinstance(answer, Plan) and answer.verdict is Verdict.UNKNOWN
    return _UNDECIDED if undecided and not about_told else answer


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
    if question.intent not in _RECALLS or question.wanted != "meaning" or len(question.terms) > 1:
        return None
    if (term.senses and not vault.names(term.text)) or not (held := vault.about(term.text)):
        return None
    spans = (say("you told me"), COLON, *(quote(f"{said.text}.") for said, _ in held))
    return plan_of(Move(Act.CLAIM, spans, tuple(cited for _, cited in held)))
