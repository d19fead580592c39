"""All that reviewers have decided of questions, and where each decision stands."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

from core_runtime.assistant.conversation.mount import Mount
from core_runtime.assistant.conversation.offers import offer_of
from core_runtime.assistant.knowledge.linker import PASSAGES
from core_runtime.assistant.knowledge.passage_index import question_key
from core_runtime.assistant.knowledge.rows import Passage, Sense
from core_runtime.errors import BlockedError
from core_runtime.packs.canonical import pretty
from core_runtime.review.pack_edit import TEACHING_PACK, PackEdit, reviewer_name, unmounted_warning, working_packs
from core_runtime.review.reviewed_labels import (
    ReviewedLabel,
    answer_ids,
    remove_labels,
    remove_unasked_answers,
    reviewed_labels,
)
from core_runtime.serving.asked_questions import SHORTEST_TURN_PREFIX, AskedSoFar, UnknownTurnError
from core_runtime.workspace.atomic import write_file
from core_runtime.workspace.json_files import read_json
from core_runtime.workspace.paths import Workspace

_DISMISSED, _UNDONE = "dismissed.json", "undone.json"
_UNSEEN = "That would undo a decision that you may not have seen. If you mean to, give its state with --seen or `seen`:"
_BROKEN = "Its answer is no longer in the pack, which blocks the next release. Withdraw this, and decide it again."


@dataclass(frozen=True, slots=True)
class GapDecision(ReviewedLabel):
    """`title` is that of the row which answers, if one does. A dismissal has no `pack_id`.

    A `withdrawn` one is served until the next release. An answer that a reviewer wrote has its `text`, and the states
    of its `other_wordings`.
    """

    title: str | None = None
    live: bool = False
    warning: str | None = None
    withdrawn: bool = False
    text: str | None = None
    other_wordings: Sequence[str] = ()


def dismissals(workspace: Workspace) -> dict[str, str]:
    """The reviewer of each turn that needs no change to the packs. No prompt is kept."""
    return _kept(workspace, _DISMISSED)


def _kept(workspace: Workspace, name: str) -> dict[str, Any]:
    return dict(read_json(path).value) if (path := workspace.state / name).exists() else {}


def keep_dismissals(workspace: Workspace, turns: dict[str, str]) -> None:
    write_file(workspace.state / _DISMISSED, pretty(turns))


def dismissal(turn_id: str, prompt: str, reviewer: str) -> GapDecision:
    return GapDecision(turn_id, "", prompt, None, False, reviewer, turn_id)


def note_undo(workspace: Workspace, removed: Sequence[ReviewedLabel]) -> None:
    """Keep, for each turn, the reviewers whose decisions of it were withdrawn or replaced."""
    turns = _kept(workspace, _UNDONE)
    for one in removed:
        turns[one.turn_id] = sorted({*turns.get(one.turn_id, ()), one.reviewer or ""})
    write_file(workspace.state / _UNDONE, pretty(turns))


def withdraw(
    workspace: Workspace, turn_id: str, pack_id: str | None, seen: Collection[str] | None, by: str | None
) -> list[ReviewedLabel]:
    """Take back a turn's dismissal, or else its labels in one pack or in all. The caller holds the workspace lock.

    Its repeats go too, and any other wording of its answer whose state is in `seen`. Whoever names no state means their
    own decision, or that of the only reviewer who ever decided the turn.
    """
    edit, dismissed = PackEdit(workspace), dismissals(workspace)
    every = [*(dismissal(turn, "", name) for turn, name in dismissed.items()), *reviewed_labels(edit.packs.values())]
    standing = [one for one in every if one.turn_id.startswith(turn_id) and pack_id in (None, one.pack_id)]
    if len(turn_id) < SHORTEST_TURN_PREFIX or len({one.turn_id for one in standing}) != 1:
        raise UnknownTurnError(f"No pack has a label for a turn {turn_id[:40]!r}. It may be withdrawn already.")
    deciders = {*_kept(workspace, _UNDONE).get(standing[0].turn_id, ()), *(one.reviewer for one in standing)}
    meant = {one.state for one in standing if len(deciders) == 1 or (by and one.reviewer == reviewer_name(by))}
    states = meant if seen is None else seen
    if not (own := [one for one in standing if one.state in states]):
        raise BlockedError(_UNSEEN, [f"{one.state}: {one.reviewer} decided {one.outcome}." for one in standing])
    if own[0].pack_id:
        answers = {one.answered_by for one in own}
        removed = remove_labels(edit, lambda one: one.state in states and one.answered_by in answers) + own
        remove_unasked_answers(edit, removed)
        if any(one.pack_id == TEACHING_PACK for one in removed) and (reasons := edit.teaching_faults(edit.after())):
            raise BlockedError("The label was not withdrawn:", reasons)
        edit.write()
    else:
        removed = own[:1]
        keep_dismissals(workspace, {turn: name for turn, name in dismissed.items() if turn != own[0].turn_id})
    note_undo(workspace, removed)
    return list({one.state: one for one in removed}.values())


def list_decisions(workspace: Workspace, asked: AskedSoFar, live: Mount) -> list[GapDecision]:
    """The broken ones, then those that wait for a run, and then the latest asked."""
    dismissed, order = dismissals(workspace), {one.turn_id: at for at, one in enumerate(asked.questions)}
    found = [dismissal(one.turn_id, one.prompt, by) for one in asked.questions if (by := dismissed.get(one.turn_id))]
    found += _in_the_packs(workspace, live)
    return sorted(found, key=lambda one: (one.warning != _BROKEN, _is_settled(one), -order.get(one.turn_id, -1)))


def _is_settled(one: GapDecision) -> bool:
    return not one.pack_id or (one.live and not one.withdrawn)


def _in_the_packs(workspace: Workspace, live: Mount) -> Iterator[GapDecision]:
    """The repeats of a label are listed once."""
    packs, unmounted = working_packs(workspace), cache(partial(unmounted_warning, workspace))
    labels = {one.state: one for one in reviewed_labels(packs.values())}
    released = {one.state: one for one in reviewed_labels(live.knowledge.packs.values())}
    ids = {f"{pack.id}:{name}" for pack in packs.values() for name in answer_ids(pack)}
    passages = packs[TEACHING_PACK].rows(PASSAGES) if TEACHING_PACK in packs else []
    written = {f"{TEACHING_PACK}:{row['id']}": row for row in passages}
    wordings: dict[str | None, list[str]] = {}
    for one in labels.values():
        wordings.setdefault(one.answered_by, []).append(one.state)
    decided = {(question_key(one.prompt), one.sampled) for one in labels.values()}
    for state, one in (released | labels).items():
        name, is_gone = one.answered_by, state not in labels
        if is_gone and (question_key(one.prompt), one.sampled) in decided:
            continue
        own, row = written.get(name or "", {}), live.knowledge.latest(name) if name else None
        yield GapDecision(
            *(one.turn_id, one.pack_id, one.prompt, name, one.sampled, one.reviewer, state),
            title=own.get("title") or (offer_of(row).title if isinstance(row, Sense | Passage) else name),
            live=state in released,
            warning=_BROKEN if name and name not in ids and not is_gone else unmounted(one.pack_id),
            withdrawn=is_gone,
            text=own.get("text"),
            other_wordings=[other for other in wordings.get(name, ()) if other != state] if own else (),
        )
