"""Pages in the shapes that Sphinx, DocBook and TeX give them."""

import pytest

from tests.importing.conftest import Desk
from tests.importing.document_files import pdf_file, printed, served

FILLER = f"<p>{'The boat is checked before it leaves. ' * 20}</p>"


def passages(desk: Desk) -> list[tuple[list[str], str]]:
    return [([*row.get("headings", ()), row["title"]], row["text"]) for row in desk.pack.rows("passages.jsonl")]


def test_a_definition_stays_with_its_term(desk: Desk) -> None:
    fields = "<dl><dt>Returns<dd>A ticket.</dl>"
    methods = "".join(f"<dl><dt class=sig>{name}()<dd>{FILLER * 3}{fields}</dl>" for name in ("hire", "moor"))
    assert not served(desk, f"<h1>Boats</h1><dl><dt class=sig>class Boat<dd>A boat.{methods}</dl>", "api.html")[1]
    ends = [(text.split("\n")[0], text.split("\n")[-1]) for _, text in passages(desk)]
    assert ends == [("class Boat", "A boat."), ("hire()", "A ticket."), ("moor()", "A ticket.")]


def test_a_chapter_that_is_indented_as_a_definition_is_still_split(desk: Desk) -> None:
    served(desk, f"<h1>Boats</h1><dl><dd>{FILLER * 30}</dl>", "old.html")
    assert max(len(text) for _, text in passages(desk)) < 9_000


@pytest.mark.parametrize("label", ["<h3 class=title>Warning</h3>", "<p class=admonition-title>Warning</p>"])
def test_a_warning_stays_in_its_section_and_with_its_label(desk: Desk, label: str) -> None:
    box = f"<div class=warning>{label}<p>{'Never go out alone. ' * 30}</p></div>"
    assert not served(desk, f"<h1>Boats</h1><h3>Canoes</h3>{FILLER * 2}{box}", "boats.html")[1]
    path, text = passages(desk)[-1]
    assert path == ["Boats", "Canoes"]
    assert text.startswith("Warning\n\nNever go out alone.")


def test_a_style_on_a_block_of_code_does_not_indent_its_first_line(desk: Desk) -> None:
    page = "<style>pre { display: block }</style><h1>Setup</h1><p>Write:</p><pre>oars: 2\nseats: 3</pre>"
    assert served(desk, page, "setup.html") == ("Write:\n\noars: 2\nseats: 3", [])


def test_an_encoded_e_mail_address_is_shown_as_it_is_typed(desk: Desk) -> None:
    link = "<a href='mailto:desk%40example.org'>"
    page = f"<h1>Help</h1><p>Ask {link}the desk</a> at {link}desk@example.org</a>."
    assert served(desk, page, "help.html") == ("Ask the desk (desk@example.org) at desk@example.org.", [])


@pytest.mark.parametrize("title", ["``oarlock``", "*oarlock*", ":program:`oarlock`"])
def test_a_link_shows_a_title_that_opens_with_markup(desk: Desk, title: str) -> None:
    page = f"Tools\n=====\n\nFirst run :ref:`tool`.\n\n.. _tool:\n\n{title}\n{'-' * 20}\n\nIt checks the oars.\n"
    assert served(desk, page, "tools.rst") == ("First run oarlock.\n\nIt checks the oars.", [])


def test_a_chapter_has_its_title_once_and_no_links_to_its_neighbours(desk: Desk) -> None:
    links = "<ul class=docnav><li><a href=a.html>Prev</a><li><a href=c.html>Next</a></ul>"
    page = f"<title>Oars</title><p>Second edition.</p>{links}<h2>Oars</h2><h3>Care</h3><p>Dry them.</p>{links}"
    assert not served(desk, page, "b.html")[1]
    assert passages(desk) == [(["Oars"], "Second edition."), (["Oars", "Care"], "Dry them.")]


@pytest.mark.parametrize(
    ("name", "page"),
    [
        ("a.html", "<h1>Hire</h1><p>Only <a href='https://example.org/club'>club</a>-approved boats go out.</p>"),
        ("a.md", "# Hire\n\nThe form takes no `http://` address from a guest.\n"),
    ],
)
def test_words_that_touch_an_address_are_accounted_for(desk: Desk, name: str, page: str) -> None:
    assert not served(desk, page, name)[1]


@pytest.mark.parametrize(
    ("rule", "text"),
    [("108.2 492.2 m 111.2 492.2 l S", "Set max_load now."), ("89 491 m 131 491 l S", "Set max load now.")],
)
def test_a_short_rule_between_letters_is_an_underscore(desk: Desk, rule: str, text: str) -> None:
    page = printed("Set max", 300, left=70.8) + printed("load now.", 300, left=112) + f"0.4 w {rule}"
    assert served(desk, pdf_file(page), "limits.pdf") == (text, [])


def test_a_heading_does_not_run_on_to_the_next_page(desk: Desk) -> None:
    contents = printed("Contents", 120, size=17, bold=True) + printed("Boats . . . . . . . . 2", 150)
    chapter = printed("Boats", 120, size=17, bold=True) + printed("Each boat is checked before it leaves.", 150)
    served(desk, pdf_file(contents, chapter), "guide.pdf")
    assert [path[-1] for path, _ in passages(desk)] == ["Boats"]


def test_a_banner_far_from_the_text_that_follows_it_is_accounted_for(desk: Desk) -> None:
    menu = f"<nav>{'<li>Boats</li>' * 60}<li>About the club</li></nav>"
    page = f"<h1>Oars</h1><p>Join the crew</p>{menu}<p>Each oar is dried and oiled before it is put away again.</p>"
    assert not served(desk, page, "oars.html")[1]
