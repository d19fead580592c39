"""What is said of a subject: its qualities, its classes, and its relations to objects."""

from dataclasses import replace

from core_runtime.assistant.english.lexicon import table
from core_runtime.assistant.english.verbs import base_of_participle
from core_runtime.assistant.reading.logic import symbols
from core_runtime.assistant.reading.logic.formula import Atom, Formula, Not
from core_runtime.assistant.reading.logic.nominals import a
from core_runtime.assistant.reading.logic.noun_semantics import NounSemantics
from core_runtime.assistant.reading.logic.phrase_context import PhraseContext, connect, within
from core_runtime.assistant.reading.logic.phrases import phrases_in
from core_runtime.assistant.reading.logic.references import UnmodelledError, words_in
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


class PredicateSemantics(NounSemantics):
    """The predicate half of `Interpreter`."""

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
                return self._quantify(any_means if target.kind == "any" else target.kind, target, context, related)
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


def _check_scope(target: Phrase, context: PhraseContext) -> None:
    commutes = target.kind in ("a", "any") or (context.under == "every" and target.kind in ("every", "no"))
    if (context.under and not commutes) or target.kind in ("only", "not all"):
        raise UnmodelledError(target.kind, "it could be read with either scope")


def _is_singular_count(nominal: Nominal) -> bool:
    return (
        nominal.head.word in table("count_nouns") or nominal.head.word in ("thing", "person") or bool(nominal.relative)
    )
