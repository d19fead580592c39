"""What a reviewer does about a gap: link it to a row, write it an answer, mark it out of scope or dismiss it.

All but the last write its wordings as picked labels, which teach the pack and never count toward a licence.
The caller holds the workspace lock.
"""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from core_runtime import limits
from core_runtime.assistant.conversation.memory import Conversation
from core_runtime.assistant.conversation.mount import Mount
from core_runtime.assistant.conversation.review_queue import now
from core_runtime.assistant.english.terms import quoted
from core_runtime.assistant.expression.quotations import own_title
from core_runtime.assistant.knowledge.index import Knowledge
from core_runtime.assistant.knowledge.labels import LABELS, labels_of
from core_runtime.assistant.knowledge.linker import ENTRIES, PASSAGES
from core_runtime.assistant.knowledge.passage_index import question_key
from core_runtime.assistant.knowledge.rows import Passage, Sense
from core_runtime.errors import BlockedError, InputError
from core_runtime.packs.canonical import digest
from core_runtime.ratification.probes import baseline
from core_runtime.review.decisions import GapDecision, dismissal, dismissals, keep_dismissals, list_decisions, note_undo
from core_runtime.review.gaps import Gap, find_gaps
from core_runtime.review.pack_edit import (
    TEACHING_PACK,
    PackEdit,
    PackRow,
    checked_text,
    plain_note,
    public_name,
    reviewer_name,
    unmounted_warning,
    working_packs,
)
from core_runtime.review.proposal_list import run_advice
from core_runtime.review.reviewed_labels import (
    WRITTEN_ANSWER,
    ReviewedLabel,
    add_labels,
    label_row,
    refuse_to_undo,
    remove_labels,
    remove_unasked_answers,
    reviewed_labels,
)
from core_runtime.serving.asked_questions import AskedQuestion, AskedSoFar
from core_runtime.workspace.paths import Workspace

_DECISIONS_SHOWN = 50


class Chosen(NamedTuple):
    """A question, the reviewer's rewording of it, and the states of the decisions that were shown with it."""

    question: AskedQuestion
    prompt: str | None = None
    seen: Collection[str] | None = None


ChosenWordings = Sequence[Chosen]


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
    decisions = [one for one in list_decisions(workspace, asked, live) if not one.withdrawn]
    labels = reviewed_labels(working_packs(workspace).values())
    turns = {*dismissals(workspace), *(one.turn_id for one in labels if not one.sampled)}
    gaps, total = find_gaps(asked, turns, [one for one in decisions if one.pack_id], live, most)
    decided = [one for one in decisions if one.pack_id and (one.warning or not one.sampled)][:_DECISIONS_SHOWN]
    return GapList(gaps, total, decided, run_advice(workspace), asked.redacted, asked.faults)


def dismiss(workspace: Workspace, wordings: ChosenWordings, reviewer: str | None = None) -> list[ReviewedLabel]:
    """Close the wordings with no change to the packs, until they fail again."""
    by, before = reviewer_name(reviewer), dismissals(workspace)
    keep_dismissals(workspace, {one.question.turn_id: by for one in wordings} | before)
    return [dismissal(one.question.turn_id, one.question.prompt, by) for one in wordings]


def link(
    workspace: Workspace, wordings: ChosenWordings, row_id: str, reviewer: str | None = None
) -> list[ReviewedLabel]:
    """Make each wording one that an entry or a passage answers exactly. `row_id` is as `core search` shows it."""
    edit = PackEdit(workspace)
    if not isinstance(row := edit.before.latest(row_id), Sense | Passage):
        raise InputError(f"The working packs have no entry or passage {row_id[:200]!r}. `core search` shows ids.")
    # The label names the original, so that it outlives the withdrawal of a correction.
    pack_id, _, name = edit.before.first(row).partition(":")
    return _decide(edit, pack_id, wordings, _rows(edit, wordings, name, reviewer))


def write_answer(
    workspace: Workspace,
    wordings: ChosenWordings,
    text: str,
    reviewer: str | None = None,
    source: str = "",
    title: str | None = None,
    anyway: bool = False,
) -> list[ReviewedLabel]:
    """Add a passage to the teaching pack. With no `title`, it has the reviewer's rewording or its own first words.

    If a reviewer wrote the answer that a wording has now, this one takes its place, for all its wordings.
    """
    # The id changes with the text, and so does the state of each label that names it.
    name = f"{WRITTEN_ANSWER}{digest([wordings[0].question.turn_id, ascii(text)])[:12]}"
    rows = _rows(edit := PackEdit(workspace, may_conflict=anyway), wordings, name, reviewer)
    written = f"written by {public_name(reviewer)} on {now()[:10]}"
    text = checked_text("answer", text, limits.ANSWER_CHARACTERS)
    if not title and question_key(rows[0]["prompt"]) != wordings[0].question.key:
        title = rows[0]["prompt"]
    passage = {
        "id": name,
        "title": " ".join(checked_text("title", title or own_title(text), limits.LABEL_CHARACTERS).split()),
        "text": text,
        "source": "; ".join(filter(None, (plain_note("source", source), written))),
    }
    named = (one.id for row in rows for one in edit.before.passages_named(row["prompt"]))
    old = {one.partition(":")[2] for one in named if one.startswith(f"{TEACHING_PACK}:{WRITTEN_ANSWER}")} | {name}
    replaced = {f"{TEACHING_PACK}:{one}" for one in old}
    earlier = [one for one in reviewed_labels(edit.packs.values()) if one.answered_by in replaced]
    read = {one.answered_by for one in earlier if _was_seen(one, wordings, TEACHING_PACK)}
    refuse_to_undo(one for one in earlier if one.answered_by not in read)
    edit.change(TEACHING_PACK, PASSAGES, lambda row: None if row["id"] in old else row)
    # The wordings that are decided now get new labels, so that withdrawing an old one cannot remove this answer.
    keys = {question_key(row["prompt"]) for row in rows}
    others = {(one.prompt, was) for one in earlier for was in old if question_key(one.prompt) not in keys}
    edit.change(
        TEACHING_PACK,
        LABELS,
        lambda row: row | {"answered_by": name} if (row["prompt"], row.get("answered_by")) in others else row,
    )
    edit.add(TEACHING_PACK, PASSAGES, [passage])
    return _decide(edit, TEACHING_PACK, wordings, rows, title and passage["title"])


def mark_out_of_scope(
    workspace: Workspace, wordings: ChosenWordings, reviewer: str | None = None
) -> list[ReviewedLabel]:
    """Have each wording refused, with no match and no offer. The largest mounted pack holds the labels."""
    edit = PackEdit(workspace)
    mounted = [pack for pack in edit.before.packs.values() if not unmounted_warning(workspace, pack.id)]
    if not mounted:
        raise InputError("No knowledge pack is mounted that could hold the label. Import one first.")
    largest = max(mounted, key=lambda pack: sum(len(pack.content.get(name, b"")) for name in (ENTRIES, PASSAGES)))
    return _decide(edit, largest.id, wordings, _rows(edit, wordings, None, reviewer))


def _rows(edit: PackEdit, wordings: ChosenWordings, name: str | None, reviewer: str | None) -> list[PackRow]:
    """Raises for a turn that has been decided, as on a page that was opened before someone else decided it."""
    by, turns = reviewer_name(reviewer), {one.question.turn_id for one in wordings}
    refuse_to_undo(one for one in reviewed_labels(edit.packs.values()) if one.turn_id in turns and not one.sampled)
    return [label_row(one.question, one.prompt, name, by, sampled=False) for one in wordings]


def _was_seen(label: ReviewedLabel, wordings: ChosenWordings, pack_id: str) -> bool:
    """Where a client names no states, it has seen the decision that its turn was served by, and no other."""
    if label.sampled and not label.answered_by and label.pack_id != pack_id:
        return True  # That another pack has no answer is not disputed.
    for question, _, seen in wordings:
        was_refused = question.was_out_of_scope and question.key == question_key(label.prompt)
        was_served = label.answered_by in question.shown if label.answered_by else was_refused
        if was_served if seen is None else label.state in seen:
            return True
    return False


def _decide(
    edit: PackEdit, pack_id: str, wordings: ChosenWordings, rows: Sequence[PackRow], title: str | None = None
) -> list[ReviewedLabel]:
    """The new labels replace what reviewers decided otherwise of the same wordings, if that was seen."""
    keys = {question_key(row["prompt"]) for row in rows}
    answer = f"{pack_id}:{rows[0]['answered_by']}" if rows[0]["answered_by"] else None
    removed = remove_labels(edit, lambda one: question_key(one.prompt) in keys and one.answered_by != answer)
    refuse_to_undo(one for one in removed if not _was_seen(one, wordings, pack_id))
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
    note_undo(edit.workspace, removed)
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
        yield f"{asked} is answered exactly, by {cited[0]}. Correct that row in its source, or dismiss the gap."
    key = question_key(label.prompt)
    for pack in knowledge.packs.values() if meant else ():
        for other in labels_of(pack):
            named = other.answered_by and knowledge.latest(f"{pack.id}:{other.answered_by}")
            if named is not meant and (named or pack.id == label.pack_id) and question_key(other.prompt) == key:
                yield f"label {other.position + 1} of {pack.id} gives {asked} another answer. Correct or remove it."
