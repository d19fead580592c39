"""Tells a question from a term, so that an answer is never imported as a definition."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from core_runtime.assistant.english.lexicon import AUXILIARIES, closed
from core_runtime.importing.records import Record

A_QUESTION = "a question with its answer, not a term with its definition"
NOT_A_GLOSSARY = "holds questions and their answers, not terms and their definitions. Import it with --as faq"
_ASKING = closed("how what when where which who whom whose why")
_QUESTION_LABEL = re.compile(r"(?:Q|Question) ?\d*", re.IGNORECASE)
_ANSWER_LABEL = re.compile(r"(?:A|Answer) ?\d*", re.IGNORECASE)
_NUMBERING = re.compile(r"^(?:Q\d*[:.)]|\d[\d.]*[.)])\s+")


def is_question(text: str) -> bool:
    """Whether a heading asks something. "How do I pay" does even without its mark; "empty?" and "a ?" do not."""
    words = re.findall(r"[^\W_]+", _NUMBERING.sub("", text).lower())
    if re.search(r"[\w)”\"'’]\?$", text):
        return len(words) > 1 or not _ASKING.isdisjoint(words)
    inverted = len(words) > 2 and words[0] in _ASKING and words[1] in AUXILIARIES
    return inverted or (len(words) > 2 and words[0] in AUXILIARIES and words[1] in ("i", "we", "you", "my"))


def without_questions(records: Iterable[Record]) -> Iterator[Record]:
    """The records, each marked to be skipped if its term is a question, or the label of one or of its answer."""
    labelled = False
    for record in records:
        answers = labelled and _ANSWER_LABEL.fullmatch(record.term)
        labelled = bool(_QUESTION_LABEL.fullmatch(record.term)) and "?" in record.definition
        asks = not (record.skip or record.is_concept or record.attributes) and (
            labelled or answers or is_question(record.term)
        )
        yield replace(record, skip=A_QUESTION) if asks else record


def mostly_questions(cells: Sequence[str]) -> bool:
    return 2 * sum(map(is_question, cells)) > len(cells)
