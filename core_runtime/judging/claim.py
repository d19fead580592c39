"""What a check finds."""

from dataclasses import asdict, dataclass
from typing import Any, Literal

from core_runtime.text.sentences import TextSpan

ClaimVerdict = Literal["supported", "contradicted", "unsupported", "unverified"]
Basis = Literal["proof", "quotation", "paraphrase", "value", "model"]
Stance = Literal["yes", "no", "unknown"]


@dataclass(frozen=True, slots=True)
class ClaimEvidence:
    """A row's id or a given text's number, where it is from, and the words relied on. `marked` lies within `text`."""

    id: str
    source: str
    text: str
    marked: tuple[TextSpan, ...] = ()


@dataclass(frozen=True, slots=True)
class Claim:
    """`span` and `marked`, the words that differ from the evidence, are places in the whole text as it was given.

    An unverified claim, which nothing could judge, has no `basis`. If it came near to a source, that is its
    `evidence`, and `reason` says what was amiss.
    """

    text: str
    span: TextSpan
    verdict: ClaimVerdict
    basis: Basis | None = None
    evidence: tuple[ClaimEvidence, ...] = ()
    marked: tuple[TextSpan, ...] = ()
    reason: str = ""

    @property
    def is_surely_false(self) -> bool:
        """Whether a rule contradicts it, and not only a model."""
        return self.verdict == "contradicted" and self.basis != "model"


@dataclass(frozen=True, slots=True)
class CheckResult:
    """The claims in order. Only white space lies between them. `faithful` is None if the text could not be judged.

    `stance` is how the text meets its question: with a yes, with a no, or by declining (`unknown`).
    """

    claims: tuple[Claim, ...]
    faithful: bool | None = None
    judge: str = "rules"
    stance: Stance | None = None

    def count(self, verdict: ClaimVerdict) -> int:
        return sum(claim.verdict == verdict for claim in self.claims)

    def as_dict(self) -> dict[str, Any]:
        return asdict(self)
