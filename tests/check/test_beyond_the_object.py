"""What check finds that a dry run of each object doesn't, on real API servers."""

import json
import shutil

import pytest

from tests.support.objects import INPUTS, as_stream, thing, workload
from tests.support.product import kubematrix

pytestmark = pytest.mark.real
MINORS = ("1.24", "1.25", "1.34")
CLAIM = {"metadata": {"name": "data"}, "spec": {"accessModes": ["ReadWriteOnce"]}}
SIZED = CLAIM | {"spec": CLAIM["spec"] | {"resources": {"requests": {"storage": "1Gi"}}}}
MOUNTS = {"volumeMounts": [{"name": "data", "mountPath": "/data"}]}
MORE = [
    workload("sound-set", kind="StatefulSet", serviceName="a", container=MOUNTS, volumeClaimTemplates=[SIZED]),
    workload("sizeless", kind="StatefulSet", serviceName="a", volumeClaimTemplates=[CLAIM]),
    workload("n" * 55, kind="StatefulSet", serviceName="a"),
    thing("v1", "LimitRange", "small", "limited", spec={"limits": [{"type": "Container", "max": {"memory": "1Gi"}}]}),
    workload("too-large", "limited", container={"resources": {"limits": {"memory": "2Gi"}}}),
    workload("within", "limited"),
    thing("v1", "ResourceQuota", "some", "counted", spec={"hard": {"limits.memory": "4Gi"}}),
    workload("no-limit", "counted"),
    *(workload("reselected", app=app) for app in ("old", "new")),
    *(workload("scaled", replicas=count) for count in (1, 2)),
    *(thing("v1", "Secret", "sealed", immutable=True, stringData={"a": word}) for word in ("one", "two")),
    thing("v1", "Secret", "respelt", immutable=True, stringData={"a": "one"}),
    thing("v1", "Secret", "respelt", immutable=True, data={"a": "b25l"}),
    *(
        thing("v1", "PersistentVolumeClaim", name, spec=CLAIM["spec"] | {"resources": {"requests": {"storage": size}}})
        for name, size in (("grown", "1Gi"), ("grown", "2Gi"), ("shrunk", "2Gi"), ("shrunk", "1Gi"))
    ),
    workload("gated", pod={"hostUsers": False}),
]
ONLY_WHILE_SERVED = """{{- if .Capabilities.APIVersions.Has "policy/v1beta1" }}
apiVersion: policy/v1beta1
kind: PodDisruptionBudget
metadata: {name: while-served}
spec: {maxUnavailable: 1}
{{- end }}
{{- if .Capabilities.APIVersions.Has "example.com/v1" }}
---
apiVersion: example.com/v1
kind: Ledger
metadata: {name: {{ .Values.ledger }} }
{{- end }}
"""


@pytest.fixture(scope="module")
def checked(tmp_path_factory):
    folder = tmp_path_factory.mktemp("beyond")
    shutil.copytree(INPUTS, folder / "in")
    (folder / "in/more.json").write_text(as_stream(*MORE))
    (folder / "in/chart/templates/while.yaml").write_text(ONLY_WHILE_SERVED)
    (folder / "in/narrow").mkdir()
    (folder / "in/narrow/Chart.yaml").write_text(
        "{apiVersion: v2, name: narrow, version: 1.0.0, kubeVersion: <1.25.0-0}"
    )
    (folder / "a,b.yaml").write_text("ledger: from-values")
    done = kubematrix("check", "in", f"--k8s-version={','.join(MINORS)}", "--values=a,b.yaml", "--json", cwd=folder)
    assert done.status == 1, done
    return json.loads(done.stdout)["objects"]


def of(checked, file, name):
    return [entry for entry in checked if file in entry["file"] and entry["name"] == name]


@pytest.mark.parametrize(
    ("file", "name", "verdicts", "says"),
    [
        (
            "exported-budget",
            "kiosk",
            "accepted warned warned",
            "kubectl-client-side-apply last wrote it as policy/v1beta1",
        ),
        ("helm-release", "ledger-closing", "warned not-served not-served", "the Helm release default/ledger"),
        ("chart/templates/cronjob.yaml", "chart-closing", "warned not-served not-served", "Use batch/v1"),
        ("chart/templates/budget.yaml", "chart", "accepted accepted accepted", "policy/v1"),
        ("while.yaml", "while-served", "warned", "deprecated"),
        ("while.yaml", "from-values", "accepted accepted accepted", "Ledger"),
        ("narrow", "in/narrow", "rejected rejected", "requires kubeVersion"),
        ("kustomize/", "kiosk", "accepted accepted accepted", "the kustomization in/kustomize/production"),
        ("pod-security", "till", "rejected rejected rejected", "its pods are refused: violates PodSecurity"),
        ("git-repo", "pages", "warned warned rejected", '"gate": "GitRepoVolumeDriver"'),
        ("master-role", "selects-master", "warned warned warned", "node-role.kubernetes.io/control-plane"),
        ("master-role", "tolerates-master", "warned warned warned", "node-role.kubernetes.io/control-plane"),
        ("sops-secret", "kiosk-login", "rejected rejected rejected", "sops --decrypt"),
        ("placeholders", "kiosk", "rejected rejected rejected", "${KIOSK_REPLICAS} is an unfilled placeholder"),
        ("placeholders", "kiosk-${STAGE}", "rejected rejected rejected", "${STAGE} is an unfilled placeholder"),
        ("placeholders", "kiosk-start", "accepted accepted accepted", ""),
        ("openshift-route", "kiosk", "not-served not-served not-served", "OpenShift's own API"),
        ("more.json", "sound-set", "accepted accepted accepted", ""),
        ("more.json", "sizeless", "rejected rejected rejected", "its claims are refused"),
        ("more.json", "n" * 55, "rejected rejected rejected", "no more than 63"),
        ("more.json", "too-large", "rejected rejected rejected", "maximum memory usage"),
        ("more.json", "within", "accepted accepted accepted", ""),
        ("more.json", "no-limit", "rejected rejected rejected", "must specify limits.memory"),
        ("more.json", "reselected", "accepted " * 3 + "rejected " * 3, "as an update of in/more.json"),
        ("more.json", "scaled", "accepted " * 6, ""),
        ("more.json", "sealed", "accepted " * 3 + "rejected " * 3, "immutable"),
        ("more.json", "respelt", "accepted " * 6, ""),
        ("more.json", "grown", "accepted " * 6, ""),
        ("more.json", "shrunk", "accepted " * 3 + "rejected " * 3, "as an update"),
        ("more.json", "gated", "dropped dropped accepted", "Turn on the feature gate UserNamespaces"),
    ],
)
def test_verdicts(checked, file, name, verdicts, says):
    entries = of(checked, file, name)
    assert [entry["verdict"] for entry in entries] == verdicts.split(), entries
    assert says in json.dumps(entries)


def test_a_charts_object_keeps_its_index_across_versions(checked):
    assert len({entry["index"] for entry in of(checked, "budget.yaml", "chart")}) == 1


def test_a_gate_that_brings_it_back_and_an_ignored_warning(tmp_path):
    (tmp_path / "ignore.yaml").write_text("- {message: deprecated, reason: known}\n- {object: Job *, reason: gone}")
    options = ["--k8s-feature-gates=GitRepoVolumeDriver=true", "--ignore=ignore.yaml", "--fail-on=warning", "--json"]
    done = kubematrix("check", INPUTS / "git-repo.yaml", "--k8s-version=1.34", *options, cwd=tmp_path)
    result = json.loads(done.stdout)
    assert (done.status, result["objects"][0]["verdict"]) == (1, "warned"), done
    assert [one["reason"] for one in result["ignored"]] == ["known"]
    assert [one.partition(": ")[0] for one in result["stale_ignores"]] == ["ignore.yaml:2"]
