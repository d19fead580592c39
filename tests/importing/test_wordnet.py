import pytest

from core_runtime.importing import import_glossary

DATA = """  1 WordNet 3.0 Copyright
00000001 03 n 01 thing 0 000 | whatever exists
00000002 17 n 01 bank 0 002 @ 00000001 n 0000 ~ 00000004 n 0000 | a slope (as in "left bank"); an edge; "we sat"; "go"
00000003 14 n 02 credit_union 0 bank 1 001 @ 00000001 n 0000 | a lender: "banks lend"- A. Writer
00000004 15 n 01 the_Bank 0 001 @i 00000003 n 0000 | a district
"""
INDEX = "  1 WordNet 3.0\nbank n 2 1 @ 2 2 00000003 00000002\nthing n 1 0 1 0 00000001\n"


@pytest.fixture
def load(desk, tmp_path):
    def load(data=DATA, index=INDEX):
        folder = tmp_path / "dict"
        folder.mkdir()
        (folder / "data.noun").write_text(data)
        (folder / "index.noun").write_text(index)
        return import_glossary(desk.workspace, folder, "terms")

    return load


def test_synset_keeps_its_words_examples_and_domain(desk, load):
    load()
    entries = {entry["id"]: entry for entry in desk.entries}
    assert entries["00000003-n"] == {
        "id": "00000003-n",
        "lemma": "credit union",
        "gloss": "a lender",
        "pos": "noun",
        "aliases": ["bank"],
        "semantic_domains": ["group"],
        "examples": ["banks lend (A. Writer)"],
        "source": "WordNet 3.0, 00000003-n",
    }
    assert entries["00000002-n"]["gloss"] == 'a slope (as in "left bank"); an edge'
    assert entries["00000002-n"]["examples"] == ["we sat", "go"]


def test_only_hypernyms_and_instance_hypernyms_become_is_a(desk, load):
    load()
    links = sorted((subject[7], relation, parent[7]) for subject, relation, parent in desk.facts)
    assert links == [("2", "is_a", "1"), ("3", "is_a", "1"), ("4", "is_a", "3")]


def test_senses_follow_wordnet_order_even_through_an_alias(desk, load):
    load()
    assert [row.id for row in desk.ask("What is a bank?").evidence][:2] == ["terms:00000003-n", "terms:00000002-n"]


def test_name_that_starts_with_the_can_be_looked_up(desk, load):
    load(DATA.replace("the_Bank", "the_thing"))
    assert "terms:00000004-n" in [row.id for row in desk.ask("Define “the thing”.").evidence]


def test_import_succeeds_when_words_rank_two_senses_differently(desk, load):
    load(index="apex n 2 0 2 0 00000002 00000003\n" + INDEX)
    assert [entry["lemma"] for entry in desk.entries if "bank" in str(entry)] == ["credit union", "bank"]


def test_truncated_line_is_skipped_and_the_rest_is_imported(load):
    report = load(DATA + "00000005 15 n 01 weir 0 002 @ 0000")
    assert (report.imported, [row.line for row in report.skipped_rows]) == (4, [6])
