"""Asks two sides a question, and spares each turn that could only repeat the other side's.

A turn depends on its question, its mount's packs, and what it looks up in the knowledge. So where the two mounts are
made of the same packs, neither side is asked. Where only their knowledge differs, the later side is asked and each of
its look-ups is repeated on the earlier side. If all give the same, that side's turn would take the same steps.
"""

from collections.abc import Callable, Hashable, Iterator, Mapping
from dataclasses import fields
from functools import cache
from types import SimpleNamespace
from typing import Any, Literal, cast

from core_runtime.assistant.conversation.mount import RuntimeConfig
from core_runtime.assistant.knowledge.index import Knowledge
from core_runtime.assistant.knowledge.rows import Row, Sense
from core_runtime.assistant.reading.reader import Reader
from core_runtime.evaluation.case import Case
from core_runtime.evaluation.gloss_inputs import whole_input
from core_runtime.evaluation.input_tracker import listing_input, pack_input
from core_runtime.packs.families import KNOWLEDGE
from core_runtime.releases.sides import Side
from core_runtime.targets.builtin import answer_of
from core_runtime.targets.target import Answer, Query

Answers = tuple[Answer | None, Answer | None]
_KNOWLEDGE_INPUTS = (listing_input(KNOWLEDGE), pack_input(KNOWLEDGE, ""))
_ROW_LOOKUPS: tuple[str, ...] = ("row", "glosses", "facts_from", "facts_to", "is_licensed", "cite")
_ROW_LOOKUPS += ("has_passages", "passages_named", "read_on", "subsections", "next_part", "has_columns", "columns")
_NAME_LOOKUPS = ("find", "spelling", "within", "suggest")


class Asker:
    """Remembers each question's result, so none is asked twice."""

    def __init__(self, before: Side, after: Side) -> None:
        self._before, self._after = before, after
        self._answers: dict[Query, Answers | None] = {}
        self._difference, self._watch = cache(self._find_difference), cache(_Watch)

    def answers(self, case: Case) -> Answers | None:
        """The answers before and after, or None if they are sure to be the same."""
        if (query := case.query) not in self._answers:
            self._answers[query] = self._ask(case)
        return self._answers[query]

    def _ask(self, case: Case) -> Answers | None:
        difference = self._difference(case.config, case.on_probes)
        if difference == "none":
            return None
        if difference == "more":
            return self._before.ask(case), self._after.ask(case)
        watch = self._watch(
            *(side.context.mount(case.config, case.on_probes).knowledge for side in (self._before, self._after))
        )
        watch.differs = False
        response = self._after.context.respond(case, knowledge=watch.knowledge, reader=watch.reader)
        return (self._before.ask(case), answer_of(response)) if watch.differs else None

    def _find_difference(self, config: RuntimeConfig, on_probes: bool) -> Literal["none", "rows", "more"]:
        sides = self._before, self._after
        if not all(side.can_mount(config) for side in sides):
            return "more"
        old, new = (_inputs(side, config, on_probes) for side in sides)
        differing = {name for name, _ in old ^ new}
        if not differing:
            return "none"
        # A reader builds its phrasings from the relations once, and not by look-ups.
        was, now = (side.context.mount(config, on_probes).knowledge.relations for side in sides)
        return "rows" if was == now and all(name.startswith(_KNOWLEDGE_INPUTS) for name in differing) else "more"


def _inputs(side: Side, config: RuntimeConfig, on_probes: bool) -> set[tuple[str, str]]:
    """The name and digest of each thing that a mount is made from."""
    context = side.context
    with context.tracker.tracking() as names:
        context.mount(config, on_probes)
    return {(name, context.digest_of(name)) for name in map(whole_input, names)}


class _Watch:
    """`knowledge` answers as `after` does, and sets `differs` at any look-up that `before` might answer otherwise."""

    def __init__(self, before: Knowledge, after: Knowledge) -> None:
        self.differs = False
        self._before, self._after = before, after
        self._twin = cache(self._find_twin)
        names = self._view(before.names, after.names, _NAME_LOOKUPS)
        exclusions = _Exclusions(
            self._checked(before.exclusions.get, after.exclusions.get), lambda: self._unchecked(after, "exclusions")
        )
        known = self._view(before, after, _ROW_LOOKUPS, names=names, exclusions=exclusions, relations=after.relations)
        self.knowledge = cast(Knowledge, known)
        self.reader = Reader(self.knowledge)

    def _view(self, old: object, new: object, lookups: tuple[str, ...], **given: object) -> object:
        unchecked = self._unchecked

        class View(SimpleNamespace):
            def __getattr__(self, name: str) -> Any:
                return unchecked(new, name)

        return View(**given, **{name: self._checked(getattr(old, name), getattr(new, name)) for name in lookups})

    def _unchecked(self, new: object, name: str) -> Any:
        """Whatever is not a listed look-up counts as differing, so a new one is slower but never missed."""
        self.differs = True
        return getattr(new, name)

    def _checked(self, old: Callable[..., object], new: Callable[..., object]) -> Callable[..., object]:
        agrees: dict[Hashable, bool] = {}

        def lookup(*arguments: Hashable, **keywords: object) -> object:
            found = new(*arguments, **keywords)
            if not self.differs:
                if not keywords and arguments not in agrees:
                    try:
                        agrees[arguments] = self._as_before(found) == old(*self._as_before(arguments))
                    except _EditedRowError:
                        agrees[arguments] = False
                self.differs = bool(keywords) or not agrees[arguments]
            return found

        return lookup

    def _as_before(self, value: Any) -> Any:
        """A value with each row in it swapped for the same row of `before`, because rows compare by identity."""
        if isinstance(value, list | tuple):
            return type(value)(map(self._as_before, value))
        if not isinstance(value, Row):
            return value
        if (twin := self._twin(value)) is None:
            raise _EditedRowError
        return twin

    def _find_twin(self, row: Row) -> Row | None:
        """The row of `before` that is the same in every field but `position`, which only orders look-ups' results."""
        twin = self._before.row(row.id)
        if type(twin) is not type(row) or self._after.row(row.id) is not row:
            return None
        for name in (field.name for field in fields(row) if field.name != "position"):
            was, now = getattr(twin, name), getattr(row, name)
            if type(was) is not type(now) or was != (self._twin(now) if isinstance(now, Row) else now):
                return None
        return twin


class _Exclusions(Mapping[Sense, object]):
    def __init__(self, lookup: Callable[[Sense], object], whole: Callable[[], Mapping[Sense, object]]) -> None:
        self._lookup, self._whole = lookup, whole

    def __getitem__(self, sense: Sense) -> object:
        if (found := self._lookup(sense)) is None:
            raise KeyError(sense)
        return found

    def __iter__(self) -> Iterator[Sense]:
        return iter(self._whole())

    def __len__(self) -> int:
        return len(self._whole())


class _EditedRowError(Exception):
    pass
