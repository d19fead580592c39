import re
import tempfile
from pathlib import Path

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from core_runtime.assistant.knowledge.index import Knowledge
from core_runtime.errors import InputError
from core_runtime.importing import import_glossary
from core_runtime.packs.families import KNOWLEDGE
from core_runtime.packs.loader import load_pack
from core_runtime.workspace.paths import Workspace

SAMPLES = {
    "terms.ttl": r"""@prefix s: <http://www.w3.org/2004/02/skos/core#> .
<a> a s:Concept ; s:prefLabel "dam"@en ; s:altLabel "\uD83D" , " " ; s:definition '''A wall.''' ; s:example ( 1.5 ) .
[ s:prefLabel "weir" ; s:broader <a> , _:b ; s:example "1"^^<b> ] .""",
    "terms.rdf": """<?xml version="1.0" encoding="utf-8"?><!DOCTYPE r:RDF [<!ENTITY w "http://www.w3.org/">]>
<r:RDF xmlns:r="&w;1999/02/22-rdf-syntax-ns#" xmlns:s="&w;2004/02/skos/core#">
<s:Concept r:ID="a"><s:prefLabel xml:lang="en"> dam </s:prefLabel><s:broader r:resource="#a"/>
<s:definition r:parseType="Literal"> A <b> wall </b></s:definition></s:Concept></r:RDF>""",
    "terms.obo": """synonymtypedef: P "plural"\n[Term]\nid: A:1\nname: dam\ndef: "A wall." [x]\n[Term]\nid: A:2
name: weir\nsynonym: "weirs (exact)" EXACT P []\nis_a: A:1 {a="b"} ! dam\nrelationship: part_of A:1\n""",
    "data.noun": '00000001 06 n 01 dam 0 000 | wall; "a dam"\n00000002 06 n 02 weir 0 dam 0 001 @ 00000001 n 0000 | x',
    "index.noun": "dam n 2 1 @ 2 1 00000002 00000001\nweir n 1 1 @ 1 0 00000002\n",
}


@st.composite
def damaged(draw, sample):
    """A valid file with a few pieces replaced, which gets further into a reader than arbitrary text does."""
    pieces = re.findall(r"\w+|\W", sample)
    replacements = st.just("") | st.sampled_from(pieces) | st.text(max_size=4)
    for at, piece in draw(st.lists(st.tuples(st.integers(0, len(pieces) - 1), replacements), max_size=4)):
        pieces[at] = piece
    return "".join(pieces)


@pytest.mark.parametrize("name", SAMPLES)
@seed(5)
@settings(max_examples=80, deadline=None, database=None)
@given(data=st.data())
def test_any_text_gives_a_valid_pack_or_an_input_error(name, data):
    text = data.draw(damaged(SAMPLES[name]) | st.text())
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder)
        for other, content in (SAMPLES | {name: text}).items():
            (root / other).write_bytes(content.encode())
        try:
            report = import_glossary(Workspace(root), root if name.endswith(".noun") else root / name, "terms")
        except InputError as error:
            assert folder in str(error)
        else:
            knowledge = Knowledge([load_pack(root / "packs" / "knowledge" / "terms", KNOWLEDGE)])
            assert (len(knowledge.senses), knowledge.problems) == (report.imported, [])
