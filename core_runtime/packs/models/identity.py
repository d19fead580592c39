"""An identity: what weakens a claim, and how a weak claim is hedged."""

from collections.abc import Iterator
from typing import Annotated, Literal

from pydantic import Field, field_validator

from core_runtime.packs.models.header import Header
from core_runtime.workspace.validation import Fraction, Model, Text

Direction = tuple[Fraction, Fraction, Fraction]
HedgePhrase = Annotated[Text, Field(max_length=64)]


class ValueAxis(Model):
    axis_id: Text
    direction: Direction = Field(description="Shares of truthfulness, coherence and attestation, each from 0 to 1.")
    weight: float = Field(ge=0, le=10, strict=True, description="How much a shortfall along this axis counts.")

    @field_validator("direction")
    @classmethod
    def _points_somewhere(cls, direction: Direction) -> Direction:
        if max(direction) < 1e-6:
            raise ValueError("is all zeros. Give it a share of truthfulness, coherence or attestation.")
        return direction


class SurfacePreferences(Model):
    hedge_threshold_strong: Fraction = 0.40
    hedge_threshold_soft: Fraction = 0.50
    preferred_hedge_strong: HedgePhrase = "It seems that"
    preferred_hedge_soft: HedgePhrase = "Perhaps"
    claim_strength: Literal["balanced", "qualified", "affirmative"] = "balanced"
    qualified_band_high: Fraction = 0.75
    preferred_qualifier: HedgePhrase = "In some cases,"


class Identity(Header):
    """Hedging and claim strength."""

    value_axes: tuple[ValueAxis, ...] = Field(min_length=1, max_length=16)
    alignment_threshold: Fraction = Field(description="Below this, an answer is hedged and marked not authoritative.")
    boundary_ids: tuple[Text, ...] = Field(default=(), description="Boundaries to check beside the safety pack's.")
    surface_preferences: SurfacePreferences = Field(default_factory=SurfacePreferences)


def thresholds_ordered(identity: Identity) -> Iterator[str]:
    """The strong, soft and qualified thresholds rise in that order."""
    wanted = identity.surface_preferences
    if not wanted.hedge_threshold_strong <= wanted.hedge_threshold_soft <= wanted.qualified_band_high:
        yield (
            f"surface_preferences has hedge_threshold_strong {wanted.hedge_threshold_strong}, hedge_threshold_soft "
            f"{wanted.hedge_threshold_soft} and qualified_band_high {wanted.qualified_band_high}. "
            "Make each no greater than the next."
        )
