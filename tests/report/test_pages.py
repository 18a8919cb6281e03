"""The pages, in real Chromium."""

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from kubematrix.diff.compare import compare
from kubematrix.diff.views import as_html
from kubematrix.model.behaviours import Behaviour, Timeline
from kubematrix.model.results import ClusterRecord, Evidence
from kubematrix.report import html
from tests.diff.samples import side
from tests.report.samples import large, run_of

pytestmark = pytest.mark.real
expect.set_options(timeout=60_000)
PHONE = {"width": 380, "height": 700}
MARKUP = """</script></style><img src=x onerror=alert(1)>"'&amp; {{ 7*7 }}"""


@pytest.fixture(scope="module")
def report():
    table = {
        "1.9.0": {"auth/same": "present", "node/sleep": "absent", "node/swap": "not-run", "net/dns": "known"},
        "1.33.4": {"auth/same": "present", "node/sleep": "absent", "node/swap": "error", "net/dns": "present"},
        "1.34.3": {"auth/same": "present", "node/sleep": "present", "node/swap": "fail"},
    }
    cluster = ClusterRecord(version="1.34.3", requested="1.34", backend="native", name="c", ready_seconds=4)
    cluster.logs = "logs/kubematrix-c"
    results = run_of(dict(reversed(table.items())), day=2, clusters=[cluster], seconds=20)
    results.behaviours[2:] = [
        Behaviour(id="node/sleep", timeline=Timeline(gate="PodSleep", alpha="1.33", default="1.34"), breaking=True),
        Behaviour(id="node/swap", must="A pod MUST be able to page out.", links=("https://example.invalid/swap",)),
    ]
    failure = results.cells()["node/swap", "1.34.3", "native"]
    failure.cluster, failure.seconds = "c", 3
    failure.evidence = [
        Evidence(kind="request", title="POST /pods", sent='{"a": [9007199254740993]}', warnings=["going away"]),
        Evidence(kind="log", title="the log of kubelet", detail="E0301 no swap"),
    ]
    return html.render(results, [run_of({"1.34.0": {"node/swap": "present", "auth/same": "fail"}})])


def rows(page):
    return page.locator("tr[data-id]:visible th b")


def cell(page, behaviour, column):
    return page.locator(f'tr[data-id="{behaviour}"] td a').nth(column)


def test_the_answer_and_the_table_can_be_read_without_javascript(visit, report):
    page = visit(report, java_script_enabled=False)
    assert page.inner_text("h1") == "✕ 1 failure and 1 error on 1.33.4 and 1.34.3"
    headings = [" ".join(text.split()) for text in page.locator("th[data-label]").all_inner_texts()]
    assert headings == [
        "1.9.0 native 2 pass 1 known 1 not run partial",
        "1.33.4 native 3 pass 1 error",
        "1.34.3 native 2 pass 1 fail 1 no result partial",
    ]
    words = {text.partition("\n")[0].strip() for text in page.locator("td").all_inner_texts()}
    assert words == {"✓ present", "○ absent", "◐ off", "✕ fail", "▲ known", "⊘ not run", "! error", "? no result"}
    assert "node/swap on 1.34.3 was present on 1.34.0, now fail" in page.inner_text("#changes")
    assert not page.is_visible("#filters")


def test_filters_work_together_and_live_in_the_address(visit, report):
    page = visit(report)
    for words, found in (("podsleep", "sleep"), ("page OUT", "swap"), ("auth/", "same")):
        page.get_by_role("searchbox").fill(words)
        expect(rows(page)).to_have_text([found])
    page.get_by_role("button", name="Clear").click()
    page.get_by_label("Only rows that differ").check()
    expect(rows(page)).to_have_text(["dns", "sleep", "swap"])
    page.get_by_label("Area").select_option("node")
    page.get_by_label("Outcome").select_option("newly failing")
    expect(rows(page)).to_have_text(["swap"])
    page.reload()
    expect(rows(page)).to_have_text(["swap"])
    page.go_back()
    expect(rows(page)).to_have_text(["sleep", "swap"])


def test_two_columns_are_compared(visit, report):
    page = visit(report, "differ=1")
    page.get_by_label("First version").select_option("1.9.0")
    page.get_by_label("Second version").select_option("1.33.4")
    expect(page.locator("th[data-label]:visible b")).to_have_text(["1.9.0", "1.33.4"])
    expect(rows(page)).to_have_text(["dns", "swap"])
    expect(page.get_by_role("status")).to_contain_text("2 differ between 1.9.0 and 1.33.4")


def test_a_cell_opens_to_its_evidence(visit, report):
    page = visit(report)
    page.locator(".answer").get_by_role("link", name="node/swap on 1.34.3").click()
    panel = page.get_by_role("dialog", name="node/swap on 1.34.3")
    panel.get_by_text("POST /pods").click()
    text = " ".join(panel.inner_text().split())
    for words in (
        "A pod MUST be able to page out.",
        "Expected present Observed absent",
        '{ "a": [ 9007199254740993 ] }',
        "Warning: going away",
        "E0301 no swap",
        "2026-03-01 on 1.34.0",
        "kubematrix run --k8s-version 1.34.3 --k8s-backend native --k8s-behaviour node/swap",
    ):
        assert words in text
    links = [link.get_attribute("href") for link in panel.get_by_role("link").all()]
    assert links == ["https://example.invalid/swap", "logs/kubematrix-c/"]
    panel.get_by_role("button", name="Previous version").click()
    expect(page.get_by_role("dialog")).to_contain_text("the reason for error")
    page.go_back()
    expect(page.get_by_role("dialog")).to_be_hidden()


def test_a_link_may_name_a_minor_or_a_cell_that_is_gone(visit, report):
    expect(visit(report, "cell=node/swap&on=1.34").get_by_role("dialog")).to_contain_text("node/swap on 1.34.3")
    page = visit(report, "cell=gone&on=1.34&area=gone&a=1.0")
    expect(page.get_by_role("status")).to_have_text("This report has no cell for gone on 1.34.")
    expect(rows(page)).to_have_count(4)


def test_the_keyboard_reaches_every_cell(visit, report):
    page = visit(report)
    page.keyboard.press("/")
    page.keyboard.type("node")
    page.get_by_role("button", name="Clear").focus()
    for key in ("Tab", "ArrowDown", "End", "ArrowLeft", "Enter"):
        page.keyboard.press(key)
    expect(page.get_by_role("dialog")).to_contain_text("node/swap on 1.33.4")
    page.keyboard.press("Escape")
    expect(cell(page, "node/swap", 1)).to_be_focused()
    assert page.url.endswith("#q=node")


@pytest.mark.parametrize("options", [{"color_scheme": "light"}, {"color_scheme": "dark", "viewport": PHONE}])
def test_accessibility(visit, report, options):
    def check(page):
        found = Axe().run(page)
        assert not found.violations_count, found.generate_report()
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")

    page = visit(report, **options)
    check(page)
    cell(page, "node/swap", 2).click()
    page.get_by_text("POST /pods").click()
    check(page)
    check(visit(diff_page(), **options))


def test_foreign_text_stays_text(visit):
    cluster = ClusterRecord(version="1.34.3", requested="", backend=MARKUP, error=MARKUP, site=MARKUP, name=MARKUP)
    cluster.logs = "javascript:alert(1)"
    results = run_of({"1.34.3": {MARKUP: "fail"}}, backend=MARKUP, clusters=[cluster], problems=[MARKUP], seconds=1)
    results.behaviours = [Behaviour(id=MARKUP, must=MARKUP, description=MARKUP, links=("javascript:alert(1)",))]
    results.columns[0].flags = {"apiserver": {"v": MARKUP}}
    (result,) = results.results
    result.reason, result.cluster = MARKUP, MARKUP
    result.evidence = [Evidence(kind="log", title=MARKUP, detail=MARKUP, sent=MARKUP, warnings=[MARKUP])]
    page = visit(html.render(results))
    page.click("td a")
    expect(page.locator("dialog .must")).to_have_text(MARKUP)
    assert page.locator("img, dialog a").count() == 0
    assert MARKUP in visit(diff_page(MARKUP)).inner_text(".changes")


def test_headers_stay_in_view_and_print_cuts_nothing_off(visit):
    text = html.render(large(40, 20))
    for viewport in ({"width": 2400, "height": 700}, PHONE):
        page = visit(text, viewport=viewport)
        expect(page.locator("#frame.fits")).to_have_count(int(viewport != PHONE))
        page.locator("#frame").evaluate("frame => frame.scrollIntoView()")
        page.locator("td a").last.focus()
        expect(page.locator("th[data-label]").last).to_be_in_viewport()
        expect(page.locator("th[scope=row]").last).to_be_in_viewport()
    page.set_viewport_size({"width": 1040, "height": 700})  # A4, on its side
    page.emulate_media(media="print")
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    assert not page.is_visible("#filters")


def test_the_report_of_a_run_that_has_only_begun(visit):
    assert visit(html.render(run_of({}, complete=False))).inner_text("h1") == "✕ The run is incomplete"


def diff_page(flag="--old"):
    before = side("1.33.4", flags={flag: {}, "--kept": {"default": "1"}})
    return as_html(compare(before, side("1.34.3", flags={"--new": {}, "--kept": {"default": "2"}})))
