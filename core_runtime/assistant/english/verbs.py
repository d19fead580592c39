"""Verb forms, and the wording of a relation in each number and polarity."""

from dataclasses import dataclass
from functools import cache, lru_cache

from core_runtime.assistant.english.lexicon import paradigms, table
from core_runtime.assistant.english.nouns import add_s
from core_runtime.packs.models.grammar import MODALS

_THIRD_PERSON = {"have": "has", "do": "does", "go": "goes", "be": "is", "undergo": "undergoes", "echo": "echoes"}
_BASE = {third: base for base, third in _THIRD_PERSON.items()}


def third_person(base: str) -> str:
    return _THIRD_PERSON.get(base) or add_s(base)


@lru_cache(maxsize=20_000)
def base_of(third: str) -> str:
    """The base of a verb in the third person singular. Any other word comes back as it is."""
    if third in _BASE:
        return _BASE[third]
    stems = [stem for stem in (third[:-1], third[:-2], third[:-3] + "y") if stem and add_s(stem) == third]
    if known := [stem for stem in stems if stem in table("verbs")]:
        return known[0]
    if third.endswith(("sses", "xes", "ches", "shes", "zzes", "ies")) and stems:
        return stems[-1]
    return stems[0] if stems else third


@cache
def _irregular(column: int) -> dict[str, str]:
    return {row[column]: row[0] for row in paradigms("irregular_verbs")}


def _regular_stem(word: str) -> str | None:
    if not word.endswith("ed") or word in table("verbs"):
        return None
    stems = [word[:-1], word[:-2]]
    if word.endswith("ied"):
        stems.append(word[:-3] + "y")
    if len(word) > 4 and word[-3] == word[-4]:
        stems.append(word[:-3])
    return next((stem for stem in stems if stem in table("verbs")), None)


def base_of_past(word: str) -> str | None:
    """The known verb whose past tense this is."""
    return _irregular(1).get(word) or _regular_stem(word)


def base_of_participle(word: str) -> str | None:
    """The known verb whose past participle this is."""
    return _irregular(2).get(word) or _regular_stem(word)


def participles(base: str) -> list[str]:
    """Candidate spellings of a verb's past participle. Some may be wrong, so use them only to match input."""
    if irregular := [row[2] for row in paradigms("irregular_verbs") if row[0] == base]:
        return irregular
    if base.endswith("e"):
        return [base + "d"]
    return [base + "ed", base[:-1] + "ied" if base.endswith("y") else base + base[-1:] + "ed"]


def is_third_person(word: str) -> bool:
    """Whether this is the -s form of a known verb."""
    return word.endswith("s") and (base := base_of(word)) != word and base in table("verbs")


@dataclass(frozen=True, slots=True)
class Wording:
    """A relation's wording, split into its finite verb and the rest: "depends" + "on"."""

    verb: str
    rest: str

    @staticmethod
    @cache
    def parse(wording: str) -> "Wording":
        verb, _, rest = wording.partition(" ")
        return Wording(verb, rest)

    @property
    def takes_do(self) -> bool:
        return self.verb != "is" and self.verb not in MODALS

    def finite(self, *, plural: bool, negated: bool) -> list[str]:
        """The words that stand for the verb: ["does", "not", "depend"]."""
        if self.takes_do:
            if negated:
                return ["do" if plural else "does", "not", base_of(self.verb)]
            return [base_of(self.verb) if plural else self.verb]
        verb = "are" if plural and self.verb == "is" else self.verb
        if not negated:
            return [verb]
        return ["cannot"] if verb == "can" else [verb, "not"]
