from hypothesis import given, seed, settings
from hypothesis import strategies as st
from rapidfuzz.distance import OSA

from core_runtime.assistant.knowledge.typo_index import TypoIndex
from core_runtime.packs.families import KNOWLEDGE
from core_runtime.packs.loader import build_pack

KEYS = st.text("abcd 1λ", max_size=6)


@seed(5)
@settings(max_examples=150, deadline=None, database=None)
@given(st.lists(KEYS, unique=True, max_size=30), KEYS, st.integers(1, 3))
def test_typo_index_matches_a_full_search(keys, typed, slips):
    near = [key for key in keys if OSA.distance(typed, key) <= slips]
    assert TypoIndex(keys).near(typed, slips, 3) == sorted(near, key=lambda key: OSA.distance(typed, key))[:3]


def test_rows_read_in_batches_come_back_whole():
    entries = [{"id": str(number), "lemma": "é" * number} for number in range(1, 600)]
    assert build_pack(KNOWLEDGE, {"pack_id": "large"}, entries=entries).rows("entries.jsonl") == entries
