"""Reads a prompt that names a passage, or a cell of a table, exactly."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import ClassVar

from core_runtime.assistant.english.lexicon import ARTICLES
from core_runtime.assistant.english.terms import term_key
from core_runtime.assistant.knowledge.index import Knowledge
from core_runtime.assistant.knowledge.rows import Passage, Sense
from core_runtime.assistant.reading.question import Intent, Question, Term
from core_runtime.assistant.reading.question_reader import (
    LONGEST_QUESTION,
    QuestionReader,
    Words,
    split_words,
    strip_courtesies,
    without_edge,
)
from core_runtime.assistant.reading.wider import ListRequest, read_wider

_ASKS_FOR_A_CELL = ("what|who|when|where|which is|are|was|were", "give+me|show+me|show|get|look+up")
_QUOTED = re.compile(r"""([^“"]{1,80})[“"](.{1,500})[”"]([^”"]{0,40})""")


@dataclass(frozen=True, slots=True)
class RowRequest:
    """The passages, or entries, that the prompt names. `question` is set if it is also a question about known terms.

    `continues` is true if the prompt asked for more on the same topic.
    """

    rows: tuple[Passage | Sense, ...]
    question: Question | None = None
    continues: bool = False
    intent: ClassVar[Intent] = Intent.LOOKUP

    def signature(self) -> list[object]:
        return [self.intent.value, [one.id for one in self.rows], self.question and self.question.signature()]


@dataclass(frozen=True, slots=True)
class CellRequest:
    """A thing, and the columns that the prompt names: more than one only where their headers differ in spelling."""

    term: Term
    headers: tuple[str, ...]
    intent: ClassVar[Intent] = Intent.LOOKUP

    def signature(self) -> list[object]:
        return [self.intent.value, [sense.id for sense in self.term.senses] or term_key(self.term.text), self.headers]


Lookup = RowRequest | CellRequest | ListRequest


def read_exactly(prompt: str, question: Question | None, questions: QuestionReader) -> Question | Lookup | None:
    """The reading, if the prompt asks for nothing but what the packs hold. `question` is what `questions` read."""
    known = question if question and question.is_known else None
    if rows := _listed_wording(prompt, questions.knowledge):
        return RowRequest(rows, known)
    return (
        known
        or _read_cell(prompt, questions)
        or (_about_a_heading(question, questions.knowledge) if question else None)
        or _about_a_quoted_heading(prompt, questions)
        or read_wider(prompt, question, questions)
    )


def _listed_wording(prompt: str, knowledge: Knowledge) -> tuple[Passage | Sense, ...]:
    """The rows whose question, heading or taught wording is the prompt, courtesies aside."""
    if not knowledge.has_passages():
        return ()
    if found := knowledge.passages_named(prompt):
        return tuple(found)
    words = split_words(prompt)
    for core in strip_courtesies(words) if len(words) <= LONGEST_QUESTION else ():
        if core is not words and (found := knowledge.passages_named(_text(prompt, core))):
            return tuple(found)
    return ()


def _about_a_heading(question: Question, knowledge: Knowledge) -> RowRequest | None:
    """Reads "What is X?" or "Tell me about X", where X is no term, as a request for the section headed X."""
    if not question.asks_about_one_topic or question.of_existence:
        return None
    found = knowledge.passages_named(question.terms[0].text)
    topics = tuple(one for one in found if isinstance(one, Passage) and not one.questions and not one.entry)
    return RowRequest(topics) if topics else None


def _about_a_quoted_heading(prompt: str, questions: QuestionReader) -> RowRequest | None:
    """The same for a heading in quotation marks, which may be too long for a term, or hold any word or mark."""
    knowledge = questions.knowledge
    if not (knowledge.has_passages() and (found := _QUOTED.fullmatch(prompt)) and knowledge.passages_named(found[2])):
        return None
    frame = questions.question(f"{found[1]}“heading”{found[3]}")
    if not frame or [term.text for term in frame.terms] != ["heading"]:
        return None
    return _about_a_heading(replace(frame, terms=(replace(frame.terms[0], text=found[2]),)), knowledge)


def _read_cell(prompt: str, questions: QuestionReader) -> CellRequest | None:
    """Reads "What is the price of X?", "X's price" and "X price"."""
    if not questions.knowledge.headers or len(words := split_words(prompt)) > LONGEST_QUESTION:
        return None
    for core in strip_courtesies(words):
        for asked in filter(None, (without_edge(core, _ASKS_FOR_A_CELL, leading=True), core)):
            for column, thing in _splits(asked):
                named = (column, column[1:]) if column[1:] and column[0].text in ARTICLES else (column,)
                headers = next(filter(None, (questions.knowledge.columns(_text(prompt, one)) for one in named)), ())
                term = questions.term(prompt, thing) if headers else None
                if term and any(sense.attributes for sense in term.senses):
                    return CellRequest(term, headers)
    return None


def _splits(words: Words) -> Iterator[tuple[Words, Words]]:
    """Each way to divide the words into a column and a thing."""
    for at in range(1, len(words)):
        if words[at].text in ("of", "for") and words[at + 1 :]:
            yield words[:at], words[at + 1 :]
    for at in range(len(words) - 1, 0, -1):
        last = words[at - 1]
        if last.text.endswith("'s"):
            yield words[at:], (*words[: at - 1], last._replace(text=last.text[:-2], end=last.end - 2))
        yield words[at:], words[:at]
        yield words[:at], words[at:]


def _text(prompt: str, words: Words) -> str:
    return prompt[words[0].start : words[-1].end]
