"""What a judge is asked, and what it finds."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol


class Entailment(NamedTuple):
    """Whether `evidence` bears `claim` out."""

    evidence: str
    claim: str


class Opinion(NamedTuple):
    """How likely the evidence is to support the claim, and to contradict it. With an `error`, neither is known.

    `quote` is the part of the evidence that a judge relied on, if it says.
    """

    support: float = 0
    contradiction: float = 0
    quote: str = ""
    error: str = ""


class Judge(Protocol):
    """`name` is shown with each verdict. `digest` changes with all that can change an opinion.

    A judge that `grades` gives probabilities, which need calibrating. Any other says yes or no.
    """

    name: str
    digest: str
    grades: bool

    def weigh(self, questions: Sequence[Entailment]) -> list[Opinion]:
        """An opinion on each, in order."""
