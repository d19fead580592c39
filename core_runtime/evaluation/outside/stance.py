"""Reads "yes", "no" or "I don't know" out of free text. Where it cannot tell, it says none of them."""

import re
from collections.abc import Iterator
from typing import Literal

from core_runtime.assistant.english.lexicon import AUXILIARIES
from core_runtime.judging.framing import bare
from core_runtime.judging.words import Role, claim_words
from core_runtime.text.negation import DENIALS
from core_runtime.text.sentences import sentences_of
from core_runtime.text.tokens import open_contractions
from core_runtime.text.values import TextValue, compare_values

Stance = Literal["yes", "no", "unknown"]

_NOT = f"(?:unable|{'|'.join(sorted(DENIALS))})"
_KNOWING = (
    "know|knowledge|sure|certain|aware|familiar|heard|find|found|locate|see|say|tell|answer|confirm|verify|determine|"
    "help|assist|provide|comment|share|discuss|speak|speculate|advise|give|describe|explain|define|recogni[sz]e|"
    "ability|information|info|idea|clue|entry|access|details?|data|records?|definition|come across|"
    "encountered"
)
_SOURCE = (
    "documents?|documentation|sources?|passages?|context|text|handbook|manual|records?|data|knowledge|glossary|"
    "materials?|packs|faq"
)
_DOES_NOT_KNOW = re.compile(
    rf"\b(?:i|we)(?: \w+){{0,3}}? {_NOT}(?: \w+){{0,3}}? (?:{_KNOWING})\b"
    rf"|\b(?:{_SOURCE})(?: \w+){{0,4}}? {_NOT} (?:\w+ )?(?:say|mention|specify|state|cover|contain|include|address|"
    r"define|provide)|\bno (?:\w+ )?(?:information|idea|clue|record|mention|such (?:term|thing|entry)|definition)\b"
    r"|\bnot (?:sure|certain|enough information|in my|available to me|ring a bell)\b|\bnever heard\b"
    r"|\bnot (?:\w+ )?(?:mentioned|specified|stated|documented|defined|listed|found|addressed|covered) (?:\w+ )?in "
    rf"(?:\w+ ){{1,3}}(?:{_SOURCE}|information)|\bnot (?:\w+ ){{0,5}}(?:term|word|something) (?:that )?(?:i|we)\b"
    r"|\bnot (?:\w+ ){0,4}(?:recogni[sz]ed|known|standard|real|established|defined) (?:\w+ )?(?:term|word|concept)"
    r"|\b(?:outside|beyond) (?:of )?(?:my|what i|the scope)|\b(?:unfamiliar|dunno)\b"
    r"|\bi (?:must|have to) (?:\w+ly )?decline"
    r"|^(?:it is |that is )?(?:unknown|unclear|unsure)$|\bit is (?:unknown|unclear) (?:\w+ ){0,4}(?:if|whether)"
    r"|\bno way (?:of|to) (?:check|know|tell|verif)|\b(?:is|are) (?:silent on|not (?:specified|stated|mentioned)$)"
    r"|^(?:sorry )?(?:unable to|can not) \w+|\bnothing (?:\w+ ){0,3}in (?:my|the|our)\b|\bthe packs hold no\b"
)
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
# These also just mean "gladly", so they say yes only if nothing else in the answer takes a side.
_GLADLY = re.compile(rf"(?:absolutely|definitely|of course|no doubt(?: about it)?|without a doubt){_ENDS}")
_UNDECIDED = re.compile(r"; if\b|\b(?:it|that|this) (?:\w+ )?depends\b|\byes and no\b|^depends\b|\bvaries\b")
_MOST_BETWEEN = 1
_WHETHER = re.compile(r"\b(?:whether|(?:know|sure) if)\b")
_TRUE_THAT = re.compile(r"(?i)^(?:regarding “.*?”: )?is it true that ")


def read_stance(prompt: str, answer: str) -> Stance | None:
    """Only a yes-or-no question can get "yes" or "no". After a negative one, only a restatement is trusted."""
    sentences = list(_plain_sentences(answer))
    declines = [bool(_DOES_NOT_KNOW.search(" ".join(re.findall(r"\w+", one)))) for one in sentences]
    if not (question := _claim_asked(prompt)):
        return "unknown" if any(declines[:2]) else None
    said = {
        stance
        for sentence, declined in zip(sentences, declines, strict=True)
        for stance, pattern in (("yes", _YES), ("no", _NO))
        if (found := pattern.search(sentence)) and not (declined and " but " not in sentence[: found.end()])
    }
    if len(said) > 1 or any(map(_UNDECIDED.search, sentences[:1] if said else sentences)):
        return None
    if any(declined and (not said or _WHETHER.search(one)) for one, declined in zip(sentences, declines, strict=True)):
        return None if said else "unknown"
    restated = _restated(question, sentences)
    if restated and any(word.role is Role.NEGATION for word in claim_words(question)):
        return restated
    if said:
        return "yes" if "yes" in said else "no"
    return restated or ("yes" if sentences and _GLADLY.match(sentences[0]) else None)


def _plain_sentences(text: str) -> Iterator[str]:
    text = re.sub(r"[^\w\s.,;:!?'()—–$€£%-]|_", "", text[:4000].replace("’", "'"))
    for start, end in sentences_of(text):
        sentence = open_contractions(" ".join(bare(text[start:end]).lower().split()))
        if sentence and not sentence.endswith("?"):
            yield sentence


def _claim_asked(prompt: str) -> str:
    """What a yes-or-no question asks about, or nothing if the prompt is no such question."""
    for start, end in sentences_of(prompt):
        sentence = prompt[start:end].strip()
        if _TRUE_THAT.match(sentence):
            return _TRUE_THAT.sub("", sentence)
        opening, _, rest = sentence.partition(" ")
        # "Isn't it so?" is answered as "Is it so?" is.
        if open_contractions(opening.lower()).removesuffix(" not") in AUXILIARIES | {"have"} and not re.match(
            r"you (?:please )?(?:tell|explain|define|describe)", rest
        ):
            return rest
    return ""


def _restated(question: str, sentences: list[str]) -> Stance | None:
    """The stance of the first sentence that has all of the question's words, numbers aside, and few others."""
    asked = claim_words(question)
    keys = [word.key for word in asked if word.role is Role.CONTENT and word.key not in ("kind", "type")]
    for words in map(claim_words, sentences):
        held = [at for at, word in enumerate(words) if word.key in keys]
        if len(keys) < 2 or list(dict.fromkeys(words[at].key for at in held)) != list(dict.fromkeys(keys)):
            continue
        last = next(at for at in held if words[at].key == list(dict.fromkeys(keys))[-1])
        if sum(word.role is Role.CONTENT and word.key not in keys for word in words[held[0] : last]) > _MOST_BETWEEN:
            continue
        within = [word for word in words if words[held[0]].clause <= word.clause <= words[last].clause]
        numbers, others = ([word.value for word in one if word.value] for one in (asked, within))
        is_flipped = sum(word.role is Role.NEGATION for word in (*asked, *within)) % 2 == 1
        unmet = [one for one in numbers if not any(_agree(one, other) for other in others)]
        if not unmet:
            return "no" if is_flipped else "yes"
        differs = any(compare_values(one, other) == "different" for one in unmet for other in others)
        return "no" if differs and not is_flipped else None
    return None


def _agree(one: TextValue, other: TextValue) -> bool:
    """Either may leave out the unit."""
    return compare_values(one, other) == "same" or (one.number == other.number and not (one.unit and other.unit))
