"""Prompts typed as into a search box or a help desk, which the grammar would otherwise take for logic."""

import re

from core_runtime.assistant.english.lexicon import AUXILIARIES, FUNCTION_WORDS, QUESTION_WORDS, table
from core_runtime.assistant.english.nouns import is_known_noun
from core_runtime.assistant.english.verbs import base_of
from core_runtime.assistant.knowledge.names import Names
from core_runtime.assistant.reading.assertions import Statement

_OPENING = re.compile(r"\s*(?P<word>[A-Za-z]{2,6})(?P<is>['’]s)?\s+(?P<next>\w+)")
_MISSPELT = {
    "what": re.compile(r"w(?=.{1,3}$)[haeou]*t[ha]?|wh+a+t+|hwat|wha|wath"),
    "whats": re.compile(r"wh?[aou]?h?t[sz]"),
    "who": re.compile(r"woh|hwo|wh?oo?"),
    "how": re.compile(r"hw|hoe|ho+w+"),
    "why": re.compile(r"wy|wyh|whi|wh+y+"),
    "where": re.compile(r"wh?e?re?|wehre|whe+re"),
    "when": re.compile(r"wh?e?n|wehn"),
    "which": re.compile(r"wh?ich|whic|wihch|whcih"),
}
_FIRST_PERSON = re.compile(r"\b(?:i|im|me|my|mine|we|our|ours)\b(?!\.\w)", re.IGNORECASE)
_LOGIC = re.compile(
    r"\b(?:all|every|each|some|no|none|if|either|therefore|thus|hence)\b|[→↔⇒⇔∧∨¬⊃≡]|->|=>", re.IGNORECASE
)
_PREMISE = re.compile(
    r"\s*(?:(?i:all|every|each|if|either)\b|(?!(?i:the|there|this|that|it)\b)\w+ (?:is|are) (?:not )?an? )"
)


def is_personal(prompt: str) -> bool:
    """Whether people speak of themselves, as in "I lost my card, so what now?"."""
    return bool(_FIRST_PERSON.search(prompt))


def opens_as_a_question(prompt: str) -> bool:
    """Whether a prompt opens with a question word. People often leave out the question mark."""
    first = re.search(r"\w+", prompt)
    return first is not None and first[0].lower() in QUESTION_WORDS


def is_jotted(prompt: str) -> bool:
    """Whether a prompt has no full stop or word of logic, and either asks or has no auxiliary, like "order status"."""
    if prompt.rstrip().endswith(".") or _LOGIC.search(prompt):
        return False
    return opens_as_a_question(prompt) or AUXILIARIES.isdisjoint(prompt.lower().split())


def is_meant_as_logic(prompt: str) -> bool:
    """Whether what is laid out like an argument was meant as one, and is not a story that happens to hold "so"."""
    return bool(_LOGIC.search(prompt)) and (not is_personal(prompt) or "therefore" in prompt.lower())


def is_a_premise(prompt: str, statement: Statement) -> bool:
    """Whether a statement classes a thing or lays down a rule: "Rex is a dog", but not "The app is down"."""
    return not is_personal(prompt) and bool(statement.propositions[1:] or _PREMISE.match(prompt))


def respelled(prompt: str, names: Names) -> str | None:
    """The prompt with a misspelt opening question word put right ("wat is devops"), or None if it has none.

    A word that the tables or the packs know is left alone. So is a capitalised one in a sentence that ends in a full
    stop, which may be a name.
    """
    if not (opening := _OPENING.match(prompt)):
        return None
    word = opening["word"].lower()
    meant = next((meant for meant, pattern in _MISSPELT.items() if pattern.fullmatch(word)), word)
    if meant == word or not (meant == "whats" or opening["is"] or opening["next"].lower() in AUXILIARIES):
        return None
    known = word in FUNCTION_WORDS or word in table("adjectives") or is_known_noun(word) or names.find(word)
    if known or (opening["word"].istitle() and (prompt.rstrip().endswith(".") or meant not in ("what", "whats"))):
        return None
    return prompt[: opening.start("word")] + meant + prompt[opening.end("word") :]


def is_keywords(prompt: str, statement: Statement, names: Names) -> bool:
    """Whether a supposed statement is as likely a string of nouns: "Service mesh benefits", but not "Rex barks"."""
    words = prompt.lower().split()
    if not words[-1].isalpha() or statement.propositions[1:] or not FUNCTION_WORDS.isdisjoint(words):
        return False
    symbols = statement.propositions[0].meanings[0].symbols
    verbs = [one.text for one in symbols if one.kind == "verb" and one.arity == 1]
    if verbs != [base_of(words[-1])] or not is_known_noun(words[-1]):
        return False
    unnamed = any(one.kind == "individual" or (one.kind == "name" and one.text.islower()) for one in symbols)
    return unnamed or bool(names.find(" ".join(prompt.split()[:-1])))
