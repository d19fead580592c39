"""A real Chromium, and pages that fail their test on a console error or a request to another origin."""

import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from core_runtime.importing import import_glossary
from core_runtime.workspace.lock import locked
from core_runtime.workspace.paths import Workspace
from tests.faults.scenario import cap_lanes, lifecycle, small_workspace
from tests.help_desk import write_faq
from tests.workbench.site import released, serving

BROWSERS = ("chromium", "chromium-browser", "google-chrome")
OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
HOURS = "Pick a plan:\n\n1. Ask at https://example.org/plans.\n   - By May\n2. Sign"
HOURS += "\n\n| Day | Hours |\n| Monday | 10 |"

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    """Playwright keeps an event loop running, which must end before tests that start their own."""
    names = [os.environ["CORE_CHROMIUM"]] if "CORE_CHROMIUM" in os.environ else BROWSERS
    path = next(filter(None, map(shutil.which, names)), None)
    if path is None:
        stop = pytest.fail if os.environ.get("CORE_REQUIRE_BROWSER") else pytest.skip
        stop("The workbench's browser tests need Chromium: install it, or set CORE_CHROMIUM to its path.")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=OFFLINE)


@pytest.fixture(scope="module")
def site(browser, tmp_path_factory):
    """One server for all the tests, so each corrects a term of its own."""
    with serving(released(tmp_path_factory.mktemp("workbench") / "rivers")) as running:
        yield running


@pytest.fixture(scope="module")
def released_desk(browser, tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        workspace = small_workspace(tmp_path_factory.mktemp("desk"), patch)
        (terms := workspace.root / "terms.csv").write_text("term,definition\nbadge,a pass for the doors\n")
        with locked(workspace):
            faq = write_faq(workspace.root / "faq.csv", hours=("Working hours", HOURS))
            import_glossary(workspace, faq, "desk", max_wrong=0.1)
            import_glossary(workspace, terms, "terms")
        lifecycle(workspace)
    return workspace.root


@pytest.fixture
def desk(released_desk, tmp_path, monkeypatch):
    cap_lanes(monkeypatch)
    with serving(Workspace.at(shutil.copytree(released_desk, tmp_path / "desk")), flags=["--include-content"]) as site:
        yield site


@pytest.fixture
def visit(browser):
    """Opens a site in a new tab. `failing` is the error that the test means a request to end in."""
    contexts, faults = [], []

    def open_page(site, failing=None, **options):
        def on_console(message):
            expected = failing and message.text.startswith("Failed to load resource") and failing in message.text
            if message.type == "error" and not expected:
                faults.append(f"{message.text} at {message.location['url']}")

        def on_request(request):
            if not request.url.removeprefix("blob:").startswith(f"{site.url}/"):
                faults.append(f"A request to {request.url}")

        context = browser.new_context(**options)
        contexts.append(context)
        site.tabs.callback(context.close)
        context.on("console", on_console)
        context.on("request", on_request)
        context.on("weberror", lambda thrown: faults.append(str(thrown.error)))
        page = context.new_page()
        page.goto(site.url)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert faults == []
