"""A knowledge pack: its manifest, and a model for each kind of row."""

from typing import Annotated, Literal, Self

from pydantic import ConfigDict, Field, StrictBool, StrictInt, field_validator, model_validator

from core_runtime.packs.models.grammar import MODALS, NounClass
from core_runtime.packs.models.header import Header
from core_runtime.workspace.validation import Fraction, Model, PackId, Text

BUILT_IN_RELATIONS = ("is_a", "part_of", "disjoint_with", "broader")
RelationId = Annotated[str, Field(pattern=r"^[a-z][a-z0-9_]*$")]


class RelationDeclaration(Model):
    wording: Text = Field(description="Third person singular: 'causes', 'depends on', 'is measured in'.")
    transitive: StrictBool = False
    symmetric: StrictBool = False
    inherited: StrictBool = Field(default=False, description="A fact about a kind holds of every kind under it.")
    inverse: RelationId | None = Field(default=None, description="The relation that says the same the other way round.")
    causal: StrictBool = Field(default=False, description="The subject brings the object about; answers 'Why ...?'.")

    @field_validator("wording")
    @classmethod
    def _starts_with_a_verb(cls, wording: str) -> str:
        words = wording.split()
        if not (words[0].endswith("s") or words[0] in MODALS) or words == ["is"] or "not" in words:
            raise ValueError("must be an affirmative verb in the third person, such as 'causes' or 'is made of'.")
        return " ".join(words)


class EncoderPin(Model):
    """A sentence encoder, as `core import --encoder` found it."""

    name: Text = Field(description="Its name on the Hugging Face hub or, with no revision, its folder.")
    file: Annotated[str, Field(pattern=r"^(onnx/)?\w+\.onnx$")]
    revision: Annotated[str, Field(pattern=r"^[0-9a-f]{40}$")] | None = None
    sha256: Annotated[str, Field(pattern=r"^[0-9a-f]{64}$")] = Field(description="Over all the model's files.")
    weights: tuple[Text, ...] = Field(default=(), description="The files of weights that the model refers to.")
    pooling: Literal["mean", "cls", "max", "lasttoken", "model"] | None = None
    query_prefix: str = ""
    passage_prefix: str = ""
    most_tokens: int = Field(default=256, ge=1)
    unrelated: float = Field(default=0, ge=0, lt=1, description="The cosine of unrelated texts, which counts as 0.")

    def prefixed(self, text: str, *, is_passage: bool) -> str:
        return (self.passage_prefix if is_passage else self.query_prefix) + text


class KnowledgeManifest(Header):
    """What is known. The rows are in entries.jsonl, facts.jsonl and passages.jsonl."""

    model_config = ConfigDict(title="Knowledge")

    role: Literal["reference", "curriculum", "teaching"] = "reference"
    language: Text = "en"
    source: str = Field(default="", description="The source of every row that names none.")
    licence: str = ""
    depends_on: tuple[PackId, ...] | None = Field(
        default=None, description="The packs whose entries the facts may name. Left out, any mounted pack."
    )
    relations: dict[RelationId, RelationDeclaration] = Field(default_factory=dict)
    encoder: EncoderPin | None = Field(default=None, description="Left out, matching is by words alone.")
    max_wrong: Fraction = Field(default=0.01, gt=0, lt=1, description="The bound that a licence to match must meet.")

    @field_validator("relations")
    @classmethod
    def _not_built_in(cls, relations: dict[str, RelationDeclaration]) -> dict[str, RelationDeclaration]:
        if clash := [name for name in relations if name in BUILT_IN_RELATIONS]:
            raise ValueError(f"'{clash[0]}' is built in and needs no declaration. Remove it.")
        return relations


class _Row(Model):
    source: Text | None = None
    confidence: Fraction = 1.0
    supersedes: Text | None = Field(
        default=None, description="In a teaching pack: the id of the row that this replaces."
    )
    original: Text | None = Field(default=None, description="A digest of the superseded row, as it was then.")


class Attribute(Model):
    """One cell of a table: its column's header, and its text."""

    name: Text
    value: Text


class EntryRow(_Row):
    """One sense of a term, or one thing in a table."""

    id: Text
    lemma: Text
    gloss: str | None = None
    pos: Text | None = Field(default=None, description="noun, verb, adjective, adverb, ...")
    noun_class: NounClass | None = Field(default=None, description="Which article and verb the term takes.")
    plural: Text | None = None
    aliases: tuple[Text, ...] = ()
    semantic_domains: tuple[Text, ...] = ()
    examples: tuple[Text, ...] = ()
    steps: tuple[Text, ...] = ()
    attributes: tuple[Attribute, ...] = ()


class PassageRow(_Row):
    """Text that is served whole: a section of a document or of an entry, or the answer to a question."""

    id: Text
    title: Text = Field(description="The section's heading, or the question.")
    text: Text
    headings: tuple[Text, ...] = Field(default=(), description="The headings above the title, outermost first.")
    questions: tuple[Text, ...] = Field(default=(), description="Further wordings that this passage answers.")
    keywords: tuple[Text, ...] = Field(default=(), description="Further words to find it by. They are never served.")
    entry: Text | None = Field(default=None, description="The entry that this is a section of.")
    part: Annotated[StrictInt, Field(ge=1)] = 1
    parts: Annotated[StrictInt, Field(ge=1)] = Field(default=1, description="How many rows a long section takes.")
    url: Text | None = None

    @model_validator(mode="after")
    def _within_its_parts(self) -> Self:
        if self.part > self.parts:
            raise ValueError(f"part is {self.part}, but parts is {self.parts}. Set parts to the number of parts.")
        return self


class FactRow(_Row):
    """One relation between two senses, each named by id, `pack_id:id` or an unambiguous lemma."""

    id: Text | None = None
    subject: Text
    relation: Text
    object: Text
    negated: StrictBool = False
    reason: Text | None = Field(default=None, description="Completes '... because'.")
    disputes: Text | None = Field(default=None, description="The id of the row that this one objects to.")

    @model_validator(mode="after")
    def _sayable(self) -> Self:
        if self.negated and self.relation == "disjoint_with":
            raise ValueError("disjoint_with cannot be negated. Remove the row, or state an is_a row instead.")
        return self


class CalibrationRow(Model):
    """A labelled pair: `subject relation object` holds, and its converse does or does not."""

    relation: Text
    subject: Text
    object: Text
    converse_holds: StrictBool


class LabelRow(Model):
    """A question that someone asked, and the row that answers it."""

    prompt: Text
    answered_by: str | None = Field(default=None, description="An entry's or a passage's id; empty if none answers.")
    sampled: StrictBool = Field(
        default=True, description="False if it was picked, and not drawn fairly: it is then a wording of its row."
    )
    source: Text | None = Field(default=None, description="The file that it was imported from.")
    turn: Annotated[str, Field(pattern=r"^[0-9a-f]{32}$")] | None = Field(
        default=None, description="The served turn that a reviewer labelled."
    )
    reviewer: Text | None = None


class DismissalRow(Model):
    """A conflict whose sides are both meant. `core conflicts --dismiss` writes these."""

    conflict: Annotated[str, Field(pattern=r"^[0-9a-f]{12}$")]
    reason: Text
    reviewer: Text | None = None
    sides: tuple[Text, ...] = Field(default=(), description="What each said, for whoever reads this file.")


class VectorRow(Model):
    """The encoder's vector for one text. `core import` writes these."""

    key: Annotated[str, Field(pattern=r"^[0-9a-f]{32}$")]
    vector: Annotated[str, Field(pattern=r"^([A-Za-z0-9+/]{4})*[A-Za-z0-9+/]{2}([A-Za-z0-9+/]{2}|[A-Za-z0-9+/]=|==)$")]
