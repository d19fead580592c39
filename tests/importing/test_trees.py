"""JSON, JSON Lines and YAML."""

import json

import pytest
import yaml

from core_runtime.errors import InputError

LOAF, BUN = "Bread, shaped and baked.", "A small roll."
BOTH = {"loaf": LOAF, "bun": BUN}
OBJECTS = [{"term": term, "definition": gloss} for term, gloss in BOTH.items()]
SHAPES = {
    "list": OBJECTS,
    "wrapper": {"name": "Bakery", "description": "Our words.", "version": 2, "terms": OBJECTS},
    "unusual wrapper": {"count": 2, "payload": OBJECTS},
    "two wrappers": {"meta": {"owner": "Ann"}, "data": {"glossary": {"title": "Bakery", "entries": OBJECTS}}},
    "side table": {"terms": OBJECTS, "categories": [{"name": "bread", "description": "Baked things."}]},
    "mapping": BOTH,
    "wrapped mapping": {"title": "Bakery", "glossary": BOTH},
    "mapping under a name": {"version": "1", "bakery": BOTH},
    "term to object": {term: {"definition": gloss, "owner": "Ann"} for term, gloss in BOTH.items()},
    "id to object": {f"t{at}": row for at, row in enumerate(OBJECTS)},
    "list of pairs": [{term: gloss} for term, gloss in BOTH.items()],
    "list of keyed objects": [{term: {"definition": gloss}} for term, gloss in BOTH.items()],
    "rows": [["Term", "Meaning"], *map(list, BOTH.items())],
    "rows without a header": [*map(list, BOTH.items())],
    "fields in an envelope": {"records": [{"id": f"r{at}", "fields": row} for at, row in enumerate(OBJECTS)]},
    "keys in any case": [{"Term": "loaf", "DEFINITION": LOAF}, OBJECTS[1]],
    "keys by two names": [{"name": "loaf", "description": LOAF}, OBJECTS[1]],
    "language outermost": {"fr": {"pain": "Un aliment."}, "en": BOTH},
    "language in each entry": [{"fr": {"term": "x", "def": "y"}, "en": {"term": t, "def": g}} for t, g in BOTH.items()],
    "language in each field": [{"term": {"de": "x", "en": t}, "def": {"de": "y", "en-GB": g}} for t, g in BOTH.items()],
    "language under each term": {term: {"fr": "y", "en": gloss} for term, gloss in BOTH.items()},
    "language objects under each term": {t: {"fr": {"def": "y"}, "en": {"def": g}} for t, g in BOTH.items()},
    "language tags": [
        {"label": term, "definition": [{"@language": "fr", "@value": "y"}, {"@language": "en", "@value": gloss}]}
        for term, gloss in BOTH.items()
    ],
    "groups": {"bread": {"loaf": LOAF}, "rolls": {"bun": BUN}},
    "named groups": {"categories": [{"name": "bread", "terms": OBJECTS[:1]}, {"name": "rolls", "terms": OBJECTS[1:]}]},
    "unusual groups": [{"category": "bread", "loaves": OBJECTS[:1]}, {"category": "rolls", "loaves": OBJECTS[1:]}],
    "columns": {"term": {"0": "loaf", "1": "bun"}, "definition": {"0": LOAF, "1": BUN}},
    "columns and data": {"columns": ["definition", "term"], "data": [[LOAF, "loaf"], [BUN, "bun"]]},
    "key and value": [{"key": term, "value": gloss} for term, gloss in BOTH.items()],
    "acronym and name": [{"acronym": term, "name": gloss} for term, gloss in BOTH.items()],
    "lines of text": [f"{term}: {gloss}" for term, gloss in BOTH.items()],
    "letters": {"L": OBJECTS[:1], "B": OBJECTS[1:]},
}


def glosses(desk):
    return [(entry["lemma"], entry.get("gloss")) for entry in desk.entries]


def run_json(desk, value, **flags):
    return desk.run(json.dumps(value, indent=1), name="terms.json", **flags)


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("suffix", ["json", "yaml"])
def test_each_common_shape_gives_the_same_terms(desk, shape, suffix):
    text = json.dumps(SHAPES[shape]) if suffix == "json" else yaml.safe_dump(SHAPES[shape], sort_keys=False)
    assert desk.run(text, name=f"terms.{suffix}").rows == 2
    assert glosses(desk) == list(BOTH.items())


@pytest.mark.parametrize("shape", ["groups", "named groups", "letters", "two wrappers"])
def test_only_a_category_becomes_a_domain(desk, shape):
    run_json(desk, SHAPES[shape])
    expected = [["bread"], ["rolls"]] if "groups" in shape else [None, None]
    assert [entry.get("semantic_domains") for entry in desk.entries] == expected


@pytest.mark.parametrize("as_object", [False, True])
def test_terms_that_look_like_keys_are_imported_as_terms(desk, as_object):
    terms = {word: f"What {word} means." for word in ("name", "definition", "data", "metadata", "en", "version")}
    run_json(desk, {term: {"definition": gloss} for term, gloss in terms.items()} if as_object else terms)
    assert glosses(desk) == list(terms.items())


@pytest.mark.parametrize("answer", ["Pay at the desk.", {"en": "Pay at the desk.", "fr": "Payez au guichet."}])
def test_metadata_and_translations_do_not_make_an_faq_a_glossary(desk, answer):
    report = run_json(desk, {"meta": {"owner": "Ann Lee"}, "authors": ["Bo Day"], "faq": {"How do I pay?": answer}})
    assert (report.kind, [row["text"] for row in desk.pack.rows("passages.jsonl")]) == ("faq", ["Pay at the desk."])


def test_children_become_is_a_and_narrower_becomes_broader(desk):
    bun = {"name": "bun", "definition": BUN, "narrower": [{"name": "glazing", "definition": "Making it shine."}]}
    run_json(desk, {"name": "bread", "definition": "A food.", "children": [bun, "loaf"]})
    assert desk.facts == [("bun", "is_a", "bread"), ("glazing", "broader", "bun"), ("loaf", "is_a", "bread")]


def test_child_named_by_id_links_to_that_entry(desk):
    run_json(desk, [{"id": "1", **OBJECTS[0], "children": [2]}, {"id": 2, **OBJECTS[1]}])
    assert (glosses(desk), desk.facts) == (list(BOTH.items()), [("2", "is_a", "1")])


def test_list_member_containing_a_comma_stays_whole(desk):
    run_json(desk, [OBJECTS[0], {**OBJECTS[1], "tags": ["Food, baked", ""], "parents": [{"name": "loaf"}]}])
    assert (desk.entries[1]["semantic_domains"], desk.facts) == (["Food, baked"], [("bun", "is_a", "loaf")])


@pytest.mark.parametrize(
    "text",
    [
        '{"roll": ["A bun.", "To turn."]}',
        '{"roll": "A bun.", "roll": "To turn.", "roll": "A bun."}',
        '[{"term": "roll", "definitions": ["A bun.", "To turn."]}]',
        '[{"word": "roll", "senses": [{"pos": "n", "gloss": "A bun."}, {"pos": "v", "gloss": "To turn."}]}]',
        '[{"word": "roll", "meanings": [{"pos": "n", "definitions": [{"text": "A bun."}, {"text": "To turn."}]}]}]',
        '{"roll": [{"definition": "A bun."}, {"definition": "To turn."}]}',
    ],
)
@pytest.mark.parametrize("name", ["terms.json", "terms.yml"])
def test_every_sense_is_imported(desk, text, name):
    desk.run(text, name=name)
    assert glosses(desk) == [("roll", "A bun."), ("roll", "To turn.")]


def test_repeated_field_keeps_the_last_value_and_warns(desk):
    report = desk.run("- term: bun\n  def: Old.\n  def: New.\n", name="terms.yml")
    assert (glosses(desk), "'def' is repeated" in report.warnings[0].reason) == ([("bun", "New.")], True)


def test_yaml_scalars_stay_text(desk):
    terms = ["no", "on", "null", "1.10", "010", "12:30", "2020-01-01"]
    desk.run("".join(f"- term: {term}\n  def: Text.\n  aliases: [off]\n" for term in terms), name="terms.yml")
    assert [(entry["lemma"], entry["aliases"]) for entry in desk.entries] == [(term, ["off"]) for term in terms]


def test_yaml_merges_and_multiple_documents_are_read(desk):
    desk.run(
        "---\n- &a {term: loaf, def: Bread., tags: [food]}\n- {<<: *a, term: cob}\n---\nterm: bun\ndef: A roll.\n",
        name="t.yml",
    )
    assert glosses(desk) == [("loaf", "Bread."), ("cob", "Bread."), ("bun", "A roll.")]


def test_link_markup_is_stripped_from_a_definition(desk):
    desk.run(
        "bun: |\n  A [small\n  roll](#roll) of [bread][b], as `[in][code]`, a[i][j] or [a-z][0-9].\n", name="t.yml"
    )
    assert glosses(desk) == [("bun", "A small roll of bread, as [in][code], a[i][j] or [a-z][0-9].")]


def test_entry_only_in_other_languages_is_skipped_and_reported(desk):
    text = "- slug: a\n  en: {term: loaf, def: Bread.}\n- slug: b\n  fr: {term: pain, def: Un aliment.}\n"
    [skipped] = desk.run(text, name="terms.yml").skipped_rows
    assert (skipped.line, skipped.term, skipped.reason) == (3, "b", "has no text in the language 'en'")
    desk.run(text, name="terms.yml", language="fr")
    assert glosses(desk) == [("pain", "Un aliment.")]


def test_acronyms_merge_only_when_they_are_the_same(desk):
    rows = [
        ("MB", "Megabyte"),
        ("Mb", "Megabit"),
        ("mb", "Millibar"),
        ("MB", "Megabyte"),
        ("Pa", "Unit"),
        ("PA", "Unit"),
    ]
    report = run_json(desk, [{"abbreviation": short, "expansion": long} for short, long in rows])
    assert (glosses(desk), report.merged) == (list(dict.fromkeys(rows)), 1)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("terms.json", f"```json\n{json.dumps(BOTH)}\n```\n"),
        ("terms.json", "\r\n".join(map(json.dumps, OBJECTS)).encode("utf-16")),
        ("terms.jsonl", json.dumps(OBJECTS, indent=2)),
        ("terms.yml", f"loaf:\xa0{LOAF}\nbun: {BUN}\n"),
    ],
    ids=["fenced", "lines named json", "json named lines", "no-break space"],
)
def test_terms_are_the_same_however_the_file_was_saved(desk, name, content):
    desk.run(content, name=name)
    assert glosses(desk) == list(BOTH.items())


def test_bad_line_is_skipped_and_the_rest_is_imported(desk):
    report = desk.run(f'{json.dumps(OBJECTS[0])}\n\n{{"term": "cob",\n{json.dumps(OBJECTS[1])}\n', name="terms.jsonl")
    assert (glosses(desk), [remark.line for remark in report.skipped_rows]) == (list(BOTH.items()), [3])


def test_unusual_keys_ask_for_a_flag_that_then_works(desk):
    value = {term: {"blurb": gloss, "owner": "Ann"} for term, gloss in BOTH.items()}
    with pytest.raises(InputError, match="--definition"):
        run_json(desk, value)
    run_json(desk, value, definition="blurb")
    assert glosses(desk) == list(BOTH.items())


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("terms.json", '[\n{"term": "a"\n"def": "b"}]', r"json:3: not valid JSON"),
        ("terms.json", '{"de": {"a": "b"}, "fr": {"c": "d"}}', "--language"),
        ("terms.json", "[]", "holds no terms"),
        ("terms.yml", "a: b\nc: d: e\n", r"yml:2: not valid YAML"),
        ("terms.yml", 'a: b\nc: "d\ne: f\n', r"yml:2: .*Close the quotation"),
        ("terms.yml", "a: &a [*a]\n", r"alias \*a"),
    ],
)
def test_broken_file_is_explained(desk, name, text, message):
    with pytest.raises(InputError, match=message):
        desk.run(text, name=name)
