"""Verb phrases and simple clauses, each holding its English beside its formula."""

from dataclasses import dataclass, replace
from typing import Self

from core_runtime.evaluation.arguments.formulas import VARIABLE, GoldAtom, GoldFormula, GoldNot

_COPULAS = ("is", "are", "was", "were")


@dataclass(frozen=True, slots=True)
class WordedClause:
    """English with no quantifier. A simple affirmative one also has its `question`."""

    text: str
    formula: GoldFormula
    question: str = ""


@dataclass(frozen=True, slots=True)
class VerbPhrase:
    """A verb phrase for one grammatical number: `verb rest`, or `auxiliary not base rest`."""

    verb: str
    auxiliary: str
    base: str = ""
    rest: str = ""

    def said(self, affirmed: bool, contracted: bool) -> str:
        if affirmed:
            return _words(self.verb, self.rest)
        return _words(self.auxiliary + ("n't" if contracted else " not"), self.base, self.rest)

    def asked(self, subject: str) -> str:
        return _words(self.auxiliary, subject, self.base, self.rest)


@dataclass(frozen=True, slots=True)
class Property:
    """A predicate with its English forms. `~` negates it. `one` and `many` are its bare words: "poet" and "poets"."""

    one: str
    many: str
    singular: VerbPhrase
    plural: VerbPhrase
    target: str = ""
    affirmed: bool = True
    contracted: bool = False

    def __invert__(self) -> Self:
        return replace(self, affirmed=not self.affirmed)

    @property
    def of_one(self) -> str:
        return self.singular.said(self.affirmed, self.contracted)

    @property
    def of_many(self) -> str:
        return self.plural.said(self.affirmed, self.contracted)

    def holds(self, subject: str = VARIABLE) -> GoldFormula:
        atom = GoldAtom(self.one, subject, self.target)
        return atom if self.affirmed else GoldNot(atom)

    def of(self, subject: str) -> WordedClause:
        question = self.singular.asked(subject) if self.affirmed else ""
        return WordedClause(f"{subject} {self.of_one}", self.holds(subject), question)


@dataclass(frozen=True, slots=True)
class Event(WordedClause):
    """A simple clause that also holds its negated text. `~` negates it."""

    denied: str = ""

    def __invert__(self) -> "Event":
        formula = self.formula.body if isinstance(self.formula, GoldNot) else GoldNot(self.formula)
        return Event(self.denied, formula, denied=self.text)


def adjective(word: str) -> Property:
    return Property(word, word, VerbPhrase("is", "is", rest=word), VerbPhrase("are", "are", rest=word))


def noun(entry: str) -> Property:
    one, _, many = entry.partition("/")
    many = many or f"{one}s"
    article = "an" if one[0] in "aeiou" else "a"
    return Property(one, many, VerbPhrase("is", "is", rest=f"{article} {one}"), VerbPhrase("are", "are", rest=many))


def action(entry: str, target: str) -> Property:
    verb, base = entry.split("/")
    return Property(base, base, VerbPhrase(verb, "does", base, target), VerbPhrase(base, "do", base, target), target)


def event(entry: str, contracted: bool) -> Event:
    """A vocabulary entry as a clause. A lone letter stands for itself."""
    if "/" not in entry:
        return Event(entry, GoldAtom(entry), denied=f"not {entry}")
    subject, verb, last = entry.split("/")
    if verb in _COPULAS:
        verbal = VerbPhrase(verb, verb, rest=last)
    else:
        verbal = VerbPhrase(verb, "does" if verb.endswith("s") else "did", last)
    text, denied = (f"{subject} {verbal.said(affirmed, contracted)}" for affirmed in (True, False))
    return Event(text, GoldAtom(text), verbal.asked(subject), denied)


def _words(*words: str) -> str:
    return " ".join(filter(None, words))
