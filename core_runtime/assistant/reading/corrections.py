"""Reads a correction: an objection such as "No,", and then one definition or one claim."""

import re
from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar

from core_runtime import limits
from core_runtime.assistant.english.lexicon import AUXILIARIES, FUNCTION_WORDS, QUESTION_WORDS
from core_runtime.assistant.english.terms import quoted, term_key
from core_runtime.assistant.knowledge.rows import IS_A
from core_runtime.assistant.reading.question import Intent, Question, Term
from core_runtime.assistant.reading.question_reader import QuestionReader, split_words
from core_runtime.assistant.reading.refusal import Refusal, RefusalReason

if TYPE_CHECKING:
    from core_runtime.assistant.reading.redefinitions import Definition

HOW_TO_CORRECT = "Give one definition or one fact, as in “No, an X is a …”, “No, X means …” or “No, an X is not a Y.”"

_OBJECTION = (
    r"no(?: no)*|nope|nah|wrong|incorrect|correction|actually|in fact|not (?:quite|exactly|really|so|true)|i disagree"
    r"|(?:no )?(?:that|this)(?:['’]?s| is) (?:wrong|incorrect|false|not (?:quite )?(?:right|correct|true|it|so))"
    r"|that isn['’]t (?:quite )?(?:right|correct|true|it|so)|you(?:['’]re| are) (?:wrong|mistaken)"
)
_OPENER = re.compile(
    r"\s*(?:(?:well|hmm+|um+|oh|wait|sorry)[,.…]*\s+)*"
    rf"(?:(?:{_OBJECTION})\s*(?:[,:;.!…—–]+|-+\s|$)\s*|(?:actually|nah|nope|(?<=sorry, )but)\s+"
    r"|no\s+(?=(?:an?|the|it['’]?s|it)\s))+",
    re.IGNORECASE,
)
_COURTESY = re.compile(
    r"(?:[,.;!]\s*(?:please(?: (?:fix|correct|update|change) (?:it|that|this))?|(?:fix|correct) (?:it|that)"
    r"|thanks?(?: you)?|i think|i believe|actually|sorry)|\s(?:lol|thanks))+$",
    re.IGNORECASE,
)
_CONCLUDES = re.compile(r"[.!]\s+(?:so|therefore|thus|hence)\b", re.IGNORECASE)
_PASSIVE = re.compile(r"\s*(.+?) (is|are)(n['’]t| not)? (\w+ by .+)", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Correction:
    """A parsed correction. It has a claim between known terms, a definition, or both, as "a weir is a dam" does."""

    intent: ClassVar[Intent] = Intent.CORRECTION
    text: str
    span: tuple[int, int]
    claim: Question | None
    definition: "Definition | None"

    @property
    def terms(self) -> tuple[Term, ...]:
        defined = self.definition and self.definition.term
        return self.claim.terms if self.claim else (defined,) if defined else ()

    def signature(self) -> list[object]:
        return [self.intent.value, term_key(self.text)]


def after_opener(prompt: str) -> int:
    """Where the prompt goes on after an objection such as "No," or "Actually": 0 if it opens with none."""
    return opener.end() if (opener := _OPENER.match(prompt)) else 0


def read_correction(prompt: str, questions: QuestionReader) -> Correction | Refusal | None:
    """Parse a correction, or refuse one that is too long or unclear.

    None if the prompt is not a correction: it has no opener such as "No,", or a question or an argument follows it.
    """
    if not (start := after_opener(prompt)):
        return None
    # Its patterns are slow to compile, and only a correction needs them.
    from core_runtime.assistant.reading.redefinitions import Definition, read_definition, read_replacement

    end = max(start, len(prompt.rstrip(".! \t\r\n")))
    text = prompt[start:end]
    words = split_words(text)
    if "?" in text or _CONCLUDES.search(text) or (words and words[0].text in QUESTION_WORDS | AUXILIARIES):
        return None
    if end > limits.CORRECTION_CHARACTERS:
        message = f"That correction is over the limit of {limits.CORRECTION_CHARACTERS:,} characters. Shorten it."
        return Refusal(RefusalReason.TOO_LARGE, message, text[:80], (start, end))
    text = _COURTESY.sub("", text).rstrip(".! ")
    # Blanking the opener keeps each term's span where it stands in the prompt.
    body, span = " " * start + text, (start, start + len(text))
    if replacement := read_replacement(body, questions):
        return Correction(text, span, None, replacement)
    claim, read = _passive_claim(body, questions) or questions.claim(body), read_definition(body, questions)
    definition, why = (read, "") if isinstance(read, Definition) else (None, read)
    if claim and not claim.unknown:
        return Correction(text, span, claim, definition)
    if definition:
        return Correction(text, span, None, definition)
    if why and not (claim and claim.relation is IS_A and claim.negated):
        return Refusal(RefusalReason.UNREADABLE, f"I made no proposal, because {why}. {HOW_TO_CORRECT}", text, span)
    if claim and len(claim.unknown) == 1 and FUNCTION_WORDS.isdisjoint(claim.unknown[0].text.lower().split()):
        term = claim.unknown[0]
        message = f"I have no entry for {quoted(term.text, 80)}, so I made no proposal. {HOW_TO_CORRECT}"
        return Refusal(RefusalReason.UNKNOWN_TERM, message, term.text, term.span)
    message = f"I could not tell what should change, so I made no proposal. {HOW_TO_CORRECT}"
    return Refusal(RefusalReason.UNREADABLE, message, text or prompt.strip(), span if text else (0, len(prompt)))


def _passive_claim(body: str, questions: QuestionReader) -> Question | None:
    """Read a passive claim such as "Floods are caused by rain" by rewriting it as a question, which has a phrasing."""
    if not (said := _PASSIVE.fullmatch(body)):
        return None
    asked = questions.question(f"{said[2]} {said[1]} {'not ' * bool(said[3])}{said[4]}?")
    return asked if asked and asked.wanted == "truth" and not asked.unknown else None
