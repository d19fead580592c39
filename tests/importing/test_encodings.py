import pytest

from core_runtime.errors import InputError

SKOS = "http://www.w3.org/2004/02/skos/core#"
RDF = (
    f'<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns:skos="{SKOS}">\n'
    '<skos:Concept rdf:about="#a"><skos:prefLabel>café</skos:prefLabel></skos:Concept></rdf:RDF>'
)
FILES = {
    "terms.csv": "term,definition\ncafé,A place.\n",
    "terms.json": '{"café": "A place."}',
    "terms.yaml": "café: A place.\n",
    "terms.md": "- **café**: A place.\n- **bar**: A counter.\n",
    "terms.obo": "[Term]\nid: A:1\nname: café\n",
    "terms.ttl": f'@prefix skos: <{SKOS}> .\n<#a> a skos:Concept ; skos:prefLabel "café" .\n',
    "terms.rdf": RDF,
}
MARK = "\ufeff"


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize(
    ("mark", "codec", "reported"),
    [
        (MARK, "utf-8", "utf-8"),
        (MARK * 2, "utf-8", "utf-8"),
        (MARK, "utf-16-le", "utf-16"),
        (MARK, "utf-16-be", "utf-16"),
        (MARK, "utf-32-le", "utf-32"),
        (MARK, "utf-32-be", "utf-32"),
        ("", "utf-16-le", "utf-16-le"),
        ("", "utf-16-be", "utf-16-be"),
    ],
)
def test_every_unicode_encoding_gives_the_same_pack(desk, name, mark, codec, reported):
    desk.run(FILES[name], name=name)
    report = desk.run((mark + FILES[name]).encode(codec), name=name)
    assert (report.changed, report.encoding) == (False, reported)
    assert "café" in [entry["lemma"] for entry in desk.entries]


@pytest.mark.parametrize("gloss", ["A café", "It’s low.", "½ × ¼ of it"])
@pytest.mark.parametrize("end", ["", "\n", "\n" + "dam,A barrier that holds back water.\n" * 4 + "\x1a"])
def test_short_windows_1252_file_is_read_and_reported(desk, gloss, end):
    report = desk.run(f"term,definition\nweir,{gloss}{end}".encode("cp1252"))
    assert (report.encoding, desk.entries[0]["gloss"]) == ("windows-1252", gloss)


@pytest.mark.parametrize("gloss", ["Ã©", "~{ab~} +AGE-", "Преграда", "水", "coding: latin-1 é", "a \x1b[1m"])
def test_valid_utf_8_is_read_as_utf_8(desk, gloss):
    assert desk.run(f"term,definition\nweir,{gloss}").encoding == "utf-8"


@pytest.mark.parametrize(
    ("content", "line"),
    [
        ("term,definition\ncafé,A place.\n".encode() + b"b\xe2tard,A loaf.\n", 2),
        (f"{MARK}term,definition\n".encode() + b"\xe9clair,\xe9 \xe9 \xe9 \xe9 \xe9 A long cake with cream.\n", 1),
        ("term,definition\nплотина,Преграда для воды\n".encode("cp1251"), 2),
        ("term,definition\nダム,水をせき止める構造物\n".encode("shift_jis"), 2),
    ],
)
def test_damaged_utf_8_and_other_alphabets_are_refused_with_the_line(desk, content, line):
    with pytest.raises(InputError, match=f"terms.csv:{line}: .* as UTF-8"):
        desk.run(content)


@pytest.mark.parametrize(
    ("codec", "term"), [("windows-1251", "плотина"), ("shift_jis", "ダム"), ("iso-8859-1", "café")]
)
def test_xml_is_read_in_its_declared_encoding(desk, codec, term):
    text = f'<?xml version="1.0" encoding="{codec.upper()}"?>' + RDF.replace("café", term)
    assert (desk.run(text.encode(codec), name="terms.rdf").encoding, desk.entries[0]["lemma"]) == (codec, term)


@pytest.mark.parametrize(("codec", "line"), [("ascii", 2), ("klingon", 1), ("hex", 1)])
def test_wrong_xml_declaration_is_named(desk, codec, line):
    with pytest.raises(InputError, match=f"terms.rdf:{line}: this is not {codec} text"):
        desk.run(f'<?xml version="1.0" encoding="{codec}"?>{RDF}', name="terms.rdf")
