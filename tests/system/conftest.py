import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

expect.set_options(timeout=60_000)  # the default of five seconds is too little on a busy machine


@pytest.fixture(scope="module")
def browser():
    """Not for the whole run, since Playwright keeps an event loop running in this thread."""
    offline = ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=offline)


@pytest.fixture
def page(browser):
    """Fails the test on a script's error, and on anything that the page's own policy had to block."""
    with browser.new_context(permissions=["clipboard-read", "clipboard-write"]) as context:
        page, errors = context.new_page(), []
        page.set_default_timeout(60_000)
        page.on("pageerror", errors.append)
        page.on("console", lambda message: "Content Security" in message.text and errors.append(message.text))
        yield page
    assert errors == []
