"""Classifies a gloss (a definition's text) by grammatical shape, to fit it into a sentence or else quote it."""

import re
from dataclasses import dataclass
from enum import Enum, auto
from functools import lru_cache

from core_runtime.assistant.english import lexicon
from core_runtime.assistant.english.lexicon import ARTICLES, AUXILIARIES, FUNCTION_WORDS, PREPOSITIONS, closed, table
from core_runtime.assistant.english.nouns import is_acronym, looks_plural, plural_phrase, singulars
from core_runtime.assistant.english.verbs import base_of_participle, is_third_person
from core_runtime.assistant.expression.guard import find_fault
from core_runtime.assistant.expression.spans import Kind, Span, Spans, say
from core_runtime.assistant.knowledge.rows import Sense

_MAX_CHARACTERS = 600
_BULLET = re.compile(r"^\s*(?:[-*•]|\d+[.)])\s+")
_SENTENCE_END = re.compile(r"[.!?][\"”’)]*(?=\s+[\"“(]?[A-Z0-9])")
_ABBREVIATED = re.compile(
    r"(?:\b[A-Za-z]|\b(?:al|approx|ca|cf|Co|Corp|Dr|etc|Figs?|Inc|Ltd|Mrs?|Ms|No|Prof|spp?|ss|St|var|viz|vs))\.$"
)
_WORD, _BRACKETED, _LOWER_CASE = re.compile(r"[\w'’-]+"), re.compile(r"\([^)]*\)"), re.compile(r"[a-z]+")
_NAME_WITH_A_BANG = re.compile(r"\b[A-Z]\w*!$")
# What may stand between a term and its verb: "(SLA)", "or CE", ", often shortened to CD,".
_ASIDE = re.compile(
    r" \([^()]*\)| or [A-Z]{2,}\b|, (?:or|also|often|sometimes|commonly|short for|abbreviated)\b[^.,;:]{1,80},"
)
_OPENS_A_CLAUSE = lexicon.QUESTION_WORDS | closed("that if because unless while whether until although")
_OPENS_A_PHRASE = ARTICLES | closed(
    "any one something someone somebody anything anyone all each every those either another two three several some"
)
_DEFINING_VERBS = closed("comprise consist denote describe encompass include involve refer represent")
_COPULA = re.compile(r" (is defined as|is|are|means|refers to|refer to)\b(?! (?:not|never|no)\b)(?=\s+\w)")
_PROSE_ARTICLE = re.compile(r"“[^”]*”|\"[^\"]*\"|`[^`]*`|(?<=\w) (a|an|the) (?=[a-z]{2})")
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


@dataclass(frozen=True, slots=True)
class Gloss:
    """A classified gloss. `spans` is empty when it can only be quoted, and `cut` is true if it was shortened."""

    shape: Shape
    text: str
    spans: Spans
    cut: bool


def read_gloss(sense: Sense) -> Gloss:
    # Evaluation traces which glosses a turn reads, so the cache must not hide the read.
    return _read_gloss(sense, sense.gloss)


@lru_cache(maxsize=4096)
def _read_gloss(sense: Sense, gloss: str) -> Gloss:
    whole = _one_line(gloss)
    text = _shortened(whole)
    shape, spans = _shaped(sense, text)
    if spans and find_fault(spans):
        shape, spans = Shape.UNSURE, ()
    return Gloss(shape, text, spans, len(text) < len(whole))


def _one_line(gloss: str) -> str:
    """Paragraphs and lists as running text."""
    if "\n" not in gloss:
        return " ".join(gloss.split())
    text, in_list = "", False
    for line in filter(None, (" ".join(line.split()) for line in gloss.split("\n"))):
        item = _BULLET.match(line)
        if text and (item or in_list) and text[-1] not in ".,;:!?" and not text.endswith((" and", " or")):
            text += ";" if item and in_list else ":" if item else "."
        text, in_list = f"{text} {line[item.end() :] if item else line}".lstrip(), bool(item)
    return text


def sentence_ends(text: str) -> list[int]:
    """Where sentences end, outside brackets and quotations and not at an abbreviation."""
    return [
        end.end()
        for end in _SENTENCE_END.finditer(text[:20_000])
        if not _NAME_WITH_A_BANG.search(text[max(0, end.start() - 30) : end.start() + 1])
        and not _ABBREVIATED.search(text[max(0, end.start() - 8) : end.start() + 1])
        and text.count("(", 0, end.end()) <= text.count(")", 0, end.end())
        and text.count("“", 0, end.end()) <= text.count("”", 0, end.end())
    ]


def _shortened(text: str) -> str:
    if len(text) <= _MAX_CHARACTERS or not (ends := sentence_ends(text)):
        return text
    return text[: max((end for end in ends if end <= _MAX_CHARACTERS), default=ends[0])]


def _shaped(sense: Sense, text: str) -> tuple[Shape, Spans]:
    if restated := _restated(sense, text):
        return Shape.SENTENCE, restated
    if is_acronym(sense.lemma) and _is_expansion(sense.lemma, text):
        return Shape.EXPANSION, (Span(Kind.NAME, text),)
    first, _, rest = text.partition(" ")
    lower = first.lower()
    if not (first.islower() or first.istitle()) or _has_main_verb(text):
        return Shape.UNSURE, ()
    if sense.pos not in (None, "noun", "n") and (first == lower or lower == "to"):
        return Shape.PREDICATE, _prose(lower + text[len(first) :])
    if lower in ARTICLES and rest:
        return Shape.NOUN_PHRASE, (
            Span(Kind.LEAD if _can_drop_article("is", rest) else Kind.WORD, lower),
            *_prose(rest),
        )
    if lower in _OPENS_A_PHRASE or _opens_a_bare_phrase(first, rest):
        return Shape.NOUN_PHRASE, _prose(lower + text[len(first) :])
    return Shape.UNSURE, ()


def _opens_a_bare_phrase(first: str, rest: str) -> bool:
    """Whether a gloss with no article starts as a noun phrase: "money paid to ...", "electromagnetic radiation"."""
    word, following = first.lower(), rest.partition(" ")[0]
    if word in FUNCTION_WORDS or is_third_person(word) or base_of_participle(word) or following[:1].isupper():
        return False
    if word in table("adjectives"):
        head = next((one for one in rest.lower().split() if one not in table("adjectives")), "").strip(".,;")
        return _needs_no_article(head) and "-" not in word
    return _needs_no_article(word) and (word not in table("verbs") or following in ("that", "which", "of"))


def _needs_no_article(word: str) -> bool:
    return word in table("mass_nouns") or any(lexicon.is_noun(one) for one in singulars(word))


def _has_main_verb(text: str) -> bool:
    """Whether the first sentence may have a finite verb before any subordinate clause, and so be no mere phrase."""
    ends = sentence_ends(text) if ". " in text else ()
    words = _WORD.findall(_BRACKETED.sub("", text[: ends[0]] if ends else text).lower())
    for at, word in enumerate(words):
        if word in _OPENS_A_CLAUSE:
            return False
        before = words[at - 1] if at else ""
        if word in AUXILIARIES and word not in ("be", "being", "been") and before not in ARTICLES | {"to"}:
            return True
        if not at or before in FUNCTION_WORDS:
            continue
        if _is_plural_verb(word, before):
            return True
        if word[-1] == "s" and is_third_person(word):
            after = words[at + 1] if at + 1 < len(words) else ""
            as_noun = any(map(lexicon.is_noun, singulars(word))) or before in table("adjectives")
            if not as_noun or after in ARTICLES or (at <= 2 and after not in PREPOSITIONS | _OPENS_A_CLAUSE):
                return True
    return False


def _is_plural_verb(word: str, before: str) -> bool:
    """Whether a word could be the verb of a plural subject: "federal organizations include ..."."""
    if word in _DEFINING_VERBS:
        return True
    is_verb = word in table("verbs") and not base_of_participle(word) and word not in table("adjectives")
    return is_verb and looks_plural(before) and not lexicon.is_noun(word) and word not in FUNCTION_WORDS


def _restated(sense: Sense, text: str) -> Spans:
    """The gloss as its own sentence, if it opens with the term and a verb."""
    opening, _, rest = text.partition(" ")
    for article, body in (("", text), *([(opening.lower(), rest)] if opening.lower() in ARTICLES else [])):
        for name in sense.names:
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
    if lexicon.is_noun(verb) or any(map(lexicon.is_noun, singulars(verb))):
        return bool(following) and following[0] in ARTICLES and (is_third_person(verb) or plural)
    return is_third_person(verb) or (plural and verb in table("verbs"))


def _predicate(after: str) -> Spans:
    if not (copula := _COPULA.match(after)):
        return _prose(after.strip())
    first, _, rest = after[copula.end() :].strip().partition(" ")
    if first in ARTICLES and _can_drop_article("is", rest):
        return Span(Kind.COPULA, copula[1]), Span(Kind.LEAD, first), *_prose(rest)
    return Span(Kind.COPULA, copula[1]), *_prose(f"{first} {rest}".strip())


def _is_expansion(acronym: str, text: str) -> bool:
    """Whether a short text is what the acronym stands for: its letters are there, in order, from the first on."""
    letters = [letter for letter in acronym.lower() if letter.isalnum()]
    words = text.lower().split()
    if len(words) > 2 * len(letters) + 2 or words[0] in ARTICLES or words[0][0] != letters[0] or ". " in text:
        return False
    remaining = iter(text.lower())
    initials = sum(word[0] in letters for word in re.findall(r"\w+", text.lower()))
    return (
        all(letter in remaining for letter in letters)
        and 2 * initials >= len(words)
        and (text.istitle() or not _has_main_verb(text))
    )


def _can_drop_article(before: str, after: str) -> bool:
    word = _LOWER_CASE.match(after)
    return word is not None and before not in _NEEDS_ARTICLE_AFTER and word[0] not in _NEEDS_ARTICLE_BEFORE


def _can_drop_inner_article(earlier: str, before: str, after: str) -> bool:
    """Whether an article in the middle of a gloss can be dropped, given the two words before it and the text after.

    It is kept where it marks the start of a clause ("the hours an engine has run") and in "a few of the".
    """
    follows_a_noun = earlier in lexicon.DETERMINERS and earlier != "that" and before not in FUNCTION_WORDS
    is_partitive = before == "of" and (earlier in lexicon.DETERMINERS or earlier in lexicon.NUMBERS)
    return _can_drop_article(before, after) and not (before in _OPENS_A_CLAUSE or follows_a_noun or is_partitive)


def _prose(text: str) -> Spans:
    """Split text into spans, marking as `ARTICLE` each article that a register may drop. Quoted text is left alone."""
    spans, start = [], 0
    for found in _PROSE_ARTICLE.finditer(text):
        *_, earlier, before = ["", "", *text[max(0, found.start() - 40) : found.start()].lower().split()]
        if found[1] and _can_drop_inner_article(earlier, before, text[found.end() : found.end() + 20]):
            spans += [say(text[start : found.start()]), Span(Kind.ARTICLE, found[1])]
            start = found.end()
    return (*spans, say(text[start:]))
