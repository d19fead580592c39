"""Argument forms that depend on quantifiers. Negations and conclusions are random; the oracle gives the verdict."""

from collections.abc import Callable
from itertools import pairwise

from core_runtime.evaluation.arguments import quantifiers as say
from core_runtime.evaluation.arguments import vocabulary
from core_runtime.evaluation.arguments.draw import Draw, DrawnArgument, DrawnClaim
from core_runtime.evaluation.arguments.phrases import Property, action
from core_runtime.evaluation.arguments.quantifiers import Group, QuantifiedClause, members

# Major premise, minor premise, conclusion and figure.
_VALID_MOODS = "AAA1 EAE1 AII1 EIO1 EAE2 AEE2 EIO2 AOO2 IAI3 AII3 OAO3 EIO3 AEE4 IAI4 EIO4"
_MOODS_NEEDING_MEMBERS = "AAI1 EAO1 AEO2 EAO2 AAI3 EAO3 AAI4 AEO4 EAO4"
_CONTRADICTORY = {"A": "O", "O": "A", "E": "I", "I": "E"}


def valid_syllogism(draw: Draw) -> DrawnArgument:
    return _syllogism(draw, draw.rng.choice(_VALID_MOODS.split()))


def refuted_syllogism(draw: Draw) -> DrawnArgument:
    mood = draw.rng.choice(_VALID_MOODS.split())
    return _syllogism(draw, mood[:2] + _CONTRADICTORY[mood[2]] + mood[3])


def any_syllogism(draw: Draw) -> DrawnArgument:
    return _syllogism(draw, "".join(draw.rng.choices("AEIO", k=3)) + draw.rng.choice("1234"))


def existential_import(draw: Draw) -> DrawnArgument:
    """Moods that hold only if a class has members, with or without a premise that gives it one."""
    premises, conclusion = _syllogism(draw, draw.rng.choice(_MOODS_NEEDING_MEMBERS.split()))
    if draw.rng.random() < 0.5:
        premises.append(draw.rng.choice(draw.drawn_nouns).of(draw.individual()))
    return premises, conclusion


def conversion(draw: Draw) -> DrawnArgument:
    a, b = draw.nouns(2)
    given, asked = draw.rng.choices("AEIO", k=2)
    subject, said = draw.rng.choice(((a, b), (b, a)))
    if asked == given:
        subject, said = b, a
    return [say.categorical(draw.rng, given, members(a), b)], say.categorical(draw.rng, asked, members(subject), said)


def instance(draw: Draw) -> DrawnArgument:
    kind, said = draw.noun(), draw.rng.choice((draw.noun, draw.adjective))()
    return _applied(draw, [_all_or_none(draw, members(kind), said)], [kind], said)


def class_chain(draw: Draw) -> DrawnArgument:
    *kinds, last = draw.nouns(draw.rng.randint(3, 5))
    links: list[DrawnClaim] = [say.every(draw.rng, members(a), b) for a, b in pairwise(kinds)]
    return _applied(draw, [*links, _all_or_none(draw, members(kinds[-1]), last)], kinds[:1], last)


def sorites(draw: Draw) -> DrawnArgument:
    first, *kinds, last = draw.nouns(draw.rng.randint(4, 5))
    opening, closing = draw.rng.choice("AI"), draw.rng.choice("AE")
    premises: list[DrawnClaim] = [
        say.categorical(draw.rng, opening, members(first), kinds[0]),
        *(say.every(draw.rng, members(a), b) for a, b in pairwise(kinds)),
        say.categorical(draw.rng, closing, members(kinds[-1]), last),
    ]
    return premises, say.categorical(draw.rng, draw.rng.choice("AEIO"), members(first), last)


def not_all(draw: Draw) -> DrawnArgument:
    a, b, c = draw.nouns(3)
    inner, outer = draw.rng.choice(((c, b), (c, b), (b, c)))
    premises: list[DrawnClaim] = [say.not_all(draw.rng, members(a), b), say.every(draw.rng, members(inner), outer)]
    asked = draw.rng.choice("AAEIO-")
    if asked == "-":
        return premises, say.not_all(draw.rng, members(a), c)
    return premises, say.categorical(draw.rng, asked, members(a), c)


def only(draw: Draw) -> DrawnArgument:
    allowed, said = draw.nouns(2)
    return _applied(draw, [say.only(members(allowed), said)], [said], allowed)


def relative_clause(draw: Draw) -> DrawnArgument:
    kind, said = draw.noun(), draw.adjective()
    limit = draw.signed(draw.rng.choice((draw.adjective(), _place_action(draw))), 0.25)
    group = say.members_who(kind, draw.rng.choice(("who", "that")), limit)
    return _applied(draw, [_all_or_none(draw, group, said)], [kind, limit], said)


def class_verb(draw: Draw) -> DrawnArgument:
    kind, said = draw.noun(), _place_action(draw)
    return _applied(draw, [_all_or_none(draw, members(kind), said)], [kind], said)


def _two_rules(draw: Draw, opener: str, pronoun: str, whoever: Callable[[], str]) -> DrawnArgument:
    conditions = [draw.signed(each, 0.15) for each in draw.adjectives(draw.rng.randint(1, 2))]
    middle, last = draw.adjectives(2)
    closings = say.rule(opener, pronoun, [middle], draw.signed(last)), say.whoever(whoever(), middle, last)
    return _applied(draw, [say.rule(opener, pronoun, conditions, middle), draw.rng.choice(closings)], conditions, last)


def someone_rule(draw: Draw) -> DrawnArgument:
    """Every individual is a name with no noun class, so the whole domain can be taken to be persons."""
    return _two_rules(draw, "someone", "they", lambda: draw.rng.choice(("everyone who", "anyone who")))


def something_rule(draw: Draw) -> DrawnArgument:
    return _two_rules(draw, "something", "it", lambda: "everything that")


def verb_rule(draw: Draw) -> DrawnArgument:
    first, second = (draw.action(vocabulary.ANIMAL_VERBS, draw.fresh(vocabulary.ANIMALS)) for _ in range(2))
    last = draw.adjective()
    rules: list[DrawnClaim] = [
        say.rule("something", "it", [first], second),
        say.rule("something", "it", [second], draw.signed(last)),
    ]
    return _applied(draw, rules, [first], last)


def verb_direction(draw: Draw) -> DrawnArgument:
    """Who does what to whom: swapping or replacing the object leaves a claim open."""
    a, b, c = (draw.individual() for _ in range(3))
    verb, result = draw.fresh(vocabulary.ANIMAL_VERBS), draw.adjective()
    subject, target = draw.rng.choice(((a, b), (a, b), (a, b), (b, a), (a, c)))
    premises: list[DrawnClaim] = [
        say.rule("something", "it", [action(verb, b)], result),
        action(verb, target).of(subject),
    ]
    return premises, draw.signed(result).of(a)


def class_rule(draw: Draw) -> DrawnArgument:
    kind, condition, result = draw.noun(), draw.signed(draw.adjective(), 0.15), draw.adjective()
    rule = say.class_rule(kind, draw.rng.choice(("the", "the", "that")), condition, draw.signed(result, 0.25))
    return _applied(draw, [rule], [kind, condition], result)


def clashing_classes(draw: Draw) -> DrawnArgument:
    a, b, c = draw.nouns(3)
    who, inclusion = draw.individual(), say.every(draw.rng, members(a), b)
    clashes: tuple[list[DrawnClaim], ...] = (
        [a.of(who), (~b).of(who)],
        [say.some(members(a), ~b)],
        [say.not_all(draw.rng, members(a), b)],
        [say.no(draw.rng, members(b), c), say.some(members(c), a)],
        [say.no(draw.rng, members(b), c), a.of(who), c.of(who)],
    )
    return [inclusion, *draw.rng.choice(clashes)], draw.signed(c).of(who)


def _syllogism(draw: Draw, mood: str) -> DrawnArgument:
    subject, middle, predicate = draw.nouns(3)
    major = (middle, predicate) if mood[3] in "13" else (predicate, middle)
    minor = (subject, middle) if mood[3] in "12" else (middle, subject)
    first, second, conclusion = (
        say.categorical(draw.rng, letter, members(a), b)
        for letter, (a, b) in zip(mood[:3], (major, minor, (subject, predicate)), strict=True)
    )
    return [first, second], conclusion


def adjective_classes(group: Callable[[Property], Group], draw: Draw) -> DrawnArgument:
    a, b, c = draw.adjectives(3)
    return _applied(draw, [say.every(draw.rng, group(a), b), _all_or_none(draw, group(b), c)], [a], c)


def _all_or_none(draw: Draw, group: Group, said: Property) -> QuantifiedClause:
    return draw.rng.choice((say.every, say.every, say.no))(draw.rng, group, said)


def _place_action(draw: Draw) -> Property:
    return draw.action(vocabulary.PLACE_VERBS, draw.fresh(vocabulary.PLACES))


def _applied(draw: Draw, rules: list[DrawnClaim], conditions: list[Property], result: Property) -> DrawnArgument:
    """An argument that applies the rules to one individual, in a way that is chosen at random.

    It gives the conditions and asks the result, gives the result and asks a condition, negates a condition, or asks
    about a different individual.
    """
    who = asked_of = draw.individual()
    given, asked = conditions, result
    match draw.rng.choice(("forwards",) * 5 + ("backwards",) * 3 + ("unmet", "another")):
        case "backwards":
            given, asked = [*conditions[:-1], draw.signed(result, 0.6)], conditions[-1]
        case "unmet":
            given = [*conditions[:-1], ~conditions[-1]]
        case "another":
            asked_of = draw.individual()
    return [*rules, *(each.of(who) for each in given)], draw.signed(asked).of(asked_of)
