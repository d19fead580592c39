"""Reads a plain "yes" or "no" out of free text. What is less plain is left to a judge."""

import re
from collections.abc import Iterator

from core_runtime.assistant.english.lexicon import ARTICLES, AUXILIARIES
from core_runtime.judging.changed_values import asserted_values
from core_runtime.judging.claim import Stance
from core_runtime.statements.framing import bare
from core_runtime.text.negation import is_denied
from core_runtime.text.sentences import sentences_of
from core_runtime.text.tokens import open_contractions
from core_runtime.text.values import compare_values, values_in

_RIGHT = "(?:right|correct|true|accurate|the case)"
_EDGE = r"(?:^|(?<=[,;:—–(]) ?|(?<= - )|(?<=\bbut )|(?<=\bso )|(?<=\banswer is )|(?<=\bis a )|(?<=\bsay )(?!\w+, but))"
_ENDS = r"(?= ?(?:[,.;:!—–)]|- |$))"
_IT_IS = r"\b(?:it|they|you|we|he|she|there) (?:\w+ly |sure )?(?:is|are|does|do|can|will|has|have)"
_YES = re.compile(
    rf"{_EDGE}(?:(?:yes|yep|yeah|yup|indeed)\b|(?:{_RIGHT}|affirmative|confirmed|exactly|you bet|spot on){_ENDS})"
    rf"|\b(?:that|this|it|you|statement|claim) (?:is|are) (?:\w+ly |indeed |quite )?(?:{_RIGHT}|so)(?:{_ENDS}| that\b)"
    rf"|^(?:of course |sure )?{_IT_IS}{_ENDS}|^i (?:think|believe|am afraid) so\b"
)
_NO = re.compile(
    rf"{_EDGE}(?:(?:nope|nah|no(?= (?:it|they|you|we|there) ))\b"
    r"|(?:no|never|false|incorrect|wrong|untrue|negative|no way"
    rf"|(?:\w+ly |of course )?not(?: quite| really| exactly| at all| any ?more| yet)?(?: {_RIGHT})?){_ENDS})"
    rf"|\b(?:that|this|it|statement|claim) (?:is|are) (?:\w+ly )?(?:not (?:\w+ly |quite )?(?:{_RIGHT}|so|possible)"
    r"|false|incorrect|wrong|untrue|inaccurate|an? (?:common )?(?:myth|misconception))\b"
    r"|\bi (?:am afraid not|do not (?:think|believe) so)\b|\b(?:on the contrary|the other way)\b"
    rf"|(?:{_EDGE}|afraid |^\w+ly ){_IT_IS} not{_ENDS}"
)
# These also just mean "gladly", so they say yes only if nothing in the reply is denied.
_GLADLY = re.compile(rf"(?:absolutely|definitely|of course|no doubt(?: about it)?|without a doubt){_ENDS}")
_RESERVES = re.compile(
    r"\b(?:but|however|(?:al)?though|except|part(?:ly|ially)|half|almost|close|depends|varies|whether|and no)\b|; if\b"
)
_TRUE_THAT = re.compile(r"(?i)(?:regarding “.*?”: )?is it (?:true|correct|right|the case) that ")
_OPENING, _READ = 3, 4000
_ADDRESSED = {"i": "you", "we": "you", "you": "we"}


def premise_of(question: str) -> str:
    """What a yes-or-no question asks, as a statement. Empty if it is no such question."""
    for start, end in sentences_of(question):
        sentence = question[start:end]
        if found := _TRUE_THAT.match(sentence):
            return sentence[found.end() :].rstrip("?") + "."
        opening, subject, rest = [*sentence.rstrip("?").split(" ", 2), "", ""][:3]
        # "Isn't it so?" is answered as "Is it so?" is.
        verb = open_contractions(opening.lower()).removesuffix(" not")
        if verb in AUXILIARIES | {"have"} and not re.match(r"(?:please )?(?:tell|explain|define|describe)", rest):
            if subject.lower() in ARTICLES:
                subject, rest = f"{subject} {rest.partition(' ')[0]}", rest.partition(" ")[2]
            words = _ADDRESSED.get(subject.lower(), subject), "" if verb in ("do", "does") else verb, rest
            return " ".join(filter(None, words)) + "."
    return ""


def plain_side(premise: str, reply: str) -> Stance | None:
    """The side that a reply takes in so many words. A yes has no reserve, and a negative premise muddles both."""
    sentences = list(_plain_sentences(reply))
    yes, no = (any(map(pattern.search, sentences)) for pattern in (_YES, _NO))
    is_glad = bool(sentences and _GLADLY.match(sentences[0])) and not is_denied(reply)
    if (yes or is_glad) == no or is_denied(premise):
        return None
    if no:
        is_plain = any(map(_NO.search, sentences[:_OPENING])) and not re.search("depends|varies", sentences[0])
        return "no" if is_plain else None
    is_plain = (is_glad or any(map(_YES.search, sentences[:_OPENING]))) and not any(map(_RESERVES.search, sentences))
    return "yes" if is_plain and not corrects_a_value(premise, reply) else None


def corrects_a_value(premise: str, reply: str) -> bool:
    """Whether the reply gives another value for one of the premise's, and does not assert that one too."""
    said = asserted_values(reply[:_READ])
    found = ({compare_values(one, other) for other in said} for one in values_in(premise))
    return any("different" in own and "same" not in own for own in found)


def is_only_a_side(clause: str) -> bool:
    """As "That's incorrect." is."""
    said = next(_plain_sentences(clause), "").rstrip(".,;:!")
    return bool(_YES.fullmatch(said) or _NO.fullmatch(said))


def _plain_sentences(text: str) -> Iterator[str]:
    text = re.sub(r"[^\w\s.,;:!?'()—–$€£%-]|_", "", text[:_READ].replace("’", "'"))
    for start, end in sentences_of(text):
        sentence = open_contractions(" ".join(bare(text[start:end]).lower().split()))
        if sentence and not sentence.endswith("?"):
            yield sentence
