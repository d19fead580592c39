"""The gates of the knowledge family."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

from core_runtime.assistant.expression.clauses import claim_clause, fact_clause
from core_runtime.assistant.expression.guard import find_fault
from core_runtime.assistant.expression.spans import phrase
from core_runtime.assistant.knowledge.linker import RowT
from core_runtime.assistant.knowledge.rows import BROADER, IS_A, Fact, Passage, Row, Sense
from core_runtime.assistant.reasoning import chains
from core_runtime.packs.conflict import ConflictSide
from core_runtime.ratification.cycles import cycles
from core_runtime.ratification.gate import Checks, GateContext
from core_runtime.ratification.probes import ask
from core_runtime.ratification.row_conflicts import overturned_facts

_MOST_WARNINGS = 20


def own_question(sense: Sense) -> str:
    return f"Define “{' '.join(sense.lemma.split())}”."


def cell_question(sense: Sense, header: str) -> str:
    return " ".join(f"What is the “{header}” of “{sense.lemma}”?".split())


def _own(context: GateContext) -> tuple[list[Sense], list[Fact], list[Passage]]:
    knowledge = context.mount.knowledge

    def own(rows: Sequence[RowT]) -> list[RowT]:
        return [row for row in rows if row.pack_id == context.pack.id]

    return own(knowledge.senses), own(knowledge.facts), own(knowledge.passages)


def _each_row(context: GateContext, faults: Sequence[str]) -> Checks:
    """Faults found across the pack, counted against its rows."""
    yield from faults
    yield from [None] * (sum(rows.count(b"\n") for rows in context.pack.content.values()) - len(faults))


def _is_to_blame(context: GateContext, rows: Sequence[Row | ConflictSide]) -> bool:
    """A clash is laid on the packs that have a row in it, except those that another of them builds on."""
    involved = {row.pack_id for row in rows}
    needs = context.together.dependencies
    builds_on_it = any(context.pack.id in needs[other] and other not in needs[context.pack.id] for other in involved)
    return context.pack.id in involved and not builds_on_it


def references(context: GateContext) -> Checks:
    """The pack has rows, and every id, relation and pack that they name exists and is unambiguous."""
    if not context.pack.content:
        yield f"packs/knowledge/{context.pack.id}: has no rows. Add entries, facts or passages, or remove the pack."
    faults = [problem.message for problem in context.together.problems if problem.pack_id == context.pack.id]
    broken = {problem.pack_id for problem in context.together.problems} & {pack.id for pack in context.dependencies}
    yield from _each_row(
        context, faults or [f"it builds on '{one}', whose references fail. Mend that pack." for one in sorted(broken)]
    )


def no_is_a_cycle(context: GateContext) -> Checks:
    """Nothing is, by any chain of is-a rows in the packs mounted together, a kind of itself."""
    found = _cycles(fact for fact in context.together.facts if fact.relation is IS_A)
    return _each_row(context, [_cycle_message(context, "is-a", one) for one in found if _is_to_blame(context, one)])


def broader_cycles(context: GateContext) -> list[str]:
    """A warning for each cycle of `broader` rows that this pack has a row in, with the packs that it refers to."""
    packs = {context.pack.id, *(pack.id for pack in context.dependencies)}
    facts = (fact for fact in context.together.facts if fact.relation is BROADER and fact.pack_id in packs)
    return [
        _cycle_message(context, "broader", cycle)
        for cycle in _cycles(facts)
        if any(fact.pack_id == context.pack.id for fact in cycle)
    ]


def shared_wordings(context: GateContext) -> list[str]:
    """A warning for each question, or whole heading, that passages with different texts answer to."""
    warnings: dict[Passage, str] = {}
    for passage in _own(context)[2]:
        for wording in (passage.name, *passage.questions):
            others = context.mount.knowledge.passages_named(wording)
            if others[1:] and others[0] is not passage and others[0].text != passage.text:
                warnings[passage] = (
                    f"{context.together.place(passage)}: {wording!r} also names {others[0].id}, so it gets neither as "
                    "its answer. Reword one of them."
                )
    return list(warnings.values())[:_MOST_WARNINGS]


def _cycles(facts: Iterable[Fact]) -> Iterator[list[Fact]]:
    return cycles((fact.subject, fact.object, fact) for fact in facts if not fact.negated)


def _cycle_message(context: GateContext, relation: str, cycle: Sequence[Fact]) -> str:
    own = next(fact for fact in cycle if fact.pack_id == context.pack.id)
    path = " → ".join(fact.subject.lemma for fact in (*cycle, cycle[0]))
    return f"{context.together.place(own)}: {relation} cycle: {path}. Remove one of these rows."


def no_contradiction(context: GateContext) -> Checks:
    """The packs together, after `supersedes`, overturn no denial, and have no sure conflict that is not dismissed."""
    advice = "`core conflicts` shows how to mend or dismiss it."
    found = [(one, one.why) for one in overturned_facts(context.together)]
    found += [(one, f"{one.describe()} {advice}") for one in context.conflicts if one.blocks]
    return _each_row(context, [fault for one, fault in found if _is_to_blame(context, one.sides)])


def every_row_has_a_source(context: GateContext) -> Checks:
    """Each row names its source, or the manifest names one for all."""
    advice = "has no source. Add `source` here or to manifest.json."
    for row in chain(*_own(context)):
        yield None if row.source else f"{context.together.place(row)}: {advice}"


def every_entry_answers_its_question(context: GateContext) -> Checks:
    """A real turn that asks for each entry's lemma, or each passage's heading, is answered from that row."""
    (senses, facts, passages), knowledge, place = _own(context), context.mount.knowledge, context.together.place
    cited: set[str] = set()
    for sense in senses:
        if sense.id not in cited:
            answer = ask(context.mount, own_question(sense))
            cited.update(row.id for row in answer.evidence)
        yield None if sense.id in cited else f"{place(sense)}: {own_question(sense)} gets {answer.surface[:200]!r}"
    for passage in passages:
        answer, named = ask(context.mount, passage.name), knowledge.passages_named(passage.name)
        # Passages that share their whole heading are a warning, and a person chooses between them.
        reached = passage in named and (len(named) > 1 or passage.id in [row.id for row in answer.evidence])
        yield None if reached else f"{place(passage)}: {passage.name!r} gets {answer.surface[:200]!r}"
    for fact in facts if not senses else ():
        found = chains.find(knowledge, fact.subject, IS_A if fact.excludes else fact.relation, fact.object)
        settled = found is not None and found.holds != (fact.negated or fact.excludes)
        yield None if settled else f"{place(fact)}: the row does not settle its own claim."


def realizer_guard(context: GateContext) -> Checks:
    """Each relation that the pack uses can be said and denied without tripping the guard."""
    faults = []
    for fact in {fact.relation: fact for fact in _own(context)[1]}.values():
        denial = claim_clause(fact.subject, fact.relation, fact.object, True)
        if fault := find_fault(denial) or find_fault(fact_clause(fact)):
            faults.append(
                f"{context.together.place(fact)}: {phrase(denial)!r} breaks at {fault!r}. Reword the relation."
            )
    yield from _each_row(context, faults)


def sample_questions(context: GateContext) -> list[str]:
    senses, facts, passages = _own(context)
    asked = senses or [fact.subject for fact in facts]
    prompts = [f"Tell me about “{sense.lemma}”." for sense in asked[:: max(1, len(asked) // 25)]]
    return prompts + [passage.name for passage in passages[:: max(1, len(passages) // 25)]]
