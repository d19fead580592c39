"""Finds a value that a claim gives otherwise than its source, although it puts the rest in other words."""

import re
from collections.abc import Sequence

from core_runtime.judging.sources import SourceSentence
from core_runtime.statements.words import ClaimWord, Keys, Role, claim_words, content_keys, values_of
from core_runtime.text.sentences import TextSpan
from core_runtime.text.values import TextValue, compare_values

_DENIED = re.compile(r"(?i)(?:\b(?:not|no|never|than|instead of|isn|aren)\b|n['’]t\b)(?:\W+\w+){0,3}\W*$")
_BOUND = re.compile(r"(?i)\b(?:no|not) (?:more|less|fewer|later|longer) than\W*$")
# With any of these, another figure may be an example, a sum or an estimate.
UNSURE = re.compile(
    r"(?i)\b(?:about|around|roughly|approx\w*|nearly|almost|over|under|(?<!no )(?:more|less|fewer) than|"
    r"example|instance|say|suppose|would|total\w*|so|thus|therefore|means|half|another|extra|additional|remaining|other|between|average)\b"
)
_SHARED, _FEWEST_WORDS = 0.6, 2


def asserted_values(claim: str) -> list[TextValue]:
    """Those of "it is 30 days, not 55" are the first alone. A spelt "one" is more often a pronoun than a figure."""
    return [
        value
        for value in values_of(claim_words(claim))
        if claim[slice(*value.span)].lower() != "one"
        and (not _DENIED.search(before := claim[: value.span[0]][-40:]) or _BOUND.search(before))
    ]


def is_sourced(value: TextValue, sentences: Sequence[SourceSentence]) -> bool:
    """Whether any has the value, or at least its figure."""
    return any(
        compare_values(value, other) == "same"
        or (compare_values(value, other) != "different" and _figures(value) <= _figures(other))
        for one in sentences
        for other in values_of(one.words)
    )


def rivalled(
    claim: str, question: Keys, best: Sequence[SourceSentence], around: Sequence[SourceSentence]
) -> list[TextSpan]:
    """The claim's amounts that nothing `around` has, where the `best` sentences give another amount of that kind."""
    known, rivals = ([one for own in some for one in values_of(own.words)] for some in (around, best))
    figures = {figure for one in rivals for figure in _figures(one)}
    return [
        value.span
        for value in asserted_values(claim)
        if not (value.kinds <= {"number", "code"} or value.number in question or _figures(value) <= figures)
        and all(compare_values(value, one) != "same" for one in known)
        and any(compare_values(value, one) == "different" for one in rivals)
    ]


def changed_value(
    claim: str, question: Keys, best: SourceSentence, around: Sequence[SourceSentence]
) -> tuple[TextValue, TextValue] | None:
    """The claim's value and the best sentence's, if the two are plainly one fact and nothing `around` has the first.

    A claim too short to say what it is about, as "It is 30 days", is about what the question is.
    """
    words, said = claim_words(claim), asserted_values(claim)
    own = {word.key for word in words if word.role is Role.CONTENT and not word.value}
    about = own | {key for key in question if not key[0].isdigit()} if len(own) < _FEWEST_WORDS else own
    known = best.content | content_keys(" ".join((*best.section, best.of.heading, best.opening)))
    is_one_fact = len(about & best.content) >= _FEWEST_WORDS and len(about & known) >= _SHARED * len(about)
    if not is_one_fact or best.is_disowned or UNSURE.search(claim) or _conditions(words) > _conditions(best.words):
        return None
    for value in (one for one in said if not is_sourced(one, around)):
        rivals = [
            other
            for other in values_of(best.words)
            if compare_values(value, other) == "different"
            and _counted(words, value) == _counted(best.words, other)
            and _periods(words) <= _periods(best.words)
            and all(compare_values(one, other) != "same" for one in values_of(words))
        ]
        if len(rivals) == 1:
            return value, rivals[0]
    return None


def _figures(value: TextValue) -> set[str]:
    return set(re.findall(r"\d+", value.number))


def _conditions(words: Sequence[ClaimWord]) -> bool:
    return any(word.key in ("if", "unless") for word in words)


def _periods(words: Sequence[ClaimWord]) -> set[object]:
    """The units that stand without a figure, as in "each month"."""
    return {word.units for word in words if word.units and not word.value}


def _counted(words: Sequence[ClaimWord], value: TextValue) -> object:
    """What a bare number counts, and the period or thing that an amount is for, as in "a day" or "per night"."""
    following = [word for word in words if word.start >= value.span[1] and not word.value][:2]
    if value.kinds <= {"number", "code"}:
        return following[0].key if following and following[0].role is Role.CONTENT else object()
    return next((word.units for word in following if word.units), ())
