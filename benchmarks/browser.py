"""Headless Chromium, for the page's benchmark and tests."""

from contextlib import contextmanager

from playwright.sync_api import sync_playwright

# Without these it calls on Google's servers as it starts.
QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
]


@contextmanager
def chromium(program):
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=QUIET)
