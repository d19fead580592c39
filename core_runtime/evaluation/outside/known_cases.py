"""Questions that the packs answer: definitions, facts, cells, and passages by their question or heading."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any, TypeVar

from core_runtime.assistant.english.terms import quoted
from core_runtime.assistant.expression.clauses import claim_clause
from core_runtime.assistant.expression.spans import phrase
from core_runtime.assistant.knowledge.index import Knowledge
from core_runtime.assistant.knowledge.rows import DISJOINT_WITH, IS_A, Fact, GroundingSource, Passage, Row, Sense
from core_runtime.evaluation.case import Case, DueAnswer
from core_runtime.evaluation.derived_cases import fact_question
from core_runtime.judging.pack_truth import source_of
from core_runtime.packs.canonical import sha256
from core_runtime.ratification.knowledge_gates import cell_question

T = TypeVar("T")
_CELLS_A_ROW = 2


def derived_case(lane: str, name: str, prompt: str, wanted: DueAnswer, truth: str, **rest: Any) -> Case:
    band = name.partition(":")[0]
    return Case(name, prompt, origin="derived", band=band, lane=lane, wanted=wanted, truth=truth, **rest)


def shuffled(items: Iterable[T], seed: int, name: Callable[[T], str]) -> list[T]:
    """An order in which each item's place rests on its own name, so that an edit to a pack leaves most of a sample."""
    return sorted(items, key=lambda item: sha256(f"{seed}|{name(item)}".encode(errors="replace")))


def fact_claim(fact: Fact, *, negated: bool) -> str:
    """The fact's claim or its denial, whichever the fact itself is."""
    relation = IS_A if fact.relation is DISJOINT_WITH else fact.relation
    return phrase(claim_clause(fact.subject, relation, fact.object, negated))


def known_cases(knowledge: Knowledge, row: Row, seed: int) -> Iterator[Case]:
    made = partial(derived_case, "curriculum" if row.grounding is GroundingSource.CURRICULUM else "cognition")
    if isinstance(row, Fact):
        reworded: tuple[str, ...] = (f"Is it true that {fact_claim(row, negated=False)}?",)
        wanted: DueAnswer = "no" if row.negated or row.excludes else "yes"
        truth = source_of(knowledge, row).text
        yield made(f"fact:{row.id}", fact_question(row), wanted, truth, rows=(row,), rewordings=reworded)
    elif isinstance(row, Passage):
        if prompt := _passage_question(knowledge, row):
            rows = [row]
            while following := knowledge.next_part(rows[-1]):
                rows.append(following)
            reworded = tuple(one for one in row.questions if one != prompt)[:1]
            yield made(f"passage:{row.id}", prompt, "statement", row.text, rows=tuple(rows), rewordings=reworded)
    elif isinstance(row, Sense):
        senses = tuple(knowledge.names.find(row.lemma))
        if row.gloss:
            prompt, reworded = f"What does {quoted(row.lemma)} mean?", (f"Define {quoted(row.lemma)}.",)
            yield made(f"definition:{row.id}", prompt, "statement", row.text, rows=senses, rewordings=reworded)
        if len(senses) == 1:
            for header, value in shuffled(row.attributes, seed, lambda cell: f"{row.id}|{cell[0]}")[:_CELLS_A_ROW]:
                yield made(f"cell:{row.id}:{header}", cell_question(row, header), "cell", value, rows=(row,))


def _passage_question(knowledge: Knowledge, passage: Passage) -> str | None:
    """The shortest wording that names this passage alone."""
    if passage.part > 1:
        return None
    asked = next((one for one in (passage.title, *passage.questions) if one.endswith("?")), None)
    if asked and list(knowledge.passages_named(asked)) == [passage]:
        return asked
    if passage.questions:
        return passage.title if list(knowledge.passages_named(passage.title)) == [passage] else None
    names = (passage.title, " > ".join((*passage.headings[:1], passage.title)), passage.path)
    name = next((one for one in names if list(knowledge.passages_named(one)) == [passage]), None)
    return name and f"Tell me about {quoted(name)}."
