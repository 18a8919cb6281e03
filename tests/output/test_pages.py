"""The pages of assess, check, diff and upgrade, from a plain static server. `tab` is Chromium, and then Firefox."""

import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from axe_playwright_python.sync_playwright import Axe

from kubematrix.check.remedies import remedy_of
from tests.output.samples import DOCS, DOCUMENTS, DROPPED, pages

pytestmark = pytest.mark.real
PHONE, A4 = 380, 700
NAMES = ".changes li p:first-child code"
IN_VIEW = "(({ top }) => top >= 0 && top < innerHeight)(document.activeElement.getBoundingClientRect())"
CUT_OFF = """[...document.querySelectorAll("main *")]
    .filter((node) => node.getBoundingClientRect().right > innerWidth).map((node) => node.outerHTML.slice(0, 80))"""


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    for name, text in pages().items():
        (folder / name).write_text(text, encoding="utf-8")
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.mark.parametrize("command", DOCUMENTS)
def test_on_a_phone_it_opens_with_the_verdict_and_every_link_leads_somewhere(tab, site, command):
    tab.open(f"{site}/{command}.html", width=PHONE)
    assert tab.text("#notice + .answer > h1") == DOCUMENTS[command].answer
    assert tab.evaluate(CUT_OFF) == []
    assert tab.evaluate("performance.getEntriesByType('resource').length") == 0
    links = tab.evaluate("[...document.links].map((link) => link.dataset.to ?? link.href)")
    places = [place for place in dict.fromkeys(links) if place != DOCS]
    assert len(places) >= 2
    for place in places:
        tab.click(f'a[data-to="{place}"]')
        tab.wait_for("document.activeElement.id", place)
        assert tab.evaluate(IN_VIEW)


def test_a_filter_survives_a_link_a_reload_and_back(tab, site):
    tab.open(f"{site}/diff.html")
    tab.click("input[name=breaking]")
    tab.shows(NAMES, "--old")
    tab.click("a", "Component flags")
    tab.wait_for("document.activeElement.id", "flags")
    tab.shows(NAMES, "--old")
    tab.click("a", "Feature gates")
    tab.shows("#gates p", "Nothing here matches the filter.")
    tab.reload()
    tab.shows("#gates p", "Nothing here matches the filter.")
    tab.shows(NAMES, "--old")
    tab.click("button", "Clear")
    tab.choose("label", "changed")
    tab.shows(NAMES, "Kept: default", "--kept: default")
    tab.back()
    tab.shows("[role=status]", "Showing all 4.")
    tab.back()
    tab.shows("[role=status]", "Showing 1 of 4: only what can break users.")
    assert tab.evaluate("[...new FormData(document.forms.filters).values()]") == ["", "", "1"]


def test_the_keyboard_searches_and_one_step_back_undoes_the_search(tab, site):
    tab.open(f"{site}/assess.html")
    tab.press("Tab", "Tab", "Enter")
    tab.wait_for("document.activeElement.id", "1.25")
    tab.press("/", *"WARN")
    tab.shows("[role=status]", "Showing 1 of 2: only “WARN”.")
    tab.back()
    tab.shows("[role=status]", "Showing all 2.")


def test_a_verdict_leads_to_its_finding_with_file_line_gate_and_remedy(tab, site):
    tab.open(f"{site}/check.html#label=not-served")
    tab.click("td a", "dropped")
    tab.shows(".chosen .facts", "Gate UserNamespacesSupport")
    assert tab.text(".chosen p").startswith("deploy/shop/part-1.yaml:12: Pod shop/part-1: dropped on 1.25.3 to 1.29.3")
    assert tab.text(".chosen .remedy") == f"Remedy {remedy_of(DROPPED)}"


def test_what_is_unfolded_is_part_of_the_view(tab, site):
    tab.open(f"{site}/check.html")
    tab.click("summary")
    tab.wait_for("location.hash", "#open=accepted-everywhere")
    tab.reload()
    tab.wait_for("document.querySelector('details').open")
    tab.back()
    tab.wait_for("document.querySelector('details').open", False)


def test_an_address_from_another_page_is_said_to_be_so(tab, site):
    tab.open(f"{site}/diff.html#label=blocker&at=gone&a=1.32")
    tab.shows("#notice", "This page doesn't know “a”. This page has no “blocker”. This page has no “gone”.")
    tab.shows("[role=status]", "Showing all 4.")
    tab.open(f"{site}/diff.html#flags")  # as release 0.1.0 wrote its links
    tab.wait_for("document.activeElement.id", "flags")


def test_paper_shows_every_version_and_says_that_it_is_filtered(visit):
    page = visit(pages()["check.html"], "label=dropped&open=accepted-everywhere", viewport={"width": A4, "height": 900})
    page.emulate_media(media="print")
    assert page.evaluate(CUT_OFF) == []
    assert page.inner_text("form") == "Showing 1 of 2: only dropped."


def test_without_javascript_all_is_there_and_links_work(visit):
    page = visit(pages()["check.html"], java_script_enabled=False)
    page.get_by_role("link", name="not-served").click()
    assert "Use batch/v1." in page.inner_text(":target")
    assert not page.is_visible("form")


@pytest.mark.parametrize(
    ("command", "options"),
    [("assess", {}), ("check", {"color_scheme": "dark", "viewport": {"width": PHONE, "height": 700}})],
)
def test_accessibility(visit, command, options):
    found = Axe().run(visit(pages()[f"{command}.html"], **options))
    assert not found.violations_count, found.generate_report()
