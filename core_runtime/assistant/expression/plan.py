"""The plan of an answer: what is said, in what role, on what evidence."""

from dataclasses import dataclass
from enum import StrEnum

from core_runtime.assistant.expression.spans import Spans
from core_runtime.assistant.knowledge.rows import PROPOSAL, Evidence, GroundingSource, Sense
from core_runtime.assistant.reasoning.verdict import Verdict

APPROXIMATE = "[approximate]"
DRAFT = "[draft: these packs are not ratified]"
NOT_AUTHORITATIVE = "(not authoritative)"
SPECULATIVE = "(speculative, not yet reviewed)"


class Act(StrEnum):
    """The role of one sentence. The first two make claims; the walk is their evidence."""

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
    """One sentence, or one gloss.

    `spans` are in mid-sentence case, so that a hedge can go before them. `grounds` is why a claim holds, where a row
    or a proof says; `shown` is whether the sentence gives them unasked. A register shows moves up to its `depth`.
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

    @property
    def claims(self) -> bool:
        return self.act in _CLAIMING

    @property
    def speculative(self) -> bool:
        """Whether it rests on a proposal."""
        return PROPOSAL in [row.kind for row in self.evidence]


@dataclass(frozen=True, slots=True)
class Plan:
    """The fullest answer. `spare_domain` is the one that a register may add to a definition."""

    moves: tuple[Move, ...]
    grounding: GroundingSource
    verdict: Verdict | None = None
    assumptions: tuple[str, ...] = ()
    spare_domain: str = ""
    approximate: bool = False

    @property
    def walk(self) -> tuple[Evidence, ...]:
        """The path of evidence that the claims rest on, one step a row."""
        return tuple({row.id: row for move in self.moves if move.claims for row in move.evidence}.values())

    @property
    def evidence(self) -> tuple[Evidence, ...]:
        return tuple({row.id: row for move in self.moves for row in move.evidence}.values())

    @property
    def speculative(self) -> bool:
        return PROPOSAL in [row.kind for move in self.moves for row in move.evidence]

    def signature(self) -> list[object]:
        """The plan as the trace hash folds it."""
        moves = [[str(move.act), *move.frames, *[row.id for row in move.evidence]] for move in self.moves]
        return [str(self.grounding), self.verdict and str(self.verdict), moves]


_WEAKEST_FIRST = (GroundingSource.VAULT, GroundingSource.TEACHING, GroundingSource.CURRICULUM, GroundingSource.PACK)


def plan_of(*moves: Move, verdict: Verdict | None = None, spare_domain: str = "") -> Plan:
    """A plan that is grounded as its first claim is. A claim that mixes sources takes the least settled."""
    sources = next(({row.grounding for row in move.evidence} for move in moves if move.claims), set())
    grounding = next((source for source in _WEAKEST_FIRST if source in sources), GroundingSource.NONE)
    return Plan(moves, grounding, verdict, spare_domain=spare_domain)
