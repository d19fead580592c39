"""One composer for each kind of question. Each plans an answer from rows, or refuses for want of them."""

from collections.abc import Callable
from dataclasses import replace
from itertools import chain, islice

from core_runtime.assistant.english.nouns import is_acronym
from core_runtime.assistant.english.terms import listed, quoted
from core_runtime.assistant.expression.clauses import noun_phrase
from core_runtime.assistant.expression.definitions import define, expansion_in_an_alias
from core_runtime.assistant.expression.plan import Act, Move, Plan, note, plan_of
from core_runtime.assistant.expression.quotations import list_cells, quote_passage
from core_runtime.assistant.expression.spans import COLON, Kind, Span, Spans, quote, say, sentence
from core_runtime.assistant.expression.verification import explain, state_fact, state_finding, verify, which_sense
from core_runtime.assistant.knowledge.index import Knowledge
from core_runtime.assistant.knowledge.rows import IS_A, Passage, Sense
from core_runtime.assistant.reading.lookups import RowRequest
from core_runtime.assistant.reading.question import Intent, Question, Term
from core_runtime.assistant.reading.refusal import Refusal, RefusalReason
from core_runtime.assistant.reasoning import chains
from core_runtime.assistant.reasoning.verdict import Verdict

Composed = Plan | Refusal
_NARRATIVE_DEPTHS = (0, 1, 1, 2, 2, 2)
_MOST_FACTS = 12


def _no_evidence(term: Term, lacking: str) -> Refusal:
    name = quoted(term.senses[0].lemma)
    message = (
        f"I know the term {name}, but the packs hold no {lacking}. Ask what it means, or have that added to a pack."
    )
    return Refusal(RefusalReason.NO_EVIDENCE, message, term.text, term.span)


def _definition(knowledge: Knowledge, question: Question) -> Composed:
    first = question.terms[0]
    if question.wanted == "expansion" and not any(
        is_acronym(name := knowledge.names.spelling(first.text, sense)) or name != sense.lemma for sense in first.senses
    ):
        return _no_evidence(first, "longer form that it stands for")
    moves = [move for term in question.terms for move in define(knowledge, term)]
    if question.wanted == "expansion" and len(first.senses) == 1:
        moves[:0] = expansion_in_an_alias(knowledge, first.senses[0])
    return plan_of(*moves, defined=first if len(question.terms) == 1 else None)


def _comparison(knowledge: Knowledge, question: Question) -> Composed:
    left, right = question.terms
    if left.senses == right.senses:
        same = note(say("the terms"), quote(left.text), say("and"), quote(right.text), say("name one entry"))
        return plan_of(same, *define(knowledge, left))
    moves = [*define(knowledge, left), *define(knowledge, right)]
    if len(left.senses) == len(right.senses) == 1:
        one, other = left.senses[0], right.senses[0]
        links = [fact for a, b in ((one, other), (other, one)) for fact in knowledge.facts_from(a) if fact.object is b]
        moves += [state_fact(knowledge, fact) for fact in links] or _shared_kind(knowledge, one, other)
    return plan_of(*moves)


def _link(knowledge: Knowledge, question: Question) -> Composed:
    """Answers "How is X related to Y?" with the facts between them, or else a chain of facts, or a shared kind."""
    left, right = question.terms
    pairs = [
        (one, other) for one in left.senses[:_MOST_FACTS] for other in right.senses[:_MOST_FACTS] if one is not other
    ]
    both_ways = [*pairs, *((other, one) for one, other in pairs)]
    facts = [fact for one, other in both_ways for fact in knowledge.facts_from(one) if fact.object is other]
    chained = (
        state_finding(knowledge, chains.Finding(one, relation, other, True, proof))
        for one, other in both_ways
        for relation in knowledge.relations
        if relation.transitive and (proof := chains.prove(knowledge, one, relation, other))
    )
    moves = (
        [state_fact(knowledge, fact) for fact in facts[:_MOST_FACTS]]
        or list(islice(chained, 1))
        or next(filter(None, (_shared_kind(knowledge, *pair) for pair in pairs)), [])
    )
    if moves:
        return plan_of(*moves)
    names = listed([quoted(term.senses[0].lemma) for term in question.terms])
    message = f"The packs hold no fact that links {names}. Ask me to compare them, or have a fact added to a pack."
    return Refusal(RefusalReason.NO_EVIDENCE, message, left.text, left.span)


def _shared_kind(knowledge: Knowledge, one: Sense, other: Sense) -> list[Move]:
    parents = [
        {parent: fact for fact, parent in chains.neighbours(knowledge, sense, IS_A) if not fact.negated}
        for sense in (one, other)
    ]
    for parent, fact in parents[0].items():
        if parent in parents[1]:
            evidence = (knowledge.cite(fact), knowledge.cite(parents[1][parent]))
            return [Move(Act.CLAIM, (say("each is a kind of"), noun_phrase(parent)[-1]), evidence)]
    return []


def _per_sense(knowledge: Knowledge, term: Term, compose: Callable[[Sense], list[Move]], lacking: str) -> Composed:
    """What `compose` finds for each sense, saying which sense it is about."""
    moves = []
    for sense in term.senses:
        if found := compose(sense):
            moves += [*found, *which_sense(knowledge, term, sense)]
    return plan_of(*moves) if moves else _no_evidence(term, lacking)


def _procedure(knowledge: Knowledge, question: Question) -> Composed:
    def steps(sense: Sense) -> list[Move]:
        if not sense.steps:
            return []
        opening: Spans = (say("these are the steps of"), *noun_phrase(sense))
        if sense.pos == "verb":
            opening = (say("these are the steps to"), Span(Kind.NAME, sense.lemma))
        numbered = " ".join(f"({at}) {_step(step)}" for at, step in enumerate(sense.steps, start=1))
        return [Move(Act.CLAIM, (*opening, COLON, Span(Kind.QUOTATION, numbered)), (knowledge.cite(sense),))]

    return _per_sense(knowledge, question.terms[0], steps, "steps for it")


def _step(text: str) -> str:
    return sentence((say(" ".join(text.split()).rstrip(";,") or text),), capital=False)


def _example(knowledge: Knowledge, question: Question) -> Composed:
    def examples(sense: Sense) -> list[Move]:
        if not sense.examples:
            kinds = [fact for fact, _ in chains.neighbours(knowledge, sense, IS_A, backward=True) if not fact.negated]
            return [state_fact(knowledge, fact) for fact in kinds[:3]]
        shown = sense.examples[:3]
        opening = say("this is an example of" if len(shown) == 1 else "these are examples of")
        series = Span(Kind.QUOTATION, listed([quoted(example) for example in shown]))
        return [Move(Act.CLAIM, (opening, *noun_phrase(sense), COLON, series), (knowledge.cite(sense),))]

    return _per_sense(knowledge, question.terms[0], examples, "example of it")


def _narrative(knowledge: Knowledge, question: Question) -> Composed:
    term = question.terms[0]
    sense = term.senses[0]
    facts = chain(knowledge.facts_from(sense), (one for one in knowledge.facts_to(sense) if one.subject is not sense))
    told = [state_fact(knowledge, fact, depth) for fact, depth in zip(facts, _NARRATIVE_DEPTHS, strict=False)]
    told += list_cells(knowledge, sense) if sense.gloss else []
    if told and len(term.senses) > 1:
        told.insert(0, note(say("what follows is about the first sense")))
    return plan_of(*define(knowledge, term), *told)


def _related(knowledge: Knowledge, question: Question) -> Composed:
    """Answers "What causes X?" and "What does X require?" with the facts that are stated."""
    causal = (relation for relation in knowledge.relations if relation.causal or relation.wording == "causes")
    asked = [question.relation] if question.relation else list(causal)
    backward = question.wanted != "objects"

    def stated(sense: Sense) -> list[Move]:
        found = [fact for one in asked for fact, _ in chains.neighbours(knowledge, sense, one, backward=backward)]
        facts = [fact for fact in dict.fromkeys(found) if fact.negated == question.negated]
        moves = [state_fact(knowledge, fact) for fact in facts[:_MOST_FACTS]]
        if len(facts) > _MOST_FACTS:
            moves.append(note(say(f"the packs hold {len(facts) - _MOST_FACTS} more such facts")))
        return moves

    lacking = "cause of it" if question.wanted == "causes" else "fact about it that answers this"
    return _per_sense(knowledge, question.terms[0], stated, lacking)


_BY_WANTED = {"subjects": _related, "objects": _related, "causes": _related, "reason": explain, "link": _link}
_BY_INTENT = {
    Intent.DEFINITION: _definition,
    Intent.RECALL: _definition,
    Intent.COMPARISON: _comparison,
    Intent.PROCEDURE: _procedure,
    Intent.NARRATIVE: _narrative,
    Intent.EXAMPLE: _example,
    Intent.VERIFICATION: verify,
}


def compose(knowledge: Knowledge, question: Question) -> Composed:
    """The answer to a question whose terms are all known."""
    composed = (_BY_WANTED.get(question.wanted) or _BY_INTENT[question.intent])(knowledge, question)
    taken = [_taken_for(term) for term in question.terms if term.inferred]
    return replace(composed, moves=(*taken, *composed.moves)) if taken and isinstance(composed, Plan) else composed


def _taken_for(term: Term) -> Move:
    lemmas = listed([quoted(lemma) for lemma in dict.fromkeys(sense.lemma for sense in term.senses)], "or")
    return note(say("I take"), quote(term.text), say("to mean"), Span(Kind.QUOTATION, lemmas))


def present(knowledge: Knowledge, row: Passage | Sense) -> list[Move]:
    """One row in full."""
    if isinstance(row, Passage):
        return quote_passage(knowledge, row)
    return define(knowledge, Term(row.lemma, (0, 0), (row,)))


def compose_rows(knowledge: Knowledge, request: RowRequest, prompt: str) -> Composed:
    """The row that the prompt names, after the entries' own answer if it is also a question that they settle.

    Rows that differ under one wording are never chosen between.
    """
    by_entries = compose(knowledge, request.question) if request.question else None
    settled = by_entries if isinstance(by_entries, Plan) and by_entries.verdict is not Verdict.UNKNOWN else None
    if len({one.text for one in request.rows}) > 1:
        message = f"That names {len(request.rows)} passages, which differ. Ask for one by its whole heading or number."
        return settled or Refusal(RefusalReason.AMBIGUOUS, message, prompt.strip())
    if settled and request.rows[0].id in [row.id for row in settled.evidence]:
        return settled
    moves = present(knowledge, request.rows[0])
    return replace(settled, moves=(*settled.moves, *moves)) if settled else plan_of(*moves)
