"""A page's own style sheets decide what it shows, and count as part of its source."""

import pytest

from core_runtime.importing import import_glossary
from core_runtime.importing.parse import page_styles
from core_runtime.importing.reimport import source_state
from tests.importing.document_files import served

BODY = "<h1>Fees</h1><p>It costs <span class=old>4</span> 6 euros.</p>"
HIDES = ".old, .menu:not(.open) { display: none }"
SWITCHED = ".toggle:not(:checked) ~ p .old { display: none }"


def imported(desk, head, files, source="site"):
    for name, text in {"site/help/fees.html": head + BODY, **files}.items():
        (path := desk.workspace.root / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    report = import_glossary(desk.workspace, desk.workspace.root / source, "terms", kind="documents")
    assert report.text.is_complete
    return desk.pack.rows("passages.jsonl")[0]["text"], [one.reason for one in report.warnings]


@pytest.mark.parametrize(
    ("head", "files", "hides"),
    [
        ("<link rel=stylesheet href=../a.css?v=2>", {"site/a.css": HIDES}, True),
        ("<link href='/my%20css/a.css' rel='StyleSheet'>", {"site/my css/a.css": HIDES}, True),
        (
            "<link rel=stylesheet href=../a.css>",
            {"site/a.css": "@import 'b.css'; @import url(a.css);", "site/b.css": HIDES},
            True,
        ),
        ("<style>@import url('a.css');</style>", {"site/help/a.css": HIDES}, True),
        ("<link rel=stylesheet href=a.css><style>.old { display: inline }</style>", {"site/help/a.css": HIDES}, False),
        ("<link rel=stylesheet href=a.css media=print>", {"site/help/a.css": HIDES}, False),
        ("<link rel='alternate stylesheet' href=a.css>", {"site/help/a.css": HIDES}, False),
        ("<link rel=stylesheet href=missing.css>", {}, False),
        ("<link rel=stylesheet href=a.css><input type=checkbox class=toggle>", {"site/help/a.css": SWITCHED}, False),
    ],
)
def test_a_linked_sheet_hides_text(desk, head, files, hides):
    assert imported(desk, head, files) == ("It costs 6 euros." if hides else "It costs 4 6 euros.", [])


@pytest.mark.parametrize("address", ["../../a.css", "link.css"])
def test_a_sheet_outside_the_folder_is_reported_and_not_read(desk, address):
    (desk.workspace.root / "site/help").mkdir(parents=True)
    (desk.workspace.root / "site/help/link.css").symlink_to("../../a.css")
    text, (warning,) = imported(desk, f"<link rel=stylesheet href={address}>", {"a.css": HIDES})
    assert text == "It costs 4 6 euros."
    assert address in warning


@pytest.mark.parametrize("source", ["site", "site/help/fees.html"])
def test_an_edit_to_a_sheet_makes_the_pack_stale(desk, source):
    assert (
        imported(desk, "<link rel=stylesheet href=a.css>", {"site/help/a.css": HIDES}, source)[0] == "It costs 6 euros."
    )
    assert not source_state(desk.workspace, desk.folder).changed
    (desk.workspace.root / "site/help/a.css").write_text("p { color: red }")
    assert source_state(desk.workspace, desk.folder).changed == (source,)


def test_a_style_does_not_indent_code(desk):
    page = "<style>code { display: block }</style><h1>Reset</h1><p>Run:</p><pre><code>wipe --all</code></pre>"
    assert served(desk, page, "reset.html") == ("Run:\n\nwipe --all", [])


def test_a_rule_for_later_siblings_tries_few_of_the_earlier_ones(desk, monkeypatch):
    tried, siblings = [], page_styles._Element.previous_siblings.fget
    counting = property(lambda one: (tried.append(other) or other for other in siblings(one)))
    monkeypatch.setattr(page_styles._Element, "previous_siblings", counting)
    page = f"<style>.end ~ p {{ display: none }}</style><h1>Fees</h1>{'<p>Pay.' * 300}<p class=end>Last.<p>Gone."
    assert served(desk, page, "fees.html")[0].endswith("Pay.\n\nLast.")
    assert 0 < len(tried) < 300
