"""An anchor lens: what a tradition's own word for a term means."""

from collections.abc import Iterator
from typing import Literal, Self

from pydantic import Field, StrictBool, model_validator

from core_runtime.packs.models.header import Header
from core_runtime.workspace.validation import Model, Text

LANGUAGES = {"grc": "Koine Greek", "he": "Biblical Hebrew"}


class Homograph(Model):
    """A spelling that an anchor shares with another word."""

    form: Text
    original: Text = Field(description="The other word's dictionary form.")
    sense: Text


class Anchor(Model):
    lemma: Text = Field(description="The English term on which the lens engages.")
    original: Text
    transliteration: Text
    sense: Text = Field(description="Completes '<original> means ...'.")
    gender: Literal["masculine", "feminine", "neuter"] | None = Field(
        default=None, description="Of a noun. It chooses the Greek article or the Hebrew pronoun in a sentence."
    )
    plural: StrictBool = Field(default=False, description="Whether `original` is plural in form.")
    forms: tuple[Text, ...] = Field(default=(), description="Inflected forms that a prompt may use.")
    homographs: tuple[Homograph, ...] = ()
    source: Text


class AnchorLens(Header):
    """A vocabulary tradition."""

    substrate: Literal["grc", "he", "none"]
    cognitive_mode: str = Field(default="", pattern=r"^[\w -]{0,64}$", description="Shown in the lens tag.")
    anchors: tuple[Anchor, ...] = ()

    @model_validator(mode="after")
    def _hebrew_has_no_neuter(self) -> Self:
        if self.substrate == "he" and (neuter := [one.lemma for one in self.anchors if one.gender == "neuter"]):
            raise ValueError(f"the anchor for '{neuter[0]}' is neuter, which Hebrew lacks. Use masculine or feminine.")
        return self


def substrate_fits_anchors(lens: AnchorLens) -> Iterator[str]:
    """A lens has anchors exactly when it has a substrate."""
    if lens.substrate == "none" and lens.anchors:
        yield "substrate is 'none' but there are anchors. Remove them, or set substrate to 'grc' or 'he'."
    if lens.substrate != "none" and not (lens.anchors and lens.cognitive_mode):
        yield f"substrate is '{lens.substrate}', which needs a cognitive_mode and at least one anchor. Add them."
