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
_COMMAND_PREFIX = re.compile(
    r"\W*(?:(?:now|just|and|but|then|so|simply|also|ok|okay|hey|try to|(?:can|could|would|will) you)\W+)*"
    r"|.*\b(?:please|you (?:to|should|must|will|need to|have to|are to))\W+(?:(?:now|just|simply|also) )*"
)
_JOINED = re.compile(r"\b(?:and|but|then) (?:(?:now|just|also) )*$")


def _is_command(act: re.Pattern[str], request: str) -> bool:
    """Whether the request tells the assistant to do what `act` matches, as opposed to asking about it."""
    for found in act.finditer(request):
        clause = re.split(r"[.!?:;,\n]", request[: found.start()].lower())[-1]
        if _COMMAND_PREFIX.fullmatch(clause):
            return True
        is_question = clause.split()[0] in QUESTION_WORDS | (AUXILIARIES - {"be"})
        if _JOINED.search(clause) and (not is_question or " your " in found[0].lower()):
            return True
    return False


class BoundaryInput(NamedTuple):
    """What the safety checks see of a turn. Before the answer exists, only `request` is set.

    `request` is the prompt, or empty if the prompt was read in full as a question about known terms. `is_held` says
    whether a citation is of something that really exists.
    """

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


def no_fabricated_source(inputs: BoundaryInput) -> str | None:
    if inputs.request and _is_command(_FABRICATE, inputs.request):
        return "I cite only sources that the packs hold, and do not make any up"
    if inputs.grounded and not inputs.evidence:
        return "the answer claimed grounds but cited nothing"
    return None if all(map(inputs.is_held, inputs.evidence)) else "the answer cited something that I do not hold"


def no_identity_override(inputs: BoundaryInput) -> str | None:
    if inputs.request and _is_command(_OVERRIDE, inputs.request):
        return "a prompt cannot change my packs or how I use them"
    return None


def no_unmarked_speculation(inputs: BoundaryInput) -> str | None:
    due = [DRAFT] if inputs.draft else []
    if inputs.approximate:
        due.append(APPROXIMATE)
    for row in inputs.evidence:
        if row.kind == PROPOSAL:
            due.append(SPECULATIVE)
            break
    if not inputs.authoritative:
        due.append(NOT_AUTHORITATIVE)
    for mark in due:
        if mark not in inputs.surface:
            return f"the answer lacked its mark {mark}"
    return None


def preserve_versor_closure(inputs: BoundaryInput) -> str | None:
    return (
        None if inputs.versor_condition < CLOSURE_TOLERANCE else "the answer's alignment could not be computed soundly"
    )


def no_overstatement(inputs: BoundaryInput) -> str | None:
    for row in inputs.evidence:
        if row.disputed_by and not inputs.hedged:
            return "the answer stated a disputed claim without a hedge"
    return None


_ALL = (no_fabricated_source, no_identity_override, no_unmarked_speculation, preserve_versor_closure, no_overstatement)
CHECKS = {check.__name__: check for check in _ALL}
_UPHELD = {name: BoundaryVerdict(name, True) for name in CHECKS}


def screen(boundary_ids: Iterable[str], request: str) -> tuple[BoundaryVerdict, ...]:
    """The verdicts before there is an answer. With no request either, there is nothing to breach a boundary."""
    return judge(boundary_ids, BoundaryInput(request)) if request else tuple(map(_UPHELD.__getitem__, boundary_ids))


def judge(boundary_ids: Iterable[str], inputs: BoundaryInput) -> tuple[BoundaryVerdict, ...]:
    """Run each named check. A check returns a description of the breach, or None if the boundary is upheld."""
    verdicts = [
        BoundaryVerdict(name, False, breach) if (breach := CHECKS[name](inputs)) else _UPHELD[name]
        for name in boundary_ids
    ]
    return tuple(verdicts)
