"""Finds the sentences of a row that stand by themselves, and their subjects and verbs."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from core_runtime.assistant.english import lexicon
from core_runtime.assistant.english.lexicon import AUXILIARIES, DETERMINERS, PREPOSITIONS, PRONOUNS, closed, table
from core_runtime.assistant.english.nouns import is_known_noun, looks_plural
from core_runtime.assistant.english.verbs import base_of, base_of_participle, is_third_person
from core_runtime.assistant.knowledge.rows import Passage, Sense
from core_runtime.judging.sources import SourceIndex, SourceText
from core_runtime.statements.framing import ADDRESS, bare
from core_runtime.text.sentences import sentences_in
from core_runtime.text.tokens import open_contractions

_FINITE = AUXILIARIES - closed("be been being") | {"cannot"}
_LEANS_BACK = (PRONOUNS - closed("you we everyone anyone")) | closed(
    "this that these those such its their then however also but and or so otherwise therefore thus instead"
)
_OPENS = PREPOSITIONS | closed("if when once unless while")
_NO_SUBJECT = _OPENS - {"of"} | lexicon.CONJUNCTIONS | lexicon.QUESTION_WORDS | closed("that there not please")
_EXAMPLE = re.compile(r"(?i)\b(?:examples?(?: \d+)?[:,]|for instance|suppose|imagine|let['’]s say)")
_NOT_PLAIN = re.compile(r"""[|={}<>()\[\]"“”]|://|:\s|\b(?:following|above|below|here)\b(?! \W?\d)""")
_ASIDE = re.compile(r" \([^()]*\)|^(?:Note:|(?:Please n|N)ote that) |\b(?:[Pp]lease|also) ")
# What is added after the main point. The last item of a list is no such thing.
_AFTERTHOUGHT = re.compile(r"(?P<list>, [^,]{1,40}, and\b)|(?:, (?:and|but|so) |;| ?—| ?--(?!\w)).*(?=.$)")
_SHORTEST, _LONGEST, _LONGEST_SUBJECT, _READ = 4, 36, 6, 5000


class MainClause(NamedTuple):
    """Its parts in the order of a question. The `auxiliary` of "fees rise" is "do", and that of an order "should"."""

    opener: str
    auxiliary: str
    subject: str
    rest: str


def prose_of(row: Passage | Sense) -> str:
    return ADDRESS.sub("", row.text if isinstance(row, Passage) else row.gloss)


def plain_sentences(row: Passage | Sense) -> list[str]:
    return [" ".join(bare(text).split()) for text in sentences_in(prose_of(row))]


def plain_statements(row: Passage | Sense) -> Iterator[tuple[str, str]]:
    """Each sentence as written, and as it reads inside another: with no asides, opening capital or full stop.

    Left out are worked examples, and sentences that others govern, disown or take back.
    """
    title = row.title if isinstance(row, Passage) else ""
    text = re.sub(r":\n+", ":\n", "" if "example" in title.lower() else prose_of(row)[:_READ])
    text = "\n\n".join(_EXAMPLE.split(paragraph)[0] for paragraph in text.split("\n\n"))
    for one in SourceIndex([SourceText(row.id, "", text, section=(title,))]).sentences:
        written = " ".join(bare(one.text).split())
        plain = _AFTERTHOUGHT.sub(lambda found: found["list"] or "", _ASIDE.sub("", written))
        is_whole = _SHORTEST <= len(plain.split()) <= _LONGEST and written[0].isupper() and plain.endswith(".")
        is_governed = one.lead_in or one.exception or one.is_disowned
        leans_back = re.split(r"\W", plain.lower())[0] in _LEANS_BACK
        if is_whole and not (is_governed or leans_back or _NOT_PLAIN.search(plain)):
            said = re.sub(r"\b\w+(?:n['’]t|['’](?:ll|re|ve))\b", _opened, _lowered(plain, text)[:-1])
            clause = clause_of(said)
            is_an_order = clause and clause.opener + clause.rest == said.replace(", then ", ", ")
            yield written, f"{clause.opener}you should {clause.rest}" if clause and is_an_order else said


def _lowered(sentence: str, text: str) -> str:
    """A name keeps its capital."""
    word, following = sentence.split()[:2]
    first = re.split(r"\W", word.lower())[0]
    is_common = is_known_noun(first) or first in table("adjectives") or first.endswith(("ed", "ing", "ers"))
    is_common = (is_common or f" {first} " in text) and word.istitle() and not following[0].isupper()
    is_a_verb = first in table("verbs") and not following.istitle()
    is_closed = first in lexicon.FUNCTION_WORDS and first != "i" and (word[1:].islower() or word == "A")
    return sentence[0].lower() + sentence[1:] if is_common or is_a_verb or is_closed else sentence


def _opened(found: re.Match[str]) -> str:
    return open_contractions(found[0].lower()).replace("can not", "cannot")


def clause_of(statement: str) -> MainClause | None:
    """None unless it is plain where the subject ends."""
    starts = [found.end() for found in re.finditer(", ", statement)] if statement.split()[0] in _OPENS else [0]
    found = (_main_clause(statement[:start], statement[start:].removeprefix("then ").split()) for start in starts)
    return next(filter(None, found), None)


def _main_clause(opener: str, words: list[str]) -> MainClause | None:
    verbs = table("verbs")
    if len(words) > 1 and words[0] in verbs - _FINITE and (words[1] in DETERMINERS or "@" in words[1]):
        return MainClause(opener, "should", "you", " ".join(words))
    for at in range(1, min(len(words) - 1, _LONGEST_SUBJECT + 1)):
        last, word, following = words[at - 1 : at + 2]
        if last.lower() in _NO_SUBJECT or last.endswith(",") or (at > 1 and last in PRONOUNS):
            return None
        subject, is_plural = " ".join(words[:at]), last in ("you", "we") or looks_plural(last)
        if word in _FINITE and (word not in ("has", "had") or base_of_participle(following) or following == "been"):
            return MainClause(opener, word, subject, " ".join(words[at + 1 :]))
        if (word in verbs and is_plural) or (is_third_person(word) and not is_plural and last not in DETERMINERS):
            is_perfect = word == "have" and (base_of_participle(following) or following == "been")
            may_be_a_noun = following in verbs or following == "of" or not _FINITE.isdisjoint(words[at + 1 : at + 5])
            if following in _FINITE:
                continue
            if is_perfect or (may_be_a_noun and last not in PRONOUNS):
                return None
            rest = " ".join((word if is_plural else base_of(word), *words[at + 1 :]))
            return MainClause(opener, "do" if is_plural else "does", subject, rest)
    return None


def is_in_main_clause(statement: str, at: int) -> bool:
    """Whether nothing before the place opens a condition or another clause."""
    clause, words = clause_of(statement), statement[:at].split()
    if not clause and (_FINITE.isdisjoint(words[1:]) or words[0] in _OPENS | _FINITE | table("verbs")):
        return False
    start = len(clause.opener) if clause else 0
    return start <= at and not re.search(r",|\b(?:if|when|once|unless|until|rather)\b", statement[start:at])
