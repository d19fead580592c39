"""Puts the facts of a proof or a counterexample into words, as said to the user."""

from core_runtime.assistant.english.nouns import indefinite_article
from core_runtime.assistant.reading.logic.formula import PERSON, Symbol
from core_runtime.assistant.reasoning.decision import Decision
from core_runtime.assistant.reasoning.grounder import is_witness

_ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth")


class LiteralFormatter:
    """Puts ground literals into words.

    An unnamed individual is brought in as "there is a child" or "a certain thing", and is then "that child" or "that
    thing". Several of one kind are numbered.
    """

    def __init__(self, decision: Decision) -> None:
        self._symbols = decision.symbols
        self.atoms = {number: atom for atom, number in decision.solution.grounding.atoms.items()}
        self._nouns: dict[str, str] = {}

    def describe(self, literal: int, *, supposed: bool = False) -> str:
        predicate, terms = self.atoms[abs(literal)]
        symbol = self._symbols.get(predicate) or _unlisted(predicate)
        classes = symbol.kind == "noun" and symbol.said == f"{{0}} is {indefinite_article(symbol.text)} {symbol.text}"
        if classes and literal > 0 and not supposed and is_witness(terms[0]) and terms[0] not in self._nouns:
            return symbol.to_user(True, "there") + self._introduce(terms[0], symbol.text)
        return symbol.to_user(literal > 0, *[self._name(term) for term in terms])

    def _introduce(self, witness: str, noun: str) -> str:
        """Record what a witness is called, and return the label that tells it from earlier ones, if it needs one."""
        another = noun in self._nouns.values()
        self._nouns[witness] = noun
        return f" (call it {self._name(witness)})" if another else ""

    def _name(self, term: str) -> str:
        if not is_witness(term):
            return self._symbols[term].text if term in self._symbols else term
        if term not in self._nouns:
            return "a certain thing" + self._introduce(term, "thing")
        noun = self._nouns[term]
        alike = [witness for witness, other in self._nouns.items() if other == noun]
        if len(alike) == 1:
            return f"that {noun}"
        at = alike.index(term)
        return f"the {_ORDINALS[at]} {noun}" if at < len(_ORDINALS) else f"{noun} number {at + 1}"


def _unlisted(predicate: str) -> Symbol:
    """A symbol for a predicate that only an axiom uses."""
    what = "a person" if predicate == PERSON else predicate.removeprefix("be ").replace("{", "{{").replace("}", "}}")
    return Symbol(predicate, "adjective", what, "", f"{{0}} is {what}", f"{{0}} is not {what}")
