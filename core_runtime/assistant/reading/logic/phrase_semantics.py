"""What phrases mean: what is said of a subject, and the individual or class that a noun phrase is about."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

from core_runtime.assistant.english.lexicon import table
from core_runtime.assistant.english.verbs import base_of_participle
from core_runtime.assistant.reading.logic import symbols
from core_runtime.assistant.reading.logic.chart import Token
from core_runtime.assistant.reading.logic.formula import (
    And,
    Atom,
    Formula,
    Not,
    Or,
    Quantified,
    both,
    exclusively,
    free_variables,
)
from core_runtime.assistant.reading.logic.nominals import MeaningBuilder, a, compound, noun_symbol, shown
from core_runtime.assistant.reading.logic.phrases import REFERRING, phrases_in
from core_runtime.assistant.reading.logic.references import ANAPHORS, References, UnmodelledError, words_in
from core_runtime.assistant.reading.logic.syntax import (
    Acting,
    Complement,
    Described,
    Joined,
    Negated,
    Nominal,
    Phrase,
    Syntax,
    Tensed,
)


class PhraseContext(NamedTuple):
    """The logical context of a phrase within its sentence.

    `binding` is true where an indefinite may become a conditional's bound variable. `supposed` is true anywhere in a
    condition. `asserted` is false under a negation, a quantifier or a conditional. `under` is the nearest enclosing
    quantifier or negation.
    """

    tense: str = ""
    binding: bool = False
    supposed: bool = False
    asserted: bool = True
    under: str = ""


def connect(connective: str, parts: Sequence[Formula]) -> Formula:
    if connective in ("and", "both", "&"):
        return And(tuple(parts))
    if connective == "one of":
        return exclusively(Or(tuple(parts), connective), (connective,))
    return (
        Not(Or(tuple(parts))) if connective == "neither" else Or(tuple(parts), "" if connective == "∨" else connective)
    )


def within(context: PhraseContext, connective: str) -> PhraseContext:
    """The context for the operands of a connective."""
    if connective in ("and", "both", "&"):
        return context
    denied = connective in ("neither", "not")
    return context._replace(
        binding=False, asserted=context.asserted and not denied, under="not" if denied else context.under
    )


class PhraseSemantics:
    """Predicates and noun phrases, which hold one another: a verb has objects, and a noun a relative clause."""

    def __init__(
        self, builder: MeaningBuilder, tokens: Sequence[Token], references: References, definitional: bool
    ) -> None:
        self._builder, self._tokens, self._references = builder, tokens, references
        self._choose, self._definitional = references.choose, definitional
        self._scopes: dict[str, tuple[Formula, str]] = {}
        self._variables = 0

    def _predicate(self, tree: Syntax, term: str, context: PhraseContext) -> Formula:
        match tree:
            case Tensed(tense, body):
                return self._predicate(body, term, context._replace(tense=tense))
            case Negated(body):
                return Not(self._predicate(body, term, within(context, "not")))
            case Joined(connective, items):
                return connect(connective, [self._predicate(item, term, within(context, connective)) for item in items])
            case Acting(verb, complements):
                return self._relate(verb, "", complements, term, context)
            case Described(word, ()) if word:
                return self._builder.atom(symbols.quality(word.word, word.text, context.tense), term)
            case Described(word, complements):
                if word and (verb := base_of_participle(word.word) or "") and [one[0] for one in complements] == ["by"]:
                    return self._relate(verb, "", (("", complements[0][1]),), term, context, passive=word.word)
                return self._relate("be", word.word if word else "", complements, term, context)
        assert isinstance(tree, Phrase)
        return self._is(tree, term, context)

    def _is(self, phrase: Phrase, term: str, context: PhraseContext) -> Formula:
        nominal = phrase.nominal
        if nominal and context.asserted:
            self._builder.classed.append(term)
        if nominal and (phrase.kind != "the" or not phrase.words):
            return self._nominal(nominal, term, context)
        # Equality is not modelled, so "is the mayor" becomes a one-place predicate. Its words are recorded in `folded`,
        # so that `doubts.overlap` can notice them elsewhere.
        words = self._references.fixed_words(phrase)
        symbol = symbols.verb("be", " ".join(words), context.tense, folded=tuple(map(str.lower, words)))
        if nominal and not nominal.place:
            kind, text = self._noun(nominal, "?x", context.tense), f"{' '.join(words)} is {a(nominal.head.word)}"
            self._builder.rule(Atom(symbol.key, ("?x",)), kind, text, safe=True)
        return self._builder.atom(replace(symbol, stem=symbol.key), term)

    def _relate(
        self,
        verb: str,
        word: str,
        complements: tuple[Complement, ...],
        term: str,
        context: PhraseContext,
        passive: str = "",
    ) -> Formula:
        if verb == "exist":
            raise UnmodelledError("exist", "I model existence only as “there is” or “there is no”")
        if not complements:
            return self._builder.atom(symbols.verb(verb, "", context.tense), term)
        preposition, target = complements[0]
        tail = f"{word} {preposition}".strip()
        extensional = not tail and verb in table("extensional_verbs")
        if isinstance(target, Joined) and len(complements) == 1:
            named = target.connective == "or" and all(one.kind == "name" for one in phrases_in(target))
            if not (extensional or named or target.connective in ("both", "either", "neither")) or (
                target.connective == "and" and context.under == "not"
            ):
                raise UnmodelledError(
                    f"{verb} … {target.connective} …", "it could be meant of each object or of all together"
                )
            inner = within(context, target.connective)
            parts = [self._relate(verb, word, ((preposition, item),), term, inner, passive) for item in target.items]  # type: ignore[arg-type]
            return connect(target.connective, parts)

        def related(other: str) -> Formula:
            symbol = symbols.verb(verb, tail, context.tense, arity=2)
            return self._builder.atom(symbol, *((other, term) if passive else (term, other)))

        if isinstance(target, Phrase) and len(complements) == 1:
            if other := self._referent(target, context, term):
                return related(other)
            counted = target.kind == "a" and target.nominal and target.nominal.head.word not in table("mass_nouns")
            if target.kind == "no" and target.nominal and not _is_singular_count(target.nominal):
                bare = replace(target, kind="bare", number="many" if target.number == "many" else "one")
                _check_scope(target, context)
                return Not(self._relate(verb, word, ((preposition, bare),), term, within(context, "not"), passive))
            if target.kind not in ("a", "bare") or (extensional and counted):
                _check_scope(target, context)
                if target.kind in ("some", "any") and not (extensional or verb == "be"):
                    raise UnmodelledError(verb, "I cannot tell whether its object has to exist")
                any_means = "some" if context.under in ("not", "no") or context.supposed else "every"
                return self._quantify(any_means if target.kind == "any" else target.kind, target, related)
        return self._folded("be" if passive else verb, f"{passive} by" if passive else word, complements, term, context)

    def _folded(
        self, verb: str, word: str, complements: tuple[Complement, ...], term: str, context: PhraseContext
    ) -> Formula:
        """Make the verb and its objects one opaque predicate, as in "drinks tea".

        That is sound only if the objects have no quantifier, connective or bound variable. Otherwise this raises.
        """
        words = word.split()
        for preposition, target in complements:
            nominal = target.nominal if isinstance(target, Phrase) else None
            if (
                not isinstance(target, Phrase)
                or target.kind not in ("a", "bare", "name", "the")
                or (nominal and (nominal.relative or nominal.place))
                or self._references.mentions_bound_variable(words_in(target))
            ):
                raise UnmodelledError(f"{verb} {word}".strip(), "what follows it has more structure than I model")
            words += [*preposition.split(), *words_in(target)]
        inside = [piece.lower() for piece in words[len(word.split()) :]]
        return self._builder.atom(symbols.verb(verb, " ".join(words), context.tense, folded=tuple(inside)), term)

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
        self._references.bound[variable] = symbols.noun_key(nominal.head.word)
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
        personal = self._references.bound.get(subject, "things") != "things" or subject[0] != "?"
        return named or ("it" in pronouns and personal) or any(word in pronouns for word in ("him", "her", "them"))

    def _variable(self) -> str:
        self._variables += 1
        return f"?{self._variables}"

    def _quantify(self, kind: str, phrase: Phrase, body: Callable[[str], Formula]) -> Formula:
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


def _check_scope(target: Phrase, context: PhraseContext) -> None:
    commutes = target.kind in ("a", "any") or (context.under == "every" and target.kind in ("every", "no"))
    if (context.under and not commutes) or target.kind in ("only", "not all"):
        raise UnmodelledError(target.kind, "it could be read with either scope")


def _is_singular_count(nominal: Nominal) -> bool:
    return (
        nominal.head.word in table("count_nouns") or nominal.head.word in ("thing", "person") or bool(nominal.relative)
    )
