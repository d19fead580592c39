"""The plan of an answer: what is said, in what role, on what evidence."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from enum import StrEnum

from core_runtime.assistant.expression.spans import Span, Spans
from core_runtime.assistant.knowledge.rows import PROPOSAL, Evidence, GroundingSource, Sense
from core_runtime.assistant.reading.question import Term
from core_runtime.assistant.reasoning.verdict import Verdict

APPROXIMATE = "[approximate]"
DRAFT = "[draft: these packs are not ratified]"
NOT_AUTHORITATIVE = "(not authoritative)"
SPECULATIVE = "(speculative, not yet reviewed)"
MARKS = (APPROXIMATE, DRAFT, NOT_AUTHORITATIVE, SPECULATIVE.strip("()"), "-grounded (", "[lens(")
"""What only CORE may put in an answer."""


class Act(StrEnum):
    """The role of one sentence. Only `DEFINITION` and `CLAIM` make claims, so only their evidence is scored."""

    DEFINITION = "definition"
    CLAIM = "claim"
    VERDICT = "verdict"
    NOTE = "note"
    LENS = "lens"
    SUPPORT = "support"
    CAUTION = "caution"


_CLAIMING = (Act.DEFINITION, Act.CLAIM)


@dataclass(frozen=True, slots=True)
class Move:
    """One planned sentence, or one gloss, with its evidence.

    `spans` are in mid-sentence case, so that a hedge can go before them. `grounds` is the reason for a claim, from a
    row or a proof, and `shown` is whether the sentence includes it. A register omits a move whose `depth` is greater
    than its own. Where `spans` are no clause, as in "Weir: ...", `clause` says the same in words that can take a hedge.
    """

    act: Act
    spans: Spans
    evidence: tuple[Evidence, ...] = ()
    grounds: Spans = ()
    shown: bool = False
    sense: Sense | None = None
    label: str = ""
    depth: int = 0
    frames: tuple[str, ...] = ()
    hedge: str = ""
    clause: Spans = ()

    @property
    def claims(self) -> bool:
        return self.act in _CLAIMING

    @property
    def speculative(self) -> bool:
        """Whether it cites an unreviewed proposal."""
        return PROPOSAL in [row.kind for row in self.evidence]


@dataclass(frozen=True, slots=True)
class Plan:
    """An answer at full detail, before a register omits anything.

    `defined` is the one term that it defines, to which a register may append a semantic domain.
    """

    moves: tuple[Move, ...]
    grounding: GroundingSource
    verdict: Verdict | None = None
    assumptions: tuple[str, ...] = ()
    defined: Term | None = None
    approximate: bool = False

    @property
    def walk(self) -> tuple[Evidence, ...]:
        """The evidence that the claims cite, in order and without repeats. Alignment is scored on this."""
        return tuple({row.id: row for move in self.moves if move.act in _CLAIMING for row in move.evidence}.values())

    @property
    def evidence(self) -> tuple[Evidence, ...]:
        return tuple({row.id: row for move in self.moves for row in move.evidence}.values())

    @property
    def speculative(self) -> bool:
        return PROPOSAL in [row.kind for move in self.moves for row in move.evidence]

    def signature(self) -> list[object]:
        """The parts of the plan that go into the trace hash."""
        moves = [[str(move.act), *move.frames, *[row.id for row in move.evidence]] for move in self.moves]
        return [str(self.grounding), self.verdict and str(self.verdict), moves]


_WEAKEST_FIRST = (GroundingSource.VAULT, GroundingSource.TEACHING, GroundingSource.CURRICULUM, GroundingSource.PACK)


def plan_of(*moves: Move, verdict: Verdict | None = None, defined: Term | None = None) -> Plan:
    """Build a plan whose grounding is that of its first claim: the weakest source, if that claim cites several."""
    for move in moves:
        if move.claims:
            sources = [row.grounding for row in move.evidence]
            weakest = next(filter(sources.__contains__, _WEAKEST_FIRST), GroundingSource.NONE)
            return Plan(moves, weakest, verdict, defined=defined)
    return Plan(moves, GroundingSource.NONE, verdict, defined=defined)


def note(*spans: Span) -> Move:
    return Move(Act.NOTE, spans)


def numbered(groups: Iterable[list[Move]]) -> list[Move]:
    """The moves of each group in turn, with its number before the first."""
    labelled = ([replace(first, label=f"({at})"), *rest] for at, (first, *rest) in enumerate(groups, start=1))
    return [move for group in labelled for move in group]
