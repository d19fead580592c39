"""The values that a row's sentences state, each with the question that asks for it and a false one in its place."""

import re
from collections.abc import Iterator
from fractions import Fraction
from typing import NamedTuple

from core_runtime.assistant.english.lexicon import DETERMINERS, FUNCTION_WORDS, PREPOSITIONS
from core_runtime.assistant.english.nouns import looks_plural, plural
from core_runtime.assistant.knowledge.rows import Passage, Sense
from core_runtime.evaluation.outside.clauses import MainClause, clause_of, is_in_main_clause, plain_statements
from core_runtime.text.negation import is_denied
from core_runtime.text.units import units_named
from core_runtime.text.values import TextValue, values_in

CONTACT = re.compile(r"(?P<email>[\w.+-]+@[\w-]+(?:\.[A-Za-z][\w-]*)+)|(?:\+\d{1,3}[ -]|\b1-|\b)\d{2,4}-\d{3}-\d{4}\b")
_WORD = rf"(?!(?:{'|'.join(sorted(FUNCTION_WORDS))})\b)[^\W\d][\w&'’-]*"
_BOUND = r"up to|at (?:least|most)|a m(?:ax|in)imum of|(?:no )?(?:\w+er|more|less) than|about|only|every|over|under"
_LEAD = re.compile(rf"(?:\b(?!to (?:at|only) )(?:{'|'.join(sorted(PREPOSITIONS))}) )??(?:\b(?:{_BOUND}) )?$")
_COUNTED = re.compile(rf"(?: {_WORD}){{1,3}}")
_OF = re.compile(rf" of(?: the| your)?(?: (?!\w+ing ){_WORD})+")
_RELATIVE_TIME = re.compile(r" (?:in advance|(?:of|after|before|from|prior to) .*?(?= if | unless | to | in order |$))")
_ANOTHER_CLAUSE = re.compile(
    r",|\b(?:that|which|who|if|when|where|while|unless|until|and|or|but|because|so)\b|(?<!with )\byou\b"
)
_RANGE = re.compile(
    r"\d ?[-–] ?\W?\d|\b(?:between|ranges?)\b|\d(?: \w+){0,2}(?<!up) (?:to|or|through) \W?\d| or (?:more|less|so)\b"
)
_LOOSE = re.compile(r"\b(?:about|around|roughly|than|over|under|after|every|usually|typically|often|might|from)\b")
_TIED_BEFORE, _TIED_AFTER = re.compile(r"of |over a|every |to (?!\S+@)"), re.compile(",| (?:and|or|of|long|old) ")
_PERIOD = re.compile(r" (?:an?|per|each|every) (\w+)")
_ROUND_NUMBERS = (2, 3, 4, 5, 6, 7, 10, 12, 14, 15, 20, 25, 30, 45, 50, 60, 75, 90, 100)
_ASKS = {"money": "how much", "percent": "what percentage", "date": "what date", "time": "what time"}


class Stated(NamedTuple):
    """`truth` is the sentence or line that gives the `value`. `false` says it with another, if that is surely false."""

    band: str
    question: str
    value: str
    truth: str
    false: str = ""


def stated_values(row: Passage | Sense) -> Iterator[Stated]:
    """A sentence with a range or many figures has no one answer."""
    for written, said in plain_statements(row):
        contacts = list(CONTACT.finditer(said))
        values = values_in(CONTACT.sub(lambda found: "x" * len(found[0]), said))
        if len(values) > 2 or (values and _RANGE.search(said)):
            continue
        for found in contacts if len(contacts) == 1 and is_in_main_clause(said, contacts[0].start()) else ():
            asks = "which email address" if found["email"] else "which phone number"
            yield Stated("contact", _question(said, *found.span(), asks), found[0], written)
        for value in values:
            if is_in_main_clause(said, value.span[0]) and (asked := _asking(said, value)):
                question, given = _question(said, value.span[0], *asked), said[slice(*value.span)]
                yield Stated("value", question, given, written, _with_another(said, value, row.text))


def kind_of(value: TextValue) -> str:
    return min(value.kinds).replace("working days", "duration").split()[0]


def _asking(said: str, value: TextValue) -> tuple[int, str] | None:
    """Where a value ends, with what it counts, and the words that ask for it. "Form 182" has none."""
    (start, end), kind = value.span, kind_of(value)
    before, given = said[: _lead(said, start)].split()[-2:], said[start:end]
    is_bare = _lead(said, start) == start
    stands_apart = not said[start - 1 : start].strip() and re.match(r"$|[ ,](?!\d)", said[end:])
    is_a_name = is_bare and (not DETERMINERS.isdisjoint(before) or "".join(before[-1:])[:1].isupper())
    if not stands_apart or is_a_name or kind == "code" or re.search(r"-[a-z]+$|\d[A-Z]$", given):
        return None
    if kind in _ASKS:
        return end, _ASKS[kind]
    if value.unit:
        unit = said[slice(*value.unit)]
        return end, f"how many {plural(unit) if value.number == '1' and len(unit) > 2 else unit}"
    counted = _COUNTED.match(said, end)
    nouns = re.match(r".*?\b[a-z]+s\b(?![-'’])", counted[0]) if counted else None
    is_a_count = nouns and looks_plural(nouns[0].split()[-1]) and not re.fullmatch(r"1|(19|20)\d\d", given)
    return (end + nouns.end(), f"how many{nouns[0]}") if nouns and is_a_count and given.lower() != "one" else None


def _lead(said: str, start: int) -> int:
    """Where the preposition and bound before a value begin, as in "for up to"."""
    return next(_LEAD.finditer(said[:start])).start()


def _clause_up_to(said: str, at: int) -> MainClause | None:
    """The main clause as far as a place, if that lies after its subject."""
    clause, left_out = clause_of(said), len(said) - at
    return clause._replace(rest=clause.rest[:-left_out]) if clause and left_out <= len(clause.rest) else None


def _question(said: str, start: int, end: int, asks: str) -> str:
    """The asking words go first if the value is in a plain main clause, and otherwise stay in its place."""
    lead, in_place = _lead(said, start), f"{said[:start]}{asks}{said[end:]}?"
    if not (clause := _clause_up_to(said, lead)):
        return in_place
    is_timed = said[lead:start].startswith("within") or not said.startswith(" of ", end)
    carried = (_RELATIVE_TIME if is_timed else _OF).match(said, end) if asks.startswith(("how", "what p")) else None
    stop, before = carried.end() if carried else end, clause.rest
    is_bound = _TIED_BEFORE.match(said, lead) or _TIED_AFTER.match(said, stop)
    is_nested = _ANOTHER_CLAUSE.search(before + said[end:stop].replace(" you", "")) or before.endswith("ing ")
    if is_bound or is_nested or is_denied(f"{clause.auxiliary} {before}"):
        return in_place
    parts = said[lead:start], asks + said[end:stop], clause.auxiliary, clause.subject, before, said[stop:]
    return clause.opener + " ".join(" ".join(parts).split()) + "?"


def _with_another(said: str, value: TextValue, text: str) -> str:
    """A round figure near the true one, on the side that the sentence rules out."""
    (start, end), clause = value.span, _clause_up_to(said, value.span[0])
    if not clause or not value.number.isdigit() or is_denied(said) or _LOOSE.search(clause.rest):
        return ""
    if _ANOTHER_CLAUSE.search(clause.rest) or (value.number == "1" and not value.unit):
        return ""
    # What must be done within 30 days is also done within 45, and what may be done within 30 may be within 20.
    is_smaller = said[:start].endswith("within ") and clause.auxiliary not in ("can", "may")
    number, taken = int(value.number), {one.number for one in values_in(text)}
    steps = (one * 10**power for power in range(len(value.number)) for one in _ROUND_NUMBERS)
    others = sorted((one for one in steps if str(one) not in taken), reverse=is_smaller)
    far = Fraction(6, 5)
    other = next((one for one in others if (one * far <= number if is_smaller else one >= number * far)), None)
    figure = re.match(r"(\W*?|[A-Z]+\W?)(?:\d[\d,]*|[A-Za-z]+)(?=%|$| (?!\w*illion|thousand|hundred))", said[start:end])
    if not other or not figure or other > 3 * number or (kind_of(value) == "percent" and other > 100):
        return ""
    units = units_named(period[1]) if (period := _PERIOD.match(said, end)) and kind_of(value) == "duration" else ()
    if any(reading.unit.size * other > unit.size for reading in value.readings for unit in units):
        return ""
    unit = said[start + figure.end() : end]
    return f"{said[:start]}{figure[1]}{other:,}{unit}{'s' * (number == 1 and len(unit) > 3)}{said[end:]}"
