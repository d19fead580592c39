"""The realizer guard: finds ungrammatical negations such as "does not truth", so the answer can be refused."""

import re
from collections.abc import Sequence

from core_runtime.assistant.english.lexicon import AUXILIARIES, FUNCTION_WORDS, closed, is_adverb, table
from core_runtime.assistant.english.nouns import is_known_noun
from core_runtime.assistant.english.verbs import base_of_participle, base_of_past, is_third_person
from core_runtime.assistant.expression.spans import Kind, Span

_QUOTED, _TERM, _DECLARED = "\ue000", "\ue001", "\ue002"
_PLACEHOLDERS = {
    Kind.QUOTATION: _QUOTED,
    Kind.LINES: _QUOTED,
    Kind.NAME: _TERM,
    Kind.NOUN: _TERM,
    Kind.DOMAINS: _TERM,
    Kind.PROVENANCE: _TERM,
}
_QUOTATIONS = re.compile(r"“[^”]*”|\"[^\"]*\"")
_NEGATION = re.compile(r"\b(?:(do|does|did)|is|are|was|were)(?: not|n['’]t)\b(?!-)", re.IGNORECASE)
_TOKEN = re.compile(rf"{_DECLARED}?[^\W_][\w'’-]*|\S")
_INTERPOSED = closed("also even just only yet itself themselves otherwise then so")
_NOUN_ENDINGS = ("ness", "ity", "ism", "ology", "hood", "ation")
_NO_PREDICATE = (AUXILIARIES - {"being"}) | closed("and but or nor not than")


def find_fault(spans: Sequence[Span]) -> str | None:
    """The first place where "do not" lacks a verb or "is not" a predicate. Quotations are exempt."""
    said = " ".join([span.text for span in spans]).lower()
    if "not" not in said and "n't" not in said and "n’t" not in said:
        return None
    text = " ".join(
        [_PLACEHOLDERS.get(kind) or (_DECLARED + word if kind is Kind.VERB else word) for kind, word in spans]
    )
    text = _QUOTATIONS.sub(_QUOTED, text)
    for negation in _NEGATION.finditer(text):
        tokens = _TOKEN.findall(text[negation.end() : negation.end() + 200].lower())
        if not (_has_verb(tokens) if negation[1] else _has_predicate(tokens)):
            following = tokens[0].strip(_DECLARED) if tokens else ""
            return f"{negation[0]} {'…' if following in (_QUOTED, _TERM) else following}".strip()
    return None


def _has_verb(tokens: list[str]) -> bool:
    token = next((one for one in tokens if one[0] == _DECLARED or not (one in _INTERPOSED or is_adverb(one))), "")
    word = token.lstrip(_DECLARED)
    if word in table("verbs") or word == "do" or word == _QUOTED:
        return True
    if not word[:1].isalpha() or word in FUNCTION_WORDS or word.endswith(_NOUN_ENDINGS):
        return False
    # A pack's own relation may use a verb that the tables know only as a noun.
    if token != word:
        return True
    inflected = is_third_person(word) or base_of_past(word) or base_of_participle(word) or word.endswith("ing")
    return not (inflected or word in table("adjectives") or is_known_noun(word))


def _has_predicate(tokens: list[str]) -> bool:
    word = tokens[0].lstrip(_DECLARED) if tokens else ""
    if word in (_QUOTED, _TERM) or (word in FUNCTION_WORDS and word not in _NO_PREDICATE):
        return True
    if not word or word in _NO_PREDICATE or word in ".,;:!?)":
        return False
    if word in table("adjectives") or is_adverb(word) or base_of_participle(word):
        return True
    return is_known_noun(word) or not (word in table("verbs") or is_third_person(word))
