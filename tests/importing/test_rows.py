import pytest


def quoted(text):
    return '"' + text.replace('"', '""') + '"'


@pytest.mark.parametrize(
    "text",
    [
        *("a < b and c > d", "snake_case and __init__", "2*3*4", "x**2 + y**2", "(a)*(b)*(c)", "List<T> of R&D"),
        *("The <p> element", r"C:\temp\*.txt", "> 5 mm", "# of items", "f[i](x)", "See https://a.example/_b_/c"),
    ],
)
def test_plain_text_that_resembles_markup_is_kept(desk, text):
    desk.run(f"term,definition\nx,{quoted(text)}\n")
    assert desk.entries[0]["gloss"] == text


@pytest.mark.parametrize(
    ("text", "plain"),
    [
        ("A **firm** _dough_ in a [tin](https://a.example/t), `a*b*`.", "A firm dough in a tin, a*b*."),
        ("Kinds:\n* rye\n* spelt", "Kinds:\n- rye\n- spelt"),
        ("<p>Kinds:</p>\n<ul><li><p>rye</p></li>\n<li>spelt</li></ul>", "Kinds:\n\n- rye\n- spelt"),
        ("Kinds:<li>rye</li><li>spelt</li>", "Kinds:\n- rye\n- spelt"),
        ("<ul>Of </i> two kinds<li>rye</li></ul>", "Of two kinds\n- rye"),
        ("<b>Salt</b> &amp; a<b, R&D<br>next<script>x()</script>", "Salt & a<b, R&D\nnext"),
    ],
)
def test_markup_is_stripped_from_the_gloss(desk, text, plain):
    desk.run(f"term,definition\nx,{quoted(text)}\n")
    assert desk.entries[0]["gloss"] == plain


@pytest.mark.parametrize(
    ("term", "lemma", "aliases"),
    [
        ("desired dough temperature (DDT)", "desired dough temperature", ["DDT"]),
        ("DDT (desired dough temperature)", "desired dough temperature", ["DDT"]),
        ("biscuit (US)", "biscuit (US)", None),
        ("proof (baking)", "proof (baking)", ["proof"]),
        ("flour (non-wheat)", "flour (non-wheat)", None),
        ("loaf (tinned)", "loaf (tinned)", None),
    ],
)
def test_brackets_give_an_alias_only_where_it_is_safe(desk, term, lemma, aliases):
    desk.run(f"term,definition\n{term},Something.\nloaf,Bread.\n")
    assert (desk.entries[0]["lemma"], desk.entries[0].get("aliases")) == (lemma, aliases)


def test_report_accounts_for_every_row(desk):
    report = desk.run(
        "term,definition,synonyms,category,status\n"
        'roll,A small loaf.,"bap, 1,2-bun",Bread; Retail,\nroll,To flatten.,,,\nRoll,A small loaf.,cob,,\n'
        "manchet,A fine loaf.,,,Deprecated\n,Nameless.,,,\nSection B,,,,\n"
    )
    counts = report.as_json()
    assert [counts[key] for key in ("rows", "imported", "merged", "skipped")] == [6, 2, 1, 3]
    assert "terms.csv:5: skipped “manchet”: deprecated." in report.lines()
    assert desk.entries[0]["aliases"] == ["bap", "1,2-bun", "cob"]
    assert desk.entries[0]["semantic_domains"] == ["Bread", "Retail"]


def test_parents_are_found_by_name_id_or_url(desk):
    desk.run(
        'id,term,definition,parent\n1,food,Edible.,\n2,"salt, fine",A mineral.,\n3,loaf,,https://a.example/#1\n'
        '4,bun,A roll.,"Loaf, 1"\n5,flake,A crystal.,"salt, fine"\n'
    )
    assert desk.facts == [("3", "is_a", "1"), ("4", "is_a", "3"), ("4", "is_a", "1"), ("5", "is_a", "2")]


def test_parent_id_written_as_a_decimal_is_matched(desk):
    report = desk.run("id,term,definition,parent_id\n1,loaf,,\n2,bun,A roll.,1.0\n")
    assert desk.facts == [("2", "is_a", "1")]
    assert [remark.term for remark in report.warnings] == ["loaf"]


def test_term_of_symbols_alone_is_imported(desk):
    desk.run("term,definition\n%,The sign % stands for a hundredth.\n")
    assert desk.entries[0]["lemma"] == "%"


def test_missing_or_ambiguous_parent_is_left_out_and_reported(desk):
    report = desk.run("term,definition,parent\nroll,A loaf.,\nroll,A list.,\nbap,Soft.,roll\ncob,Round.,bread\n")
    assert (report.imported, desk.facts) == (4, [])
    assert "line 2 or 3" in report.missing_parents[0].reason
    assert "“bread” is not in the file" in report.missing_parents[1].reason


def test_broader_becomes_is_a_only_when_asked(desk):
    content = "term,definition,broader\nbaking,A craft.,\noven,A hot box.,baking\n"
    desk.run(content, parent="broader")
    assert desk.facts == [("oven", "broader", "baking")]
    desk.run(content, broader_is_a=True)
    assert desk.facts == [("oven", "is_a", "baking")]


def test_cycle_is_imported_as_written(desk):
    desk.run("term,definition,parent\nbap,Soft.,cob\ncob,Round.,bap\n")
    assert desk.facts == [("bap", "is_a", "cob"), ("cob", "is_a", "bap")]


def test_heading_case_is_undone_and_names_keep_their_capitals(desk):
    desk.run(
        "term,definition\nProving Basket,A proving basket is lined with linen.\n"
        "Dry goods,Dry goods are kept apart from the shell of an egg.\nShell,An oil company.\n"
        "Chorleywood process,A method. The Chorleywood process is fast.\nUX Review,Held as a UX review of menus.\n"
        "Banneton,A basket.\n"
    )
    assert [(entry["lemma"], entry.get("noun_class")) for entry in desk.entries] == [
        ("proving basket", "count"),
        ("dry goods", "plural"),
        ("Shell", None),
        ("Chorleywood process", None),
        ("UX review", "count"),
        ("Banneton", None),
    ]


def test_imported_pack_answers_questions(desk):
    desk.run("term,definition,parent\nloaf,A shaped mass of bread.,\nbloomer,A long loaf.,loaf\n")
    assert "A bloomer is a long loaf." in desk.ask("What is a bloomer?").surface
    assert desk.ask("Is a bloomer a loaf?").verdict == "entailed"


@pytest.mark.parametrize(
    ("row", "aliases"),
    [
        ("quay / wharf,A place where ships tie up.", ["quay", "wharf"]),
        ("input / output,A transfer of data.", []),
        ("TCP/IP,A set of protocols.", []),
        ("CI / CD,A way to release software.", []),
        ("gross / net income,A measure of earnings.", []),
        ("client / server,A design in which clients ask.", []),
        ("profit / loss,What is left after costs.", []),
        ("quay / wharf,A place where ships tie up.\nwharf,A warehouse by a river.", []),
    ],
)
def test_names_beside_a_slash_are_aliases_only_if_they_name_one_thing(desk, row, aliases):
    desk.run(f"term,definition\n{row}\n")
    assert (desk.entries[0]["lemma"], desk.entries[0].get("aliases", [])) == (row.partition(",")[0], aliases)
