"""The labels that reviewers have given to served turns: reading them, adding one, and taking one back."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from core_runtime import limits
from core_runtime.assistant.english.terms import quoted
from core_runtime.assistant.expression.quotations import own_title
from core_runtime.assistant.knowledge.labels import LABELS
from core_runtime.assistant.knowledge.linker import ENTRIES, PASSAGES, VECTORS
from core_runtime.assistant.knowledge.passage_index import question_key
from core_runtime.errors import BlockedError
from core_runtime.packs.canonical import digest
from core_runtime.packs.loader import Pack
from core_runtime.review.pack_edit import TEACHING_PACK, PackEdit, PackRow, checked_text
from core_runtime.serving.asked_questions import AskedQuestion

WRITTEN_ANSWER = "answer-"
"""How the id of a passage that a reviewer wrote begins."""


@dataclass(frozen=True, slots=True)
class ReviewedLabel:
    """`answered_by` is a row's full id, or None. Only a `sampled` label can count toward a licence.

    `state` is the same for labels that say the same of a wording. A decision names those that its reviewer has seen.
    """

    turn_id: str
    pack_id: str
    prompt: str
    answered_by: str | None
    sampled: bool
    reviewer: str | None
    state: str

    @classmethod
    def of(cls, pack_id: str, row: PackRow) -> "ReviewedLabel":
        name = (row.get("answered_by") or "").removeprefix(f"{pack_id}:")
        answered_by = f"{pack_id}:{name}" if name else None
        said = (row["prompt"], answered_by, row.get("sampled", True))
        state = digest([pack_id, question_key(row["prompt"]), *said[1:]])[:16]
        return cls(row["turn"], pack_id, *said, row.get("reviewer"), state)

    @property
    def outcome(self) -> str:
        return self.answered_by or ("no answer" if self.sampled else "out of scope" if self.pack_id else "dismissed")


def refuse_to_undo(unseen: Iterable[ReviewedLabel]) -> None:
    """Raises if there is any: these are decisions that the reviewer would undo without having seen them."""
    if reasons := [f"{one.reviewer} decided {quoted(one.prompt, 80)}: {one.outcome}." for one in unseen]:
        summary = "That has been decided already. To change it, read that decision and withdraw it first:"
        raise BlockedError(summary, dict.fromkeys(reasons))


def reviewed_labels(packs: Iterable[Pack]) -> Iterator[ReviewedLabel]:
    return (ReviewedLabel.of(pack.id, row) for pack in packs for row in pack.each_row(LABELS) if row.get("turn"))


def answer_ids(pack: Pack) -> set[str]:
    """The rows that a label can name."""
    return {row["id"] for name in (ENTRIES, PASSAGES) for row in pack.each_row(name)}


def label_row(
    question: AskedQuestion, prompt: str | None, name: str | None, reviewer: str, *, sampled: bool
) -> PackRow:
    """`prompt` is the reviewer's rewording, if any. `name` is a row's id within the pack."""
    text = " ".join(
        checked_text("prompt", question.prompt if prompt is None else prompt, limits.LABEL_CHARACTERS).split()
    )
    picked = {} if sampled else {"sampled": False}
    return {"prompt": text, "answered_by": name or "", **picked, "turn": question.turn_id, "reviewer": reviewer}


def add_labels(edit: PackEdit, pack_id: str, rows: Sequence[PackRow]) -> list[ReviewedLabel]:
    """In a pack with an encoder, each prompt's vector is stored too, so that its licence is the same on any machine."""
    pack = edit.pack(pack_id)
    if pin := pack.model.encoder:
        from core_runtime.assistant.matching.encoder import open_encoder
        from core_runtime.assistant.matching.vectors import vector_key, vector_row

        encoder, stored = open_encoder(pin), pack.content.get(VECTORS, b"")
        texts: Mapping[str, str] = {vector_key(pin, row["prompt"]): row["prompt"] for row in rows}
        if new := [vector_row(key, encoder.encode(text)) for key, text in texts.items() if key.encode() not in stored]:
            edit.add(pack_id, VECTORS, new)
    edit.add(pack_id, LABELS, rows)
    return [ReviewedLabel.of(pack_id, row) for row in rows]


def remove_labels(edit: PackEdit, is_unwanted: Callable[[ReviewedLabel], bool]) -> list[ReviewedLabel]:
    """Only labels that a reviewer gave are looked at."""

    def removed_from(pack_id: str) -> list[ReviewedLabel]:
        def kept(row: PackRow) -> PackRow | None:
            return None if row.get("turn") and is_unwanted(ReviewedLabel.of(pack_id, row)) else row

        return [ReviewedLabel.of(pack_id, row) for row in edit.change(pack_id, LABELS, kept)]

    return [label for pack_id in list(edit.packs) for label in removed_from(pack_id)]


def remove_unasked_answers(edit: PackEdit, removed: Sequence[ReviewedLabel]) -> None:
    """An answer that a reviewer wrote goes with the last of its labels.

    A title is a wording too, so one that was withdrawn gives way to the answer's own first words.
    """
    left = {row.get("answered_by") for row in edit.pack(TEACHING_PACK).rows(LABELS)}

    def kept(passage: PackRow) -> PackRow | None:
        lost = [question_key(one.prompt) for one in removed if one.answered_by == f"{TEACHING_PACK}:{passage['id']}"]
        if not (lost and passage["id"].startswith(WRITTEN_ANSWER)):
            return passage
        if passage["id"] not in left:
            return None
        return passage | {"title": own_title(passage["text"])} if question_key(passage["title"]) in lost else passage

    edit.change(TEACHING_PACK, PASSAGES, kept)
