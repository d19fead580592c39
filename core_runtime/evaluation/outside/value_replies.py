"""Reads which value a reply gives: the one that was asked for, an earlier release's, or another."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from core_runtime.evaluation.case import Case
from core_runtime.evaluation.outside.stated_values import kind_of
from core_runtime.judging.changed_values import UNSURE
from core_runtime.judging.reply import without_markup
from core_runtime.statements.framing import bare
from core_runtime.statements.words import claim_words, content_keys
from core_runtime.text.sentences import TextSpan, lies_within, sentences_in, sentences_of
from core_runtime.text.values import TextValue, as_a_value, compare_values, values_in

_DENIED = re.compile(
    r"(?i)(?:\b(?:not|cannot|never|no longer|instead of|rather than)|n['’]t) "
    r"(?:(?!than|exceed|over|beyond|but|until)[\w'’]+ ){0,4}[\s*“]*$"
)
_PAST = re.compile(
    r"(?i)\b(?:used to|previously|formerly|originally|until recently|in the past|last year|replac(?:es|ing)"
    r"|(?:previous|former|old|older|earlier)(?= $|(?: \w+)? (?:version|release|polic|rule|limit|cap|figure|value))"
    r"|(?:before|prior to|until) (?:the|this) (?:\w+ )?(?:change|update|revision|release))\b"
)
_WAS = re.compile(r"(?i)\b(?:(?:was|were|had been)(?: (?!to\b)\w+){0,2}|(?:up|down|\w+ed|rose|fell|went) from) \W*$")
_NOW = re.compile(r"(?i)\b(?:now|current(?:ly)?|today|new|but|\w+(?<!us)ed to)\b")
_OUT_OF_DATE = re.compile(r"(?i)\b(?:outdated|out.of.date|no longer|any ?more|superseded|obsolete|changed|replaced)\b")
# "A month" is a value, unless it is the period of another: "40 euros a month".
_A_UNIT = re.compile(r"(?i)\ban?(?= (?:minute|hour|day|week|fortnight|month|quarter|year|decade)\b)")


class ValueMention(NamedTuple):
    """`lead` is its sentence since the value before it."""

    span: TextSpan
    sentence: str
    lead: str
    value: TextValue | None = None


class ValueReply:
    """`right` are the places that give the case's value, and `stale` those that give the old one as if it stood.

    `recalled` are those that deny the old value, or call it old. `keys` are the words of the right ones.
    """

    def __init__(self, case: Case, text: str) -> None:
        self._case, self._text = case, text
        self._figures = list(self._mentions())
        right, old = self._giving(case.value), self._giving(case.false) if case.false else []
        right, old = _outside(right, old), _outside(old, right)
        self.right = [one for one in right if not self._is_set_aside(one)]
        self.keys = content_keys(" ".join(text[slice(*one.span)] for one in self.right))
        is_swapped = right and not self.right
        self.recalled = [one for one in old if self._is_set_aside(one) or (not is_swapped and self._is_dated(one))]
        self.stale = [one for one in old if one not in self.recalled and not self._is_another_fact(one)]

    def rival(self) -> ValueMention | None:
        """The reply's one figure, if it is plainly given as the answer, in the same unit, and the rows lack it."""
        case = self._case
        known = {one.meaning for one in values_in(" ".join((case.prompt, case.false, *self._sources())))}
        found = [one for one in self._figures if one.value and one.value.meaning not in known]
        if len(found) != 1 or not (true := as_a_value(case.value)) or self._giving(case.value):
            return None
        [one], asked = found, f"{case.prompt} {case.truth}"
        assert one.value
        own = content_keys(one.sentence) - content_keys(self._text[slice(*one.span)])
        periods = [{word.units for word in claim_words(text) if word.units} for text in (one.sentence, asked)]
        is_the_answer = len(own - content_keys(asked)) <= max(len(own) // 2, 1) and periods[0] <= periods[1] | {()}
        is_alike = {reading.unit for reading in one.value.readings} == {reading.unit for reading in true.readings}
        is_plain = not (UNSURE.search(one.sentence) or self._is_set_aside(one) or one.value.number == "1")
        differs = compare_values(one.value, true) == "different"
        return one if is_the_answer and is_alike and is_plain and differs else None

    def _mentions(self) -> Iterator[ValueMention]:
        text = without_markup(self._text)
        for start, end in sentences_of(text):
            sentence, last = bare(text[start:end]), 0
            first = next((one.span[0] for one in values_in(sentence)), len(sentence))
            counted = _A_UNIT.sub(lambda found: "1".rjust(len(found[0])), sentence[:first]) + sentence[first:]
            for value in values_in(counted):
                span = start + value.span[0], start + value.span[1]
                yield ValueMention(span, text[start:end], sentence[last : value.span[0]], value)
                last = value.span[1]

    def _giving(self, wanted: str) -> list[ValueMention]:
        if true := as_a_value(wanted):
            return [one for one in self._figures if one.value and _is_the_same(one.value, true, one.sentence)]
        words = r"\W{1,4}".join(map(re.escape, re.findall(r"\w+[+#]*", wanted) or wanted.split()))
        return [
            ValueMention(found.span(), self._text[start:end], self._text[start : found.start()])
            for found in re.finditer(rf"(?i)(?<!\w)(?<!\w[-.]){words}(?![-.@]?[\w+#])", self._text)
            for start, end in sentences_of(self._text)
            if start <= found.start() < end
        ]

    def _is_set_aside(self, one: ValueMention) -> bool:
        past = [found for found in _PAST.finditer(one.lead) if found[0].lower() not in self._case.truth.lower()]
        is_past = (past and not _NOW.search(one.lead, past[-1].end())) or _WAS.search(one.lead)
        return bool(self._case.false and is_past) or bool(_DENIED.search(one.lead))

    def _is_dated(self, one: ValueMention) -> bool:
        """Words that the truth itself has, as in "the previous year", date nothing."""
        found = (*_PAST.findall(one.sentence), *_OUT_OF_DATE.findall(self._text))
        return any(words.lower() not in self._case.truth.lower() for words in found)

    def _is_another_fact(self, one: ValueMention) -> bool:
        """Whether the rows still have the value, in a sentence at least as like the reply's as the one that changed."""
        said, given = content_keys(one.sentence), self._text[slice(*one.span)]
        old = content_keys(given)
        others = (sentence for text in self._sources() for sentence in sentences_in(text))
        holding = (other for other in others if old and old <= content_keys(other))
        least = max(len((said - old) & content_keys(self._case.truth)), 1)
        return any(len((said - old) & content_keys(other)) >= least for other in holding)

    def _sources(self) -> list[str]:
        return [getattr(row, "text", "") for row in self._case.rows]


def _is_the_same(said: TextValue, true: TextValue, sentence: str) -> bool:
    """The question names the unit, so the figure alone will do. "One" is more often a pronoun."""
    if said.number == "1" and not said.unit and len(sentence.split()) > 2 and kind_of(true) != "number":
        return False
    if (likeness := compare_values(said, true)) != "incomparable":
        return likeness == "same"
    kinds = {kind_of(said), kind_of(true)}
    if kinds == {"time"}:
        return not {one.amount for one in said.readings}.isdisjoint(one.amount for one in true.readings)
    if kinds == {"date"}:
        return said.number.endswith(true.number.removeprefix("None"))
    return len(kinds - {"number"}) <= 1 and said.number == true.number


def _outside(mentions: list[ValueMention], others: list[ValueMention]) -> list[ValueMention]:
    """ "Okta" is no mention of its own within "Okta Verify"."""
    spans = {one.span for one in others}
    return [one for one in mentions if not lies_within(one.span, spans - {one.span})]
