"""A real browser: the Chromium on PATH, or else Playwright's own."""

import shutil

import pytest
from playwright.sync_api import sync_playwright

_NO_BACKGROUND_TRAFFIC = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
_UNLIKE_USERS = ["--disable-back-forward-cache"]  # with that cache, go back with `wait_until="commit"`


@pytest.fixture
def page(slow):
    found = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=found, args=[*_NO_BACKGROUND_TRAFFIC, "--disable-gpu"], ignore_default_args=_UNLIKE_USERS
        )
        # Without a graphics card, an animation costs CPU for as long as its page is open.
        opened = browser.new_page(locale="en-US", viewport={"width": 1280, "height": 1200}, reduced_motion="reduce")
        opened.set_default_timeout(120_000)
        yield opened
        browser.close()
