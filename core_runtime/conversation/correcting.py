"""Turns a correction into a proposal, and plans the reply to it."""

import re
from dataclasses import replace

from core_runtime.conversation.proposal import Proposal
from core_runtime.english.nouns import NounClass
from core_runtime.english.terms import counted, listed, quoted
from core_runtime.expression.clauses import claim_clause, fact_clause, likely_class
from core_runtime.expression.definitions import define_sense
from core_runtime.expression.plan import APPROXIMATE, DRAFT, NOT_AUTHORITATIVE, SPECULATIVE, Act, Move, Plan, plan_of
from core_runtime.expression.spans import phrase, quote, say, sentence
from core_runtime.expression.verification import senses_disagree, state_fact, state_finding
from core_runtime.knowledge.index import Knowledge
from core_runtime.knowledge.overlay import Overlay
from core_runtime.knowledge.rows import IS_A, Fact, GroundingSource, Sense
from core_runtime.reading.corrections import HOW_TO_CORRECT, Correction, Definition
from core_runtime.reading.question import Question, Term
from core_runtime.reading.refusal import Refusal, RefusalReason
from core_runtime.reasoning import chains
from core_runtime.reasoning.vault import Vault

Corrected = tuple[Plan | Refusal, Proposal | None]
_ALREADY = Move(Act.NOTE, (say("the packs already say so"),))
_MARKS = (APPROXIMATE, DRAFT, NOT_AUTHORITATIVE, SPECULATIVE.strip("()"), "-grounded (", "[lens(")
_RESERVED = re.compile("|".join(map(re.escape, _MARKS)), re.IGNORECASE)
_CLASSES = {"a": NounClass.COUNT, "an": NounClass.COUNT, "the": NounClass.UNIQUE}


def correct(correction: Correction, knowledge: Knowledge, vault: Vault, focus: Term | None) -> Corrected:
    """The reply, and the proposal to keep if that reply is served. `focus` is the term last asked about."""
    claim, definition = correction.claim, correction.definition
    if mark := _RESERVED.search(" ".join(correction.text.split())):
        why = f"{quoted(mark[0])} is one of my own marks. Leave it out."
        return _declined(correction, RefusalReason.UNREADABLE, why)
    if told := [term for term in correction.terms if vault.names(term.text)]:
        why = f"{quoted(told[0].text)} is a name that you told me. Start a new conversation to take something back."
        return _declined(correction, RefusalReason.INCONSISTENT_PREMISES, why)
    if focus:
        focus = replace(focus, senses=tuple(knowledge.names.find(focus.text)))
    answers_a_definition = claim and claim.relation is IS_A and focus and focus.senses == claim.terms[0].senses
    if claim and not (definition and answers_a_definition):
        return _correct_fact(correction, claim, knowledge)
    assert definition is not None
    if not (term := definition.term or focus):
        return _declined(correction, RefusalReason.AMBIGUOUS, f"I cannot tell what “it” is. {HOW_TO_CORRECT}")
    return _correct_entry(correction, definition, term, knowledge)


def _declined(correction: Correction, reason: RefusalReason, why: str) -> Corrected:
    return Refusal(reason, f"I made no proposal, because {why}", correction.text, correction.span), None


def _correct_entry(correction: Correction, said: Definition, term: Term, knowledge: Knowledge) -> Corrected:
    senses, lemma = term.senses, " ".join(term.text.split())
    if said.number is not None:
        if not 0 < said.number <= len(senses):
            why = f"{quoted(lemma)} has {counted(len(senses), 'sense')}. Ask what it means to see their numbers."
            return _declined(correction, RefusalReason.AMBIGUOUS, why)
        senses = senses[said.number - 1 : said.number]
    gloss, old = said.gloss, senses[0] if len(senses) == 1 else None
    if said.verb == "are" and senses and likely_class(senses[0]) is not NounClass.PLURAL:
        # What is said of weirs does not complete "a weir is".
        gloss = f"{lemma[0].upper()}{lemma[1:]} are {gloss}."
    for sense in senses:
        if sense.gloss.casefold().rstrip(".") == gloss.casefold().rstrip("."):
            return plan_of(_ALREADY, *define_sense(knowledge, sense)), None
    notes = []
    if senses:
        lemma = senses[0].lemma if old else knowledge.names.spelling(term.text, senses[0])
    if len(senses) > 1:
        example = quote(f"No, {lemma} (1) means …")
        notes = [Move(Act.NOTE, (say("it adds a sense; to replace one, give its number, as in"), example))]
    guessed = NounClass.PLURAL if said.verb == "are" and not senses else _CLASSES.get(said.article)
    proposal = Proposal(
        kind="entry",
        term=lemma,
        text="",
        gloss=gloss,
        noun_class=None if old else (NounClass.COUNT if term.counted else guessed),
        supersedes=old.id if old else None,
        replaces=old.text if old else None,
    )
    laid, new = _laid(proposal, knowledge)
    assert isinstance(new, Sense)
    return _proposed(proposal, define_sense(laid, new)[0], *notes)


def _correct_fact(correction: Correction, claim: Question, knowledge: Knowledge) -> Corrected:
    assert claim.relation is not None
    findings = list(chains.settle(knowledge, claim))
    if findings[1:]:
        return senses_disagree(claim, findings), None
    if findings and findings[0].holds != claim.negated:
        return plan_of(_ALREADY, state_finding(knowledge, findings[0])), None
    if not findings and (vague := [term for term in claim.terms if term.senses[1:]]):
        why = f"{quoted(vague[0].text)} has several senses. Use a name that has only one, or edit the pack."
        return _declined(correction, RefusalReason.AMBIGUOUS, why)
    subject, target = (findings[0].subject, findings[0].object) if findings else claim.senses
    proposal = Proposal(
        kind="fact",
        term=subject.lemma,
        text="",
        subject=subject.id,
        wording=claim.relation.wording,
        object=target.id,
        negated=claim.negated,
    )
    if (rows := proposal.against(knowledge)) and isinstance(old := rows[1], Fact):
        proposal = replace(proposal, supersedes=old.id, replaces=sentence(fact_clause(old)))
    laid, new = _laid(proposal, knowledge)
    assert isinstance(new, Fact)
    if (clash := _clash(laid, new)) is not None:
        rows_said = listed([quoted(phrase(fact_clause(fact))) for fact in clash])
        itself = quoted(phrase(claim_clause(subject, IS_A, subject, False)))
        why = f"that cannot stand beside {rows_said or itself}. Correct whichever of those is wrong."
        return _declined(correction, RefusalReason.INCONSISTENT_PREMISES, why)
    return _proposed(proposal, state_fact(laid, new))


def _laid(proposal: Proposal, knowledge: Knowledge) -> tuple[Overlay, Sense | Fact]:
    laid, rows = Overlay(knowledge), proposal.against(knowledge)
    assert rows is not None
    laid.add(*rows)
    return laid, rows[0]


def _clash(laid: Overlay, new: Fact) -> chains.Chain | None:
    """The rows that would still contradict a new fact, or close an is-a cycle with it."""
    if new.negated:
        return chains.prove(laid, new.subject, new.relation, new.object)
    if new.relation is IS_A and (cycle := chains.prove(laid, new.object, IS_A, new.subject)) is not None:
        return cycle
    against = chains.disprove(laid, new.subject, new.relation, new.object)
    return against and tuple(fact for fact in against if fact is not new)


def _proposed(proposal: Proposal, stated: Move, *notes: Move) -> Corrected:
    filed = say(f"that is proposal {proposal.id}; until it is reviewed, I say it only in this conversation")
    plan = Plan(
        (Move(Act.NOTE, stated.spans, stated.evidence), Move(Act.NOTE, (filed,)), *notes), GroundingSource.VAULT
    )
    return plan, replace(proposal, text=sentence(stated.spans))
