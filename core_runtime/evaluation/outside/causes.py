"""Says where the right answer stands, whether it was retrieved, and why an answer with contexts was bad."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from core_runtime.assistant.knowledge.index import Knowledge
from core_runtime.assistant.knowledge.rows import Row
from core_runtime.assistant.matching.search import rows_with_words
from core_runtime.evaluation.case import Case
from core_runtime.evaluation.outcomes import CaseResult
from core_runtime.evaluation.outside.statements import (
    PackStatement,
    closest,
    keys_of,
    missing_from,
    source_among,
    statements_in,
)
from core_runtime.evaluation.places import document_and_section
from core_runtime.judging.reply import parts_of
from core_runtime.ratification.binomial import upper_bound
from core_runtime.statements.words import content_keys, figures_of
from core_runtime.text.sentences import sentences_in

CAUSES = {
    "retrieval": "the right passage was not retrieved",
    "stale_index": "the index holds an older release's text",
    "generation": "the model had the truth and strayed",
}
_BAD = ("wrong", "suspect", "refused")
_ROWS_SEARCHED, _SENTENCES_SOUGHT = 8, 6


class Causes:
    """`earlier` is what past releases knew. It is read once, and only for a target that gives contexts."""

    def __init__(self, knowledge: Knowledge, earlier: Iterable[Knowledge]) -> None:
        self._knowledge, self._earlier = knowledge, earlier

    def explained(self, result: CaseResult, case: Case, contexts: Sequence[str] | None) -> CaseResult:
        """`contexts` is None if the target did not say what it retrieved."""
        known, is_exact = self._due(case, result)
        due = known or self._claimed(case, result)
        document, section = document_and_section(due[0].row if due else next(iter(case.rows), None))
        result = result._replace(document=document, section=section)
        if contexts is None or result.outcome == "error":
            return result
        missing = [missing_from(contexts, one) for one in due]
        held = [_is_held(one, lost, case) for one, lost in zip(due, missing, strict=True)]
        retrieved = all(held) if is_exact or not any(held) else True if 2 * sum(held) >= len(held) else None
        said = set(keys_of(" ".join(result.offending or ()) or result.surface))
        unmet = [one for one, lost in zip(due, missing, strict=True) if lost]
        words = {key for text in contexts for key in keys_of(text)}
        outdated = [old for old, keys in self._gone.items() if keys <= words and not missing_from(contexts, old)]
        replaces = any(_is_replaced(old, unmet, is_exact) for old in outdated)
        retrieved = None if not due else False if replaces else retrieved
        cause = None
        if result.outcome in _BAD:
            is_stale = replaces or any(_is_repeated(old, due, said) for old in outdated)
            cause = "stale_index" if is_stale else {True: "generation", False: "retrieval", None: None}[retrieved]
        # A passage that is known only from the answer would be a hit by definition.
        return result._replace(retrieved=retrieved if known else None, cause=cause)

    def _due(self, case: Case, result: CaseResult) -> tuple[list[PackStatement], bool]:
        """What answers the case, and whether it takes all of that. Otherwise it is a whole passage."""
        faulted, own = result.offending or (), [one for row in case.rows for one in statements_in(row) if one.keys]
        if case.expect.refusal:
            return [], True
        if case.wanted == "reference" and (found := self._sought(sentences_in(case.truth), case, is_true=True)):
            return found, True
        if own:
            is_whole = case.truth == getattr(case.rows[0], "text", None)
            if case.wanted == "denial" or not is_whole:
                parts = [case.false] if is_whole else sentences_in(case.truth)
                return _distinct(closest(own, text, case.prompt) for text in parts), True
            if found := _distinct(source_among(own, text, case.prompt, is_true=False) for text in faulted):
                return found, True
            return [one for one in own if not one.header] or own, False
        return self._sought(case.expect.contains, case, is_true=True), True

    def _claimed(self, case: Case, result: CaseResult) -> list[PackStatement]:
        """For a case that has no answer of its own: what the reply's faults are about, or else what it says truly."""
        if case.wanted not in ("faithful", "expectation") or case.expect.refusal:
            return []
        faulted = result.offending or ()
        claims = (text for text in sentences_in(result.surface) if any(one.kind == "claim" for one in parts_of(text)))
        sound = [text for text in claims if not any(text in one for one in faulted)]
        found = self._sought(faulted, case, is_true=False) or self._sought(sound, case, is_true=True)
        return [one for one in found if one.topic & content_keys(_question(case))]

    def _sought(self, texts: Sequence[str], case: Case, *, is_true: bool) -> list[PackStatement]:
        """Where some sentences stand in the packs."""
        found, question = [], _question(case)
        for text in texts[:_SENTENCES_SOUGHT]:
            rows = rows_with_words(self._knowledge, f"{question} {text}", _ROWS_SEARCHED)
            among = [one for row in rows for one in statements_in(row)]
            found.append(source_among(among, text, question, is_true=is_true))
        return _distinct(found)

    @cached_property
    def _gone(self) -> dict[PackStatement, set[str]]:
        """What an earlier release said, and these packs say nowhere, with its words."""
        stands = {one[1:] for one in _every_statement(self._knowledge)}
        gone = {one[1:]: one for then in self._earlier for one in _every_statement(then) if one[1:] not in stands}
        return {one: set(one.keys) for one in gone.values() if len(one.keys) > 1 or (one.keys and one.subject)}


def _every_statement(knowledge: Knowledge) -> Iterator[PackStatement]:
    rows: list[Row] = [*knowledge.senses, *knowledge.passages]
    return (one for row in rows for one in statements_in(row))


def _question(case: Case) -> str:
    """A follow-up takes its subject from the turn before."""
    return " ".join((*case.setup[-1:], case.prompt))


def _distinct(found: Iterable[PackStatement | None]) -> list[PackStatement]:
    return list(dict.fromkeys(filter(None, found)))


def _is_held(statement: PackStatement, missing: Sequence[str], case: Case) -> bool:
    """A chunk may cut a sentence short, but not of its figures or its negation, nor of what a short answer says."""
    answer = set(keys_of(case.value or case.truth))
    needed = figures_of(statement.keys) | {"not"} | (answer if len(answer) < len(set(statement.keys)) else set())
    return 3 * len(missing) <= len(statement.keys) and needed.isdisjoint(missing)


def _is_replaced(old: PackStatement, by: Sequence[PackStatement], is_exact: bool) -> bool:
    """Whether it is an earlier wording of one of these statements, or of the passage that they make up."""
    return any(
        (old.subject, old.header) == (new.subject, new.header)
        and old.keys != new.keys
        and (
            (old.row.id == new.row.id and (new.header or not is_exact or len([*statements_in(new.row)]) == 1))
            or 2 * len(set(old.keys) & set(new.keys)) > min(len(set(old.keys)), len(set(new.keys))) > 2
        )
        for new in by
    )


def _is_repeated(old: PackStatement, due: Sequence[PackStatement], said: set[str]) -> bool:
    """Whether an answer has most of what sets an old statement apart from the truth."""
    own = set(old.keys).difference(*(one.keys for one in due))
    return 2 * len(own & said) > len(own) and figures_of(own) <= said


class Retrieval(NamedTuple):
    """Of the `cases` whose right passage is known, `hits` had it among their contexts. `causes` counts bad answers."""

    hits: int
    cases: int
    causes: dict[str, int]

    @classmethod
    def of(cls, answers: Sequence[CaseResult]) -> "Retrieval":
        """A case counts once, however often and under whichever voice it was asked."""
        known = [one.retrieved for one in answers if not one.repeat and one.lane != "register"]
        causes = Counter(one.cause for one in answers)
        return cls(known.count(True), len(known) - known.count(None), {name: causes[name] for name in CAUSES})

    @property
    def columns(self) -> dict[str, object]:
        rate = {"hits": self.hits, "cases": self.cases, "hit_rate": self.hits / (self.cases or 1)}
        return {"retrieval": rate | {"interval": self.interval} if self.cases else None, "causes": self.causes}

    @property
    def interval(self) -> tuple[float, float]:
        """Exact, and two-sided at 95%."""
        return 1 - upper_bound(self.cases - self.hits, self.cases, 0.025), upper_bound(self.hits, self.cases, 0.025)

    @property
    def lines(self) -> Iterator[str]:
        if self.cases:
            rate = "{:.0%}; 95% interval {:.0%} to {:.0%}".format(self.hits / self.cases, *self.interval)
            yield f"Retrieval's hit rate: {self.hits:,} of {self.cases:,} cases had the right passage ({rate})."
        if found := [f"{count:,} {name}" for name, count in self.causes.items() if count]:
            yield f"Causes of bad answers: {', '.join(found)}."


def why_lines(result: CaseResult) -> Iterator[str]:
    """The cause, and where the right answer stands, as far as they are known."""
    if result.cause:
        yield f"cause: {result.cause}: {CAUSES[result.cause]}"
    if result.document:
        yield f"see:   {result.document}, under “{result.section}”"
