"""Sentences about all, no or some members of a class, and rules about someone or something."""

from dataclasses import dataclass
from functools import reduce
from random import Random

from core_runtime.evaluation.arguments.formulas import GoldFormula, GoldJoin, GoldNot, GoldQuantified
from core_runtime.evaluation.arguments.phrases import Property


@dataclass(frozen=True, slots=True)
class QuantifiedClause:
    text: str
    formula: GoldQuantified


@dataclass(frozen=True, slots=True)
class Group:
    """A class as a subject: "nurse who is kind", "nurses who are kind"."""

    one: str
    many: str
    formula: GoldFormula


def members(kind: Property) -> Group:
    return Group(kind.one, kind.many, kind.holds())


def members_who(kind: Property, pronoun: str, limit: Property) -> Group:
    one, many = f"{kind.one} {pronoun} {limit.of_one}", f"{kind.many} {pronoun} {limit.of_many}"
    return Group(one, many, GoldJoin("and", kind.holds(), limit.holds()))


def things(quality: Property) -> Group:
    return Group(f"{quality.one} thing", f"{quality.one} things", quality.holds())


def people(quality: Property) -> Group:
    """Only for an argument whose whole domain is persons, since the formula does not say "person"."""
    return Group(f"{quality.one} person", f"{quality.one} people", quality.holds())


def every(rng: Random, group: Group, said: Property) -> QuantifiedClause:
    """As in "All poets are kind".

    `said` must be affirmative, here and in `no`, `not_all` and `only`, because a negation would have ambiguous scope.
    """
    word = rng.choice(("all", "all", "every", "every", "each"))
    return _sentence(word, group, said, word == "all", _all(group.formula, said.holds()))


def no(rng: Random, group: Group, said: Property) -> QuantifiedClause:
    return _sentence("no", group, said, rng.random() < 0.5, _all(group.formula, GoldNot(said.holds())))


def some(group: Group, said: Property) -> QuantifiedClause:
    return _sentence("some", group, said, True, _some(group.formula, said.holds()))


def not_all(rng: Random, group: Group, said: Property) -> QuantifiedClause:
    word = rng.choice(("not all", "not every"))
    return _sentence(word, group, said, word == "not all", _some(group.formula, GoldNot(said.holds())))


def only(group: Group, said: Property) -> QuantifiedClause:
    return _sentence("only", group, said, True, _all(said.holds(), group.formula))


def categorical(rng: Random, letter: str, group: Group, said: Property) -> QuantifiedClause:
    """The traditional A, E, I or O sentence."""
    if letter in "AE":
        return (every if letter == "A" else no)(rng, group, said)
    return some(group, said if letter == "I" else ~said)


def rule(opener: str, pronoun: str, conditions: list[Property], result: Property) -> QuantifiedClause:
    """As in "If someone is kind and they are brave then they are quiet"."""
    later = [f"{pronoun} {each.of_many if pronoun == 'they' else each.of_one}" for each in (*conditions[1:], result)]
    text = " and ".join([f"if {opener} {conditions[0].of_one}", *later[:-1]]) + f" then {later[-1]}"
    condition = reduce(lambda left, right: GoldJoin("and", left, right), [each.holds() for each in conditions])
    return QuantifiedClause(text, _all(condition, result.holds()))


def class_rule(kind: Property, determiner: str, condition: Property, result: Property) -> QuantifiedClause:
    """As in "If a customer is verified then the customer is eligible"."""
    text = f"if {kind.singular.rest} {condition.of_one} then {determiner} {kind.one} {result.of_one}"
    return QuantifiedClause(text, _all(GoldJoin("and", kind.holds(), condition.holds()), result.holds()))


def whoever(opener: str, condition: Property, result: Property) -> QuantifiedClause:
    """As in "Everyone who is kind is brave". `result` is affirmative."""
    return QuantifiedClause(f"{opener} {condition.of_one} {result.of_one}", _all(condition.holds(), result.holds()))


def _sentence(word: str, group: Group, said: Property, plural: bool, formula: GoldQuantified) -> QuantifiedClause:
    text = f"{word} {group.many} {said.of_many}" if plural else f"{word} {group.one} {said.of_one}"
    return QuantifiedClause(text, formula)


def _all(condition: GoldFormula, result: GoldFormula) -> GoldQuantified:
    return GoldQuantified(True, GoldJoin("implies", condition, result))


def _some(first: GoldFormula, second: GoldFormula) -> GoldQuantified:
    return GoldQuantified(False, GoldJoin("and", first, second))
