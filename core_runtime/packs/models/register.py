"""A register: wording after the hash."""

from typing import Annotated, Literal

from pydantic import Field, StrictBool, StrictInt

from core_runtime.packs.models.header import Header
from core_runtime.workspace.validation import Model

KNOBS = ("drop_provenance_tag", "compress_gloss", "drop_articles", "append_semantic_domain_clause")
Marker = Annotated[str, Field(max_length=120)]


class RealizerOverrides(Model):
    drop_provenance_tag: StrictBool = Field(default=False, description="Leave out the closing pack-grounded tag.")
    compress_gloss: StrictBool = Field(default=False, description="Drop a definition's copula and leading article.")
    drop_articles: StrictBool = Field(default=False, description="Drop the articles that a definition can spare.")
    append_semantic_domain_clause: StrictBool = Field(default=False, description="Name one of the entry's domains.")
    disclosure_domain_count: StrictInt = Field(
        default=3, ge=1, le=3, description="How many domains are shown for an entry with no gloss."
    )


class DiscourseMarkers(Model):
    openings: tuple[Marker, ...] = ()
    transitions: tuple[Marker, ...] = ()
    closings: tuple[Marker, ...] = ()


class Register(Header):
    """How answers are worded once their hash is sealed."""

    display_name: str = ""
    depth_preference: Literal["terse", "standard", "pedagogical"] = Field(
        default="standard", description="How many facts a narrative shows: 1, 3 or 6."
    )
    realizer_overrides: RealizerOverrides = Field(default_factory=RealizerOverrides)
    discourse_markers: DiscourseMarkers = Field(default_factory=DiscourseMarkers)
