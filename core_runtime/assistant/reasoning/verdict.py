"""The three verdicts on a claim: entailed, refuted or unknown."""

from enum import StrEnum


class Verdict(StrEnum):
    ENTAILED = "entailed"
    REFUTED = "refuted"
    UNKNOWN = "unknown"

    @staticmethod
    def of(holds: bool | None) -> "Verdict":
        return Verdict.UNKNOWN if holds is None else Verdict.ENTAILED if holds else Verdict.REFUTED
