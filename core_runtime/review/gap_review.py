"""What a reviewer does about a gap: link it to a row, write it an answer, or mark it out of scope.

Each writes its wordings as picked labels, which teach the pack and never count toward a licence. The caller holds
the workspace lock.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from core_runtime import limits
from core_runtime.assistant.conversation.memory import Conversation
from core_runtime.assistant.conversation.mount import Mount
from core_runtime.assistant.conversation.offers import offer_of
from core_runtime.assistant.conversation.review_queue import now
from core_runtime.assistant.english.terms import quoted
from core_runtime.assistant.knowledge.index import Knowledge
from core_runtime.assistant.knowledge.labels import LABELS, labels_of
from core_runtime.assistant.knowledge.linker import ENTRIES, PASSAGES
from core_runtime.assistant.knowledge.passage_index import question_key
from core_runtime.assistant.knowledge.rows import Passage, Sense
from core_runtime.errors import BlockedError, InputError
from core_runtime.ratification.probes import baseline
from core_runtime.review.gaps import Gap, find_gaps
from core_runtime.review.pack_edit import (
    TEACHING_PACK,
    PackEdit,
    PackRow,
    checked_text,
    plain_note,
    reviewer_name,
    unmounted_warning,
    working_packs,
)
from core_runtime.review.proposal_list import run_advice
from core_runtime.review.reviewed_labels import (
    WRITTEN_ANSWER,
    ReviewedLabel,
    add_labels,
    answer_ids,
    label_row,
    remove_labels,
    remove_unasked_answers,
    reviewed_labels,
)
from core_runtime.serving.asked_questions import AskedQuestion, AskedSoFar
from core_runtime.workspace.paths import Workspace

ChosenWordings = Sequence[tuple[AskedQuestion, str | None]]
"""Each question, with the reviewer's rewording of it or None."""
_DECISIONS_SHOWN = 50
_BROKEN = "Its answer is no longer in the pack, which blocks the next release. Withdraw this, and decide it again."


@dataclass(frozen=True, slots=True)
class GapDecision:
    """`title` is that of the row which answers, and None for a question that is out of scope."""

    turn_id: str
    pack_id: str
    prompt: str
    answered_by: str | None
    title: str | None
    reviewer: str | None
    live: bool
    warning: str | None


@dataclass(frozen=True, slots=True)
class GapList:
    """The commonest of `total` gaps, and the latest decisions. `redacted` turns were served without their prompts."""

    gaps: Sequence[Gap]
    total: int
    decided: Sequence[GapDecision]
    advice: str
    redacted: int
    faults: Sequence[str]


def list_gaps(workspace: Workspace, asked: AskedSoFar, live: Mount, most: int) -> GapList:
    packs = working_packs(workspace)
    labels = list(reviewed_labels(packs.values()))
    picked = [one for one in labels if not one.sampled]
    gaps, total = find_gaps(asked, {one.turn_id for one in picked}, live, most)
    order = {one.turn_id: at for at, one in enumerate(asked.questions)}
    released = set(reviewed_labels(live.knowledge.packs.values()))
    ids = {f"{pack.id}:{name}" for pack in packs.values() for name in answer_ids(pack)}
    broken = {one for one in labels if one.answered_by and one.answered_by not in ids}
    listed = sorted(
        {*picked, *broken},
        key=lambda one: (one not in broken, one in released, -order.get(one.turn_id, -1), one.turn_id),
    )
    written = packs[TEACHING_PACK].rows(PASSAGES) if TEACHING_PACK in packs else []
    titles = {f"{TEACHING_PACK}:{row['id']}": row["title"] for row in written}

    def decision(label: ReviewedLabel) -> GapDecision:
        row = live.knowledge.latest(name) if (name := label.answered_by) else None
        title = offer_of(row).title if isinstance(row, Sense | Passage) else name and titles.get(name, name)
        warning = _BROKEN if label in broken else unmounted_warning(workspace, label.pack_id)
        return GapDecision(
            label.turn_id, label.pack_id, label.prompt, name, title, label.reviewer, label in released, warning
        )

    decided = list(map(decision, listed[:_DECISIONS_SHOWN]))
    return GapList(gaps, total, decided, run_advice(workspace), asked.redacted, asked.faults)


def link(
    workspace: Workspace, wordings: ChosenWordings, row_id: str, reviewer: str | None = None
) -> list[ReviewedLabel]:
    """Make each wording one that an entry or a passage answers exactly. `row_id` is as `core search` shows it."""
    edit = PackEdit(workspace)
    if not isinstance(row := edit.before.latest(row_id), Sense | Passage):
        raise InputError(f"The working packs have no entry or passage {row_id[:200]!r}. `core search` shows ids.")
    # The label names the original, so that it outlives the withdrawal of a correction.
    pack_id, _, name = edit.before.first(row).partition(":")
    return _decide(edit, pack_id, _rows(edit, wordings, name, reviewer))


def write_answer(
    workspace: Workspace,
    wordings: ChosenWordings,
    text: str,
    reviewer: str | None = None,
    source: str = "",
    title: str | None = None,
) -> list[ReviewedLabel]:
    """Add a passage to the teaching pack. `source` is where it is from, and `title` is by default the first wording.

    If a reviewer wrote the answer that a wording has now, this one takes its place, for all its wordings.
    """
    edit, name = PackEdit(workspace), f"{WRITTEN_ANSWER}{wordings[0][0].turn_id[:12]}"
    rows = _rows(edit, wordings, name, reviewer)
    written = f"written by {rows[0]['reviewer']} on {now()[:10]}"
    passage = {
        "id": name,
        "title": " ".join(checked_text("title", title or rows[0]["prompt"], limits.LABEL_CHARACTERS).split()),
        "text": checked_text("answer", text, limits.ANSWER_CHARACTERS),
        "source": "; ".join(filter(None, (plain_note("source", source), written))),
    }
    named = (one.id for row in rows for one in edit.before.passages_named(row["prompt"]))
    old = {one.partition(":")[2] for one in named if one.startswith(f"{TEACHING_PACK}:{WRITTEN_ANSWER}")} | {name}
    edit.change(TEACHING_PACK, PASSAGES, lambda row: None if row["id"] in old else row)
    edit.change(
        TEACHING_PACK, LABELS, lambda row: row | {"answered_by": name} if row.get("answered_by") in old else row
    )
    edit.add(TEACHING_PACK, PASSAGES, [passage])
    return _decide(edit, TEACHING_PACK, rows, passage["title"])


def mark_out_of_scope(
    workspace: Workspace, wordings: ChosenWordings, reviewer: str | None = None, pack_id: str | None = None
) -> list[ReviewedLabel]:
    """Have each wording refused, with no match and no offer. By default, the largest mounted pack holds the labels."""
    edit = PackEdit(workspace)
    mounted = [pack for pack in edit.before.packs.values() if not unmounted_warning(workspace, pack.id)]
    if not mounted:
        raise InputError("No knowledge pack is mounted that could hold the label. Import one first.")
    largest = max(mounted, key=lambda pack: sum(len(pack.content.get(name, b"")) for name in (ENTRIES, PASSAGES)))
    return _decide(edit, pack_id or largest.id, _rows(edit, wordings, None, reviewer))


def _rows(edit: PackEdit, wordings: ChosenWordings, name: str | None, reviewer: str | None) -> list[PackRow]:
    """Raises for a turn that has been decided, as on a page that was opened before someone else decided it."""
    by, turns = reviewer_name(reviewer), {question.turn_id for question, _ in wordings}
    if earlier := [one for one in reviewed_labels(edit.packs.values()) if one.turn_id in turns and not one.sampled]:
        reasons = (
            f"{one.reviewer} decided {quoted(one.prompt, 80)}: {one.answered_by or 'out of scope'}." for one in earlier
        )
        raise BlockedError("That has been decided already. To change it, withdraw the decision first:", reasons)
    return [label_row(question, prompt, name, by, sampled=False) for question, prompt in wordings]


def _decide(edit: PackEdit, pack_id: str, rows: Sequence[PackRow], title: str | None = None) -> list[ReviewedLabel]:
    """The new labels replace what reviewers decided before of the same wordings."""
    keys = {question_key(row["prompt"]) for row in rows}
    answer = f"{pack_id}:{rows[0]['answered_by']}" if rows[0]["answered_by"] else None
    removed = remove_labels(
        edit, lambda one: question_key(one.prompt) in keys and (one.answered_by != answer or not one.sampled)
    )
    added = add_labels(edit, pack_id, rows)
    remove_unasked_answers(edit, removed)
    after = edit.after()
    tried = [*added, replace(added[0], prompt=title)] if title else added
    reasons = [reason for label in tried for reason in _obstacles(label, after)]
    if any(one.pack_id == TEACHING_PACK for one in (*removed, *added)):
        reasons += edit.teaching_faults(after)
    if reasons:
        raise BlockedError("That would not be served as it is meant, so nothing was written:", dict.fromkeys(reasons))
    edit.write()
    return added


def _obstacles(label: ReviewedLabel, knowledge: Knowledge) -> Iterator[str]:
    """The wording is put to the edited packs in a real turn."""
    response, asked = Conversation().take(label.prompt, baseline().knowing(knowledge)), quoted(label.prompt, 80)
    cited = [row.id for row in response.evidence if row.pack_id]
    meant = knowledge.latest(label.answered_by) if label.answered_by else None
    if meant and meant.id not in cited:
        others = [row.id for row in knowledge.passages_named(label.prompt) if row is not meant]
        if others:
            yield f"{asked} is a wording of {others[0]} already. Change that row in its pack, or reword the prompt."
        else:
            yield f"{asked} would get: {response.surface[:200]} Reword the prompt."
    elif cited and cited[0] != (meant and meant.id):
        yield f"{asked} is answered exactly, by {cited[0]}. Correct that row instead, in its source or in the chat."
    key = question_key(label.prompt)
    for pack in knowledge.packs.values() if meant else ():
        for other in labels_of(pack):
            named = other.answered_by and knowledge.latest(f"{pack.id}:{other.answered_by}")
            if named is not meant and (named or pack.id == label.pack_id) and question_key(other.prompt) == key:
                yield f"label {other.position + 1} of {pack.id} gives {asked} another answer. Correct or remove it."
