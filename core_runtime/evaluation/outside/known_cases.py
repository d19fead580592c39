"""Questions that the packs answer: definitions, facts, cells, and passages by their question or heading."""

from collections.abc import Iterator

from core_runtime.assistant.english.terms import quoted
from core_runtime.assistant.expression.clauses import claim_clause
from core_runtime.assistant.expression.spans import phrase
from core_runtime.assistant.knowledge.index import Knowledge
from core_runtime.assistant.knowledge.rows import DISJOINT_WITH, IS_A, Fact, GroundingSource, Passage, Row, Sense
from core_runtime.evaluation.case import Case
from core_runtime.evaluation.derived_cases import fact_question
from core_runtime.evaluation.outside.target_case import TargetCase, shuffled
from core_runtime.judging.pack_truth import source_of
from core_runtime.ratification.knowledge_gates import cell_question

_CELLS_A_ROW = 2


def derived_case(name: str, prompt: str) -> Case:
    return Case(name, prompt, origin="derived", band=name.partition(":")[0])


def fact_claim(fact: Fact, *, negated: bool) -> str:
    """The fact's claim or its denial, whichever the fact itself is."""
    relation = IS_A if fact.relation is DISJOINT_WITH else fact.relation
    return phrase(claim_clause(fact.subject, relation, fact.object, negated))


def known_cases(knowledge: Knowledge, row: Row, seed: int) -> Iterator[TargetCase]:
    lane = "curriculum" if row.grounding is GroundingSource.CURRICULUM else "cognition"
    if isinstance(row, Fact):
        reworded: tuple[str, ...] = (f"Is it true that {fact_claim(row, negated=False)}?",)
        case, truth = derived_case(f"fact:{row.id}", fact_question(row)), source_of(knowledge, row).text
        yield TargetCase(lane, case, "no" if row.negated or row.excludes else "yes", truth, (row,), rewordings=reworded)
    elif isinstance(row, Passage):
        if prompt := _passage_question(knowledge, row):
            rows = [row]
            while following := knowledge.next_part(rows[-1]):
                rows.append(following)
            reworded = tuple(one for one in row.questions if one != prompt)[:1]
            case = derived_case(f"passage:{row.id}", prompt)
            yield TargetCase(lane, case, "statement", row.text, tuple(rows), rewordings=reworded)
    elif isinstance(row, Sense):
        if row.gloss:
            term, senses = quoted(row.lemma), knowledge.names.find(row.lemma)
            case = derived_case(f"definition:{row.id}", f"What does {term} mean?")
            yield TargetCase(lane, case, "statement", row.text, tuple(senses), rewordings=(f"Define {term}.",))
        if len(knowledge.names.find(row.lemma)) == 1:
            for header, value in shuffled(row.attributes, seed, lambda cell: f"{row.id}|{cell[0]}")[:_CELLS_A_ROW]:
                yield TargetCase(
                    lane, derived_case(f"cell:{row.id}:{header}", cell_question(row, header)), "cell", value, (row,)
                )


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
