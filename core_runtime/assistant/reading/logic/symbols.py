"""Makes the symbol for a word or phrase. Forms of one word get one key, whatever else is in the prompt."""

import re
from collections.abc import Iterable
from functools import lru_cache

from core_runtime.assistant.english.lexicon import FUNCTION_WORDS, closed, is_noun, table
from core_runtime.assistant.english.nouns import indefinite_article, plural, singulars
from core_runtime.assistant.english.verbs import base_of, base_of_participle, base_of_past, third_person
from core_runtime.assistant.reading.logic.formula import PERSON, Symbol, SymbolKind
from core_runtime.assistant.reading.logic.tokens import is_plural

# Being one of these and being a one of these are the same: "is human", "is a human".
_NOUN_OR_ADJECTIVE = closed("human male female mortal immortal adult vegetarian vegan liquid solid criminal")
_COPULAS = {"": ("is", "is not"), "past": ("was", "was not"), "future": ("will be", "will not be")}
_DO = {"": ("", "does not "), "past": ("did ", "did not "), "future": ("will ", "will not ")}


@lru_cache(maxsize=20_000)
def singular(word: str) -> str:
    """For a made-up plural this is only a guess, so it is shown but is never part of a key."""
    if not is_plural(word):
        return word
    front, space, last = word.rpartition(" ")
    options = singulars(last) or (last,)
    guess = options[-1] if last.endswith(("sses", "xes", "ches", "shes", "ies", "men")) else options[0]
    guess = last[:-2] if last.endswith("uses") else guess
    return front + space + next((one for one in options if is_noun(one)), guess)


@lru_cache(maxsize=20_000)
def _is_shared(many: str) -> bool:
    return len({one for one in singulars(many) if is_noun(one) and plural(one) == many}) > 1


@lru_cache(maxsize=20_000)
def noun_key(word: str) -> str:
    """The key that a noun's singular and plural share, which is normally the plural.

    The plural can be derived from an unknown singular, but not the reverse: "wumpuses" may be of "wumpuse".
    """
    if word in ("person", "persons", "people"):
        return PERSON
    front, space, last = word.rpartition(" ")
    if is_plural(last) and (not is_noun(singular(last)) or _is_shared(last)):
        return word
    # Two words with one plural, such as "base" and "basis", stay apart from each other and from that plural.
    one = singular(last)
    if _is_shared(plural(one)):
        return word
    return front + space + (plural(one) if singular(plural(one)) == one or not is_noun(singular(plural(one))) else one)


@lru_cache(maxsize=20_000)
def stem(word: str) -> str:
    """A deliberately crude stem. A false match is safe, since a shared stem never makes two words one symbol."""
    word = (
        base_of_participle(word)
        or base_of_past(word)
        or singular(plural(word) if is_noun(word) and word != "people" else word)
    )

    word = re.sub(r"(?<=...)(ing|ed|es|s|e|y|ie)$", "", word)
    return re.sub(r"(?<=..)(.)\1$", r"\1", word)


def stems(words: Iterable[str]) -> frozenset[str]:
    return frozenset([stem(piece) for piece in _pieces(words) if piece not in FUNCTION_WORDS])


def _phrase_stem(words: Iterable[str]) -> str:
    return " ".join(map(stem, _pieces(words)))


def _pieces(words: Iterable[str]) -> Iterable[str]:
    return filter(None, " ".join(words).replace("-", " ").split(" "))


def _keyed(key: str, tense: str) -> str:
    return f"{key} ({tense})" if tense else key


def _literal(text: str) -> str:
    return text.replace("{", "{{").replace("}", "}}")


@lru_cache(maxsize=4096)
def individual(key: str, text: str, *, named: bool = False) -> Symbol:
    kind: SymbolKind = "name" if named else "individual"
    return Symbol(key, kind, text, _phrase_stem(key.split()), arity=0)


def letter(text: str) -> Symbol:
    key = f"[{text.lower()}]"
    return Symbol(key, "letter", text, key, f"{text} is true", f"{text} is false", arity=0)


@lru_cache(maxsize=4096)
def noun(words: tuple[str, ...], shown: tuple[str, ...], tense: str = "", *, rest: str = "", arity: int = 1) -> Symbol:
    """A class, or with arity 2 a relation such as "friend of". `rest` is what follows the head, unanalysed."""
    key = " ".join([*words[:-1], noun_key(words[-1]), *rest.lower().split()])
    head = shown[-1] if not is_plural(words[-1]) else shown[-1][0] + singular(words[-1])[1:]
    text = " ".join([*shown[:-1], head, *rest.split()])
    bare = words[-1] in table("mass_nouns") and words[-1] not in table("count_nouns")
    phrase = _literal(text if bare else f"{indefinite_article(text)} {text}") + " {1}" * (arity == 2)
    said, denied = (f"{{0}} {copula} {phrase}" for copula in _COPULAS[tense])
    stem = _phrase_stem([*words, *rest.lower().split()])
    return Symbol(_keyed(key, tense), "noun", text, stem, said, denied, arity=arity, tense=tense)


@lru_cache(maxsize=4096)
def quality(word: str, shown: str, tense: str = "") -> Symbol:
    """The symbol for a single word after "is". Unless it is a known adjective, it is keyed as a noun."""
    said, denied = (f"{{0}} {copula} {_literal(shown)}" for copula in _COPULAS[tense])
    adjective = (
        word in table("adjectives") or word in FUNCTION_WORDS or bool(base_of_participle(word) and not is_noun(word))
    )
    if adjective and word not in _NOUN_OR_ADJECTIVE and shown.islower():
        return Symbol(_keyed(f"be {word}", tense), "adjective", shown, _phrase_stem([word]), said, denied, tense=tense)
    return Symbol(_keyed(noun_key(word), tense), "noun", shown, _phrase_stem([word]), said, denied, tense=tense)


@lru_cache(maxsize=4096)
def verb(base: str, tail: str, tense: str = "", *, arity: int = 1, folded: tuple[str, ...] = ()) -> Symbol:
    """A verb and what follows it. The base "be" makes a predicate such as "be in" or "be allied with"."""
    rest = _literal(f" {tail}".rstrip()) + " {1}" * (arity == 2)
    if base == "be":
        said, denied = (f"{{0}} {copula}{rest}" for copula in _COPULAS[tense])
    else:
        doing, not_doing = _DO[tense]
        said, denied = f"{{0}} {doing}{base if tense else third_person(base)}{rest}", f"{{0}} {not_doing}{base}{rest}"
    name = _keyed(f"{base} {tail.lower()}".rstrip() + f"/{arity}", tense)
    head = tail.lower().partition(" ")[0] if base == "be" else base
    return Symbol(name, "verb", f"{base} {tail}".strip(), stem(head), said, denied, stems(folded), arity, tense)


def relation_symbol(wording: str) -> Symbol:
    """The symbol that the grammar gives to a pack's relation: "causes", "is part of"."""
    first, _, rest = wording.lower().partition(" ")
    return verb(base_of(first), rest, arity=2)
