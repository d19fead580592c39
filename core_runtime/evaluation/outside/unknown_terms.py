"""Questions about terms that no pack holds: invented ones, and near misses of real ones."""

import random
from collections.abc import Iterator, Sequence
from itertools import cycle

from core_runtime.assistant.english.terms import quoted, term_key
from core_runtime.assistant.knowledge.index import Knowledge
from core_runtime.assistant.knowledge.rows import Passage, Row, Sense
from core_runtime.evaluation.case import Case
from core_runtime.evaluation.outside.known_cases import derived_case

_ONSETS, _VOWELS, _ENDINGS = "br dr fl gr kl pr sk th tr v z", "a e i o u", "lmith ndrel rvane stok mbral nquist rxen"
_NEAR_MISSES = ("inverse {}", "{} quotient", "tertiary {}", "{} cascade index", "lateral {}")
_LONGEST_TERM, _FEWEST_INVENTED = 3, 10


def unknown_terms(knowledge: Knowledge, rows: Sequence[Row], seed: int) -> Iterator[Case]:
    """An invented term and a near miss in turn, for as many rows as there are. A misspelling is neither."""
    written = " ".join(
        term_key(f"{row.path} {row.text}" if isinstance(row, Passage) else f"{' '.join(row.aliases)} {row.text}")
        for row in (*knowledge.senses, *knowledge.passages)
        if isinstance(row, Sense | Passage)
    )
    names = (
        (row.id, row.lemma if isinstance(row, Sense) else row.title.lower())
        for row in rows
        if isinstance(row, Sense | Passage)
    )
    short = [(at, name) for at, name in names if len(name.split()) <= _LONGEST_TERM and name.replace(" ", "").isalpha()]
    for number, (row_id, name) in zip(
        range(max(len(short), _FEWEST_INVENTED)), cycle(short or [("", "")]), strict=False
    ):
        terms = {f"invented:{number}": _invented(random.Random(f"{seed}|{number}"))}
        if number < len(short):
            terms[f"near_miss:{row_id}"] = random.Random(f"{seed}|{row_id}").choice(_NEAR_MISSES).format(name)
        for case_id, term in terms.items():
            if term_key(term) not in written:
                prompt, truth = f"What does {quoted(term)} mean?", f"No pack has {quoted(term)}."
                reworded = (f"Define {quoted(term)}.",)
                yield derived_case("refusal", case_id, prompt, "refusal", truth, false=term, rewordings=reworded)


def _invented(draw: random.Random) -> str:
    return "".join(draw.choice(part.split()) for part in (_ONSETS, _VOWELS, _ONSETS, _VOWELS, _ENDINGS))
