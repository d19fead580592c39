"""The grammar of noun phrases."""

from collections.abc import Iterator
from dataclasses import replace

from core_runtime.assistant.english.lexicon import table
from core_runtime.assistant.english.nouns import is_known_noun, plural
from core_runtime.assistant.english.verbs import base_of_past, is_third_person
from core_runtime.assistant.reading.logic.chart import Token
from core_runtime.assistant.reading.logic.coordination import GRAMMAR, coordinate
from core_runtime.assistant.reading.logic.syntax import Described, Joined, Nominal, Number, Phrase, Predicate
from core_runtime.assistant.reading.logic.tokens import is_plural

rule, passes, builds = GRAMMAR.rule, GRAMMAR.passes, GRAMMAR.builds
Tokens = tuple[Token, ...]
REFERRING = ("name", "the", "pronoun")
_MAX_MODIFIERS = 4

coordinate("subject", "phrase")
builds(lambda head: Nominal((), head), "compound", "NOUN")
passes("noun", "<compound>")
builds(lambda nominal, owner: replace(nominal, of=owner), "noun", "<compound> of <owner> ['s]", "<compound> of <plain>")
passes("placed", "<noun>")
passes("nominal", "<placed>")
passes("group", "the <nominal>")
builds(lambda word: (word,), "name", "NAME")
builds(lambda numeral: (numeral,), "numbered", "NUMERAL")
builds(lambda words: Phrase("name", "one", words=words), "owner", "<name>")
builds(lambda words: Phrase("name", "either", words=words), "owner", "the <name>")


def number_of(nominal: Nominal) -> Number:
    """A noun that does not look plural may still be one: "all sheep", "some A"."""
    return "many" if is_plural(nominal.head.word) else "either"


@rule("compound", "MODIFIER <compound>")
def _modified(modifier: Token, rest: Nominal) -> Iterator[Nominal]:
    # In "Al texted Bob" the middle word is a verb, however rare.
    middle = rest.modifiers[0].word if rest.modifiers else ""
    verb_inside = (middle.endswith("ed") and "-" not in middle) or (base_of_past(middle) and not is_known_noun(middle))
    if len(rest.modifiers) < _MAX_MODIFIERS and not (verb_inside and modifier.word not in table("adjectives")):
        yield replace(rest, modifiers=(modifier, *rest.modifiers))


@rule("compound", "MODIFIER , <compound>")
def _listed(modifier: Token, rest: Nominal) -> Iterator[Nominal]:
    if rest.modifiers and (modifier.word in table("adjectives") or not is_known_noun(modifier.word)):
        yield from _modified(modifier, rest)


@rule("placed", "<noun> <place>")
def _placed(nominal: Nominal, place: Described) -> Iterator[Nominal]:
    if not _ends_in_a_common_noun(nominal):
        yield replace(nominal, place=place)


def _ends_in_a_common_noun(nominal: Nominal) -> bool:
    """What follows "a friend of a doctor" could narrow either noun, and only the first is modelled."""
    last = nominal.place.complements[0][1] if isinstance(nominal.place, Described) else nominal.of
    return isinstance(last, Phrase) and last.nominal is not None


@rule("nominal", "<placed> who|that|which <finite>")
def _relative(nominal: Nominal, finite: tuple[Number, Predicate]) -> Iterator[Nominal]:
    if (finite[0] != "one" or number_of(nominal) != "many") and not _ends_in_a_common_noun(nominal):
        yield replace(nominal, relative=finite[1])


@rule("place", "PREP <simple>")
def _place(preposition: Token, place: Phrase) -> Iterator[Described]:
    if preposition.word != "of":
        yield Described(None, ((preposition.word, place),))


@rule("place", "ADJECTIVE PREP <simple>")
def _reduced_relative(word: Token, preposition: Token, place: Phrase) -> Iterator[Described]:
    if "PARTICIPLE" in word.classes or (
        word.word in table("adjectives") and "BASE" not in word.classes and preposition.word != "of"
    ):
        yield Described(word, ((preposition.word, place),))


@rule("place", "PARTICIPLE <simple>")
def _doing(word: Token, phrase: Phrase) -> Iterator[Described]:
    if is_transitive_gerund(word) and not could_be_clause(phrase):
        yield Described(word, (("", phrase),))


def is_transitive_gerund(token: Token) -> bool:
    word = token.word
    bases = (word[:-3], word[:-3] + "e", word[:-4])
    return word.endswith("ing") and not is_known_noun(word) and not table("extensional_verbs").isdisjoint(bases)


@rule("name", "NAME <name>", "NAME <numbered>")
def _longer_name(word: Token, rest: Tokens) -> Iterator[Tokens]:
    if word.start or not _only_opens_the_sentence(word.word):
        yield (word, *rest)


def _only_opens_the_sentence(word: str) -> bool:
    """Whether a sentence's first word is not part of the name that follows it.

    True for "Reportedly Bob" and "Imagine Bob", and false for "Sally Jones" and "Mark Jones".
    """
    adverb = word.endswith(("edly", "ntly", "fully", "bly", "ingly", "ously", "ively", "cally")) or (
        word.endswith("ly") and not table("adjectives").isdisjoint((word[:-2], word[:-3] + "y"))
    )
    verb = not table("verbs").isdisjoint((word, *((word[:-3], word[:-3] + "e") if word.endswith("ing") else ())))
    return (
        word in ("a", "will", "may")
        or adverb
        or word in table("attitude_verbs")
        or (verb and not is_known_noun(word) and len(word) > 4)
    )


@rule("name", "NAME @of <name>")
def _name_of(word: Token, of: Token, rest: Tokens) -> Iterator[Tokens]:
    if word.start:
        yield (word, of, *rest)


@rule("owner", "@the|this|that|these|those|my|your|our <compound>")
@rule("simple", "@the|this|that <compound> of <owner>")
def _definite(determiner: Token, nominal: Nominal, owner: Phrase | None = None) -> Iterator[Phrase]:
    if not all(word.text[0].isupper() for word in nominal.words) or determiner.word != "the":
        number: Number = "many" if is_plural(nominal.head.word) else "one"
        yield Phrase("the", number, replace(nominal, of=owner), (determiner,))


@rule("phrase", "@the|this|that <placed>")
def _definite_placed(determiner: Token, nominal: Nominal) -> Iterator[Phrase]:
    if nominal.place and not is_plural(nominal.head.word) and not nominal.head.text[0].isupper():
        yield Phrase("the", "one", nominal, (determiner,))


@rule("simple", "<owner> 's <compound>")
def _possessed(owner: Phrase, nominal: Nominal) -> Iterator[Phrase]:
    yield Phrase("the", "many" if is_plural(nominal.head.word) else "one", replace(nominal, of=owner))


@rule("simple", "@he or|/ she")
@rule("simple", "@it|he|she|him|her|i|me|this|that|they|them|you|we|us|itself|himself|herself|themselves")
def _pronoun(word: Token) -> Iterator[Phrase]:
    yield Phrase("pronoun", "many" if word.word in ("they", "you", "we", "i") else "one", words=(word,))


builds(lambda numeral: Phrase("name", "one", words=(numeral,)), "simple", "NUMERAL")
passes("simple", "<owner>", "<plain>")


@rule("plain", "<compound>")
def _bare(nominal: Nominal) -> Iterator[Phrase]:
    """A noun phrase with no determiner. A capitalised noun is left to the name rules, unless it is plural: "Dogs"."""
    words = nominal.words
    head = nominal.head
    if is_plural(head.word):
        common = is_known_noun(head.word) or head.word[:-1] in table("adjectives")
        if common or not head.start or not head.text.istitle():
            yield Phrase("bare", "many", nominal)
    elif not any(word.text[0].isupper() for word in words[1:]) and not (len(words) == 1 and head.text[0].isupper()):
        yield Phrase("bare", "one", nominal)
    if plural(head.word) == head.word and (head.text.islower() or not head.start):
        yield Phrase("bare", "many", nominal)


@rule("plain", "a|an <compound>")
@rule("phrase", "a|an <nominal>")
def _indefinite(nominal: Nominal) -> Iterator[Phrase]:
    if not (is_plural(nominal.head.word) and is_known_noun(nominal.head.word)):
        yield Phrase("a", "one", nominal)


@rule("phrase", "<nominal>")
def _narrowed_plural(nominal: Nominal) -> Iterator[Phrase]:
    if (nominal.of or nominal.place or nominal.relative) and is_plural(nominal.head.word):
        yield Phrase("bare", "many", nominal)


@rule("group", "<owner> 's <nominal>")
def _owned_group(owner: Phrase, nominal: Nominal) -> Iterator[Nominal]:
    if not nominal.of:
        yield replace(nominal, of=owner)


passes("phrase", "<simple>")
_DETERMINERS: dict[tuple[str, Number | None], tuple[str, ...]] = {
    ("every", "one"): ("every|each <nominal>", "each|every [one] of <group>"),
    ("every", None): ("all <nominal>", "all [of] <group>"),
    ("any", None): ("any <nominal>",),
    ("some", None): ("some|certain <nominal>",),
    ("some", "either"): ("some of <group>",),
    ("some", "one"): ("a certain <nominal>", "one <nominal>", "one of <group>", "at least one <nominal>"),
    ("no", None): ("no <nominal>",),
    ("no", "either"): ("none of <group>",),
    ("not all", None): ("not all|every <nominal>", "not all [of] <group>"),
    ("only", "many"): ("only <nominal>",),
}
for (_kind, _number), _patterns in _DETERMINERS.items():
    rule("phrase", *_patterns)(
        lambda nominal, kind=_kind, number=_number: (
            [Phrase(kind, number or number_of(nominal), nominal)] if kind != "only" or _is_class(nominal) else []
        )
    )
passes("phrase", "<somebody>")


def _is_class(nominal: Nominal) -> bool:
    return is_plural(nominal.head.word) or len(nominal.head.word) == 1


_COMPOUND_PRONOUNS = "|".join(
    f"{start}{end}" for start in ("some", "any", "every", "no") for end in ("one", "body", "thing")
)


@rule("somebody", f"@{_COMPOUND_PRONOUNS}", "@no one")
def _somebody(word: Token) -> Iterator[Phrase]:
    kind = next(start for start in ("some", "any", "every", "no") if word.word.startswith(start))
    head = word._replace(word="thing" if word.word.endswith("thing") else "person")
    yield Phrase(kind, "one", Nominal((), head._replace(text=head.word)))


@rule("somebody", "not everyone|everybody")
@rule("somebody", "not @everything")
def _not_everybody(word: Token | None = None) -> Iterator[Phrase]:
    noun = "thing" if word else "person"
    yield Phrase("not all", "one", Nominal((), Token(noun, noun, 1, 1, frozenset())))


@rule("phrase", "<somebody> who|that|which <finite>")
def _somebody_who(phrase: Phrase, finite: tuple[Number, Predicate]) -> Iterator[Phrase]:
    if phrase.nominal and finite[0] != "many":
        yield replace(phrase, nominal=replace(phrase.nominal, relative=finite[1]))


@rule("phrase", "@whoever|whatever <finite>")
def _whoever(word: Token, finite: tuple[Number, Predicate]) -> Iterator[Phrase]:
    noun = "person" if word.word == "whoever" else "thing"
    yield Phrase("every", "one", Nominal((), word._replace(text=noun, word=noun), relative=finite[1]))


@rule("phrase", "<somebody> <place>")
def _somebody_placed(phrase: Phrase, place: Described) -> Iterator[Phrase]:
    if phrase.nominal:
        yield replace(phrase, nominal=replace(phrase.nominal, relative=place))


@rule("phrase", "<somebody> ADJECTIVE")
def _somebody_such(phrase: Phrase, adjective: Token) -> Iterator[Phrase]:
    if phrase.nominal and adjective.word in table("adjectives") and "PAST" not in adjective.classes:
        yield replace(phrase, nominal=replace(phrase.nominal, relative=Described(adjective)))


def phrases_in(tree: Phrase | Joined) -> Iterator[Phrase]:
    if isinstance(tree, Phrase):
        yield tree
    else:
        yield from (phrase for item in tree.items if isinstance(item, Phrase | Joined) for phrase in phrases_in(item))


def could_be_clause(phrase: Phrase) -> bool:
    """Whether a compound could instead be a subject and its verb: "the dog barks", "Bob sings"."""
    if not (phrase.nominal and phrase.nominal.modifiers):
        return False
    before, head = phrase.nominal.modifiers[-1], phrase.nominal.head.word
    finite = is_third_person(head) or (base_of_past(head) and head not in table("verbs"))
    noun_before = before.text[0].isupper() or before.word not in table("adjectives")
    if phrase.kind == "the":
        return bool((finite or is_plural(head)) and noun_before) or is_plural(before.word)
    return bool(finite and before.text[0].isupper()) or is_plural(before.word)


def is_common_plural(words: Tokens) -> bool:
    """Whether a supposed name is a known plural noun that is capitalised only because it opens the sentence.

    Such a word counts as a name only before a singular verb: "Bubbles is".
    """
    return len(words) == 1 and not words[0].start and is_plural(words[0].word) and is_known_noun(words[0].word)


def shares_words(tree: Phrase | Joined) -> bool:
    """Whether words on one noun of a list may be meant for the rest: "rich men and women", "men and women who"."""
    *earlier, last = phrases_in(tree)
    if not earlier or not last.nominal:
        return False
    opened = any(one.nominal and (one.kind != "bare" or one.nominal.modifiers) for one in earlier)
    closed = bool(last.nominal.relative or last.nominal.place or last.nominal.of) and any(
        one.nominal for one in earlier
    )
    return (opened and last.kind == "bare") or closed
