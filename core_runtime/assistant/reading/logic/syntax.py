"""The trees that the grammar builds.

They are never changed, and none outlives the reading of its sentence. They are not frozen, because freezing triples the
time to build one.
"""

from dataclasses import dataclass
from typing import Literal

from core_runtime.assistant.reading.logic.chart import Token

Number = Literal["one", "many", "either"]
Tense = Literal["", "past", "future"]


@dataclass(slots=True, unsafe_hash=True)
class Nominal:
    """A noun with what narrows it: "old friend of Ann in the club who sings"."""

    modifiers: tuple[Token, ...]
    head: Token
    of: "Phrase | None" = None
    place: "Predicate | None" = None
    relative: "Predicate | None" = None

    @property
    def words(self) -> tuple[Token, ...]:
        return (*self.modifiers, self.head)


@dataclass(slots=True, unsafe_hash=True)
class Phrase:
    """A noun phrase. `kind` is name, pronoun, bare, or a determiner: the, a, some, any, every, no, not all, only."""

    kind: str
    number: Number
    nominal: Nominal | None = None
    words: tuple[Token, ...] = ()


@dataclass(slots=True, unsafe_hash=True)
class Joined:
    """Clauses, predicates or noun phrases joined by and, both, or, either, neither or a symbol."""

    connective: str
    items: tuple["Syntax", ...]


@dataclass(slots=True, unsafe_hash=True)
class Negated:
    body: "Syntax"


Complement = tuple[str, "Phrase | Joined"]


@dataclass(slots=True, unsafe_hash=True)
class Described:
    """After "is": an adjective or participle, a place, or both: "red", "in the box", "allied with Sparta"."""

    word: Token | None
    complements: tuple[Complement, ...] = ()


@dataclass(slots=True, unsafe_hash=True)
class Acting:
    """A verb in its base form, with its objects, each after its preposition or none."""

    verb: str
    complements: tuple[Complement, ...] = ()


@dataclass(slots=True, unsafe_hash=True)
class Tensed:
    tense: Tense
    body: "Predicate"


@dataclass(slots=True, unsafe_hash=True)
class Inflected:
    """A predicate, with the number that its subject must have."""

    number: Number
    body: "Predicate"


@dataclass(slots=True, unsafe_hash=True)
class Clause:
    subject: Phrase | Joined
    predicate: "Predicate"


@dataclass(slots=True, unsafe_hash=True)
class Conditional:
    """`first` and `second` are in the order of the text. `link` is if-then, if, only if, unless, unless-then or iff."""

    link: str
    first: "Syntax"
    second: "Syntax"


Predicate = Phrase | Described | Acting | Tensed | Negated | Joined
Syntax = Predicate | Inflected | Clause | Conditional | Token
