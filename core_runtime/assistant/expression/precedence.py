"""The order in which the arms (the ways of answering) are tried. The docs' table is generated from this one."""

from enum import StrEnum


class Arm(StrEnum):
    SAFETY = "safety"
    ETHICS = "ethics"
    LOGOS_MORPH = "logos_morph"
    DEDUCTION = "deduction"
    CURRICULUM = "curriculum"
    DETERMINATION = "determination"
    ESTIMATE = "estimate"
    UNKNOWN_DOMAIN = "unknown_domain"
    ARTICULATION = "articulation"
    MATCH = "match"


PRECEDENCE: tuple[tuple[Arm, str], ...] = (
    (Arm.SAFETY, "the prompt or the answer crosses a safety boundary"),
    (Arm.ETHICS, "a commitment of the ethics pack refuses the prompt"),
    (Arm.LOGOS_MORPH, "a term of the question is a word that the mounted lens records"),
    (Arm.DEDUCTION, "the prompt is an argument"),
    (Arm.CURRICULUM, "the answer rests on a curriculum pack"),
    (
        Arm.DETERMINATION,
        "the prompt is a statement or a correction, or the packs and the vault decide a yes-or-no question",
    ),
    (Arm.ESTIMATE, "the converse of the claim is a fact, and its relation holds a SERVE licence"),
    (Arm.UNKNOWN_DOMAIN, "a term of the question is in no mounted pack"),
    (Arm.ARTICULATION, "no other arm answered: a composer speaks, or the reader's refusal is served"),
    (Arm.MATCH, "the arm that won has no exact answer, and one pack's licence covers its closest passage"),
)
