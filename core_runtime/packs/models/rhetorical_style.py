"""A rhetorical style: the frames that are permitted and the moves that each claim needs."""

from collections.abc import Iterator

from pydantic import Field, StrictBool

from core_runtime.errors import nearest
from core_runtime.packs.models.header import Header

FRAMES = ("warrant", "concession", "hedge", "definitional_move")
MOVES = ("claim", "evidence", "bare_assertion", *FRAMES)


class RhetoricalStyle(Header):
    """How a claim is supported and framed."""

    issued_at: str = ""
    default_unstyled: StrictBool = Field(default=False, description="True only for the pack that changes nothing.")
    permitted_frames: tuple[str, ...] = Field(default=(), description=f"From: {', '.join(FRAMES)}.")
    required_moves_per_claim: tuple[str, ...] = Field(default=(), description=f"From: {', '.join(MOVES)}.")
    forbidden_moves: tuple[str, ...] = Field(default=(), description="From the same moves.")


def known_frames_and_moves(style: RhetoricalStyle) -> Iterator[str]:
    """Every frame and move is one that the realizer knows."""
    for key, known in (("permitted_frames", FRAMES), ("required_moves_per_claim", MOVES), ("forbidden_moves", MOVES)):
        for name in getattr(style, key):
            if name not in known:
                yield f"{key} has the unknown name '{name}'. {nearest(name, known)}"


def no_move_required_and_forbidden(style: RhetoricalStyle) -> Iterator[str]:
    """No move is both required and forbidden."""
    for move in style.forbidden_moves:
        if move in style.required_moves_per_claim or move == "claim":
            yield f"forbidden_moves has '{move}', which is also required. Take it out of one list."


def required_moves_sayable(style: RhetoricalStyle) -> Iterator[str]:
    """The required moves can be said in the permitted frames."""
    required = style.required_moves_per_claim
    for move in required:
        if move in FRAMES and move not in style.permitted_frames:
            yield f"required_moves_per_claim has '{move}', whose frame is not permitted. Add it to permitted_frames."
    if "bare_assertion" in required and {"evidence", "warrant"} & set(required):
        yield "required_moves_per_claim asks for a bare assertion and for its support. Keep one of them."


def unstyled_only_when_empty(style: RhetoricalStyle) -> Iterator[str]:
    """`default_unstyled` goes only with three empty lists."""
    if style.default_unstyled and (style.permitted_frames or style.required_moves_per_claim or style.forbidden_moves):
        yield "default_unstyled is true, which needs three empty lists. Empty them, or set it to false."
