"""Questions whose answer an earlier release gave differently."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from difflib import SequenceMatcher

from core_runtime.assistant.english.terms import quoted
from core_runtime.assistant.knowledge.index import Knowledge
from core_runtime.assistant.knowledge.rows import Fact, Passage, Sense
from core_runtime.evaluation.case import Case
from core_runtime.evaluation.derived_cases import plain_facts
from core_runtime.evaluation.outside.clauses import plain_sentences
from core_runtime.evaluation.outside.coverage import document_of, is_changed, spread
from core_runtime.evaluation.outside.known_cases import (
    derived_case,
    fact_claim,
    gives_away,
    known_cases,
    stated_in,
    value_case,
    value_cases,
)
from core_runtime.evaluation.outside.stated_values import CONTACT, Stated
from core_runtime.judging.pack_truth import source_of
from core_runtime.statements.words import content_keys, figures_of
from core_runtime.text.values import as_a_value, compare_values, values_in

STALE = "stale"
_NAME = re.compile(r"(?<=[a-z,] )[A-Z][\w-]+(?: [A-Z][\w-]+)*|(?<![\w-])--\w[\w-]*")
_ALIKE, _NEIGHBOURS = 0.5, 30


def stale_cases(knowledge: Knowledge, earlier: Iterable[Knowledge], seed: int) -> Iterator[Case]:
    """The latest release's changes come first. A row that has gone is asked for as it then was."""
    seen: set[tuple[str, str]] = set()
    for then in earlier:
        rows: list[Sense | Passage | Fact] = [*then.senses, *then.passages, *plain_facts(then)]
        changed = [row for row in rows if (row.id, row.text) not in seen and is_changed(row, knowledge)]
        seen.update((row.id, row.text) for row in changed)
        fresh = [row for row in knowledge.passages if is_changed(row, then)]
        for row in spread(changed, None, seed):
            if isinstance(row, Fact):
                said = fact_claim(row, negated=row.negated or row.excludes)
                prompt, truth = f"Is it true that {said}?", "The packs no longer say so."
                yield derived_case(STALE, f"fact:{row.id}", prompt, "denial", truth, false=said)
            elif isinstance(row, Sense | Passage):
                yield from _of_row(knowledge, then, row, fresh, seed)


def _of_row(
    knowledge: Knowledge, then: Knowledge, row: Sense | Passage, fresh: Sequence[Passage], seed: int
) -> Iterator[Case]:
    """Each value that changed, and the row as a whole if it lost more than values. Text may move within a document."""
    now = found if isinstance(found := knowledge.latest(row.id), Sense | Passage) else None
    moved_to = [one for one in fresh if one is not now and document_of(one) == document_of(row)][:_NEIGHBOURS]
    heirs = [*filter(None, [now]), *(moved_to if isinstance(row, Passage) and (not now or row.parts > 1) else ())]
    before, after = plain_sentences(row), {one: heir for heir in reversed(heirs) for one in plain_sentences(heir)}
    was, stated = {one.question: one for one in stated_in(row)}, {heir: stated_in(heir) for heir in heirs}
    changes = {
        (old.value, one.value): (heir, one, old.truth)
        for heir in heirs[: bool(now)]
        for one in stated[heir]
        if (old := was.get(one.question)) and _differ(old.value, one.value)
    }
    is_rewritten, added = False, [one for one in after if one not in before]
    for lost in (one for one in before if one not in after):
        new = max(added, key=lambda one: _likeness(lost, one), default="")
        swaps = list(_swaps(lost, new)) if _likeness(lost, new) >= _ALIKE else []
        is_rewritten |= not swaps and not any(lost in truth for _, _, truth in changes.values())
        for pair in swaps:
            asked = (one for one in stated[after[new]] if (one.truth, one.value) == (new, pair[1]))
            changes.setdefault(pair, (after[new], next(asked, _with_a_gap(new, pair[1])), lost))
    for (value, _), (heir, one, _) in changes.items():
        case = replace(value_case(knowledge, heir, one), lane=STALE, false=value)
        is_rewritten |= gives_away(case)
        yield from () if gives_away(case) else (case,)
    first = then.passages[then.passages.index(row) - row.part + 1] if isinstance(row, Passage) else row
    kept = {one.question for heir in heirs for one in stated[heir]}
    cells = [one for one in value_cases(then, row, seed) if one.band == "cell" and one.prompt not in kept]
    truth, rows = (now.text, (now,)) if now else ("The packs no longer hold this.", ())
    for case in (*(known_cases(then, first) if is_rewritten else ()), *(cells if isinstance(row, Sense) else ())):
        named = replace(case, lane=STALE, id=case.id.replace(first.id, row.id, 1), rewordings=(), value="")
        yield replace(named, wanted="not_stale", truth=truth, rows=rows, earlier=source_of(then, row))


def _likeness(old: str, new: str) -> float:
    """Of their words apart from figures, in order or not."""
    keys = [own - figures_of(own) for own in map(content_keys, (old, new))]
    in_order = SequenceMatcher(None, old.split(), new.split()).ratio()
    return max(in_order, 2 * len(keys[0] & keys[1]) / (len(keys[0]) + len(keys[1]) or 1))


def _swaps(old: str, new: str) -> Iterator[tuple[str, str]]:
    """The figures, contacts and names that took another's place. Any other word may only be a synonym."""
    for before, after in zip(_parts(old), _parts(new), strict=True):
        gone = [one for one in before if all(_differ(one, other) for other in after)]
        come = [one for one in after if all(_differ(one, other) for other in before)]
        if len(before) == len(after) and len(gone) != len(come):
            gone, come = before, after
        if len(gone) == len(come):
            yield from (pair for pair in zip(gone, come, strict=True) if _differ(*pair))


def _parts(sentence: str) -> list[list[str]]:
    rest = CONTACT.sub("", sentence)
    figures = [rest[slice(*value.span)] for value in values_in(rest)]
    names = [name for name in _NAME.findall(rest) if not any(name in figure for figure in figures)]
    return [figures, [found[0] for found in CONTACT.finditer(sentence)], names]


def _differ(old: str, new: str) -> bool:
    """ "14 days" for "two weeks" is no change."""
    before, after = as_a_value(old), as_a_value(new)
    return compare_values(before, after) != "same" if before and after else old.lower() != new.lower()


def _with_a_gap(sentence: str, value: str) -> Stated:
    """For a value that no plain question can be made of."""
    gapped = re.sub(rf"(?<!\w){re.escape(value)}(?![.,]?\d)", "___", sentence)
    gapped = re.sub(r" \([^()_]*\)", "", gapped)
    return Stated("value", f"what goes in the gap: {quoted(gapped)}?", value, sentence)
