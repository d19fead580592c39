"""The built-in scorers, and how an answer is scored against what a case expects."""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, NamedTuple
from unicodedata import normalize

from core_runtime.evaluation.case import Case
from core_runtime.evaluation.outcomes import Outcome
from core_runtime.plugins.loader import crash_reason
from core_runtime.targets.target import Answer
from core_runtime.text.tokens import words_of

_NO_END = re.compile(r"(?<=\d)[.,]?\d|(?<=\d[.,])\d|(?<=ty-)(?:one|two|three|four|five|six|seven|eight|nine)\b")
_NO_START = re.compile(f"(?<=[a-zß-ÿ])[a-zß-ÿ]|{_NO_END.pattern}")


class Scorer(NamedTuple):
    """`check` takes a case, its answer and the case's argument, and gives each reason why the answer is wrong."""

    name: str
    check: Callable[[Case, Answer, Any], Iterable[str]]


def _equal(field: str, label: str) -> Callable[[Case, Answer, Any], Iterator[str]]:
    def check(case: Case, answer: Answer, wanted: object) -> Iterator[str]:
        if isinstance(wanted, str) and wanted != (got := getattr(answer, field)):
            yield f"expected {label} {wanted}, got {got}"

    return check


def _contains(case: Case, answer: Answer, texts: Iterable[str]) -> Iterator[str]:
    return (f"lacks {text!r}" for text in texts if not _has(answer.text, text))


def _excludes(case: Case, answer: Answer, texts: Iterable[str]) -> Iterator[str]:
    return (f"should not contain {text!r}" for text in texts if _has(answer.text, text))


def _matches(case: Case, answer: Answer, patterns: Iterable[str]) -> Iterator[str]:
    return (f"does not match /{pattern}/" for pattern in patterns if not re.search(pattern, answer.text))


def _cites(case: Case, answer: Answer, ids: Iterable[str]) -> Iterator[str]:
    """A row is named as `pack_id:id`, or by its id alone."""
    cited = {name for row in answer.evidence for name in (row.id, row.id.removeprefix(f"{row.pack_id}:"))}
    return (f"does not cite {name}" for name in ids if name not in cited)


def _keeps(case: Case, answer: Answer, words: Iterable[str]) -> list[str]:
    remaining = iter(words_of(answer.text))
    return [f"drops the word {word!r}" for word in words if word not in remaining][:1]


def _has(text: str, part: str) -> bool:
    """A part may stop within a word, as a stem does. It may not start within one, nor start or stop within a number."""
    text, part = _folded(text), _folded(part)
    at = text.find(part)
    while at >= 0 and (_NO_START.match(text, at) or _NO_END.match(text, at + len(part))):
        at = text.find(part, at + 1)
    return at >= 0


def _folded(text: str) -> str:
    return normalize("NFC", text.casefold())


BUILT_IN_SCORERS = {
    one.name: one
    for one in (
        Scorer("refusal", _equal("refusal_reason", "the refusal")),
        Scorer("verdict", _equal("verdict", "the verdict")),
        Scorer("grounding_source", _equal("grounding_source", "grounding")),
        Scorer("intent", _equal("intent", "the intent")),
        Scorer("contains", _contains),
        Scorer("excludes", _excludes),
        Scorer("matches", _matches),
        Scorer("cites", _cites),
        Scorer("keeps", _keeps),
    )
}


def score(case: Case, answer: Answer, scorers: Mapping[str, Scorer] = BUILT_IN_SCORERS) -> tuple[Outcome, str]:
    """The outcome, and what was amiss if it is not correct. A scorer that raises makes it an error, and is named."""
    expect = case.expect
    if answer.refused and not expect.refusal:
        return "refused", f"expected an answer, got the refusal {answer.refusal_reason}"
    if expect.refusal and not answer.refused:
        return "wrong", "expected a refusal, got an answer"
    faults: list[str] = []
    for name in BUILT_IN_SCORERS:
        if wanted := getattr(expect, name):
            faults += scorers[name].check(case, answer, wanted)
    outcome: Outcome = "wrong"
    for name, argument in expect.scorers:
        try:
            faults += [f"{name}: {reason}" for reason in scorers[name].check(case, answer, json.loads(argument))]
        except Exception as error:  # noqa: BLE001 - a crash is this scorer's result, and the others still run
            outcome = "error"
            faults.append(f"{name}: {crash_reason(error)}")
    return (outcome, "; ".join(faults)) if faults else ("correct", "")
