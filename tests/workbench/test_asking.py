"""What someone who asks about a team's documents sees."""

import pytest
from playwright.sync_api import expect

from core_runtime.importing import import_glossary
from tests.faults.scenario import lifecycle, small_workspace
from tests.workbench.site import serving
from tests.workbench.steps import ask, button, go, overflow

pytestmark = pytest.mark.slow

FORM = "https://example.org/forms/d/1vA6FRVqUnI-Z9XCgx9p6nZ7FS8/edit"
NOTICE = "Staff 🪪 are asked to read the notices in the hall each week. " * 8
KIT = f"""# Kit

## Badges

{NOTICE}

A replacement costs 12 euros. Order it on [the form]({FORM}).

## Theft

If a phone is stolen, follow these steps:

### Ring us

Dial 100.
"""
ROOMS = "# Rooms\n\n" + "".join(f"## Room {number}\n\nIt seats {number + 2}.\n\n" for number in range(60))


@pytest.fixture(scope="module")
def handbook(browser, tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        workspace = small_workspace(tmp_path_factory.mktemp("handbook"), patch)
        (folder := workspace.root / "handbook").mkdir()
        for name, text in (("kit.md", KIT), ("rooms.md", ROOMS)):
            (folder / name).write_text(text, encoding="utf-8")
        import_glossary(workspace, folder, "handbook", kind="documents")
        lifecycle(workspace)
    with serving(workspace, flags=["--include-content"]) as site:
        yield site


def test_offer_opens_at_its_mark_and_its_source_opens_the_document(visit, handbook):
    page = visit(handbook, viewport={"width": 375, "height": 700})
    offer = ask(page, "what does a replacement badge cost").locator(".offer").first
    expect(offer.locator(".marked")).to_have_text("A replacement costs 12 euros. Order it on the form (example.org/…).")
    expect(offer.locator(".marked a")).to_have_attribute("href", FORM)
    expect(whole := offer.locator(".section .surface")).to_be_hidden()
    offer.get_by_text("The whole passage").click()
    expect(whole).to_contain_text(NOTICE.strip())
    assert overflow(page) <= 0
    offer.get_by_role("link", name="kit.md").click()
    expect(page.locator(".document[open] .offer > summary > :first-child")).to_have_text(
        ["Badges", "Theft", "Theft > Ring us"]
    )


def test_offer_leads_on_to_its_steps(visit, handbook):
    offer = ask(visit(handbook), "they stole my phone").locator(".offer").first
    offer.get_by_text("Ring us").click()
    expect(offer).to_contain_text("Dial 100.")


def test_browse_lists_documents_and_more_never_adds_a_search(visit, handbook):
    page = visit(handbook)
    expect(page.get_by_label("Register")).to_be_hidden()
    go(page, "Browse")
    expect(page.locator(".document > summary > :first-child")).to_have_text(["Kit", "Rooms"])
    page.get_by_text("Rooms", exact=True).click()
    page.get_by_role("searchbox").fill("replacement")
    button(page, "Show more").click()
    expect(page.locator("#browse-rows .offer")).to_have_count(60)
    expect(page.locator("#browse-rows")).not_to_contain_text("replacement")


def test_reported_fault_reaches_gaps(visit, handbook):
    page = visit(handbook)
    answer = ask(page, "The printer is broken")
    expect(answer).to_contain_text("found nothing close")
    expect(answer).not_to_contain_text("Vault")
    go(page, "Gaps")
    expect(page.locator("#gaps-view")).to_contain_text("The printer is broken")
