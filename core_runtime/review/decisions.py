"""All that reviewers have decided of questions, and where each decision stands."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, partial

from core_runtime.assistant.conversation.mount import Mount
from core_runtime.assistant.conversation.offers import offer_of
from core_runtime.assistant.knowledge.linker import PASSAGES
from core_runtime.assistant.knowledge.passage_index import question_key
from core_runtime.assistant.knowledge.rows import Passage, Sense
from core_runtime.packs.canonical import pretty
from core_runtime.review.pack_edit import TEACHING_PACK, unmounted_warning, working_packs
from core_runtime.review.reviewed_labels import ReviewedLabel, answer_ids, reviewed_labels
from core_runtime.serving.asked_questions import AskedSoFar
from core_runtime.workspace.atomic import write_file
from core_runtime.workspace.json_files import read_json
from core_runtime.workspace.paths import Workspace

_DISMISSED = "dismissed.json"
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
    return dict(read_json(path).value) if (path := workspace.state / _DISMISSED).exists() else {}


def keep_dismissals(workspace: Workspace, turns: dict[str, str]) -> None:
    write_file(workspace.state / _DISMISSED, pretty(turns))


def dismissal(turn_id: str, prompt: str, reviewer: str) -> GapDecision:
    return GapDecision(turn_id, "", prompt, None, False, reviewer, turn_id)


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
