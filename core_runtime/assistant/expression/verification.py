"""Says whether a claim about two terms holds, by which facts, and why."""

from collections.abc import Sequence
from dataclasses import replace

from core_runtime.assistant.english.terms import quoted
from core_runtime.assistant.expression.clauses import claim_clause, fact_clause
from core_runtime.assistant.expression.definitions import other_name
from core_runtime.assistant.expression.guard import find_fault
from core_runtime.assistant.expression.plan import Act, Move, Plan, note, plan_of
from core_runtime.assistant.expression.spans import COMMA, Spans, joined, phrase, quote, say
from core_runtime.assistant.knowledge.index import Knowledge
from core_runtime.assistant.knowledge.rows import Fact, Sense
from core_runtime.assistant.reading.question import Question, Term
from core_runtime.assistant.reading.refusal import Refusal, RefusalReason
from core_runtime.assistant.reasoning import chains
from core_runtime.assistant.reasoning.chains import Finding, neighbours
from core_runtime.assistant.reasoning.verdict import Verdict

ALREADY_SAID = note(say("the packs already say so"))


def state_fact(knowledge: Knowledge, fact: Fact, depth: int = 0) -> Move:
    grounds: Spans = (say(" ".join(fact.reason.split()).rstrip(".")),) if fact.reason else ()
    if grounds and find_fault(grounds):
        # The guard flags some valid English ("... and what does not"). Quoting the author's reason exempts it.
        grounds = (quote(grounds[0].text),)
    return Move(Act.CLAIM, fact_clause(fact), (knowledge.cite(fact),), grounds, depth=depth)


def state_finding(knowledge: Knowledge, finding: Finding) -> Move:
    """A claim that states the finding, followed by its chain of facts unless that would only repeat it."""
    clause = claim_clause(finding.subject, finding.relation, finding.object, not finding.holds)
    if not finding.chain:
        return Move(Act.CLAIM, clause, (knowledge.cite(finding.subject),))
    if len(finding.chain) == 1 and fact_clause(finding.chain[0]) == clause:
        return state_fact(knowledge, finding.chain[0])
    evidence = tuple(map(knowledge.cite, finding.chain))
    return Move(Act.CLAIM, clause, evidence, joined(map(fact_clause, finding.chain)), shown=True)


def opening(verdict: Verdict, *, negative: bool, expects_yes: bool) -> list[Move]:
    """The "yes" or "no" before the fact that answers a question.

    After a negative question, either could be taken both ways. So the fact stands alone, or after "that is so" where it
    is the denial that was asked about.
    """
    if not negative:
        return [Move(Act.VERDICT, (say("no" if verdict is Verdict.REFUTED else "yes"),))]
    return [] if expects_yes or verdict is Verdict.REFUTED else [Move(Act.VERDICT, (say("that is so"),))]


def verify(knowledge: Knowledge, question: Question) -> Plan | Refusal:
    """What the packs say to a yes-or-no question. A claim that they do not mention is unknown, not false."""
    findings = chains.settle(knowledge, question)
    if len(findings) > 1:
        return senses_disagree(question, findings)
    if not findings:
        unsettled = note(say("I cannot tell: nothing that I hold settles whether"), *_asked_clause(question))
        return plan_of(unsettled, verdict=Verdict.UNKNOWN)
    verdict = Verdict.of(findings[0].holds != question.negated)
    moves = opening(verdict, negative=question.negated, expects_yes=question.expects_yes)
    moves.append(state_finding(knowledge, findings[0]))
    return plan_of(*moves, *_senses_used(knowledge, question, findings[0]), verdict=verdict)


def explain(knowledge: Knowledge, question: Question) -> Plan | Refusal:
    """Answers "Why does X require Y?" without taking for granted that it does."""
    findings = chains.settle(knowledge, question)
    if len(findings) > 1:
        return senses_disagree(question, findings)
    if not findings:
        claim = quoted(phrase(_asked_clause(question)))
        message = f"The packs do not say {claim}, so I can give no reason for it. Have the fact added to a pack."
        return Refusal(RefusalReason.NO_EVIDENCE, message, claim[1:-1])
    move, notes = state_finding(knowledge, findings[0]), _senses_used(knowledge, question, findings[0])
    if findings[0].holds == question.negated:
        denial = Move(Act.VERDICT, (say("the packs say otherwise"),))
        return plan_of(denial, replace(move, shown=bool(move.grounds)), *notes, verdict=Verdict.REFUTED)
    if not move.grounds:
        claim = quoted(phrase(move.spans))
        message = f"The packs say {claim}, but give no reason. Ask whether it holds, or have a reason added to the row."
        return Refusal(RefusalReason.NO_EVIDENCE, message, claim[1:-1])
    return plan_of(replace(move, shown=True), *notes)


def _asked_clause(question: Question) -> Spans:
    assert question.relation is not None
    return claim_clause(question.terms[0].senses[0], question.relation, question.terms[1].senses[0], question.negated)


def _senses_used(knowledge: Knowledge, question: Question, finding: Finding) -> list[Move]:
    """Says which sense, or which other name, each term was taken in."""
    ends = zip(question.terms, (finding.subject, finding.object), strict=True)
    return [move for term, sense in ends for move in which_sense(knowledge, term, sense)]


def which_sense(knowledge: Knowledge, term: Term, sense: Sense) -> list[Move]:
    moves = other_name(knowledge, term, sense)
    if len(term.senses) > 1:
        spans = (say("this takes"), quote(sense.lemma), say("in the sense"), quote(_hint(sense)))
        moves.append(Move(Act.NOTE, spans, (knowledge.cite(sense),)))
    return moves


def _hint(sense: Sense) -> str:
    return quoted(sense.gloss.rstrip(".") or sense.id, 100)[1:-1]


def senses_disagree(question: Question, findings: Sequence[Finding]) -> Refusal:
    term = question.terms[0]
    held, failed = (quoted(_hint(finding.subject)) for finding in findings)
    claim = phrase(claim_clause(findings[0].subject, findings[0].relation, findings[0].object, False))
    message = (
        f"That depends on the sense of {quoted(term.text)}. In the sense {held}, {claim}; in the sense {failed}, "
        "that is false. Ask with a name that has only one sense."
    )
    return Refusal(RefusalReason.AMBIGUOUS, message, term.text, term.span)


def estimate(knowledge: Knowledge, question: Question) -> Plan | None:
    """An approximate answer, if the packs hold the claim's converse and license its relation; otherwise None.

    The claim is only called likely, so the verdict is `UNKNOWN`.
    """
    assert question.relation is not None
    targets = set(question.terms[1].senses)
    for subject in question.terms[0].senses:
        for fact, other in neighbours(knowledge, subject, question.relation, backward=True):
            if other in targets and fact.object is subject and not fact.negated and knowledge.is_licensed(fact):
                finding = Finding(subject, fact.relation, other, True, (fact,))
                clause = (say("it is likely that"), *claim_clause(subject, fact.relation, other, False))
                grounds = (*fact_clause(fact), COMMA, say("and this relation nearly always holds both ways"))
                move = Move(Act.CLAIM, clause, (knowledge.cite(fact),), grounds, shown=True)
                plan = plan_of(move, *_senses_used(knowledge, question, finding), verdict=Verdict.UNKNOWN)
                return replace(plan, approximate=True)
    return None
