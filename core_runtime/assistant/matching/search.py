"""Searches all the mounted packs together."""

import threading
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from core_runtime.assistant.knowledge.index import Knowledge
from core_runtime.assistant.knowledge.rows import Passage, Sense
from core_runtime.assistant.matching.documents import documents_of
from core_runtime.assistant.matching.ranker import Ranker, ranker_of
from core_runtime.assistant.matching.word_index import WordIndex
from core_runtime.packs.loader import Pack
from core_runtime.text.sentences import TextSpan
from core_runtime.text.tokens import words_in


class SearchResult(NamedTuple):
    """The rows with their closeness, best first. `claims` has each pack's best row, if its licence covers that."""

    found: Mapping[Sense | Passage, int]
    claims: Sequence[Sense | Passage]


_rankers: WeakKeyDictionary[Knowledge, list[tuple[Pack, Ranker]]] = WeakKeyDictionary()
_word_indexes: WeakKeyDictionary[Knowledge, list[tuple[list[str], WordIndex]]] = WeakKeyDictionary()
_building = threading.Lock()


def rankers(knowledge: Knowledge) -> list[tuple[Pack, Ranker]]:
    """A ranker for each mounted pack, made at the first search. Raises `EncoderError` if a pinned model is amiss."""
    searched = knowledge.searched()
    if searched not in _rankers:
        with _building:
            _rankers[searched] = [(pack, ranker_of(pack)) for pack in searched.packs.values()]
    return _rankers[searched]


def search(knowledge: Knowledge, prompt: str, most: int) -> SearchResult:
    """A row that has been superseded gives way to its successor."""
    found = Counter[Sense | Passage]()
    claims = []
    searched = knowledge.searched()
    for pack, ranker in rankers(knowledge):
        ranking = ranker.rank(prompt, most)
        for place, hit in enumerate(ranking.hits):
            if isinstance(row := searched.latest(f"{pack.id}:{hit.id}"), Sense | Passage):
                found[row] = max(hit.closeness, found[row])
                if not place and pack.match_threshold is not None and ranking.confidence > pack.match_threshold:
                    claims.append(row)
    return SearchResult(dict(found.most_common(most)), claims)


def highlight(knowledge: Knowledge, prompt: str, row: Sense | Passage, text: str) -> TextSpan | None:
    """Where the sentences that best meet the prompt are, in the text that is shown for a row."""
    ranker = next(ranker for pack, ranker in rankers(knowledge) if pack.id == row.pack_id)
    return ranker.highlight(prompt, row.id.partition(":")[2], text)


def rows_with_words(knowledge: Knowledge, text: str, most: int) -> list[Sense | Passage]:
    """The rows of each pack that hold most of a text's words. It needs no encoder."""
    searched = knowledge.searched()
    if searched not in _word_indexes:
        with _building:
            held = {pack.id: documents_of(pack) for pack in searched.packs.values()}
            _word_indexes[searched] = [
                ([f"{pack_id}:{one.id}" for one in documents], WordIndex(documents))
                for pack_id, documents in held.items()
                if documents
            ]
    found = []
    for ids, index in _word_indexes[searched]:
        scores = index.closeness([(word, 1.0) for word in words_in(text)])
        best = np.argsort(-scores, kind="stable")[:most]
        found += [searched.latest(ids[at]) for at in best if scores[at] > 0]
    return [row for row in found if isinstance(row, Sense | Passage)]
