"""Deals an outside target's answers to be read, and records a person's verdict on one."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import NamedTuple

from core_runtime.errors import BlockedError, InputError
from core_runtime.evaluation.case import LOG
from core_runtime.evaluation.outcomes import WORST_FIRST, CaseResult
from core_runtime.evaluation.outside.corrected_rate import CorrectedRate
from core_runtime.evaluation.outside.gate import RunResult
from core_runtime.evaluation.outside.grounds import claims_of
from core_runtime.evaluation.outside.last_word import (
    FEWEST_SAMPLED,
    FLAGGED,
    Ruling,
    VerdictFile,
    as_judged,
    read_verdicts,
    ruling_of,
    sample_order,
)
from core_runtime.judging.claim import Claim
from core_runtime.lifecycle.outside.standing import full_runs, stored_answers, stored_verdict
from core_runtime.packs.canonical import pretty, sha256
from core_runtime.review.pack_edit import plain_note, reviewer_name
from core_runtime.targets.outside.kinds import load_target
from core_runtime.targets.outside.settings import target_tables
from core_runtime.warehouse.tables import TableRow
from core_runtime.workspace.atomic import write_file
from core_runtime.workspace.paths import Workspace

_SHORTEST_ID, _QUOTED_WORDS = 6, 5


@dataclass(frozen=True, slots=True)
class AnswerToRead:
    """`outcome` and `detail` are the judge's, and `verdict` is the `reviewer`'s."""

    id: str
    lane: str
    case_id: str
    earlier_turns: Sequence[str]
    prompt: str
    answer: str
    expected: str
    claims: Sequence[Claim]
    sources: Sequence[str]
    outcome: str
    detail: str
    verdict: Ruling | None
    reviewer: str | None


@dataclass(frozen=True, slots=True)
class ReadingList:
    """`answers` are the first of the `flagged` ones that wait, and `sample` the next of the random order.

    `result` and `reasons` are the gate's, under the verdicts so far.
    """

    target: str
    result: RunResult
    reasons: Sequence[str]
    corrected: CorrectedRate | None
    summary: str
    flagged: int
    answers: Sequence[AnswerToRead]
    sample: Sequence[AnswerToRead]
    decided: Sequence[AnswerToRead]


class StoredAnswer(NamedTuple):
    run: TableRow
    answer: CaseResult


def reading_list(workspace: Workspace, name: str, most: int, *, with_decided: bool = False) -> ReadingList:
    """Of the target's latest full run."""
    target, runs = load_target(workspace, name), full_runs(workspace, name)
    if not runs:
        raise InputError(f"'{name}' has no full run here to read. Run `core test --target {name}`.")
    gated = stored_verdict(workspace, target, runs[-1])
    if not all(one.answer_id for one in gated.answers):
        raise InputError(f"An earlier CORE made that run, and kept no evidence. Run `core test --target {name}`.")
    unread = [one for one in sample_order(gated.answers) if not one.reviewer]
    flagged = _distinct(sorted(unread, key=lambda one: WORST_FIRST.index(one.outcome)))
    flagged = [one for one in flagged if one.outcome in FLAGGED]
    decided = [one for one in gated.answers if with_decided and one.reviewer]
    summary = f"Verdicts on the first {FEWEST_SAMPLED} or more of the random sample give a corrected rate."
    if found := gated.corrected:
        summary = f"{found} {found.agreement}"
    listed = (
        [_to_read(one) for one in some] for some in (flagged[:most], _distinct(unread)[:most], _distinct(decided))
    )
    return ReadingList(name, gated.result, gated.reasons, found, summary, len(flagged), *listed)


def _distinct(answers: Iterable[CaseResult]) -> list[CaseResult]:
    return list({one.answer_id: one for one in answers}.values())


def _to_read(one: CaseResult) -> AnswerToRead:
    asked = str(one.answer_id), one.lane, one.case_id, one.earlier_turns or (), one.prompt
    judged = claims_of(one), one.sources or (), as_judged(one).outcome, as_judged(one).detail
    return AnswerToRead(*asked, one.surface, one.truth or "", *judged, ruling_of(one), one.reviewer)


def find_answer(workspace: Workspace, answer_id: str, target: str | None = None) -> StoredAnswer:
    """By the start of its id, in the latest full run of one target or of each."""
    runs = (
        run for name in ([target] if target else target_tables(workspace)) for run in full_runs(workspace, name)[-1:]
    )
    found = {
        one.answer_id: StoredAnswer(run, one)
        for run in runs
        for one in stored_answers(workspace, run)
        if (one.answer_id or "").startswith(answer_id.strip().lower())
    }
    if len(answer_id.strip()) < _SHORTEST_ID or len(found) > 1:
        raise InputError(f"{answer_id[:40]!r} is too short to name one answer. Give the whole id.")
    if not found:
        raise InputError(
            f"No target's latest full run has an answer {answer_id[:40]!r}. It or its evidence may have changed: "
            "list them again with `core review answers --target NAME`."
        )
    return found.popitem()[1]


def require_unchanged(found: StoredAnswer, seen: Ruling | None) -> None:
    """`seen` is the verdict that the answer had when it was shown."""
    if ruling_of(found.answer) != seen:
        now = found.answer.detail if found.answer.reviewer else "its verdict was withdrawn"
        raise BlockedError("That answer has changed since it was shown:", [f"{now}."])


def require_read(found: StoredAnswer, seen: str | None, reviewer: str | None) -> None:
    """A colleague's verdict gives way only to one who names it."""
    if (now := ruling_of(found.answer)) != seen and now and found.answer.reviewer != reviewer_name(reviewer):
        raise BlockedError(f"A colleague has decided that. To undo it, give --seen {now}:", [found.answer.detail])


def give_verdict(
    workspace: Workspace, found: StoredAnswer, ruling: Ruling | None, reason: str = "", reviewer: str | None = None
) -> VerdictFile | None:
    """It replaces those that the answer has, and None only withdraws them. The caller holds the workspace lock.

    Each verdict has a file that is named for its content, so that two people's never conflict in a merge.
    """
    (run, answer), reason, given = found, plain_note("reason", reason), None
    earlier = {path for path, one in read_verdicts(workspace).items() if one.is_on(answer)}
    if ruling:
        _check(answer, ruling, reason)
        about = {key: run[key] for key in ("target", "fingerprint", "candidate")} | {"case_key": answer.case_key}
        said = {"verdict": ruling, "reason": reason, "reviewer": reviewer_name(reviewer)}
        given = VerdictFile.model_validate({"id": answer.answer_id, "at": datetime.now(UTC), **about, **said})
        content = pretty(given.model_dump(mode="json"))
        write_file(path := workspace.verdicts / f"{given.id}-{sha256(content)[:8]}.json", content)
        earlier.discard(path)
    elif not earlier:
        raise InputError(f"Answer {answer.answer_id} has no verdict of its own to withdraw.")
    for path in earlier:
        path.unlink()
    return given


def _check(answer: CaseResult, ruling: Ruling, reason: str) -> None:
    if ruling == "unfair" and not reason:
        raise InputError("A case is set aside only with a reason. Give one with --reason.")
    if ruling != "unfair" and as_judged(answer).outcome == "error" and not answer.surface:
        raise InputError("That call gave no answer to judge. Run the target again.")
    logged = (answer.prompt, answer.surface, answer.truth or "", *(answer.earlier_turns or ()), *(answer.sources or ()))
    if answer.lane == LOG and any(_word_runs(reason) & _word_runs(text) for text in logged):
        raise InputError("The reason quotes the log, and a verdict goes into git. Say it in your own words.")


def _word_runs(text: str) -> set[tuple[str, ...]]:
    words = re.findall(r"\w+", text.casefold())
    return set(zip(*(words[at:] for at in range(_QUOTED_WORDS)), strict=False))
