import pytest

from core_runtime.importing import import_glossary

BOTH = [("loaf", "Bread, shaped and baked."), ("bun", "A small roll.")]
PAGES = {
    "headings": "# Glossary\n\nOur words.\n\n## loaf\n\n{0}\n\n## bun {{#bun}}\n{1}\n",
    "first-rank headings": "# loaf\n{0}\n# bun\n{1}\n",
    "underlined headings": "Bakery\n===\n\nloaf\n---\n{0}\n\nbun\n---\n{1}\n",
    "letters": "---\ntitle: Bakery\n---\n## L\n### loaf\n{0}\n\n[Back to top](#top)\n## B\n### bun\n{1}\n",
    "parts": "## loaf\n### Definition\n{0}\n### Example\nA cob.\n## bun\n{1}\n### History\nOld.\n",
    "labels": "## loaf\n**Definition:** {0}\n\n**Synonyms:** cob\n## bun\n{1}\n\n- **Category**: rolls\n",
    "definition list": "# Bakery\n\nloaf\n: {0}\n\nbun\n:   {1}\n",
    "tight definition list": "loaf\n: {0}\nbun\n: {1}\n",
    "loose definition list": "Our words.\n\n**loaf**\n\n: {0}\n\n**bun**\n\n: {1}\n",
    "html definition list": "<dl>\n  <dt>loaf</dt>\n  <dd>{0}</dd>\n  <dt>bun</dt><dd>{1}</dd>\n</dl>\n",
    "sphinx directive": "# Bakery\n\n```{{glossary}}\n:sorted:\n\nloaf\n  {0}\n\nbun\n  {1}\n```\n",
    "described bullets": "# Glossary\n- loaf\n  - : {0}\n- bun\n  - : {1}\n",
    "bold bullets": "# Bakery\n\nOur words:\n\n- **loaf**: {0}\n- **bun** – {1}\n\nThat is all.\n",
    "bold bullets in sections": "## Bread\nSome kinds.\n* **loaf:** {0}\n## Rolls\n1. __bun__ - {1}\n",
    "bold paragraphs": "**loaf**  \n{0}\n\n**bun**\n\n{1}\n",
    "plain bullets": "# Glossary\n## Bread\n- loaf: {0}\n- bun — {1}\n",
    "bold lines": "**loaf** / **cob**: {0}\n**bun**: {1}\n",
    "plain paragraphs": "# Glossary\n\nloaf: {0}\n\nbun: {1}\n",
    "table without headers": "| | |\n|-|-|\n| loaf | {0} |\n| bun | {1} |\n",
    "table": "# Bakery\n\n| Term | Meaning |\n|---|---|\n| **loaf** | {0} |\n| `bun` | {1} |\n",
    "tables": "## L\nTerm | Definition\n-|-\nloaf | {0}\n## B\nTerm | Definition\n-|-\nbun | {1}\n",
}


def glosses(desk):
    return [(entry["lemma"], entry.get("gloss")) for entry in desk.entries]


def run_folder(desk, pages, **flags):
    folder = desk.workspace.root / "docs"
    for name, text in pages.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
    return import_glossary(desk.workspace, folder, "terms", **flags)


@pytest.mark.parametrize("layout", PAGES)
def test_each_common_layout_gives_the_same_terms(desk, layout):
    assert desk.run(PAGES[layout].format("Bread, shaped and baked.", "A small roll."), name="terms.md").rows == 2
    assert glosses(desk) == BOTH


def test_labelled_lines_and_categories_become_aliases_and_domains(desk):
    desk.run("# Words\n## Bread\n### loaf\nBaked dough.\n\n**Synonyms:** cob, tin\n### bun\nA roll.\n", name="t.md")
    assert (desk.entries[0]["aliases"], desk.entries[0]["semantic_domains"]) == (["cob", "tin"], ["Bread"])


def test_list_or_code_inside_a_definition_stays_in_the_gloss(desk):
    text = "## loaf\nBread of two kinds:\n- **tin**: square\n- **cob**: round\n## bun\nA roll.\n```\n# comment\n```\n"
    desk.run(text, name="terms.md")
    assert glosses(desk) == [
        ("loaf", "Bread of two kinds:\n- tin: square\n- cob: round"),
        ("bun", "A roll.\n\n# comment"),
    ]


def test_second_definition_in_a_list_is_another_sense(desk):
    desk.run("roll\n: A small\n  loaf.\n: To turn.\n", name="terms.md")
    assert glosses(desk) == [("roll", "A small loaf."), ("roll", "To turn.")]


def test_site_generator_markup_is_stripped_from_the_gloss(desk):
    body = (
        '{{% video abc %}}\n\nA {{< glossary_tooltip text="roll" term_id="r" >}} of [soft][1]\n[bread], '
        "![photo](a.png)[[Baking|baked]][^n] as `{{ x }}`.<!-- check -->\n\n[1]: /soft\n[bread]: /b\n[^n]: Often.\n"
    )
    run_folder(desk, {"bun.md": f"---\ntitle: bun\n---\n{body}"})
    assert glosses(desk) == [("bun", "A roll of soft bread, baked as {{ x }}.")]


@pytest.mark.parametrize(
    "page",
    [
        "---\nTITLE: bun\ndescription: Read about buns!\n---\nA roll.\n\n## How it helps\nIt feeds.\n",
        "---\ntitle: bun\n---\nDraft two.\n## Why\nHunger.\n## What it is\nA roll.\n",
        "---\ntitle: bun\n---\n## Overview\nA roll.\n## History\nOld.\n",
        "---\nterm: bun\ntitle: All on buns\nDefinition: A roll.\n---\nMore.\n",
        "---\ntitle: bun\ndescription: A roll.\n---\n",
        '+++\ntitle = "bun"\n+++\nA roll.\n',
        "# bun\n\nA roll.\n\n## See also\nloaf\n",
    ],
)
def test_essay_gives_its_defining_text_only(desk, page):
    run_folder(desk, {"a.md": page})
    assert glosses(desk) == [("bun", "A roll.")]
    desk.run(page, name="a.md", force=True)
    assert glosses(desk) == [("bun", "A roll.")]


def test_pages_that_are_not_terms_are_skipped_with_their_reason(desk):
    pages = {
        "_index.md": ("title: Glossary", "an index page"),
        "_TEMPLATE.md": ("title: Your term", "a template"),
        "README.md": ("title: Read me", "a page about the folder"),
        "cob.md": ("title: cob\nStatus: Deprecated", "deprecated"),
        "tin.md": ("title: tin\nDraft: true", "a draft"),
        "bad.md": ("title: a: b", "not valid YAML"),
    }
    texts = {name: f"---\n{front}\n---\nSome text.\n" for name, (front, _) in pages.items()}
    report = run_folder(desk, texts | {"empty.md": "", "index.md": "# Index\nAn index is a list of words.\n"})
    reasons = {remark.part: remark.reason.split(" (")[0] for remark in report.skipped_rows}
    assert reasons == {name: reason for name, (_, reason) in pages.items()} | {"empty.md": "an empty page"}
    assert any(line.startswith("docs/bad.md:2: skipped") for line in report.lines())
    assert report.imported == 1


def test_entry_keeps_its_page_and_front_matter(desk):
    bun = "---\ntitle: bun\nparent: loaf\naliases: [/old/bun/, bap]\ntags: [food]\n---\nA roll.\n"
    report = run_folder(desk, {"bread/loaf/index.md": "Baked dough.\n", "bun.md": bun, "z.md": "# bun\nA roll.\n"})
    assert [entry["source"] for entry in desk.entries] == ["docs/bread/loaf/index.md", "docs/bun.md"]
    assert (desk.entries[1]["aliases"], desk.facts) == (["bap"], [("bun", "is_a", "bread/loaf")])
    assert report.as_json()["merged_rows"] == [
        {"line": 1, "part": "z.md", "term": "bun", "reason": "same term and definition as line 1 of bun.md"}
    ]


def test_page_of_terms_in_a_folder_is_read_as_a_glossary(desk):
    run_folder(desk, {"a.md": "# L\n## loaf\nBread, shaped and baked.\n", "b.md": "# B\n- **bun**: A small roll.\n"})
    assert glosses(desk) == BOTH


def test_definition_flag_takes_precedence_over_the_body(desk):
    run_folder(desk, {"a.md": "---\ntitle: bun\nblurb: A roll.\n---\nAn essay.\n"}, definition="blurb")
    assert glosses(desk) == [("bun", "A roll.")]
