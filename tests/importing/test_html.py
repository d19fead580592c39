import pytest

from core_runtime.errors import InputError

PAGE = """<!DOCTYPE html><title>Words</title><nav><dl><dt>Home<dd>Start here</dl></nav><h1>Harbour words</h1>
<dl><div><dt id="q">quay<a class="headerlink" href="#q">¶</a></dt><dt><dfn>wharf</dfn>:</dt>
<dd>A landing
  place for <a href="#s">ships</a> &amp; *boats*, &lt;b&gt;.<!-- check --></dd></div>
<dt>mark<dd><p>A sign:<ul><li>lateral<li>cardinal</ul><dd>Never a light.
<dt>hulk<dd>Deprecated: a ship.
</dl>"""


def test_definition_list_gives_each_term_its_whole_text(desk):
    report = desk.run(PAGE, name="terms.html")
    shared = "A landing place for ships & *boats*, <b>."
    assert [(entry["lemma"], entry["gloss"]) for entry in desk.entries] == [
        ("quay", shared),
        ("wharf", shared),
        ("mark", "A sign:\n\n- lateral\n- cardinal\n\nNever a light."),
    ]
    assert [(row.line, row.term) for row in report.skipped_rows] == [(6, "hulk")]
    assert "Harbour words" in report.warnings[0].reason


def test_code_keeps_its_lines(desk):
    desk.run("<dl><dt>swap<dd>Two steps:<pre>a = <b>b</b>\nb = c</pre></dl>", name="t.html")
    assert desk.entries[0]["gloss"] == "Two steps:\n\na = b\nb = c"


def test_omitted_end_tags_do_not_count_as_nesting(desk):
    assert desk.run("<dl>" + "".join(f"<dt>t{n}<dd><p>Thing {n}." for n in range(200)), name="t.htm").imported == 200


@pytest.mark.parametrize(("text", "cause"), [("<div>" * 5000, "limit of 64 levels"), ("<p>Hi", "no definition list")])
def test_unusable_page_names_its_cause(desk, text, cause):
    with pytest.raises(InputError, match=cause):
        desk.run(text, name="t.html", kind="glossary")
