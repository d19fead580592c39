"""Reads numbers, money, percentages, measures, dates and times as values, and compares them."""

import re
import unicodedata
from collections.abc import Iterator
from fractions import Fraction
from functools import lru_cache
from itertools import product
from math import gcd
from typing import Literal, NamedTuple

from core_runtime.text.sentences import TextSpan
from core_runtime.text.tokens import NUMBER_WORDS
from core_runtime.text.units import Unit, units_named

Likeness = Literal["same", "different", "incomparable"]


class ValueReading(NamedTuple):
    """One thing that a value may mean: an amount in its kind's base unit, or the fields of a date, time or code."""

    unit: Unit
    amount: Fraction | tuple[int | str | None, ...]


class TextValue(NamedTuple):
    """`number` is the figure in one spelling, and `unit` says where the unit is written, if it is.

    An ambiguous value has several readings: "$5", "03/04/2025", "40 pounds".
    """

    span: TextSpan
    number: str
    readings: frozenset[ValueReading]
    unit: TextSpan | None = None

    @property
    def meaning(self) -> frozenset[object]:
        """Equal for all spellings of a value."""
        return frozenset((unit.kind, unit.currency, amount) for unit, amount in self.readings)

    @property
    def kinds(self) -> set[str]:
        return {reading.unit.kind for reading in self.readings}


_MONTHS = "jan(?:uary)? feb(?:ruary)? mar(?:ch)? apr(?:il)? may june? july? aug(?:ust)? sep(?:t|tember)? oct(?:ober)? "
_MONTHS += "nov(?:ember)? dec(?:ember)?"
_MONTH = rf"(?!(?-i:may)(?! (?:\d\d?,? )?\d{{4}}))(?:{'|'.join(_MONTHS.split())})\b"
_DAY, _YEAR = r"(?:3[01]|[12]\d|0?[1-9])", r"[12]\d{3}\b"
_SCALES = {"k": 10**3, "m": 10**6, "mn": 10**6, "b": 10**9, "bn": 10**9} | NUMBER_WORDS
_LARGE = "|".join(word for word, size in NUMBER_WORDS.items() if size >= 100 or word == "dozen")
_ONES, _TEENS, _TENS = ("|".join(list(NUMBER_WORDS)[slice(*ends)]) for ends in ((1, 10), (0, 20), (20, 28)))
_SMALL = rf"(?:(?:{_TENS})(?:[- ](?:{_ONES}))?|{_TEENS})\b"
_VALUE = re.compile(
    rf"\b(?:(?P<iso>{_YEAR}[-/](?:0?[1-9]|1[0-2])[-/]{_DAY})|(?P<either>{_DAY}([-/.]){_DAY}\3{_YEAR}))(?!\d)"
    rf"|\b(?P<date>(?:{_DAY}(?:st|nd|rd|th)?(?: of)?[ -]{_MONTH}|{_MONTH}\.? {_DAY}(?:st|nd|rd|th)?\b(?![.,:]\d))"
    rf"(?:\.?,?[ -]{_YEAR})?|{_MONTH}\.?,? {_YEAR})"
    r"|\b(?P<time>(?:1[0-2]|0?[1-9])(?:[:.][0-5]\d){0,2}\s?[ap](?:\.m\b\.?|m\b)|(?:12 )?(?:noon|midnight)\b"
    r"|(?:2[0-3]|[01]?\d)(?::[0-5]\d){1,2}(?![:\d]))"
    r"|(?P<minus>(?<![\w)%])[-−])?"
    r"(?:(?P<sign>(?-i:\b[A-Z]{1,2})?\$|[£¥฿₠-₿]|(?-i:\b(?:[A-Z]{3}|Rs)))(?:(?<=Rs)\.)?\s?)?"
    r"(?:(?P<digits>(?:\d{1,3} ?)?[¼-¾⅐-⅞]|\d{1,3} \d/\d\b"
    r"|(?:(?<![\w.])\.)?\d+(?:(?:[.,:/]|[\u202f\u2009](?=\d{3}))\d+)*)"
    rf"|\b(?P<words>(?:{_SMALL}|(?<!half )a(?= (?:{_LARGE})\b))(?:[- ](?:{_LARGE})\b(?:(?: and)? {_SMALL})?){{0,6}}))"
    rf"(?P<scale>[ -](?:{_LARGE}|bn)\b|(?:k|mn?|bn?)\b)?",
    re.IGNORECASE,
)
_UNIT = [
    re.compile(rf"[^\S\n]?-?((?:[^\W\d]+ |° ){{{more}}}(?:°?[^\W\d]+(?!\w|\$)|[^\w\s](?!\d)))") for more in (2, 1, 0)
]
_GROUPED = re.compile(r"[1-9]\d{0,2}(?:,\d\d)*(?:[,\u202f\u2009]\d{3})+(?:\.\d+)?")
_DECIMAL_COMMA = re.compile(r"(?:\d{1,3}(?:\.\d{3})+|\d+),\d\d?")
_NAMED = re.compile(r"(?:\b(?:version|release|section|clause|[A-Z]\w*) |[^\W\d])\Z")
_ZONE = re.compile(r" \(?(UTC|GMT|[A-Z]{1,2}[SD]T|[CEMPW]E?T)\b")
_RANGE = re.compile(r" ?[-–] ?| (?:to|or) ")
_MONTH_LONG, _LONGEST_NUMBER = 2629746, 40


def values_in(text: str) -> list[TextValue]:
    """Every value, in order. Each end of a range such as "5 to 10 km" has the unit."""
    values: list[TextValue] = []
    before, at = None, 0
    while found := _VALUE.search(text, at):
        if found["digits"] or found["words"]:
            values.append(_quantity(found, before))
        elif readings := list(_times(found) if found["time"] else _dates(found)):
            number = "|".join("-".join(map(str, fields)) for _, fields in readings)
            values.append(
                TextValue(found.span(), number, frozenset(ValueReading(Unit(kind), one) for kind, one in readings))
            )
        else:
            values.append(TextValue(found.span(), found[0], frozenset({ValueReading(Unit("code"), (found[0],))})))
        before, at = found, values[-1].span[1]
    return values


def as_a_value(text: str) -> TextValue | None:
    """The value, if the text is that and nothing else."""
    return next((value for value in values_in(text) if value.span == (0, len(text))), None)


def compare_values(one: TextValue, other: TextValue) -> Likeness:
    """The two are the same, or different, only if that is so however each is read."""
    if one.meaning == other.meaning:
        return "same"
    return _likeness(one.readings, other.readings)


@lru_cache(maxsize=1 << 14)
def _likeness(one: frozenset[ValueReading], other: frozenset[ValueReading]) -> Likeness:
    found = {_compared(*pair) for pair in product(one, other) if pair[0].unit[0] == pair[1].unit[0]}
    return found.pop() if len(found) == 1 else "incomparable"


def _compared(one: ValueReading, other: ValueReading) -> Likeness:
    if one.unit.currency != other.unit.currency:
        return "different"
    if one.amount == other.amount:
        return "same"
    if isinstance(one.amount, tuple) and isinstance(other.amount, tuple):
        apart = any(None not in pair and pair[0] != pair[1] for pair in zip(one.amount, other.amount, strict=True))
        return "different" if apart else "incomparable"
    assert isinstance(one.amount, Fraction) and isinstance(other.amount, Fraction)
    # Across units, one may be the other rounded: 5 miles and 8 km, or a month and four weeks.
    months = sum(reading.unit.kind == "duration" and reading.unit.size >= _MONTH_LONG for reading in (one, other))
    leeway = max(abs(one.amount), abs(other.amount)) / (10 if months == 1 else 20) * (one.unit.size != other.unit.size)
    return "incomparable" if abs(one.amount - other.amount) <= leeway else "different"


def _dates(found: re.Match[str]) -> Iterator[tuple[str, tuple[int | None, ...]]]:
    """The year, month and day. With the year last, either figure may be the month."""
    numbers = [int(one) for one in re.findall(r"\d+", found[0])]
    if found["iso"]:
        yield "date", tuple(numbers)
    elif found["either"]:
        yield from (("date", (numbers[2], *pair)) for pair in (numbers[:2], numbers[1::-1]) if pair[0] <= 12)
    else:
        month = next(at for at, name in enumerate(_MONTHS.split(), 1) if re.search(name, found[0], re.IGNORECASE))
        year, day = (next((one for one in numbers if (one > 31) == is_year), None) for is_year in (True, False))
        yield "date", (year, month, day)


def _times(found: re.Match[str]) -> Iterator[tuple[str, tuple[int | None, ...]]]:
    """The hour, minute and second. "5:30" may be in the afternoon, and each time zone is a kind of its own."""
    written, zone = found[0].lower(), _ZONE.match(found.string, found.end())
    hour, *rest = [*map(int, re.findall(r"\d+", written) or [12]), 0, 0][:3]
    if "m" in written or "noon" in written:
        hours = [hour % 12 + 12 * ("p" in written or "noon" in written)]
    else:
        hours = [hour] if hour > 12 or written[0] == "0" else [hour % 12, hour % 12 + 12]
    return ((f"time {zone[1]}" if zone else "time", (one, *rest)) for one in hours)


def _quantity(found: re.Match[str], before: re.Match[str] | None) -> TextValue:
    text, written = found.string, found["digits"] or found["words"]
    units, place, scale, span = _measure(found)
    amount = _figure(written) if found["digits"] else _spelt(written)
    after = _VALUE.search(text, span[1], span[1] + 2 * _LONGEST_NUMBER)
    if after and (after["digits"] or after["words"]) and _are_a_range(found, span[1], after):
        shared, _, larger, _ = _measure(after)
        is_smaller = amount is not None and amount < (_figure(after["digits"] or "") or 0)
        units, scale = units or shared, larger if scale == 1 and is_smaller else scale
    elif before and before["sign"] and _are_a_range(before, before.end(), found):
        units = units or _measure(before)[0]
    if amount is None:
        kind = " ".join(("code", *map(str, units)))
        return TextValue(span, written, frozenset({ValueReading(Unit(kind), (written,))}), place)
    amount *= -scale if found["minus"] else scale
    number, readings = str(amount), set()
    for unit in units or (Unit("number"),):
        zero = 32 if unit.kind == "temperature" and unit.size != 1 else 0
        readings.add(ValueReading(unit._replace(size=unit.size * scale), (amount - zero) * unit.size))
        if unit.currency and scale == 1 and re.fullmatch(r"[1-9]\d{0,2}\.\d{3}", written):
            # In much of Europe, €1.500 is fifteen hundred.
            number, readings = written, readings | {ValueReading(unit, amount * 1000 * unit.size)}
    if not units and scale == 1 and "." in written and _NAMED.search(text[max(span[0] - 20, 0) : span[0]]):
        # Version 3.10 is not version 3.1.
        number, readings = written, readings | {ValueReading(Unit("code"), (written,))}
    return TextValue(span, number, frozenset(readings), place)


def _are_a_range(low: re.Match[str], end: int, high: re.Match[str]) -> bool:
    between, opening = low.string[end : high.start()], low.string[max(low.start() - 8, 0) : low.start()]
    return bool(_RANGE.fullmatch(between)) or (between == " and " and opening.lower() == "between ")


def _measure(found: re.Match[str]) -> tuple[tuple[Unit, ...], TextSpan | None, int, TextSpan]:
    """The units of a number, where they are written, what it is multiplied by, and where the whole value is."""
    signed = tuple(unit for unit in units_named(found["sign"] or "") if unit.currency)
    start = found.start() if signed or not found["sign"] else found.start("digits" if found["digits"] else "words")
    scale, end = (found["scale"] or "").strip(" -"), found.end()
    if scale in ("m", "b", "B") and not signed:
        scale, end = "", found.start("scale")
    size = _SCALES.get(scale.lower(), 1)
    for pattern in _UNIT:
        if (named := pattern.match(found.string, end)) and (units := units_named(named[1])):
            is_a_suffix = named[1] in ("s", "b", "A") and (named.start(1) == end) == (named[1] != "A")
            if not is_a_suffix and (both := tuple(one for one in units if not signed or one in signed)):
                return both, named.span(1), size, (start, named.end())
    return signed, found.span("sign") if signed else None, size, (start, end)


def _figure(written: str) -> Fraction | None:
    """None for figures that are no one number, such as "1.2.3", "24/7" or "007"."""
    if len(written) > _LONGEST_NUMBER:
        return None
    plain = unicodedata.normalize("NFKC", re.sub("(?=[¼-¾⅐-⅞])", " ", written)).replace("⁄", "/")
    if parts := re.fullmatch(r"(?:(\d*) +)?(\d\d?)/(\d\d?)", plain):
        whole, above, below = (int(one or 0) for one in parts.groups())
        return whole + Fraction(above, below) if above < below and gcd(above, below) == 1 else None
    if _GROUPED.fullmatch(written):
        plain = re.sub("[, ]", "", plain)
    elif _DECIMAL_COMMA.fullmatch(plain):
        plain = plain.replace(".", "").replace(",", ".")
    return Fraction(plain) if re.fullmatch(r"(?!0\d)\d*\.?\d+", plain) else None


def _spelt(written: str) -> Fraction:
    total = group = 0
    for word in re.findall(r"\w+", written.casefold().replace(" and ", " ")):
        size = NUMBER_WORDS.get(word, 1)
        if size >= 1000:
            total, group = (total + group * size if group else total * size), 0
        else:
            group = group * size if word in ("hundred", "dozen") else group + size
    return Fraction(total + group)
