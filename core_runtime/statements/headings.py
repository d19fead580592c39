"""Whether the headings of two statements let them differ, as dental and vision, or two plans, may."""

import re
from collections.abc import Iterator, Sequence
from itertools import permutations, product
from typing import NamedTuple

from core_runtime.assistant.english.lexicon import (
    AUXILIARIES,
    DETERMINERS,
    FUNCTION_WORDS,
    PREPOSITIONS,
    PRONOUNS,
    closed,
    is_noun,
    table,
)
from core_runtime.assistant.english.nouns import singulars
from core_runtime.assistant.english.verbs import is_third_person
from core_runtime.assistant.knowledge.rows import Passage, Sense
from core_runtime.statements.framing import bare
from core_runtime.statements.statement import Certainty, Saying, naming_keys, telling_keys, topic_keys
from core_runtime.statements.words import Keys
from core_runtime.text.tokens import words_in

GENERAL = frozenset(
    topic_keys(
        "faq faqs frequently common question answer overview introduction summary quick fact reference glance key "
        "guide guidance handbook manual policy rule procedure process tip detail information update recap checklist "
        "cheat sheet resource link contact help support general other miscellaneous additional further important "
        "know thing topic type page section document highlight essential figure onboarding welcome orientation hire "
        "benefit perk equipment expense work hr company finance requirement definition glossary term step first next "
        "useful helpful handy practical recent latest final short brief top good best back away ahead ready new "
        "necessary quickstart date query"
    )
)
"""Words of a heading that say what kind of page it is, and not whom or what its statements hold for."""
_PEOPLE = closed("staff worker member customer user contractor fellow manager supervisor detailee trainee")
_KINDS = closed("plan tier edition level grade office region site country state branch class package model")
_QUALIFIES = re.compile(
    r"\d{4}|international|domestic|overseas|abroad|foreign|temporary|seasonal|senior|junior|executive|premium|part"
)
_COMMON_NOUN = re.compile(r".*(?:[^su]s|ing|ion|ment|[ae]nce|ity|ness|ship|ure|\d)")
_A_TASK = re.compile(r"(?i)^(?:get|\w{3,}ing) |\bwork\w*$")
_NO_THING = re.compile(r"^\w{3,}ing(?: [a-z]|$)|[?:]$")
_PLACE = re.compile(r"\b(?:[Ii]n|[Ff]or) (?:the )?([A-Z]\w+)")
_POINTS = re.compile(r"(?i)\b(?:this|these|here)\b|^it\b")
_PARTS = re.compile(r"[(),/&:]| (?:and|or) ")


class _Heading(NamedTuple):
    """One that the other side does not name. It may be `a_group` of people or a plan, or `a_name` such as a place's."""

    depth: int
    named: Keys
    a_group: bool
    a_name: bool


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
    stands_alone = _stands_alone(one, other, is_long=len(said) >= 4, is_unfiled=not (own and theirs))
    is_a_case = any(heading.a_group or heading.a_name for heading in unnamed)
    if any(_are_parallel(one, other, *pair) for pair in product(own, theirs)):
        titles = topic_keys(f"{one.headings[-1]} {other.headings[-1]}")
        is_a_copy = one.whole == other.whole and len(said) >= 3 and (stands_alone or not said.isdisjoint(titles))
        return Certainty.DOUBTFUL if is_a_copy and not is_a_case else Certainty.NONE
    if own and theirs and not stands_alone and (len(said) + len(one.values[1:]) < 2 or _POINTS.search(one.text)):
        return Certainty.NONE
    names_a_section = any(names(said, heading) for heading in (*one.headings, *other.headings))
    if names_a_section and not (own and theirs) and any(heading.a_group for heading in unnamed):
        return Certainty.NONE  # A rule for contractors is an exception to the general rule.
    return Certainty.SURE if stands_alone and not is_a_case else Certainty.DOUBTFUL


def _stands_alone(one: Saying, other: Saying, *, is_long: bool, is_unfiled: bool) -> bool:
    """Whether the two say what they are about, where "The unit has 14 beds" leaves that to its heading.

    For that speak the words of their headings that they repeat, and a subject of several words. Against it speaks each
    side whose headings name a thing that the sentences do not, as "Intensive care" does.
    """
    said, repeated, things = one.about.union(other.about, set(one.whole) & set(other.whole)), set[str](), 0
    for side, rest in permutations((one, other)):
        titles = {own: set(topic_keys(own)) - GENERAL for own in side.headings if own not in rest.headings}
        repeated |= said & set().union(*titles.values())
        things += any(keys and keys.isdisjoint(said) and _is_a_thing(heading) for heading, keys in titles.items())
    has_a_subject = _has_a_full_subject(one) and _has_a_full_subject(other)
    weight = 2 * (min(len(repeated), 2) + has_a_subject + is_unfiled) + is_long
    return len(said) > 1 and weight >= max(2 * things, 1) + (things > 1)


def _is_a_thing(heading: str) -> bool:
    """Not a task, a question or a lead-in, under which a statement from elsewhere is often repeated."""
    words = words_in(heading)
    return len(words) < 4 and FUNCTION_WORDS.isdisjoint(words) and not _NO_THING.search(heading)


def _has_a_full_subject(side: Saying) -> bool:
    """As "Wooden pallets" and "The speed limit in the yard" are. "The interest rate" is that of something else."""
    words = words_in(text := bare(side.text).strip())
    verbs = (at for at in range(1, len(words)) if _is_the_verb(words[at - 1], words[at], words[at + 1 : at + 2]))
    subject = words[: next(verbs, 0)]
    telling = [word for word in subject if word not in FUNCTION_WORDS]
    is_definite = len(subject) == 3 and re.match(r"Your |The [a-z]", text)
    is_an_order = any(word == "please" or (word in table("verbs") and not is_noun(word)) for word in subject[:1])
    return side.is_a_cell or (len(telling) > 1 and not (is_definite or is_an_order))


def _is_the_verb(before: str, word: str, after: Sequence[str]) -> bool:
    if word in AUXILIARIES or before in DETERMINERS or not AUXILIARIES.isdisjoint(after):
        return word in AUXILIARIES
    return word in table("verbs") if before.endswith("s") or before in PRONOUNS else is_third_person(word)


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
    return (len(own) > 1 or all(_is_a_group(word) or not topic_keys(word.title()) for word in differing[0])) and all(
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
        is_all_names = len(lacking) == len(words) and all(map(_is_a_name, lacking)) and not _A_TASK.search(heading)
        a_name = (is_short and is_all_names) or any(
            _QUALIFIES.fullmatch(word) or (is_short and word in places and _is_a_name(word)) for word in lacking
        )
        yield _Heading(depth, keys - missing, _names_a_group(heading, one, other), a_name)


def _names_a_group(heading: str, one: Saying, other: Saying) -> bool:
    """A "Guide for managers" says who reads it, which matters only if the sentence has no subject of its own."""
    if "?" in heading:
        return False
    if "for" in (words := words_in(heading)):
        is_for_all = GENERAL.issuperset(topic_keys(words[0])) and _has_a_full_subject(one)
        unsaid = (word for word in words[words.index("for") :][:5] if naming_keys(word) - naming_keys(other.text))
        return not is_for_all and any(map(_is_a_group, unsaid))
    is_a_topic = len(words) > 4 or _A_TASK.search(heading) or not PREPOSITIONS.isdisjoint(words[:-1])
    return not is_a_topic and any(map(_is_a_group, words[-1:]))


def _is_a_group(word: str) -> bool:
    """The headings "Contractors" and "Team plan" each name one, but "Our plans" does not."""
    return word in _KINDS or any(one in _PEOPLE or one in table("person_nouns") for one in (word, *singulars(word)))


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
