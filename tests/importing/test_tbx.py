from pathlib import Path

import pytest

from core_runtime.errors import InputError

OLD = """<?xml version="1.0"?><!DOCTYPE martif SYSTEM "TBXcoreStructV02.dtd">
<martif type="TBX" xml:lang="en"><text><body>
<termEntry id="c1"><descrip type="subjectField">marks</descrip>
<descripGrp><descrip type="definition">A <hi>floating</hi> marker.</descrip><admin type="source">Us</admin></descripGrp>
<descrip type="superordinateConceptGeneric" target="c2">mark</descrip>
<langSet xml:lang="fr"><tig><term>bouée</term></tig></langSet>
<langSet xml:lang="en-GB"><tig><term>float</term></tig>
<tig><term>bob</term><termNote type="administrativeStatus">deprecatedTerm-admn-sts</termNote></tig>
<ntig><termGrp><term>buoy</term><termNote type="administrativeStatus">preferredTerm-admn-sts</termNote></termGrp></ntig>
</langSet></termEntry>
<termEntry id="c2"><langSet xml:lang="en"><tig><term>mark</term><descrip type="definition">A sign.</descrip></tig>
</langSet></termEntry></body></text></martif>"""
NEW = """<tbx xmlns="urn:iso:std:iso:30042:ed-2" xmlns:basic="urn:basic" xml:lang="en"><text><body><conceptEntry id="1">
<langSec xml:lang="en"><basic:definition>A floating marker.</basic:definition><termSec><term>buoy</term></termSec>
</langSec></conceptEntry></body></text></tbx>"""


@pytest.mark.parametrize("text", [(Path(__file__).parent / "samples" / "termbase.xml").read_text(), NEW])
@pytest.mark.parametrize(("name", "encoding"), [("t.xml", "utf-8"), ("t.xml", "utf-16"), ("t.tbx", "utf-8-sig")])
def test_termbase_is_known_by_its_root(desk, text, name, encoding):
    desk.run(text.encode(encoding), name=name)
    assert [(entry["lemma"], entry["gloss"]) for entry in desk.entries] == [("buoy", "A floating marker.")]


def test_preferred_term_leads_and_a_deprecated_one_is_reported(desk):
    report = desk.run(OLD, name="t.tbx")
    buoy = desk.entries[0]
    assert (buoy["lemma"], buoy["aliases"], buoy["gloss"]) == ("buoy", ["float"], "A floating marker.")
    assert desk.facts == [("c1", "is_a", "c2")]
    assert ([(row.line, row.term) for row in report.warnings], report.unused_columns) == ([(3, "bob")], ("source",))


def test_another_language_gets_no_english_definition(desk):
    report = desk.run(OLD, name="t.tbx", language="fr")
    assert ([(entry["lemma"], entry.get("gloss")) for entry in desk.entries], report.skipped) == ([("bouée", None)], 1)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('<!DOCTYPE tbx [<!ENTITY a "b">]><tbx>&a;</tbx>', "declares an XML entity"),
        ('<!DOCTYPE tbx SYSTEM "none.dtd"><tbx>&a;</tbx>', "not well-formed XML"),
        ("<tbx>" + "<hi>" * 100, "limit of 64 levels"),
        ("<tbx>\n<a></tbx>", r"t\.tbx:2: not well-formed XML"),
        ("<tbx/>", "has no termEntry"),
    ],
)
def test_unusable_termbase_names_its_cause(desk, text, cause):
    with pytest.raises(InputError, match=cause):
        desk.run(text, name="t.tbx")
