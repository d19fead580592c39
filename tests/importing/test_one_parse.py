"""A page is parsed once, so what it says does not depend on `--as`. The pages are model-written."""

import pytest

from core_runtime.errors import InputError
from core_runtime.importing import import_glossary

MARKDOWN = "# Glossary\n\n## buoy\n\nA float.\n\n## quay\n\n{}\n"
HTML = "<h1>Glossary</h1><dl><dt>buoy<dd>A float.<dt>quay<dd>{}</dl>"
RST = "Glossary\n========\n\n.. glossary::\n\n   buoy\n      A float.\n\n   quay\n      {}\n"
PAGES = {"t.md": MARKDOWN, "t.html": HTML, "t.rst": RST}


def text_of(desk, page, name, kind):
    report = desk.run(page, name=name, kind=kind, force=True)
    assert report.text.is_complete
    if kind == "glossary":
        return " ".join(desk.entries[-1]["gloss"].split())
    return " ".join(desk.pack.rows("passages.jsonl")[-1]["text"].split()).rpartition("quay ")[2]


@pytest.mark.parametrize("kind", ["glossary", "documents", "faq"])
@pytest.mark.parametrize(
    ("name", "written", "shown"),
    [
        ("t.md", "A *long* [wall](../wall.md) of `a*b*c` &amp; \\*stone\\*.", "A long wall of a*b*c & *stone*."),
        ("t.md", "A wall of 2*3*4 m.", "A wall of 2*3*4 m."),
        ("t.md", "A wall for state*less* ships.", "A wall for stateless ships."),
        ("t.md", "A wall of 10<sup>3</sup> m or 10{sup}`4` m.", "A wall of 10^3 m or 10^4 m."),
        ("t.md", "A wall of ~~30~~ 45 m.<!-- check -->", "A wall of 45 m."),
        ("t.md", 'A {{< tip text="wall" >}} as {{RFC(9110)}} says.', "A wall as RFC 9110 says."),
        ("t.md", "A wall for {{ site.name }}.", "A wall for {{ site.name }}."),
        ("t.md", "A {% if a %}low{% else %}high{% endif %} wall.", "A {% if a %}low{% else %}high{% endif %} wall."),
        ("t.md", "A [[Walls|wall]] for {term}`ships <ship>`.", "A wall for ships."),
        ("t.md", "A wall for <your ship>.", "A wall for <your ship>."),
        ("t.md", 'A wall.\n\n!!! warning "Ice"\n\n    It is **not** safe.', "A wall. Warning: Ice It is not safe."),
        ("t.md", "A wall.\n\n:::tip\nMoor early.\n:::", "A wall. Tip: Moor early."),
        ("t.md", "A wall of\n~ 40 m.", "A wall of ~ 40 m."),
        ("t.md", "A wall:\n\n- low\n- long", "A wall: - low - long"),
        ("t.html", "A <b>wall</b> of <s>30</s> 45 m<sup>2</sup>.<script>x()</script>", "A wall of 45 m^2."),
        ("t.html", "The 1<sup>st</sup> wall.<button>Copy</button>", "The 1st wall."),
        ("t.rst", "A :class:`~sea.Wall` for :term:`ships<ship>`.", "A Wall for ships."),
        ("t.rst", "A wall.\n\n      .. tide:: low\n\n         Not safe.", "A wall. Tide: low Not safe."),
    ],
)
def test_page_gives_the_same_text_under_every_kind(desk, name, written, shown, kind):
    assert text_of(desk, PAGES[name].format(written), name, kind) == shown


@pytest.mark.parametrize("kind", ["glossary", "documents", "faq"])
def test_only_a_definition_goes_without_addresses_and_footnotes(desk, kind):
    page = MARKDOWN.format("A [wall](https://example.org/w).[^1]\n\n[^1]: Of stone.")
    whole = "A wall (https://example.org/w).[1] [1] Of stone."
    assert text_of(desk, page, "t.md", kind) == ("A wall." if kind == "glossary" else whole)


def test_workspace_may_be_the_path_of_its_folder(desk):
    root = desk.workspace.root
    (root / "t.csv").write_text("term,definition\nquay,A wall.\n")
    with pytest.raises(InputError, match="not a workspace"):
        import_glossary(root, root / "t.csv", "terms")
    (root / "core.toml").touch()
    assert import_glossary(str(root), str(root / "t.csv"), "terms").changed
    assert not import_glossary(root, root / "t.csv", "terms").changed


def test_marks_that_open_no_footnote_stay_text(desk):
    page = MARKDOWN.format("A [^wall of [^a stone.[^1]\n\n[^1]: Old.")
    assert text_of(desk, page, "t.md", "glossary") == "A [^wall of [^a stone."
