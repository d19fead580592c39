"""What the mounted packs know, indexed for one turn's questions."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from operator import attrgetter

from core_runtime.assistant.knowledge.linker import Linker, place_of
from core_runtime.assistant.knowledge.names import Names
from core_runtime.assistant.knowledge.other_names import OtherNames
from core_runtime.assistant.knowledge.passage_index import PassageIndex, column_index, header_key, question_key
from core_runtime.assistant.knowledge.rows import Evidence, Fact, Passage, Row, Sense
from core_runtime.packs.loader import Pack


class Knowledge:
    """The senses, facts and passages of the mounted packs, with superseded rows replaced by their successors.

    A fact that is just the negation of the row that it disputes counts as an objection, and is left out of `facts`.
    """

    def __init__(self, packs: Sequence[Pack]) -> None:
        linked = Linker(packs)
        self.packs = {pack.id: pack for pack in packs}
        self.problems, self.dependencies = linked.problems, linked.dependencies
        self.senses, self.relations, self._objections = linked.senses, linked.relations, linked.objections
        denials = {fact for row, facts in self._objections.items() for fact in facts if _denies(fact, row)}
        self.facts = [fact for fact in linked.facts if fact not in denials]
        self.names, self.passages, self._taught = Names(self.senses), linked.passages, linked.taught
        self._linked_facts, self.successors = linked.facts, linked.successors
        self._out_of_scope = set(map(question_key, linked.out_of_scope))

    # Most questions need none of these, so each is built when it is first read.
    @cached_property
    def _rows(self) -> dict[str, Row]:
        return {row.id: row for rows in (self.senses, self._linked_facts, self.passages) for row in rows}

    @cached_property
    def passage_index(self) -> PassageIndex:
        return PassageIndex(self.passages, self._taught)

    @cached_property
    def other_names(self) -> OtherNames:
        """Reach this through `searched`."""
        return OtherNames(self.senses)

    @cached_property
    def headers(self) -> Mapping[str, tuple[str, ...]]:
        return column_index(self.senses)

    @cached_property
    def _from(self) -> dict[Sense, list[Fact]]:
        return _grouped(self.facts, attrgetter("subject"))

    @cached_property
    def _to(self) -> dict[Sense, list[Fact]]:
        return _grouped(self.facts, attrgetter("object"))

    def row(self, row_id: str) -> Row | None:
        return self._rows.get(row_id)

    def latest(self, row_id: str) -> Row | None:
        """The row with this id or, if it has been superseded, its latest successor."""
        while row_id in self.successors:
            row_id = self.successors[row_id].id
        return self.row(row_id)

    def first(self, row: Row) -> str:
        """The original id of a row: that of the earliest row which it supersedes, directly or not, or else its own."""
        earlier, row_id = {new.id: old for old, new in self.successors.items()}, row.id
        while row_id in earlier:
            row_id = earlier[row_id]
        return row_id

    def glosses(self, sense: Sense) -> Sequence[Sense]:
        """The rows whose glosses define a sense: the sense itself, unless an `Overlay` substitutes proposed ones."""
        return (sense,)

    def place(self, row: Row) -> str:
        return place_of(row, self.packs[row.pack_id])

    def facts_from(self, sense: Sense) -> Sequence[Fact]:
        return self._from.get(sense, ())

    def facts_to(self, sense: Sense) -> Sequence[Fact]:
        return self._to.get(sense, ())

    def searched(self) -> "Knowledge":
        """The knowledge for work that reads every row, such as a search. It leaves out an `Overlay`'s proposals."""
        return self

    def has_encoder(self) -> bool:
        return any(pack.model.encoder for pack in self.packs.values())

    def has_passages(self) -> bool:
        return bool(self.passages or self._taught)

    def passages_named(self, text: str) -> Sequence[Passage | Sense]:
        """The passages that have this question or heading, and the rows that a label teaches it for."""
        return self.passage_index.named(text)

    def is_out_of_scope(self, prompt: str) -> bool:
        """Whether a picked label says that nothing answers this wording. Reach this through `searched`."""
        return bool(self._out_of_scope) and question_key(prompt) in self._out_of_scope

    def columns(self, text: str) -> tuple[str, ...]:
        """The headers of the tables' columns that the text names."""
        return self.headers.get(header_key(text) or text, ())

    @cached_property
    def exclusions(self) -> Mapping[Sense, list[tuple[Fact, Sense]]]:
        """For each sense, the kinds that it is said to share no member with."""
        found: dict[Sense, list[tuple[Fact, Sense]]] = {}
        for fact in self.facts:
            if fact.excludes:
                found.setdefault(fact.subject, []).append((fact, fact.object))
                found.setdefault(fact.object, []).append((fact, fact.subject))
        return found

    def is_licensed(self, fact: Fact) -> bool:
        """Whether the fact's converse may be served as an estimate."""
        return fact.relation.id in self.packs[fact.pack_id].licensed_relations

    def cite(self, row: Sense | Fact | Passage) -> Evidence:
        kind = "entry" if isinstance(row, Sense) else "fact" if isinstance(row, Fact) else "passage"
        objections = tuple([fact.id for fact in self._objections[row]]) if row in self._objections else ()
        return Evidence(row.id, kind, row.text, row.source, row.grounding, row.pack_id, row.confidence, objections)


def _grouped(facts: Sequence[Fact], end: Callable[[Fact], Sense]) -> dict[Sense, list[Fact]]:
    groups: dict[Sense, list[Fact]] = {}
    for fact in facts:
        groups.setdefault(end(fact), []).append(fact)
    return groups


def _denies(fact: Fact, row: Row) -> bool:
    return (
        isinstance(row, Fact)
        and (fact.subject, fact.relation.wording, fact.object) == (row.subject, row.relation.wording, row.object)
        and fact.negated != row.negated
    )
