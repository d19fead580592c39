"""The workbench in Chromium, against `core serve`."""

import re

from playwright.sync_api import expect

from tests.workbench.site import MARKUP, run, serving
from tests.workbench.steps import ask, button, compare, go, overflow, proposals, send, unfold

MARK = "(speculative, not yet reviewed)"


def test_correction_is_marked_until_it_is_accepted_and_released(visit, site):
    page, stranger = visit(site), visit(site)
    answer = ask(page, "What is a weir?")
    expect(answer.locator(".surface")).to_have_text(
        "A weir is a fence of stakes set in a stream. pack-grounded (rivers)."
    )
    expect(answer.locator(".badge")).to_have_text(["Pack"])

    columns = compare(page, "What is a weir?", "Register")
    expect(columns.get_by_role("heading")).to_have_text(["default_neutral_v1", "convivial_v1", "formal_v1", "terse_v1"])
    expect(page.locator("#compare-status .notice")).to_have_text("All 4 trace hashes match: only the wording differs.")
    expect(columns.last.locator(".surface")).to_contain_text("Weir: fence of stakes")

    go(page, "Chat")
    ask(page, "No, a weir is a low dam.")
    answer = ask(page, "What is a weir?")
    expect(answer.locator(".surface")).to_contain_text("low dam")
    expect(answer.locator("mark")).to_have_text(MARK)
    expect(answer.locator(".badges")).to_contain_text("Speculative")
    expect(ask(stranger, "What is a weir?").locator(".surface")).to_contain_text("fence of stakes")

    card = proposals(page, "weir")
    expect(card.locator(".old")).to_contain_text("fence of stakes")
    expect(card.locator(".new")).to_contain_text("low dam")
    page.get_by_label("Reviewer").fill("Ada")
    button(card, "Accept").click()
    expect(card).to_contain_text("core run")
    expect(card).to_contain_text("by Ada")
    expect(card).to_be_focused()
    go(page, "Chat")
    expect(ask(page, "What is a weir?").locator("mark")).to_have_text(MARK)

    before = page.locator("#live").text_content()
    run(site.workspace)
    expect(page.locator("#live")).not_to_have_text(before)
    for reader in (page, stranger):
        answer = ask(reader, "What is a weir?")
        expect(answer.locator(".surface")).to_have_text(
            re.compile(r"^A weir is a low dam\. teaching-grounded \(\w+\)\.$")
        )
        expect(answer.locator(".badge")).to_have_text(["Teaching"])
    expect(page.locator(".divider")).to_have_count(1)
    expect(proposals(page, "weir").locator(".badge")).to_have_text(["Accepted", "Live"])


def test_rival_is_shown_and_rejecting_requires_a_reason(visit, site):
    page = visit(site)
    for gloss in ("a place to wade across", "a kind of motor car"):
        button(page, "New conversation").click()
        ask(page, "What is a ford?")
        ask(page, f"No, a ford is {gloss}.")
    card = proposals(page, "ford").filter(has=page.locator(".new", has_text="motor car"))
    expect(card.locator(".facts")).to_contain_text("wade across")
    button(card, "Reject").click()
    expect(card.get_by_role("status")).to_contain_text("Give a reason")
    page.keyboard.type("That is a brand.")
    button(card, "Reject").click()
    expect(card.locator(".badges .badge")).to_have_text(["Rejected"])
    expect(card).to_contain_text("That is a brand.")
    page.get_by_role("link", name="Chat").click()
    expect(ask(page, "What is a ford?")).to_contain_text("rejected your correction about “ford”")


def test_markup_in_a_prompt_a_gloss_or_a_proposal_stays_text(visit, site):
    page = visit(site)
    ask(page, MARKUP)
    expect(page.locator(".prompt")).to_contain_text(MARKUP)
    answer = ask(page, "What is a tag?")
    expect(answer.locator(".surface")).to_contain_text(MARKUP)
    expect(unfold(answer, "Evidence")).to_contain_text(MARKUP)
    ask(page, f"No, a tag is a label like {MARKUP} on a page.")
    expect(compare(page, "What is a tag?", "Register").first).to_contain_text(MARKUP)
    card = proposals(page, "tag")
    expect(card.locator(".old")).to_contain_text(MARKUP)
    expect(card.locator(".new")).to_contain_text(MARKUP)
    expect(page.locator("main img, main b:text-is('bold')")).to_have_count(0)


def test_answer_shows_its_grounds_and_its_doubts(visit, site):
    page = visit(site)
    hedged = ask(page, "What is an eddy?")
    expect(hedged.locator(".badge")).to_have_text(["Pack", "Not authoritative", "Strongly hedged"])
    expect(unfold(hedged, "Evidence")).to_contain_text("A handbook · rivers:eddy · confidence 0.5")
    expect(unfold(hedged, "Stages").get_by_role("listitem").first).to_have_text("readdefinition")
    expect(unfold(hedged, "Arms")).to_contain_text("Declined: not an argument")
    expect(unfold(hedged, "Checks")).to_contain_text("rivers:eddy: truthfulness")

    proof = ask(page, "All dogs bark. Rex is a dog. So Rex barks.")
    expect(proof.locator(".badge")).to_have_text(["Deduction", "Entailed"])
    expect(unfold(proof, "Proof").locator(".kind")).to_have_text(["premise", "premise", "step", "step", "result"])

    unsettled = ask(page, "All dogs bark. So some dogs bark.")
    expect(unsettled.locator(".badge")).to_have_text(["Deduction", "Not settled"])
    expect(unsettled.locator(".assumptions")).to_contain_text("there is at least one dog")

    refusal = ask(page, "What is a leveee?")
    expect(refusal.locator(".badge")).to_have_text(["No exact answer"])
    expect(refusal.locator(".surface").first).not_to_contain_text("(1)")
    expect(unfold(refusal, "Refusal")).to_contain_text("Did you meanlevee")
    expect(ask(page, "What is a zork?").locator(".badge")).to_have_text(["No grounding", "Refused: unknown term"])


def test_lens_keeps_greek_and_hebrew_intact_and_changes_the_hash(visit, site):
    page = visit(site)
    page.get_by_text("Mounted packs").click()
    page.get_by_label("Anchor lens", exact=True).select_option("grc_logos_v1")
    expect(ask(page, "What is φωτός?").locator(".surface")).to_contain_text("φῶς (phos)")
    page.get_by_label("Anchor lens", exact=True).select_option("he_logos_v1")
    said = ask(page, "What is light?").locator(".surface")
    expect(said.locator("bdi")).to_have_text("אוֹר")
    expect(said.locator("bdi")).to_have_css("direction", "rtl")
    expect(said).to_have_css("direction", "ltr")

    columns = compare(page, "What is light?", "Anchor lens")
    expect(columns.locator(".group")).to_have_text(["A", "B", "C"])
    expect(page.locator("#compare-status")).to_contain_text("3 different trace hashes")


def test_keyboard_alone_asks_and_starts_afresh(visit, site):
    page = visit(site)
    expect(page.locator("#examples button").first).to_have_text(re.compile(r"What does \w+ mean\?"))
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    page.keyboard.type("Rex is a dog.\n")
    expect(page.locator(".answer .badge")).to_have_text(["Vault"])
    page.keyboard.press("Shift+Tab")
    expect(button(page, "Checks")).to_be_focused()
    expect(button(page, "Checks")).to_have_css("outline-style", "solid")
    page.keyboard.press("Space")
    expect(page.locator(".panel")).to_contain_text("Trace hash")
    expect(ask(page, "Is Rex a dog?").locator(".badges")).to_contain_text("Entailed")
    button(page, "New conversation").press("Enter")
    expect(page.get_by_label("Prompt", exact=True)).to_be_focused()
    expect(ask(page, "Is Rex a dog?").locator(".badges")).not_to_contain_text("Entailed")


def test_every_view_fits_a_phone(visit, site):
    page = visit(site, viewport={"width": 375, "height": 700}, color_scheme="dark")
    ask(page, "x" * 300)
    unfold(ask(page, "What is a levee?"), "Checks")
    ask(page, "No, a levee is a raised bank of earth.")
    assert overflow(page) <= 0
    expect(compare(page, "What is a levee?", "Register")).to_have_count(4)
    assert overflow(page) <= 0
    expect(proposals(page, "levee")).to_be_visible()
    assert overflow(page) <= 0
    go(page, "Release")
    expect(page.locator("#release-packs")).to_be_visible()
    assert overflow(page) <= 0


def test_release_view_names_what_is_live_and_opens_its_report(visit, site):
    page = visit(site)
    ask(page, "What is a dam?")
    assert [request for request in page.requests() if request.url.endswith("/report")] == []
    go(page, "Release")
    expect(page.locator("#release-facts")).to_contain_text(page.request.get(f"{site.url}/health").json()["release"])
    expect(page.locator("#release-packs")).to_contain_text("rivers")
    expect(page.frame_locator("iframe").locator("#lanes")).to_be_visible()
    with page.expect_popup() as opened:
        page.get_by_role("link", name="Open the report").click()
    expect(opened.value).to_have_title(re.compile("CORE report"))


def test_release_view_marks_both_sides_of_an_open_conflict(visit, site):
    page = visit(site)
    sides = [{"text": f"It costs {price}.", "marked": [[9, 11]], "source": "fees.md"} for price in ("$5", "$9")]
    release = page.request.get(f"{site.url}/release").json()
    assert release["conflicts"] == []
    page.route("**/release", lambda route: route.fulfill(json=release | {"conflicts": [{"id": "a1", "sides": sides}]}))
    page.reload()
    go(page, "Release")
    expect(page.locator("#release-conflicts mark")).to_have_text(["$5", "$9"])


def test_lost_connection_is_shown_and_the_prompt_is_kept(visit, site):
    page = visit(site, failing="ERR_INTERNET_DISCONNECTED")
    ask(page, "What is a dam?")
    page.context.set_offline(True)
    expect(send(page, "What is an eddy?")).to_contain_text("The server cannot be reached")
    expect(page.get_by_label("Prompt", exact=True)).to_have_value("What is an eddy?")
    go(page, "Release")
    expect(page.locator("#alerts")).to_contain_text("The server cannot be reached")
    page.context.set_offline(False)
    go(page, "Chat")
    expect(page.locator("#alerts")).to_be_empty()


def test_conversation_that_the_server_forgot_is_shown_as_restarted(visit, site):
    page = visit(site)
    ask(page, "Rex is a dog.")
    ask(page, "Is Rex a dog?")
    expect(page.locator(".turn .notice")).to_have_count(0)
    unheld = {"prompt": "Is Rex a dog?", "conversation_id": "forgotten"}
    page.route("**/chat/turn", lambda route: route.continue_(post_data=unheld))
    expect(send(page, "Is Rex a dog?")).to_contain_text("started afresh")


def test_server_with_a_token_asks_for_it_and_turns_down_a_wrong_one(visit, site):
    token = "a-token-for-this-test-only"
    with serving(site.workspace, token) as locked:
        page = visit(locked, failing="401")
        expect(page.get_by_label("Token")).to_be_focused()
        page.keyboard.type("wrong\n")
        expect(page.locator("#token-error")).to_contain_text("did not accept")
        page.keyboard.type(f"{token}\n")
        expect(ask(page, "What is a dam?")).to_contain_text("holds back water")
        go(page, "Release")
        with page.expect_download() as saved:
            button(page, "Download the report").click()
        assert "CORE report" in saved.value.path().read_text(encoding="utf-8")
    assert page.is_closed()


def test_damaged_proposal_is_named_beside_the_others(visit, site):
    page = visit(site)
    ask(page, "No, an eddy is a current that turns back.")
    damaged = site.workspace.state / "proposals" / "0123456789ab.json"
    damaged.write_text("{")
    try:
        expect(proposals(page, "eddy")).to_be_visible()
        expect(page.locator("#queue .notice.bad")).to_contain_text(damaged.name)
    finally:
        damaged.unlink()
    expect(page.locator("#queue .notice.bad")).to_have_count(0)


def test_offers_are_cards_that_open_in_full(visit, site):
    page = visit(site)
    offer = ask(page, "which mark goes in a page").locator(".offer").first
    expect(offer.locator(".surface")).to_contain_text(MARKUP)
    expect(ask(page, "hello").locator(".badge")).to_have_count(0)
