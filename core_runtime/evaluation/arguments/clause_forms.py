"""Argument forms that depend on connectives. Negations and conclusions are random; the oracle gives the verdict."""

from itertools import pairwise

from core_runtime.evaluation.arguments import connectives as say
from core_runtime.evaluation.arguments import vocabulary
from core_runtime.evaluation.arguments.draw import Draw, DrawnArgument, DrawnClaim
from core_runtime.evaluation.arguments.phrases import Event, WordedClause


def modus_ponens(draw: Draw) -> DrawnArgument:
    p, q = draw.events(2, 0.25)
    return [say.if_then(draw.rng, p, q), p], draw.signed(q)


def modus_tollens(draw: Draw) -> DrawnArgument:
    p, q = draw.events(2, 0.25)
    return [say.if_then(draw.rng, p, q), ~q], draw.signed(p)


def affirming_the_consequent(draw: Draw) -> DrawnArgument:
    p, q = draw.events(2, 0.2)
    return [say.if_then(draw.rng, p, q), q], draw.signed(p, 0.2)


def denying_the_antecedent(draw: Draw) -> DrawnArgument:
    p, q = draw.events(2, 0.2)
    return [say.if_then(draw.rng, p, q), ~p], draw.signed(q, 0.8)


def conditional(draw: Draw) -> DrawnArgument:
    p, q = draw.events(2, 0.3)
    return _one_side_given(draw, say.if_then(draw.rng, p, q), p, q)


def trailing_if(draw: Draw) -> DrawnArgument:
    p, q = draw.event(0.3), draw.event()
    return _one_side_given(draw, say.trailing_if(q, p), p, q)


def only_if(draw: Draw) -> DrawnArgument:
    p, q = draw.event(), draw.event(0.25)
    return _one_side_given(draw, say.only_if(p, q), p, q)


def unless(draw: Draw) -> DrawnArgument:
    p, q = draw.event(0.3), draw.event()
    return _one_side_given(draw, say.unless(draw.rng, p, q), p, q)


def biconditional(draw: Draw) -> DrawnArgument:
    p, q = draw.event(), draw.event(0.25)
    return _one_side_given(draw, say.iff(p, q), p, q)


def disjunction(draw: Draw) -> DrawnArgument:
    p, q = draw.event(), draw.event(0.25)
    return _one_side_given(draw, draw.rng.choice((say.either, say.or_))(p, q), p, q)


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


def _one_side_given(draw: Draw, link: WordedClause, p: Event, q: Event) -> DrawnArgument:
    given, asked = draw.rng.choice(((p, q), (q, p)))
    return [link, draw.signed(given)], draw.signed(asked)
