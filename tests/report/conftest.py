import subprocess

import pytest

from kubematrix.files import is_root
from tests.report.browser import chromium, find_browser
from tests.report.firefox import firefox
from tests.report.tabs import ChromiumTab, FirefoxTab


def _program(name):
    try:
        return find_browser(name)
    except subprocess.CalledProcessError:
        if is_root():  # as in CI
            raise
        pytest.skip(f"needs {name}, which only root can install. See scripts/dev/get-browser.")


@pytest.fixture(scope="package")
def browser():
    with chromium(_program("chromium")) as browser:
        yield browser


@pytest.fixture(scope="module", params=["chromium", "firefox"])
def _tab(request):
    if request.param == "firefox":
        with firefox(_program("firefox")) as session:
            yield FirefoxTab(session)
    else:
        with request.getfixturevalue("browser").new_context() as context:
            yield ChromiumTab(context.new_page())


@pytest.fixture
def tab(_tab):
    """A tab of each browser in turn. The test fails if a script breaks."""
    _tab.errors.clear()
    yield _tab
    assert not _tab.errors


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
