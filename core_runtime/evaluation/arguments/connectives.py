"""Compound sentences with no quantifier, worded so that the scope of each connective is plain."""

from functools import partial
from random import Random

from core_runtime.evaluation.arguments.formulas import Connective, GoldJoin, GoldNot
from core_runtime.evaluation.arguments.phrases import Property, WordedClause


def _joined(wording: str, connective: Connective, left: WordedClause, right: WordedClause) -> WordedClause:
    return WordedClause(wording.format(left.text, right.text), GoldJoin(connective, left.formula, right.formula))


only_if = partial(_joined, "{} only if {}", "implies")
iff = partial(_joined, "{} if and only if {}", "iff")
either = partial(_joined, "either {} or {}", "or")
or_ = partial(_joined, "{} or {}", "or")
and_ = partial(_joined, "{} and {}", "and")


def trailing_if(result: WordedClause, condition: WordedClause) -> WordedClause:
    return _joined("{1} if {0}", "implies", condition, result)


def if_then(rng: Random, condition: WordedClause, result: WordedClause) -> WordedClause:
    wording = rng.choice(("if {} then {}", "if {}, then {}", "if {}, {}"))
    return _joined(wording, "implies", condition, result)


def unless(rng: Random, main: WordedClause, exception: WordedClause) -> WordedClause:
    wording = rng.choice(("{0} unless {1}", "unless {1}, {0}"))
    return WordedClause(
        wording.format(main.text, exception.text), GoldJoin("implies", GoldNot(exception.formula), main.formula)
    )


def not_the_case(rng: Random, simple: WordedClause) -> WordedClause:
    opening = rng.choice(("it is not the case that", "it is false that", "it is not true that"))
    return WordedClause(f"{opening} {simple.text}", GoldNot(simple.formula))


PAIRS: dict[str, tuple[str, Connective, bool]] = {
    "both": ("both {} and {}", "and", False),
    "either": ("either {} or {}", "or", False),
    "neither": ("neither {} nor {}", "and", True),
}
"""Each pair of words, its connective, and whether it denies both sides."""


def two_subjects(pair: str, first: str, second: str, shared: Property) -> WordedClause:
    """As in "Neither Ada nor Ben is late". `shared` is affirmative."""
    wording, connective, denies = PAIRS[pair]
    meant = ~shared if denies else shared
    text = f"{wording.format(first, second)} {shared.of_many if pair == 'both' else shared.of_one}"
    return WordedClause(text, GoldJoin(connective, meant.holds(first), meant.holds(second)))


def two_properties(pair: str, subject: str, first: Property, second: Property) -> WordedClause:
    """As in "Ada is both kind and brave". Each is an affirmative adjective or noun."""
    wording, connective, denies = PAIRS[pair]
    text = f"{subject} is {wording.format(first.singular.rest, second.singular.rest)}"
    left, right = (~first, ~second) if denies else (first, second)
    return WordedClause(text, GoldJoin(connective, left.holds(subject), right.holds(subject)))


def not_both(subject: str, first: Property, second: Property) -> WordedClause:
    text = f"{subject} is not both {first.singular.rest} and {second.singular.rest}"
    return WordedClause(text, GoldNot(GoldJoin("and", first.holds(subject), second.holds(subject))))
