"""Reviewers in Chromium, two at once where it bears: no work is lost, and nothing is decided or published unread."""

import json

import httpx
import pytest
from playwright.sync_api import expect

from core_runtime.review.pack_edit import TEACHING_PACK
from tests.faults.scenario import lifecycle
from tests.help_desk import LABELS
from tests.workbench.steps import ask, button, gap, go, overflow, proposals, ready, traffic

pytestmark = pytest.mark.slow

GYM, PHONE = "is there a staff gym", {"width": 375, "height": 600}


def reviewer(visit, desk, name, view="Gaps", **options):
    go(page := visit(desk, failing="status of 40", **options), view)
    page.get_by_label("Reviewer", exact=True).fill(name)
    return page


def draft(card, heading, text):
    button(card, "Write an answer").click()
    card.get_by_label("Its heading").fill(heading)
    card.get_by_label("The answer, as").fill(text)


def press(scope, name):
    ready(scope.page)
    button(scope, name).click()


def rows(desk, pack, name="labels"):
    path = desk.workspace.packs / "knowledge" / pack / f"{name}.jsonl"
    return [json.loads(line) for line in path.read_text().splitlines()] if path.exists() else []


def test_older_page_cannot_undo_a_colleagues_answer_and_keeps_its_draft(visit, desk):
    traffic(desk, GYM)
    ada = reviewer(visit, desk, "Ada")
    draft(older := gap(ada, GYM), "Gym", "There is none.")
    traffic(desk, "Is there a staff gym?")
    go(ada, "Browse")
    go(ada, "Gaps")
    draft(newer := gap(reviewer(visit, desk, "Bo"), GYM), "The gym", "In the basement.")
    press(newer, "Save the answer")
    expect(newer).to_contain_text("Answered")
    for action in ("Out of scope", "Save the answer"):
        press(older, action)
        expect(older).to_contain_text("Bo decided")
    ready(ada)
    assert [one["text"] for one in rows(desk, TEACHING_PACK, "passages")] == ["In the basement."]

    press(ada.locator("#gaps-decided"), "Withdraw")
    expect(ada.locator("#gaps-decided")).to_contain_text("Withdrawn.")
    press(older, "Save the answer")
    expect(older).to_contain_text("Answered")
    press(newer.page.locator("#gaps-decided"), "Withdraw")
    expect(newer.page.locator("#gaps-decided")).to_contain_text("Not saved")
    (kept,) = rows(desk, TEACHING_PACK, "passages")
    assert (kept["text"], kept["source"][:14]) == ("There is none.", "written by Ada")
    ada.reload()
    expect(ada.get_by_label("Reviewer", exact=True)).to_have_value("Ada")


def test_older_editor_cannot_undo_a_colleagues_edit(visit, desk):
    traffic(desk, "No, a badge is a token.")
    ada, bo = (proposals(reviewer(visit, desk, name), "badge") for name in ("Ada", "Bo"))
    for card, wording in ((ada, "a card"), (bo, "a key")):
        press(card, "Edit")
        card.get_by_label("Definition").fill(wording)
    press(bo, "Save")
    expect(ada.locator(".new")).to_contain_text("a key")
    press(ada, "Save")
    expect(ada).to_contain_text("edited since you read it")
    press(ada, "Save")
    expect(bo.locator(".new")).to_contain_text("a card")


def test_second_press_decides_nothing_unread(visit, desk):
    traffic(desk, *(row["prompt"] for row in LABELS[:10:2]))
    page = visit(desk)
    page.clock.install(time=0)
    go(page, "Gaps")
    expect(button(page, "Out of scope").nth(1)).to_be_visible()
    page.clock.pause_at(3600)
    button(page, "Out of scope").first.click()
    expect(page.locator(".gap").first).to_contain_text("Marked out of scope")
    button(page, "Out of scope").first.click(force=True)
    go(page, "Label")
    button(page, "1").click()
    expect(page.locator("#label-status")).to_contain_text("Saved")
    button(page, "1").click(force=True)
    page.keyboard.press("n")
    page.clock.resume()
    ready(page)
    assert [one.get("sampled", True) for one in rows(desk, "desk")] == [False, True]


def test_only_chosen_words_are_published_and_a_withdrawal_is_shown_until_it_is_live(visit, desk):
    traffic(
        desk, GYM, GYM, "is there a staff gym, Li?", "how many sick days do I get", "how many vacation days do I get"
    )
    page = visit(desk, viewport=PHONE)
    card = gap(page, GYM)
    expect(page.locator(".gap")).to_have_count(3)
    expect(card.get_by_label("Include wording 2")).not_to_be_checked()
    card.get_by_label("Include wording 2").check()
    button(card, "Write an answer").click()
    expect(card.get_by_label("Its heading")).to_have_value("")
    page.keyboard.type("Is there a staff gym?")
    card.get_by_label("The answer, as").fill("In the basement.")
    press(card, "Save the answer")
    expect(card).to_contain_text("Answered: 2 wordings")
    expect(card).to_be_in_viewport()
    lifecycle(desk.workspace)
    expect(page.locator("#gaps-decided .badge")).to_have_text(["Live"] * 2)
    press(page.locator(".decided li").filter(has_not_text="Li?"), "Withdraw")
    expect(page.locator("#gaps-decided")).to_contain_text("The answer stays for its other wordings")
    (kept,) = rows(desk, TEACHING_PACK, "passages")
    assert (kept["title"], kept["source"][:21]) == ("Answer: In the basement.", "written by a reviewer")
    page.reload()
    expect(page.locator("#gaps-decided .badge")).to_have_text(["Withdrawn, still live", "Live"])
    assert overflow(page) <= 0
    lifecycle(desk.workspace)
    go(page, "Chat")
    expect(ask(page, GYM).locator(".badge")).not_to_contain_text(["Pack"])


def test_disliked_offer_is_titled_by_its_question_and_a_right_answer_is_dismissed(visit, desk):
    page = visit(desk)
    ask(page, "someone pinched my card")
    for prompt in ("1", "Annual leave"):
        button(answer := ask(page, prompt), "This is wrong").click()
        expect(button(answer, "This is wrong")).to_have_attribute("aria-pressed", "true")
    expect(gap(page, "someone pinched")).to_contain_text("Called wrong 1 time")
    press(gap(page, "Annual leave"), "Dismiss")
    expect(page.locator("#gaps-decided")).to_contain_text("Dismissed")
    page.reload()
    expect(page.locator(".gap h3")).to_have_text(["someone pinched my card"])
    press(page.locator("#gaps-decided"), "Withdraw")
    expect(page.locator("#gaps-decided")).to_contain_text("Withdrawn.")
    page.reload()
    expect(page.locator(".gap")).to_have_count(2)


def test_labels_on_a_phone_show_their_counts_and_can_all_be_reached(visit, desk):
    traffic(desk, *(row["prompt"] for row in LABELS[:62]))
    page = reviewer(visit, desk, "Ada", "Label", viewport=PHONE)
    expect(page.locator("#licence .badge")).to_have_text("Too few to tell")
    page.get_by_role("button", name="Reword").click()
    page.get_by_label("Wording", exact=True).fill("I wonder about the moon")
    page.evaluate("scrollBy(0, 400)")
    page.get_by_role("button", name="Nothing in this pack").click()
    expect(page.locator("#label-status")).to_contain_text("Saved")
    expect(page.locator("#label-card .question")).to_be_in_viewport(ratio=1)
    assert [(one["prompt"], one.get("sampled", True)) for one in rows(desk, "desk")] == [
        ("I wonder about the moon", True)
    ]

    with httpx.Client(base_url=desk.url, trust_env=False) as client:
        dealt = client.get("/labels/sample?limit=60").json()["questions"]
        labels = [{"turn_id": one["turn_id"], "answered_by": None} for one in dealt]
        client.post("/labels", json={"labels": labels, "reviewer": "Bo"}).raise_for_status()
    page.reload()
    matched = sum(bool(one["candidates"]) for one in dealt)
    expect(page.locator("#licence")).to_contain_text(f"wrong for {matched} of the {matched}")
    expect(page.locator("#licence")).to_contain_text("Improve the matches first")
    listed = page.locator("#label-decided")
    listed.get_by_role("searchbox").fill("moon")
    for count in (40, 60, 61):
        press(listed, "Show more")
        expect(listed.locator("li")).to_have_count(count)
    press(listed, "Find")
    expect(listed.locator("li")).to_have_count(1)
    press(listed, "Withdraw")
    expect(page.locator("#licence")).to_contain_text("Labels that count: 60 of 60")
    assert overflow(page) <= 0


def test_drafts_outlast_a_reload_with_the_state_that_they_were_begun_on(visit, desk):
    traffic(desk, GYM, "is there a staff gym, Li?", "No, a badge is a token.")
    ada = reviewer(visit, desk, "Ada", viewport=PHONE)
    draft(card := gap(ada, GYM), "Gym", "There is none.")
    card.get_by_label("Include wording 2").check()
    press(theirs := gap(reviewer(visit, desk, "Bo"), GYM), "Out of scope")
    expect(theirs).to_contain_text("Marked out of scope")
    ada.reload()
    expect(card.get_by_label("The answer, as")).to_have_value("There is none.")
    expect(card.get_by_label("Include wording 2")).to_be_checked()
    press(card, "Save the answer")
    expect(card.get_by_text("Bo decided")).to_be_in_viewport()
    assert overflow(ada) <= 0
    press(card, "Discard my changes")
    ada.reload()
    expect(ada.locator(".gap")).to_have_count(1)
    expect(ada.get_by_label("The answer, as")).to_have_value("")

    press(card := proposals(ada, "badge"), "Edit")
    card.get_by_label("Definition").fill("a card")
    ada.reload()
    expect(card.get_by_label("Definition")).to_have_value("a card")
    press(card, "Save")
    expect(card.locator(".new")).to_contain_text("a card")
    assert overflow(ada) <= 0
    ready(ada)
    ada.reload()
    expect(button(card, "Accept")).to_be_visible()


def test_conflicting_answer_is_saved_only_by_a_second_choice_and_leaves_no_draft(visit, desk):
    traffic(desk, GYM, "whats on the canteen menu")
    page = reviewer(visit, desk, "Ada", viewport=PHONE)
    for prompt, heading, days in ((GYM, "Study leave", 5), ("whats on", "Days of study leave", 8)):
        draft(card := gap(page, prompt), heading, f"Staff get {days} days of study leave each year.")
        press(card, "Save the answer")
        expect(card).to_contain_text("Answered" if days == 5 else "would block the next run")
    assert overflow(page) <= 0
    press(card, "Save it anyway")
    expect(card).to_contain_text("Answered")
    page.reload()
    expect(page.locator("#gaps")).to_contain_text("No gaps")
