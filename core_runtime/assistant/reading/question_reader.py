"""Reads a question about terms: every word is part of a known phrasing, a courtesy or a term."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache, cached_property, lru_cache
from itertools import chain, pairwise
from typing import NamedTuple

from core_runtime.assistant.english.lexicon import ARTICLES, AUXILIARIES, PRONOUNS, QUESTION_WORDS, closed
from core_runtime.assistant.english.nouns import known_class
from core_runtime.assistant.knowledge.index import Knowledge
from core_runtime.assistant.knowledge.rows import Relation
from core_runtime.assistant.reading import phrasings
from core_runtime.assistant.reading.phrasings import SLOT, Phrasing, spell_out
from core_runtime.assistant.reading.question import Intent, Question, Term
from core_runtime.packs.models.grammar import NounClass
from core_runtime.text.negation import NEGATIONS
from core_runtime.text.tokens import open_contractions

_EDGE = "\"“”„«»'‘’`?!.,;:()"
_QUOTED_MARK = re.compile(r"[“\"](\W+)[”\"][?.!]?$")
_TYPED_SHORT = {"whats": "what is", "pls": "please"}
_LABELS = tuple(spell_out("[the] term|word|phrase|acronym|abbreviation|expression|concept+of|idea+of|notion+of"))
_NOT_IN_A_TERM = (AUXILIARIES | NEGATIONS | PRONOUNS | QUESTION_WORDS) | closed(
    "some any most every all if always sometimes usually often ever there"
)
_JOINS_TWO_TERMS = closed("as or than")
_ENDS_NO_TERM = ARTICLES | _JOINS_TWO_TERMS | closed("my our your his its their")
_OPENS_A_QUESTION = AUXILIARIES | QUESTION_WORDS
_OPENS_A_LABEL = frozenset(label[0] for label in _LABELS)
LONGEST_QUESTION = 80


class Word(NamedTuple):
    text: str
    start: int
    end: int


Words = tuple[Word, ...]


def split_words(prompt: str) -> Words:
    """The words of a prompt in lower case, with contractions opened and the punctuation around them left out."""
    words, after = [], 0
    for raw in prompt.split():
        at = prompt.index(raw, after)
        after = at + len(raw)
        for text, start, end in _words_in_token(raw):
            words.append(Word(text, at + start, at + end))
    return tuple(words[1:] if len(words) > 1 and words[0].text in ("-", "*", "•") else words)


@lru_cache(maxsize=1024)
def _words_in_token(raw: str) -> Words:
    """Most tokens are a question's framing words, which recur."""
    if core := raw.strip(_EDGE):
        start = raw.index(core)
    elif quoted_mark := _QUOTED_MARK.match(raw):
        core, start = quoted_mark[1], 1
    else:
        return ()
    lower, first = core.lower().replace("’", "'"), start - raw[:start].endswith(".")
    opened = _TYPED_SHORT.get(lower) or open_contractions(lower)
    return tuple([Word(text, first, start + len(core)) for text in opened.split()])


@cache
def _sequences(patterns: tuple[str, ...]) -> frozenset[tuple[str, ...]]:
    return frozenset(words for pattern in patterns for words in spell_out(pattern))


def without_edge(words: Words, patterns: tuple[str, ...], *, leading: bool) -> Words | None:
    """The words less the longest of the patterns at one end, or None if there is none."""
    known, edge = _sequences(patterns), tuple([word.text for word in (words[:5] if leading else words[-5:])])
    for length in range(min(5, len(words) - 1), 0, -1):
        if (edge[:length] if leading else edge[-length:]) in known:
            return words[length:] if leading else words[:-length]
    return None


def strip_courtesies(words: Words) -> Iterator[Words]:
    """Yield the words whole, then with more and more courtesies ("please", "thanks") stripped from either end.

    Every stage is yielded because a term may look like a courtesy: "thank you letter".
    """
    front: Words | None = words
    while front:
        core: Words | None = front
        while core:
            yield core
            core = without_edge(core, phrasings.COURTESY_AFTER, leading=False)
        front = without_edge(front, phrasings.COURTESY_BEFORE, leading=True)


def _fill(parts: Sequence[str], words: Words) -> Iterator[tuple[Words, ...]]:
    """Yield each way to match the words to a phrasing's parts, as the words that fill each slot."""
    at = 0
    while at < len(parts) and parts[at] != SLOT:
        if at >= len(words) or words[at].text != parts[at]:
            return
        at += 1
    if at == len(parts):
        if at == len(words):
            yield ()
    elif at == len(parts) - 1:
        if at < len(words):
            yield (words[at:],)
    else:
        later = parts[at + 1 :]
        for end in range(at + 1, len(words)):
            if later[0] in (SLOT, words[end].text):
                for rest in _fill(later, words[end:]):
                    yield (words[at:end], *rest)


class PhrasingTable:
    """Phrasings by first word."""

    def __init__(self, every: Iterable[Phrasing]) -> None:
        self._by_first: dict[str, list[Phrasing]] = {}
        vocabulary: set[str] = set()
        for phrasing in every:
            self._by_first.setdefault(phrasing.parts[0], []).append(phrasing)
            vocabulary.update(phrasing.parts)
        self._vocabulary = frozenset(vocabulary - {SLOT})
        self._possible = lru_cache(maxsize=4096)(self._find_possible)

    def matches(self, words: Words) -> Iterator[tuple[Phrasing, tuple[Words, ...]]]:
        first = words[0].text if words[0].text in self._by_first else ""
        for phrasing in self._possible(first, self._vocabulary.intersection([word.text for word in words])):
            for slots in _fill(phrasing.parts, words):
                yield phrasing, slots

    def _find_possible(self, first: str, present: frozenset[str]) -> list[Phrasing]:
        """The phrasings whose own words are all present, the most specific first."""
        allowed = present | {SLOT}
        return [
            phrasing
            for opening in (first, SLOT)
            for phrasing in sorted(
                (one for one in self._by_first.get(opening, ()) if allowed.issuperset(one.parts)),
                key=lambda one: (one.parts.count(SLOT), -len(one.parts), one.passive),
            )
        ]


@lru_cache(maxsize=64)
def _table(relations: tuple[Relation, ...], *, questions: bool) -> PhrasingTable:
    of_relations = map(phrasings.relation_phrasings if questions else phrasings.statement_phrasings, relations)
    return PhrasingTable(chain(phrasings.term_phrasings() if questions else (), *of_relations))


class QuestionReader:
    """Reads questions against one set of mounted knowledge. Readers of the same relations share their phrasings."""

    def __init__(self, knowledge: Knowledge) -> None:
        self.knowledge, self._names = knowledge, knowledge.names
        self._relations = tuple({relation.wording: relation for relation in reversed(knowledge.relations)}.values())

    @cached_property
    def _questions(self) -> PhrasingTable:
        return _table(self._relations, questions=True)

    @cached_property
    def _statements(self) -> PhrasingTable:
        return _table(self._relations, questions=False)

    def question(self, prompt: str) -> Question | None:
        """The question with all its terms known, else the likeliest one with unknown terms, else None."""
        words = split_words(prompt)
        if len(words) > LONGEST_QUESTION:
            return None
        if not words:
            senses = self._names.find(prompt.strip())
            return _define(Term(prompt.strip(), (0, len(prompt)), tuple(senses))) if senses else None
        guesses: list[tuple[tuple[int, ...], Question]] = []
        for core in strip_courtesies(words):
            for rank, question in self._readings(prompt, core):
                if question.is_known:
                    return question
                if rank:
                    guesses.append(((*rank, -len(core)), question))
        return max(guesses, key=lambda guess: guess[0])[1] if guesses else None

    def claim(self, prompt: str) -> Question | None:
        """A plain statement about kinds, as the question of whether it is true. Its terms may be unknown."""
        words = split_words(prompt)
        if not 0 < len(words) <= LONGEST_QUESTION or re.search(r"[,;:?!]|\.\s", prompt.rstrip(".! \n")):
            return None
        found = [(rank, claim) for rank, claim in self._match(self._statements, prompt, words) if rank]
        general = [(rank, claim) for rank, claim in found if all(_is_general(prompt, term) for term in claim.terms)]
        return max(general, key=lambda one: (not one[1].unknown, one[0]))[1] if general else None

    def _readings(self, prompt: str, words: Words) -> Iterator[tuple[tuple[int, ...], Question]]:
        yield from self._match(self._questions, prompt, words)
        stands_alone = prompt.rstrip().endswith("?") or (len(words) == 1 and not words[0].text.isascii())
        could_be_bare = len(words) < 4 and stands_alone and could_be_term(words)
        yield (0, 0, -len(words)) if could_be_bare else (), _define(self.term(prompt, words))
        asked = without_edge(words, phrasings.QUESTION_BEFORE, leading=True)
        if prompt.rstrip().endswith("?") and words[0].text not in _OPENS_A_QUESTION:
            asked = asked or without_edge(words, phrasings.QUESTION_AFTER, leading=False) or words
        if asked:
            yield from self._match(self._statements, prompt, asked)

    def _match(self, table: PhrasingTable, prompt: str, words: Words) -> Iterator[tuple[tuple[int, ...], Question]]:
        """Yield each matching question with a rank for choosing among guesses: () if a slot cannot be a term."""
        for phrasing, slots in table.matches(words):
            if phrasing.relation and len(slots) == 2 and not _is_one_clause(prompt, slots):
                continue
            terms = tuple([self.term(prompt, slot) for slot in slots])
            ordered = terms[::-1] if phrasing.passive else terms
            second = phrasing.parts[1] if phrasing.parts[1:] and phrasing.parts[0] in AUXILIARIES else ""
            _, intent, wanted, relation, negated, _ = phrasing
            of_existence = second == "there" and intent is Intent.DEFINITION
            question = Question(intent, wanted, ordered, relation, negated, of_existence, expects_yes=second == "not")
            unknown = [slots[at] for at, term in enumerate(terms) if not term.senses]
            marked = len(slots) == 2 and slots[1][0].text in ARTICLES
            rank = (len(phrasing.parts) - len(slots), marked + len(terms) - len(unknown), 0)
            yield (rank if all(map(could_be_term, unknown)) else ()), question

    def term(self, prompt: str, words: Words) -> Term:
        """The term in a slot, with or without its article, a verb's "to" or a label such as "the term"."""
        choices = [words]
        if len(words) > 1 and words[0].text in ARTICLES:
            # "a level" is an article and a noun; "A level" may be a term of its own.
            quoted = prompt[words[0].start - 1 : words[0].start] in tuple("“\"‘'")
            choices.insert(quoted or prompt[words[0].start].isupper(), words[1:])
        for choice in choices:
            if (term := self._exactly(prompt, choice)).senses:
                counted = choice is not words and words[0].text != "the"
                return Term(term.text, term.span, term.senses, counted) if counted else term
        if len(words) > 1 and words[0].text == "to":
            named = self._exactly(prompt, words[1:])
            if verbs := tuple(sense for sense in named.senses if sense.pos == "verb"):
                return replace(named, senses=verbs)
        if words[0].text in _OPENS_A_LABEL:
            opening = tuple([word.text for word in words[:-1]])
            for label in _LABELS:
                if opening[: len(label)] == label:
                    return self.term(prompt, words[len(label) :])
        bare = min(choices, key=len)
        if bare is not choices[-1]:
            term = self._exactly(prompt, bare)
        return replace(term, counted=True) if bare is not words and words[0].text != "the" else term

    def _exactly(self, prompt: str, words: Words) -> Term:
        start, end = words[0].start, words[-1].end
        if prompt[end : end + 1] == ")" and prompt.count("(", start, end) > prompt.count(")", start, end):
            end += 1
        text = prompt[start:end]
        senses = self._names.find(text)
        if text in PRONOUNS or text in QUESTION_WORDS:
            # In lower case, "it" and "who" are not IT and WHO.
            senses = [sense for sense in senses if text in sense.names or text.title() in sense.names]
        if not senses and text.endswith(")") and (both := re.fullmatch(r"(.+?)\s*\((.+)\)", text)):
            senses = [sense for sense in self._names.find(both[1]) if sense in self._names.find(both[2])]
        return Term(text, (start, end), tuple(senses))


def _define(term: Term) -> Question:
    return Question(Intent.DEFINITION, "meaning", (term,))


def could_be_term(words: Words) -> bool:
    """Whether words that the packs do not know look like a term, and not like the rest of a longer question."""
    return (
        len(words) <= 8
        and words[0].text not in _JOINS_TWO_TERMS
        and words[-1].text not in _ENDS_NO_TERM
        and not any(
            (one.text, other.text) == ("same", "as") or (one.text in _JOINS_TWO_TERMS and other.text in ARTICLES)
            for one, other in pairwise(words)
        )
        and any(letter.isalnum() for word in words for letter in word.text)
        and not any(word.text in _NOT_IN_A_TERM for word in words)
    )


def _is_one_clause(prompt: str, slots: tuple[Words, ...]) -> bool:
    return not re.search(r"[.?!;]\s", prompt[slots[0][-1].end : slots[1][0].start])


def _is_general(prompt: str, term: Term) -> bool:
    """Whether a term is used in its pack sense. "The weir", or "Bill" as a first word, means one individual instead."""
    if any(sense.noun_class in (NounClass.UNIQUE, NounClass.NAME) for sense in term.senses):
        return True
    before = prompt[: term.span[0]].lower().split()
    if before[-1:] == ["the"]:
        return False
    counted = any(
        (sense.noun_class or known_class(sense.lemma)) == NounClass.COUNT and term.text.lower() == sense.lemma
        for sense in term.senses
    )
    return not (counted and term.text[0].isupper() and not before)
