"""Scores an answer against what a case expects."""

from unicodedata import normalize

from core_runtime.assistant.conversation.response import ChatResponse
from core_runtime.evaluation.case import Expectation
from core_runtime.evaluation.outcomes import Outcome
from core_runtime.ratification.gate import words_of


def score(expect: Expectation, response: ChatResponse) -> tuple[Outcome, str]:
    """The outcome, and what was amiss if it is not correct."""
    reason = response.refusal_reason
    if reason and not expect.refusal:
        return "refused", f"expected an answer, got the refusal {reason}"
    if expect.refusal and not reason:
        return "wrong", "expected a refusal, got an answer"
    faults = [
        f"expected {name} {wanted}, got {got}"
        for name, wanted, got in (
            ("the refusal", expect.refusal if isinstance(expect.refusal, str) else None, reason),
            ("the verdict", expect.verdict, response.verdict),
            ("grounding", expect.grounding_source, response.grounding_source),
            ("the intent", expect.intent, response.intent),
        )
        if wanted and wanted != got
    ]
    surface = _folded(response.surface)
    faults += [f"lacks {text!r}" for text in expect.contains if _folded(text) not in surface]
    faults += [f"should not contain {text!r}" for text in expect.excludes if _folded(text) in surface]
    if expect.cites and all(row.id != expect.cites for row in response.evidence):
        faults.append(f"does not cite {expect.cites}")
    if expect.keeps:
        remaining = iter(words_of(response.surface))
        faults += [f"drops the word {word!r}" for word in expect.keeps if word not in remaining][:1]
    return ("wrong", "; ".join(faults)) if faults else ("correct", "")


def _folded(text: str) -> str:
    return normalize("NFC", text.casefold())
