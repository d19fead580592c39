import subprocess
import sys

import pytest

from core_runtime.errors import InputError

PREFIXES = """@prefix : <http://example.org/> .
@prefix skos: <http://www.w3.org/2004/02/skos/core#> .
@prefix xl: <http://www.w3.org/2008/05/skos-xl#> .
@prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix rdf: <http://www.w3.org/1999/02/22-rdf-syntax-ns#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
"""
SOLAR = """
:physics a skos:Concept ; skos:prefLabel "solar physics" ; skos:definition "The study of the Sun." .
:flare a skos:Concept ; skos:prefLabel "solar flare"@en-GB, "éruption solaire"@fr ; skos:broader :physics ;
    skos:altLabel "flare"@en, "éruption"@fr ; skos:hiddenLabel "solar flair"@en .
"""
FLARE, PHYSICS = "http://example.org/flare", "http://example.org/physics"
CAPPED = """
import resource, sys
from pathlib import Path
from core_runtime.errors import InputError
from core_runtime.importing.records import Options
from core_runtime.importing.interpret.glossary.skos import read

used = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (used + (200 << 20),) * 2)
for name in sys.argv[1:]:
    try:
        print(read(Path(name), Options()).records[0].term[:20])
    except InputError as error:
        print(error)
"""


def turtle(desk, body, **flags):
    return desk.run(PREFIXES + body, name="terms.ttl", **flags)


def xml(label, entities="", about="http://example.org/a"):
    return f"""<!DOCTYPE rdf:RDF [
<!ENTITY w3 "http://www.w3.org/"> <!ENTITY skos "&w3;2004/02/skos/core#"> {entities}]>
<rdf:RDF xmlns:rdf="&w3;1999/02/22-rdf-syntax-ns#" xmlns:skos="&skos;">
<rdf:Description rdf:about="{about}"><rdf:type rdf:resource="&skos;Concept"/>
<skos:prefLabel>{label}</skos:prefLabel></rdf:Description></rdf:RDF>"""


def names(desk):
    return [(entry["lemma"], *entry.get("aliases", ())) for entry in desk.entries]


def test_untagged_and_regional_labels_are_imported(desk):
    turtle(desk, SOLAR)
    assert names(desk) == [("solar physics",), ("solar flare", "flare")]


def test_another_language_gets_only_its_own_labels(desk):
    report = turtle(desk, SOLAR.replace('"solar physics"', '"solar physics"@en'), language="fr")
    assert names(desk) == [("éruption solaire", "éruption")]
    assert [row.term for row in report.skipped_rows] == [PHYSICS]


def test_broader_becomes_is_a_only_when_asked(desk):
    turtle(desk, SOLAR)
    assert desk.facts == [(FLARE, "broader", PHYSICS)]
    turtle(desk, SOLAR, broader_is_a=True)
    assert desk.facts == [(FLARE, "is_a", PHYSICS)]


@pytest.mark.parametrize("body", [SOLAR, SOLAR.replace("skos:broader", "skos:related")])
def test_narrower_becomes_one_broader_fact(desk, body):
    turtle(desk, body + ":physics skos:narrower :flare .")
    assert desk.facts == [(FLARE, "broader", PHYSICS)]


def test_only_concepts_get_entries(desk):
    report = turtle(
        desk,
        """:s a skos:ConceptScheme ; skos:prefLabel "scheme" ; skos:hasTopConcept :a .
        :c a skos:Collection ; skos:prefLabel "collection" ; skos:inScheme :s ; skos:member :a .
        :o a :Organisation ; skos:prefLabel "publisher" .
        :Topic rdfs:subClassOf skos:Concept ; rdfs:label "topic" .
        :a skos:prefLabel "untyped" . :b a :Topic ; skos:prefLabel "subtyped" .""",
    )
    assert (names(desk), report.rows) == ([("untyped",), ("subtyped",)], 2)


def test_labels_and_definitions_behind_a_node_are_read(desk):
    turtle(
        desk,
        """:a a skos:Concept ; xl:prefLabel :l ; xl:altLabel [ xl:literalForm "low dam"@en ] ;
        skos:definition [ rdf:value "A <b>small</b> dam." ] . :l a xl:Label ; xl:literalForm "weir"@en .""",
    )
    assert (names(desk), desk.entries[0]["gloss"]) == ([("weir", "low dam")], "A small dam.")


def test_undefined_namesakes_stay_separate_entries(desk):
    body = ':a a skos:Concept ; skos:prefLabel "bank" . [] a skos:Concept ; skos:prefLabel "bank" .'
    report = turtle(desk, body)
    assert (report.imported, len(report.warnings)) == (2, 1)
    assert not turtle(desk, body).changed


def test_parent_in_another_namespace_is_reported_missing(desk):
    report = turtle(desk, SOLAR.replace("broader :physics", "broader <http://other.example/physics>"))
    assert (desk.facts, [row.term for row in report.missing_parents]) == ([], ["solar flare"])


def test_draft_concept_is_skipped_and_reported(desk):
    report = turtle(desk, f"{SOLAR}:flare :status <http://example.org/statuses/draft> .")
    assert [(row.term, row.reason) for row in report.skipped_rows] == [("solar flare", "a draft")]


@pytest.mark.parametrize("mark", ["owl:deprecated true", ":status <http://example.org/statuses/retired>"])
def test_deprecated_concept_is_skipped_and_reported(desk, mark):
    report = turtle(desk, f"{SOLAR}:flare {mark} .")
    assert [(row.line, row.term, row.reason) for row in report.skipped_rows] == [(9, "solar flare", "deprecated")]


def test_bad_turtle_is_reported_with_its_line(desk):
    with pytest.raises(InputError, match=r"terms\.ttl:11: not valid Turtle.*nope"):
        turtle(desk, SOLAR + ":a nope:b :c .")


def test_deep_turtle_is_stopped_at_the_nesting_limit(desk):
    with pytest.raises(InputError, match="limit of 64 levels"):
        turtle(desk, ":a :b " + "[ :b " * 2000)


def test_an_ill_typed_date_logs_no_traceback(desk, caplog):
    turtle(desk, SOLAR + ':flare :made "May"^^<http://www.w3.org/2001/XMLSchema#date> .')
    assert caplog.records == []


def test_namespace_entities_and_a_declared_encoding_are_accepted(desk):
    text = '<?xml version="1.0" encoding="ISO-8859-1"?>' + xml("café &amp; bar", about="#a")
    desk.run(text.encode("latin-1"), name="terms.rdf")
    assert [(entry["id"], entry["lemma"]) for entry in desk.entries] == [("#a", "café & bar")]


def test_external_entity_is_rejected(desk, tmp_path):
    (tmp_path / "other.txt").write_text("outside")
    with pytest.raises(InputError, match="'x' is an external"):
        desk.run(xml("&x;", f'<!ENTITY x SYSTEM "{(tmp_path / "other.txt").as_uri()}">'), name="terms.rdf")


def test_owl_imports_are_ignored(desk, tmp_path):
    (tmp_path / "other.ttl").write_text(PREFIXES + ':z a skos:Concept ; skos:prefLabel "outside" .')
    assert turtle(desk, f"{SOLAR}:o owl:imports <{(tmp_path / 'other.ttl').as_uri()}> .").rows == 2


@pytest.mark.skipif(sys.platform != "linux", reason="needs RLIMIT_AS")
def test_entity_expansion_is_stopped_at_the_size_limit(tmp_path):
    nested = '<!ENTITY e0 "ha">' + "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(12))
    wide = f'<!ENTITY e "{"a" * 100_000}">'
    files = [xml("weir"), xml("&e12;", nested), xml("&e;" * 20_000, wide), xml("a", wide, about="&e;" * 20_000)]
    paths = [tmp_path / f"{number}.rdf" for number in range(len(files))]
    for path, text in zip(paths, files, strict=True):
        path.write_text(text)
    done = subprocess.run([sys.executable, "-c", CAPPED, *paths], capture_output=True, text=True, check=True)
    harmless, *others = done.stdout.splitlines()
    assert (harmless, ["expands the file past the limit" in line for line in others]) == ("weir", [True] * 3)
