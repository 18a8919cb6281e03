"""The matrix page as its readers use it: in Chromium and in Firefox, from a plain static server."""

import http.server
import itertools
import json
import threading
import urllib.request
from functools import partial

import pytest

from kubematrix.diff.compare import compare
from kubematrix.diff.outline import Outline, is_marked
from kubematrix.diff.sources import side_of
from kubematrix.report import html
from kubematrix.report.folder import ReportFolder
from tests.report.samples import every_step, large, story

pytestmark = pytest.mark.real
ROWS, TITLE, VIEW = "#matrix .name", "dialog h2", ".view.current"
LOGS = {"kubelet.log": "E0301 no resolver", "node 1/50% #1.log": "a name that needs quoting"}
FOCUSED = "document.activeElement.getAttribute('href')"


class FilesOnly(http.server.SimpleHTTPRequestHandler):
    def list_directory(self, path):
        self.send_error(404)

    def log_message(self, *_):
        pass


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    root = tmp_path_factory.mktemp("site")
    for name, text in LOGS.items():
        path = root / "report/logs/kubematrix-c" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    ReportFolder(root / "report").write(story())
    (root / "report/steps.html").write_text(html.render(every_step()), encoding="utf-8")
    wide = large(120, 10)
    wide.results[-1].outcome = "fail"
    (root / "report/large.html").write_text(html.render(wide), encoding="utf-8")
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), partial(FilesOnly, directory=root)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/report/"
        server.shutdown()


def test_it_opens_with_the_verdict_and_what_failed(tab, site):
    tab.open(site)
    tab.shows("h1", "2 failures and 1 error on 1.33.4 and 1.34.3")
    assert "all 2 that did not pass need DNS" in tab.text(".cause")
    assert "core/dns-services on 1.34.3 Expected '10.96.0.7', but saw 'NXDOMAIN'." in tab.texts(".failures li")
    assert tab.texts(ROWS)[:3] == ["core/dns-config", "core/dns-services", "node/swap"]
    tab.click(".cause a")
    tab.shows(ROWS, "core/dns-config", "core/dns-services")


def test_a_comparison_has_the_changes_that_diff_has(tab, site):
    results = every_step()
    tab.open(f"{site}steps.html")
    for old, new in itertools.permutations(results.columns, 2):
        diff = compare(side_of(results, old), side_of(results, new))
        for only, wanted in (("differ", diff.changes), ("breaking", filter(is_marked, diff.changes))):
            tab.evaluate(f"location.hash = 'a={old.version}&b={new.version}&{only}=1&page=all'")
            ids = sorted(change.subject for change in wanted)
            tab.wait_for(f"[...document.querySelectorAll('{ROWS}')].map((name) => name.textContent).sort()", ids)
        answer = Outline(diff).answer.removeprefix("Incomplete: ")
        gaps = len({gap.prefix for gap in diff.gaps if gap.topic == "behaviours"})
        tab.shows("#shown b", f"{old.version} to {new.version}: {answer}. {gaps} could not be compared.")


def test_a_comparison_is_narrowed_to_what_can_break_with_its_remedies(tab, site):
    tab.open(site)
    tab.choose("a", "1.32.3")
    tab.choose("b", "1.34.3")
    tab.click("label", "can break users")
    failing = ["core/dns-config", "core/dns-services", "regressions/overflow"]
    tab.shows(ROWS, *failing, "api/old-removed", "api/withdrawn", "api/stricter")
    tab.shows("#matrix .remedy", "Remedy Use new/v1.", "Remedy Quote the name.")
    assert tab.text("#shown").endswith("6 of 11 behaviours (only what can break users).")


def test_an_address_is_obeyed_or_answered(tab, site):
    tab.open(f"{site}#a=1.32&b=v1.34")
    tab.shows("#matrix thead a", "1.32.3", "1.34.3")
    tab.shows("#notice")
    for fragment, message in {
        "a=1.3&b=1.34": "This report has no release 1.3. It has 1.32.3, 1.33.4, 1.34.3.",
        "release=1.9": "This report has no release 1.9. It has 1.32.3, 1.33.4, 1.34.3.",
        "cell=gone&on=1.34": "This report has no cell for gone on 1.34.",
        "area=gone&outcome=odd": "This report has no area gone. This report has no outcome odd.",
        "kind=x&among=y": "This report has no rows of the kind x. This report has no subject or cause y.",
        "view=x&part=y": "This report has no view x. This view has no part y.",
        "compare=1.32": "This page doesn't know “compare”.",
    }.items():
        tab.evaluate(f"location.hash = {json.dumps(fragment)}")
        tab.shows("#notice", message)
        assert len(tab.texts(ROWS)) == len(story().behaviours)


def test_a_cell_says_what_was_expected_and_seen_or_what_was_missing(tab, site):
    tab.open(f"{site}#cell=core/dns-services&on=1.34")
    tab.shows("dialog .answer p", "Expected '10.96.0.7', but saw 'NXDOMAIN'.")
    tab.click("dialog summary", "POST /pods")
    text = tab.text("dialog")
    assert "assert " not in text
    assert "A Service's name MUST resolve." in text
    assert '{ "a": [ 9007199254740993 ] } Warning: going away' in text
    assert "E0301 no resolver" in text
    assert "kubematrix run --k8s-version 1.34.3 --k8s-backend native --k8s-behaviour core/dns-services" in text
    tab.click("dialog summary", "As the test reported it")
    assert "assert 'NXDOMAIN' == '10.96.0.7'" in tab.text("dialog")

    tab.evaluate("location.hash = 'cell=node/swap&on=1.34'")
    tab.shows("dialog .answer p", "The test needs a node with swap: this host has none.")
    assert "Observed" not in tab.text("dialog")
    tab.click("dialog .strip button", "1.33.4")
    tab.shows("dialog .answer p", "the reason for error")
    assert "Observed" not in tab.text("dialog")


def test_a_regressions_row_names_the_releases_that_have_the_bug(tab, site):
    tab.open(site)
    tab.click("[data-kind]", "Regressions")
    tab.shows(
        "#matrix tbody small",
        "bug seen in 1.32.3 and 1.33.4",
        "bug seen in 1.33.4 and 1.34.3 · the feature: default 1.33",
    )
    tab.click(ROWS, "regressions/fixed")
    tab.shows(TITLE, "regressions/fixed on 1.33.4")
    assert "bug seen in 1.32.3 and 1.33.4" in tab.text("dialog dl")


def test_the_kinds_of_row_are_told_apart(tab, site):
    tab.open(site)
    tab.shows("[data-kind] b", "Your tests 1", "Features and changes 6", "Core profile 2", "Regressions 2")
    tab.click("[data-kind]", "Your tests")
    tab.shows(ROWS, "shop.py::test_order")
    tab.click("[data-kind]", "Your tests")
    tab.wait_for("location.hash", "")
    assert "not the CNCF's certification" in tab.text(VIEW)
    tab.click("header a", "Core profile")
    assert "This is not the CNCF's certification" in tab.text(f"{VIEW} .answer")
    tab.shows(f"{VIEW} .answer a", *tab.texts("#subjects tr:has(.fail) a"))
    tab.click("#subjects tr:has(.fail) a")
    tab.shows(ROWS, "core/dns-config", "core/dns-services")


def test_search_finds_a_row_by_whatever_it_is_known_by(tab, site):
    tab.open(site)
    for words in ("3960", "KEP-3960", "kep 3960", "shutdown", "lifecycle hooks", "zeronaps", "PodSleep", "node/sl"):
        tab.choose("q", "gadget old/v1beta1")
        tab.shows(ROWS, "api/old-removed")
        tab.choose("q", words)
        tab.shows(ROWS, "node/sleep")


def test_a_release_has_a_view_of_its_own(tab, site):
    tab.open(site)
    tab.click("header a", "1.34")
    tab.shows("h1", "What changes in Kubernetes 1.34.3")
    answer = tab.text(f"{VIEW} .answer")
    assert "Since 1.33.4: 7 changes, of which 4 can break users, and 1 only those who set a retired gate." in answer
    assert "the bundled behaviours cover 30" in answer
    tab.shows("[data-part=goes] a", "api/old-removed", "api/withdrawn")
    tab.shows("[data-part=goes] .remedy", "Remedy Use new/v1.")
    assert "present" not in tab.text("[data-part=goes]")
    tab.shows("[data-part=arrives] a", "node/sleep")
    tab.shows("[data-part=unseen] .remedy", "Remedy Set swapBehavior.")
    tab.shows("[data-part=bugs] p", "An offset overflows.")


def test_back_close_and_reload_restore_any_view(tab, site):
    look = f"""[location.hash, document.title, document.querySelector("{VIEW}").innerText,
        [...document.forms.filters.elements].map((control) => [control.value, control.checked]),
        document.querySelector("dialog[open] h2")?.textContent ?? null]"""
    tab.open(site)
    seen = [tab.evaluate(look)]
    for step in (
        lambda: tab.choose("q", "api"),
        lambda: tab.click("label", "Only what changes"),
        lambda: tab.choose("a", "1.32.3"),
        lambda: tab.choose("b", "1.33.4"),
        lambda: tab.click("#matrix thead a", "1.33.4"),
        lambda: tab.click(".tiles a", "Works differently"),
        lambda: tab.click("header a", "This run"),
    ):
        step()
        tab.wait_for(f"location.hash != {json.dumps(seen[-1][0])}")
        seen.append(tab.evaluate(look))
    for view in reversed(seen[:-1]):
        tab.back()
        tab.wait_for(look, view)
        if view in (seen[4], seen[6]):
            tab.reload()
            tab.wait_for(look, view)
            # The verdict's link is to a row that the filters hide.
            tab.click(".failures a, .entries a")
            title = tab.text(TITLE)
            tab.reload()
            tab.shows(TITLE, title)
            tab.click("dialog button", "Close")
            tab.wait_for(look, view)


def test_the_page_and_the_place_on_it_are_restored(tab, site):
    tab.open(f"{site}large.html")
    first = tab.texts(ROWS)
    tab.click("#pages a", "Next page")
    tab.wait_for("location.hash", "#page=2")
    second = tab.texts(ROWS)
    assert len({*first, *second}) == 100
    tab.click(ROWS, second[30])
    place = tab.evaluate("Math.round(scrollY)")
    assert place > 700
    is_back = f"Math.abs(scrollY - {place}) < 3"  # Firefox scrolls by fractions of a pixel, and rounds what it stores
    tab.click("dialog button", "Close")
    tab.shows(TITLE)
    tab.wait_for(is_back)
    tab.evaluate("document.querySelector('#matrix thead a').click()")
    tab.wait_for("scrollY", 0)
    tab.back()
    tab.wait_for(is_back)
    tab.reload()
    tab.shows(ROWS, *second)
    tab.wait_for(is_back)


def test_the_keyboard_reaches_every_cell_and_view(tab, site):
    tab.open(site)
    tab.press("/", *"node/")
    tab.shows(ROWS, "node/swap", "node/sleep")
    tab.evaluate("document.querySelector('[type=reset]').focus()")
    tab.press("Tab", "Tab", "Tab", "Tab", "ArrowDown", "End", "ArrowLeft", "Enter")
    tab.shows(TITLE, "node/sleep on 1.33.4")
    tab.press("ArrowRight")
    tab.shows(TITLE, "node/sleep on 1.34.3")
    tab.press("Escape")
    tab.wait_for(FOCUSED, "#cell=node/sleep&on=1.34.3")
    assert tab.evaluate("location.hash") == "#q=node/"
    tab.evaluate("document.querySelector('header a').focus()")
    tab.press("Tab", "Tab", "Tab", "Tab", "Tab", "Enter")
    tab.shows("h1", "What changes in Kubernetes 1.34.3")
    tab.press("Tab", "Tab", "Tab", "Enter", "Tab", "Enter")
    tab.shows(TITLE, "api/old-removed on 1.34.3")
    tab.press("Escape")
    tab.wait_for(FOCUSED, "#cell=api/old-removed&on=1.34.3")


def test_at_a_phones_width_the_failure_is_in_sight(tab, site):
    fits = "document.documentElement.scrollWidth <= innerWidth"
    tab.open(f"{site}large.html", width=380)
    assert tab.evaluate("document.querySelector('.failures a').getBoundingClientRect().bottom < innerHeight")
    boxes = "[...document.querySelectorAll('#matrix tr:has(td.fail) td')].map((td) => td.getBoundingClientRect())"
    assert tab.evaluate(f"{boxes}.map((box) => box.width > 30 && box.right <= innerWidth)") == [True] * 10
    assert tab.evaluate(fits)
    tab.click("#matrix td.fail a")
    tab.shows(TITLE, "workloads/b119 on 1.26.3")
    assert tab.evaluate(
        "(({ scrollWidth, clientWidth }) => scrollWidth <= clientWidth)(document.querySelector('dialog'))"
    )
    tab.open(f"{site}#a=1.32&b=1.34", width=380)
    tab.wait_for("document.getElementById('shown').getBoundingClientRect().bottom < innerHeight")
    for name in ("Core profile", "This run", "1.34"):
        tab.click("header a", name)
        tab.shows("header [aria-current]", "1.34 ✕" if name == "1.34" else name)
        assert tab.evaluate(fits)


def test_every_link_leads_somewhere(tab, site):
    tab.open(site)
    # Follows each of the page's own links, and those that appear by that. The others are handed back.
    found = tab.evaluate("""(async () => {
        const [links, faults] = [new Set(["#"]), []];
        for (const link of links) {
            if (!link.startsWith("#") || new URLSearchParams(link.slice(1)).size > 2) continue;
            await visit(link, { replace: true });
            const opened = Boolean(document.querySelector("dialog[open]"));
            if (!document.getElementById("notice").hidden || opened != link.includes("cell=")) faults.push(link);
            for (const next of document.querySelectorAll("a[href]")) links.add(next.getAttribute("href"));
        }
        return { links: [...links], faults };
    })()""")
    assert not found["faults"]
    assert sum("cell=" in link and "on=" in link for link in found["links"]) == len(story().results)
    files = [link for link in found["links"] if not link.startswith(("#", "https://"))]
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    assert [direct.open(site + link).read().decode() for link in files] == list(LOGS.values())
