"""The journal's questions as reviewers need them: short records, read once and then as the journal grows."""

import threading
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import BinaryIO, Literal

from core_runtime.assistant.conversation.offers import UNANSWERED
from core_runtime.assistant.expression.precedence import Arm
from core_runtime.assistant.knowledge.passage_index import question_key
from core_runtime.assistant.reading.follow_ups import only_goes_on
from core_runtime.assistant.reading.question import Intent
from core_runtime.assistant.reasoning.verdict import Verdict
from core_runtime.errors import InputError
from core_runtime.serving.background_prompts import is_background
from core_runtime.serving.feedback import feedback_path, read_feedback
from core_runtime.serving.journal import JournalReader, journal_path
from core_runtime.serving.turn_event import Content, TurnEvent
from core_runtime.workspace.paths import Workspace

QuestionFate = Literal["answered", "matched", "unanswered", "declined", "followed"]
"""`declined` is a refusal that no new answer would mend, such as that of a safety boundary. `followed` is a turn such
as "2", which has the prompt of the question that it went on from."""
SHORTEST_TURN_PREFIX = 8
_OUT_OF_SCOPE = "outside what I answer"


class UnknownTurnError(InputError):
    """No turn has that id."""


@dataclass(frozen=True, slots=True)
class AskedQuestion:
    """`key` is the same for prompts that differ only in case, spacing or punctuation. `shown` has the rows served."""

    turn_id: str
    at: datetime
    prompt: str
    key: str
    fate: QuestionFate
    shown: tuple[str, ...]
    was_out_of_scope: bool


@dataclass(frozen=True, slots=True)
class AskedSoFar:
    """`questions` are in the order of asking. `redacted` counts the turns whose prompt was not kept."""

    questions: Sequence[AskedQuestion]
    helpful: Mapping[str, bool]
    redacted: int
    faults: Sequence[str]

    def find(self, turn_id: str) -> AskedQuestion:
        """By a turn's id, or the start of it."""
        found = [one for one in self.questions if one.turn_id.startswith(turn_id)]
        if len(turn_id) < SHORTEST_TURN_PREFIX or len(found) != 1:
            raise UnknownTurnError(
                f"The journal has no kept prompt with the id {turn_id[:40]!r}. `core review gaps` and "
                "`core review sample` list them."
            )
        return found[0]


class QuestionLog:
    """Safe to share between threads."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._lock = workspace, threading.Lock()
        self._start_again(None)

    def _start_again(self, first_line: bytes | None) -> None:
        self._reader = JournalReader(journal_path(self._workspace))
        self._questions: dict[str, AskedQuestion] = {}
        self._last_of: dict[str, AskedQuestion] = {}
        self._first_line, self._last_line = first_line, b""
        self._offset = self._lines = self._redacted = 0

    def read(self) -> AskedSoFar:
        with self._lock:
            try:
                with self._reader.path.open("rb") as file:
                    self._read_on(file)
            except FileNotFoundError:
                self._start_again(None)
            helpful, faults = read_feedback(feedback_path(self._workspace))
            questions = sorted(self._questions.values(), key=lambda one: one.at)
            return AskedSoFar(questions, helpful, self._redacted, [*self._reader.damaged, *faults])

    def _read_on(self, file: BinaryIO) -> None:
        first_line = file.readline()
        file.seek(self._offset - len(self._last_line))
        # Each line holds a random id, so these two show whether the journal was pruned, cut or replaced.
        if first_line != self._first_line or file.read(len(self._last_line)) != self._last_line:
            self._start_again(first_line)
            file.seek(0)
        for _, event in self._reader.events_in(self._whole_lines(file), first=self._lines + 1):
            if event.route == "turn" and event.intent != Intent.SMALL_TALK:
                if event.content is None:
                    self._redacted += 1
                elif any(map(str.isalnum, event.content.prompt)) and not is_background(event.content.prompt):
                    self._keep(_question(event, event.content), event.conversation)

    def _keep(self, question: AskedQuestion, conversation: str) -> None:
        if not only_goes_on(question.prompt):
            self._questions[question.turn_id] = self._last_of[conversation] = question
        elif last := self._last_of.get(conversation):
            self._questions[question.turn_id] = replace(question, prompt=last.prompt, key=last.key, fate="followed")

    def _whole_lines(self, file: BinaryIO) -> Iterator[bytes]:
        """A last line with no end is still being written, and is left for the next read."""
        while (line := file.readline()).endswith(b"\n"):
            self._offset, self._lines, self._last_line = self._offset + len(line), self._lines + 1, line
            yield line


def _question(event: TurnEvent, content: Content) -> AskedQuestion:
    fate: QuestionFate = "matched" if event.arm == Arm.MATCH else "answered"
    if event.refusal_reason:
        is_open = event.refusal_reason in UNANSWERED and event.intent != Intent.CORRECTION
        fate = "unanswered" if is_open else "declined"
    elif event.verdict == Verdict.UNKNOWN and event.arm != Arm.DEDUCTION:
        fate = "unanswered"
    prompt = content.prompt.strip()
    served = (content.evidence_ids, _OUT_OF_SCOPE in content.surface)
    return AskedQuestion(event.turn_id, event.at, prompt, question_key(prompt), fate, *served)
