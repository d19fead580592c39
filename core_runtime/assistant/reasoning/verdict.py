"""What a decision comes to."""

from enum import StrEnum


class Verdict(StrEnum):
    ENTAILED = "entailed"
    REFUTED = "refuted"
    UNKNOWN = "unknown"

    @staticmethod
    def of(holds: bool | None) -> "Verdict":
        return Verdict.UNKNOWN if holds is None else Verdict.ENTAILED if holds else Verdict.REFUTED
