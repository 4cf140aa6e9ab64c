"""A real browser, in which any console message or request fails the test."""

import contextlib
import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

# Only a failing test waits this long. Playwright's 5 s is too little on a busy machine.
PATIENCE_MS = 120_000


@contextlib.contextmanager
def launched():
    chromium = next(filter(None, map(shutil.which, ("chromium", "chromium-browser"))), None)
    if not chromium:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("there is no chromium on PATH")
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=["--disable-quic"])


@contextlib.contextmanager
def opened(browser, path):
    page, seen = browser.new_page(), []
    page.set_default_timeout(PATIENCE_MS)
    for event in ("console", "pageerror", "dialog"):
        page.on(event, lambda what: seen.append(str(what)))
    page.on("request", lambda request: seen.append(request.url))
    page.goto(path.as_uri())
    yield page
    page.close()
    assert seen == [path.as_uri()]
