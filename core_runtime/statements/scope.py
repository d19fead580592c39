"""What keeps a sentence of a source from meaning what it says: its heading, its lead-in, or the sentence after it."""

import re
from collections.abc import Iterable, Set

from core_runtime.statements.words import content_keys

HeadingPath = tuple[str, ...]
"""Headings, from the outermost."""

REFERS_BACK = re.compile(r"(?i)\W*(?:it|its|they|their|he|she|his|her|this|these|that|those)\b")
"""How a sentence opens if it takes its subject from the one before."""
_UNTRUE = (
    r"myths?|misconceptions?|misunderstandings?|rumou?rs?|fallac\w+|fiction|false|untrue|not true|wrong|incorrect|bad|"
    r"counter-?examples?|anti-?patterns?"
)
_GONE = (
    r"withdrawn|obsolete|superseded|outdated|out of date|repealed|rescinded|retired|archived|deprecated|expired|"
    r"discontinued|no longer \w+(?: \w+)?|old|former|previous"
)
_TEXT = r"examples?|answers?|statements?|claims?|beliefs?|polic(?:y|ies)|rules?|versions?|rates?|terms|guidance|wording"
# The whole heading, its status in brackets or after a dash, or "Myths about …". "Wrong item delivered" is none.
_DISOWNS = re.compile(
    rf"(?i)(?:^\W*|[(\[:—–-] ?)(?:(?:an?|the|some|common|popular|top|\d+) )*(?:{_UNTRUE}|{_GONE})"
    rf"(?: (?:\w+ )?(?:{_TEXT}))?"
    r"(?: (?:in|on|since|as of) [\w ]*\d| #?\d+)?\s*(?:$|[():\]—–])|\b(?:myths?|misconceptions?)\b(?! (?:and|vs|or))"
)
_FOLLOWING_IS_UNTRUE = re.compile(
    rf"(?i)\b(?:following|below|next)\b[^.,]{{0,40}} (?:is|are|was|were|has been|have been) (?:\w+ )?"
    rf"(?:{_UNTRUE}|{_GONE})\W*$"
    r"|\b(?:following|below)\b[^.,]{0,40} no longer\b"
)
_THAT_IS_UNTRUE = re.compile(
    rf"(?i)\W*(?:this|that)(?: \w+)? (?:is|was) (?:an? )?(?:\w+ )?(?:{_UNTRUE}|no longer true)\W*$"
)
_LABEL = re.compile(r"\W*([\w #]{1,24})\W{0,2}:")
_OWNS = re.compile(
    r"(?i)\W*(?:facts?|truth|reality|correct|right|good|current|new|actually|in fact)\b[\w ]{0,12}\W{0,2}[:,]"
)
_EXCEPTION = re.compile(
    r"(?i)\W*(?:(?:however|but|note|though)\W+(?:that )?)?(?:except\w*|unless|the (?:\w+ )?exceptions?|"
    r"(?:this|that|it|these)(?: \w+)? (?:(?:does|do|will) ?n[o'’]t (?:apply|hold|extend)|excludes?|"
    r"(?:only applies|applies only)))\b"
    r"|.{0,60}\b(?:is|are) (?:an? |the )?(?:exceptions?|excluded|exempt(?:ed)?)\b"
)
_LONGEST_NAME = 3
_CONTRAST = re.compile(r"(?i)\W*(?:however|but)\b[^;]{0,50}(?:\b(?:not|no|never|only|cannot)\b|n['’]t)")


def disowns_what_follows(line: str, *, is_heading: bool) -> bool:
    return bool((is_heading and _DISOWNS.search(line.strip("#*_ "))) or _FOLLOWING_IS_UNTRUE.search(line))


def is_disowned(sentence: str, following: str, *, by_section: bool) -> bool:
    """A label such as "Myth:" or "Fact:" outranks the section."""
    label = _LABEL.match(sentence)
    if _THAT_IS_UNTRUE.match(following) or (label and _DISOWNS.match(label[1])):
        return True
    return by_section and not _OWNS.match(sentence)


def is_an_exception(following: str, to: str) -> bool:
    """Whether a sentence takes back part of the rule before it."""
    is_about_it = len(content_keys(following) & content_keys(to)) > 1
    return bool(_EXCEPTION.match(following) or (is_about_it and _CONTRAST.match(following)))


def other_sections(sections: Iterable[HeadingPath], claim: Set[object], question: Set[object]) -> set[HeadingPath]:
    """The sections about a like thing to the one that is named, as "Premium plan" is if the claim names the basic plan.

    The question counts only if the claim names neither.
    """
    sections, found = set(sections), set()
    for section in sections:
        for other in sections:
            if own_and_other := _told_apart(section, other, claim | question):
                own, theirs = own_and_other
                named = claim if own <= claim or theirs <= claim else question
                found |= {section} if theirs <= named and not own <= named else set()
    return found


def _told_apart(section: HeadingPath, other: HeadingPath, said: Set[object]) -> tuple[Set[object], Set[object]] | None:
    """The words in which two parallel headings differ.

    They share all but their first word, or their subheadings, or are each one word under a heading such as "Plans".
    """
    at = next((at for at, pair in enumerate(zip(section, other, strict=False)) if pair[0] != pair[1]), None)
    if at is None:
        return None
    own, theirs = content_keys(section[at]), content_keys(other[at])
    share_a_noun = section[at].lower().split()[1:] == other[at].lower().split()[1:] != []
    are_of_a_kind = " " not in section[at] + other[at] and at and content_keys(section[at - 1].split()[-1]) <= said
    share_a_path = section[at + 1 :] and section[at + 1 :] == other[at + 1 :]
    is_parallel = (share_a_noun or are_of_a_kind or share_a_path) and max(len(own), len(theirs)) <= _LONGEST_NAME
    return (own - theirs, theirs - own) if is_parallel and own - theirs and theirs - own else None
