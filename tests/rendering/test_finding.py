"""Which files are a chart's or a kustomization's, and which are manifests."""

import pytest

from kubematrix.manifests import read
from kubematrix.rendering import read_rendered
from tests.support.objects import INPUTS

MAP = "{apiVersion: v1, kind: ConfigMap, metadata: {name: %s}}"


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def test_only_overlays_are_built_and_what_they_use_is_no_manifest(tmp_path):
    files = {
        "base/kustomization.yaml": "resources: [a.yaml]",
        "base/a.yaml": MAP % "a",
        "base/forgotten.yaml": MAP % "forgotten",
        "base/overlays/one/kustomization.yml": "{resources: [../..], patches: [{path: ../../../patches/p.yaml}]}",
        "part/kustomization.yaml": "kind: Component",
        "patches/p.yaml": MAP % "patch",
        "plain.yaml": MAP % "plain",
    }
    write(tmp_path, files)
    reading = read([tmp_path], for_rendering=True)
    assert reading.kustomizations == [tmp_path / "base/overlays/one"]
    assert [one.name for one in reading.manifests] == ["plain"]
    assert [one.file for one in reading.skipped] == [str(tmp_path / "base/forgotten.yaml")]
    assert reading.unread == reading.skipped


def test_a_chart_is_listed_whole(tmp_path):
    write(tmp_path, {"shop-1.2.3.tgz": "", "backup.tgz": ""})
    reading = read([INPUTS / "chart", tmp_path], for_rendering=True)
    assert (reading.charts, reading.manifests) == ([INPUTS / "chart", tmp_path / "shop-1.2.3.tgz"], [])


def test_a_library_chart_is_not_rendered(tmp_path):
    write(tmp_path, {"common/Chart.yaml": "name: common\ntype: library"})
    reading = read([tmp_path], for_rendering=True)
    assert (reading.charts, [one.file for one in reading.skipped]) == ([], [str(tmp_path / "common")])


def test_an_unread_template_is_a_problem(tmp_path):
    write(tmp_path, {"web.yaml.j2": MAP % "{{ name }}", "nginx.conf.j2": "server {}"})
    reading = read([tmp_path], for_rendering=True)
    assert [one.file for one in reading.problems] == [str(tmp_path / "web.yaml.j2")]


@pytest.mark.real
def test_a_faulty_generator_shows_no_secret(tmp_path):
    write(tmp_path, {"kustomization.yaml": "secretGenerator: [{name: a, literals: [word=hunter2, hunter3]}]"})
    (problem,) = read_rendered([tmp_path]).problems
    assert "literal sources" in problem.message and "hunter" not in problem.message


@pytest.mark.real
def test_a_built_object_leads_to_its_file(tmp_path):
    write(tmp_path, {"broken/kustomization.yaml": "resources: [missing.yaml]"})
    reading = read_rendered([INPUTS / "kustomize", tmp_path])
    (built,) = reading.manifests
    assert (built.body["spec"]["replicas"], built.body["metadata"]) == (3, {"name": "kiosk"})
    assert built.file.endswith("kustomize/base/deployment.yaml")
    assert ["missing.yaml" in problem.message for problem in reading.problems] == [True]
