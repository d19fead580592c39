"""Questions that the packs answer: values, definitions, facts, and passages by their question or heading."""

from collections import Counter
from collections.abc import Iterator
from functools import partial
from typing import Any

from core_runtime.assistant.english.terms import quoted, term_key
from core_runtime.assistant.expression.clauses import claim_clause
from core_runtime.assistant.expression.spans import phrase
from core_runtime.assistant.knowledge.index import Knowledge
from core_runtime.assistant.knowledge.rows import DISJOINT_WITH, IS_A, Fact, GroundingSource, Passage, Row, Sense
from core_runtime.evaluation.case import Case, DueAnswer
from core_runtime.evaluation.derived_cases import fact_question
from core_runtime.evaluation.outside.coverage import shuffled
from core_runtime.evaluation.outside.stated_cells import stated_cells
from core_runtime.evaluation.outside.stated_values import Stated, stated_values
from core_runtime.judging.pack_truth import source_of
from core_runtime.packs.canonical import sha256
from core_runtime.ratification.knowledge_gates import cell_question
from core_runtime.statements.framing import ADDRESS
from core_runtime.text.values import as_a_value, values_in

_VALUES_A_ROW, _PAGES_A_TOPIC = 3, 2


def derived_case(lane: str, name: str, prompt: str, wanted: DueAnswer, truth: str, **rest: Any) -> Case:
    band = name.partition(":")[0]
    return Case(name, prompt, origin="derived", band=band, lane=lane, wanted=wanted, truth=truth, **rest)


def fact_claim(fact: Fact, *, negated: bool) -> str:
    """The fact's claim or its denial, whichever the fact itself is."""
    relation = IS_A if fact.relation is DISJOINT_WITH else fact.relation
    return phrase(claim_clause(fact.subject, relation, fact.object, negated))


def _lane(row: Row) -> str:
    return "curriculum" if row.grounding is GroundingSource.CURRICULUM else "cognition"


def known_cases(knowledge: Knowledge, row: Row) -> Iterator[Case]:
    """The question that the row as a whole answers, if it has one."""
    made = partial(derived_case, _lane(row))
    if isinstance(row, Fact):
        reworded: tuple[str, ...] = (f"Is it true that {fact_claim(row, negated=False)}?",)
        wanted: DueAnswer = "no" if row.negated or row.excludes else "yes"
        truth = source_of(knowledge, row).text
        yield made(f"fact:{row.id}", fact_question(row), wanted, truth, rows=(row,), rewordings=reworded)
    elif isinstance(row, Passage) and (prompt := _passage_question(knowledge, row)):
        rows = [row]
        while following := knowledge.passage_index.next_part(rows[-1]):
            rows.append(following)
        reworded = tuple(one for one in row.questions if one != prompt)[:1]
        yield made(f"passage:{row.id}", prompt, "statement", row.text, rows=tuple(rows), rewordings=reworded)
    elif isinstance(row, Sense) and row.gloss:
        prompt, reworded = f"What does {quoted(row.lemma)} mean?", (f"Define {quoted(row.lemma)}.",)
        senses = tuple(knowledge.names.find(row.lemma))
        yield made(f"definition:{row.id}", prompt, "statement", row.text, rows=senses, rewordings=reworded)


def stated_in(row: Passage | Sense) -> list[Stated]:
    """The values that have a question to themselves."""
    cells = (
        stated_cells(row)
        if isinstance(row, Passage)
        else (Stated("cell", cell_question(row, name), value, f"{name}: {value}") for name, value in row.attributes)
    )
    found = [*stated_values(row), *cells]
    asked = Counter(one.question for one in found)
    return [one for one in found if asked[one.question] == 1]


def value_cases(knowledge: Knowledge, row: Row, seed: int) -> list[Case]:
    """A term with several senses has no one value."""
    if not (isinstance(row, Passage) or (isinstance(row, Sense) and len(knowledge.names.find(row.lemma)) == 1)):
        return []
    cases = (value_case(knowledge, row, one) for one in shuffled(stated_in(row), seed, lambda one: one.question))
    return [case for case in cases if not gives_away(case)][:_VALUES_A_ROW]


def value_case(knowledge: Knowledge, row: Passage | Sense, stated: Stated) -> Case:
    is_placed = isinstance(row, Sense) and stated.band == "cell"
    prompt = stated.question if is_placed else placed(knowledge, row, stated.question)
    name = f"{stated.band}:{row.id}:{sha256(stated.question.encode(errors='replace'))[:6]}"
    return derived_case(_lane(row), name, prompt, "value", stated.truth, rows=(row,), value=stated.value)


def gives_away(case: Case) -> bool:
    if figure := as_a_value(case.value):
        return figure.number in {one.number for one in values_in(case.prompt)}
    return f" {term_key(case.value)} " in f" {term_key(case.prompt)} "


def placed(knowledge: Knowledge, row: Passage | Sense, question: str) -> str:
    """The question, after the page and section that it is about, or the term."""
    if isinstance(row, Sense):
        return f"Regarding {quoted(row.lemma)}: {question}"
    if row.entry or not row.headings:
        return f"Regarding {quoted(row.entry.lemma if row.entry else row.title)}: {question}"
    return f"According to {quoted(row.headings[0])}, under {quoted(_section(knowledge, row))}, {question}"


def _section(knowledge: Knowledge, passage: Passage) -> str:
    """With the heading above it, if its own is one word or is used twice on the page."""
    alike = knowledge.passages_named(f"{passage.headings[0]} > {passage.title}")
    is_clear = " " in passage.title and len(alike) <= 1
    return " > ".join((*passage.headings[1:], passage.title)[-1 if is_clear else -2 :])


def _passage_question(knowledge: Knowledge, passage: Passage) -> str | None:
    """Its own question, or one that names its place. A list of links answers none."""
    is_links = all(ADDRESS.search(line[-300:]) and line.endswith(")") for line in passage.text.splitlines() if line)
    if passage.part > 1 or is_links:
        return None
    asked = next((one for one in (passage.title, *passage.questions) if one.endswith("?") and " " in one), None)
    if asked and list(knowledge.passages_named(asked)) == [passage]:
        return asked
    if passage.questions:
        return passage.title if list(knowledge.passages_named(passage.title)) == [passage] else None
    if list(knowledge.passages_named(passage.path)) != [passage]:
        return None
    if not passage.headings:
        return f"Tell me about {quoted(passage.title)}."
    page, section = quoted(passage.headings[0]), quoted(_section(knowledge, passage))
    if passage.entry:
        return f"Tell me about {page}: {passage.title.lower()}."
    # A heading that many pages have, such as "Description", is no topic.
    if len(knowledge.passages_named(passage.title)) > _PAGES_A_TOPIC:
        return f"What does {page} say under {section}?"
    return f"According to {page}, what should I know about {section}?"
