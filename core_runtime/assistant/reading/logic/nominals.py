"""The semantics of a noun with its modifiers.

A known intersective adjective is a conjunction: a red ball is red and a ball. Any other modified noun is a new class,
linked to the bare noun by axioms. Those are safe only for known modifiers ("tall man", but not "former senator"), and a
verdict that depends on an unsafe one is refused.
"""

from dataclasses import dataclass, field

from core_runtime.assistant.english.lexicon import table
from core_runtime.assistant.english.nouns import indefinite_article
from core_runtime.assistant.reading.logic import symbols
from core_runtime.assistant.reading.logic.chart import Token
from core_runtime.assistant.reading.logic.formula import (
    PERSON,
    TRUE,
    Atom,
    Axiom,
    Formula,
    Meaning,
    Symbol,
    always,
    both,
)


@dataclass(slots=True)
class MeaningBuilder:
    """Collects the symbols, axioms and assumptions of one reading while its tree is interpreted."""

    people_means_anything: bool
    symbols: dict[str, Symbol] = field(default_factory=dict)
    axioms: list[Axiom] = field(default_factory=list)
    classed: list[str] = field(default_factory=list)
    assumptions: list[str] = field(default_factory=list)

    def atom(self, symbol: Symbol, *terms: str) -> Atom:
        self.symbols.setdefault(symbol.key, symbol)
        return Atom(symbol.key, terms)

    def rule(
        self, condition: Formula, result: Formula, text: str, *, safe: bool, words: str = "", over: str = "?x"
    ) -> None:
        self.axioms.append(Axiom(always(condition, result, over), text, safe, words))

    def individual(self, key: str, text: str, *, named: bool = False) -> Symbol:
        return self.symbols.setdefault(key, symbols.individual(key, text, named=named))

    def meaning(self, formula: Formula) -> Meaning:
        axioms, assumptions = dict.fromkeys(self.axioms), dict.fromkeys(self.assumptions)
        return Meaning(formula, tuple(self.symbols.values()), tuple(axioms), tuple(self.classed), tuple(assumptions))


def shown(token: Token) -> str:
    """A word as it reads in mid-sentence."""
    return token.word if token.start == 0 and token.text[1:].islower() else token.text


def a(text: str) -> str:
    return f"{indefinite_article(text)} {text}"


def noun_symbol(words: tuple[Token, ...], tense: str, rest: str = "", arity: int = 1) -> Symbol:
    return symbols.noun(tuple(word.word for word in words), tuple(map(shown, words)), tense, rest=rest, arity=arity)


def compound(builder: MeaningBuilder, words: tuple[Token, ...], term: str, tense: str = "") -> Formula:
    """The formula saying that `term` is in the class named by `words`: any modifiers, then a head noun."""
    head, first = words[-1], words[0]
    key = symbols.noun_key(head.word)
    if len(words) == 1:
        if key == "things" or (key == PERSON and builder.people_means_anything):
            return TRUE
        symbol = symbols.noun((head.word,), (shown(head),), "" if key == PERSON else tense)
        is_a_person = symbols.singular(head.word) in table("person_nouns") and key != PERSON
        if is_a_person and not (tense or builder.people_means_anything):
            builder.rule(Atom(symbol.key, ("?x",)), Atom(PERSON, ("?x",)), f"{a(symbol.text)} is a person", safe=True)
        return builder.atom(symbol, term)

    quality = symbols.quality(first.word, shown(first), tense)
    graded = first.word in table("subsective_adjectives")
    # "Big things" and "big people" give no comparison class, so the adjective is read as a plain property.
    classless = key == "things" or (key == "beings" and first.word in ("human", "living")) or (key == PERSON and graded)
    fixed = f"{first.word}_{symbols.singular(words[1].word)}" in table("fixed_compounds")
    if (first.word in table("intersective_adjectives") and not fixed) or classless:
        rest = TRUE if key == "beings" and len(words) == 2 else compound(builder, words[1:], term, tense)
        return both(builder.atom(quality, term), rest)
    symbol = noun_symbol(words, tense)
    own, wider = Atom(symbol.key, ("?x",)), compound(builder, words[1:], "?x", tense)
    wide_text = symbol.text.partition(" ")[2] or head.word
    alone = Atom(quality.key, ("?x",))
    for condition, result, text, safe in (
        (own, wider, f"{a(symbol.text)} is {a(wide_text)}", graded),
        (own, alone, f"{a(symbol.text)} is {quality.text}", False),
        (both(alone, wider), own, f"{a(wide_text)} that is {quality.text} is {a(symbol.text)}", False),
    ):
        builder.rule(condition, result, text, safe=safe, words=symbol.text)
    return builder.atom(symbol, term)
