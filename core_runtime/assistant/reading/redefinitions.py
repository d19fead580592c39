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
    table,
)
from core_runtime.assistant.english.nouns import is_known_noun
from core_runtime.assistant.english.terms import quoted, term_key
from core_runtime.assistant.english.verbs import base_of_participle
from core_runtime.assistant.reading.question import Term
from core_runtime.assistant.reading.question_reader import QuestionReader, could_be_term, split_words
from core_runtime.text.negation import NEGATIONS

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
_SECOND_DEFINITION = re.compile(r"(?:[;.!]|\b(?:and|but|while)) [Aa]n? ((?:\S+ ){1,3})(?:is|means)\b")
_A_REMARK = re.compile(
    r"(?i:^(?:a (?:bit|little|lot|tad)\b|the (?:other|opposite|same|first|second|third|last|wrong|right)(?: \w+)?$"
    r"|(?:any|every|some)thing (?:but|else|different|like)\b)"
    r"|\b(?:wrong (?:answer|definition|meaning|sense)|you (?:said|gave|are|['’]re))\b|, you \w+$"
    r"|\b(?:than|like) (?:that|this)$)"
    # "I" is also a numeral, as in "Part I", and "ME" an abbreviation.
    r"|\b(?:i|[Mm]e|[Mm]y)\b(?![/.-]\w)|(?:^|[,.;] |\b(?:what|as|that|which|one|and|but|so) )I\b(?![/.-]\w)|\bI['’]"
)
_OF_THE_ANSWER = re.compile(
    r"(?i)(?:(?:an?|the|our|your) )?(?:[\w'’-]+ ){0,4}(?:definition|meaning|answer|sense|version|wording|explanation"
    r"|description|information|info|entry|text|one|mistake|error|misconception|lie)"
    r"(?:$|[,.;]| (?:from|we|you|that we|that you)\b)"
)
_IN_QUOTES = r"""[“"‘'].+?[”"’']"""
_REPLACEMENTS = [
    re.compile(form, re.IGNORECASE | re.DOTALL)
    for form in (
        rf"(?:replace|change) (?P<old>{_IN_QUOTES}|.+?) (?:with|to|by) (?P<new>.+)",
        rf"(?P<old>{_IN_QUOTES}) should (?:be|read|say) (?P<new>{_IN_QUOTES})",
        r"(?:it['’]?s|it is|(?:it|that) should (?:be|read|say)) (?P<new>(?!an? )[^,;]+),?"
        r" (?:not|instead of) (?P<old>.+)",
    )
]
_PLACE = re.compile(r"(?i)\bin the (?:definition|entry) (?:of|for) ([^,:]+)(?:[,:]|$)")
_POINTS = closed("this that these those my your his her its our their each no there here")
_OPENS_A_GLOSS = (ARTICLES | NUMBERS) | closed(
    "any all each some several something someone somebody anything anyone what whatever when where how whoever"
)


@dataclass(frozen=True, slots=True)
class Definition:
    """A definition that a user gave.

    `term` is None if the subject was a pronoun such as "it". `number` selects one of the term's senses. `denies` is
    true for the form "not X but Y", and `expands` for "X stands for Y". With `in_place_of`, the gloss is only the new
    wording of that part of the definition.
    """

    term: Term | None
    number: int | None
    article: str
    plural: bool
    gloss: str
    denies: bool = False
    expands: bool = False
    in_place_of: str = ""


def numbered(text: str) -> tuple[str, int] | None:
    """Split "beam (2)" into the term and its sense number. None if there is no number."""
    return (found[1], int(found[2])) if (found := _NUMBERED.fullmatch(text)) else None


def read_definition(body: str, questions: QuestionReader) -> Definition | str | None:
    """Split a correction into a term and its gloss. If it only looks like a definition, say why it is none.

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
    if not any(map(str.isalnum, gloss)) or not words:
        return None
    expands = verb in ("stands for", "is short for")
    if _A_REMARK.search(gloss) or (term is None and _OF_THE_ANSWER.match(gloss)):
        return "that reads as a remark on my answer, and does not say what is right"
    if (second := _SECOND_DEFINITION.search(gloss)) and not (term and term_key(second[1]) == term_key(term.text)):
        return f"that also defines {quoted(second[1].strip())}, which needs a correction of its own"
    if words[0] in NEGATIONS:
        return "that says what it is not, and not what it is"
    if verb in ("is", "are", "should be") and not _names_a_thing(words):
        return f"{quoted(gloss, 60)} says something of it, and does not name the kind of thing that it is"
    return Definition(term, number, article, verb == "are" or bool(copula["plural"]), gloss, bool(denial), expands)


def read_replacement(body: str, questions: QuestionReader) -> Definition | None:
    """Reads "replace “X” with “Y”" or "“X” should be “Y”", of the last term or "in the definition of" a named one."""
    place = _PLACE.search(body)
    words = split_words(named := " " * place.start(1) + place[1]) if place else ()
    change = (body[: place.start()] + body[place.end() :] if place else body).strip()
    if not (found := next(filter(None, (form.fullmatch(change) for form in _REPLACEMENTS)), None)):
        return None
    old, new = (" ".join(found[name].strip("“”\"‘’'").split()) for name in ("old", "new"))
    term = questions.term(named, words) if words else None
    return Definition(term, None, "", False, new, in_place_of=old) if old and new else None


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
    describes = first in table("adjectives") or base_of_participle(first) or words[1] == "than"
    return is_known_noun(first) or not (describes and words[1] in PREPOSITIONS | ARTICLES)
