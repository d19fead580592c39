"""What names, definite phrases and pronouns refer to."""

from collections.abc import Callable, Sequence

from core_runtime.assistant.english.lexicon import closed, is_noun, table
from core_runtime.assistant.english.nouns import indefinite_article
from core_runtime.assistant.reading.logic import symbols
from core_runtime.assistant.reading.logic.chart import Token
from core_runtime.assistant.reading.logic.formula import Axiom, Symbol
from core_runtime.assistant.reading.logic.nominals import MeaningBuilder, a, compound, shown
from core_runtime.assistant.reading.logic.syntax import Described, Phrase

ANAPHORS = closed("it he she they him her them")
_SPEAKERS = {"i": "I", "me": "I", "we": "we", "us": "we", "you": "you", "this": "this", "that": "that"}


class UnmodelledError(Exception):
    """The words parse, but what they mean is not modelled. `words` are the ones at fault."""

    def __init__(self, words: str, why: str) -> None:
        super().__init__(why)
        self.words, self.why = words, why


def words_in(phrase: Phrase) -> list[str]:
    """A simple phrase as it reads in mid-sentence."""
    if not (nominal := phrase.nominal):
        return [word.text if phrase.kind == "name" else word.word for word in phrase.words]
    opening = [word.word for word in phrase.words] or {"a": ["a"], "the": ["the"]}.get(phrase.kind, [])
    words = [*opening, *map(shown, nominal.words)]
    if words[0] == "a" and words[1:]:
        words[0] = indefinite_article(words[1])
    words += ["of", *words_in(nominal.of)] if nominal.of else []
    if isinstance(place := nominal.place, Described) and isinstance(target := place.complements[0][1], Phrase):
        words += [*([place.word.word] if place.word else []), *place.complements[0][0].split(), *words_in(target)]
    return words


class References:
    """Resolves referring phrases for one reading. `earlier` holds the individuals of the preceding sentences.

    `bound` has each variable that a rule has introduced, with the noun that introduced it.
    """

    def __init__(
        self, builder: MeaningBuilder, earlier: Sequence[Symbol], choose: Callable[[Sequence[str]], str]
    ) -> None:
        self._builder, self._earlier, self.choose = builder, earlier, choose
        self.bound: dict[str, str] = {}
        self.quantified = False

    def term(self, phrase: Phrase, subject: str | None = None) -> str:
        """The constant or variable for a phrase that refers to one thing. `subject` is that of its clause."""
        if phrase.kind == "pronoun":
            return self._pronoun(phrase.words[0], subject)
        if phrase.kind == "the" and phrase.nominal:
            noun = symbols.noun_key(phrase.nominal.head.word)
            matching = [variable for variable, own in self.bound.items() if own == noun]
            if matching and not (phrase.nominal.of or phrase.nominal.place):
                return self.choose(matching)
        words = self.fixed_words(phrase)
        key = " ".join(word.lower().rstrip(".") for word in words)
        named = (
            phrase.kind == "name" and phrase.number == "one" and not key.isdigit() and key not in table("mass_nouns")
        )
        named = named or (phrase.kind == "bare" and len(words) == 1 and not is_noun(key))
        text = " ".join(["the", *words] if phrase.kind == "name" and phrase.number == "either" else words)
        text = key if key in table("mass_nouns") and phrase.words and not phrase.words[0].start else text
        symbol = self._builder.individual(key, text, named=named)
        if phrase.kind == "the" and phrase.nominal and phrase.number == "one":
            member = compound(self._builder, phrase.nominal.words, key)
            self._builder.axioms.append(Axiom(member, f"{symbol.text} is {a(text.partition(' ')[2])}", True))
        return key

    def fixed_words(self, phrase: Phrase) -> list[str]:
        """The words of a phrase that is to be one opaque name or predicate. Raises if what they name can vary."""
        if self.mentions_bound_variable((words := words_in(phrase))[1:]):
            raise UnmodelledError(" ".join(words), "it names something different for each case of the rule")
        return words

    def mentions_bound_variable(self, words: Sequence[str]) -> bool:
        """Whether the words contain a pronoun, or "the" followed by the noun of a bound variable.

        What such words refer to can vary, so they cannot be used as one opaque name or predicate.
        """
        nouns = set(self.bound.values())
        later = words[words.index("the") :] if "the" in words else ()
        return not ANAPHORS.isdisjoint(words) or any(symbols.noun_key(word.lower()) in nouns for word in later)

    def dummy(self) -> str:
        """The "it" of "it rains"."""
        return self._builder.individual("it", "it").key

    def candidates(self, word: str, subject: str | None) -> list[str]:
        """What a pronoun could stand for within its sentence. A rule's variable comes before any individual."""
        variables = [one for one in self.bound if one != subject]
        fitting = [one for one in variables if _is_personal(self.bound[one]) == (word != "it")]
        return fitting or variables or self._fitting(list(self._builder.symbols.values()), word, subject)

    def _pronoun(self, token: Token, subject: str | None) -> str:
        word = token.word
        if word in _SPEAKERS:
            key = _SPEAKERS[word].lower()
            return self._builder.individual(key, _SPEAKERS[word], named=key in ("i", "you")).key
        if word not in ANAPHORS:
            if subject is None:
                raise UnmodelledError(token.text, "it has no subject to refer to")
            return subject
        if near := self.candidates(word, subject):
            return self.choose(near)
        far = {symbol.key: symbol for symbol in self._earlier}
        options = self._fitting(list(far.values()), word, subject)
        if word == "it" and not self.quantified and ("it" in far or not far):
            options = [*options, "it"] if "it" not in options else options
        if not options or self.quantified or "" in far or word in ("they", "them"):
            raise UnmodelledError(token.text, "I cannot tell what it refers to")
        if (key := self.choose(options)) == "it":
            return self.dummy()
        self._builder.symbols.setdefault(key, far[key])
        self._builder.assumptions.append(f"“{token.text}” is taken to mean {far[key].text}")
        return key

    def _fitting(self, known: list[Symbol], word: str, subject: str | None) -> list[str]:
        individuals = [one for one in known if one.kind in ("individual", "name") and one.key not in (subject, "it")]
        personal = [
            one for one in individuals if one.kind == "name" or one.key.rpartition(" ")[2] in table("person_nouns")
        ]
        preferred = [one for one in individuals if (one in personal) == (word != "it")]
        return [one.key for one in preferred or individuals]


def _is_personal(noun: str) -> bool:
    return noun == "people" or symbols.singular(noun) in table("person_nouns")
