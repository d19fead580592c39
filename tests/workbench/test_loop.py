"""Finding, improving and checking in Chromium, on a help desk whose prompts are kept."""

import subprocess

import pytest
from playwright.sync_api import expect

from core_runtime.workspace.lock import locked
from tests.faults.scenario import lifecycle
from tests.help_desk import LABELS
from tests.serving.steps import command, core, document
from tests.targets.steps import configure
from tests.workbench.site import MARKUP
from tests.workbench.steps import ask, button, compare, gap, go, overflow, proposals, ready, traffic

pytestmark = pytest.mark.slow

STOLEN = "someone pinched my card"


def tab_to(page, target):
    expect(target).to_be_visible()
    for _ in range(80):
        if target.evaluate("one => one === document.activeElement"):
            return
        page.keyboard.press("Tab")
    pytest.fail("Tab does not reach it")


def test_packs_can_be_browsed_and_searched_and_text_keeps_its_shape(visit, desk):
    page = visit(desk, viewport={"width": 375, "height": 700})
    page.locator("#examples").get_by_role("button", name="Replacing a lost card").click()
    expect(page.locator(".answer .source")).to_contain_text("Source: faq.csv")
    expect(page.locator(".answer code")).to_have_count(0)
    answer = ask(page, "Working hours")
    go(page, "Browse")
    expect(page.locator("#browse-rows .document")).to_have_count(2)
    page.get_by_label("In", exact=True).select_option("terms")
    expect(page.locator("#browse-rows summary > :first-child")).to_have_text(["Entries", "badge"])
    page.get_by_label("In", exact=True).select_option("")
    page.get_by_role("searchbox").fill("monday plan")
    page.keyboard.press("Enter")
    expect(page.locator("#browse-status")).to_contain_text("closest first")
    expect(page.locator("#browse-rows .opening").first).to_contain_text("Day, Hours; Monday, 10;")
    (found := page.locator("#browse-rows .offer").first).locator("summary").click()
    assert overflow(page) <= 0
    for view, shown in (("Browse", found), ("Chat", answer)):
        go(page, view)
        expect(shown.get_by_role("columnheader")).to_have_text(["Day", "Hours"])
        expect(shown.get_by_role("cell")).to_have_text(["Monday", "10"])
        expect(shown.locator("ol.listed > li")).to_have_count(2)
        expect(shown.locator("ol.listed ul > li")).to_have_text("• By May")
        expect(shown.locator(".surface a")).to_have_attribute("href", "https://example.org/plans")


def test_keyboard_alone_links_a_gap_and_it_goes_live(visit, desk):
    page = visit(desk)
    tab_to(page, page.get_by_label("Prompt", exact=True))
    page.keyboard.type(f"{STOLEN}\n")
    expect(page.locator(".answer .offer").first).to_contain_text("Replacing a lost card")
    tab_to(page, page.get_by_role("link", name="Gaps"))
    page.keyboard.press("Enter")
    tab_to(page, button(page, "Link").first)
    page.keyboard.press("Enter")
    expect(page.locator(".gap")).to_be_focused()
    expect(page.locator(".decided .badge")).to_have_text("Not live yet")
    lifecycle(desk.workspace)
    expect(page.locator(".decided .badge")).to_have_text("Live")
    go(page, "Chat")
    answer = ask(page, STOLEN)
    expect(answer.locator(".badge")).to_have_text(["Pack"])
    expect(answer).to_contain_text("Report a lost or stolen card")


def test_gap_is_answered_in_a_reviewers_words_or_put_out_of_scope(visit, desk):
    page = visit(desk, viewport={"width": 375, "height": 700}, color_scheme="dark")
    button(ask(page, "Annual leave"), "This is wrong").click()
    expect(button(page, "This is wrong")).to_have_attribute("aria-pressed", "true")
    traffic(desk, f"gym for Bo Li {MARKUP}", "lottery numbers")
    expect(gap(page, "Annual leave")).to_contain_text("Called wrong 1 time")
    assert overflow(page) <= 0

    (card := gap(page, "gym")).get_by_label("Wording 1", exact=True).fill("Is there a gym?")
    button(card, "Write an answer").click()
    page.keyboard.type("Yes, in the basement.")
    button(card, "Save the answer").click()
    expect(card).to_contain_text("Answered: 1 wording")
    ready(page)
    button(gap(page, "lottery"), "Out of scope").click()
    expect(page.locator(".decided li")).to_have_count(2)
    ready(page)
    button(page.locator(".decided li", has_text="lottery"), "Withdraw").click()
    expect(page.locator("#gaps-decided")).to_contain_text("Withdrawn.")
    expect(page.locator("main img")).to_have_count(0)
    assert [one["prompt"] for one in document(desk.workspace, "review", "gaps")["decided"]] == ["Is there a gym?"]


def test_each_label_is_one_key_press(visit, desk):
    traffic(desk, *(row["prompt"] for row in LABELS[:4]))
    page = visit(desk, viewport={"width": 375, "height": 700})
    go(page, "Label")
    expect(page.locator("#licence")).to_contain_text("at most 10% of those answers are wrong")
    assert overflow(page) <= 0
    for key, left in (("1", 3), ("n", 2), ("u", 3), ("N", 2)):
        page.keyboard.press(key)
        expect(page.locator("#label-card")).to_contain_text(f"{left} questions to label")
        ready(page)
    page.keyboard.press("e")
    page.get_by_label("Wording").fill("n 1 things about parking")
    page.keyboard.press("Enter")
    page.keyboard.press("/")
    page.keyboard.type("garage\n")
    expect(page.locator(".choice summary").first).to_be_focused()
    page.keyboard.press("1")
    expect(page.locator("#label-status")).to_contain_text("answered by “Parking permits”")
    expect(page.locator("#licence")).to_contain_text("Labels that count: 2 of 3")


def test_page_says_when_prompts_are_not_kept(visit, site):
    page = visit(site)
    for view in ("Gaps", "Label"):
        go(page, view)
        expect(page.locator(f"#{view.lower()}-view")).to_contain_text("does not keep prompts")


def test_pasted_text_has_each_claim_marked_beside_its_evidence(visit, desk):
    page = visit(desk, viewport={"width": 375, "height": 700})
    go(page, "Check")
    page.get_by_label("Text to check").fill(
        "The 😀 moon is cheese. Leave cannot be sold. You earn 30 days of annual leave each year."
    )
    button(page, "Check").click()
    expect(page.locator(".checked .claim.good")).to_have_text("Leave cannot be sold.")
    wrong = page.locator(".verdict", has_text="Contradicted")
    expect(wrong.locator("mark")).to_have_text(["30", "26"])
    expect(wrong).to_contain_text("Source: faq.csv")
    assert overflow(page) <= 0
    page.get_by_label("Text to check").fill("Another text.")
    expect(page.locator(".verdict")).to_have_count(0)


def test_target_shows_its_standing_and_its_failing_answers(visit, desk):
    (desk.workspace.root / "yes_bot.py").write_text(f"def answer(prompt):\n    return 'Yes, {MARKUP}.'\n")
    configure(desk.workspace, kind="python", function="yes_bot:answer")
    # The command starts an event loop, and Playwright has one running in this process.
    assert subprocess.run(command(desk.workspace, "test", "--target", "bot"), capture_output=True).returncode == 1
    page = visit(desk, viewport={"width": 375, "height": 700})
    go(page, "Targets")
    target = page.get_by_role("article", name="Target bot")
    expect(target.locator("[data-kind]")).to_have_text(["Failed", "Never approved"])
    target.locator("summary").click()
    expect(target.locator(".failing").first).to_contain_text(MARKUP)
    assert overflow(page) <= 0


def test_answers_are_decided_with_a_key_each_and_never_unread(visit, desk):
    said = f"A badge is a pass for the doors. It costs 9 euros, {MARKUP}."
    (desk.workspace.root / "own_bot.py").write_text(f"def answer(prompt):\n    return {said!r}\n")
    configure(desk.workspace, kind="python", function="own_bot:answer")
    with (desk.workspace.root / "core.toml").open("a") as settings:
        settings.write('[judge]\nkind = "rules"\n')
    assert subprocess.run(command(desk.workspace, "test", "--target", "bot"), capture_output=True).returncode == 1
    first, second, third = document(desk.workspace, "review", "answers", "--target", "bot")["answers"][:3]

    def verdicts():
        listed = document(desk.workspace, "review", "answers", "--target", "bot", "--all")["decided"]
        return {one["id"]: one["verdict"] for one in listed}

    def press(key, then):
        page.clock.run_for(1000)
        ready(page)
        page.keyboard.press(key)
        expect(page.locator("#targets-view")).to_contain_text(then)

    page = visit(desk, failing="409")
    page.clock.install(time=0)
    go(page, "Targets")
    button(page, "Read flagged answers").click()
    card = page.get_by_role("article", name="Answer to read")
    expect(card.locator(".beside").nth(1).locator("blockquote")).to_contain_text("a pass for the doors")
    expect(card).to_contain_text(MARKUP)
    page.clock.pause_at(3600)
    press("f", "Saved: faithful")
    page.keyboard.press("f")
    expect(card.locator(".question")).to_have_text(second["prompt"])
    press("u", "taken back")
    assert verdicts() == {}
    press("n", "Saved: unfaithful")
    core(desk.workspace, "review", "verdict", second["id"], "--unfaithful", "--reviewer", "Ana")
    press("f", "Ana found it unfaithful")
    button(page, "Show the next answer").click()
    expect(card.locator(".question")).to_have_text(third["prompt"])
    press("s", "Why is the case unfair?")
    page.keyboard.type("nobody asks for this\n")
    expect(page.locator("#reading-status")).to_have_text("Saved: unfair.")
    assert {first["id"]: "unfaithful", second["id"]: "unfaithful", third["id"]: "unfair"}.items() <= verdicts().items()
    page.set_viewport_size({"width": 375, "height": 700})
    assert overflow(page) <= 0
    press("c", "Never approved")
    expect(page.get_by_role("article", name="Target bot")).to_be_visible()


def test_proposal_is_edited_accepted_after_a_run_rolled_back_and_withdrawn_in_place(visit, desk):
    traffic(desk, *(f"No, a badge is a token of {count} parts." for count in range(8)))
    page = visit(desk, failing="503")
    card = proposals(page, "badge").nth(4)
    button(card, "Edit").click()
    card.get_by_label("Definition").fill("a card for the doors")
    button(card, "Save").click()
    expect(card.locator(".new")).to_contain_text("A badge is a card for the doors.")
    ready(page)
    with locked(desk.workspace):
        button(card, "Accept").click()
        expect(card).to_contain_text("A run is under way")
        place = card.bounding_box()["y"]
    expect(card.locator(".badges .badge")).to_have_text(["Accepted", "Not live yet"])
    expect(card).to_be_focused()
    assert card.bounding_box()["y"] == pytest.approx(place, abs=2)

    lifecycle(desk.workspace)
    core(desk.workspace, "rollback")
    expect(card.locator(".badges .badge")).to_have_text(["Accepted", "Rolled back"])
    expect(card).not_to_contain_text("core run")
    card.get_by_label("Reason to withdraw").fill("It was rolled back.")
    button(card, "Withdraw").click()
    expect(card.locator(".badges .badge")).to_have_text(["Withdrawn"])


def test_comparison_is_cleared_when_its_prompt_or_its_release_changes(visit, desk):
    page = visit(desk)
    expect(columns := compare(page, "What is a badge?", "Register")).to_have_count(2)
    page.get_by_label("Prompt to compare").fill("Annual leave")
    expect(columns).to_have_count(0)
    button(page, "Compare").click()
    expect(columns).to_have_count(2)
    traffic(desk, "No, a badge is a token.")
    core(desk.workspace, "review", "accept", document(desk.workspace, "review")[0]["id"])
    lifecycle(desk.workspace)
    expect(columns).to_have_count(0)


def test_each_role_sees_its_own_views_until_its_token_is_revoked(visit, desk):
    pages = {}
    for name, role in (("ada", "ask"), ("bo", "review")):
        token = document(desk.workspace, "token", "add", name, "--role", role)["token"]
        pages[name] = visit(desk, failing="401")
        pages[name].get_by_label("Token").fill(token)
        pages[name].keyboard.press("Enter")
    ask(pages["ada"], "No, a badge is a token.")
    expect(pages["ada"].get_by_role("navigation").get_by_role("link")).to_have_text(
        ["Chat", "Browse", "Check", "Compare", "Release"]
    )
    go(pages["ada"], "Release")
    expect(button(pages["ada"], "Download the report")).to_have_count(0)
    button(card := proposals(pages["bo"], "badge"), "Accept").click()
    expect(card).to_contain_text("by bo")
    expect(pages["bo"].get_by_label("Reviewer")).to_be_hidden()
    core(desk.workspace, "token", "revoke", "bo")
    expect(pages["bo"].get_by_label("Token")).to_be_visible()
