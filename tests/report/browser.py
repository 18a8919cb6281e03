"""Starts a real Chromium, for the tests and for scripts/dev/screenshot."""

import subprocess
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import sync_playwright

QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]


def find_chromium():
    script = Path(__file__).parents[2] / "scripts/dev/get-browser"
    return subprocess.run([script], stdout=subprocess.PIPE, text=True, check=True).stdout.strip()


@contextmanager
def chromium(path=None):
    with sync_playwright() as playwright:
        # The pages are files, so no name ever needs resolving.
        browser = playwright.chromium.launch(
            executable_path=path or find_chromium(), args=[*QUIET, "--host-resolver-rules=MAP * ~NOTFOUND"]
        )
        try:
            yield browser
        finally:
            browser.close()
