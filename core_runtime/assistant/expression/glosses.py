"""Classifies a gloss (a definition's text) by grammatical shape, to fit it into a sentence or else quote it."""

import re
from enum import Enum, auto
from functools import lru_cache
from typing import NamedTuple

from core_runtime.assistant.english import lexicon
from core_runtime.assistant.english.lexicon import ARTICLES, AUXILIARIES, FUNCTION_WORDS, closed, table
from core_runtime.assistant.english.nouns import is_acronym, is_known_noun, plural_phrase
from core_runtime.assistant.english.verbs import is_third_person
from core_runtime.assistant.expression.acronyms import spells
from core_runtime.assistant.expression.gloss_grammar import OPENS_A_CLAUSE, Agreement, has_main_verb, noun_phrase_head
from core_runtime.assistant.expression.gloss_layout import laid_out
from core_runtime.assistant.expression.guard import find_fault
from core_runtime.assistant.expression.spans import Kind, Span, Spans, say
from core_runtime.assistant.knowledge.rows import Sense
from core_runtime.text.negation import NEGATIONS

_LOWER_CASE = re.compile(r"[a-z]+")
# What may stand between a term and its verb: "(SLA)", "or CE", ", often shortened to CD,".
_ASIDE = re.compile(
    r" \([^()]*\)| or [A-Z]{2,}\b|, (?:or|also|often|sometimes|commonly|short for|abbreviated)\b[^.,;:]{1,80},"
)
_COPULA = re.compile(
    rf" (is defined as|is|are|means|refers to|refer to)\b(?! (?:{'|'.join(sorted(NEGATIONS))})\b)(?=\s+\w)"
)
_PROSE_ARTICLE = re.compile(r"“[^”]*”|\"[^\"]*\"|`[^`]*`| (?<=\w )(a|an|the) (?=[a-z]{2})")
# Around these words an article carries meaning, or is no article: "a few", "twice a day", "vitamin a".
_NEEDS_ARTICLE_AFTER = closed(
    "not never half such quite many what once twice times per only vitamin type class group hepatitis letter "
    "variable point side section plan figure set chlorophyll rather"
)
_NEEDS_ARTICLE_BEFORE = (FUNCTION_WORDS | lexicon.NUMBERS) | closed(
    "little lot number couple bit while priori posteriori former latter day week month year hour minute second "
    "first last next rest whole majority minority third quarter fifth tenth"
)


class Shape(Enum):
    NOUN_PHRASE = auto()  # a low dam built across a river
    PREDICATE = auto()  # to check against evidence
    SENTENCE = auto()  # A weir is a low dam.
    EXPANSION = auto()  # Service Level Agreement
    UNSURE = auto()


class Gloss(NamedTuple):
    """A classified gloss, whole. `spans` is empty when it can only be quoted, and only a noun phrase has a `head`."""

    shape: Shape
    text: str
    spans: Spans = ()
    head: Agreement | None = None


def read_gloss(sense: Sense) -> Gloss:
    return _read_gloss(sense.gloss, sense.names, sense.pos)


# Kept by value, because the gates, the lanes and each later run all load an entry anew.
@lru_cache(maxsize=4096)
def _read_gloss(gloss: str, names: tuple[str, ...], pos: str | None) -> Gloss:
    text = laid_out(gloss)
    opening, line_break, rest = text.partition("\n")
    read = _shaped(opening, names, pos)
    if not read.spans or find_fault(read.spans) or (rest and read.shape is Shape.EXPANSION):
        return Gloss(Shape.UNSURE, text)
    if not rest:
        return read
    return Gloss(read.shape, text, (*read.spans, Span(Kind.LINES, line_break + rest)), read.head)


def _shaped(text: str, names: tuple[str, ...], pos: str | None) -> Gloss:
    if restated := _restated(text, names):
        return Gloss(Shape.SENTENCE, text, restated)
    first, _, rest = text.partition(" ")
    lower, lemma = first.lower(), names[0]
    if is_acronym(lemma) and lower not in ARTICLES and ". " not in text and spells(text, lemma):
        return Gloss(Shape.EXPANSION, text, (Span(Kind.NAME, text),))
    if not (first.islower() or first.istitle()):
        return Gloss(Shape.UNSURE, text)
    if pos not in (None, "noun", "n") and (first == lower or lower == "to") and not has_main_verb(text):
        return Gloss(Shape.PREDICATE, text, _prose(lower + text[len(first) :]))
    if not (head := noun_phrase_head(text)):
        return Gloss(Shape.UNSURE, text)
    if lower in ARTICLES:
        article = Span(Kind.LEAD if _can_drop_article("is", rest) else Kind.WORD, lower)
        return Gloss(Shape.NOUN_PHRASE, text, (article, *_prose(rest)), head)
    return Gloss(Shape.NOUN_PHRASE, text, _prose(lower + text[len(first) :]), head)


def _restated(text: str, names: tuple[str, ...]) -> Spans:
    """The gloss as its own sentence, if it opens with the term and a verb."""
    opening, _, rest = text.partition(" ")
    opening = opening.lower()
    for article, body in [("", text), (opening, rest)] if opening in ARTICLES else [("", text)]:
        for name in names:
            if body[:2].lower() != name[:2].lower():
                continue
            for form in (name, plural_phrase(name), name.removesuffix("s")):
                said, after = body[: len(form)], body[len(form) :]
                aside = found[0] if (found := _ASIDE.match(after)) else ""
                after = after[len(aside) :]
                verb = after.split(maxsplit=1)[0].strip(":,") if after.startswith(" ") and after.strip() else ""
                if said.lower().replace("-", " ") == form.lower().replace("-", " ") and _is_finite(
                    verb, after, plural=said.endswith("s")
                ):
                    spelled = said if article or not form[0].islower() else form[0] + said[1:]
                    lead = (Span(Kind.LEAD, article),) if article else ()
                    predicate = _prose(after.strip()) if aside.endswith(",") else _predicate(after)
                    return *lead, Span(Kind.NOUN, spelled + aside), *predicate
    return ()


def _is_finite(verb: str, after: str, *, plural: bool) -> bool:
    if verb in AUXILIARIES:
        return verb not in ("be", "being", "been")
    following = after.split()[1:2]
    if is_known_noun(verb):
        return bool(following) and following[0] in ARTICLES and (is_third_person(verb) or plural)
    return is_third_person(verb) or (plural and verb in table("verbs"))


def _predicate(after: str) -> Spans:
    if not (copula := _COPULA.match(after)):
        return _prose(after.strip())
    first, _, rest = after[copula.end() :].strip().partition(" ")
    if first in ARTICLES and _can_drop_article("is", rest):
        return Span(Kind.COPULA, copula[1]), Span(Kind.LEAD, first), *_prose(rest)
    return Span(Kind.COPULA, copula[1]), *_prose(f"{first} {rest}".strip())


def _can_drop_article(before: str, after: str) -> bool:
    word = _LOWER_CASE.match(after)
    return word is not None and before not in _NEEDS_ARTICLE_AFTER and word[0] not in _NEEDS_ARTICLE_BEFORE


def _can_drop_inner_article(earlier: str, before: str, after: str) -> bool:
    """Whether an article in the middle of a gloss can be dropped, given the two words before it and the text after.

    It is kept where it marks the start of a clause ("the hours an engine has run") and in "a few of the".
    """
    follows_a_noun = earlier in lexicon.DETERMINERS and earlier != "that" and before not in FUNCTION_WORDS
    is_partitive = before == "of" and (earlier in lexicon.DETERMINERS or earlier in lexicon.NUMBERS)
    return _can_drop_article(before, after) and not (before in OPENS_A_CLAUSE or follows_a_noun or is_partitive)


def _prose(text: str) -> Spans:
    """Split text into spans, marking as `ARTICLE` each article that a register may drop. Quoted text is left alone."""
    spans, start = [], 0
    for found in _PROSE_ARTICLE.finditer(text):
        *_, earlier, before = ["", "", *text[max(0, found.start() - 40) : found.start()].lower().split()]
        if found[1] and _can_drop_inner_article(earlier, before, text[found.end() : found.end() + 20]):
            spans += [say(text[start : found.start()]), Span(Kind.ARTICLE, found[1])]
            start = found.end()
    return (*spans, say(text[start:]))
