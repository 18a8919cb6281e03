import subprocess
from html.parser import HTMLParser
from xml.etree import ElementTree

import pytest

from kubematrix.binaries.releases import Releases
from kubematrix.check.results import Checked, Entry, Finding
from kubematrix.check.views import html, junit, markdown, terminal
from kubematrix.cli import check, main
from kubematrix.manifests import Remark
from tests.support.product import KUBEMATRIX, kubematrix

HOSTILE = "<script>|`[a](b)\x1b[2J"
VERSIONS = ["1.32.3", "1.33.4", "1.34.3"]


def checked(*rows, **rest):
    objects = [
        Entry(
            index=index,
            file="a.yaml",
            line=3,
            api_version="v1",
            kind="Pod",
            namespace=None,
            name=f"{HOSTILE}{index}",
            version=version,
            verdict=verdict,
            details=[] if verdict == "accepted" else [Finding(verdict, 9, "spec.hostUsers", HOSTILE)],
        )
        for index, verdicts in enumerate(rows)
        for version, verdict in zip(VERSIONS, verdicts, strict=True)
    ]
    return Checked(versions=VERSIONS, objects=objects, **rest)


MIXED = checked(["dropped", "warned", "accepted"], unreadable=[Remark("b.yaml", 2, HOSTILE)])


@pytest.mark.parametrize(
    ("result", "status"),
    [
        (checked(["accepted", "warned", "accepted"]), 0),
        *((checked(["accepted", "accepted", worst]), 1) for worst in ("dropped", "rejected", "not-served")),
        (checked(["accepted"] * 3, errors=["a version did not start"]), 2),
        (MIXED, 2),
        (checked(), 2),
    ],
)
def test_every_view_agrees_with_the_exit_status(result, status):
    assert result.status == status
    for view in (terminal, markdown, html):
        assert ("NOT OK" in view.render(result)) == bool(status)


def test_skipped_objects_are_never_ok():
    partial = checked(["accepted"] * 3, unread=["web.manifest"])
    assert partial.status == 0 and "OK" not in terminal.render(partial)
    partial.fail_on = "warning"
    assert partial.status == 1


def test_the_terminal_leads_with_the_place_and_hides_sound_objects_among_many():
    text = terminal.render(checked(["dropped"] * 3, *[["accepted"] * 3] * 40))
    assert "a.yaml:9: Pod " in text
    assert "dropped on 1.32.3 to 1.34.3\n    spec.hostUsers: " in text
    assert "and 40 objects with no finding" in text
    assert "\x1b" not in text


def test_junit_counts_failures_and_unreadable_files():
    root = ElementTree.fromstring(junit.render(MIXED))
    assert [root.get(name) for name in ("tests", "failures", "errors")] == ["4", "1", "1"]
    assert "a.yaml:9: dropped: spec.hostUsers" in root.find("testsuite/testcase/failure").text


def test_text_stays_text_in_the_page_and_in_markdown():
    tags = []
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, attributes: tags.append(tag)
    parser.feed(html.render(MIXED))
    assert "table" in tags
    assert tags.count("script") == 1  # the page's own search
    (row,) = [line for line in markdown.render(MIXED).splitlines() if line.startswith("| ``")]
    assert row.replace("\\|", "").count("|") == len(VERSIONS) + 3


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["."], "name the versions"),
        ([".", "--k8s-version=1.34"], "nothing to check"),
        (["missing.yaml", "--k8s-version=1.34"], "missing.yaml: it can't be read"),
        (["--html", "values.yaml", ".", "--k8s-version=1.34"], "named like a manifest"),
        (["--html", "rendered", "./rendered", "--k8s-version=1.34"], "is one to check"),
    ],
)
def test_bad_input_exits_2_before_anything_starts(tmp_path, empty_cache, arguments, message):
    (tmp_path / "values.yaml").write_text("replicas: 1")
    run = kubematrix("check", *arguments, cwd=tmp_path)
    assert (run.status, (tmp_path / "values.yaml").read_text()) == (2, "replicas: 1")
    assert message in run.stderr


def test_an_earlier_answer_is_gone_before_the_input_is_read(tmp_path, monkeypatch):
    def read(paths):
        raise KeyboardInterrupt

    (report := tmp_path / "check.md").write_text(markdown.render(checked(["accepted"] * 3)))
    monkeypatch.setattr(check, "read_rendered", read)
    assert main(["check", "-", "--k8s-version=1.34", f"--markdown={report}"]) == 130
    assert "NOT OK" in report.read_text()


def test_a_view_on_standard_output_is_added_to_the_log_that_it_leads_to(tmp_path):
    (log := tmp_path / "log").write_text("earlier\n")
    with log.open("a") as output:
        command = [*KUBEMATRIX, "check", ".", "--k8s-version=1.34", "--markdown=/dev/stdout"]
        subprocess.run(command, cwd=tmp_path, stdout=output, timeout=120)
    assert log.read_text().startswith("earlier\n## ")
    assert log.read_text().count("NOT OK") == 2  # the view, and the text


@pytest.mark.parametrize(
    ("words", "in_folder", "in_file"),
    [
        ("a.yaml --k8s-version=1.99", True, True),
        ("typo.yaml --k8s-version=1.34", True, False),
        ("a.yaml --k8s-version=1.34 --k8s-mirror=http://127.0.0.1:1", False, False),
    ],
)
def test_an_earlier_answer_stays_after_a_typo_and_not_after_an_outage(
    tmp_path, monkeypatch, empty_cache, mirror, words, in_folder, in_file
):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(Releases, "_on_conda", [])
    (tmp_path / "out/logs/kubematrix-of-a-run").mkdir(parents=True)
    (tmp_path / "a.yaml").write_text("{apiVersion: v1, kind: Pod}")
    earlier = [tmp_path / "out/check.md", tmp_path / "check.xml"]
    for path in earlier:
        path.write_text("earlier")
    assert main(["check", *words.split(), "--out=out", "--junit=check.xml"]) == 2
    assert [path.exists() and path.read_text() == "earlier" for path in earlier] == [in_folder, in_file]
    assert (tmp_path / "out/logs/kubematrix-of-a-run").exists()
