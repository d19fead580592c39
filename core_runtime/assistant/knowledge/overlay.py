"""Reviewed knowledge with one conversation's proposed rows laid over it. Nothing underneath is copied or changed."""

from collections import ChainMap
from collections.abc import Container, Mapping, Sequence
from dataclasses import replace
from functools import cached_property

from core_runtime.assistant.knowledge.index import Knowledge
from core_runtime.assistant.knowledge.names import Names
from core_runtime.assistant.knowledge.rows import PROPOSAL, Evidence, Fact, Passage, Row, Sense

OverlayRow = tuple[Sense | Fact, Row | None]
"""A proposed row, and the reviewed one that it stands in for."""


class _Names(Names):
    def __init__(self, reviewed: Names, added: Sequence[Sense]) -> None:
        super().__init__(added)
        self._reviewed = reviewed

    def find(self, text: str) -> Sequence[Sense]:
        return [*self._reviewed.find(text), *super().find(text)]

    def suggest(self, text: str) -> list[str]:
        return self._reviewed.suggest(text)


class Overlay(Knowledge):
    """Knowledge with proposed rows added.

    A proposed gloss changes only what `glosses` returns. The reviewed `Sense` stays in place, and so keeps its facts.
    """

    def __init__(self, reviewed: Knowledge, proposed_rows: Sequence[OverlayRow], kept: Container[Row] = ()) -> None:
        """If a gloss is proposed for a sense in `kept`, both glosses are given, the reviewed one first."""
        self.packs, self.relations, self.successors = reviewed.packs, reviewed.relations, reviewed.successors
        self._reviewed, self.passages, self._taught = reviewed, reviewed.passages, reviewed._taught
        self.senses, self.passage_index, self.headers = reviewed.senses, reviewed.passage_index, reviewed.headers
        self._proposed: dict[str, Row] = {new.id: new for new, _ in proposed_rows}
        self._facts = [new for new, _ in proposed_rows if isinstance(new, Fact)]
        self._hidden = {old for _, old in proposed_rows if isinstance(old, Fact)}
        added = [new for new, old in proposed_rows if isinstance(new, Sense) and old is None]
        self.names = _Names(reviewed.names, added) if added else reviewed.names
        self._glosses: dict[Sense, list[Sense]] = {}
        for new, old in reversed(proposed_rows):
            if isinstance(new, Sense) and isinstance(old, Sense):
                self._glosses.setdefault(old, [old] if old in kept else []).append(new)

    def searched(self) -> Knowledge:
        return self._reviewed.searched()

    def glosses(self, sense: Sense) -> Sequence[Sense]:
        return self._glosses.get(sense) or (sense,)

    def row(self, row_id: str) -> Row | None:
        return self._proposed.get(row_id) or self._reviewed.row(row_id)

    def facts_from(self, sense: Sense) -> Sequence[Fact]:
        own = (fact for fact in self._facts if fact.subject is sense)
        return [fact for fact in (*own, *self._reviewed.facts_from(sense)) if fact not in self._hidden]

    def facts_to(self, sense: Sense) -> Sequence[Fact]:
        own = (fact for fact in self._facts if fact.object is sense)
        return [fact for fact in (*own, *self._reviewed.facts_to(sense)) if fact not in self._hidden]

    @cached_property
    def exclusions(self) -> Mapping[Sense, list[tuple[Fact, Sense]]]:
        touched = {end for fact in (*self._facts, *self._hidden) for end in (fact.subject, fact.object)}
        own = {
            end: [(fact, fact.object) for fact in self.facts_from(end) if fact.excludes]
            + [(fact, fact.subject) for fact in self.facts_to(end) if fact.excludes]
            for end in touched
        }
        return ChainMap(own, self._reviewed.exclusions)  # type: ignore[arg-type]

    def is_licensed(self, fact: Fact) -> bool:
        return fact.id not in self._proposed and self._reviewed.is_licensed(fact)

    def cite(self, row: Sense | Fact | Passage) -> Evidence:
        cited = self._reviewed.cite(row)
        return replace(cited, kind=PROPOSAL, pack_id=None) if row.id in self._proposed else cited
