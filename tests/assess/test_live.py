"""assess existing, on a real 1.24 with a release that Helm installed and manifests that kubectl applied."""

import base64
import json
import shutil
from pathlib import Path

import pytest
import yaml

from kubematrix import backends
from kubematrix.binaries import tools
from kubematrix.client.reply import dig
from kubematrix.client.waiting import poll
from kubematrix.model.spec import Setup, Spec
from kubematrix.model.versions import Version
from kubematrix.rendering import helm
from tests.support.objects import INPUTS, as_stream, budget, service, thing, webhook, workload
from tests.support.product import ROOT, kubematrix, needs_node, run

pytestmark = [pytest.mark.real, needs_node]
WORD = "hunter2-of-the-ledger"
POLICY = {"apiVersion": "audit.k8s.io/v1", "kind": "Policy"}
POLICY |= {"rules": [{"level": "None", "users": ["system:apiserver"]}, {"level": "Metadata"}]}
AUDITED = Setup(
    flags={"apiserver": {"audit-policy-file": "{files}/audit.json", "audit-log-path": "-"}},
    files={"audit.json": json.dumps(POLICY)},
)
SCALER = {"maxReplicas": 2, "scaleTargetRef": {"apiVersion": "apps/v1", "kind": "Deployment", "name": "web"}}
KUBELET = """apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
featureGates: {TTLAfterFinished: true}
"""


class Theirs:
    def __init__(self, cluster, folder):
        self.cluster, self.folder = cluster, folder

    def kubectl(self, *arguments, objects=()):
        command = [self.cluster.program("kubectl"), f"--kubeconfig={self.cluster.access.kubeconfig}", *arguments]
        done = run([*command, f"--cache-dir={self.folder}/kubectl"], self.folder, stdin=as_stream(*objects))
        assert done.status == 0, done

    def helm(self, *arguments):
        program = tools.from_conda("kubernetes-helm", "helm", helm.VERSION)
        env = {"KUBECONFIG": self.cluster.access.kubeconfig, "HOME": str(self.folder)}
        done = run([program, *arguments], self.folder, env)
        assert done.status == 0, done

    def assess(self, *options, user="assessor"):
        return self.kubematrix(user, "assess", "existing", "1.25", "--json", *options)

    def requests_of(self, user):
        self.cluster.export_logs(self.folder / "logs")
        lines = (self.folder / "logs/apiserver.log").read_text().splitlines()
        events = [json.loads(line) for line in lines if line.startswith('{"kind":"Event"')]
        return [event for event in events if dig(event, "impersonatedUser.username") == user]

    def kubematrix(self, user, *arguments):
        config = yaml.safe_load(Path(self.cluster.access.kubeconfig).read_text())
        config["users"][0]["user"]["as"] = user
        (self.folder / "kubeconfig").write_text(json.dumps(config))
        env = {"KUBECONFIG": str(self.folder / "kubeconfig")}
        return kubematrix(*arguments, cwd=self.folder, env=env)


@pytest.fixture(scope="module")
def theirs(tmp_path_factory):
    backend = backends.named("native")
    cluster = backend.start(Spec(release=str(backend.resolve(Version(1, 24))), nodes=1, setup=AUDITED))
    try:
        theirs = Theirs(cluster, tmp_path_factory.mktemp("theirs"))
        theirs.kubectl("apply", "-f", ROOT / "docs/assess-role.yaml")
        theirs.kubectl("create", "clusterrolebinding", "a", "--clusterrole=kubematrix-assess", "--user=assessor")
        theirs.kubectl("create", "clusterrolebinding", "b", "--clusterrole=view", "--user=viewer")
        sound = [workload("web", replicas=2), service("web"), budget("web", maxUnavailable=1)]
        theirs.kubectl("apply", "-f-", objects=sound)
        theirs.kubectl("rollout", "status", "deployment/web")
        yield theirs
    finally:
        cluster.stop()


def test_a_sound_cluster_is_ready(theirs):
    stored = 'apiserver_storage_objects{resource="podsecuritypolicies.policy"} 0'
    poll("the count of policies", lambda: stored in theirs.cluster.api.get("/metrics").text, seconds=120)
    done = theirs.assess()
    result = json.loads(done.stdout)
    assert (done.status, result["verdict"], result["findings"], result["not_checked"]) == (0, "ready", [], []), done


def test_what_a_lesser_role_hides_is_not_checked(theirs):
    result = json.loads(theirs.assess(user="viewer").stdout)
    hidden = json.dumps(result["not_checked"])
    assert (result["verdict"], result["findings"]) == ("attention", [])
    assert all(what in hidden for what in ("Helm releases", "nodes", "clients of removed APIs", "podsecuritypolicies"))


@pytest.fixture(scope="module")
def troubled(theirs):
    chart, api = shutil.copytree(INPUTS / "chart", theirs.folder / "chart"), theirs.cluster.api
    shutil.rmtree(chart / "crds")
    (chart / "templates/secret.json").write_text(json.dumps(thing("v1", "Secret", "key", stringData={"a": WORD})))
    theirs.helm("install", "ledger", chart)
    theirs.helm("install", "mended", chart, "--namespace=other", "--create-namespace")
    (chart / "templates/cronjob.yaml").unlink()
    theirs.helm("upgrade", "mended", chart, "--namespace=other")
    applied = [
        *(workload("lone"), service("lone"), budget("lone", api_version="policy/v1beta1", minAvailable=1)),
        thing("v1", "ConfigMap", "kubelet-config", "kube-system", data={"kubelet": KUBELET}),
        thing("v1", "Node", "old", status={"nodeInfo": {"kubeletVersion": "v1.22.17"}}),
    ]
    theirs.kubectl("apply", "-f-", "--validate=false", objects=applied)
    scaler = thing("autoscaling/v2beta1", "HorizontalPodAutoscaler", "web", spec=SCALER)
    path = "/apis/autoscaling/v2beta1/namespaces/default/horizontalpodautoscalers"
    api.request("POST", path, scaler, params={"fieldManager": "an-operator"}).require()
    lone = "/apis/policy/v1/namespaces/default/poddisruptionbudgets/lone"
    poll("the budget's status", lambda: dig(api.get(lone).body, "status.currentHealthy"), seconds=120)
    theirs.kubectl("apply", "-f-", objects=[webhook("lone", "default")])
    with api.stream("/apis/discovery.k8s.io/v1beta1/endpointslices", params={"watch": "true"}):
        return theirs.assess("--out=out", "-v")


def test_it_lists_what_breaks_and_nothing_else(troubled):
    result = json.loads(troubled.stdout)
    found = {
        (f["severity"], f["release"], f["source"], f["object"]["kind"], f["object"]["name"]) for f in result["findings"]
    }
    assert (troubled.status, result["verdict"], result["complete"]) == (1, "blocked", True), troubled
    assert found == {
        ("blocker", None, "drain", "PodDisruptionBudget", "lone"),
        ("blocker", None, "drain", "ValidatingWebhookConfiguration", "lone"),
        ("blocker", "1.25", "helm-release", "CronJob", "ledger-closing"),
        ("blocker", "1.25", "flags", "ConfigMap", "kubelet-config"),
        ("blocker", "1.25", "skew", "Node", "old"),
        ("blocker", "1.25", "requests", "EndpointSlice", ""),
        ("warning", "1.25", "last-applied", "PodDisruptionBudget", "lone"),
        ("warning", "1.25", "managed-fields", "HorizontalPodAutoscaler", "web"),
        *(
            ("warning", "1.25", "requests", kind, "")
            for kind in ("CronJob", "PodDisruptionBudget", "HorizontalPodAutoscaler")
        ),
    }
    assert all(finding["remedy"] for finding in result["findings"])


def test_no_secret_reaches_an_output(troubled):
    written = [path.read_text() for path in (troubled.folder / "out").rglob("*") if path.is_file()]
    assert len(written) >= 3
    forms = (WORD, base64.b64encode(WORD.encode()).decode())
    assert not [text for text in (troubled.output, *written) if any(form in text for form in forms)]


def deprecated(events):
    return [event["requestURI"] for event in events if "k8s.io/deprecated" in event.get("annotations", {})]


def test_diff_and_the_bundled_rows_call_no_deprecated_api(theirs, troubled):
    theirs.kubectl("create", "clusterrolebinding", "c", "--clusterrole=cluster-admin", "--user=admin")
    compared = theirs.kubematrix("admin", "diff", "existing", "existing", "--no-behaviours")
    assert compared.status == 0, compared
    rows = "--k8s-behaviour=workloads/cronjob-v1beta1-removed,api/self-link-removed"
    done = theirs.kubematrix("admin", "run", "--k8s-backend=existing", rows, "-n0")
    assert done.cells == {
        ("workloads/cronjob-v1beta1-removed", "1.24"): "not-run",
        ("api/self-link-removed", "1.24"): "present",
    }, done
    events = theirs.requests_of("admin")
    assert (bool(events), deprecated(events)) == (True, [])
    assert deprecated(theirs.requests_of(None))  # Helm's and kubectl's, so the log would show ours


def test_the_audit_log_shows_only_reads_of_current_apis(theirs, troubled):
    ours = theirs.requests_of("assessor")
    assert {event["verb"] for event in ours} == {"get", "list"}
    assert deprecated(ours) == []
    assert all("limit=" in event["requestURI"] for event in ours if event["verb"] == "list")
