"""Decides whether a gloss is surely a noun phrase, and of what number. Any doubt means that it is not."""

import re
from collections.abc import Iterator
from enum import Enum, auto
from functools import lru_cache

from core_runtime.assistant.english import lexicon
from core_runtime.assistant.english.lexicon import ARTICLES, AUXILIARIES, FUNCTION_WORDS, PREPOSITIONS, closed, table
from core_runtime.assistant.english.nouns import is_known_noun, looks_plural, singulars
from core_runtime.assistant.english.verbs import base_of_participle, base_of_past, is_third_person
from core_runtime.text.sentences import first_sentence
from core_runtime.text.tokens import open_contractions

_TOKEN, _BRACKETED = re.compile(r"[\w'’-]+|[,;:]"), re.compile(r"\([^()]*\)")
_LONGEST_SENTENCE = 5000
# "A term for ..." speaks of the word, and "A weir is a term for ..." would say it of the thing.
_ABOUT_THE_WORD = re.compile(
    r"(?:an?|the|another) (?:[\w-]+ )?(?:term (?:for|used|to|that|which|given|applied|describing|referring|meaning)"
    r"|(?:abbreviation|acronym|synonym) (?:for|of))\b|another (?:name|word) for\b",
    re.IGNORECASE,
)
_RELATIVES = closed("that which who")
OPENS_A_CLAUSE = lexicon.QUESTION_WORDS | closed("that if because unless while whether until although")
_SINGULAR_OPENERS = closed("a an one each every another either")
_PRONOUN_OPENERS = closed("something someone somebody anything anyone")
_PLURAL_OPENERS = closed("those two three several")
_OPENERS = _SINGULAR_OPENERS | _PRONOUN_OPENERS | _PLURAL_OPENERS | closed("the any all some")
_DEFINING_VERBS = closed("comprise consist denote describe encompass include involve refer represent")
_FINITE_AUXILIARIES = (AUXILIARIES | {"have"}) - closed("be being been")
_SUBJECTS = closed("you he she it we they there")
_MARKS = frozenset(",;:")
_ENDS_THE_GROUP = PREPOSITIONS | OPENS_A_CLAUSE | _MARKS
_OPENS_AN_OBJECT = ARTICLES | closed("its their his her your our them it you us these this those")
_NAMING = closed("called named termed considered deemed")
_ALLOWS_ANOTHER_VERB = OPENS_A_CLAUSE | lexicon.CONJUNCTIONS | closed("; : as than after before since")
_BEFORE_NO_FINITE_VERB = ARTICLES | closed("to")
_BEFORE_NO_NEW_VERB = _FINITE_AUXILIARIES | ARTICLES | closed("to not ,")
_NO_CONTENT_WORD = FUNCTION_WORDS | _MARKS
_ENDS_NO_SUBJECT = FUNCTION_WORDS - _PRONOUN_OPENERS


class Agreement(Enum):
    """What a noun phrase names, as far as that decides which terms it agrees with."""

    ONE = auto()  # a low dam
    MANY = auto()  # vehicles with a crane
    EITHER = auto()  # money paid to staff; the outcome of a vote


def noun_phrase_head(text: str) -> Agreement | None:
    """The head of a gloss whose first sentence is surely a noun phrase. None for any other gloss."""
    words = _first_sentence(text)
    if not words or not text[0].isalpha() or _ABOUT_THE_WORD.match(text) or _has_main_verb(words):
        return None
    if words[0] not in _OPENERS:
        # Before a capital, the first word may be part of a name.
        return None if text.partition(" ")[2][:1].isupper() else _bare_head(words)
    group = _noun_group(words, 1)
    if (len(words) == 1 and words[0] in ARTICLES) or _may_hold_a_verb(words, group):
        return None
    if text[0].isupper() and len(words) == len(group) + 2 and words[-1].endswith("ed"):
        return None  # The price increased.
    if words[0] in _SINGULAR_OPENERS:
        return Agreement.ONE if words[0] != "one" or words[1:2] != ["or"] else Agreement.EITHER
    is_plural = words[0] in _PLURAL_OPENERS or (group and _is_plural(group[-1]) and words[0] not in _PRONOUN_OPENERS)
    return Agreement.MANY if is_plural else Agreement.EITHER


def has_main_verb(text: str) -> bool:
    """Whether the first sentence may have a finite verb outside any subordinate clause, and so be no mere phrase."""
    return _has_main_verb(_first_sentence(text))


def _first_sentence(text: str) -> list[str]:
    """The words and inner punctuation of the first sentence, in lower case, without what is in brackets."""
    sentence = first_sentence(_BRACKETED.sub("", text[:_LONGEST_SENTENCE]))
    return _TOKEN.findall(open_contractions(sentence.lower()))


def _noun_group(words: list[str], start: int) -> list[str]:
    """The words from `start` up to the first preposition, clause, mark, or participle that follows a noun."""
    for at in range(start, len(words)):
        word, before = words[at], words[at - 1]
        if word in _ENDS_THE_GROUP:
            return words[start:at]
        follows_a_noun = at > start and is_known_noun(before) and before not in table("adjectives")
        if follows_a_noun and _is_participle(word) and not is_known_noun(word):
            return words[start:at]
    return words[start:]


def _may_hold_a_verb(words: list[str], group: list[str]) -> bool:
    """Whether the words after a determiner could be a subject and its verb, even a verb that no table lists."""
    rest = [*words[len(group) + 1 :], "", ""]
    if group and _is_past_with_an_object(rest[0], rest[1]):
        return True  # the clerk stamped the form
    for at in range(1, len(group)):
        before, word, after = group[at - 1], group[at], [*group, *rest][at + 1]
        if before in FUNCTION_WORDS or word in FUNCTION_WORDS:
            continue
        if _is_plural(before) and not (_is_participle(word) or word in table("adjectives") or lexicon.is_adverb(word)):
            if words[0] not in _SINGULAR_OPENERS or at > 1:
                return True  # the servers throttle requests
        elif looks_plural(word) and word.endswith("s") and after != "of":
            is_modified = before in table("adjectives") or _is_participle(before)
            is_noun = words[0] not in _SINGULAR_OPENERS and is_known_noun(word) and not is_third_person(word)
            if not (is_modified or is_noun or after in ("and", "or")):
                return True  # a user logs in
        elif _is_past_with_an_object(word, after):
            return True
    return False


def _is_past_with_an_object(word: str, after: str) -> bool:
    return word.endswith("ed") and word not in _NAMING and after in _OPENS_AN_OBJECT


def _bare_head(words: list[str]) -> Agreement | None:
    """With no determiner, only adjectives and then a known mass or plural noun are sure: "thermal energy stored in"."""
    first = words[0]
    if first in FUNCTION_WORDS or is_third_person(first) or base_of_participle(first) or "-" in first:
        return None
    at = next((at for at, word in enumerate(words) if word not in table("adjectives")), len(words) - 1)
    head, after, further = [*words[at:], "", ""][:3]
    is_closed = not after or after in _ENDS_THE_GROUP or (_is_participle(after) and further not in _OPENS_AN_OBJECT)
    if not is_closed or (head in table("verbs") and not at and after not in ("that", "which", "of")):
        return None
    if head in table("mass_nouns"):
        return Agreement.EITHER
    return Agreement.MANY if any(map(lexicon.is_noun, singulars(head))) else None


def _is_plural(word: str) -> bool:
    return looks_plural(word) and word not in table("mass_nouns") and word[-2:] != "’s" and word not in FUNCTION_WORDS


@lru_cache(maxsize=4096)
def _is_participle(word: str) -> bool:
    return bool(base_of_participle(word)) or (len(word) > 5 and word.endswith(("ed", "ing")))


def _has_main_verb(tokens: list[str]) -> bool:
    for at, (before, word, after) in enumerate(_with_neighbours(tokens)):
        if word in OPENS_A_CLAUSE:
            return _has_verb_after_its_clause(tokens[at:])
        if word in _FINITE_AUXILIARIES and before not in _BEFORE_NO_FINITE_VERB:
            return True
        if not at or word in FUNCTION_WORDS or before in _ENDS_NO_SUBJECT:
            continue
        # In "the hours an engine ran", the verb is that of a clause with no "that".
        in_a_clause = at > 2 and tokens[at - 2] in ARTICLES and tokens[at - 3] not in FUNCTION_WORDS
        if _is_plural_verb(word, before) or (_is_only_past(word) and not in_a_clause) or _takes_an_object(word, after):
            return True
        if is_third_person(word):
            as_noun = (is_known_noun(word) or before in table("adjectives")) and not lexicon.is_adverb(before)
            if not as_noun or (at <= 2 and before not in _MARKS and after not in _ENDS_THE_GROUP):
                return True
    return False


def _has_verb_after_its_clause(tokens: list[str]) -> bool:
    """Whether a subordinate clause is followed by a verb of the main one: "... that fails is restarted"."""
    has_verb = False
    for before, word, after in _with_neighbours([token for token in tokens if not lexicon.is_adverb(token)]):
        if before == "," and word in _SUBJECTS:
            return True
        if word in _ALLOWS_ANOTHER_VERB or (word == "," and after in ARTICLES):
            has_verb = False
        elif word in _FINITE_AUXILIARIES and before not in _BEFORE_NO_NEW_VERB:
            if has_verb and word not in ("have", "do") and before not in lexicon.PRONOUNS:
                return True
            has_verb = True
        elif before in _RELATIVES and (is_third_person(word) or word in table("verbs") or base_of_past(word)):
            has_verb = is_third_person(word) or not lexicon.is_noun(word)
        elif has_verb and after in ARTICLES and is_third_person(word) and before not in _NO_CONTENT_WORD:
            return True
    return False


def _with_neighbours(tokens: list[str]) -> Iterator[tuple[str, str, str]]:
    return zip(["", *tokens], tokens, [*tokens[1:], ""], strict=False)


def _takes_an_object(word: str, after: str) -> bool:
    """Whether a word may be a present tense with its object next: "preempts the others", "offer a discount"."""
    if after not in _OPENS_AN_OBJECT:
        return False
    is_base = word in table("verbs") and not (lexicon.is_noun(word) or base_of_participle(word))
    may_be_third = is_third_person(word) or (word.endswith("s") and looks_plural(word) and not is_known_noun(word))
    return is_base or may_be_third


@lru_cache(maxsize=4096)
def _is_only_past(word: str) -> bool:
    """Whether a word is a past tense that can be nothing else: "wrote", but not "written" or "paid"."""
    is_another_word = lexicon.is_noun(word) or word in table("verbs") or word in table("adjectives")
    return bool(base_of_past(word)) and not base_of_participle(word) and not is_another_word


def _is_plural_verb(word: str, before: str) -> bool:
    """Whether a word could be the verb of a plural subject: "federal organizations include ..."."""
    if word in _DEFINING_VERBS:
        return True
    is_verb = word in table("verbs") and not base_of_participle(word) and word not in table("adjectives")
    return is_verb and looks_plural(before) and not lexicon.is_noun(word)
