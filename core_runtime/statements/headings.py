"""Whether the headings of two statements let them differ, as dental and vision, or two plans, may."""

import re
from collections.abc import Iterator
from itertools import permutations, product
from typing import NamedTuple

from core_runtime.assistant.english.lexicon import PREPOSITIONS, closed, is_noun, table
from core_runtime.assistant.english.nouns import singulars
from core_runtime.assistant.knowledge.rows import Passage, Sense
from core_runtime.statements.statement import Certainty, Saying, naming_keys, telling_keys, topic_keys
from core_runtime.statements.words import Keys, Role
from core_runtime.text.tokens import words_in

GENERAL = frozenset(
    topic_keys(
        "faq faqs frequently common question answer overview introduction summary quick fact reference glance key "
        "guide guidance handbook manual policy rule procedure process tip detail information update recap checklist "
        "cheat sheet resource link contact help support general other miscellaneous additional further important "
        "know thing topic type page section document highlight essential figure onboarding welcome orientation hire "
        "benefit perk equipment expense work hr company finance requirement definition glossary term step first next "
        "useful helpful handy practical recent latest final short brief top good best back away ahead ready new "
        "necessary"
    )
)
"""Words of a heading that say what kind of page it is, and not whom or what its statements hold for."""
_GROUPS = closed(
    "staff worker member customer user contractor fellow manager supervisor detailee trainee plan tier edition level "
    "grade office region site country state branch class package model"
)
_QUALIFIES = re.compile(
    r"\d{4}|international|domestic|overseas|abroad|foreign|temporary|seasonal|senior|junior|executive|premium|part"
)
_COMMON_NOUN = re.compile(r".*(?:[^su]s|ing|ion|ment|[ae]nce|ity|ness|ship|ure|\d)")
_A_TASK = re.compile(r"(?i)^(?:get|\w{3,}ing) |\bwork\w*$")
_PLACE = re.compile(r"\b(?:[Ii]n|[Ff]or) (?:the )?([A-Z]\w+)")
_POINTS = re.compile(r"(?i)\b(?:this|these)\b")
_PARTS = re.compile(r"[(),/&:]| (?:and|or) ")


class _Heading(NamedTuple):
    """One that the other side does not name. It may be `a_group` of people or a plan, or `a_name` such as a place's.

    It `has_a_name` if only some of its words may be one.
    """

    depth: int
    named: Keys
    a_group: bool
    a_name: bool
    has_a_name: bool


def same_scope(one: Saying, other: Saying) -> Certainty:
    """By the headings of each that the other does not name, and by how much the two say of themselves."""
    if (by_rows := _by_rows(one, other)) is not None:
        return by_rows
    if any(_are_twins(one, other, *pair) for pair in zip(one.headings[::-1], other.headings[::-1], strict=False)):
        return Certainty.NONE
    if _are_labelled_apart(one, other):
        return Certainty.NONE
    said = (one.about & other.about).union(one.whole if one.whole == other.whole else ())
    own, theirs = list(_unnamed(one, other)), list(_unnamed(other, one))
    if not (unnamed := own + theirs):
        is_named = one.headings[-1:] == other.headings[-1:] or one.about != other.about
        return Certainty.SURE if len(said) > 1 or is_named else Certainty.DOUBTFUL
    is_vague = len(said) + len(one.values[1:]) < 2 or (
        len(said) < 5 and all(_POINTS.search(side.text) for side in (one, other))
    )
    if own and theirs and is_vague:
        return Certainty.NONE
    # A long sentence that is word for word the same is a copy, whatever it is filed under.
    wordings = [[word.key for word in side.words] for side in (one, other)]
    is_a_copy = wordings[0] == wordings[1] and len(said) >= 3 and len(wordings[0]) >= 6
    titles = set(topic_keys(" ".join((*one.headings[-1:], *other.headings[-1:]))))
    is_anchored = not titles.isdisjoint(said - GENERAL)
    is_full = is_anchored and len(said) > 1 and sum(word.role is Role.CONTENT for word in one.words) > 2
    is_a_copy = is_a_copy or (one.whole == other.whole and (len(one.whole) >= 4 or is_full))
    # What says so much of itself is no special case for one odd word in one side's headings.
    odd = (any(heading.has_a_name for heading in side) for side in (own, theirs))
    is_a_case = (all if is_a_copy or len(said) >= 4 else any)(odd) or any(one.a_group or one.a_name for one in unnamed)
    if any(_are_parallel(one, other, *pair) for pair in product(own, theirs)):
        return Certainty.DOUBTFUL if is_a_copy and not is_a_case else Certainty.NONE
    names_a_section = any(names(said, heading) for heading in (*one.headings, *other.headings))
    if names_a_section and not (own and theirs) and any(heading.a_group for heading in unnamed):
        return Certainty.NONE  # A rule for contractors is an exception to the general rule.
    # "The dental deductible" is what "the deductible" is under the heading "Dental".
    spells_out = (one.about ^ other.about) & titles
    is_specific = names_a_section or (len(said) >= 4 if own and theirs else len(said) >= 3 or bool(spells_out))
    # A short sentence says enough, if it names what one of the sections is about.
    is_specific = is_specific or (is_anchored and len(said) >= 3)
    return Certainty.SURE if (is_specific or is_a_copy) and not is_a_case else Certainty.DOUBTFUL


def names(keys: Keys, heading: str) -> bool:
    """Whether the words hold all of a heading that is more than one word."""
    return len(title := set(topic_keys(heading)) - GENERAL) > 1 and title <= keys


def _by_rows(one: Saying, other: Saying) -> Certainty | None:
    """An entry speaks of its term alone. One pack may hold two senses of a term, and one section a list of cases."""
    for side, rest in permutations((one, other)):
        if isinstance(side.row, Sense) and not set(topic_keys(side.row.lemma)) <= rest.near:
            return Certainty.NONE
    if isinstance(one.row, Sense) and isinstance(other.row, Sense):
        if one.row.lemma.casefold() != other.row.lemma.casefold() or one.row is other.row:
            return Certainty.NONE
        if one.row.pack_id == other.row.pack_id:
            return Certainty.DOUBTFUL if one.row.attributes else Certainty.NONE
    if one.row is other.row:
        are_sentences = all(side.text[0].isalpha() and len(telling_keys(side.words)) > 2 for side in (one, other))
        is_a_copy = one.headings == other.headings and set(one.keys) == set(other.keys) and one.text != other.text
        return Certainty.DOUBTFUL if are_sentences and is_a_copy else Certainty.NONE
    parts = [(row.source, row.path) for row in (one.row, other.row) if isinstance(row, Passage) and row.parts > 1]
    return Certainty.NONE if parts[1:] and parts[0] == parts[1] else None


def _are_labelled_apart(one: Saying, other: Saying) -> bool:
    """Whether a sentence names its own heading, or a cell its line, in words that the other lacks.

    If only one does, the other's headings must lack them too, and they must be its whole label or open it.
    """
    unsaid = []
    for side, rest in permutations((one, other)):
        unsaid.append((label := side.label - GENERAL) - naming_keys(rest.text))
        unknown, opening = unsaid[-1] - rest.near - naming_keys(" ".join(rest.headings)), side.text.split()[:2]
        if unknown and (unknown == label or unknown & naming_keys(" ".join(opening))):
            return True
    return all(unsaid)


def _are_twins(one: Saying, other: Saying, first: str, second: str) -> bool:
    """Headings that differ only in their order, or in one word however light, as daily and monthly limits do."""
    own, theirs = words_in(first), words_in(second)
    differing = [pair for pair in zip(own, theirs, strict=False) if pair[0] != pair[1]]
    if len(own) != len(theirs) or len(differing) != 1:
        return bool(differing) and sorted(own) == sorted(theirs)
    return (len(own) > 1 or all(map(_is_a_group, differing[0]))) and all(
        naming_keys(word) - GENERAL - naming_keys(f"{rest.text} {rest.headings}")
        for word, rest in zip(differing[0], (other, one), strict=True)
    )


def _unnamed(one: Saying, other: Saying) -> Iterator[_Heading]:
    """To name one part of "Family Leave Act (FLA)" or "Meals and lodging" is to name the heading."""
    for depth, heading in enumerate(one.headings):
        keys = frozenset(topic_keys(heading))
        parts = (set(topic_keys(part)) - GENERAL for part in _PARTS.split(heading))
        if not (missing := keys - other.near - GENERAL) or any(part and part <= other.near for part in parts):
            continue
        words, places = words_in(heading), {place.lower() for place in _PLACE.findall(heading)}
        lacking = [word for word in words if not missing.isdisjoint(topic_keys(word))]
        is_short = len(words) <= 4
        heads = words[words.index("for") :][:5] if "for" in words else words[-1:] * is_short
        is_a_topic = _A_TASK.search(heading) or not PREPOSITIONS.isdisjoint(words[:-1])
        heads = [] if "?" in heading or (is_a_topic and "for" not in words) else heads
        # Above a section that the other side names, "Administrative leave" is only where that is filed.
        is_filing = keys != missing and any(names(other.about, below) for below in one.headings[depth + 1 :])
        is_filing = is_filing and all(word.endswith(("ive", "ble", "ed")) for word in lacking)
        has_a_name = is_short and not (is_filing or _A_TASK.search(heading)) and all(map(_is_a_name, lacking))
        a_name = (has_a_name and len(lacking) == len(words)) or any(
            _QUALIFIES.fullmatch(word) or (is_short and word in places and _is_a_name(word)) for word in lacking
        )
        yield _Heading(depth, keys - missing, any(map(_is_a_group, heads)), a_name, has_a_name)


def _is_a_group(word: str) -> bool:
    return any(one in _GROUPS or one in table("person_nouns") for one in (word, *singulars(word)))


def _is_a_name(word: str) -> bool:
    """No everyday noun or verb, as "dental" and "Lisbon" are not."""
    return not (is_noun(word) or word in table("verbs") or _COMMON_NOUN.fullmatch(word))


def _are_parallel(one: Saying, other: Saying, own: _Heading, theirs: _Heading) -> bool:
    """As "Basic plan" and "Premium plan" are, or two words side by side, or two with the same subheading."""
    first, second = words_in(one.headings[own.depth]), words_in(other.headings[theirs.depth])
    share_an_end = (first[0] == second[0] or first[-1] == second[-1]) and abs(len(first) - len(second)) < 2
    share_half = own.named == theirs.named and 2 * len({*first} & {*second}) >= min(len(first), len(second))
    are_beside, below = one.headings[: own.depth] == other.headings[: theirs.depth], one.headings[own.depth + 1 :]
    are_of_a_kind = (are_beside and own.depth > 0) or (bool(below) and below == other.headings[theirs.depth + 1 :])
    return (
        (share_an_end and share_half)
        or (len(first) == len(second) == 1 and are_of_a_kind)
        or (are_beside and own.a_group and theirs.a_group)
    )
