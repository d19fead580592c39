"""Turns a parse tree into a formula. At each ambiguity it calls `choose`, so the caller can try every option."""

from core_runtime.assistant.english.lexicon import closed, is_noun, table
from core_runtime.assistant.english.verbs import base_of_participle
from core_runtime.assistant.reading.logic import symbols
from core_runtime.assistant.reading.logic.chart import Token
from core_runtime.assistant.reading.logic.formula import TRUE, Formula, Iff, Not, Or, Quantified, implies
from core_runtime.assistant.reading.logic.phrase_semantics import PhraseContext, PhraseSemantics, connect, within
from core_runtime.assistant.reading.logic.phrases import phrases_in
from core_runtime.assistant.reading.logic.references import UnmodelledError, words_in
from core_runtime.assistant.reading.logic.syntax import (
    Acting,
    Clause,
    Conditional,
    Described,
    Joined,
    Negated,
    Phrase,
    Syntax,
    Tensed,
)

_WEATHER = closed(
    "rain raining snow snowing hail hailing drizzle drizzling pour pouring sunny cloudy rainy foggy windy stormy"
)
_AMBIENT = closed(
    "cold hot warm dark late early night day daytime summer winter freeze freezing monday tuesday "
    "wednesday thursday friday saturday sunday weekend holiday noon midnight morning evening"
)


def _leaf(tree: Syntax) -> Syntax:
    return _leaf(tree.body) if isinstance(tree, Negated | Tensed) else tree


def _head_word(tree: Syntax) -> str:
    """The verb or adjective of a plain predicate, or ""."""
    if isinstance(tree, Acting):
        return tree.verb
    return tree.word.word if isinstance(tree, Described) and tree.word else ""


def _is_episode(tree: Syntax) -> bool:
    """Whether a predicate tells of an occasion, where "a dog" or "dogs" need not mean all of them."""
    if isinstance(tree, Joined):
        return any(map(_is_episode, tree.items))
    if isinstance(tree, Negated | Tensed):
        return (isinstance(tree, Tensed) and bool(tree.tense)) or _is_episode(tree.body)
    if (word := _head_word(tree)) in table("kind_predicates"):
        return True
    is_passing = word.endswith("ing") or word == "available"
    return isinstance(tree, Described) and (tree.word is None or "STATE" in tree.word.classes or is_passing)


class Interpreter(PhraseSemantics):
    """Builds the formula for one reading of one sentence.

    With `definitional`, "a dog is ..." is about every dog, unless the predicate describes a particular occasion.
    """

    def sentence(self, tree: Syntax, context: PhraseContext) -> Formula:
        match tree:
            case Token():
                return self._builder.atom(symbols.letter(tree.text))
            case Negated(body):
                return Not(self.sentence(body, within(context, "not")._replace(under="")))
            case Joined(connective, items):
                inner = within(context, connective)._replace(under="")
                return connect(connective, [self.sentence(item, inner) for item in items])
            case Conditional():
                return self._conditional(tree)
        assert isinstance(tree, Clause)
        return self._subject(tree.subject, tree.predicate, context)

    def _conditional(self, tree: Conditional) -> Formula:
        outer = len(self._references.bound)
        leads = tree.link in ("if-then", "unless-then")
        first = self.sentence(
            tree.first, PhraseContext(binding=tree.link != "unless-then", supposed=leads, asserted=False)
        )
        second = self.sentence(tree.second, PhraseContext(supposed=tree.link in ("if", "unless"), asserted=False))
        if tree.link in ("if-then", "only if", "if"):
            formula = implies(second, first) if tree.link == "if" else implies(first, second)
        else:
            formula = Iff(first, second) if tree.link == "iff" else Or((first, second))
        while len(self._references.bound) > outer:
            variable = self._references.bound.popitem()[0]
            formula = Quantified(True, variable, self._scopes[variable][0], formula, self._scopes[variable][1])
        return formula

    def _subject(self, subject: Syntax, predicate: Syntax, context: PhraseContext) -> Formula:
        if isinstance(subject, Joined):
            self._check_distributes(subject, predicate)
            inner = within(context, subject.connective)
            return connect(subject.connective, [self._subject(item, predicate, inner) for item in subject.items])
        assert isinstance(subject, Phrase)
        if _leaf(predicate) == Acting("exist"):
            return self._existence(subject, predicate)
        if term := self._weather(subject, predicate) or self._referent(subject, context):
            return self._predicate(predicate, term, context)
        kind = self._quantifier(subject, predicate, context)
        if kind == "every" and isinstance(predicate, Negated) and subject.kind == "every":
            self._builder.assumptions.append("“all … not” is taken to mean “none”")
        inner = context._replace(binding=False, asserted=False, under=kind)
        return self._quantify(kind, subject, lambda variable: self._predicate(predicate, variable, inner))

    def _existence(self, subject: Phrase, predicate: Syntax) -> Formula:
        tense, body = (predicate.tense, predicate.body) if isinstance(predicate, Tensed) else ("", predicate)
        denied = isinstance(body, Negated)
        if tense or subject.kind not in (("a", "bare") if denied else ("a", "bare", "some", "no")):
            raise UnmodelledError("exist", "I model existence only as “there is” or “there is no”")
        return self._quantify("no" if denied or subject.kind == "no" else "some", subject, lambda _: TRUE)

    def _quantifier(self, subject: Phrase, predicate: Syntax, context: PhraseContext) -> str:
        """Whether a subject without a clear quantifier is about all or some."""
        if subject.kind == "any" and isinstance(predicate, Negated) and not context.supposed:
            return "every"
        if subject.kind == "any":
            return "some" if context.supposed else "every" if context.asserted else self._choose(("every", "some"))
        if subject.kind not in ("a", "bare"):
            return subject.kind
        if subject.kind == "a" and context.supposed and _is_episode(predicate):
            return "some"
        if _is_episode(predicate) or (subject.kind == "a" and not self._definitional):
            return self._choose(("every", "some"))
        self._builder.assumptions.append(f"“{' '.join(words_in(subject))}” is taken to mean all of them")
        return "every"

    def _check_distributes(self, subject: Joined, predicate: Syntax) -> None:
        """Raise unless the predicate clearly holds of each subject separately, unlike "Ann and Bob are friends"."""
        word = _head_word(predicate) if isinstance(predicate, Described) and not predicate.complements else ""
        each = word in table("subsective_adjectives") or (
            word in table("intersective_adjectives") and not base_of_participle(word)
        )
        if isinstance(predicate, Phrase) and predicate.kind == "bare" and predicate.nominal:
            noun = symbols.singular(predicate.nominal.head.word)
            is_mutual = noun in table("reciprocal_nouns") or noun.endswith("mate") or noun.startswith("co-")
            each = is_noun(noun) and not is_mutual
        if subject.connective == "and" and not each:
            words = " and ".join(" ".join(words_in(phrase)) for phrase in phrases_in(subject))
            raise UnmodelledError(words, "it could be meant of each or of all together; say “both” for each")

    def _weather(self, subject: Phrase, predicate: Syntax) -> str | None:
        if subject.kind != "pronoun" or subject.words[0].word != "it":
            return None
        word = _head_word(_leaf(predicate.items[0] if isinstance(predicate, Joined) else predicate))
        near = self._references.candidates("it", None)
        if word in _WEATHER:
            return self._references.dummy()
        if word in _AMBIENT and not self._references.bound:
            return self._references.dummy() if (term := self._choose([*near, "it"])) == "it" else term
        return None
