"""What a person does on the page."""

import httpx
from playwright.sync_api import expect


def button(scope, name):
    return scope.get_by_role("button", name=name, exact=True)


def go(page, view):
    page.get_by_role("navigation").get_by_role("link", name=view).click()
    expect(page.locator(f"#{view.lower()}-view")).to_be_visible()


def send(page, prompt):
    """The turn that `prompt` adds."""
    turn = page.locator(".turn").nth(page.locator(".turn").count())
    page.get_by_label("Prompt", exact=True).fill(prompt)
    page.keyboard.press("Enter")
    return turn


def ask(page, prompt):
    answer = send(page, prompt).get_by_role("article")
    expect(answer).to_be_visible()
    return answer


def unfold(answer, name):
    answer.get_by_role("button", name=name).click()
    return answer.locator(".panel")


def compare(page, prompt, axis):
    go(page, "Compare")
    page.get_by_label("Prompt to compare").fill(prompt)
    page.get_by_label("Across").select_option(label=axis)
    button(page, "Compare").click()
    return page.locator("#columns article")


def proposals(page, term):
    go(page, "Review")
    return page.get_by_role("article", name=f"Proposal about {term}")


def traffic(site, *prompts):
    with httpx.Client(base_url=site.url, trust_env=False) as client:
        for prompt in prompts:
            client.post("/chat/turn", json={"prompt": prompt}).raise_for_status()


def gap(page, prompt):
    go(page, "Gaps")
    return page.get_by_role("article", name=f"Gap: {prompt}")


def ready(page):
    """Waits until the page takes another decision."""
    expect(page.locator("section[aria-disabled]")).to_have_count(0)


def overflow(page):
    return page.evaluate("document.documentElement.scrollWidth - document.documentElement.clientWidth")
