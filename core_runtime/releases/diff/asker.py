"""Asks two sides a question, unless they would answer it from the same packs and settings."""

from functools import cache

from core_runtime.assistant.conversation.mount import RuntimeConfig
from core_runtime.evaluation.case import Case
from core_runtime.releases.sides import Side
from core_runtime.targets.target import Answer, Query

Answers = tuple[Answer | None, Answer | None]


class Asker:
    """Remembers each question's result, so none is asked twice."""

    def __init__(self, before: Side, after: Side) -> None:
        self._sides = before, after
        self._answers: dict[Query, Answers | None] = {}
        self._mount_alike = cache(self._have_same_inputs)

    def answers(self, case: Case) -> Answers | None:
        """The answers before and after, or None if they are the same."""
        if (query := case.query) not in self._answers:
            is_alike = self._mount_alike(case.config, case.on_probes)
            old, new = (None, None) if is_alike else (side.ask(case) for side in self._sides)
            self._answers[query] = None if old == new else (old, new)
        return self._answers[query]

    def _have_same_inputs(self, config: RuntimeConfig, on_probes: bool) -> bool:
        contexts = (side.context for side in self._sides)
        old, new = (one.digests(one.mount_inputs(config, on_probes)) for one in contexts)
        return old == new
