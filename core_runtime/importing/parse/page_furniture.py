"""Tells what the elements of a page are for: its text, its furniture and controls, or only its layout."""

import re
from collections.abc import Iterator

from bs4.element import NavigableString, Tag

from core_runtime.assistant.english.lexicon import closed
from core_runtime.importing.parse.document import HIDDEN, STRUCK
from core_runtime.importing.parse.markup import tidy
from core_runtime.importing.parse.page_widgets import names_of

HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
_NOT_TEXT = {
    **dict.fromkeys(closed("script style template noscript"), "a script or style"),
    **dict.fromkeys(closed("svg canvas video audio iframe object"), "an image or embedded media"),
    **dict.fromkeys(closed("select datalist"), "a control"),
    "rp": "a script or style",
    **dict.fromkeys(closed("del s strike"), STRUCK),
    "nav": "navigation",
}
_FURNITURE = closed(
    "navigation banner contentinfo search doc-toc doc-backlink fn-bracket navbar navheader navfooter docnav "
    "breadcrumb breadcrumbs sphinxsidebar toc footer site-footer site-header skip-link skipnav headerlink linenos"
)
_AROUND_AN_ARTICLE = re.compile(
    r"(?:article|post|page|user|reader)[-_](?:votes?|comments?|relatives|share|feedback|subscribe|more-questions)"
    r"|comments(?:[-_](?:area|section))?|comment-?list|(?:related|recent)[-_](?:articles|posts)|disqus_thread"
    r"|cookie[-_](?:banner|notice|consent)|[\w-]*breadcrumbs?(?:-section)?"
    r"|feedback[-_](?:widget|form)|page-metadata|article-(?:author|meta)"
)
_VOTE = re.compile(r"\s*(?:Was this (?:\w+ )?(?:helpful|useful)|Did this (?:\w+ )?answer your question)\?")
_LONGEST_CELL = 500


def reason_to_leave_out(element: Tag) -> str:
    if reason := _NOT_TEXT.get(element.name) or element.get("data-unseen"):
        return str(reason)
    if element.name == "a" and element.get_text().strip() in ("¶", "#", "§", "🔗", "↑", "↩", "↩︎"):
        return "navigation"
    if (element.name == "table" and str(element.get("summary")).startswith("Navigation")) or _lists_questions(element):
        return "navigation"
    if element.name == "button" and not element.has_attr("aria-expanded") and not element.find_parent(HEADINGS):
        return "" if element.get_text().rstrip().endswith("?") or is_in_a_sentence(element) else "a control"
    if element.name in ("div", "section", "aside", "ul", "ol", "footer", "form", "p") and _is_for_visitors(element):
        return "votes, comments or links around an article"
    around = element.name in ("header", "footer") and not element.find_parent(
        ("article", "section", "main", "blockquote", "details")
    )
    named = element.name in ("div", "aside", "ul", "ol", "a", "td", "span", "form", "table") and (
        names_of(element) & _FURNITURE or str(element.get("id")).lower() in ("footer", "navbar", "sidebar")
    )
    return "navigation, a banner or a footer" if (around or named) and not element.find(("h1", "main")) else ""


def _lists_questions(element: Tag) -> bool:
    """DocBook puts a list of links to the questions before their answers."""
    if element.name != "dl" or not element.find("a"):
        return False
    links = (text.find_parent("a") for text in element.find_all(string=re.compile(r"[^\W\d]")))
    return all(link and "#" in str(link.get("href")) for link in links)


def _is_for_visitors(element: Tag) -> bool:
    names = names_of(element)
    # A section of a manual may have the id "comments".
    names |= {str(element.get("id"))} if element.name != "section" and "section" not in names else set()
    if "header" in names and next(element.stripped_strings, "") in ("Next:", "Previous:", "Up:"):
        return not element.find(HEADINGS)
    if any(map(_AROUND_AN_ARTICLE.fullmatch, names)):
        return not element.find(("h1", "main"))
    return bool(_VOTE.match(next(element.stripped_strings, ""))) and len(tidy(element.get_text())) < 120


def is_in_a_sentence(button: Tag) -> bool:
    before, after = (
        one if type(one) is NavigableString else "" for one in (button.previous_sibling, button.next_sibling)
    )
    worded = re.search(r"[\w,:(]\s*$", before[-80:]) or re.match(r"\s*[^\sA-Z]|\s+\w+ \w", after)
    stressed = button.parent and button.parent.name in ("b", "strong", "kbd", "em")
    return bool(worded or stressed) and not button.find_parent("pre")


def has_own_headings(element: Tag) -> bool:
    return element.name not in ("table", "dl", "dd") and bool(element.find(HEADINGS[1:])) and not element.find("h1")


def _has_a_place(part: Tag) -> bool:
    """A cell that is struck out keeps its column, but one that is hidden gives it up."""
    return not part.has_attr("data-unseen") or (part.name in ("td", "th") and part["data-unseen"] != HIDDEN)


def own_parts(table: Tag, names: tuple[str, ...]) -> Iterator[Tag]:
    """The rows or cells that are not those of a table further in."""
    for child in table.children:
        if isinstance(child, Tag) and child.name != "table" and _has_a_place(child):
            yield from [child] if child.name in names else own_parts(child, names)


def holds_data(table: Tag) -> bool:
    """Whether a table is more than the layout of a page."""
    cells = list(own_parts(table, ("td", "th")))
    if any("linenos" in names_of(cell) for cell in cells):
        return False
    if len(cells) < 2 or not table.find(("table", *HEADINGS[:3])):
        return len(cells) > 1
    if (
        table.find("h1")
        or "presentation" in names_of(table)
        or not 1 < len(list(own_parts(table, ("tr",)))) < len(cells) - 1
    ):
        return False
    brief = (len(cell.get_text()) < _LONGEST_CELL and not cell.find(("pre", "dl")) for cell in cells)
    banner = any(cell.has_attr("colspan") and cell.find(HEADINGS) for cell in cells)
    return any(cell.name == "th" for cell in cells) or (all(brief) and not banner)
