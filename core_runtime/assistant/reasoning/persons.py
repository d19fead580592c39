"""The assumption that a proper name stands for a person, so that rules about "someone" apply to it."""

from collections.abc import Sequence

from core_runtime.assistant.reading.logic.formula import PERSON, Atom, Formula, Meaning, Quantified, children, walk
from core_runtime.assistant.reasoning.decision import Given
from core_runtime.assistant.reasoning.doubts import symbols_of

_TO_USER = {"I": "you are", "we": "you are", "you": "I am"}


def is_a_person(name: str) -> str:
    return f"{_TO_USER.get(name) or f'{name} is'} a person"


def is_assumed_person(given: Given) -> bool:
    formula = given.meaning.formula
    return given.assumed and isinstance(formula, Atom) and formula.predicate == PERSON


def assumed_persons(stated: Sequence[Meaning], asked: Sequence[Meaning] = ()) -> list[Given]:
    """That each proper name is a person, unless a premise puts it in a class ("Rex is a dog")."""
    symbols = symbols_of([*stated, *asked])
    if PERSON not in symbols:
        return []
    classed = {name for meaning in stated for name in meaning.classed}
    names = [one for one in symbols.values() if one.kind == "name" and one.key not in classed]
    return [Given(Meaning(Atom(PERSON, (name.key,))), is_a_person(name.text), assumed=True) for name in names]


def beyond_question(persons: Sequence[Given], meanings: Sequence[Meaning], goal: Formula | None) -> list[Given]:
    """Those of the assumed `persons` that stand even against the premises, as nothing asks or says who is a person."""
    if not persons or (goal and _says_who_is_a_person(goal)):
        return []
    spoken_of = {node for node in walk(*(meaning.formula for meaning in meanings)) if isinstance(node, Atom)}
    return [given for given in persons if given.meaning.formula not in spoken_of]


def _says_who_is_a_person(formula: Formula) -> bool:
    if isinstance(formula, Atom):
        return formula.predicate == PERSON
    return any(map(_says_who_is_a_person, [formula.body] if isinstance(formula, Quantified) else children(formula)))
