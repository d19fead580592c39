"""Questions about what no pack holds: near misses of real topics and flags, and a few invented terms."""

import random
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice

from core_runtime.assistant.english.lexicon import FUNCTION_WORDS, table
from core_runtime.assistant.english.nouns import is_known_noun, looks_plural
from core_runtime.assistant.english.terms import quoted, term_key
from core_runtime.assistant.knowledge.index import Knowledge
from core_runtime.assistant.knowledge.rows import Passage, Row, Sense
from core_runtime.evaluation.case import Case
from core_runtime.evaluation.outside.known_cases import derived_case

_ONSETS, _VOWELS, _ENDINGS = "br dr fl gr kl pr sk th tr v z", "a e i o u", "lmith ndrel rvane stok mbral nquist rxen"
_KINDS_OF_TERM = ["adaptive", "hybrid", "passive", "temporary", "mobile", "shared", "predictive", "regional"]
_KINDS_OF_TOPIC = ["emergency", "seasonal", "retroactive", "temporary", "expedited", "shared", "student"]
_KINDS_OF_FLAG = ["all", "only", "file", "timeout", "limit"]
_FLAG = re.compile(r"(?<![\w-])--(?!no-)[a-z]{3,}(?![\w-])")
_LONGEST_TERM, _FEWEST_CASES, _INVENTED = 3, 4, 2


def unknown_terms(knowledge: Knowledge, rows: Sequence[Row], seed: int, most: int) -> Iterator[Case]:
    """Invented terms make up the number where there are few near misses. A misspelling is neither."""
    every: list[Sense | Passage] = [*knowledge.senses, *knowledge.passages]
    names = (row.path if isinstance(row, Passage) else " ".join(row.aliases) for row in every)
    written = term_key(" ".join((*names, *(row.text for row in every))))
    found = (one for one in _near_misses(knowledge, rows, written, seed) if term_key(one.false) not in written)
    near = list({one.prompt: one for one in islice(found, 4 * most)}.values())
    yield from near[: max(most - _INVENTED, 1)]
    for number in range(max(_FEWEST_CASES - len(near), _INVENTED)):
        draw = random.Random(f"{seed}|{number}")
        term = "".join(draw.choice(part.split()) for part in (_ONSETS, _VOWELS, _ONSETS, _VOWELS, _ENDINGS))
        if term not in written:
            yield _case(f"invented:{number}", term)


def _case(name: str, term: str, asks: str = "What does {} mean?", again: str = "Define {}.") -> Case:
    prompt, truth, reworded = asks.format(quoted(term)), f"No pack has {quoted(term)}.", (again.format(quoted(term)),)
    return derived_case("refusal", name, prompt, "refusal", truth, false=term, rewordings=reworded)


def _near_misses(knowledge: Knowledge, rows: Sequence[Row], written: str, seed: int) -> Iterator[Case]:
    """A kind of a real thing, by a word that the packs never use of it. Or a longer form of a real flag."""
    titles = {row.title.lower() for row in knowledge.passages}
    families = Counter(title.split()[-1] for title in titles if " " in title and _is_short(title))
    texts = [f"{row.path} {row.text}".lower() for row in knowledge.passages]
    beside = {kind: " ".join(text for text in texts if kind in text) for kind in _KINDS_OF_TOPIC}
    terms = [kind for kind in _KINDS_OF_TERM if kind not in written]
    for row in rows:
        name, draw = f"near_miss:{row.id}", random.Random(f"{seed}|{row.id}")
        if isinstance(row, Sense) and terms and _is_short(row.lemma):
            term = " ".join(word.lower() if word.istitle() else word for word in row.lemma.split())
            yield _case(name, f"{draw.choice(terms)} {term}")
        elif isinstance(row, Passage) and (flag := _FLAG.search(row.text)):
            made = f"{flag[0]}-{draw.choice([kind for kind in _KINDS_OF_FLAG if kind != flag[0][2:]])}"
            yield _case(name, made, "What does the flag {} do?", "When should I use {}?")
        elif isinstance(row, Passage) and (topic := _topic(row, families)):
            head = topic.split()[-1].removesuffix("s")
            if kinds := [kind for kind in _KINDS_OF_TOPIC if head not in beside[kind]]:
                yield _case(name, f"{draw.choice(kinds)} {topic}", "What are the rules for {}?", "Tell me about {}.")


def _is_short(name: str) -> bool:
    words = name.lower().split()
    return len(words) <= _LONGEST_TERM and "".join(words).isalpha() and FUNCTION_WORDS.isdisjoint(words)


def _topic(row: Passage, families: Counter[str]) -> str:
    """The thing that a heading names, if its text speaks of it. Beside "Annual leave", "Sick leave" gives "leave"."""
    title = row.title.lower()
    if row.entry or row.title.islower() or not _is_short(title) or title.removesuffix("s") not in row.text.lower():
        return ""
    first, last = title.split()[0], title.split()[-1]
    if first != last and (first.endswith("ing") or (first in table("verbs") and not is_known_noun(first))):
        return ""
    is_a_thing = is_known_noun(last) and (
        first != last or (looks_plural(last) and row.text.lower().count(last[:-1]) > 1)
    )
    return last if families[last] > 2 else title if is_a_thing else ""
