"""Merges the rows of an FAQ that are wordings of one question, and reports those that disagree."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from core_runtime.assistant.english.terms import counted, term_key
from core_runtime.importing.parse.grid import REPEATED, SKIPPED
from core_runtime.importing.records import LeftOut, Reading, Remark, Section

_BARE_ANSWER = re.compile(r"\S+(?: \S+)?|(?:yes|no)\b\S*(?: \S+){0,3}", re.IGNORECASE)
"""An answer such as "Yes." or "Five days." may be shared by questions that have nothing else in common."""


def with_wordings_merged(reading: Reading) -> Reading:
    """The reading with a section for each answer, where it had one for each row."""
    groups, unanswered = _groups(reading.sections)
    for row in unanswered:
        reading.skipped.append(Remark(row.line, row.title, "no answer"))
        reading.leave_out(row.line, "\n".join(_texts(row)), SKIPPED)
    sections = [_merged(rows) for rows in groups]
    for rows, section in zip(groups, sections, strict=True):
        reading.merged += (Remark(row.line, row.title, f"a wording of line {rows[0].line}") for row in rows[1:])
        reading.left_out += _not_kept(rows, section)
    warnings = dict.fromkeys((*reading.warnings, *_shared_answers(sections), *_rival_answers(groups)))
    return replace(reading, sections=sections, warnings=list(warnings))


def _groups(rows: Sequence[Section]) -> tuple[list[list[Section]], list[Section]]:
    """The rows of each passage, and the rows that have no answer.

    Rows with different ids stay apart, so that each id names a passage. A row with no answer takes the nearest one
    above it with its id, or else the first below. A row with no id takes the first that its answer has, unless
    the answer is bare.
    """
    answers = {row.id: row.text for row in reversed(rows) if row.id and row.text}
    ids = {row.text: row.id for row in reversed(rows) if row.id and row.text}
    groups: dict[tuple[str, str], list[Section]] = {}
    unanswered = []
    for row in rows:
        if text := row.text or answers.get(row.id, ""):
            if row.id:
                answers[row.id] = text
            shared = f"?{term_key(row.title)}" if _BARE_ANSWER.fullmatch(text) else ids.get(text, "")
            groups.setdefault((row.id or shared, text), []).append(row)
        else:
            unanswered.append(row)
    return list(groups.values()), unanswered


def _merged(rows: list[Section]) -> Section:
    title, *questions = dict.fromkeys(wording for row in rows for wording in (row.title, *row.questions))
    firsts = {
        name: next((value for row in rows if (value := getattr(row, name))), getattr(rows[0], name))
        for name in ("text", "headings", "id", "source", "url")
    }
    return replace(rows[0], title=title, questions=tuple(questions), **firsts)


def _texts(row: Section) -> list[str]:
    return list(filter(None, (row.title, *row.questions, row.text, *row.headings, row.id, row.source, row.url)))


def _not_kept(rows: list[Section], section: Section) -> Iterator[LeftOut]:
    """What the rows repeat, and the headings and addresses that differ from the passage's."""
    kept, seen = set(_texts(section)), set()
    for row in rows:
        repeated = []
        for text in _texts(row):
            if text not in kept:
                yield LeftOut(row.line, text, "the category, source or URL of a further wording")
            elif text in seen:
                repeated.append(text)
            seen.add(text)
        if repeated:
            yield LeftOut(row.line, "\n".join(repeated), REPEATED)


def _shared_answers(sections: list[Section]) -> Iterator[Remark]:
    firsts = {section.text: section for section in reversed(sections) if section.id}
    if apart := [section for section in sections if section.id and firsts[section.text] is not section]:
        others = f", like {counted(len(apart) - 1, 'other')}" if apart[1:] else ""
        reason = f"has the answer of line {firsts[apart[0].text].line} but another id, so it is a passage of its own"
        yield Remark(apart[0].line, apart[0].title, f"{reason}{others}. Give them one id to merge them")


def _rival_answers(groups: list[list[Section]]) -> Iterator[Remark]:
    """A warning for each question that has two answers."""
    asked: dict[str, tuple[int, str]] = {}
    for rows in groups:
        text = next(row.text for row in rows if row.text)
        for row in rows:
            for wording in (row.title, *row.questions):
                line, first = asked.setdefault(term_key(wording), (row.line, text))
                if first != text:
                    reason = f"line {line} gives this question another answer. Both are kept; remove or reword one"
                    yield Remark(row.line, wording, reason)
