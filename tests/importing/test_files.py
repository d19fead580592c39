import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from core_runtime.errors import InputError

CLEAN = 'term,definition,parent\nloaf,"Bread, shaped and baked.",\nbâtard,A short loaf.,loaf\n'
SEMICOLONS = "term;definition;parent\nloaf;Bread, shaped and baked.;\nbâtard;A short loaf.;loaf\n"
SAVED_AS = {
    "bom": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.encode("utf-16"),
    "windows-1252": CLEAN.encode("cp1252"),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "semicolons": SEMICOLONS,
    "tabs": SEMICOLONS.replace(";", "\t"),
    "sep line": "sep=;\n" + SEMICOLONS,
    "title rows": "Bakery terms,,\nTitle,Our glossary,\n\n" + CLEAN,
    "title with commas": "Terms, by us, for you\n" + SEMICOLONS,
    "blank rows": CLEAN.replace("\n", "\n\n,,\n"),
    "no last newline": CLEAN.rstrip(),
    "empty columns": CLEAN.replace("\n", ",,\n"),
    "spaces": ' TERM , Definition ,parent\nloaf , "Bread,  shaped and baked." ,\n bâtard,A short loaf.\xa0, loaf \n',
}


@pytest.mark.parametrize("way", SAVED_AS)
def test_pack_is_the_same_however_the_file_was_saved(desk, way):
    desk.run(CLEAN)
    digest = desk.pack.digest
    report = desk.run(SAVED_AS[way])
    assert (report.changed, report.rows, desk.pack.digest) == (False, 2, digest)


def test_guessed_encoding_is_reported(desk):
    assert "Encoding: windows-1252" in desk.run(CLEAN.encode("cp1252")).lines()


@pytest.mark.parametrize("rest", ["bun,A roll.\n", 'bun,"A roll, sweet."\n'])
def test_unclosed_quote_fails_the_import_with_its_line(desk, rest):
    with pytest.raises(InputError, match=r"terms\.csv:3: the quotation"):
        desk.run('term,definition\nloaf,Bread.\ncrust,"The outside.\n' + rest)
    assert not desk.folder.exists()


def test_quote_closed_by_accident_gives_a_warning(desk):
    report = desk.run('term,definition\ncrust,"The outside.\ntin,A pan of 9"\n')
    assert [remark.line for remark in report.warnings] == [2]


def test_quotes_inside_a_bare_cell_are_kept(desk):
    desk.run('term\tdefinition\nproof\t"Rise" in a 9" tin, or "prove\n', name="terms.tsv")
    assert desk.entries[0]["gloss"] == '"Rise" in a 9" tin, or "prove'


@pytest.mark.parametrize("row", ["bun,A roll, sweet,loaf", "bun,A roll, sweet,"])
def test_row_with_an_unquoted_comma_is_skipped_and_reported(desk, row):
    report = desk.run(f"{CLEAN}{row}\n")
    assert (report.imported, [remark.line for remark in report.skipped_rows]) == (2, [4])


@pytest.mark.parametrize(
    ("header", "term", "definition"),
    [
        ("English_word,Meaning,French_word", "English_word", "Meaning"),
        ("label,comment,subTypeOf", "label", "comment"),
        ("name_fr,name_en,def_en", "name_en", "def_en"),
        ("skos:prefLabel@en-GB,Notes,skos:definition", "skos:prefLabel@en-GB", "skos:definition"),
        ("Owner name,Field Name,Business Definition", "Field Name", "Business Definition"),
        ("ACRONYM,TERM,DEFINITIONS", "TERM", "DEFINITIONS"),
        ("id,acronym,expansion", "acronym", "expansion"),
    ],
)
def test_ordinary_headers_need_no_flag(desk, header, term, definition):
    columns = desk.run(f"{header}\none,two,three\n").columns
    assert (columns["term"], columns["definition"]) == (term, definition)


def test_only_columns_in_the_chosen_language_are_read(desk):
    content = "name_en,name_fr,def_en,def_fr,synonyms_fr\nloaf,pain,Bread.,Un aliment.,miche\n"
    desk.run(content)
    assert "aliases" not in desk.entries[0]
    desk.run(content, language="fr")
    assert (desk.entries[0]["lemma"], desk.entries[0]["aliases"]) == ("pain", ["miche"])


def test_ambiguous_columns_ask_for_a_flag(desk):
    content = "name,label,definition\nl1,loaf,Bread.\n"
    with pytest.raises(InputError, match=r"terms\.csv:1: .*--term"):
        desk.run(content)
    desk.run(content, term="LABEL")
    assert desk.entries[0]["lemma"] == "loaf"


@pytest.mark.parametrize(
    ("content", "flags", "message"),
    [
        ("", {}, "empty"),
        ("term,definition\n", {}, "no row"),
        ("loaf,Bread.\nname,What it is called.\n", {}, "add a header row"),
        (CLEAN, {"term": "trem"}, "Did you mean 'term'"),
        (CLEAN, {"pack_id": "../out"}, "--id out"),
        (CLEAN, {"pack_id": "terms\n"}, "cannot be a pack id"),
        (CLEAN, {"name": "terms.pptx"}, "CSV"),
    ],
)
def test_unusable_input_is_explained(desk, content, flags, message):
    with pytest.raises(InputError, match=message):
        desk.run(content, **flags)


@settings(derandomize=True, deadline=None, database=None, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.lists(st.sampled_from([*',,,\n\n";|()*_-`[] é', "a", "A", "Loaf", "SLA", "<p>", "</p>", "&#0;"]), max_size=40)
)
def test_any_text_gives_a_valid_pack_or_an_input_error(desk, pieces):
    try:
        report = desk.run("term,definition,parent,aliases\nbun,A roll.,,\n" + "".join(pieces))
    except InputError as error:
        assert "terms.csv:" in str(error)
    else:
        assert len(desk.entries) == report.imported
