"""The statements of a row: each clause of its prose and each cell of its tables, with what it is said of."""

import re
from collections.abc import Iterable, Iterator, Sequence
from enum import IntEnum
from functools import lru_cache
from itertools import pairwise, takewhile
from typing import NamedTuple

from core_runtime.assistant.english.lexicon import is_noun
from core_runtime.assistant.knowledge.rows import Passage, Sense
from core_runtime.statements.framing import ADDRESS, bare
from core_runtime.statements.scope import REFERS_BACK, HeadingPath, disowns_what_follows, is_disowned
from core_runtime.statements.words import ClaimWord, Keys, Role, claim_words, content_keys, values_of
from core_runtime.text.sentences import TextSpan, blanked, sentences_of
from core_runtime.text.units import Unit
from core_runtime.text.values import TextValue, ValueReading, values_in

# Words that a rewording adds or drops freely: of having, of being allowed, of whoever is addressed, and of amounts.
_LIGHT = content_keys(
    "get give receive take use make go come provide offer grant entitle eligible able let need require "
    "expect ask request access cover serve follow employee staff worker people person member everyone customer user "
    "maximum minimum max cap limit total amount number set exceed long longer much worth currently now still "
    "already remember note reminder sure due deadline later available possible okay fine yes q one single "
    "second minute hour day week month year st nd rd th"
)
_SYNONYMS = (
    "submit/file/send enroll/enrol/register buy/purchase notify/tell/inform allowance/stipend cost/price/fee "
    "expire/lapse carry/roll/carryover/rollover reimburse/refund/repay approve/authorize earn/accrue arrive/deliver "
    "change/modify move/relocate manager/supervisor finish/complete appear/show agree/agreement donate/donor "
    "begin/start trip/travel"
)
_ALIKE = {key: min(group) for group in map(content_keys, _SYNONYMS.split()) for key in group}
_ANY_COLUMN = content_keys("value detail rule answer description policy")
_DENYING = content_keys("prohibited forbidden banned optional ineligible unable unavailable") - content_keys("option")
_OFTEN = {"annually": "year", "yearly": "year", "monthly": "month", "weekly": "week", "daily": "day", "hourly": "hour"}
_CODED = re.compile(
    r"(?P<address>\b[\w.+-]{1,64}@(?:[\w-]+\.)+[^\W\d]{2,})|(?P<phone>(?:\b1-)?\(?\b\d{3}\)?[-. ]\d{3}[-.]\d{4}\b)"
    r"|\b(?P<weekday>(?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day)s?\b"
    r"|(?:(?<=\bin )|(?<=\bevery )|(?<=\buntil ))(?P<month>January|February|March|April|May|June|July|August"
    r"|September|October|November|December)\b(?!\.? \d)"
    r"|(?i:\b(?:per|each|every|an?(?: single)?) (?:(?:calendar|fiscal|leave|pay) )?"
    rf"(?P<period>hour|day|night|week|period|month|quarter|year)\b|\b(?P<often>{'|'.join(_OFTEN)})\b)"
)
# "Within a week" and "a week before" are lengths of time, where "$5 a week" is how often.
_ONE_UNIT = re.compile(
    r"(?i)(?:(?<=for )|(?<=of )|(?<=to )|(?<=within )|(?<=after )|(?<=than ))an?(?= (?:hour|day|week|month|year)\b)"
    r"|\ban?(?= (?:hour|day|week|month|year) (?:before|after|ahead|in advance))"
)
_UNREAD = re.compile(r"\(?(?:https?://|mailto:|www\.)\S+|`[^`]*`|[*_]|\bno matter\b")
_JOINT = re.compile(
    r";\s|,? (?:but|because)\s|, (?:and|so|then|though|although|since)\s|\s[-–—]+\s|—|(?<=\w): (?=[a-z]{3})"
)
_EXEMPLIFIES = re.compile(r"(?i)\W*(?:(?:for|as an) (?:example|instance)|examples?\b|e\.g\.|suppose|say\b|imagine)")
_HEADS_EXAMPLES = re.compile(r"(?i)\bexamples?\W*$|\bexamples?(?::|(?-i: [a-z\d]))")
_DATES_THE_PAGE = re.compile(
    r"(?i)^\W*(?:(?:this \w+ (?:was|is) )?(?:last )?(?:updated|modified|reviewed|revised|edited|posted|published)"
    r"|(?:effective|version|date|next review|copyright)(?!.* (?:is|are|will|must|can) ))\b.{0,40}\d"
)
_ASIDE = re.compile(r"\([^()]*\)|\b(?:unless|except|regardless)\b[^,;]*")
_CONDITION = re.compile(
    r"(?i)\b(?:if|when(?:ever)?|until|while|as long as|provided that)\b(?:[^,;:)]|,\d|[^;:.]*, or\b)*"
)
_NAMES_A_NUMBER = re.compile(
    r"(?:[^\W\d]-?|#|[a-z,] [A-Z]\w* |\b(?i:section|step|page|level|tier|version|grade|form|phase|option|class) )\Z"
)
_DENIES_A_BOUND = re.compile(r"(?i)[^,;]{0,50}\b(?:exceed|\w+ than \W?\w*\d|(?:later|longer|higher) than)")
_AT_NO = re.compile(r"(?i)(?:(?<=\bat )|(?<=\bwith ))no\b")
_UPPER = re.compile(r"(?i)(?:at most|up to|maxim|within|(?:less|fewer) than|under|\bcap|limit)\D{0,16}\Z")
_LOWER = re.compile(r"(?i)(?:at least|minim|(?:more|longer|later|greater) than|exceed)\D{0,16}\Z")
_YES_OR_NO = re.compile(r"(?i)\W*(?:A\W+)?(?:yes|no)\s*(?:[,.!]|$)")
_SIDES = re.compile(r"(?i)\b(?:non|before|during|after|inside|outside|without)\b")
_LONGEST = 1000
CODES = ("address", "phone", "weekday", "month", "period")
"""The kinds of value that are no amount."""


class Certainty(IntEnum):
    NONE, DOUBTFUL, SURE = range(3)


class StatedValue(NamedTuple):
    """`counts` is what a bare number is of. `bound` is 1 for an upper limit and -1 for a lower one.

    One that `selects` says which case is meant, as in "if you stay 3 nights". One that `repeats` goes with the value
    before it, in brackets or as the end of a range.
    """

    value: TextValue
    span: TextSpan
    counts: Keys = Keys()
    bound: int = 0
    selects: bool = False
    repeats: bool = False

    @property
    def kind(self) -> str:
        return min(self.value.kinds)


class Saying(NamedTuple):
    """One clause or cell. `text` is its whole sentence or its table's line, and all spans lie in that.

    `keys` are the words that say what it is about, in order, and `conditions` those of its "if". It is `about` both.
    `near` adds those of its sentence and its `headings`, which end with any line or question that leads in to it.
    `whole` has the keys of all its sentence or cell. `label` has those of its line's first cell, or else those of its
    own heading that the sentence repeats.
    """

    row: Passage | Sense
    text: str
    headings: HeadingPath
    keys: tuple[str, ...]
    conditions: Keys
    about: Keys
    near: Keys
    values: tuple[StatedValue, ...]
    denials: tuple[TextSpan, ...]
    words: tuple[ClaimWord, ...]
    whole: tuple[str, ...]
    label: Keys

    @property
    def is_a_cell(self) -> bool:
        return self.text.startswith("|")


def ends_in_a_question(headings: HeadingPath) -> bool:
    return "".join(headings).rstrip("*").endswith("?")


@lru_cache(maxsize=1 << 14)
def topic_keys(text: str) -> tuple[str, ...]:
    return telling_keys(claim_words(blanked(_CODED, blanked(_UNREAD, text))))


def naming_keys(text: str) -> Keys:
    """In a name, light words count too, as in "Monthly plan", "Non-members" and "After probation"."""
    return content_keys(text).union(word.lower() for word in _SIDES.findall(text))


def telling_keys(words: Iterable[ClaimWord]) -> tuple[str, ...]:
    """To allow is light too, but "allowance" has the same stem."""
    words = (word for word in words if word.key != "allow" or word.end - word.start >= len("allowance"))
    told = (word.key for word in words if word.role in (Role.CONTENT, Role.NUMBER) or word.key in ("without", "non"))
    return tuple(dict.fromkeys(_ALIKE.get(key, key) for key in told if key not in _LIGHT and key not in _DENYING))


def statements_of_row(row: Passage | Sense) -> list[Saying]:
    """Examples, questions, code, and what the text itself calls untrue or withdrawn state nothing."""
    if isinstance(row, Sense):
        cells = _cells(row, row.text, (), [("", row.lemma), *row.attributes])
        return [*_prose(row, "\n".join((row.gloss, *row.steps)), (row.lemma,)), *cells]
    path = (*row.headings, row.title)
    is_void = any(disowns_what_follows(one, is_heading=True) or _HEADS_EXAMPLES.search(one) for one in path)
    return [] if is_void else list(_prose(row, re.sub(r"(?s)```.*?```", "", row.text), path))


def _prose(row: Passage | Sense, text: str, path: HeadingPath) -> Iterator[Saying]:
    """A line that ends in a colon or a question, or is bold, leads in to the list or paragraph after it."""
    spans = list(sentences_of(text))
    sentences = [text[start:end] for start, end in spans]
    lead_in, header, before, is_example, is_an_item = "", list[str](), "", False, False
    for at, (sentence, (start, _)) in enumerate(zip(sentences, spans, strict=True)):
        line = ""
        if not at or "\n" in text[spans[at - 1][1] : start]:
            line = text[start : start + _LONGEST].partition("\n")[0].strip()
            is_an_item, header = line[0] == "|" or bare(line)[0] == " ", header if line[0] == "|" else []
            if not is_an_item and before != lead_in:
                lead_in, is_example = "", False
        is_example = is_example or bool(_EXEMPLIFIES.match(bare(sentence)))
        headings, ending = (*path, ADDRESS.sub("", lead_in)) if lead_in else path, sentence.rstrip("*_")[-1:]
        is_void = is_example or len(sentence) > _LONGEST or disowns_what_follows(lead_in, is_heading=True)
        if line.startswith("|"):
            cells = [cell.strip() for cell in line.strip("|").split("|")]
            yield from () if is_void else _cells(row, line, headings, list(zip(header, cells, strict=False)))
            header = header or cells
        elif not (header or is_void or ending == "?" or _is_no_claim(sentence, "".join(sentences[at + 1 : at + 2]))):
            yield from _clauses(row, sentence, headings, before if REFERS_BACK.match(bare(sentence)) else "")
        if not is_an_item and (ending in ":?" or (line == sentence and line[-1] == "*")):
            lead_in = sentence
        before = sentence


def _is_no_claim(sentence: str, following: str) -> bool:
    return bool(_DATES_THE_PAGE.search(sentence)) or is_disowned(sentence, following, by_section=False)


def _cells(row: Passage | Sense, text: str, path: HeadingPath, cells: Sequence[tuple[str, str]]) -> Iterator[Saying]:
    """A cell is said of the first cell of its line, under its header. Short cells of words tell lines apart too."""
    labels = [cell for _, cell in cells[1:] if len(cell.split()) <= 2 and not re.search(r"(?i)\d|^(?:yes|no)\b", cell)]
    end = 0
    for at, (header, cell) in enumerate(cells):
        end = text.index(cell, end) + len(cell)
        if at and cell not in labels and len(cell) <= _LONGEST:
            yield from _clauses(row, text, path, " ".join((cells[0][1], *labels)), header, (end - len(cell), end))


def _clauses(
    row: Passage | Sense, text: str, headings: HeadingPath, subject: str, header: str = "", cell: TextSpan | None = None
) -> Iterator[Saying]:
    """`subject` is a cell's line, or the sentence that "it" refers back to."""
    read = blanked(_UNREAD, " " * cell[0] + text[slice(*cell)] if cell else bare(text))
    read = _ONE_UNIT.sub(lambda found: "1".rjust(len(found[0])), read)
    words = claim_words(blanked(_CODED, read))
    asides, governed = ([found.span() for found in pattern.finditer(read)] for pattern in (_ASIDE, _CONDITION))
    values = [*_values(read, words, asides, governed, header), *_coded(f"{read} {header}", cell)]
    valued = [one.span for one in values if not cell or one.span != cell or one.kind != "period"]
    words = [word for word in words if not _within(word.start, valued)]
    named = (*topic_keys(subject), *(key for key in topic_keys(header) if key not in _ANY_COLUMN))
    whole = telling_keys(words)
    words = [word for word in words if not _within(word.start, asides)]
    supposed = [word for word in words if _within(word.start, governed)]
    conditions = frozenset((*telling_keys(supposed), *(word.key for word in supposed if word.key == "not")))
    title = "" if not headings or headings[-1].endswith((":", "?")) else bare(headings[-1])
    label = naming_keys(subject) if cell else naming_keys(read) & naming_keys(title)
    near = conditions.union(whole, named, *map(topic_keys, headings))
    joints = [found.end() for found in _JOINT.finditer(read) if not _within(found.start(), [*asides, *governed])]
    for start, end in pairwise((0, *joints, len(read))):
        own = tuple(word for word in words if start <= word.start < end and not _within(word.start, governed))
        keys = telling_keys(own)
        # A cell that is a whole sentence says for itself what it is about.
        keys = (*named, *keys) if cell and len(keys) + len(conditions) < 3 else keys
        stated = tuple(one for one in values if start <= one.span[0] < end)
        # "Up to 20 days." and "No." are about their heading or question.
        is_asked = ends_in_a_question(headings)
        is_an_answer = any(one.kind not in CODES for one in stated) or (is_asked and _YES_OR_NO.match(read))
        is_placed = headings and (is_asked or own or row.text.startswith(text)) and not (start or cell)
        if is_placed and is_an_answer and len(keys) < 1 + is_asked:
            keys = (*topic_keys(headings[-1]), *keys)
        denials = tuple(word.span for word in own if _denies(word, read))
        keys = tuple(dict.fromkeys(keys))
        yield Saying(
            row, text, headings, keys, conditions, conditions.union(keys), near, stated, denials, own, whole, label
        )


def _denies(word: ClaimWord, read: str) -> bool:
    """Neither "cannot exceed $50" nor "at no cost" denies its clause."""
    is_negative = (word.role is Role.NEGATION and word.key not in ("without", "non", "nor")) or word.key in _DENYING
    return is_negative and not (_DENIES_A_BOUND.match(read, word.end) or _AT_NO.match(read, word.start))


def _values(
    read: str, words: Sequence[ClaimWord], asides: Sequence[TextSpan], governed: Sequence[TextSpan], header: str
) -> Iterator[StatedValue]:
    """A year, or a number that names something as in "Section 4", is a word like any other."""
    last = -9
    for value in values_of(words):
        start, end = value.span
        before, written, counts = read[max(start - 60, 0) : start], read[start:end], Keys()
        if value.kinds <= {"number", "code"}:
            is_a_name = _NAMES_A_NUMBER.search(before) or is_noun(before.strip().lower())
            is_a_pronoun = written.lower() == "one" and not before.lower().endswith("only ")
            if is_a_name or is_a_pronoun or re.fullmatch(r"(?:19|20)\d\d", written):
                continue
            phrase = re.split(r"[^\w +-]", read[end : end + 60].removeprefix(" or more"))[0]
            following = (counted := " ".join(phrase.split()[:3])) or header
            after = list(takewhile(lambda word: not counted or word.role is Role.CONTENT, claim_words(following)))
            # "15 sick leave days", or a figure under the header "Days".
            if unit := next((word for word in after if word.units and len(word.key) > 2 and not word.value), None):
                value = values_in(f"{written} {following[unit.start : unit.end]}")[0]
            elif counted:
                counts = frozenset(word.key for word in after if not word.value)
        elif value.kinds == {"working days"}:
            value = value._replace(readings=values_in(f"{value.number} days")[0].readings)
        is_denied = re.search(r"(?i)\bno\b|not\b|n['’]t|never|nobody", before)
        bound = (1 if is_denied else -1) if _LOWER.search(before) else int(bool(_UPPER.search(header or before)))
        selects = _within(start, governed) or bool(re.match(r"[^:.,]{0,20}: .{0,20}\d| or (?:more|less)", read[end:]))
        yield StatedValue(value, (start, end), counts, bound, selects, _within(start, asides) or start - last <= 5)
        last = end


def _coded(read: str, cell: TextSpan | None) -> Iterator[StatedValue]:
    """Addresses, telephone numbers, weekdays, months, and periods such as "per month", which a header may give."""
    for found in _CODED.finditer(read):
        kind, written = found.lastgroup or "", found[found.lastgroup or 0].lower()
        code = re.sub(r"\D", "", written)[-10:] if kind == "phone" else _OFTEN.get(written, written)
        reading = ValueReading(Unit(kind.replace("often", "period")), (code,))
        span = cell if cell and found.start() > cell[1] else found.span()
        yield StatedValue(TextValue(span, code, frozenset({reading})), span)


def _within(at: int, spans: Sequence[TextSpan]) -> bool:
    return any(start <= at < end for start, end in spans)
