"""Divides a prompt into sentences, and finds an argument's premises and conclusion among them."""

import re
from dataclasses import dataclass

from core_runtime.assistant.english.lexicon import AUXILIARIES, FUNCTION_WORDS, is_adverb
from core_runtime.text.sentences import TextSpan, statements_of
from core_runtime.text.tokens import open_contractions

_END_MARK = re.compile(r"[.?!;\n]")
_LABEL = re.compile(
    r"\s*(?:[-*•]\s|\(?\d+[.):]\s|(?:premises?(?: \d+)?|P\d+|facts?|rules?|given|question)\s*:)\s*", re.IGNORECASE
)
_OPENER = re.compile(
    r"(?:(?:furthermore|moreover|also|and|but|however|in addition|additionally|now|besides|finally)\b,?"
    r"|(?:suppose|assume|given|remember|note|we know) that\b|suppose\b|assume\b)\s+",
    re.IGNORECASE,
)
_MARKER = (
    r"(?:(?:and )?(?:therefore|hence|thus|consequently|so|ergo|accordingly)\b[,:]?\s*)?"
    r"(?:it follows that|(?:we|i|one) (?:can |may )?conclude that|this (?:means|proves|shows) that)\b"
    r"|(?:and )?(?:therefore|hence|thus|consequently|so|ergo|accordingly|in conclusion|as a result)\b[,:]?"
    r"|^then\b,?|conclusion\s*:|[∴⊢⊨]|\|-"
)
_CONCLUDES = re.compile(
    rf"(?:^|(?<=,)\s*|(?<!\s)\s+(?=[∴⊢⊨]|\|-|(?:and )?(?:therefore|hence|ergo)\b))(?:{_MARKER})\s*", re.IGNORECASE
)
_INSIDE = re.compile(
    r"(?P<subject>[^,]+?) (?:is|are|was|were|does|do|did|will) (?P<marker>therefore|thus|hence|consequently) ",
    re.IGNORECASE,
)
_JOINING = AUXILIARIES | {"and", "or", "but", "if", "unless", "when", "whenever", "so", "since", "because", "that"}
_INITIALLED = re.compile(r"\b(?:[A-Z]\. ?){2,8}(?P<surname>[A-Z][a-z]+)")
_BEFORE_A_SUBJECT = re.compile(r"(?:^|[.;:\n]|\b(?:if|therefore|so|hence|thus|is|does)\b,?)\s*$", re.IGNORECASE)

_SINCE = re.compile(r"(?:since|because) (?P<premises>.+), (?P<conclusion>[^,]+)", re.IGNORECASE)
_BECAUSE = re.compile(r"(?P<conclusion>[^,]+), (?:since|because) (?P<premises>.+)", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Layout:
    """Where an argument's premises and conclusion are in the prompt.

    `run_on` is true if the last premise may be several, separated by commas. `asked` is true if the conclusion is a
    question. `marker` locates a word such as "therefore" inside the conclusion, which is blanked before parsing.
    """

    premises: tuple[TextSpan, ...]
    conclusion: TextSpan
    run_on: bool
    asked: bool
    marker: TextSpan | None = None


def may_be_several(prompt: str) -> bool:
    """Whether the prompt may hold several sentences: it has an end mark before its last character."""
    return bool(_END_MARK.search(prompt, 0, len(prompt) - 1))


def sentences(prompt: str) -> list[TextSpan]:
    """Each sentence without its end mark, list label or opening "furthermore". A line break inside one is a space."""
    spans = []
    for start, stop in statements_of(prompt, _within_initialled_names(prompt)):
        for pattern in (_LABEL, _OPENER):
            start = found.end() if (found := pattern.match(prompt, start, stop)) else start
        if start < stop:
            spans.append((start, stop))
    return spans


def _within_initialled_names(prompt: str) -> set[int]:
    """The positions inside names such as "J. K. Rowling", where a full stop does not end a sentence.

    "P. Q. Rex is a dog" looks similar but is three sentences. So the name must appear somewhere in subject position,
    and none of its initials may appear alone elsewhere.
    """
    if not _INITIALLED.search(prompt):
        return set()
    found = [
        name
        for name in _INITIALLED.finditer(prompt)
        if name["surname"].lower() not in FUNCTION_WORDS and not is_adverb(name["surname"].lower())
    ]
    names = {name[0] for name in found if _BEFORE_A_SUBJECT.search(prompt, max(name.start() - 20, 0), name.start())}
    inside = {at for name in found if name[0] in names for at in range(*name.span())}
    alone = {letter[0] for letter in re.finditer(r"\b[A-Z]\b", prompt) if letter.start() not in inside}
    return inside if all(alone.isdisjoint(re.findall(r"([A-Z])\.", name)) for name in names) else set()


def is_asked(prompt: str, span: TextSpan) -> bool:
    """Whether a sentence is a yes-or-no question."""
    words = re.findall(r"\w+", open_contractions(prompt[slice(*span)].lower()))
    marked = prompt[span[1] :].lstrip().startswith("?")
    return bool(words) and (marked or (words[0] in AUXILIARIES and words[0] not in ("will", "may")))


def layout(prompt: str) -> Layout | None:
    """The parts of an argument, or None if the prompt has no premise and conclusion."""
    spans = sentences(prompt)
    if not spans:
        return None
    *premises, (start, end) = spans
    inside = _INSIDE.match(prompt, start, end) if premises else None
    if inside and _JOINING.isdisjoint(inside["subject"].lower().split()):
        return Layout(tuple(premises), (start, end), False, is_asked(prompt, (start, end)), inside.span("marker"))
    if marker := _CONCLUDES.search(prompt[start:end]):
        before = prompt[start : start + marker.start()].rstrip(", ")
        premises += [(start, start + len(before))] if before else []
        conclusion = (start + marker.end(), end)
        if premises or marker[0].strip(" ,:").lower() in ("therefore", "∴", "⊢"):
            return Layout(tuple(premises), conclusion, bool(before), is_asked(prompt, conclusion))
        return None
    if reasoned := _SINCE.fullmatch(prompt, start, end) or _BECAUSE.fullmatch(prompt, start, end):
        return Layout((*premises, reasoned.span("premises")), reasoned.span("conclusion"), True, False)
    return Layout(tuple(premises), (start, end), False, True) if premises and is_asked(prompt, (start, end)) else None
