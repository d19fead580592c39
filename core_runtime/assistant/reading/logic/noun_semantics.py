"""What noun phrases mean: the individual that one refers to, or the class that it ranges over."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import replace

from core_runtime.assistant.english.lexicon import table
from core_runtime.assistant.reading.logic import symbols
from core_runtime.assistant.reading.logic.chart import Token
from core_runtime.assistant.reading.logic.formula import (
    Atom,
    Formula,
    Not,
    Quantified,
    both,
    free_variables,
)
from core_runtime.assistant.reading.logic.nominals import MeaningBuilder, a, compound, noun_symbol, shown
from core_runtime.assistant.reading.logic.phrase_context import PhraseContext
from core_runtime.assistant.reading.logic.phrases import REFERRING
from core_runtime.assistant.reading.logic.references import ANAPHORS, Bound, References, UnmodelledError, words_in
from core_runtime.assistant.reading.logic.syntax import Described, Nominal, Phrase, Syntax


class NounSemantics(ABC):
    """The noun-phrase half of `Interpreter`. It calls the abstract `_predicate` for relative clauses and places."""

    def __init__(
        self, builder: MeaningBuilder, tokens: Sequence[Token], references: References, definitional: bool
    ) -> None:
        self._builder, self._tokens, self._references = builder, tokens, references
        self._choose, self._definitional = references.choose, definitional
        self._scopes: dict[str, tuple[Formula, str]] = {}
        self._variables = 0

    @abstractmethod
    def _predicate(self, tree: Syntax, term: str, context: PhraseContext) -> Formula:
        """The formula saying that the predicate `tree` holds of `term`."""

    def _referent(self, phrase: Phrase, context: PhraseContext, subject: str | None = None) -> str | None:
        """The constant or variable that a phrase refers to, or None if it must be quantified instead.

        An indefinite that a conditional refers to again ("if a dog barks, it is awake") gets a new bound variable.
        """
        nominal = phrase.nominal
        if phrase.kind in REFERRING or (phrase.kind == "bare" and phrase.number == "one"):
            return self._references.term(phrase, subject)
        indefinite = phrase.kind in ("a", "some", "any") or (phrase.kind == "bare" and subject is None)
        if not (context.binding and indefinite and nominal and self._is_referred_to_later(nominal, subject)):
            return None
        variable = self._variable()
        self._scopes[variable] = self._nominal(nominal, variable, PhraseContext(asserted=False)), class_text(nominal)
        self._references.bound.append(Bound(variable, symbols.noun_key(nominal.head.word)))
        return variable

    def _is_referred_to_later(self, nominal: Nominal, subject: str | None) -> bool:
        later = [token.word for token in self._tokens if token.start > nominal.head.start]
        named = any(
            word in ("the", "that", "this") and nominal.head.word in later[at + 1 : at + 4]
            for at, word in enumerate(later)
        )
        pronouns = [word for word in later if word in ANAPHORS]
        if subject is None:
            return named or bool(pronouns)
        # A later pronoun refers to this object only if it does not refer to the subject.
        personal = (
            any(one.variable == subject and one.noun != "things" for one in self._references.bound) or subject[0] != "?"
        )
        return named or ("it" in pronouns and personal) or any(word in pronouns for word in ("him", "her", "them"))

    def _variable(self) -> str:
        self._variables += 1
        return f"?{self._variables}"

    def _quantify(self, kind: str, phrase: Phrase, context: PhraseContext, body: Callable[[str], Formula]) -> Formula:
        assert phrase.nominal is not None
        variable, text = self._variable(), class_text(phrase.nominal)
        self._references.quantified = True
        scope = self._nominal(
            phrase.nominal, variable, PhraseContext(asserted=False, supposed=kind == "every"), restricts=True
        )
        said = body(variable)
        if kind == "only":
            return Quantified(True, variable, said, scope)
        formula = Quantified(kind not in ("a", "some"), variable, scope, Not(said) if kind == "no" else said, text)
        return Not(formula) if kind == "not all" else formula

    def _nominal(self, nominal: Nominal, term: str, context: PhraseContext, *, restricts: bool = False) -> Formula:
        formula = self._noun(nominal, term, context.tense)
        if nominal.place:
            formula = self._placed(nominal, term, context, restricts)
        if nominal.relative:
            formula = both(formula, self._predicate(nominal.relative, term, context._replace(tense="", binding=False)))
        return formula

    def _noun(self, nominal: Nominal, term: str, tense: str) -> Formula:
        words, builder = nominal.words, self._builder
        if not (owner := nominal.of):
            return compound(builder, words, term, tense)
        if owner.kind in REFERRING:
            symbol = noun_symbol(words, tense, "of", 2)
            atom, over = builder.atom(symbol, term, self._references.term(owner)), "?x ?y"
        else:
            symbol = noun_symbol(words, tense, " ".join(["of", *words_in(owner)]))
            symbol = replace(symbol, folded=symbols.stems(word.lower() for word in words_in(owner)))
            atom, over = builder.atom(symbol, term), "?x"
        own = Atom(symbol.key, tuple(over.split()))
        text = f"{a(symbol.text)} something is {a(symbol.text.partition(' of')[0])}"
        builder.rule(own, compound(builder, words, "?x", tense), text, safe=True, over=over)
        if nominal.modifiers and symbol.arity == 2:
            wider = Atom(noun_symbol(words[-1:], tense, "of", 2).key, own.terms)
            safe = all(word.word in table("subsective_adjectives") for word in nominal.modifiers)
            text = f"“{symbol.text}” implies “{shown(nominal.head)} of”"
            builder.rule(own, wider, text, safe=safe, words=symbol.text, over=over)
        return atom

    def _placed(self, nominal: Nominal, term: str, context: PhraseContext, restricts: bool) -> Formula:
        """The formula for a noun with a place, such as "doctor in the play".

        Being a doctor and in the play implies the compound. The converse is safe only if the phrase `restricts` a
        quantifier: in "Al is a doctor in the play", Al need not be a doctor.
        """
        place = nominal.place
        assert isinstance(place, Described)
        parts = both(
            self._noun(nominal, "?x", context.tense),
            self._predicate(place, "?x", PhraseContext(context.tense, asserted=False)),
        )
        if set(free_variables(parts)) - {"?x"}:
            raise UnmodelledError(class_text(nominal), "it names a different class for each case of the rule")
        rest = class_text(nominal).split()[len(" ".join(word.word for word in nominal.words).split()) :]
        symbol = noun_symbol(nominal.words, context.tense, " ".join(rest))
        own, text = Atom(symbol.key, ("?x",)), f"{a(symbol.text)} is just what those words say"
        self._builder.rule(parts, own, text, safe=True)
        self._builder.rule(own, parts, text, safe=restricts, words=symbol.text)
        return self._builder.atom(symbol, term)


def class_text(nominal: Nominal) -> str:
    return " ".join(words_in(Phrase("bare", "one", nominal))) + " of the kind described" * bool(nominal.relative)
