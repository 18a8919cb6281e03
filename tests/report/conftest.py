import subprocess

import pytest

from kubematrix.files import is_root
from tests.report.browser import chromium, find_chromium


@pytest.fixture(scope="package")
def browser():
    try:
        path = find_chromium()
    except subprocess.CalledProcessError:
        if is_root():  # as in CI
            raise
        pytest.skip("needs Chromium, which only root can install. Or name one in KUBEMATRIX_BROWSER.")
    with chromium(path) as browser:
        yield browser


@pytest.fixture
def visit(browser, tmp_path):
    """Opens a page as a file. The test fails if a script breaks, or if the page asks for anything else."""
    contexts, faults = [], []
    file = tmp_path / "index.html"

    def visit(text, fragment="", **options):
        file.write_text(text, encoding="utf-8")
        contexts.append(browser.new_context(**{"viewport": {"width": 1300, "height": 700}} | options))
        page = contexts[-1].new_page()
        page.set_default_timeout(60_000)
        page.on("pageerror", faults.append)
        page.on("dialog", faults.append)
        page.on("console", lambda message: message.type == "error" and faults.append(message.text))
        page.on("request", lambda request: request.url.startswith(file.as_uri()) or faults.append(request.url))
        page.goto(f"{file.as_uri()}#{fragment}")
        return page

    yield visit
    for context in contexts:
        context.close()
    assert not faults
