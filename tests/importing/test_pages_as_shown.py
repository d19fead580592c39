"""HTML is read as Chromium shows it."""

import random
import re
from collections import Counter

import pytest

from core_runtime.importing import import_glossary
from tests.importing.test_as_readers_see import FILES, ROWS
from tests.workbench.conftest import browser  # noqa: F401

# The text that is drawn on the screen, in ink that can be seen, and not struck through.
SEEN = """() => {
  const texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT), seen = [];
  while (texts.nextNode()) {
    const parent = texts.currentNode.parentElement, around = [], range = new Range();
    for (let one = parent; one; one = one.parentElement) around.push(getComputedStyle(one));
    range.selectNode(texts.currentNode);
    const box = range.getBoundingClientRect(), clear = "rgba(0, 0, 0, 0)";
    const ground = around.map(style => style.backgroundColor).find(colour => colour != clear) ?? "rgb(255, 255, 255)";
    if (parent.checkVisibility({opacityProperty: true, visibilityProperty: true}) && box.height && box.right > 0
        && ![clear, ground].includes(around[0].color)
        && !around.some(style => style.textDecorationLine.includes("line-through"))) seen.push(texts.currentNode.data);
  }
  return seen.join(" ");
}"""
# Confluence's storage format is not for browsers, and Chromium gives a symbol font's letters, not its signs.
PAGES = [row for row in ROWS if row["file"].endswith(".html") and not re.search("confluence|by-word", row["file"])]
DECLARATIONS = (
    *("display: none", "display: block", "DISPLAY: NONE !important", "visibility: hidden", "visibility: visible"),
    *("opacity: 0", "opacity: .5", "font-size: 0", "font-size: 12px", "text-decoration: line-through"),
    *("text-decoration: none", "color: white", "color: #000", "color: transparent", "background: rgb(0, 0, 0)"),
    *("--d: none", "--d: block", "display: var(--d, block)", "--ink: white", "color: var(--ink, var(--no, black))"),
)
SELECTORS = (
    ".a",
    ".b",
    "p.c",
    "div > .a",
    ".b .c",
    ".a + p",
    ".c ~ .b",
    "div:not(.a) > p.b",
    "[lang]",
    "p:first-child",
)
MEDIA = ("all", "screen", "print", "(max-width: 40em)", "screen and (min-width: 700px)", "not print")


def words(text):
    return Counter(re.findall(r"\d+|[^\W\d_]+", text.lower()))


@pytest.fixture(scope="module")
def seen(browser):  # noqa: F811
    page = browser.new_context(offline=True, viewport={"width": 1280, "height": 720}).new_page()

    def text_of(content):
        page.set_content(content)
        return words(page.evaluate(SEEN))

    return text_of


def served(desk):
    rows = desk.pack.rows("passages.jsonl")
    return words(" ".join(" ".join((*one.get("headings", ()), one["title"], one["text"])) for one in rows))


@pytest.mark.parametrize("row", PAGES, ids=lambda row: row["file"])
def test_words_are_served_only_if_shown_and_dropped_only_if_reported(desk, seen, row):
    """A row's `undrawn` words are in a closed tab or are not text in the page, as a list's letters are not."""
    report = import_glossary(desk.workspace, FILES / row["file"], "terms")
    shown = seen((FILES / row["file"]).read_text("utf-8"))
    reported = [one for one in report.text.left_out if one.reason not in ("hidden text", "struck out")]
    assert served(desk).keys() - shown.keys() - words(row.get("undrawn", "")).keys() == set()
    assert shown - served(desk) - words(" ".join(at.words for one in reported for at in one.places)) == Counter()


@pytest.mark.parametrize("seed", range(20))
def test_the_cascade_hides_what_it_hides_in_a_browser(desk, seen, seed):
    pick, numbers = random.Random(seed), iter(range(100, 1000))

    def element(depth):
        stated = pick.choice(("", "", "", " hidden", " lang=en", f' style="{pick.choice(DECLARATIONS)}"'))
        name, inner = ("div", "".join(element(depth - 1) for _ in range(3))) if depth else ("p", "")
        return f'<{name} class="{pick.choice("abcdef")}"{stated}>Rule {next(numbers)}. {inner}</{name}>'

    rules = (f"@media {pick.choice(MEDIA)} {{ {one} {{ {pick.choice(DECLARATIONS)} }} }}" for one in SELECTORS)
    page = f"<!doctype html><style>{' '.join(rules)}</style><h1>Rules</h1>Read on.{element(2)}{element(2)}{element(2)}"
    desk.run(page, name="rules.html", kind="documents")
    assert served(desk).keys() == seen(page).keys()


@pytest.mark.parametrize(
    ("style", "gone"),
    [
        (":root { --old: none } .old { display: var(--old) }", True),
        (":root { --no: none; --old: var(--no) } .old { display: var(--old, block) }", True),
        (":root { --old: none } div { --old: block } .old { display: var(--old) }", False),
        (":root { --ink: #FFF } .old { color: var(--ink) }", True),
        (":root { background: black } p, h1 { color: white }", False),
        (":root { --a: var(--b); --b: var(--a) } .old { display: var(--a) }", False),
    ],
)
def test_variables_are_resolved_as_in_a_browser(desk, seen, style, gone):
    page = f"<!doctype html><style>{style}</style><h1>Fee</h1><p>It is $45.</p><div><p class=old>It is $30.</p></div>"
    desk.run(page, name="fee.html", kind="documents")
    assert (served(desk), "30" not in served(desk)) == (seen(page), gone)


@pytest.mark.parametrize(
    ("formula", "written", "is_reported"),
    [
        ("<mfrac><mn>1</mn><mn>2</mn></mfrac>", "1/2", False),
        ("<mfrac><mrow><mi>a</mi><mo>+</mo><mn>1</mn></mrow><mn>12</mn></mfrac>", "(a+1)/12", False),
        ("<msqrt><mn>16</mn></msqrt>", "√16", False),
        ("<semantics><msup><mn>10</mn><mn>3</mn></msup><annotation>1e3</annotation></semantics>", "10^3", False),
        ("<mroot><mn>8</mn><mn>3</mn></mroot>", "83", True),
    ],
)
def test_formula_keeps_its_meaning_or_is_reported(desk, formula, written, is_reported):
    report = desk.run(f"<h1>Dose</h1><p>Take <math>{formula}</math> of it.</p>", name="dose.html", kind="documents")
    assert desk.pack.rows("passages.jsonl")[0]["text"] == f"Take {written} of it."
    assert ["whose layout is lost" in one.reason for one in report.warnings] == [True] * is_reported
