"""Fixtures for the page, in Chromium."""

import json
import shutil
from functools import partial

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect, sync_playwright

QUIET = "gpu", "quic", "background-networking", "component-update", "sync"
SCREEN, PHONE = {"width": 1280, "height": 800}, {"width": 360, "height": 740}
expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def browser():
    if not shutil.which("chromium"):
        pytest.skip("chromium is not on PATH")
    with sync_playwright() as playwright:
        flags = [f"--disable-{name}" for name in QUIET]
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=flags)


@pytest.fixture
def visit(browser):
    """Open a page as a new person. A script error or a breach of the policy fails the test.

    The page has four more methods: `answer`, `choose`, `open` and `audit`, as below.
    """
    faults, pages = [], []

    def note(message):
        if message.type == "error" and (message.args or "Content Security" in message.text):
            faults.append(message.text)

    def visit(url, reviewer=None, *, phone=False, dark=False):
        page = browser.new_page(
            viewport=PHONE if phone else SCREEN,
            has_touch=phone,
            color_scheme="dark" if dark else "light",
            reduced_motion="reduce",
        )
        pages.append(page)
        page.on("pageerror", lambda error: faults.append(error.stack or error))
        page.on("console", note)
        if reviewer:
            page.add_init_script(f"localStorage['hetnet-reviewer'] ??= {json.dumps(reviewer)}")
        page.answer, page.open, page.audit = (partial(f, page) for f in (answer, open_view, audit))
        page.choose = partial(choose, page)
        page.set_default_timeout(60_000)
        intercept(page)
        page.goto(url)
        return page

    yield visit
    for page in pages:
        page.close()
    assert not faults, faults


def intercept(page):
    """An open page may send a request past its first route, so give it one before it loads."""
    page.route("**/never-asked-for", lambda route: route.abort())


def answer(page, label, text):
    """Fill in a dialog or a form of one field."""
    page.get_by_label(label, exact=True).fill(text)
    page.keyboard.press("Enter")


def choose(page, button, *files):
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name=button).press("Enter")
    chooser.value.set_files(files)


def open_view(page, title):
    if page.viewport_size == PHONE:
        page.get_by_role("button", name="Menu").click()
    link = page.get_by_role("navigation", name="Views").get_by_role("link", name=title)
    link.click()
    expect(page.locator("#side [aria-current]")).to_contain_text(title)


def audit(page):
    """axe-core finds nothing, and nothing sticks out at the side."""
    expect(page.locator("[aria-busy=true]:visible")).to_have_count(0)
    found = Axe().run(page, options={"resultTypes": ["violations"], "preload": False})
    assert not found.violations_count, found.generate_report()
    for part in ("html", "main"):
        assert page.locator(part).evaluate("part => part.scrollWidth <= part.clientWidth"), part
