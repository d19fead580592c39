"""The grammar of what is said about a subject."""

from collections.abc import Iterator
from functools import partial

from core_runtime.assistant.english.lexicon import table
from core_runtime.assistant.english.nouns import is_known_noun
from core_runtime.assistant.english.verbs import base_of, base_of_past
from core_runtime.assistant.reading.logic.chart import Token
from core_runtime.assistant.reading.logic.coordination import GRAMMAR, coordinate
from core_runtime.assistant.reading.logic.phrases import (
    REFERRING,
    could_be_clause,
    is_common_plural,
    is_transitive_gerund,
    phrases_in,
    shares_words,
)
from core_runtime.assistant.reading.logic.syntax import (
    Acting,
    Complement,
    Described,
    Inflected,
    Joined,
    Negated,
    Nominal,
    Number,
    Phrase,
    Predicate,
    Syntax,
    Tensed,
)
from core_runtime.assistant.reading.logic.tokens import is_plural

rule, passes, builds = GRAMMAR.rule, GRAMMAR.passes, GRAMMAR.builds
Finite = tuple[Number, Predicate]
Complements = tuple[Complement, ...]

coordinate("complements", "complement")
coordinate("verbs", "verb")
coordinate("actions", "action")
builds(Negated, "action", "not <action>")
builds(lambda preposition, tree: ((preposition.word, tree),), "obliques", "PREP <object>")
builds(lambda tree: (("", tree),), "objects", "<object>")


def agrees(subject: Phrase | Joined, number: Number) -> bool:
    if isinstance(subject, Joined):
        *earlier, _ = every = list(phrases_in(subject))
        # In "all that are A and B are C", the "and" belongs to the relative clause.
        clauses = any(could_be_clause(one) or (one.kind == "name" and is_common_plural(one.words)) for one in every)
        clauses = clauses or any(one.nominal and one.nominal.relative for one in earlier)
        return not (clauses or shares_words(subject)) and (subject.connective not in ("and", "both") or number != "one")
    if subject.kind == "name" and is_common_plural(subject.words):
        return number == "one"
    return "either" in (subject.number, number) or subject.number == number


def takes_copula(verb: Token, body: Syntax) -> bool:
    """Whether `body` can follow this form of "be".

    After "is", a plural compound is more likely a name and its verb: "Ann is tall and Bob sings".
    """
    if isinstance(body, Joined):
        return all(takes_copula(verb, item) for item in body.items)
    if isinstance(body, Phrase) and body.nominal and body.nominal.modifiers and body.kind == "bare":
        return verb.word not in ("is", "was") or body.number != "many"
    return True


@rule("complement", "ADJECTIVE", "STATE", "NAME")
def _adjective(word: Token) -> Iterator[Predicate]:
    if not is_plural(word.word):
        yield Described(word)


@rule("complement", "ADJECTIVE <obliques>")
def _adjective_with(word: Token, complements: Complements) -> Iterator[Predicate]:
    describes = word.word in table("adjectives") or "PARTICIPLE" in word.classes
    if describes or not is_known_noun(word.word) or word.word == "part":
        yield Described(word, complements)


@rule("complement", "PARTICIPLE <simple>")
def _doing(word: Token, phrase: Phrase) -> Iterator[Predicate]:
    if is_transitive_gerund(word) and phrase.kind != "bare" and not could_be_clause(phrase):
        yield Described(word, (("", phrase),))


builds(lambda complements: Described(None, complements), "complement", "<obliques>")


@rule("complement", "<phrase>")
def _is_a(phrase: Phrase | Joined) -> Iterator[Predicate]:
    if isinstance(phrase, Joined):
        return
    nominal = phrase.nominal
    is_somebody = phrase.kind == "some" and nominal and nominal.head.word in ("person", "thing")
    if phrase.kind == "name" and len(phrase.words) > 1:
        yield phrase
    elif is_somebody and nominal and (nominal.relative or nominal.place):
        yield Phrase("a", "one", nominal)
    elif nominal and phrase.kind in ("a", "bare", "the") and not (could_be_clause(phrase) and phrase.kind == "the"):
        one_word = phrase.kind == "bare" and phrase.number != "many" and not nominal.modifiers
        a_kind_of = nominal.of and nominal.head.word in ("kind", "kinds", "type", "types", "sort")
        if not a_kind_of and (not one_word or " " in nominal.head.word):
            yield phrase


builds(partial(Phrase, "a", "one"), "complement", "[a] kind|kinds|type|types|sort of <nominal>", "one of <group>")


@rule("complement", "<placed>")
def _is_some_stuff(nominal: Nominal) -> Iterator[Predicate]:
    if nominal.place and nominal.head.word in table("mass_nouns") and nominal.head.word not in table("adjectives"):
        yield Phrase("a", "one", nominal)


builds(Negated, "complement", "not <complement>")


@rule("complements", "not <complements>")
def _not_any(body: Predicate) -> Iterator[Predicate]:
    """Add the wide-scope reading: "not red and blue" may negate the pair, and not only "red"."""
    if isinstance(body, Joined) and body.connective in ("and", "or") and Negated not in map(type, body.items):
        yield Negated(body)


@rule("object", "<subject>")
def _object(tree: Phrase | Joined) -> Iterator[Phrase | Joined]:
    subjective = ("he", "she", "they", "i", "we")
    if shares_words(tree):
        return
    if not any(could_be_clause(one) or (one.words and one.words[0].word in subjective) for one in phrases_in(tree)):
        yield tree


@rule("obliques", "PREP <simple> <obliques>")
def _more_obliques(preposition: Token, phrase: Phrase, rest: Complements) -> Iterator[Complements]:
    if rest[0][0] != "of" and not could_be_clause(phrase):
        yield ((preposition.word, phrase), *rest)


@rule("objects", "<simple> <obliques>")
def _direct_and_more(phrase: Phrase, rest: Complements) -> Iterator[Complements]:
    if rest[0][0] != "of" and not could_be_clause(phrase):
        yield (("", phrase), *rest)


@rule("objects", "MANNER")
def _manner(adverb: Token) -> Iterator[Complements]:
    """Treat a manner adverb like a bare object, so that "fades quickly" becomes a predicate of its own."""
    yield (("", Phrase("bare", "many", Nominal((), adverb))),)


passes("objects", "<obliques>")


def _acting(verb: str, complements: Complements) -> Iterator[Acting]:
    """Yield the verb phrase, or nothing if that parse is unsafe.

    A verb of belief, report or attempt is rejected if its complement could be a clause or an infinitive.
    """
    if verb in table("attitude_verbs") and complements:
        preposition, tree = complements[0]
        plain = isinstance(tree, Phrase) and tree.kind in REFERRING and not (tree.nominal and tree.nominal.modifiers)
        if len(complements) > 1 or not plain or (preposition == "to" and tree.kind != "name"):  # type: ignore[union-attr]
            return
    # A place after the object is folded into the verb, and so is not also read as narrowing the object.
    objects = (one for _, tree in complements for one in phrases_in(tree) if one.kind in ("a", "bare", "the"))
    if not any(one.nominal and one.nominal.place for one in objects):
        yield Acting(verb, complements)


@rule("action", "BASE", "BASE <objects>", "@have <objects>")
def _base(verb: Token, complements: Complements = ()) -> Iterator[Predicate]:
    yield from _acting(verb.word, complements)


@rule("verb", "THIRD", "THIRD <objects>", "@has <objects>")
def _third(verb: Token, complements: Complements = ()) -> Iterator[Syntax]:
    yield from (Inflected("one", acting) for acting in _acting(base_of(verb.word), complements))


@rule("verb", "BASE", "BASE <objects>", "@have <objects>")
def _plural(verb: Token, complements: Complements = ()) -> Iterator[Syntax]:
    yield from (Inflected("many", acting) for acting in _acting(verb.word, complements))


@rule("verb", "PAST", "PAST <objects>", "@had <objects>")
def _past(verb: Token, complements: Complements = ()) -> Iterator[Syntax]:
    base = "have" if verb.word == "had" else base_of_past(verb.word) or verb.word.removesuffix("ed")
    # "They read" is taken in the present, and "she read" in the past.
    number: Number = "one" if base == verb.word else "either"
    yield from (Inflected(number, Tensed("past", acting)) for acting in _acting(base, complements))


@rule("verb", "@is|are|am|was|were|'s [also] <complements>")
def _copula(verb: Token, body: Predicate) -> Iterator[Syntax]:
    if takes_copula(verb, body):
        number: Number = "many" if verb.word in ("are", "am", "were") else "one"
        yield Inflected(number, Tensed("past", body) if verb.word in ("was", "were") else body)


@rule("verb", "@is|are either <complement> [,] or <verb>")
def _either_is(verb: Token, body: Predicate, other: Syntax) -> Iterator[Syntax]:
    """Parse "is either red or has spots", where "either" comes after the first verb instead of before it."""
    if isinstance(other, Inflected) and verb.word == ("is" if other.number == "one" else "are"):
        yield Inflected(other.number, Joined("either", (body, other.body)))


@rule("verb", "@does|do|did not <actions>")
def _does_not(verb: Token, body: Predicate) -> Iterator[Syntax]:
    if verb.word == "did":
        yield Inflected("either", Negated(Tensed("past", body)))
    else:
        yield Inflected("one" if verb.word == "does" else "many", Negated(body))


@rule("verb", "@does|do|did <action>")
def _does(verb: Token, body: Predicate) -> Iterator[Syntax]:
    if isinstance(body, Acting):
        yield Inflected("either", Tensed("past" if verb.word == "did" else "", body))


builds(lambda body: Inflected("either", Tensed("future", body)), "verb", "will <action>", "will be <complements>")
builds(lambda body: Inflected("either", Tensed("future", Negated(body))), "verb", "will not be <complement>")


@rule("finite", "<verbs>")
def _finite(tree: Syntax) -> Iterator[Finite]:
    numbers: set[Number] = set()

    def stripped(node: Syntax) -> Predicate:
        if isinstance(node, Joined):
            return Joined(node.connective, tuple(map(stripped, node.items)))
        assert isinstance(node, Inflected)
        numbers.add(node.number)
        return node.body

    predicate = stripped(tree)
    if len(numbers := numbers - {"either"}) < 2:
        yield next(iter(numbers), "either"), predicate
