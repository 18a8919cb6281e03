"""What only Chromium is asked: no scripts, accessibility, print, and foreign text. See also test_reading.py."""

import pytest
from axe_playwright_python.sync_playwright import Axe
from msgspec.structs import replace
from playwright.sync_api import expect

from kubematrix.diff.compare import compare
from kubematrix.diff.views import as_html
from kubematrix.model.behaviours import Behaviour, Timeline
from kubematrix.model.results import ClusterRecord, Evidence
from kubematrix.report import html
from tests.diff.samples import side
from tests.report.samples import large, run_of, story

pytestmark = pytest.mark.real
expect.set_options(timeout=60_000)
PHONE = {"width": 380, "height": 700}
MARKUP = """</script></style><img src=x onerror=alert(1)>"'&amp; {{ 7*7 }}"""
QUOTED = f"`{MARKUP}`"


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
    return page.locator("#matrix .name")


def cell(page, behaviour, column):
    return page.locator(f'tr[data-id="{behaviour}"] td a').nth(column)


def test_the_answer_and_the_table_can_be_read_without_javascript(visit, report):
    page = visit(report, java_script_enabled=False)
    assert page.inner_text(".answer.bad h1") == "1 failure and 1 error on 1.33.4 and 1.34.3"
    headings = [" ".join(text.split()) for text in page.locator("th[data-label]").all_inner_texts()]
    assert headings == [
        "1.9.0 2 pass 1 known 1 not run",
        "1.33.4 3 pass 1 error",
        "1.34.3 2 pass 1 fail 1 no result",
    ]
    words = {text.partition("\n")[0].strip() for text in page.locator("#matrix td").all_inner_texts()}
    assert words == {"✓ present", "○ absent", "◐ off", "✕ fail", "▲ known", "⊘ not run", "! error", "? no result"}
    assert "node/swap on 1.34.3 was present on 1.34.0, now fail" in page.inner_text("#changes")
    assert not page.is_visible("#filters")
    assert page.get_by_role("heading", name="What changes in Kubernetes 1.34.3").is_visible()


def test_filters_work_together_and_live_in_the_address(visit, report):
    page = visit(report)
    for words, found in (("page OUT", "node/swap"), ("auth/", "auth/same")):
        page.get_by_role("searchbox").fill(words)
        expect(rows(page)).to_have_text([found])
    page.get_by_role("button", name="Clear").click()
    page.get_by_label("Only what changes").check()
    expect(rows(page)).to_have_text(["net/dns", "node/sleep"])
    page.get_by_label("Only what changes").uncheck()
    page.get_by_label("Area").select_option("node")
    page.get_by_label("Outcome").select_option("newly failing")
    expect(rows(page)).to_have_text(["node/swap"])
    page.reload()
    expect(rows(page)).to_have_text(["node/swap"])
    page.go_back()
    expect(rows(page)).to_have_text(["node/swap", "node/sleep"])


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
    assert "2026-03-01 on 1.34.0" in page.inner_text("dialog dl")
    page = visit(html.render(story()), "a=1.32&b=1.34", **options)
    check(page)
    for name in ("Core profile", "This run", "1.34"):
        page.get_by_label("Views").get_by_role("link", name=name).click()
        check(page)
    check(visit(diff_page(), **options))


def test_foreign_text_stays_text(visit):
    cluster = ClusterRecord(version="1.34.3", requested="", backend=MARKUP, error=MARKUP, site=MARKUP, name=MARKUP)
    cluster.logs = "javascript:alert(1)"
    results = run_of({"1.34.3": {MARKUP: "fail"}}, backend=MARKUP, clusters=[cluster], problems=[MARKUP], seconds=1)
    results.behaviours = [Behaviour(id=MARKUP, must=QUOTED, description=QUOTED, links=("javascript:alert(1)",))]
    results.behaviours = [replace(results.behaviours[0], remedy=MARKUP, tags=(MARKUP,), unverified=MARKUP)]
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
    text = html.render(large(55, 20))
    for viewport in ({"width": 2400, "height": 700}, PHONE):
        page = visit(text, viewport=viewport)
        page.locator("td a").last.focus()
        expect(page.locator("th[data-label]").last).to_be_in_viewport()
        expect(page.locator("#matrix th[scope=row]").last).to_be_in_viewport()
    page.set_viewport_size({"width": 1040, "height": 700})  # A4, on its side
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    page.emulate_media(media="print")
    expect(rows(page)).to_have_count(55)
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    assert not page.is_visible("#filters")


def test_the_report_of_a_run_that_has_only_begun(visit):
    assert visit(html.render(run_of({}, complete=False))).inner_text(".answer.bad h1") == "The run is incomplete"


def diff_page(flag="--old"):
    before = side("1.33.4", flags={flag: {}, "--kept": {"default": "1"}})
    return as_html(compare(before, side("1.34.3", flags={"--new": {}, "--kept": {"default": "2"}})))
