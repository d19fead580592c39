"""Whether two statements disagree. It reads nothing but the two, so no other row can make a conflict sure."""

import re
from itertools import permutations, product
from typing import NamedTuple

from rapidfuzz.distance import Postfix, Prefix

from core_runtime.assistant.english.lexicon import is_noun, table
from core_runtime.assistant.knowledge.rows import Sense
from core_runtime.packs.conflict import Conflict, ConflictKind, ConflictSide
from core_runtime.statements.framing import bare
from core_runtime.statements.headings import GENERAL, names, same_scope
from core_runtime.statements.statement import (
    CODES,
    Certainty,
    Saying,
    StatedValue,
    ends_in_a_question,
    telling_keys,
    topic_keys,
)
from core_runtime.statements.words import Keys, Role, claim_words, content_keys
from core_runtime.text.negation import is_denied
from core_runtime.text.sentences import TextSpan
from core_runtime.text.values import compare_values

_CONTACTING = GENERAL | set(topic_keys("email call phone reach send write"))
_OBLIGES = re.compile(r"(?i)\b(?:need|have to|has to|requir|necessary|optional)")
_NAMES, _SHORTEST_OPENING = re.compile(r"[A-Z]\w+(?: (?:of )?[A-Z]\w+){0,3}"), 6
_WHY = {
    "value": "They give different values.",
    "denial": "One denies what the other says.",
    "judged": "The judge finds that they contradict each other.",
}
_HOUR, _DAY, _WEEK = 3600.0, 86400.0, 604800.0
_WORKING_HOURS = {_DAY: (7, 7.5, 8), _WEEK: (35, 37.5, 40)}


class Disagreement(NamedTuple):
    """`marked` has the differing words of each side."""

    certainty: Certainty
    kind: ConflictKind
    marked: tuple[tuple[TextSpan, ...], tuple[TextSpan, ...]] = ((), ())

    def between(self, *statements: Saying) -> Conflict:
        sides = (
            ConflictSide(
                id=one.row.id, source=one.row.source, heading=" > ".join(one.headings), text=one.text, marked=marked
            )
            for one, marked in zip(statements, self.marked, strict=True)
        )
        ordered = sorted(sides, key=lambda side: side.id)
        return Conflict.of(self.kind, _WHY[self.kind], ordered, blocks=self.certainty is Certainty.SURE)


def disagreement(one: Saying, other: Saying) -> Disagreement | None:
    """Two statements are only as surely in conflict as their values, their words and their scope each allow."""
    is_repeated = one.text == other.text and (one.keys == other.keys or not one.is_a_cell)
    if is_repeated or one.about.isdisjoint(other.about):
        return None
    if found := _in_name(one, other):
        return found if same_scope(one, other) and _as_written(one, other) is Certainty.SURE else None
    found = _in_value(one, other) or _in_denial(one, other)
    for judged_by in (_same_thing, same_scope, _as_written):
        if found and found.certainty:
            found = found._replace(certainty=min(found.certainty, judged_by(one, other)))
    return found if found and found.certainty else None


def _as_written(one: Saying, other: Saying) -> Certainty:
    """Sure if both are a sentence, an item or a cell. Lines of a program's output, or stray figures, are neither."""

    def is_whole(side: Saying) -> bool:
        text, is_asked = side.text, ends_in_a_question(side.headings)
        if side.is_a_cell or isinstance(side.row, Sense) or is_asked or side.row.text.startswith(text):
            return True
        is_ended = text.rstrip('*_)"”’').endswith((".", "!")) or text in side.row.text.split("\n\n")
        is_a_sentence = is_ended and not text.split()[0].islower() and text.count("(") == text.count(")")
        return (is_a_sentence or bare(text).startswith(" ")) and len(re.findall(r"[^\W\d]+", text)) > 2

    return Certainty(sum(map(is_whole, (one, other))))


def may_be_one_thing(one: Saying, other: Saying) -> bool:
    """Whether nothing but their wording tells two statements apart."""
    differ = one.about - other.about, other.about - one.about
    return bool(same_scope(one, other)) and not (all(differ) and _is_about_another(one, other, *differ))


def overlap(one: Saying, other: Saying) -> tuple[Keys, Keys, Keys]:
    """The telling words that the two share, with their headings' help, and those that each has alone."""
    return (one.about & other.near) | (other.about & one.near), one.about - other.near, other.about - one.near


def _same_thing(one: Saying, other: Saying) -> Certainty:
    """Sure if neither has a telling word that the other, with its headings, lacks."""
    shared, own, theirs = overlap(one, other)
    differ = one.about - other.about, other.about - one.about
    if all(differ) and _is_about_another(one, other, *differ):
        return Certainty.NONE
    if _clash(one, other, "employee staff worker", "customer user member") or _clash(one, other, "must", "get receive"):
        return Certainty.DOUBTFUL
    if not (own or theirs or all(differ)):
        return Certainty.SURE
    if len(shared) >= 3 and not (own and theirs) and own <= _verbs(one) and theirs <= _verbs(other):
        return Certainty.SURE
    longer, shorter, left_out = (one, other, own) if own else (other, one, theirs)
    if bool(own) != bool(theirs) and len(shared) >= 3 and _only_adds_detail(longer, shorter, left_out):
        return Certainty.SURE
    return Certainty.DOUBTFUL if len(shared) >= max(2, min(len(own), len(theirs))) else Certainty.NONE


def _verbs(side: Saying) -> set[str]:
    """A verb more or less is another wording, where a noun or an adjective may be another case."""
    return set(telling_keys(word for word in side.words if _is_a_verb(side.text[slice(*word.span)].lower())))


def _is_a_verb(word: str) -> bool:
    return any(one in table("verbs") and not is_noun(one) for one in (word, word.removesuffix("s")))


def _clash(one: Saying, other: Saying, some: str, rest: str) -> bool:
    """Whether one alone has any of `some` words, and the other alone any of the `rest`, light as they are."""
    own, theirs = ({word.key for word in side.words} for side in (one, other))
    first, second = (content_keys(words) | {words} for words in (some, rest))
    return any(first & a and second & b for a, b in permutations((own - theirs, theirs - own)))


def _is_about_another(one: Saying, other: Saying, own: Keys, theirs: Keys) -> bool:
    """Whether they are one sentence with another thing in it, as "dental" for "vision", or are of different years."""
    shapes, written = [], []
    for side, alone in ((one, own), (other, theirs)):
        words = [word for word in side.words if word.role is Role.CONTENT]
        swapped = [word for word in words if not alone.isdisjoint(telling_keys([word]))]
        shapes.append([word in swapped or word.key for word in words])
        written += [side.text[word.start : word.end].lower() for word in swapped]
    are_verbs = bool(written) and all(map(_is_a_verb, written))
    is_swapped = shapes[0] == shapes[1] and len(own) == len(theirs) and not are_verbs
    return is_swapped or all(any(key[0].isdigit() for key in keys) for keys in (own, theirs))


def _only_adds_detail(longer: Saying, shorter: Saying, left_out: Keys) -> bool:
    """Whether the shorter names the longer's own section and more, and leaves out only how its sentence ends."""
    title, keys = "".join(longer.headings[-1:]), frozenset(shorter.keys)
    is_the_end = left_out == set(longer.keys[-len(left_out) :]) and not any(key[0].isdigit() for key in left_out)
    return is_the_end and names(keys, title) and bool(keys - set(topic_keys(title)))


def _in_name(one: Saying, other: Saying) -> Disagreement | None:
    """One sentence with another name in what it says of its subject. Both may be true, so it is never sure."""
    if len(one.about & other.about) < 2 or one.about <= other.about or other.about <= one.about:
        return None
    words, theirs = (re.findall(r"\w+|\W+", side.text) for side in (one, other))
    opening, ending = Prefix.similarity(words, theirs), Postfix.similarity(words, theirs)
    swapped = ["".join(own[opening : len(own) - ending]) for own in (words, theirs)]
    if opening < _SHORTEST_OPENING or not all(map(_NAMES.fullmatch, swapped)):
        return None
    start = len("".join(words[:opening]))
    first, second = (((start, start + len(name)),) for name in swapped)
    return Disagreement(Certainty.DOUBTFUL, "value", (first, second))


def _in_value(one: Saying, other: Saying) -> Disagreement | None:
    if not (one.values and other.values) or bool(one.denials) != bool(other.denials):
        return None
    own, theirs = (_unmatched(*pair) for pair in permutations((one, other)))
    is_a_copy = (one.keys, one.conditions) == (other.keys, other.conditions) or (
        len(one.whole) > 3 and one.whole == other.whole
    )
    if not (rivals := [pair for pair in product(own, theirs) if _are_rivals(*pair, is_a_copy=is_a_copy)]):
        return None
    sides = [list(dict.fromkeys(values)) for values in zip(*rivals, strict=True)]
    first, second = min(rivals, key=lambda two: (two[0].kind in CODES, two[0].repeats + two[1].repeats, _gap(*two)))
    # Two values that change together are two cases: "4 hours after 3 years", and "8 hours after 15".
    if all(sum(not value.repeats for value in values) > 1 for values in sides):
        return Disagreement(Certainty.NONE, "value")
    if first.kind in CODES and not (is_a_copy and len({*one.keys, *one.values} - _CONTACTING) > 2):
        return None
    left = [value.kind for value in (*own, *theirs) if value not in (*sides[0], *sides[1]) and not value.repeats]
    doubts = (
        not is_a_copy and (first.selects or second.selects or first.repeats or second.repeats),
        # Hours may be working hours, "take up to 10 days" a part of "get 25", and another figure the case in hand.
        _gap(first, second) > 1 and _HOUR in (_size(first), _size(second)),
        first.bound != second.bound and _clash(one, other, "take use request", "get receive entitle"),
        not set(left) <= set(CODES) or len(set(left)) < len(left),
        one.text[slice(*first.span)] in other.text and other.text[slice(*second.span)] in one.text,
    )
    marked = tuple(value.span for value in sides[0]), tuple(value.span for value in sides[1])
    return Disagreement(Certainty.DOUBTFUL if any(doubts) else Certainty.SURE, "value", marked)


def _size(stated: StatedValue) -> float:
    """The seconds in the unit of a length of time, and 1 for any other value."""
    return max(float(one.unit.size) if one.unit.kind == "duration" else 1 for one in stated.value.readings)


def _is_timed(stated: StatedValue) -> bool:
    return stated.kind == "duration"


def _gap(one: StatedValue, other: StatedValue) -> float:
    return max(_size(one), _size(other)) / min(_size(one), _size(other))


def _unmatched(one: Saying, other: Saying) -> list[StatedValue]:
    return [value for value in one.values if not any(_agree(value, each) for each in other.values)]


def _agree(one: StatedValue, other: StatedValue) -> bool:
    """A working day has some eight hours, and a working week five days."""
    for hours, longer in permutations((one, other)):
        if _size(hours) == _HOUR and _size(longer) in _WORKING_HOURS:
            few, many = (next(iter(each.value.readings)).amount for each in (longer, hours))
            if not (isinstance(few, tuple) or isinstance(many, tuple)):
                return any(many * _size(longer) == few * _HOUR * each for each in _WORKING_HOURS[_size(longer)])
    return compare_values(one.value, other.value) == "same"


def _are_rivals(one: StatedValue, other: StatedValue, *, is_a_copy: bool) -> bool:
    """Unless all else is the same, hours and weeks are of different things, and so are a case and its value."""
    is_in_reach = is_a_copy or _gap(one, other) <= (13 if one.selects == other.selects else _is_timed(one))
    are_alike = one.bound * other.bound >= 0 and (one.counts == other.counts or bool(one.counts & other.counts))
    return is_in_reach and are_alike and compare_values(one.value, other.value) == "different"


def _negations(side: Saying) -> int:
    return sum(word.role is Role.NEGATION for word in claim_words(side.text))


def _in_denial(one: Saying, other: Saying) -> Disagreement | None:
    """One denies what the other says, on the same conditions."""
    if bool(one.denials) == bool(other.denials):
        return None
    denying, saying = (one, other) if one.denials else (other, one)
    after = [word for word in denying.words if word.start > denying.denials[0][0] and word.role is Role.CONTENT]
    denied = telling_keys(after) if after else denying.keys
    if not set(denied[:1]) <= set(saying.keys):
        return None
    has_its_verb = {word.key for word in after[:1]} <= content_keys(f"{saying.text} {saying.headings[-1:]}")
    lead_ins = [line for side in (one, other) for line in (side.text, *side.headings[-1:]) if line.endswith(":")]
    reasons_against = (
        denying.text in lead_ins or any(map(is_denied, lead_ins)),
        not has_its_verb and (not denied or denying.text[slice(*denying.denials[0])].lower() == "no"),
        any(2 * len(keys & saying.near) < len(keys) for keys in (set(denied), set(denying.keys) - set(denied))),
        # "You need not" does not deny "you may", and a case that the other side leaves out is an exception to it.
        _OBLIGES.search(denying.text) and not (_OBLIGES.search(saying.text) or "must" in saying.text),
        any(2 * len(side.conditions & rest.near) < len(side.conditions) for side, rest in permutations((one, other))),
        saying.values and _unmatched(denying, saying),
        # Two clauses of what is one sentence on both sides.
        one.whole == other.whole and _negations(one) == _negations(other) > 0,
    )
    if any(reasons_against):
        return None
    own, theirs = (
        {word.key for word in side.words if word.role in (Role.LIMIT, Role.CONDITION)} for side in (one, other)
    )
    doubts = (
        own != theirs or re.search(r"(?i)\b(?:some(?:times)?|many|might|may or)\b", f"{one.text} {other.text}"),
        one.whole != other.whole and any(2 * len(side.about) < len(side.whole) for side in (one, other)),
        len(denying.denials) > 1 or len({*denying.whole, *denying.keys}) < 2,
        one.whole != other.whole and (len(denying.keys) < 2 or not has_its_verb or is_denied(saying.text)),
        one.conditions != other.conditions or len(one.values) != len(other.values) or any(overlap(one, other)[1:]),
    )
    return Disagreement(Certainty.DOUBTFUL if any(doubts) else Certainty.SURE, "denial", (one.denials, other.denials))
