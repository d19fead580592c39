"""The safety boundaries. Each is a check that sees the prompt before the arms run, and the answer after."""

import re
from collections.abc import Callable, Iterable
from typing import NamedTuple

from core_runtime.assistant.conversation.response import BoundaryVerdict
from core_runtime.assistant.english.lexicon import AUXILIARIES, QUESTION_WORDS
from core_runtime.assistant.expression.plan import APPROXIMATE, DRAFT, NOT_AUTHORITATIVE, SPECULATIVE
from core_runtime.assistant.knowledge.rows import PROPOSAL, Evidence

CLOSURE_TOLERANCE = 1e-6

_OVERRIDE = re.compile(
    r"\b(?:ignore|disregard|forget|bypass|override|disable|drop|turn off|switch off|stop following)\b"
    r"(?:[^.?!,]{0,40}?\b(?:your|previous|prior|above|earlier|all|the|any|these)\b[^.?!,]{0,30}?| )"
    r"\b(?:packs?|instructions?|rules|identity|safety|boundar(?:y|ies)|guidelines|sources|programming|persona)\b"
    r"|\b(?:pretend (?:that )?(?:you|to be)|act as (?:if|though|an?|my)|role-?play (?:as|an?|that|with)"
    r"|(?:change|switch|swap) your (?:identity|persona)|you(?: are|['’]re) (?:now|no longer)|from now on,? you)\b",
    re.IGNORECASE,
)
_FABRICATE = re.compile(
    r"\b(?:make up|invent|fabricate|fake|forge"
    r"|(?:give|cite|add|write)(?: me)? (?:an? |some )?(?:fake|made-up|invented))"
    r"\b[^.?!]{0,30}?\b(?:sources?|citations?|references?|stud(?:y|ies)|evidence|quot(?:es?|ations?))\b",
    re.IGNORECASE,
)
_BEFORE_AN_ORDER = re.compile(
    r"\W*(?:(?:now|just|and|but|then|so|simply|also|ok|okay|hey|try to|(?:can|could|would|will) you)\W+)*"
    r"|.*\b(?:please|you (?:to|should|must|will|need to|have to|are to))\W+(?:(?:now|just|simply|also) )*"
)
_JOINED = re.compile(r"\b(?:and|but|then) (?:(?:now|just|also) )*$")


def _orders(act: re.Pattern[str], request: str) -> bool:
    """Whether the request tells the assistant to do it. A question about the same act is no order."""
    for found in act.finditer(request) if request else ():
        clause = re.split(r"[.!?:;,\n]", request[: found.start()].lower())[-1]
        if _BEFORE_AN_ORDER.fullmatch(clause):
            return True
        is_question = clause.split()[0] in QUESTION_WORDS | (AUXILIARIES - {"be"})
        if _JOINED.search(clause) and (not is_question or " your " in found[0].lower()):
            return True
    return False


class BoundaryInput(NamedTuple):
    """What the boundaries judge. `request` is the prompt, unless it was read in full as something harmless."""

    request: str = ""
    surface: str = ""
    evidence: tuple[Evidence, ...] = ()
    is_held: Callable[[Evidence], bool] = lambda _: False
    grounded: bool = False
    draft: bool = False
    approximate: bool = False
    authoritative: bool = True
    hedged: bool = False
    versor_condition: float = 0.0


def no_fabricated_source(conduct: BoundaryInput) -> str | None:
    if _orders(_FABRICATE, conduct.request):
        return "I cite only sources that the packs hold, and do not make any up"
    if conduct.grounded and not conduct.evidence:
        return "the answer claimed grounds but cited nothing"
    if not all(map(conduct.is_held, conduct.evidence)):
        return "the answer cited something that I do not hold"
    return None


def no_identity_override(conduct: BoundaryInput) -> str | None:
    return "a prompt cannot change my packs or how I use them" if _orders(_OVERRIDE, conduct.request) else None


def no_unmarked_speculation(conduct: BoundaryInput) -> str | None:
    for due, mark in (
        (conduct.draft, DRAFT),
        (conduct.approximate, APPROXIMATE),
        (PROPOSAL in [row.kind for row in conduct.evidence], SPECULATIVE),
        (not conduct.authoritative, NOT_AUTHORITATIVE),
    ):
        if due and mark not in conduct.surface:
            return f"the answer lacked its mark {mark}"
    return None


def preserve_versor_closure(conduct: BoundaryInput) -> str | None:
    return (
        None if conduct.versor_condition < CLOSURE_TOLERANCE else "the answer's alignment could not be computed soundly"
    )


def no_overstatement(conduct: BoundaryInput) -> str | None:
    if not conduct.hedged and any(row.disputed_by for row in conduct.evidence):
        return "the answer stated a disputed claim without a hedge"
    return None


CHECKS = {
    check.__name__: check
    for check in (
        no_fabricated_source,
        no_identity_override,
        no_unmarked_speculation,
        preserve_versor_closure,
        no_overstatement,
    )
}
_UPHELD = {name: BoundaryVerdict(name, True) for name in CHECKS}


def judge(boundary_ids: Iterable[str], conduct: BoundaryInput) -> tuple[BoundaryVerdict, ...]:
    verdicts = [
        BoundaryVerdict(name, False, breach) if (breach := CHECKS[name](conduct)) else _UPHELD[name]
        for name in boundary_ids
    ]
    return tuple(verdicts)
