"""Second tries at a question whose term the packs do not list as it was typed, and requests for a list of terms."""

from dataclasses import dataclass, replace
from functools import cache
from typing import ClassVar

from core_runtime.assistant.knowledge.index import Knowledge
from core_runtime.assistant.knowledge.rows import BROADER, IS_A, Fact, Sense
from core_runtime.assistant.reading.phrasings import Phrasing, spell_out
from core_runtime.assistant.reading.question import Intent, Question, Term
from core_runtime.assistant.reading.question_reader import (
    PhrasingTable,
    QuestionReader,
    Words,
    could_be_term,
    split_words,
    strip_courtesies,
)

_LIST = "list|show|show+me|give+me|name|what+are [all|all+the|the|some]"
_TERMS = "terms|entries|words|definitions|concepts"
_UNDER = "about|in|under|on|for|related+to|filed+under"
_LISTS = (
    f"{_LIST} {{}} {_TERMS}",
    f"[list|show|show+me|give+me|what+are] [all|all+the|the] {_TERMS} {_UNDER} {{}}",
    f"what|which {_TERMS} are|fall|come|do+you+have|do+you+know|are+there {_UNDER} {{}}",
    f"what|which {{}} [{_TERMS}] are+there|do+you+have|do+you+know",
    "what falls|comes|is under {}",
    "list [all|all+the|the] {}",
    f"{{}} {_TERMS}",
)
_LONGEST = 16


@dataclass(frozen=True, slots=True)
class ListRequest:
    """The entries that are filed under a domain or group, or else the facts that put them under a parent."""

    heading: str
    senses: tuple[Sense, ...] = ()
    facts: tuple[Fact, ...] = ()
    intent: ClassVar[Intent] = Intent.LOOKUP

    def signature(self) -> list[object]:
        return [self.intent.value, self.heading, [row.id for row in (*self.senses, *self.facts)]]


def read_wider(prompt: str, question: Question | None, questions: QuestionReader) -> Question | ListRequest | None:
    """The question with every unknown term found by another of its names, or a list, or else None."""
    knowledge = questions.knowledge
    if question and (found := _with_other_names(question, knowledge)):
        return found
    # Counting the plain words is enough to pass over most arguments, and costs far less than splitting them.
    if sum(map(str.isalpha, prompt.split())) > _LONGEST or len(words := split_words(prompt)) > _LONGEST:
        return None
    for core in strip_courtesies(words):
        for _, (slot,) in _list_table().matches(core):
            if listing := _listing(questions.term(prompt, slot), knowledge):
                return listing
        if len(core) < 6 and could_be_term(core):
            bare = Question(Intent.DEFINITION, "meaning", (questions.term(prompt, core),))
            if named := _with_other_names(bare, knowledge) or _group(core, prompt, knowledge):
                return named
    asks_what = question and question.intent in (Intent.DEFINITION, Intent.NARRATIVE) and not question.terms[1:]
    return _group(split_words(text := question.terms[0].text), text, knowledge) if question and asks_what else None


def _with_other_names(question: Question, knowledge: Knowledge) -> Question | None:
    terms = []
    for term in question.terms:
        if not term.senses:
            if not (senses := knowledge.searched().other_names.find(term.text, counted=term.counted)):
                return None
            term = replace(term, senses=tuple(senses), inferred=True)
        terms.append(term)
    return replace(question, terms=tuple(terms))


@cache
def _list_table() -> PhrasingTable:
    return PhrasingTable(Phrasing(parts, Intent.LOOKUP, "subjects") for one in _LISTS for parts in spell_out(one))


def _listing(term: Term, knowledge: Knowledge) -> ListRequest | None:
    if filed := knowledge.searched().other_names.filed_under(term.text):
        return ListRequest(filed[0], tuple(filed[1]))
    below = (fact for sense in term.senses for fact in knowledge.facts_to(sense))
    facts = tuple(fact for fact in below if fact.relation in (IS_A, BROADER) and not fact.negated)
    return ListRequest(term.senses[0].lemma, facts=facts) if facts else None


def _group(words: Words, prompt: str, knowledge: Knowledge) -> ListRequest | None:
    """The entries whose terms begin "Group :". A domain is not listed unless a list is asked for."""
    filed = knowledge.searched().other_names.filed_under(prompt[words[0].start : words[-1].end]) if words else None
    senses = tuple(one for one in filed[1] if ":" in one.lemma and one.lemma.startswith(filed[0])) if filed else ()
    return ListRequest(filed[0], senses) if filed and senses else None
