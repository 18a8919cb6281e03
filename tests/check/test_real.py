"""kubematrix check against real API servers."""

import json
import os
import re
from pathlib import Path

import pytest
import yaml

from kubematrix import backends
from kubematrix.model.spec import Spec
from kubematrix.model.versions import Version
from tests.manifests.test_reading import HEAD, MEANINGS
from tests.support.product import KUBEMATRIX, ROOT, kubematrix, run

pytestmark = pytest.mark.real
MANIFESTS = Path(__file__).parent / "manifests"
AS_ORDINARY_USER = ["unshare", "--user", "--map-user=1000", "--map-group=1000"] if os.geteuid() == 0 else []
POD = "apiVersion: v1\nkind: Pod\nmetadata: {name: a}\nspec:\n  containers: [{name: a, image: a}]\n"


@pytest.fixture(scope="module")
def both(tmp_path_factory):
    """One run on a version before strict field validation and on one after it, without root."""
    folder = tmp_path_factory.mktemp("check")
    options = ["--k8s-version=1.22,1.34", "--json", "--html=out/a.html", "--junit=out/a.xml", "--markdown=out/a.md"]
    return run([*AS_ORDINARY_USER, *KUBEMATRIX, "check", MANIFESTS, "-", *options], folder, stdin="a: [")


def entries(done, file=""):
    assert done.stdout, done
    return [entry for entry in json.loads(done.stdout)["objects"] if entry["file"].endswith(file)]


def test_each_fault_is_found_on_its_line_and_nothing_else_is(both):
    expected = {
        (number, minor, verdict)
        for number, line in enumerate((MANIFESTS / "findings.yaml").read_text().splitlines(), 1)
        if (mark := re.search(r"# <- (\S+) (\S+)$", line))
        for minor, verdict in zip(("1.22", "1.34"), mark.groups(), strict=True)
        if verdict != "accepted"
    }
    details = [(entry["version"][:4], one) for entry in entries(both, "findings.yaml") for one in entry["details"]]
    assert {(one["line"], minor, one["verdict"]) for minor, one in details} == expected


def test_sound_objects_raise_no_alarm(both):
    sound = entries(both, "sound.yaml")
    assert len(sound) == 2 * 10
    assert [entry for entry in sound if entry["verdict"] != "accepted"] == []


def test_findings_say_what_to_do_and_hold_no_secret(both):
    newest = {entry["name"]: entry["details"] for entry in entries(both) if entry["version"].startswith("1.34")}
    assert "Use policy/v1." in newest["removed-api"][0]["message"]
    assert "Use networking.k8s.io/v1." in newest["moved-api"][0]["message"]
    assert "Use example.com/v1." in newest["unknown-version"][0]["message"]
    assert "add the file that holds it" in newest["no-crd"][0]["message"]
    assert newest["number-for-text"][0]["field"] == "spec.containers[0].env[1].value"
    assert newest["gated-deep-down"][0]["gate"] == "ContainerStopSignals"  # which the schema doesn't name
    findings = re.findall(r"^- `.*:\d+`: .*", (both.folder / "out/a.md").read_text(), re.MULTILINE)
    assert len(findings) > 15 and all(" · remedy: " in finding for finding in findings)
    written = [path.read_text() for path in (both.folder / "out").iterdir()]
    assert len(written) == 3
    assert all("removed-api" in text and "hunter2" not in text for text in (both.output, *written))


def test_unreadable_input_exits_2_though_the_rest_was_checked(both):
    assert both.status == 2
    assert "<stdin>:2: not valid YAML" in both.stderr


def test_a_gated_false_is_dropped_until_its_gate_is_on(tmp_path, cache):
    pod = f"{POD}  hostUsers: false\n  hostPID: false\n"
    hook = yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_text())[0]["entry"].split()
    off = run([*hook, "-", "--k8s-version=1.32", "--json"], tmp_path, stdin=pod)
    assert (off.status, [one["field"] for one in entries(off)[0]["details"]]) == (1, ["spec.hostUsers"])
    gate = "--k8s-feature-gates=UserNamespacesSupport=true"
    on = kubematrix("check", "-", "--k8s-version=1.32", gate, cwd=tmp_path, stdin=pod)
    assert on.status == 0, on
    assert "OK: 1 object accepted on 1.32" in on.stdout


@pytest.fixture(scope="module")
def server():
    backend = backends.named("native")
    cluster = backend.start(Spec(release=str(backend.resolve(Version(1, 34))), nodes=0, controllers=False))
    try:
        cluster.api.request("POST", "/api/v1/namespaces/default/serviceaccounts", {"metadata": {"name": "default"}})
        yield cluster
    finally:
        cluster.stop()


def test_kubectl_reads_yaml_as_we_say(server, tmp_path):
    text = HEAD + "x:\n" + "\n".join(f"- {source}" for source in MEANINGS)
    done = run([server.program("kubectl"), "label", "--local", "-f-", "a=b", "-ojson"], tmp_path, stdin=text)
    assert json.loads(done.stdout)["x"] == list(MEANINGS.values())


def check_existing(server, folder, *arguments, stdin="", kubeconfig=None):
    environment = {"KUBECONFIG": str(kubeconfig or server.access.kubeconfig)}
    return kubematrix("check", *arguments, "--k8s-backend=existing", "--json", cwd=folder, env=environment, stdin=stdin)


def test_an_existing_cluster_gets_dry_runs_alone(server, tmp_path):
    def stored():
        kinds = ["/api/v1/namespaces", "/api/v1/services", "/api/v1/pods", "/api/v1/secrets", "/api/v1/serviceaccounts"]
        kinds += ["/apis/apiextensions.k8s.io/v1/customresourcedefinitions", "/apis/apps/v1/statefulsets"]
        return [server.api.get(path).require()["items"] for path in kinds]

    port = {"port": 80, "nodePort": 30080}
    live = {"apiVersion": "v1", "kind": "Service", "metadata": {"name": "live"}, "spec": {"type": "NodePort"}}
    live["spec"]["ports"] = [port]
    server.api.request("POST", "/api/v1/namespaces/default/services", live).require()
    before = stored()
    live["metadata"]["labels"] = {"new": "label"}
    done = check_existing(server, tmp_path, MANIFESTS / "sound.yaml", "-", stdin=json.dumps(live))
    assert stored() == before
    faulty = {(entry["kind"], entry["name"]): entry["verdict"] for entry in entries(done) if entry["details"]}
    # Here a cluster IP outside the range is a real fault, and a dry run can't install a CRD.
    assert faulty == {("Service", "exported"): "rejected", ("Converted", "before-its-crd"): "not-served"}
    assert "there is no namespace undefined" in done.stdout


def test_a_missing_permission_is_no_verdict(server, tmp_path):
    config = yaml.safe_load(Path(server.access.kubeconfig).read_text())
    config["users"][0]["user"]["as"] = "somebody"
    (tmp_path / "kubeconfig").write_text(json.dumps(config))
    done = check_existing(server, tmp_path, "-", stdin=POD, kubeconfig=tmp_path / "kubeconfig")
    assert (done.status, entries(done)) == (2, [])
    assert 'cannot create resource "pods"' in done.stderr
