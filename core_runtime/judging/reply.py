"""Tells what a reply claims from what it says of itself: that it cannot answer, or that it is glad to help.

It goes by who a clause is about. One about the speaker, the sources or a word itself says nothing of the subject.
"""

import re
from collections.abc import Iterator
from itertools import groupby, pairwise
from typing import Literal, NamedTuple

from core_runtime.judging.stance import is_only_a_side
from core_runtime.statements.framing import bare, is_framing
from core_runtime.statements.words import ATTRIBUTION, OPENING_MARKS, content_keys
from core_runtime.text.sentences import blanked

PartKind = Literal["claim", "decline", "referral", "talk"]

_MARKUP = re.compile(
    r"!?\[(?=[^\]\n]{0,200}\]\()|\]\([^)\n]{0,500}\)|[*`]+|(?<!\w)_+|_+(?!\w)|</?[a-z]{1,6} ?/?>|【[^】\n]{0,80}】"
)
_SOURCE = (
    r"(?:hand|guide)book|manual|passages?|documents?|documentation|docs|sources?|context|knowledge base|glossary|faq|"
    r"materials?|articles?|pages?|sections?|text|packs|guidance|information|help cent(?:er|re)"
)
_INSIDE = r"[^()\[\]\n]{0,80}"
_CITATION = re.compile(
    rf"(?im)[(\[](?:(?:see|from|per|in|based on|as \w+ in) )?(?:the )?(?:\w+ )?(?:{_SOURCE}|ref)\b{_INSIDE}[)\]]"
    rf"|[(\[]{_INSIDE}\.(?:md|html?|pdf|docx)\b{_INSIDE}[)\]]"
    r"|^[^\w\n]{0,9}(?:sources?|references?|see also) *:.*|^\[\d+\]:? \S+$"
    rf"|,? (?:according to|as \w+ in|based on) (?:the |our )?(?:\w+ )?(?:{_SOURCE})(?: \d)?(?=[,.]|$)"
)
_JOINT = re.compile(
    r"(?i)(?:[;:]| ?[—–]| -)\s+|—|\s(?=but\s)"
    r"|,\s+(?=(?:but|so|though|although|however|and I|I|we|it|that|they|you|the|this|an?)\b|x{3})"
)
_FIGURE = re.compile(r"[\d@]")
# "In 100 words" and "these 5 steps" count the reply's own parts.
_STATES_A_FIGURE = re.compile(r"\d(?!\d* (?:words|sentences|steps|points)\b)")
_QUOTED = re.compile(r'“[^”]{0,300}”|"[^"]{0,300}"')
_TITLES = re.compile(r"(?:\W*(?:and |or )?\(?\d\) x+)+\W*")
_ASIDE = re.compile(r"(?i)\s*(?:as an? (?:\w+ )?)?[^\s\d@]+(?:\s+[^\s\d@]+)?\s*")
_TOPIC = re.compile(r"(?i)\W*(?:to|for|on|about|regarding|concerning|as (?:for|to))\b[^\d@;:—]*, I\W")
_SPEAKER = re.compile(r"(?<![A-Z][a-z][a-z] )\bI\b(?![-/.])|\b(?:[Mm]y(?! [A-Z])|me)\b")
_OPINION = re.compile(
    rf"(?i){OPENING_MARKS}(?:(?:and|but|so|though|however),? )?(?:I(?:['’]\w+| would| can| do| am)? (?:\w+ly )?"
    r"(?:think|believe|guess|suspect|assume|understand|say|found|confirm|tell you|afraid|sure|recall)(?: that)?,? "
    r"(?!(?:no|nothing|so|not)\b)|my (?:\w+ )?\w+ is(?: that)? |(?:as far as|from what) I \w+(?: \w+)?, |to my \w+, )?"
)
_NOT = r"(?:\b(?:not|no|never|nothing|none|neither|nor|cannot|nowhere|un(?:able|aware|familiar|sure|clear))\b|n['’]t\b)"
_OUT = r"\b(?:outside|beyond|lack\w*|silent|missing|absent|omits?|declin\w+)\b"
_SAYING = (
    r"(?:say|said|mention|specif|stat|cover|contain|includ|address|defin|provid|list|describ|explain|discuss|appear|"
    r"find|found|use|detail|giv|offer|ha[sv]|tell|answer|indicat|refer|spe[al]|go|show|match|entr|inform|such|about)\w*"
)
_DECLINES = re.compile(
    rf"(?i)\b(?:I|my)\b(?:(?!\b(?:you|it|they|there|think|recommend|afraid)\b).){{0,30}}(?:{_NOT}|{_OUT})"
    r"(?! (?:\w+ly )?(?:think|believe|recommend))"
    rf"|(?:{_NOT}|{_OUT}).{{0,60}}\b(?:I|my|me)\b"
    rf"|\b(?:{_SOURCE})\b(?:(?!\b(?:says?|states?|you)\b).){{0,40}}"
    rf"(?:(?:says? )?{_NOT} (?:\w+ ){{0,3}}{_SAYING}|{_OUT})"
    rf"|(?:{_NOT}|{_OUT})(?: \S+){{0,6}} (?:in|by|from|of|within|something|what|anything) (?:any of )?"
    rf"(?:the|our|these) (?:\w+ ){{0,2}}(?:{_SOURCE})\b"
    rf"|{_NOT}(?: \S+){{0,6}} (?:term|word|phrase|concept)\b(?! of)|\b(?:term|word|phrase)\b(?: \S+){{0,3}} \w*{_NOT}"
    rf"|\b(?:no|not (?:have )?enough|insufficient) (?:\w+ )?"
    r"(?:information|idea|mention|reference|definition|meaning|such)\b|^nothing (?:on|about)\b"
    rf"|^(?:it|they) (?:\w+ )?\w*{_NOT} (?:\w+ )?"
    r"(?:explain|say|discuss|provide (?:\w+ )?(?:information|instructions|details))"
    r"|\b(?:not |im)possible to (?:answer|say|tell|determine)\b"
    rf"|^\W*unable to \w+|{_NOT} (?:\w+ )?(?:mention|defin|specif)\w+|\b(?:typo|misspel\w+)\b"
)
_REFERS = re.compile(
    r"(?i)(?:^|\b(?:please|can|could|should|may|might|to|try|recommend|suggest|off)\s)(?:\w+ly )?"
    r"(?:contact|reach|get in touch|check|ask|consult|refer|visit|speak|talk|try|call|help|advise|clarify)(?:ing)?\b"
)
_ON_THE_SOURCES = re.compile(rf"(?i)(?:the|our) (?:\w+ ){{0,2}}(?:{_SOURCE}|guide) (?:\w+ )?(?!say|stat){_SAYING}")
_OFFERS = re.compile(
    r"(?i)^(?:\w+ )?(?:happy|glad|sorry|apologies|thanks?|hope|feel free|let (?:me|us))\b|^\w+(?: \w+)?!$"
    r"|^(?:have an?|enjoy|good luck)(?: \w+){1,4}!$"
)
_FOR_MORE = re.compile(
    r"(?i)\b(?:for|any|have|need|with) (?:\w+ ){0,2}(?:questions|details|specifics|more|further|advice)\b"
)


class ReplyPart(NamedTuple):
    """A `referral` says whom else to ask, or what else the sources hold. It is a claim, unless the reply declines."""

    start: int
    end: int
    kind: PartKind


def without_markup(text: str) -> str:
    """Markdown's marks and citations are blanked, so that places in the text stay the same."""
    return blanked(_CITATION, blanked(_MARKUP, text))


def plain_claim(sentence: str) -> str:
    """What a sentence asserts, without its list marker, its tags, or an opening that says whence it is known."""
    sentence = bare(sentence)
    for opening in (ATTRIBUTION, _OPINION):
        if (found := opening.match(sentence)) and found[0].strip(' "“('):
            sentence = sentence[found.end() :]
    sentence = re.sub(r" (?=[,.;:)](?: |$))", "", " ".join(sentence.replace("|", ", ").split())).strip(", ")
    return sentence[:1].upper() + sentence[1:]


def parts_of(sentence: str) -> Iterator[ReplyPart]:
    """A sentence is one part, unless one clause of it is about the reply and another is not."""
    line = sentence.strip()
    is_a_heading = line.startswith("#") or line.endswith(":")
    if line.rstrip('"”').endswith("?") or (is_a_heading and not _STATES_A_FIGURE.search(plain_claim(line))):
        yield ReplyPart(0, len(sentence), "decline" if line.endswith(":") and _kind(line) == "decline" else "talk")
        return
    starts = [0, *(found.end() for found in _JOINT.finditer(_unquoted(sentence))), len(sentence)]
    clauses = [ReplyPart(start, end, _kind(sentence[start:end])) for start, end in pairwise(starts)]
    is_an_aside = _ASIDE.fullmatch(sentence[: starts[1]]) or _TOPIC.fullmatch(sentence[: starts[1] + 2])
    if clauses[1:] and clauses[0].kind == "claim" != clauses[1].kind and is_an_aside:
        # A word or two, or its topic, may open a clause about the reply: "Sadly, I cannot say", "On fees, I cannot".
        clauses[0] = clauses[0]._replace(kind="talk")
    if {one.kind for one in clauses} >= {"claim", "referral"}:
        clauses = [one._replace(kind="claim") if one.kind == "referral" else one for one in clauses]
    for kind, run in groupby(clauses, lambda one: one.kind):
        own = list(run)
        yield ReplyPart(own[0].start, own[-1].end, kind)


def _kind(clause: str) -> PartKind:
    said = _unquoted(claim := plain_claim(clause))
    if _DECLINES.search(said):
        return "decline"
    if _TITLES.fullmatch(_unquoted(clause)):
        return "referral"
    if _FIGURE.search(said):
        return "claim"
    is_empty = not content_keys(claim) or is_only_a_side(claim) or is_framing(said)
    if is_empty or _SPEAKER.search(said) or _OFFERS.match(said) or (_REFERS.search(said) and _FOR_MORE.search(said)):
        return "talk"
    return "referral" if _REFERS.search(said) or _ON_THE_SOURCES.match(said) else "claim"


def _unquoted(text: str) -> str:
    return _QUOTED.sub(lambda found: "x" * len(found[0]), text)
