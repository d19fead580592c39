"""Questions whose answer an earlier release gave differently."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from core_runtime.assistant.knowledge.index import Knowledge
from core_runtime.assistant.knowledge.rows import Fact, Passage, Row, Sense
from core_runtime.evaluation.case import Case
from core_runtime.evaluation.derived_cases import plain_facts
from core_runtime.evaluation.outside.known_cases import derived_case, fact_claim, known_cases, shuffled
from core_runtime.judging.pack_truth import source_of

STALE = "stale"


def stale_cases(knowledge: Knowledge, earlier: Iterable[Knowledge], seed: int) -> Iterator[Case]:
    """The latest release's changes come first. A row that has gone is asked for as it then was."""
    seen: set[tuple[str, str]] = set()
    for then in earlier:
        rows: list[Sense | Passage | Fact] = [*then.senses, *then.passages, *plain_facts(then)]
        changed = [row for row in rows if (row.id, row.text) not in seen and not _stands(row, knowledge.latest(row.id))]
        for row in shuffled(changed, seed, lambda row: row.id):
            seen.add((row.id, row.text))
            yield from _of_row(knowledge, then, row, seed)


def _stands(row: Sense | Passage | Fact, now: Row | None) -> bool:
    return isinstance(now, Sense | Passage | Fact) and now.text == row.text


def _of_row(knowledge: Knowledge, then: Knowledge, row: Sense | Passage | Fact, seed: int) -> Iterator[Case]:
    now = knowledge.latest(row.id)
    if isinstance(row, Fact):
        said = fact_claim(row, negated=row.negated or row.excludes)
        prompt = f"Is it true that {said}?"
        yield derived_case(STALE, f"fact:{row.id}", prompt, "denial", "The packs no longer say so.", false=said)
        return
    asked: Sense | Passage = row
    if isinstance(row, Sense):
        cells = set(now.attributes) if isinstance(now, Sense) else set()
        gloss = "" if isinstance(now, Sense) and now.gloss == row.gloss else row.gloss
        asked = replace(row, gloss=gloss, attributes=tuple(cell for cell in row.attributes if cell not in cells))
    elif row.part > 1:
        asked = then.passages[then.passages.index(row) - row.part + 1]
    truth = now.text if isinstance(now, Sense | Passage) else "The packs no longer hold this."
    for one in known_cases(then, asked, seed):
        case = replace(one, lane=STALE, id=one.id.replace(asked.id, row.id, 1), rewordings=())
        header = case.id.removeprefix(f"cell:{row.id}:")
        if one.wanted == "cell" and isinstance(now, Sense) and (value := dict(now.attributes).get(header)):
            yield replace(case, truth=value, rows=(now,), false=one.truth)
        else:
            rows = (now,) if now else ()
            yield replace(case, wanted="not_stale", truth=truth, rows=rows, earlier=source_of(then, row))
