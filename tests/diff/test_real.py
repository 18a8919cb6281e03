"""kubematrix diff on real API servers."""

import json

import pytest

from kubematrix import backends
from kubematrix.diff.topics import DISCOVERED
from kubematrix.model.spec import Setup, Spec
from tests.support.product import kubematrix

pytestmark = [pytest.mark.real, pytest.mark.usefixtures("cache")]


def diff(*words, cwd, **options):
    done = kubematrix("diff", *words, "--json", "--k8s-backend=native", cwd=cwd, **options)
    assert done.status == 0, done.stderr or done.stdout[:3000]
    return json.loads(done.stdout)


def changes(found):
    return {(c["topic"], c["kind"], c["subject"], c["aspect"]): c for c in found["changes"]}


def test_1_22_removes_the_beta_ingress(tmp_path):
    found = changes(diff("1.21", "1.22", "--no-behaviours", cwd=tmp_path))
    assert found["resources", "removed", "networking.k8s.io/v1beta1 ingresses", None]["breaking"]
    assert found["apis", "removed", "extensions/v1beta1", None]["breaking"]
    assert found["defaults", "added", "v1 Service", "spec.internalTrafficPolicy"]["after"] == '"Cluster"'
    assert found["listed-gates", "changed", "PodDeletionCost", "default"]["after"] == "on"
    assert found["rbac", "removed", "ClusterRole system:aggregate-to-edit", "endpoints"]["breaking"]
    assert ("admission", "added", "PodSecurity", None) in found


def test_1_34_adds_dynamic_resources_and_turns_on_pod_level_resources(tmp_path):
    stored = diff("1.33", "1.34", "--k8s-behaviour=api/self-link-removed", "--out=out", cwd=tmp_path)
    found = changes(stored)
    assert stored["gaps"] == []
    assert "behaviours" in stored["compared"]
    assert ("apis", "added", "resource.k8s.io/v1", None) in found
    assert found["gates", "changed", "PodLevelResources", "state"]["after"] == "on"
    assert ("fields", "added", "core.v1.PodSpec", "hostnameOverride") in found
    assert ("metrics", "added", "apiserver_resource_objects", None) in found
    assert diff("out", cwd=tmp_path)["changes"] == stored["changes"]
    assert (tmp_path / "out/matrix/index.html").exists()


def test_1_33_removes_flags_that_1_32_took_but_hid(tmp_path):
    found = changes(diff("1.32", "1.33", "--no-behaviours", cwd=tmp_path))
    for flag in ("--cloud-provider", "--cloud-config"):
        removal = found["flags", "removed", f"kube-apiserver {flag}", None]
        assert (removal["before"], removal["breaking"]) == ("help: hidden", True)


def test_a_release_against_itself_on_two_fresh_clusters_is_empty(tmp_path):
    found = diff("1.34", "1.34", "--no-behaviours", cwd=tmp_path)
    assert found["changes"] == []
    assert [gap["topic"] for gap in found["gaps"]] == ["behaviours"]
    facts = found["after"]["snapshot"]["facts"]
    assert all(any(facts[topic].values()) for topic in DISCOVERED if topic != "apis")


def test_a_vendors_cluster_shows_how_it_differs_from_upstream_and_is_left_unchanged(tmp_path):
    backend = backends.named("native")
    setup = Setup(gates={"PodLevelResources": False}, runtime_config={"autoscaling/v1": False})
    vendor = backend.start(Spec(release="1.34.3", nodes=0, controllers=False, setup=setup))
    try:
        env = {"KUBECONFIG": vendor.access.kubeconfig}
        stored = diff("1.34.3", "existing", "--no-behaviours", cwd=tmp_path, env=env)
        left = {kind: vendor.api.get(f"/api/v1/{kind}").body["items"] for kind in ("nodes", "serviceaccounts")}
    finally:
        vendor.stop()
    assert {key for key in changes(stored) if key[0] != "metrics"} == {
        ("apis", "removed", "autoscaling/v1", None),
        ("resources", "removed", "autoscaling/v1 horizontalpodautoscalers", None),
        ("gates", "changed", "PodLevelResources", "state"),
    }
    # With no service account, it refuses the sample pod.
    assert {("flags", ""), ("defaults", "v1 Pod")} <= {(gap["topic"], gap["prefix"]) for gap in stored["gaps"]}
    assert left == {"nodes": [], "serviceaccounts": []}
