"""An anchor lens: what a tradition's own word for a term means."""

from collections.abc import Iterator
from typing import Literal

from pydantic import Field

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
    forms: tuple[Text, ...] = Field(default=(), description="Inflected forms that a prompt may use.")
    homographs: tuple[Homograph, ...] = ()
    source: Text


class AnchorLens(Header):
    """A vocabulary tradition."""

    substrate: Literal["grc", "he", "none"]
    cognitive_mode: str = Field(default="", pattern=r"^[\w -]{0,64}$", description="Shown in the lens tag.")
    anchors: tuple[Anchor, ...] = ()


def substrate_fits_anchors(lens: AnchorLens) -> Iterator[str]:
    """A lens has anchors exactly when it has a substrate."""
    if lens.substrate == "none" and lens.anchors:
        yield "substrate is 'none' but there are anchors. Remove them, or set substrate to 'grc' or 'he'."
    if lens.substrate != "none" and not (lens.anchors and lens.cognitive_mode):
        yield f"substrate is '{lens.substrate}', which needs a cognitive_mode and at least one anchor. Add them."
