"""Somebody's cluster with policies, old kubelets or dead nodes: none of it may become a verdict on Kubernetes."""

import base64
import json
from contextlib import contextmanager

import pytest

from kubematrix import backends
from kubematrix.client.waiting import poll
from kubematrix.model.spec import Spec
from kubematrix.parts.https import https_server
from kubematrix.testing import Machine
from tests.backends.existing.conftest import up
from tests.backends.existing.test_runs import run_on
from tests.support.product import needs_node, run_pytest

pytestmark = pytest.mark.real
ADMISSION = "/apis/admissionregistration.k8s.io/v1"
MERGE = {"content_type": "application/merge-patch+json"}


def own_tests(cluster, folder, source, *arguments):
    (folder / "test_own.py").write_text(source)
    arguments = ["--k8s-backend=existing", "-n0", *arguments]
    done = run_pytest(*arguments, cwd=folder, env={"KUBECONFIG": str(cluster.kubeconfig)})
    return {cell["behaviour"].partition("::test_")[2]: cell for cell in done.results["results"]}


def reasons(done):
    return {cell["behaviour"]: (cell["outcome"], cell["reason"]) for cell in done.results["results"]}


@contextmanager
def demanding(cluster, name, expression):
    """A ValidatingAdmissionPolicy for pods, in force within the `with`."""
    rule = {"apiGroups": [""], "apiVersions": ["v1"], "operations": ["CREATE"], "resources": ["pods"]}
    specs = {
        "validatingadmissionpolicies": {
            "matchConstraints": {"resourceRules": [rule]},
            "validations": [{"expression": expression}],
        },
        "validatingadmissionpolicybindings": {"policyName": name, "validationActions": ["Deny"]},
    }
    security = {"runAsNonRoot": True, "runAsUser": 7, "seccompProfile": {"type": "RuntimeDefault"}}
    limited = {"allowPrivilegeEscalation": False, "capabilities": {"drop": ["ALL"]}}
    container = {"name": "main", "image": "none", "securityContext": limited}
    pod = {"metadata": {"name": "trial"}, "spec": {"securityContext": security, "containers": [container]}}

    def wait(in_force):
        path = "/api/v1/namespaces/default/pods?dryRun=All"
        poll("the policy", lambda: cluster.api.request("POST", path, pod), lambda got: got.ok != in_force, seconds=60)

    for resource, spec in specs.items():
        cluster.create(f"{ADMISSION}/{resource}", {"metadata": {"name": name}, "spec": spec})
    try:
        wait(True)
        yield
    finally:
        for resource in specs:
            cluster.api.request("DELETE", f"{ADMISSION}/{resource}/{name}").require()
        wait(False)


def test_a_delete_that_only_looks_like_a_dry_run_is_not_sent(theirs, tmp_path):
    path = "/api/v1/namespaces/default/configmaps/precious"
    theirs.create(path.rpartition("/")[0], {"metadata": {"name": "precious"}})
    source = f"""
def test_with_body(cluster): cluster.api.request("DELETE", "{path}?dryRun=All", {{"gracePeriodSeconds": 0}})
def test_without(cluster): cluster.api.request("DELETE", "{path}?dryRun=All").require()
"""
    cells = own_tests(theirs, tmp_path, source)
    assert {name: cell["outcome"] for name, cell in cells.items()} == {"with_body": "not-run", "without": "pass"}
    assert theirs.api.request("DELETE", f"{path}?dryRun=All", {"gracePeriodSeconds": 0}).ok
    assert theirs.api.get(path).status == 404, "the server took it for a dry run, so the guard is too strict"


@needs_node
def test_pod_security_and_an_admission_policy_are_named(theirs, tmp_path):
    outcome, reason = reasons(run_on(theirs, cwd=tmp_path, behaviours="node/proc-mount"))["node/proc-mount"]
    assert outcome == "not-run" and "Pod Security restricted:latest" in reason

    with demanding(theirs, "limits", "object.spec.containers.all(c, has(c.resources.limits))"):
        chosen = "workloads/sleep-hook,workloads/job-success-policy,networking/relaxed-dns-search"
        found = reasons(run_on(theirs, "--k8s-timeout-scale=0.1", cwd=tmp_path, behaviours=chosen))
    assert len(found) == 3
    for outcome, reason in found.values():
        assert outcome == "not-run" and "ValidatingAdmissionPolicy limits" in reason, found


QUOTA = """
QUOTA = {"kind": "ResourceQuota", "apiVersion": "v1", "metadata": {"name": "tight"}, "spec": {"hard": {"secrets": "0"}}}

def exceed(namespace):
    namespace.wait("ResourceQuota", "tight", lambda quota: quota["status"].get("used"))
    return namespace.try_create({"kind": "Secret", "metadata": {"name": "one"}})

def by_the_clusters_owner(cluster, namespace):
    with cluster.client() as client:
        import kubernetes
        kubernetes.client.CoreV1Api(client).create_namespaced_resource_quota(namespace.name, QUOTA)

def test_theirs(cluster, namespace):
    by_the_clusters_owner(cluster, namespace)
    exceed(namespace).require()

def test_about_theirs(cluster, namespace):
    by_the_clusters_owner(cluster, namespace)
    assert exceed(namespace).status == 403

def test_own(namespace):
    namespace.create(QUOTA)
    exceed(namespace).require()
"""


def test_a_quota_excuses_a_test_only_if_it_is_the_clusters(theirs, tmp_path):
    cells = own_tests(theirs, tmp_path, QUOTA)
    outcomes = {name: cell["outcome"] for name, cell in cells.items()}
    assert outcomes == {"theirs": "not-run", "about_theirs": "pass", "own": "fail"}
    assert "ResourceQuota tight" in cells["theirs"]["reason"]


def test_a_user_who_may_not_impersonate(theirs, tmp_path):
    rbac = "/apis/rbac.authorization.k8s.io/v1"
    rules = [{"apiGroups": ["*"], "resources": ["*"], "verbs": ["get", "list", "watch", "create", "delete"]}]
    theirs.create(f"{rbac}/clusterroles", {"metadata": {"name": "tester"}, "rules": rules})
    subjects = [{"kind": "ServiceAccount", "name": "tester", "namespace": "default"}]
    binding = {"metadata": {"name": "tester"}, "roleRef": {"kind": "ClusterRole", "name": "tester"}}
    theirs.create(f"{rbac}/clusterrolebindings", binding | {"subjects": subjects})
    accounts = "/api/v1/namespaces/default/serviceaccounts"
    theirs.create(accounts, {"metadata": {"name": "tester"}})
    config = json.loads(theirs.kubeconfig.read_text())
    config["users"][0]["user"] = {"token": theirs.create(f"{accounts}/tester/token", {"spec": {}})["status"]["token"]}

    class Tester:
        kubeconfig = tmp_path / "config"

    Tester.kubeconfig.write_text(json.dumps(config))
    ((outcome, reason),) = reasons(run_on(Tester, cwd=tmp_path, behaviours="auth/authorize-node-*")).values()
    assert outcome == "not-run" and "cannot impersonate" in reason


@needs_node
def test_webhooks_of_the_cluster_are_obeyed_or_named(tmp_path):
    """One gives each namespace a range of uids and admits no other, as OpenShift does. The other refuses Services."""

    def answer(_, review):
        request = review["request"]
        thing, response = request["object"], {"uid": request["uid"], "allowed": True}
        if thing["kind"] == "Namespace":
            ranges = {"openshift.io/sa.scc.uid-range": "1000680000/10000"}
            patch = json.dumps([{"op": "add", "path": "/metadata/annotations", "value": ranges}])
            response |= {"patchType": "JSONPatch", "patch": base64.b64encode(patch.encode()).decode()}
        elif thing["kind"] == "Service" or thing["spec"]["securityContext"]["runAsUser"] != 1000680000:
            response |= {"allowed": False, "status": {"message": "not here"}}
        return review | {"response": response}

    running = backends.named("native").start(Spec(release="1.34.3"))

    class Theirs:
        kubeconfig = running.access.kubeconfig

    try:
        with https_server(Machine("control-plane", running.access.machines["control-plane"]), answer) as server:
            rule = {"apiGroups": [""], "apiVersions": ["v1"], "operations": ["CREATE"]}
            webhook = {
                "name": "rules.vendor.test",
                "clientConfig": {"url": server.url, "caBundle": base64.b64encode(server.authority.encode()).decode()},
                "rules": [rule | {"resources": ["namespaces", "pods", "services"]}],
                "sideEffects": "None",
                "admissionReviewVersions": ["v1"],
            }
            body = {"metadata": {"name": "vendor"}, "webhooks": [webhook]}
            running.api.request("POST", f"{ADMISSION}/mutatingwebhookconfigurations", body).require()
            trial = ("POST", "/api/v1/namespaces?dryRun=All", {"metadata": {"name": "trial"}})
            poll("the webhook", lambda: "uid-range" in running.api.request(*trial).text, seconds=60)
            found = reasons(run_on(Theirs, cwd=tmp_path, behaviours="workloads/relaxed-env-names,networking/headless*"))
    finally:
        running.stop()
    assert found["workloads/relaxed-env-names"] == ("pass", None)
    outcome, reason = found["networking/headless-service-warnings"]
    assert outcome == "not-run" and "admission webhook rules.vendor.test" in reason


@needs_node
def test_the_oldest_kubelets_decide_and_get_the_pods(tmp_path):
    with up("1.34", "--k8s-node-version", "1.33", cwd=tmp_path) as mixed:
        # The scheduler would prefer this one, and a pod there would never start.
        room = {"cpu": "1000", "memory": "1000Gi", "pods": "1000"}
        status = {
            "allocatable": room,
            "conditions": [{"type": "Ready", "status": "True"}],
            "nodeInfo": {"operatingSystem": "linux", "kubeletVersion": "v1.34.3"},
        }
        mixed.create("/api/v1/nodes", {"metadata": {"name": "newer"}, "status": status})
        poll("its taint to go", lambda: not mixed.api.get("/api/v1/nodes/newer").body["spec"].get("taints"), seconds=60)
        done = run_on(mixed, cwd=tmp_path, behaviours="node/downward-api-pod-level-limits")
    assert list(done.cells.values()) == ["absent"], done
    assert done.results["columns"][0]["node_version"].startswith("1.33.")


def test_nodes_of_which_none_is_ready_are_an_error(tmp_path):
    with up("1.34", "--nodes", "0", cwd=tmp_path) as broken:
        chosen = "workloads/sleep-hook,config/immutable-secret,api/self-link-removed"
        assert run_on(broken, cwd=tmp_path, behaviours=chosen).status == 0
        broken.create("/api/v1/nodes", {"metadata": {"name": "dead"}})
        done = run_on(broken, cwd=tmp_path, behaviours=chosen)
    assert (done.status, set(done.cells.values())) == (1, {"error"}), done
    assert "no node is ready" in done.output
