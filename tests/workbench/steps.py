"""What a person does on the page."""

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


def overflow(page):
    return page.evaluate("document.documentElement.scrollWidth - document.documentElement.clientWidth")
