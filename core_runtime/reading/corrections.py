"""Reads a correction: an opener such as "No," and then one definition or one claim."""

import re
from dataclasses import dataclass
from typing import ClassVar

from core_runtime import limits
from core_runtime.english.lexicon import AUXILIARIES, QUESTION_WORDS, closed
from core_runtime.english.terms import quoted, term_key
from core_runtime.reading.question import Intent, Question, Term
from core_runtime.reading.questions import QuestionReader, could_be_term, split_words
from core_runtime.reading.refusal import Refusal, RefusalReason

HOW_TO_CORRECT = "Write a correction as “No, an X is …”, “No, X means …” or “No, an X is not a Y.”"

_OBJECTION = (
    r"no|nope|wrong|incorrect|correction|actually|in fact|not (?:quite|exactly|really|so|true)|i disagree"
    r"|(?:that|this)(?:['’]s| is) (?:wrong|incorrect|false|not (?:quite )?(?:right|correct|true|it|so))"
    r"|that isn['’]t (?:quite )?(?:right|correct|true|it|so)|you(?:['’]re| are) (?:wrong|mistaken)"
)
_OPENER = re.compile(
    rf"\s*(?:(?:{_OBJECTION})\s*(?:[,:;.!…—–]+|-+\s|$)\s*|actually\s+|no\s+(?=(?:an?|the)\s))+", re.IGNORECASE
)
_COPULA = re.compile(
    r"(?:\s+(?:actually|really))?(?:\s+(?P<verb>(?:is|are) defined as|is|are|means?|refers? to|stands for)|"
    r"(?<=\bit)(?P<short>['’]s))(?:\s+(?:actually|really|in fact))?:?\s+",
    re.IGNORECASE,
)
_NUMBERED = re.compile(r"(.+?)\s*\((\d{1,3})\)")
_CONCLUDES = re.compile(r"[.!]\s+(?:so|therefore|thus|hence)\b", re.IGNORECASE)
_DENIES = re.compile(r"(?:not|never|no|neither)\s", re.IGNORECASE)
_POINTS = closed("this that these those my your his her its our their each no there here")


@dataclass(frozen=True, slots=True)
class Definition:
    """ "`term` `verb` `gloss`". A term of None is "it", and `number` picks one of its senses."""

    term: Term | None
    number: int | None
    article: str
    verb: str
    gloss: str


@dataclass(frozen=True, slots=True)
class Correction:
    """It has a claim between known terms, a definition, or both: "a weir is a dam" can be either."""

    intent: ClassVar[Intent] = Intent.CORRECTION
    text: str
    span: tuple[int, int]
    claim: Question | None
    definition: Definition | None

    @property
    def terms(self) -> tuple[Term, ...]:
        defined = self.definition and self.definition.term
        return self.claim.terms if self.claim else (defined,) if defined else ()

    def signature(self) -> list[object]:
        return [self.intent.value, term_key(self.text)]


def read_correction(prompt: str, questions: QuestionReader) -> Correction | Refusal | None:
    """None if the prompt is no correction, as when its opener leads into a question or an argument."""
    if not (opener := _OPENER.match(prompt)):
        return None
    start, end = opener.end(), max(opener.end(), len(prompt.rstrip(".! \t\r\n")))
    text, span = prompt[start:end], (start, end)
    words = split_words(text)
    if "?" in text or _CONCLUDES.search(text) or (words and words[0].text in QUESTION_WORDS | AUXILIARIES):
        return None
    if end > limits.CORRECTION_CHARACTERS:
        message = f"That correction is over the limit of {limits.CORRECTION_CHARACTERS} characters. Shorten it."
        return Refusal(RefusalReason.TOO_LARGE, message, text[:80], span)
    # Blanking the opener keeps each term's span where it stands in the prompt.
    body = " " * start + text
    claim, definition = questions.claim(body), _definition(body, questions)
    if claim and not claim.unknown:
        return Correction(text, span, claim, definition)
    if definition:
        return Correction(text, span, None, definition)
    if claim and len(claim.unknown) == 1:
        term = claim.unknown[0]
        message = (
            f"I have no entry for {quoted(term.text, 80)}, so I made no proposal. "
            "Have it added to a pack first, or say what the term that you are correcting is."
        )
        return Refusal(RefusalReason.UNKNOWN_TERM, message, term.text, term.span)
    message = f"I could not tell what should change, so I made no proposal. {HOW_TO_CORRECT}"
    return Refusal(RefusalReason.UNREADABLE, message, text or prompt.strip(), span if text else (0, len(prompt)))


def _definition(body: str, questions: QuestionReader) -> Definition | None:
    """A term may itself hold "is" or "means", so a split that leaves a known term wins over the first."""
    found = [one for copula in _COPULA.finditer(body) if (one := _split_at(body, copula, questions))]
    chosen = next((one for one in found if one.term and one.term.senses), found[0] if found else None)
    if chosen is None or _DENIES.match(chosen.gloss) or not any(letter.isalnum() for letter in chosen.gloss):
        return None
    # "Water is wet" and "the answer is wrong" say something, but they define nothing.
    return None if chosen.verb in ("is", "are") and " " not in chosen.gloss else chosen


def _split_at(body: str, copula: re.Match[str], questions: QuestionReader) -> Definition | None:
    subject, gloss = body[: copula.start()], " ".join(body[copula.end() :].split())
    verb = (copula["verb"] or "is").lower()
    if re.fullmatch(r"“[^“”]+”|\"[^\"]+\"", gloss):
        gloss = gloss[1:-1].rstrip(".")
    if not (words := split_words(subject)):
        return None
    term, number = questions.term(body, words), None
    if not term.senses and subject.strip().lower() == "it":
        return Definition(None, None, "", verb, gloss)
    if not term.senses and (numbered := _NUMBERED.fullmatch(subject)) and (named := split_words(numbered[1])):
        words, term, number = named, questions.term(body, named), int(numbered[2])
    if not term.senses and (
        number is not None or words[0].text in _POINTS or not could_be_term(words) or re.search(r"[,;:.!]\s", subject)
    ):
        return None
    article = words[0].text if words[1:] and words[0].start < term.span[0] <= words[1].start else ""
    return Definition(term, number, article, verb, gloss)
