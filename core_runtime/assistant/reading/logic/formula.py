"""First-order formulas, and what one reading of a sentence means. A variable's name starts with "?"."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Literal

from core_runtime.assistant.english.verbs import base_of
from core_runtime.assistant.reading.budget import spend


@dataclass(frozen=True, slots=True)
class Atom:
    predicate: str
    terms: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Not:
    body: "Formula"


@dataclass(frozen=True, slots=True)
class And:
    parts: tuple["Formula", ...]


@dataclass(frozen=True, slots=True)
class Or:
    """A disjunction. `wording` is "or" or "either" if it came from those English words, which may be exclusive."""

    parts: tuple["Formula", ...]
    wording: str = ""


@dataclass(frozen=True, slots=True)
class Iff:
    left: "Formula"
    right: "Formula"


@dataclass(frozen=True, slots=True)
class Quantified:
    """Every, or some, `variable` that meets `scope` meets `body`. `kind` is the scope in words."""

    universal: bool
    variable: str
    scope: "Formula"
    body: "Formula"
    kind: str = ""


Formula = Atom | Not | And | Or | Iff | Quantified
TRUE = And(())
PERSON = "people"


def implies(condition: Formula, result: Formula) -> Formula:
    return Or((Not(condition), result))


def both(*parts: Formula) -> Formula:
    kept = tuple(part for part in parts if part != TRUE)
    return kept[0] if len(kept) == 1 else And(kept)


def always(condition: Formula, result: Formula, variables: str = "?x") -> Formula:
    """A rule that holds for all values of some variables."""
    formula = implies(condition, result)
    for variable in variables.split():
        formula = Quantified(True, variable, TRUE, formula)
    return formula


def converse(relation: str, turned: str) -> Formula:
    """That wherever a relation holds, `turned` holds the other way round."""
    return always(Atom(relation, ("?x", "?y")), Atom(turned, ("?y", "?x")), "?x ?y")


def transitivity(relation: str) -> Formula:
    steps = And((Atom(relation, ("?x", "?y")), Atom(relation, ("?y", "?z"))))
    return always(steps, Atom(relation, ("?x", "?z")), "?x ?y ?z")


def children(formula: Formula) -> tuple[Formula, ...]:
    if isinstance(formula, (And, Or)):
        return formula.parts
    if isinstance(formula, Quantified):
        return formula.scope, formula.body
    if isinstance(formula, Not):
        return (formula.body,)
    return (formula.left, formula.right) if isinstance(formula, Iff) else ()


def walk(*formulas: Formula) -> list[Formula]:
    """Every node, each before its children."""
    nodes, pending = [], list(formulas[::-1])
    while pending:
        nodes.append(node := pending.pop())
        if type(node) is Not:
            pending.append(node.body)
        elif type(node) is not Atom:
            pending += children(node)[::-1]
        # Formulas share parts, so a small one can have very many nodes.
        if len(nodes) % 256 == 0:
            spend(256)
    return nodes


def free_variables(formula: Formula) -> list[str]:
    """The unbound variables, sorted. A sentence never binds one name twice, so shadowing is not handled."""
    nodes = walk(formula)
    bound = {node.variable for node in nodes if isinstance(node, Quantified)}
    used = {term for node in nodes if isinstance(node, Atom) for term in node.terms if term[0] == "?"}
    return sorted(used - bound)


def _rewritten(formula: Formula, rewrite: Callable[[Or], Formula]) -> Formula:
    """The formula with each "or" rewritten, from the inside out."""
    spend(5)
    parts = tuple(_rewritten(child, rewrite) for child in children(formula))
    match formula:
        case Or():
            return rewrite(Or(parts, formula.wording))
        case And():
            return And(parts)
        case Not() | Iff():
            return type(formula)(*parts)
        case Quantified():
            return replace(formula, scope=parts[0], body=parts[1])
    return formula


def exclusively(formula: Formula, wordings: tuple[str, ...]) -> Formula:
    """The formula with each "or" of these wordings read as "exactly one of"."""

    def exactly_one(choice: Or) -> Formula:
        if choice.wording not in wordings:
            return choice
        spend(len(choice.parts) ** 2)
        return And((Or(choice.parts), *(Not(And(pair)) for pair in combinations(choice.parts, 2))))

    return _rewritten(formula, exactly_one)


def one_side(formula: Formula, side: int) -> Formula:
    """The formula with each "either ... or" cut down to one of its sides."""
    return _rewritten(formula, lambda choice: choice.parts[side] if choice.wording == "either" else choice)


_SUBJECTS = {"I": "you", "we": "you", "you": "I"}
_OBJECTS = {"I": "you", "we": "you", "you": "me"}
_POSSESSIVES = {"my": "your", "our": "your", "your": "my"}
_POSSESSIVE = re.compile(r"\b(?:my|our|your)\b(?!-)")
SymbolKind = Literal["individual", "name", "noun", "adjective", "verb", "letter"]


@dataclass(frozen=True, slots=True)
class Symbol:
    """A predicate or an individual.

    `said` and `denied` are its affirmative and negative English templates, with {0} and {1} for its terms. Symbols with
    the same `stem` may be forms of one word. `folded` holds the stems of words that became part of the predicate's name
    without being analysed, as "tea" does in "drinks tea".
    """

    key: str
    kind: SymbolKind
    text: str
    stem: str
    said: str = ""
    denied: str = ""
    folded: frozenset[str] = frozenset()
    arity: int = 1
    tense: str = ""

    def say(self, holds: bool, *terms: str) -> str:
        text = (self.said if holds else self.denied).format(*terms)
        if terms[:1] not in (("I",), ("you",), ("we",)):
            return text
        subject, verb, *rest = text.split()
        agreeing = {"is": "am", "was": "was"} if subject == "I" else {"is": "are", "was": "were"}
        return " ".join([subject, agreeing.get(verb) or base_of(verb), *rest])

    def to_user(self, holds: bool, *terms: str) -> str:
        """Like `say`, with the speaker turned round: the user's "I" and "my" are "you" and "your"."""
        turned = [(_OBJECTS if at else _SUBJECTS).get(term, term) for at, term in enumerate(terms)]
        if terms[1:] == terms[:1] and terms[:1] in (("I",), ("you",)):
            turned[1] = "yourself" if terms[0] == "I" else "myself"
        return _POSSESSIVE.sub(lambda word: _POSSESSIVES[word[0]], self.say(holds, *turned))


@dataclass(frozen=True, slots=True)
class Axiom:
    """A rule implied by the words themselves, such as "a tall man is a man".

    A `safe` axiom is used as a premise. An unsafe one never is: if it would decide an `unknown` verdict, the argument
    is refused as ambiguous, and `words` is the phrase that the refusal points to.
    """

    formula: Formula
    text: str
    safe: bool
    words: str = ""


@dataclass(frozen=True, slots=True)
class Meaning:
    """One reading of one sentence. `classed` lists the individuals that it puts in a class, as in "Rex is a dog"."""

    formula: Formula
    symbols: tuple[Symbol, ...] = ()
    axioms: tuple[Axiom, ...] = ()
    classed: tuple[str, ...] = ()
    assumptions: tuple[str, ...] = ()

    @property
    def mentions_something(self) -> bool:
        """Whether it brings in something unnamed, which a later pronoun might mean."""
        return any(isinstance(node, Quantified) and not node.universal for node in walk(self.formula))


@dataclass(frozen=True, slots=True)
class Proposition:
    """A sentence of the prompt, with all its readings. One that `takes_back` replaces the statements it denies."""

    text: str
    span: tuple[int, int]
    meanings: tuple[Meaning, ...]
    takes_back: bool = False
