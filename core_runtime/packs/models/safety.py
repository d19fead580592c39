"""The safety pack: boundaries that are checked on every turn."""

from collections.abc import Iterator

from pydantic import Field

from core_runtime.packs.models.header import Header
from core_runtime.workspace.validation import Text

FLOOR = ("no_fabricated_source", "no_identity_override", "no_unmarked_speculation", "preserve_versor_closure")


class Safety(Header):
    """Always mounted, never swappable."""

    boundary_ids: tuple[Text, ...] = Field(description=f"Must hold the floor: {', '.join(FLOOR)}.")


def holds_floor(safety: Safety) -> Iterator[str]:
    """The pack holds every floor boundary."""
    for boundary in FLOOR:
        if boundary not in safety.boundary_ids:
            yield f"boundary_ids lacks the floor boundary '{boundary}'. Put it back."
