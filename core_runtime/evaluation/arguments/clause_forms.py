"""Argument forms that depend on connectives. Negations and conclusions are random; the oracle gives the verdict."""

from collections.abc import Callable
from functools import partial
from itertools import pairwise
from random import Random

from core_runtime.evaluation.arguments import connectives as say
from core_runtime.evaluation.arguments import vocabulary
from core_runtime.evaluation.arguments.draw import Draw, DrawnArgument, DrawnClaim
from core_runtime.evaluation.arguments.phrases import Event, WordedClause


def _one_conditional(
    draw: Draw, *, consequent: bool, affirmed: bool, denied: float, asked_denied: float
) -> DrawnArgument:
    """A conditional and one of its sides, with the other side as the conclusion. `denied` is a chance of negation."""
    p, q = draw.events(2, denied)
    given, asked = (q, p) if consequent else (p, q)
    return [say.if_then(draw.rng, p, q), given if affirmed else ~given], draw.signed(asked, asked_denied)


def _one_link(
    link: Callable[[Random, Event, Event], WordedClause], denied: tuple[float, float], draw: Draw
) -> DrawnArgument:
    """Two events under one connective. Either is given, and the other is asked about."""
    p, q = map(draw.event, denied)
    linked = link(draw.rng, p, q)
    given, asked = draw.rng.choice(((p, q), (q, p)))
    return [linked, draw.signed(given)], draw.signed(asked)


modus_ponens = partial(_one_conditional, consequent=False, affirmed=True, denied=0.25, asked_denied=0.5)
modus_tollens = partial(_one_conditional, consequent=True, affirmed=False, denied=0.25, asked_denied=0.5)
affirming_the_consequent = partial(_one_conditional, consequent=True, affirmed=True, denied=0.2, asked_denied=0.2)
denying_the_antecedent = partial(_one_conditional, consequent=False, affirmed=False, denied=0.2, asked_denied=0.8)
conditional = partial(_one_link, say.if_then, (0.3, 0.3))
trailing_if = partial(_one_link, lambda _, p, q: say.trailing_if(q, p), (0.3, 0))
only_if = partial(_one_link, lambda _, p, q: say.only_if(p, q), (0, 0.25))
unless = partial(_one_link, say.unless, (0.3, 0))
biconditional = partial(_one_link, lambda _, p, q: say.iff(p, q), (0, 0.25))
disjunction = partial(_one_link, lambda rng, p, q: rng.choice((say.either, say.or_))(p, q), (0, 0.25))


def chain(draw: Draw) -> DrawnArgument:
    """A run of conditionals, followed from either end. One link is sometimes the wrong way round."""
    events = draw.events(draw.rng.randint(3, 7), 0.2)
    links = list(pairwise(events))
    if draw.rng.random() < 0.3:
        broken = draw.rng.randrange(len(links))
        links[broken] = links[broken][::-1]
    given, asked = draw.rng.choice(((events[0], events[-1]), (~events[-1], events[0])))
    return [*(say.if_then(draw.rng, p, q) for p, q in links), given], draw.signed(asked)


def hypothetical_syllogism(draw: Draw) -> DrawnArgument:
    p, q, r = draw.events(3, 0.2)
    first, last = draw.rng.choice(((p, r), (~r, ~p), (r, p), (~p, ~r)))
    return [say.if_then(draw.rng, p, q), say.if_then(draw.rng, q, r)], say.if_then(draw.rng, first, last)


def dilemma(draw: Draw) -> DrawnArgument:
    p, q, r, s = draw.events(4)
    if draw.rng.random() < 0.4:
        return [say.either(p, q), say.if_then(draw.rng, p, r), say.if_then(draw.rng, q, r)], draw.signed(r)
    premises: list[DrawnClaim] = [say.either(p, q), say.if_then(draw.rng, p, r), say.if_then(draw.rng, q, s)]
    return premises, draw.rng.choice((say.either(r, s), say.or_(s, r), say.and_(r, s), r))


def compound_condition(draw: Draw) -> DrawnArgument:
    p, q, r = draw.event(), draw.event(0.25), draw.event(0.25)
    condition = draw.rng.choice((say.and_, say.and_, say.or_, say.either))(p, q)
    givens: tuple[tuple[list[DrawnClaim], Event], ...] = (([p, q], r), ([say.and_(p, q)], r), ([p], r), ([~r], p))
    given, asked = draw.rng.choice(givens)
    return [say.if_then(draw.rng, condition, r), *given], draw.signed(asked)


def sentence_negation(draw: Draw) -> DrawnArgument:
    p, q = draw.events(2)
    denied, asked = draw.rng.choice(((q, p), (q, p), (p, q)))
    return [say.if_then(draw.rng, p, q), say.not_the_case(draw.rng, denied)], draw.signed(asked)


def mixed_connectives(draw: Draw) -> DrawnArgument:
    p, q, r, s = draw.events(4)
    links: list[DrawnClaim] = [
        draw.rng.choice((say.only_if(a, b), say.iff(a, b), say.unless(draw.rng, ~a, b), say.if_then(draw.rng, a, b)))
        for a, b in pairwise((p, q, r, s))
    ]
    given, asked = draw.rng.choice(((p, s), (~s, p), (s, p)))
    return [*links, given], draw.signed(asked)


def clashing_clauses(draw: Draw) -> DrawnArgument:
    p, q, r = draw.events(3)
    clashes: tuple[list[DrawnClaim], ...] = (
        [p, ~p],
        [say.if_then(draw.rng, p, q), p, ~q],
        [say.either(p, q), ~p, ~q],
        [say.iff(p, q), ~p, q],
        [say.only_if(p, q), say.if_then(draw.rng, q, ~r), p, r],
    )
    return draw.rng.choice(clashes), draw.signed(draw.rng.choice((p, q, r)))


def paired_subjects(draw: Draw) -> DrawnArgument:
    first, second = draw.individual(), draw.individual()
    shared, other = draw.adjectives(2)
    pair = draw.rng.choice(list(say.PAIRS))
    premises: list[DrawnClaim] = [say.two_subjects(pair, first, second, shared)]
    if pair == "either":
        premises.append(draw.signed(shared, 0.7).of(first))
    if draw.rng.random() < 0.5:
        return premises, draw.signed(shared).of(second)
    premises.append(say.if_then(draw.rng, draw.signed(shared).of(second), other.of(first)))
    return premises, draw.signed(other).of(first)


def paired_properties(draw: Draw) -> DrawnArgument:
    who = draw.individual()
    first, second = draw.rng.choice((draw.adjectives, draw.nouns))(2)
    stated, asked = (draw.rng.choice(list(say.PAIRS)) for _ in range(2))
    if draw.rng.random() < 0.3:
        facts: list[DrawnClaim] = [draw.signed(first).of(who), draw.signed(second).of(who)]
        return facts, say.two_properties(asked, who, first, second)
    premises: list[DrawnClaim] = [say.two_properties(stated, who, first, second)]
    if stated == "either":
        premises.append(draw.signed(first, 0.7).of(who))
    return premises, draw.signed(second).of(who)


def not_both(draw: Draw) -> DrawnArgument:
    who = draw.individual()
    first, second = draw.rng.choice((draw.adjectives, draw.nouns))(2)
    return [say.not_both(who, first, second), draw.signed(first, 0.3).of(who)], draw.signed(second).of(who)


def personal_pronoun(draw: Draw) -> DrawnArgument:
    """One person is named, so "he" or "she" has one antecedent."""
    who = draw.individual()
    first, second = draw.adjectives(2)
    result = draw.signed(second, 0.25)
    pronoun = "she" if who in vocabulary.FEMALE_NAMES else "he"
    link = say.if_then(draw.rng, first.of(who), WordedClause(f"{pronoun} {result.of_one}", result.holds(who)))
    given, asked = draw.rng.choice(((first, second), (~result, first), (result, first)))
    return [link, given.of(who)], draw.signed(asked).of(who)
