"""Starts a real Chromium, for the tests and for scripts/dev/screenshot."""

import subprocess
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import sync_playwright

QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
# The pages are files, or are served from 127.0.0.1, so no name ever needs resolving.
NO_NAMES = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"


def find_browser(name):
    script = Path(__file__).parents[2] / "scripts/dev/get-browser"
    return subprocess.run([script, name], stdout=subprocess.PIPE, text=True, check=True).stdout.strip()


def find_chromium():
    return find_browser("chromium")


@contextmanager
def chromium(path=None):
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path or find_chromium(), args=[*QUIET, NO_NAMES])
        try:
            yield browser
        finally:
            browser.close()
