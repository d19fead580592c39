"""Premises that a speaker is likely to have left unsaid, which may explain why an argument is not settled."""

from collections.abc import Iterator

from core_runtime.assistant.english.nouns import indefinite_article
from core_runtime.assistant.reading.logic.formula import (
    PERSON,
    And,
    Atom,
    Formula,
    Not,
    Or,
    Quantified,
    Symbol,
    always,
    walk,
)
from core_runtime.assistant.reasoning.decision import Decision, formulas_of, verdict_on
from core_runtime.assistant.reasoning.doubts import mentioned_in
from core_runtime.assistant.reasoning.verdict import Verdict

MissingLink = tuple[Formula, str]


def modifier_links(decision: Decision) -> Iterator[MissingLink]:
    """That whatever is "digital" is a "digital medium", where the premises use both."""
    used = mentioned_in([given.meaning for given in decision.givens if not given.assumed])
    alone = {one.text.lower(): one for one in decision.symbols.values() if one.key in used and one.arity == 1}
    for compound in alone.values():
        modifier, _, head = compound.text.partition(" ")
        if compound.kind == "noun" and head and (quality := alone.get(modifier.lower())):
            text = f"whatever is {quality.text} is {indefinite_article(compound.text)} {compound.text}"
            yield always(Atom(quality.key, ("?x",)), Atom(compound.key, ("?x",))), text


def kind_links(decision: Decision) -> Iterator[MissingLink]:
    """That what the conclusion is about is of a kind that a rule takes for granted.

    Such a kind is one that a rule narrows ("all monitors in the library") or divides ("an animal is a cat or a dog").
    """
    goal, symbols = decision.conclusion.meanings[0].formula, decision.symbols
    terms = dict.fromkeys(term for node in walk(goal) if isinstance(node, Atom) for term in node.terms)
    keys = dict.fromkeys(key for node in walk(*formulas_of(decision.givens)) for key in _kinds(node, symbols))
    for thing in (symbols[term] for term in terms if term in symbols):
        for key in keys:
            member = Atom(key, (thing.key,))
            # A link that decides the conclusion by itself would only beg the question.
            if verdict_on([member], goal) is Verdict.UNKNOWN:
                yield member, symbols[key].to_user(True, thing.text)


def _kinds(rule: Formula, symbols: dict[str, Symbol]) -> list[str]:
    if not (isinstance(rule, Quantified) and rule.universal):
        return []
    divides = isinstance(rule.body, Or) and bool(rule.body.wording)
    scope = rule.scope
    if isinstance(rule.body, Or) and not divides and isinstance(rule.body.parts[0], Not) and scope == And(()):
        scope = rule.body.parts[0].body
    parts = scope.parts if isinstance(scope, And) else (scope,) * divides
    nouns = [part.predicate for part in parts if isinstance(part, Atom) and part.terms == (rule.variable,)]
    return [key for key in nouns if key != PERSON and key in symbols and symbols[key].kind == "noun"][:1]
