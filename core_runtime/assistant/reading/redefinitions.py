"""Reads the definition in a correction, and rejects a mere remark about the term ("a weir is also a trap")."""

import re
from dataclasses import dataclass

from core_runtime.assistant.english.lexicon import (
    ARTICLES,
    FUNCTION_WORDS,
    NUMBERS,
    PREPOSITIONS,
    closed,
    is_adverb,
    is_noun,
    table,
)
from core_runtime.assistant.english.nouns import singulars
from core_runtime.assistant.english.verbs import base_of_participle
from core_runtime.assistant.reading.question import Term
from core_runtime.assistant.reading.question_reader import QuestionReader, could_be_term, split_words

_COPULA = re.compile(
    r"(?:\s+(?:actually|really))?"
    r"(?:\s+(?P<verb>(?:is|are) defined as|is short for|should be|is|are|means?|refers? to|stands for)"
    r"|(?:(?<=\bit)|(?<=\bthat))['’]?s|(?<=\bthey)(?P<plural>['’]re)|(?<=\w)(?P<colon>:))"
    r"(?:\s+(?:actually|really|in fact))?:?\s+",
    re.IGNORECASE,
)
_INSTEAD = re.compile(
    r"(?:n['’]t|\s+not)\s[^,;.]+?(?:[,;]?\s+but|[,;.]\s+(?:it['’]?s|it is|they['’]re|they are))(?=\s)", re.IGNORECASE
)
_NUMBERED = re.compile(r"(.+?)\s*\((\d{1,3})\)")
_THE_DEFINITION = re.compile(
    r"\s*(?:the|its|a) (?:(?:correct|right|real|proper|actual|better) )?(?:definition|meaning|answer)(?: of |$)",
    re.IGNORECASE,
)
_SAYS_MORE = re.compile(r";|[a-z)]{3}[.!]\s+\S|\b(?:and|but|while) an? (?:\S+ ){1,3}(?:is|means)\b")
_A_REMARK = re.compile(
    r"^(?:a (?:bit|little|lot|tad)\b|the (?:other|opposite|same|first|second|third|last|wrong|right)(?: \w+)?$"
    r"|(?:any|every|some)thing (?:but|else|different|like)\b)"
    r"|\b(?:i|me|my|wrong (?:answer|definition|meaning|sense)|you (?:said|gave|are|['’]re))\b(?![/.-]\w)|, you \w+$"
    r"|\b(?:than|like) (?:that|this)$",
    re.IGNORECASE,
)
_POINTS = closed("this that these those my your his her its our their each no there here")
_OPENS_A_GLOSS = (ARTICLES | NUMBERS) | closed(
    "any all each some several something someone somebody anything anyone what whatever when where how whoever"
)


@dataclass(frozen=True, slots=True)
class Definition:
    """A definition that a user gave.

    `term` is None if the subject was a pronoun such as "it". `number` selects one of the term's senses. `denies` is
    true for the form "not X but Y".
    """

    term: Term | None
    number: int | None
    article: str
    plural: bool
    gloss: str
    denies: bool = False


def numbered(text: str) -> tuple[str, int] | None:
    """Split "beam (2)" into the term and its sense number. None if there is no number."""
    return (found[1], int(found[2])) if (found := _NUMBERED.fullmatch(text)) else None


def read_definition(body: str, questions: QuestionReader) -> Definition | None:
    """Split a correction into a term and its gloss, or return None if it is not a definition.

    A term may itself contain "is" or "means", so the split that gives the longest known term wins.
    """
    if denial := _INSTEAD.search(body):
        body = body[: denial.start()] + " " * len(denial[0]) + body[denial.end() :]
    found = [(copula, one) for copula in _COPULA.finditer(body) if (one := _subject(body, copula, questions))]
    if not found:
        return None
    copula, (term, number, article) = next((pair for pair in found[::-1] if pair[1][0] and pair[1][0].senses), found[0])
    verb, gloss = (copula["verb"] or "is").lower(), " ".join(body[copula.end() :].split())
    if re.fullmatch(r"“[^“”]+”|\"[^\"]+\"", gloss):
        gloss = gloss[1:-1].rstrip(".")
    words = [word.text for word in split_words(gloss)]
    if not any(map(str.isalnum, gloss)) or not words or _SAYS_MORE.search(gloss) or _A_REMARK.search(gloss):
        return None
    if words[0] in ("not", "never", "no", "neither") or (
        verb in ("is", "are", "should be") and not _names_a_thing(words)
    ):
        return None
    return Definition(term, number, article, verb == "are" or bool(copula["plural"]), gloss, bool(denial))


def _subject(body: str, copula: re.Match[str], questions: QuestionReader) -> tuple[Term | None, int | None, str] | None:
    """The term before a copula, the number of its sense, and its article."""
    subject = body[: copula.start()]
    in_quotes = subject.count("“") > subject.count("”") or subject.count('"') % 2
    if in_quotes or not (words := split_words(subject)):
        return None
    if not (term := questions.term(body, words)).senses:
        lead = _THE_DEFINITION.match(subject)
        if subject.strip().lower() in ("it", "that", "they") or (lead and not subject[lead.end() :].strip()):
            return None, None, ""
        # Markup and "the definition of" are blanked, so that the term keeps its place in the prompt.
        subject = (" " * lead.end() + subject[lead.end() :] if lead else subject).replace("*", " ")
        if not (words := split_words(subject)):
            return None
        term = questions.term(subject, words)
    number = None
    if not term.senses and (sense := numbered(subject)) and (named := split_words(sense[0])):
        words, term, number = named, questions.term(subject, named), sense[1]
    unlike_a_term = words[0].text in _POINTS or not could_be_term(words) or re.search(r"[,;:.!]\s", subject)
    if not term.senses and (number is not None or copula["colon"] or unlike_a_term):
        return None
    return term, number, words[0].text if words[1:] and term.span[0] == words[1].start else ""


def _names_a_thing(words: list[str]) -> bool:
    """Whether words are a noun phrase, unlike "wet", "made of concrete", "smaller than a dam" or "also a trap"."""
    first = words[0]
    if len(words) < 2 or first in _OPENS_A_GLOSS:
        return len(words) > 1
    if first in FUNCTION_WORDS or is_adverb(first) or first in ("like", "ok", "okay", "quite", "very", "too", "rather"):
        return False
    is_thing = is_noun(first) or any(map(is_noun, singulars(first)))
    describes = first in table("adjectives") or base_of_participle(first) or words[1] == "than"
    return is_thing or not (describes and words[1] in PREPOSITIONS | ARTICLES)
