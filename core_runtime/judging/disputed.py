"""A claim that rests on one side of an open conflict is not supported: the packs say the other side too."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import product

from core_runtime.judging.claim import Claim, ClaimEvidence
from core_runtime.packs.conflict import Conflict, ConflictSide
from core_runtime.statements.words import content_keys
from core_runtime.text.values import compare_values, values_in

DISPUTED = "the packs disagree"


def disputed(claim: Claim, said: str, conflicts: Sequence[Conflict]) -> Claim:
    """Unverified, with both sides as its evidence, if it does."""
    cited = {one.id for one in claim.evidence} if claim.verdict == "supported" else ()
    for conflict in conflicts:
        if any(side.id in cited and _rests_on(said, side, conflict) for side in conflict.sides):
            both = tuple(ClaimEvidence(side.id, side.source, side.text, side.marked) for side in conflict.sides)
            return replace(claim, verdict="unverified", basis=None, evidence=both, reason=f"{DISPUTED} ({conflict.id})")
    return claim


def _rests_on(said: str, side: ConflictSide, conflict: Conflict) -> bool:
    """Whether it has the value in dispute or, for a denial, is mostly that sentence's words."""
    if conflict.kind != "value":
        own, theirs = content_keys(said), content_keys(side.text) or content_keys(side.heading)
        return 2 * len(own & theirs) > min(len(own), len(theirs))
    marked = [side.text[slice(*span)] for span in side.marked]
    values = [value for words in marked for value in values_in(words)]
    pairs = product(values, values_in(said))
    is_same = any(compare_values(one, other) == "same" or one.number == other.number for one, other in pairs)
    return is_same or (not values and any(words.lower() in said.lower() for words in marked))
