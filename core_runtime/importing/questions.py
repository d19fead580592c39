"""Tells a question from a term, so that an answer is never imported as a definition."""

import re
from dataclasses import replace

from core_runtime.assistant.english.lexicon import AUXILIARIES, closed
from core_runtime.importing.records import Record

A_QUESTION = "a question with its answer, not a term with its definition"
NOT_A_GLOSSARY = (
    "holds questions and their answers, and only a glossary can be imported. Put each definition under its term"
)
_ASKING = closed("how what when where which who whom whose why")
_NUMBERING = re.compile(r"^(?:Q\d*[:.)]|\d[\d.]*[.)])\s+")


def is_question(text: str) -> bool:
    """Whether a heading asks something. "How do I pay" does even without its mark; "empty?" and "a ?" do not."""
    words = re.findall(r"[^\W_]+", _NUMBERING.sub("", text).lower())
    if re.search(r"[\w)”\"'’]\?$", text):
        return len(words) > 1 or not _ASKING.isdisjoint(words)
    inverted = len(words) > 2 and words[0] in _ASKING and words[1] in AUXILIARIES
    return inverted or (len(words) > 2 and words[0] in AUXILIARIES and words[1] in ("i", "we", "you", "my"))


def without_question(record: Record) -> Record:
    """The record, marked to be skipped if its term is a question."""
    if record.skip or record.is_concept or not is_question(record.term):
        return record
    return replace(record, skip=A_QUESTION)
