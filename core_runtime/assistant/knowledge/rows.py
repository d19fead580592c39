"""The rows that the runtime reads, and the evidence that an answer cites.

Senses and facts compare by identity. They are not frozen, because freezing triples the time to load a large pack.
"""

from dataclasses import dataclass
from enum import StrEnum


class GroundingSource(StrEnum):
    """What an answer rests on."""

    PACK = "pack"
    TEACHING = "teaching"
    CURRICULUM = "curriculum"
    VAULT = "vault"
    DEDUCTION = "deduction"
    NONE = "none"


PROPOSAL = "proposal"

ROLE_GROUNDING = {
    "reference": GroundingSource.PACK,
    "teaching": GroundingSource.TEACHING,
    "curriculum": GroundingSource.CURRICULUM,
}


@dataclass(frozen=True, slots=True)
class Relation:
    """A relation, known by its wording. `inverse` is the wording that says the same the other way round."""

    id: str
    wording: str
    transitive: bool = False
    symmetric: bool = False
    inverse: str | None = None
    causal: bool = False
    inherited: bool = False


IS_A = Relation("is_a", "is", transitive=True)
PART_OF = Relation("part_of", "is part of", transitive=True)
DISJOINT_WITH = Relation("disjoint_with", "is disjoint with", symmetric=True)
BROADER = Relation("broader", "falls under")
BUILT_IN = {relation.id: relation for relation in (IS_A, PART_OF, DISJOINT_WITH, BROADER)}


@dataclass(slots=True, eq=False)
class Row:
    """What every kind of row has. `id` is `pack_id:row_id`, and `position` is the row's place in its file."""

    id: str
    pack_id: str
    grounding: GroundingSource
    position: int
    source: str
    confidence: float


@dataclass(slots=True, eq=False)
class Sense(Row):
    lemma: str
    gloss: str
    pos: str | None
    noun_class: str | None
    plural: str | None
    aliases: tuple[str, ...]
    domains: tuple[str, ...]
    examples: tuple[str, ...]
    steps: tuple[str, ...]
    attributes: tuple[tuple[str, str], ...] = ()

    @property
    def names(self) -> tuple[str, ...]:
        return (self.lemma, *self.aliases)

    @property
    def text(self) -> str:
        text = f"{self.lemma}: {gloss}" if (gloss := self.gloss) else self.lemma
        for name, value in self.attributes:
            text += f"\n{name}: {value}"
        return text


@dataclass(slots=True, eq=False)
class Passage(Row):
    title: str
    text: str
    headings: tuple[str, ...]
    questions: tuple[str, ...]
    entry: Sense | None
    part: int
    parts: int
    url: str | None

    @property
    def path(self) -> str:
        return " > ".join((*self.headings, self.title))

    @property
    def name(self) -> str:
        """The fullest wording that the passage answers to."""
        return f"{self.path}, part {self.part}" if self.part > 1 else self.path


@dataclass(slots=True, eq=False)
class Fact(Row):
    subject: Sense
    relation: Relation
    object: Sense
    negated: bool
    reason: str | None

    @property
    def text(self) -> str:
        return f"{self.subject.lemma} {'not ' * self.negated}{self.relation.id} {self.object.lemma}"

    @property
    def excludes(self) -> bool:
        """Whether it says that nothing is both. "A whale is not a fish" is meant of every whale."""
        return self.relation is DISJOINT_WITH or (self.relation is IS_A and self.negated)


@dataclass(frozen=True, slots=True)
class Evidence:
    """One cited row or premise. `kind` is entry, fact, passage, anchor, told, proposal or premise."""

    id: str
    kind: str
    text: str
    source: str
    grounding: GroundingSource
    pack_id: str | None = None
    confidence: float = 1.0
    disputed_by: tuple[str, ...] = ()

    @property
    def unreviewed(self) -> bool:
        """Whether it rests on a user's word alone, or is a draft's row with no source."""
        return self.kind == "told" or self.kind == PROPOSAL or not self.source
