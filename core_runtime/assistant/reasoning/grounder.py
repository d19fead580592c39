"""Turns first-order formulas into propositional ones over a finite set of individuals.

A node is a literal (a signed atom number), or ("and" | "or", children). Negation is pushed down to the literals.
"""

from collections.abc import Iterator, Sequence
from itertools import product
from typing import Literal

from core_runtime import limits
from core_runtime.assistant.reading.budget import Budget, TooLargeError
from core_runtime.assistant.reading.logic.formula import (
    And,
    Atom,
    Formula,
    Iff,
    Not,
    Or,
    Quantified,
    free_variables,
    walk,
)

GroundFormula = int | tuple[Literal["and", "or"], tuple["GroundFormula", ...]]
GroundAtom = tuple[str, tuple[str, ...]]
ALWAYS: GroundFormula = ("and", ())
NEVER: GroundFormula = ("or", ())
_JUNCTIONS = (And, Or)
_STEPS_A_NODE = 2


def is_witness(individual: str) -> bool:
    return individual.startswith("#")


def junction(kind: Literal["and", "or"], parts: Sequence[GroundFormula]) -> GroundFormula:
    flat: list[GroundFormula] = []
    for part in parts:
        if isinstance(part, int) or (part[0] != kind and part[1]):
            flat.append(part)
        elif part[0] == kind:
            flat += part[1]
        else:
            return part
    return flat[0] if len(flat) == 1 else (kind, tuple(flat))


class Grounder:
    """Instantiates formulas over a finite domain. `nodes` holds one ground formula for each input formula.

    Each existential gets a fresh individual, its witness (Skolemisation). One under a universal gets a witness for each
    individual. Universals do not range over those new witnesses, so `exact` is then false: an unsatisfiable result
    still holds in every domain, but a model proves nothing.

    `depth=1` instantiates the universals over one more level of witnesses. `closed` does so too, but makes existentials
    range over the existing individuals, so a model is real but an unsatisfiable result proves nothing.
    """

    def __init__(self, formulas: Sequence[Formula], *, depth: int = 0, closed: bool = False) -> None:
        self.atoms: dict[GroundAtom, int] = {}
        self._witnesses: dict[tuple[int, bool, tuple[str, ...]], str] = {}
        self._free: dict[int, list[str]] = {}
        self._sides: dict[tuple[object, ...], GroundFormula] = {}
        self._inner: dict[tuple[object, ...], GroundFormula] = {}
        self._closed, self._spend = False, Budget.current().spend
        every_node = walk(*formulas)
        named = [term for node in every_node if isinstance(node, Atom) for term in node.terms if term[0] != "?"]
        self.individuals = list(dict.fromkeys(named))
        if len(self.individuals) > limits.INDIVIDUALS:
            raise TooLargeError(f"{limits.INDIVIDUALS} individuals")
        for formula in formulas if Quantified in map(type, every_node) else ():
            self.individuals += [
                self._witness(node, positive, {}) for node, positive in self._plain_existentials(formula, True)
            ]
        self.individuals = list(dict.fromkeys(self.individuals)) or ["#0"]
        self.nodes = [self._ground(formula, True, {}) for formula in formulas]
        self.exact = not self._witnesses or set(self._witnesses.values()) <= set(self.individuals)
        if not self.exact and (depth or closed):
            self.individuals = list(dict.fromkeys((*self.individuals, *self._witnesses.values())))
            self._closed = closed
            self.nodes = [self._ground(formula, True, {}) for formula in formulas]

    def _plain_existentials(self, formula: Formula, positive: bool) -> Iterator[tuple[Quantified, bool]]:
        """Each "some" that depends on no variable."""
        self._spend(1)
        if isinstance(formula, Not):
            yield from self._plain_existentials(formula.body, not positive)
        elif isinstance(formula, Quantified):
            if formula.universal != positive and not self._variables_of(formula):
                yield formula, positive
            yield from self._plain_existentials(formula.scope, positive != formula.universal)
            yield from self._plain_existentials(formula.body, positive)
        elif isinstance(formula, _JUNCTIONS):
            for part in formula.parts:
                yield from self._plain_existentials(part, positive)
        elif isinstance(formula, Iff) and Quantified in map(type, walk(formula)):
            for part, sign in product((formula.left, formula.right), (True, False)):
                yield from self._plain_existentials(part, sign)

    def _variables_of(self, formula: Quantified) -> list[str]:
        if id(formula) not in self._free:
            self._free[id(formula)] = free_variables(formula)
        return self._free[id(formula)]

    def _witness(self, formula: Quantified, positive: bool, values: dict[str, str]) -> str:
        key = (id(formula), positive, tuple(values[variable] for variable in self._variables_of(formula)))
        return self._witnesses.setdefault(key, f"#{len(self._witnesses) + 1}")

    def _shared(self, formula: Formula, positive: bool, values: dict[str, str]) -> GroundFormula:
        """Memoised `_ground`. Each side of an "iff" is needed twice, so nesting would otherwise be exponential."""
        key = (id(formula), positive, self._closed, len(self.individuals), *values.items())
        if key not in self._sides:
            self._sides[key] = self._ground(formula, positive, values)
        return self._sides[key]

    def _ground(self, formula: Formula, positive: bool, values: dict[str, str]) -> GroundFormula:
        self._spend(_STEPS_A_NODE)
        if isinstance(formula, Atom):
            terms = formula.terms
            atom = (formula.predicate, tuple(map(values.get, terms, terms)) if values else terms)
            number = self.atoms.setdefault(atom, len(self.atoms) + 1)
            return number if positive else -number
        if isinstance(formula, Not):
            return self._ground(formula.body, not positive, values)
        if isinstance(formula, _JUNCTIONS):
            parts = [self._ground(part, positive, values) for part in formula.parts]
            return junction("and" if isinstance(formula, And) == positive else "or", parts)
        if isinstance(formula, Iff):
            ways = ((False, positive), (True, not positive))
            sides = [
                [self._shared(formula.left, left, values), self._shared(formula.right, right, values)]
                for left, right in ways
            ]
            return junction("and", [junction("or", side) for side in sides])
        if not values:
            return self._instances(formula, positive, values)
        # An inner quantifier is grounded once for each value of the variables that it uses, and not of all the outer.
        used = [values[variable] for variable in self._variables_of(formula)]
        key = (id(formula), positive, self._closed, len(self.individuals), *used)
        if key not in self._inner:
            self._inner[key] = self._instances(formula, positive, values)
        if not isinstance(node := self._inner[key], int):
            self._spend(len(node[1]) // 16)
        return node

    def _instances(self, formula: Quantified, positive: bool, values: dict[str, str]) -> GroundFormula:
        every = formula.universal == positive
        cases = []
        for individual in self.individuals if every or self._closed else [self._witness(formula, positive, values)]:
            bound = values | {formula.variable: individual}
            parts = [self._ground(formula.scope, not every, bound), self._ground(formula.body, positive, bound)]
            cases.append(junction("or" if every else "and", parts))
        return junction("and" if every else "or", cases)
